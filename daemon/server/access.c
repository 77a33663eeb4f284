#include "server/access.h"

#include <errno.h>
#include <grp.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_GROUP_ENTRY_BYTES = 4 * 1024 * 1024 };

static int find_group(const char *setting, const char *name, gid_t *id, struct error *error)
{
    guint64 number = NO_GROUP;
    if (!name || g_ascii_string_to_unsigned(name, 10, 0, NO_GROUP - 1, &number, NULL)) {
        *id = (gid_t)number;
        return 0;
    }
    struct group entry, *found;
    g_autofree char *room = g_malloc(MAX_GROUP_ENTRY_BYTES);
    getgrnam_r(name, &entry, room, MAX_GROUP_ENTRY_BYTES, &found);
    if (!found)
        return error_set(error, -EINVAL, "%s: there is no group %s; make it, or name another",
                         setting, name);
    *id = found->gr_gid;
    return 0;
}

int access_resolve(const struct settings *settings, struct access *access, struct error *error)
{
    int r = find_group("submit_group", settings->submit_group, &access->submitters, error);
    return r < 0 ? r
                 : find_group("admin_group", settings->admin_group, &access->administrators, error);
}

int peer_identify(int socket, struct peer *peer)
{
    struct ucred credentials;
    socklen_t bytes = 0;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials,
                   &(socklen_t){sizeof credentials}) < 0)
        return -errno;
    getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, NULL, &bytes);
    size_t count = 1 + bytes / sizeof(gid_t);
    *peer = (struct peer){credentials.uid, g_new(gid_t, count), count};
    peer->groups[0] = credentials.gid;
    return getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, peer->groups + 1, &bytes) < 0 ? -errno : 0;
}

static bool is_member(const struct peer *peer, gid_t group)
{
    for (size_t i = 0; i < peer->group_count; i++)
        if (peer->groups[i] == group)
            return true;
    return false;
}

enum role access_role(const struct access *access, const struct peer *peer)
{
    if (peer->user == 0 || peer->user == geteuid() || is_member(peer, access->administrators))
        return ROLE_ADMINISTRATOR;
    return is_member(peer, access->submitters) ? ROLE_USER : ROLE_NONE;
}

/* Whatever is not listed is for administrators. Reports, exports and selectors tell of all users'
 * requests. */
enum role access_needed(const Vsel__Request *request)
{
    switch (request->body_case) {
    case VSEL__REQUEST__BODY_SOLVE:
    case VSEL__REQUEST__BODY_SELECT:
    case VSEL__REQUEST__BODY_FEATURES:
    case VSEL__REQUEST__BODY_GRAPH:
    case VSEL__REQUEST__BODY_STATUS:
    case VSEL__REQUEST__BODY_SOLVERS:
    case VSEL__REQUEST__BODY_HISTORY:
    case VSEL__REQUEST__BODY_METRICS:
    case VSEL__REQUEST__BODY_REVOKE:
    case VSEL__REQUEST__BODY_CACHE:
    case VSEL__REQUEST__BODY_IMPORT_CACHE:
        return ROLE_USER;
    case VSEL__REQUEST__BODY_MODELS:
        return !*request->models->action || g_str_equal(request->models->action, "show")
                   ? ROLE_USER
                   : ROLE_ADMINISTRATOR;
    case VSEL__REQUEST__BODY_CONFLICTS:
        return request->conflicts->settle ? ROLE_ADMINISTRATOR : ROLE_USER;
    default:
        return ROLE_ADMINISTRATOR;
    }
}

char *access_refusal(const struct settings *settings, enum role needed)
{
    if (needed == ROLE_ADMINISTRATOR)
        return g_strconcat("only an administrator may do that: root, or ",
                           settings->admin_group ? "a member of the group " : "the daemon's user",
                           settings->admin_group, NULL);
    if (!settings->submit_group)
        return g_strdup("it serves only its own user; the setting submit_group lets others in");
    return g_strdup_printf("you are not in the group %s; after `adduser USER %s`, log in again",
                           settings->submit_group, settings->submit_group);
}
