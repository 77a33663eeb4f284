/* train, evaluate, export and report all run in vsel-train, a process of their own with cores from
 * the budget. It reads the request as a frame, and after that a byte for each change in how many
 * cores it has. Its replies are passed on. */
#include "base/paths.h"
#include "server/handlers.h"
#include "server/models.h"
#include "server/wire.h"
#include "store/catalog.h"

struct training {
    struct claim claim; /* first, so that the claim leads back here */
    struct request *request;
    struct process *process;
    GString *question, *incoming;
    GQueue
        saved; /* of Vsel__Reply: the models that it has saved, and that are not registered yet */
};

static void stop(struct request *request)
{
    struct training *training = request->state;
    g_clear_pointer(&training->process, process_close);
    claim_release(&training->claim);
}

static const Vsel__Model *next_saved(const struct request *request)
{
    return ((Vsel__Reply *)((struct training *)request->state)->saved.head->data)->model;
}

static void take_next_model(struct request *request);

static void on_registered(struct request *request)
{
    if (!request->model->stored->imported)
        models_serve(request);
    frame_free(g_queue_pop_head(&((struct training *)request->state)->saved));
    take_next_model(request);
}

static int register_model(struct request *request, struct database *db, struct error *error)
{
    (void)error;
    const Vsel__Model *saved = next_saved(request);
    struct model_entry entry = {.file = saved->file,
                                .kind = saved->kind,
                                .method = saved->method,
                                .dataset = saved->dataset,
                                .instances = saved->instances,
                                .imported = saved->imported};
    request->model_id = catalog_add_model(db, &entry);
    if (!saved->imported)
        catalog_activate_model(db, request->model_id);

    g_autofree char *id = wire_model_id(request->model_id);
    Vsel__Trained trained = VSEL__TRAINED__INIT;
    trained.model = id;
    trained.kind = saved->kind;
    trained.method = saved->method;
    trained.promoted = !saved->imported;
    trained.instances = saved->instances;
    request_reply(request, FRAME_REPLY(TRAINED, trained, &trained));
    return 0;
}

static int load_model(struct request *request, struct error *error)
{
    return models_load(request, next_saved(request)->file, error);
}

static void on_loaded(struct request *request)
{
    request_store(request, register_model, on_registered);
}

static void take_next_model(struct request *request)
{
    if (((struct training *)request->state)->saved.head)
        request_work(request, load_model, on_loaded);
    else
        request_succeed(request);
}

static void take_done(struct training *training, const Vsel__Done *done)
{
    if (done->code != VSEL__DONE__CODE__OK) {
        request_finish(training->request, done->code, done->message);
        return;
    }
    stop(training->request);
    take_next_model(training->request);
}

static void on_output(void *owner, const char *bytes, size_t length)
{
    struct training *training = owner;
    g_string_append_len(training->incoming, bytes, (gssize)length);
    size_t at = 0;
    for (;;) {
        g_autoptr(Vsel__Reply) reply = NULL;
        if (frame_take(training->incoming, &at, &vsel__reply__descriptor, &reply) <= 0)
            break;
        if (reply->body_case == VSEL__REPLY__BODY_DONE) {
            take_done(training, reply->done);
            return;
        }
        if (reply->body_case == VSEL__REPLY__BODY_MODEL)
            g_queue_push_tail(&training->saved, g_steal_pointer(&reply));
        else
            request_reply(training->request, reply);
    }
    g_string_erase(training->incoming, 0, (gssize)at);
    request_flush(training->request);
}

static void on_ended(void *owner, const struct process_end *end)
{
    struct error error;
    error_describe(&error, "the trainer %s%s%.300s", end->detail, *end->diagnostics ? ": " : "",
                   end->diagnostics);
    request_fail(((struct training *)owner)->request, -EIO, &error);
}

static void fill(void *owner, GString *out, size_t bytes)
{
    (void)bytes;
    GString *question = ((struct training *)owner)->question;
    g_string_append_len(out, question->str, (gssize)question->len);
    g_string_truncate(question, 0);
}

static void on_grant(struct claim *claim)
{
    static const struct process_events events = {fill, on_output, on_ended};
    struct training *training = (struct training *)claim;
    g_string_append_c(training->question, (char)MIN(claim->granted, UINT8_MAX));
    if (training->process) {
        process_write(training->process);
        process_set_suspended(training->process, !claim->granted);
        return;
    }
    struct server *server = training->request->server;
    g_autofree char *program = path_helper("vsel-train");
    g_autofree char *cores = g_strdup_printf("%u", training->request->config->settings.cores);
    char *const command[] = {program, server->options->state_dir, cores, NULL};
    struct process_limits limits = {server->processes.memory_bytes, .output_bytes = UINT64_MAX};
    struct error error;
    if (process_start(&server->processes, command, limits, &events, training, &training->process,
                      &error) < 0)
        request_fail(training->request, -EIO, &error);
    else
        process_write(training->process);
}

/* Turns each IMPORTED=INSTALLED into IMPORTED=NAME VERSION, which only the daemon knows. */
static bool resolve_mappings(struct request *request)
{
    Vsel__Train *train = request->message->train;
    for (size_t i = 0; i < train->n_mappings; i++) {
        char *mapping = train->mappings[i];
        const char *equals = strrchr(mapping, '=');
        const struct solver *solver = equals ? config_find_solver(request->config, equals + 1) : 0;
        if (!solver || config_left_out(request->config, solver)) {
            request_refuse(request, "expected IMPORTED=INSTALLED with a usable solver, not %.200s",
                           mapping);
            return false;
        }
        train->mappings[i] = g_strdup_printf("%.*s=%s %s", (int)(equals - mapping), mapping,
                                             solver->name, solver->profile->version);
        g_free(mapping);
    }
    return true;
}

/* Its turn in the store's queue comes when every run logged before it has been committed. The
 * trainer gets a model to extend by its file. */
static int prepare(struct request *request, struct database *db, struct error *error)
{
    Vsel__Request *asked = request->message;
    if (asked->body_case == VSEL__REQUEST__BODY_TRAIN && *asked->train->extend) {
        char *file = models_file(db, wire_parse_model_id(asked->train->extend));
        if (!file)
            return error_set(error, -ENOENT, "there is no model %.100s; `vselctl model` lists them",
                             asked->train->extend);
        g_free(asked->train->extend);
        asked->train->extend = file;
    }
    frame_append(((struct training *)request->state)->question, &asked->base);
    return 0;
}

static void claim_cores(struct request *request)
{
    struct training *training = request->state;
    if (!request->connection)
        return;
    training->claim = (struct claim){.group = &request->connection->group, .on_change = on_grant};
    const Vsel__Request *asked = request->message;
    unsigned cores = request->config->settings.cores;
    if (asked->body_case == VSEL__REQUEST__BODY_TRAIN && asked->train->cores)
        cores = MIN(cores, asked->train->cores);
    budget_claim(&request->server->budget, &training->claim, cores);
}

static void start(struct request *request)
{
    struct training *training = request->state;
    training->request = request;
    training->question = g_string_new(NULL);
    training->incoming = g_string_new(NULL);
    if (request->message->body_case == VSEL__REQUEST__BODY_TRAIN && !resolve_mappings(request))
        return;
    request_store(request, prepare, claim_cores);
}

static void release(struct request *request)
{
    struct training *training = request->state;
    g_string_free(training->question, TRUE);
    g_string_free(training->incoming, TRUE);
    g_queue_clear_full(&training->saved, frame_free);
}

const struct handler trainer_handler = {false, sizeof(struct training), start, stop,
                                        .release = release};
