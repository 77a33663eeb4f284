#include "online/conflicts.h"

#include "base/log.h"
#include "base/text.h"
#include "store/conflicts.h"

/* With this many open, a conflict is stored only if it has a new suspect. */
enum { MAX_CONFLICTS = 20 };

/* A conflict on its way to the store. */
struct filing {
    struct conflicts *conflicts;
    uint32_t owner;
    char *name, *logic, *file;
    GString *reason, *reproducer;
    GArray *suspects;
    bool has_new_suspect;
};

void conflicts_init(struct conflicts *conflicts, const struct online_context *context)
{
    *conflicts = (struct conflicts){
        context, .quarantines = g_array_new(FALSE, FALSE, sizeof(struct quarantine))};
}

void conflicts_done(struct conflicts *conflicts)
{
    g_array_unref(conflicts->quarantines);
}

char *conflicts_reproducer_path(const struct conflicts *conflicts, const char *file)
{
    return g_build_filename(conflicts->context->state_dir, CONFLICT_FOLDER, file, NULL);
}

static void count_open(const struct stored_conflict *conflict, void *count)
{
    *(unsigned *)count += !conflict->settled;
}

/* The quarantine must be stored even if the reproducer cannot be. */
static int store_filing(struct database *db, void *data, struct error *error)
{
    (void)error;
    struct filing *filing = data;
    unsigned open = 0;
    conflicts_list(db, 0, count_open, &open);
    if (open >= MAX_CONFLICTS && !filing->has_new_suspect)
        return 0;
    g_autofree char *path = conflicts_reproducer_path(filing->conflicts, filing->file);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    bool kept =
        g_file_set_contents_full(path, filing->reproducer->str, (gssize)filing->reproducer->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    conflicts_add(db,
                  &(struct stored_conflict){.owner = filing->owner,
                                            .name = filing->name,
                                            .logic = filing->logic,
                                            .reason = filing->reason->str,
                                            .file = kept ? filing->file : ""},
                  (struct suspect *)(void *)filing->suspects->data, filing->suspects->len);
    return 0;
}

static void free_filing(struct filing *filing)
{
    g_free(filing->name);
    g_free(filing->logic);
    g_free(filing->file);
    text_free(filing->reason);
    text_free(filing->reproducer);
    g_array_unref(filing->suspects);
    g_free(filing);
}

static void on_stored(void *data, int result, const struct error *error)
{
    struct conflicts *conflicts = ((struct filing *)data)->conflicts;
    free_filing(data);
    problems_note_write(conflicts->context->problems, result, error);
    conflicts->unstored--;
    store_release(conflicts->context->store);
}

static void add_suspect(struct filing *filing, const struct conflict *conflict,
                        const struct run *run)
{
    const struct solver *solver = configuration_find(conflict->config, run->solver)->solver;
    bool has_bad_model = run->status == RUN_BAD_MODEL;
    enum verdict claimed = solver->kind == KIND_C ? VERDICT_FALSE : VERDICT_SAT;
    struct suspect suspect = {solver->base.name, solver->version,
                              has_bad_model ? claimed : run_status_verdict(run->status)};
    g_array_append_val(filing->suspects, suspect);
    g_string_append_printf(filing->reason, "%s%s: %s", filing->reason->len ? "; " : "", run->solver,
                           verdict_name(suspect.verdict));
    if (has_bad_model)
        g_string_append(filing->reason, solver->kind == KIND_C ? " with a bad counterexample"
                                                               : " with a bad model");
    GArray *quarantines = filing->conflicts->quarantines;
    bool is_known = quarantine_applies(quarantines, solver, conflict->logic);
    /* A solver that keeps failing in one logic must not keep losing its verdicts in the others. */
    cache_void(filing->conflicts->context->cache, suspect.program, is_known ? conflict->logic : "");
    if (is_known)
        return;
    struct quarantine quarantine = {suspect.program, suspect.version,
                                    .logic = g_intern_string(conflict->logic)};
    g_array_append_val(quarantines, quarantine);
    filing->has_new_suspect = true;
}

static GString *print_reproducer(struct goal_input input, const char *reason)
{
    GString *text = g_string_new(NULL);
    if (input.script) {
        g_string_printf(text, "; %s\n", reason);
        return g_string_append_len(text, input.script->str, (gssize)input.script->len);
    }
    const struct c_goal *goal = input.c_goal;
    const struct c_task *task = goal->task;
    g_string_printf(text, "/* %s\n * %s (part %u of %u), %s, from %s */\n", reason,
                    property_name(goal->property), goal->number, goal->count,
                    c_question_target(&task->question), task->question.entry);
    return g_string_append_len(text, task->source.text->str, (gssize)task->source.text->len);
}

void conflicts_note_versions(struct conflicts *conflicts)
{
    for (size_t i = 0; i < conflicts->quarantines->len; i++) {
        struct quarantine *quarantine =
            &g_array_index(conflicts->quarantines, struct quarantine, i);
        const struct configuration *configuration =
            configuration_find(conflicts->context->config, quarantine->program);
        quarantine->installed =
            configuration && configuration->solver->version == quarantine->version;
    }
}

void conflicts_raise(struct conflicts *conflicts, const struct conflict *conflict)
{
    if (!quarantine_is_warranted(conflict->runs, conflict->expected))
        return;
    enum kind kind = conflict->input.script ? KIND_SMT : KIND_C;
    g_autofree char *unique = g_uuid_string_random();
    struct filing *filing = g_new(struct filing, 1);
    *filing = (struct filing){
        .conflicts = conflicts,
        .owner = conflict->owner,
        .name = g_strdup(conflict->name),
        .logic = g_strdup(conflict->logic),
        .file = g_strdup_printf("%.13s.%s", unique, kind == KIND_SMT ? "smt2" : "i"),
        .reason = g_string_new(NULL),
        .suspects = g_array_new(FALSE, FALSE, sizeof(struct suspect)),
    };
    for (size_t i = 0; i < conflict->runs->len; i++) {
        const struct run *run = &g_array_index(conflict->runs, struct run, i);
        if (quarantine_suspects(kind, conflict->runs, run, conflict->expected))
            add_suspect(filing, conflict, run);
    }
    if (conflict->live && !filing->has_new_suspect) {
        free_filing(filing);
        return;
    }
    if (conflict->expected)
        g_string_append_printf(filing->reason, "; the known answer: %s",
                               verdict_name(conflict->expected));
    filing->reproducer = print_reproducer(conflict->input, filing->reason->str);
    log_line("a conflict: %s; see `vselctl conflicts`", filing->reason->str);
    conflicts_note_versions(conflicts);

    conflicts->unstored++;
    store_hold(conflicts->context->store);
    store_submit(conflicts->context->store, store_filing, on_stored, filing);
}

void conflicts_set_quarantines(struct conflicts *conflicts, GArray *quarantines)
{
    if (!conflicts->unstored) /* or it would lose those that are not stored yet */
        g_array_set_size(conflicts->quarantines, 0);
    g_array_append_vals(conflicts->quarantines, quarantines->data, quarantines->len);
    g_array_unref(quarantines);
    conflicts_note_versions(conflicts);
}
