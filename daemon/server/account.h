/* What each user has open, for checking the per-user limits. Loop thread only. */
#pragma once

#include "config/config.h"
#include "exec/user_usage.h"

#include <glib.h>

struct account {
    struct user_usage usage;
    unsigned connections;
    unsigned requests;   /* of any kind, until their last step has run */
    unsigned queued;     /* those that take an input, until they are answered */
    uint64_t held_bytes; /* inputs, and replies that have not been read */
};

static inline bool account_is_overfull(const struct account *account,
                                       const struct settings *settings)
{
    return account->held_bytes > settings->max_held_mib * MIB;
}

static inline GHashTable *accounts_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/* The user's account, which lasts as long as the table. */
static inline struct account *account_of(GHashTable *accounts, uint32_t user)
{
    struct account *account = g_hash_table_lookup(accounts, GUINT_TO_POINTER(user));
    if (!account) {
        account = g_new0(struct account, 1);
        account->usage.user = user;
        g_hash_table_insert(accounts, GUINT_TO_POINTER(user), account);
    }
    return account;
}
