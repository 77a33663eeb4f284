/* The audits that were drawn and have not started, once their inputs have been let go. Each can
 * still be made if its owner sends the same input again, even after a restart. */
#pragma once

#include "online/audit_budget.h"

struct owed_audit {
    /* These two identify it. */
    uint32_t owner;
    uint8_t key[KEY_BYTES];

    uint8_t uid[RECORD_UID_BYTES];
    struct audit_order order;
    struct race_summary race;
    struct run winner; /* without a solver if the race had no verdict */
};

/* A set of struct owed_audit, which owns them. */
GHashTable *owed_audits_read(struct database *db);
void owed_audits_write(struct database *db, GHashTable *owed);

void owed_audits_add(GHashTable *owed, const struct owed_audit *audit);

/* Takes one out of the set, to be freed; or NULL. */
struct owed_audit *owed_audits_take(GHashTable *owed, uint32_t owner, const uint8_t key[KEY_BYTES]);
