/* Where vsel's files are. The caller frees each path with g_free. */
#pragma once

#define SELECTOR_FOLDER "models" /* in the daemon's state folder */

#define PATH_SYSTEM_SOCKET "/run/vsel/vsel.sock"
#define PATH_SYSTEM_STATE "/var/lib/vsel"
#define PATH_SYSTEM_CONFIG "/etc/vsel/vseld.yaml"

/* In the state folder: */
#define PATH_DATABASE "vsel.db"
#define PATH_CACHE "cache.db"

/* The user's own daemon, in the XDG folders. */
char *path_user_socket(void);
char *path_user_state(void);
char *path_user_config(void);

/* The `bin` folders that vsel-get-solvers fills by default: the system's, then the user's. If
 * VSEL_SOLVER_DIR is set, only that folder's `bin`, or none if it is empty. Free with g_strfreev.
 */
char **path_solver_folders(void);

/* vsel's own programs and files, found relative to the running program. So they are found in the
 * build folder, under any prefix, and after the prefix has been moved. */
char *path_daemon(void);
char *path_stand_in(void);
char *path_helper(const char *name);
char *path_builtin_profiles(void);
char *path_builtin_selectors(void);
char *path_builtin_headers(void);
