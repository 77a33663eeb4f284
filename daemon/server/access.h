/* Who may do what, by the credentials that the kernel gives for a connection. */
#pragma once

#include "config/config.h"
#include "frame.h"

#include <sys/types.h>

#define NO_GROUP ((gid_t)-1)

struct access {
    gid_t submitters, administrators; /* or NO_GROUP */
};

struct peer {
    uid_t user;
    gid_t *groups; /* to be freed */
    size_t group_count;
};

enum role { ROLE_NONE, ROLE_USER, ROLE_ADMINISTRATOR };

/* Looks up the groups that the settings name, which can block. */
int access_resolve(const struct settings *settings, struct access *access, struct error *error);

int peer_identify(int socket, struct peer *peer);
enum role access_role(const struct access *access, const struct peer *peer);
enum role access_needed(const Vsel__Request *request);

/* The message for a peer who lacks that role. The caller frees it. */
char *access_refusal(const struct settings *settings, enum role needed);
