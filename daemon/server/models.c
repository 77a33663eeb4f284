#include "server/models.h"

#include "model/kinds.h"
#include "model/model_file.h"
#include "server/handlers.h"
#include "server/wire.h"
#include "store/catalog.h"

static int load(const struct server *server, const char *file, struct model **out,
                struct error *error)
{
    g_autofree char *folder = g_build_filename(server->options->state_dir, MODEL_FOLDER, NULL);
    Stored__Model *stored;
    if (model_load(folder, file, &stored, error) < 0)
        return -EIO;
    *out = model_new(stored, kind_feature_names((enum kind)kind_parse(stored->kind)));
    return 0;
}

static void serve(struct server *server, enum kind kind, struct model *model, int64_t id)
{
    g_clear_pointer(&server->models[kind], model_unref);
    server->models[kind] = model ? model_ref(model) : NULL;
    server->model_ids[kind] = id;
}

static void restore(const struct model_entry *entry, void *data)
{
    struct server *server = data;
    struct error error;
    struct model *model;
    if (load(server, entry->file, &model, &error) == 0) {
        serve(server, model->kind, model, entry->id);
        model_unref(model);
        return;
    }
    error_describe(&error, "%s; the fixed schedules serve until the next `vselctl train`",
                   error.message);
    server_set_problem(server, PROBLEM_MODEL, error.message);
}

void models_restore(struct server *server, struct database *db)
{
    catalog_models(db, CATALOG_ACTIVE, restore, server);
}

int models_load(struct request *request, const char *file, struct error *error)
{
    g_clear_pointer(&request->model, model_unref);
    return load(request->server, file, &request->model, error);
}

void models_serve(struct request *request)
{
    struct server *server = request->server;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (!request->model || request->model->kind == kind)
            serve(server, kind, request->model, request->model_id);
    server_set_problem(server, PROBLEM_MODEL, NULL);
}

static void note_file(const struct model_entry *entry, void *data)
{
    *(char **)data = g_strdup(entry->file);
}

char *models_file(struct database *db, int64_t id)
{
    char *file = NULL;
    if (id > 0)
        catalog_models(db, id, note_file, &file);
    return file;
}

/* The store's thread remembers the last model that it was asked for, since `select --model` asks
 * once for each of many files. */
static int fetch(struct request *request, struct database *db, struct error *error)
{
    struct server *server = request->server;
    if (server->fetched_id != request->model_id) {
        g_autofree char *file = models_file(db, request->model_id);
        if (!file)
            return error_set(error, -ENOENT,
                             "there is no model m%" G_GINT64_FORMAT "; `vselctl model` lists them",
                             request->model_id);
        struct model *model;
        int r = load(server, file, &model, error);
        if (r < 0)
            return r;
        g_clear_pointer(&server->fetched, model_unref);
        server->fetched = model;
        server->fetched_id = request->model_id;
    }
    request->model = model_ref(server->fetched);
    return 0;
}

void models_fetch(struct request *request, const char *id, void (*then)(struct request *))
{
    g_clear_pointer(&request->model, model_unref);
    request->model_id = wire_parse_model_id(id);
    if (request->model_id)
        request_store(request, fetch, then);
    else
        request_refuse(request, "there is no model %.100s; `vselctl model` lists them", id);
}

static void reply_model(const struct model_entry *entry, void *request)
{
    g_autofree char *id = wire_model_id(entry->id);
    g_autofree char *time = wire_time(entry->created);
    Vsel__Model model = VSEL__MODEL__INIT;
    model.model = id;
    model.kind = (char *)entry->kind;
    model.method = (char *)entry->method;
    model.active = entry->active;
    model.dataset = (char *)entry->dataset;
    model.instances = entry->instances;
    model.imported = entry->imported;
    model.time = time;
    model.file = (char *)entry->file;
    request_reply(request, FRAME_REPLY(MODEL, model, &model));
}

static int list(struct request *request, struct database *db, struct error *error)
{
    (void)error;
    catalog_models(db, CATALOG_ALL, reply_model, request);
    return 0;
}

static int activate(struct request *request, struct database *db, struct error *error)
{
    if (request->model && request->model->stored->imported)
        return error_set(error, -EINVAL,
                         "that model's solvers ran elsewhere; train with --map to let it serve");
    catalog_activate_model(db, request->model_id);
    return list(request, db, error);
}

static void on_activated(struct request *request)
{
    models_serve(request);
    request_succeed(request);
}

static void start_activating(struct request *request)
{
    request_store(request, activate, on_activated);
}

static void start(struct request *request)
{
    const char *id = request->message->models->use;
    if (!*id) {
        request_store(request, list, request_succeed);
    } else if (g_ascii_strcasecmp(id, "none") == 0) {
        g_clear_pointer(&request->model, model_unref);
        request->model_id = 0;
        start_activating(request);
    } else {
        models_fetch(request, id, start_activating);
    }
}

const struct handler models_handler = {.start = start};
