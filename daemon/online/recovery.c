#include "online/recovery.h"

#include "store/audits.h"
#include "store/conflicts.h"
#include "store/retention.h"
#include "store/salvage.h"

/* A larger log is not looked through at each start, since `status` and `stop` would wait for that.
 * Its damage is found when it is read. */
#define CHECKED_AT_START_BYTES (32 * MIB)

struct resumption {
    struct recovery *recovery;
    GArray *quarantines; /* as they were in memory */
    struct selector_swap *swap;
};

void recovery_report(const struct recovery *recovery)
{
    g_autofree char *notice = salvage_describe(recovery->context->state_dir);
    problems_set(recovery->context->problems, PROBLEM_DAMAGE, notice);
}

/* Reads all that a start depends on. */
static int try_out(struct database *db, struct error *error)
{
    for (enum kind kind = KIND_SMT; kind <= KIND_C; kind++)
        rollout_read(db, kind);
    g_array_unref(conflicts_quarantines(db));
    g_hash_table_unref(selftests_read(db));
    audits_since_change(db);
    return database_result(db, error);
}

int recovery_open(const char *state_dir, struct database *db, struct error *error)
{

    int r = 0;
    if (salvage_finds_emptied(state_dir))
        *db = (struct database){.damage = g_strdup("the file is empty")};
    else if ((r = database_open(db, state_dir, true, error)) == 0)
        r = try_out(db, error);
    return db->damage ? salvage_replace(db, state_dir, error) : r;
}

static bool is_among(const GArray *quarantines, const struct quarantine *quarantine)
{
    for (size_t i = 0; i < quarantines->len; i++) {
        const struct quarantine *other = &g_array_index(quarantines, struct quarantine, i);
        if (other->program == quarantine->program && other->version == quarantine->version &&
            other->logic == quarantine->logic)
            return true;
    }
    return false;
}

/* A solver that has erred must stay in quarantine, even if the record of why could not be read. */
static int resume(struct database *db, void *data, struct error *error)
{
    (void)error;
    struct resumption *resumption = data;
    g_autoptr(GArray) stored = conflicts_quarantines(db);
    for (size_t i = 0; i < resumption->quarantines->len; i++) {
        const struct quarantine *quarantine =
            &g_array_index(resumption->quarantines, struct quarantine, i);
        if (!is_among(stored, quarantine))
            conflicts_add(
                db,
                &(struct stored_conflict){.owner = DAEMON_USER,
                                          .name = "",
                                          .logic = quarantine->logic,
                                          .reason = "its record was in a damaged database",
                                          .file = ""},
                &(struct suspect){quarantine->program, quarantine->version, VERDICT_UNKNOWN}, 1);
    }
    resumption->swap = selectors_read_anew(resumption->recovery->selectors, db);
    return 0;
}

static void on_resumed(void *data, int result, const struct error *error)
{
    g_autofree struct resumption *resumption = data;
    struct recovery *recovery = resumption->recovery;
    problems_note_write(recovery->context->problems, result, error);
    selectors_apply_swap(recovery->selectors, resumption->swap);
    g_array_unref(resumption->quarantines);
    store_release(recovery->context->store);
}

static void on_replaced(void *data, int result, const struct error *error)
{
    struct recovery *recovery = data;
    if (result < 0) {
        problems_set(recovery->context->problems, PROBLEM_DAMAGE, error->message);
        return;
    }
    recovery_report(recovery);
    if (store_is_closing(recovery->context->store))
        return;
    retrainer_abandon(recovery->retrainer); /* its review was of the old log */
    struct resumption resumption = {recovery,
                                    .quarantines = g_array_copy(recovery->conflicts->quarantines)};
    store_hold(recovery->context->store);
    store_submit(recovery->context->store, resume, on_resumed,
                 g_memdup2(&resumption, sizeof resumption));
}

static int check(struct database *db, void *data, struct error *error)
{
    (void)data, (void)error;
    database_check(db);
    return 0;
}

static int check_if_small(struct database *db, void *data, struct error *error)
{
    return retention_bytes(db) <= CHECKED_AT_START_BYTES ? check(db, data, error) : 0;
}

/* The store itself acts on damage. */
static void on_checked(void *data, int result, const struct error *error)
{
    (void)data, (void)result, (void)error;
}

void recovery_check(const struct recovery *recovery)
{
    store_submit(recovery->context->store, check, on_checked, NULL);
}

void recovery_start(struct recovery *recovery)
{
    recovery_report(recovery);
    store_watch(recovery->context->store, recovery->context->state_dir, on_replaced, recovery);
    store_submit(recovery->context->store, check_if_small, on_checked, NULL);
}
