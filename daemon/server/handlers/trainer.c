/* train, evaluate, export, report and backup all run in the trainer, whose replies are passed on.
 */
#include "server/handlers/handlers.h"
#include "server/trainer_process.h"
#include "server/wire.h"

struct training {
    struct trainer_process *trainer;
    GPtrArray *saved; /* of Vsel__Reply: the selectors that it has saved */
    struct selector_swap *swap;
};

static void stop(struct request *request)
{
    g_clear_pointer(&((struct training *)request->state)->trainer, trainer_close);
}

static void register_selector(struct request *request, struct database *db,
                              const Vsel__Model *saved)
{
    struct selector_entry entry = wire_parse_selector(saved);
    struct decision decision = {.kind = (enum kind)kind_parse(saved->kind),
                                .action = ACTION_PROMOTE,
                                .selector = catalog_add_selector(db, &entry),
                                .reason = "an administrator trained it"};
    if (!saved->imported)
        rollout_decide(db, &decision, NULL);

    g_autofree char *id = wire_selector_id(decision.selector);
    Vsel__Trained trained = VSEL__TRAINED__INIT;
    trained.model = id;
    trained.kind = saved->kind;
    trained.method = saved->method;
    trained.promoted = !saved->imported;
    trained.instances = saved->instances;
    request_reply(request, FRAME_REPLY(TRAINED, trained, &trained));
}

static int register_selectors(struct request *request, struct database *db, struct error *error)
{
    (void)error;
    struct training *training = request->state;
    for (size_t i = 0; i < training->saved->len; i++)
        register_selector(request, db, ((Vsel__Reply *)training->saved->pdata[i])->model);
    training->swap = selectors_read_decided(&request->server->online.selectors, db);
    return 0;
}

static void on_registered(struct request *request)
{
    selectors_apply_swap(&request->server->online.selectors,
                         g_steal_pointer(&((struct training *)request->state)->swap));
    request_succeed(request);
}

static void on_reply(void *owner, Vsel__Reply *reply)
{
    struct request *request = owner;
    if (reply->body_case == VSEL__REPLY__BODY_MODEL) {
        g_ptr_array_add(((struct training *)request->state)->saved, reply);
        return;
    }
    request_reply(request, reply);
    request_flush(request);
    frame_free(reply);
    if (connection_is_behind(request->connection))
        trainer_set_heard(((struct training *)request->state)->trainer, false);
}

static void resume(struct request *request)
{
    struct trainer_process *trainer = ((struct training *)request->state)->trainer;
    if (trainer)
        trainer_set_heard(trainer, true);
}

static void on_ended(void *owner, Vsel__Done__Code code, const char *message)
{
    struct request *request = owner;
    if (code != VSEL__DONE__CODE__OK || !((struct training *)request->state)->saved->len) {
        request_finish(request, code, message);
        return;
    }
    stop(request);
    request_store(request, register_selectors, on_registered);
}

/* Turns each IMPORTED=INSTALLED into IMPORTED=NAME VERSION, which only the daemon knows. */
static bool resolve_mappings(struct request *request)
{
    Vsel__Train *train = request->message->train;
    for (size_t i = 0; i < train->n_mappings; i++) {
        char *mapping = train->mappings[i];
        const char *equals = strrchr(mapping, '=');
        const struct configuration *configuration =
            equals ? configuration_find(request->config, equals + 1) : 0;
        if (!configuration || configuration_left_out(request->config, configuration)) {
            request_refuse(request, "expected IMPORTED=INSTALLED with a usable solver, not %.200s",
                           mapping);
            return false;
        }
        train->mappings[i] = g_strdup_printf("%.*s=%s %s", (int)(equals - mapping), mapping,
                                             configuration->name, configuration->solver->version);
        g_free(mapping);
    }
    return true;
}

/* Its turn in the store's queue comes when every run logged before it has been committed. The
 * trainer gets a selector to extend by its file. */
static int prepare(struct request *request, struct database *db, struct error *error)
{
    Vsel__Request *asked = request->message;
    if (asked->body_case == VSEL__REQUEST__BODY_TRAIN && *asked->train->extend) {
        char *file = catalog_selector_file(db, wire_parse_selector_id(asked->train->extend));
        if (!file)
            return error_set(error, -ENOENT,
                             "there is no selector %.100s; `vselctl model` lists them",
                             asked->train->extend);
        g_free(asked->train->extend);
        asked->train->extend = file;
    }
    return 0;
}

static void request_cores(struct request *request)
{
    static const struct trainer_events events = {on_reply, on_ended};
    struct training *training = request->state;
    if (!request->connection)
        return;
    const Vsel__Request *asked = request->message;
    unsigned cores =
        asked->body_case == VSEL__REQUEST__BODY_BACKUP ? 1 : request->config->settings.cores;
    if (asked->body_case == VSEL__REQUEST__BODY_TRAIN && asked->train->cores)
        cores = MIN(cores, asked->train->cores);
    training->trainer = trainer_start(request->server, asked,
                                      (struct core_request){&request->connection->group,
                                                            .requester = request_requester(request),
                                                            .wanted = cores},
                                      &events, request);
}

static void start(struct request *request)
{
    ((struct training *)request->state)->saved = g_ptr_array_new_with_free_func(frame_free);
    if (request->message->body_case == VSEL__REQUEST__BODY_TRAIN && !resolve_mappings(request))
        return;
    request_store(request, prepare, request_cores);
}

static void release(struct request *request)
{
    struct training *training = request->state;
    g_ptr_array_unref(training->saved);
    selector_swap_free(training->swap);
}

const struct handler trainer_handler = {false, sizeof(struct training), start,
                                        stop,  .release = release,      .resume = resume};
