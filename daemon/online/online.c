#include "online/online.h"

#include "store/conflicts.h"

static bool may_learn(const struct online *online)
{
    return online->mode == ONLINE_LEARNING && online->context.config->settings.self_learning;
}

static void on_review_due(struct auditor *auditor, enum kind kind)
{
    struct online *online = (struct online *)((char *)auditor - offsetof(struct online, auditor));
    if (may_learn(online))
        retrainer_review(&online->retrainer, kind);
}

void online_init(struct online *online, const struct online_context *context,
                 struct reviewer reviewer, struct database *db)
{
    const struct online_context *own = &online->context;
    *online = (struct online){
        .context = *context,
        .log.context = own,
        .selectors.context = own,
        .auditor = {own, &online->selectors, &online->conflicts, .on_review_due = on_review_due},
        .core_finder = {own, .auditor = &online->auditor},
        .retrainer = {own, &online->selectors, &online->auditor, .reviewer = reviewer},
        .auto_tuner = {{own, &online->log, &online->selectors, &online->conflicts, reviewer},
                       .auditor = &online->auditor},
        .selftests = {own, &online->conflicts, &online->auditor, .results = selftests_read(db)},
        .recovery = {own, &online->selectors, &online->conflicts, &online->retrainer},
    };
    selectors_apply_swap(&online->selectors, selectors_read(&online->selectors, db));
    conflicts_init(&online->conflicts, own);
    conflicts_set_quarantines(&online->conflicts, conflicts_quarantines(db));
    auditor_start(&online->auditor, db);
    core_finder_start(&online->core_finder);
}

void online_start(struct online *online, struct store *store)
{
    online->context.store = store;
    recovery_start(&online->recovery);
    run_log_adopt_flags(&online->log);
    run_log_trim(&online->log);
    selftest_start(&online->selftests);
}

static void abandon_learning(struct online *online)
{
    core_finder_abandon(&online->core_finder);
    auto_tuner_abandon(&online->auto_tuner);
    auditor_abandon(&online->auditor);
    retrainer_abandon(&online->retrainer);
}

void online_reload(struct online *online, struct config *config)
{
    online->context.config = config;
    conflicts_note_versions(&online->conflicts);
    abandon_learning(online);
    selftest_start(&online->selftests);
    run_log_adopt_flags(&online->log);
    run_log_trim(&online->log);
    recovery_report(&online->recovery);
}

void online_set_mode(struct online *online, enum online_mode mode)
{
    online->mode = mode;
    if (mode != ONLINE_LEARNING)
        abandon_learning(online);
}

bool online_explores(const struct online *online)
{
    return may_learn(online) && !online->selftests.job;
}

void online_consider_core(struct online *online, uint32_t owner, const struct report *report)
{
    if (may_learn(online))
        core_finder_consider(&online->core_finder, owner, report);
}

void online_consider_tuning(struct online *online, const struct journal *journal,
                            const struct report *report)
{
    if (may_learn(online))
        auto_tuner_consider(&online->auto_tuner, report, journal->name, journal->label,
                            journal->owner);
}

void online_close(struct online *online)
{
    selftest_abandon(&online->selftests);
    core_finder_close(&online->core_finder);
    auditor_close(&online->auditor);
}

void online_done(struct online *online)
{
    selectors_done(&online->selectors);
    conflicts_done(&online->conflicts);
    g_hash_table_unref(online->selftests.results);
    g_hash_table_unref(online->auditor.owed);
}
