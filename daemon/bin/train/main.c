/* vsel-train STATE_DIR CORES: does the daemon's long work on the log. It reads one framed request
 * and writes framed replies. Being a process of its own, it can be killed at any moment, and its
 * memory goes back when it ends. */
#include "bin/train/jobs.h"
#include "bin/train/replies.h"
#include "solve/kinds.h"
#include "train/learners/work.h"

#include <cblas.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

static const struct train_command *const commands[] = {
    [VSEL__REQUEST__BODY_TRAIN] = &training_job,
    [VSEL__REQUEST__BODY_EVALUATE] = &evaluation_job,
    [VSEL__REQUEST__BODY_EXPORT_DATA] = &export_job,
    [VSEL__REQUEST__BODY_REPORT] = &report_job,
};

/* Each byte after the request says how many cores it has from then on. */
static void *follow_grants(void *unused)
{
    for (uint8_t cores; read(STDIN_FILENO, &cores, 1) == 1;)
        work_allow(cores);
    return unused;
}

static bool has_graphs(const struct dataset *dataset)
{
    for (size_t i = 0; i < dataset->instances->len; i++)
        if (((struct instance *)dataset->instances->pdata[i])->graph)
            return true;
    return false;
}

static bool has_other_kinds(const struct train_job *train_job)
{
    return examples_exist(train_job->db, &train_job->selection, KIND_C) ||
           examples_exist(train_job->db, &train_job->selection, KIND_TABLE);
}

static int serve_kind(const struct train_command *command, struct train_job *train_job,
                      enum kind kind, struct error *error)
{
    struct dataset dataset;
    dataset_init(&dataset, kind_feature_names(kind));
    dataset.kind = kind;
    int r = examples_load(train_job->db, &train_job->selection, &dataset, error);
    if (train_job->selection.graphs &&
        (r == 0 ? !has_graphs(&dataset) : !train_job->kinds && has_other_kinds(train_job)))
        r = error_set(
            error, -EINVAL,
            "sibyl learns from graphs, which only collected or imported SMT scripts have");
    double recorded_s =
        train_job->limit_s > 0 ? dataset_lower_limit(&dataset, train_job->limit_s) : 0;
    if (r == 0 && recorded_s < (float)train_job->limit_s)
        r = error_set(error, -EINVAL,
                      "the runs had at most %g s, and --timeout can only lower that", recorded_s);
    if (r == 0)
        r = command->run(train_job, &dataset, error);
    dataset_done(&dataset);
    return r;
}

/* Each kind of input that is there has its turn. With none, loading one says what is missing. */
static int serve(const struct train_command *command, struct train_job *train_job,
                 struct error *error)
{
    int r = command->prepare(train_job, error);
    if (r == 0 && !(train_job->limit_s >= 0))
        r = error_set(error, -EINVAL, "a time limit must be positive");
    for (size_t m = 0; m < train_job->methods->len; m++)
        train_job->selection.graphs |=
            rule_reads_graphs(g_array_index(train_job->methods, struct method, m).rule);
    bool present[KIND_COUNT];
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        present[kind] = r == 0 && examples_exist(train_job->db, &train_job->selection, kind) &&
                        (kind == KIND_SMT || !train_job->selection.graphs) &&
                        (!train_job->base || kind_parse(train_job->base->kind) == (int)kind);
        train_job->kinds += present[kind];
    }
    if (r == 0 && !train_job->kinds)
        r = serve_kind(command, train_job,
                       train_job->base ? (enum kind)kind_parse(train_job->base->kind) : KIND_SMT,
                       error);
    for (enum kind kind = 0; r == 0 && kind < KIND_COUNT; kind++)
        r = present[kind] ? serve_kind(command, train_job, kind, error) : 0;
    if (r == 0 && command->finish)
        command->finish(train_job);
    return r;
}

static bool is_job(const Vsel__Request *request)
{
    return request->body_case == VSEL__REQUEST__BODY_REVIEW ||
           request->body_case == VSEL__REQUEST__BODY_BACKUP ||
           (request->body_case < G_N_ELEMENTS(commands) && commands[request->body_case]);
}

int main(int argc, char **argv)
{
    g_autoptr(GString) incoming = g_string_new(NULL);
    g_autoptr(Vsel__Request) request = NULL;
    guint64 cores;
    if (argc != 3 || sodium_init() < 0 ||
        !g_ascii_string_to_unsigned(argv[2], 10, 1, G_MAXUINT, &cores, NULL) ||
        frame_read(STDIN_FILENO, incoming, &vsel__request__descriptor, &request) < 0 ||
        !is_job(request)) {
        fputs("vsel-train: only vseld runs this program\n", stderr);
        return EXIT_FAILURE;
    }
    openblas_set_num_threads(1); /* its own threads would ignore the core scheduler */
    work_set_up((unsigned)cores, reply_progress);
    work_allow(incoming->len ? (uint8_t)incoming->str[incoming->len - 1] : 1);
    g_thread_unref(g_thread_new("grants", follow_grants, NULL));

    struct database db;
    struct error error = {""};
    struct train_job train_job = {request,
                                  argv[1],
                                  (unsigned)cores,
                                  &db,
                                  .methods = g_array_new(FALSE, FALSE, sizeof(struct method)),
                                  .page = g_string_new(NULL)};
    int r = database_open(&db, argv[1], false, &error);
    if (r == 0)
        r = request->body_case == VSEL__REQUEST__BODY_REVIEW ? review_job(&train_job, &error)
            : request->body_case == VSEL__REQUEST__BODY_BACKUP
                ? backup_job(&train_job, &error)
                : serve(commands[request->body_case], &train_job, &error);
    database_close(&db);
    g_array_unref(train_job.methods);
    g_string_free(train_job.page, TRUE);
    stored__selector__free_unpacked(train_job.base, NULL);
    reply_done(r, &error);
    return 0;
}
