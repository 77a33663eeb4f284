#include "online/journal.h"

#include "base/clock.h"
#include "solve/kinds.h"
#include "store/retention.h"

enum {
    MAX_CHECKS = 1000, /* in a record */
    TRIM_EVERY = 32,   /* records */
};

#define FLUSH_EVERY_S 1.0

struct logging {
    const struct online_context *context;
    struct record *record;
};

void journal_describe(struct record *record, const struct report *report)
{
    memcpy(record->hash, report->key, sizeof record->hash);
    record->kind = report->kind;
    record->logic = g_strdup(report->logic);
    record->bytes = report->bytes;
    record->feature_names = kind_feature_names(report->kind);
    record->feature_count = g_strv_length((char **)record->feature_names);
    record->features =
        g_memdup2(report->features, record->feature_count * sizeof *report->features);
    record->features_s = report->features_s;
    record->graph = report->graph ? g_bytes_ref(report->graph) : NULL;
    record->graph_s = report->graph_s;
}

struct trimming {
    const struct online_context *context;
    unsigned max_mib;
    bool fits;
};

static int trim(struct database *db, void *data, struct error *error)
{
    (void)error;
    struct trimming *trimming = data;
    trimming->fits = retention_trim(db, trimming->max_mib * MIB);
    return 0;
}

static void on_trimmed(void *data, int result, const struct error *error)
{
    g_autofree struct trimming *trimming = data;
    g_autofree char *full = g_strdup_printf(
        "the data sets leave the log no room within max_log_mib (%u), so only the newest requests "
        "are kept; raise it, or see `vselctl drop`",
        trimming->max_mib);
    problems_set(trimming->context->problems, PROBLEM_SIZE,
                 result < 0       ? error->message
                 : trimming->fits ? NULL
                                  : full);
}

void run_log_trim(const struct run_log *log)
{
    struct trimming trimming = {log->context,
                                .max_mib = log->context->config->settings.max_log_mib};
    store_submit(log->context->store, trim, on_trimmed, g_memdup2(&trimming, sizeof trimming));
}

static int adopt_flags(struct database *db, void *config, struct error *error)
{
    (void)error;
    record_adopt_flags(db, config);
    return 0;
}

/* After a failure, the next start or reload tries again. */
static void on_adopted(void *config, int result, const struct error *error)
{
    (void)result, (void)error;
    config_unref(config);
}

void run_log_adopt_flags(const struct run_log *log)
{
    store_submit(log->context->store, adopt_flags, on_adopted, config_ref(log->context->config));
}

static int write_record(struct database *db, void *data, struct error *error)
{
    return record_write(db, ((struct logging *)data)->record, error);
}

static void on_written(void *data, int result, const struct error *error)
{
    g_autofree struct logging *logging = data;
    problems_note_write(logging->context->problems, result, error);
    record_free(logging->record);
}

void run_log_write(struct run_log *log, struct record *record)
{
    struct logging *logging = g_new(struct logging, 1);
    *logging = (struct logging){log->context, record};
    store_submit(log->context->store, write_record, on_written, logging);
    if (++log->records % TRIM_EVERY == 0)
        run_log_trim(log);
}

void journal_flush(struct journal *journal)
{
    if (!journal->record)
        return;
    run_log_write(journal->log, g_steal_pointer(&journal->record));
    journal->flushed_s = clock_now_s();
}

void journal_flush_now_and_then(struct journal *journal)
{
    if (clock_now_s() - journal->flushed_s > FLUSH_EVERY_S)
        journal_flush(journal);
}

const struct record *journal_add(struct journal *journal, const struct report *report)
{
    struct record *record = journal->record;
    if (record && report->repeats) {
        struct check_result *last =
            &g_array_index(record->checks, struct check_result, record->checks->len - 1);
        g_array_append_vals(last->runs, report->check->runs->data, report->check->runs->len);
        last->verdict =
            report->check->verdict == VERDICT_CONFLICT ? VERDICT_CONFLICT : last->verdict;
        return NULL;
    }
    if (report->repeats && report->check->verdict != VERDICT_CONFLICT)
        return NULL;
    if (record && journal->purpose != PURPOSE_COLLECT &&
        (report->planned || record->checks->len == MAX_CHECKS))
        journal_flush(journal);

    if (!journal->record) {
        record = journal->record = record_new(journal->purpose, journal->owner, journal->name,
                                              journal->family, journal->label);
        journal_describe(record, report);
        memcpy(record->fingerprint, journal->fingerprint, sizeof record->fingerprint);
        record->expected = report->expected;
        record->planned = report->planned;
        record->limit_s = report->limit_s;
        record->cores = journal->cores;
        record->selector = report->by_selector ? journal->selector_id : 0;
    }
    struct check_result check = check_result_copy(report->check);
    g_array_append_val(journal->record->checks, check);
    return journal->record->checks->len == 1 ? journal->record : NULL;
}
