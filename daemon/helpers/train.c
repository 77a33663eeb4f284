/* vsel-train STATE_DIR: trains or evaluates for the daemon. It reads one framed request, reads the
 * log, and writes framed replies. Being a process of its own, it can be killed at any moment, and
 * its memory goes back when it ends. */
#include "frame.h"
#include "model/kinds.h"
#include "model/model_file.h"
#include "store/examples.h"
#include "train/evaluate.h"
#include "train/fit.h"
#include "train/mapping.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

enum { DEFAULT_FOLDS = 5, MAX_FOLDS = 100, PROGRESS_STEPS = 200 };

static void reply(const Vsel__Reply *message)
{
    g_autoptr(GString) frame = g_string_new(NULL);
    frame_append(frame, &message->base);
    if (fwrite(frame->str, frame->len, 1, stdout) != 1 || fflush(stdout) != 0)
        exit(EXIT_FAILURE);
}

static void report(const struct progress *progress)
{
    static size_t reported;
    reported = MIN(reported, progress->done);
    if ((progress->done - reported) * PROGRESS_STEPS < progress->total)
        return;
    reported = progress->done;
    Vsel__Progress message = VSEL__PROGRESS__INIT;
    message.done = progress->done;
    message.total = progress->total;
    reply(FRAME_REPLY(PROGRESS, progress, &message));
}

static int train(const char *state_dir, const Vsel__Train *asked, struct dataset *dataset,
                 struct error *error)
{
    int r = 0;
    if (asked->n_mappings)
        r = mapping_apply(dataset, asked->mappings, asked->n_mappings, error);
    if (r < 0)
        return r;

    struct progress progress = {report, .total = dataset->instances->len};
    Stored__Model *model = fit_schedule(dataset, dataset->instances, asked->seed, &progress);
    g_autofree char *folder = g_build_filename(state_dir, MODEL_FOLDER, NULL);
    g_autofree char *file = NULL;
    r = model_save(model, folder, &file, error);
    stored__model__free_unpacked(model, NULL);
    if (r < 0)
        return -EIO;

    Vsel__Model saved = VSEL__MODEL__INIT;
    saved.file = file;
    saved.kind = (char *)kind_name(dataset->kind);
    saved.method = (char *)METHOD_SCHEDULE;
    saved.dataset = asked->dataset;
    saved.instances = dataset->instances->len;
    saved.imported = dataset->imported;
    reply(FRAME_REPLY(MODEL, model, &saved));
    return 0;
}

/* The baselines are always scored, and there is one method to score beside them. */
static int check_evaluation(const Vsel__Evaluate *asked, struct error *error)
{
    for (size_t m = 0; m < asked->n_methods; m++) {
        size_t c = 0;
        while (c < CONTENDER_COUNT &&
               g_ascii_strcasecmp(asked->methods[m], contender_names[c]) != 0)
            c++;
        if (c == CONTENDER_COUNT)
            return error_set(error, -EINVAL, "there is no method %.100s; there is: %s",
                             asked->methods[m], METHOD_SCHEDULE);
    }
    if (asked->folds == 1 || asked->folds > MAX_FOLDS)
        return error_set(error, -EINVAL, "the number of folds must be from 2 to %d", MAX_FOLDS);
    if (!(asked->timeout_s >= 0))
        return error_set(error, -EINVAL, "a time limit must be positive");
    return 0;
}

static int score(const Vsel__Evaluate *asked, const struct dataset *dataset, struct error *error)
{
    struct evaluation how = {
        .split = *asked->test     ? SPLIT_HELD_OUT
                 : asked->grouped ? SPLIT_GROUPED
                                  : SPLIT_RANDOM,
        .folds = asked->folds ? asked->folds : DEFAULT_FOLDS,
        .cores = MAX(asked->cores, 1),
        .limit_s = asked->timeout_s,
        .seed = asked->seed,
    };
    struct score scores[CONTENDER_COUNT];
    int r = evaluate(dataset, &how, &(struct progress){.report = report}, scores, error);

    for (size_t c = 0; r == 0 && c < CONTENDER_COUNT; c++) {
        Vsel__Score message = VSEL__SCORE__INIT;
        message.method = (char *)contender_names[c];
        message.kind = (char *)kind_name(dataset->kind);
        message.score = scores[c].points;
        message.par2 = scores[c].par2;
        message.solved = scores[c].solved;
        message.wrong = scores[c].wrong;
        message.gap_closed = scores[c].gap_closed;
        message.instances = scores[c].instances;
        message.median_overhead_s = scores[c].median_overhead_s;
        reply(FRAME_REPLY(SCORE, score, &message));
    }
    return r;
}

static int check_training(const Vsel__Train *asked, struct error *error)
{
    if (*asked->method && g_ascii_strcasecmp(asked->method, METHOD_SCHEDULE) != 0)
        return error_set(error, -EINVAL, "there is no method %.100s to train; there is: %s",
                         asked->method, METHOD_SCHEDULE);
    return 0;
}

static struct selection selection_of(const Vsel__Request *request)
{
    const Vsel__Train *training = request->train;
    const Vsel__Evaluate *scoring = request->evaluate;
    if (request->body_case == VSEL__REQUEST__BODY_TRAIN)
        return (struct selection){training->dataset, "", training->logics, training->n_logics,
                                  training->solver};
    return (struct selection){scoring->dataset, scoring->test, scoring->logics, scoring->n_logics,
                              scoring->solver};
}

/* Each kind of input that is there has its turn. With none, loading the last says what is missing.
 */
static int serve(const char *state_dir, const Vsel__Request *request, struct database *db,
                 struct error *error)
{
    bool training = request->body_case == VSEL__REQUEST__BODY_TRAIN, served = false;
    struct selection selection = selection_of(request);
    int r = training ? check_training(request->train, error)
                     : check_evaluation(request->evaluate, error);
    for (enum kind kind = 0; r == 0 && kind < KIND_COUNT; kind++) {
        if (!examples_exist(db, &selection, kind) && (served || kind < KIND_COUNT - 1))
            continue;
        struct dataset dataset;
        dataset_init(&dataset, kind_feature_names(kind));
        dataset.kind = kind;
        r = examples_load(db, &selection, &dataset, error);
        if (r == 0)
            r = training ? train(state_dir, request->train, &dataset, error)
                         : score(request->evaluate, &dataset, error);
        dataset_done(&dataset);
        served = true;
    }
    return r;
}

int main(int argc, char **argv)
{
    g_autoptr(GString) incoming = g_string_new(NULL);
    g_autoptr(Vsel__Request) request = NULL;
    if (argc != 2 || sodium_init() < 0 ||
        frame_read(STDIN_FILENO, incoming, &vsel__request__descriptor, &request) < 0 ||
        (request->body_case != VSEL__REQUEST__BODY_TRAIN &&
         request->body_case != VSEL__REQUEST__BODY_EVALUATE)) {
        fputs("vsel-train: only vseld runs this program\n", stderr);
        return EXIT_FAILURE;
    }

    struct database db;
    struct error error = {""};
    int r = database_open(&db, argv[1], false, &error);
    if (r == 0)
        r = serve(argv[1], request, &db, &error);
    database_close(&db);

    Vsel__Done done = VSEL__DONE__INIT;
    done.code = frame_done_code(r);
    done.message = error.message;
    reply(FRAME_REPLY(DONE, done, &done));
    return 0;
}
