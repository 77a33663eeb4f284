#include "server/models.h"

#include "model/encoding.h"
#include "model/model_file.h"
#include "server/wire.h"

#include <unistd.h>

struct turnover {
    struct standing standings[KIND_COUNT];
    GPtrArray *useless; /* files */
    struct error problem;
};

char *models_folder(const struct server *server)
{
    return g_build_filename(server->options->state_dir, MODEL_FOLDER, NULL);
}

/* The store's thread remembers the last model that it was asked for, since `select --model` asks
 * once for each of many files. */
static int fetch(struct server *server, struct database *db, int64_t id, struct model **out,
                 struct error *error)
{
    if (server->fetched_id != id) {
        g_autofree char *file = catalog_model_file(db, id);
        g_autofree char *folder = models_folder(server);
        if (!file)
            return error_set(error, -ENOENT,
                             "there is no model m%" G_GINT64_FORMAT "; `vselctl model` lists them",
                             id);
        struct model *model;
        if (model_open(folder, file, &model, error) < 0)
            return -EIO;
        g_clear_pointer(&server->fetched, model_unref);
        server->fetched = model;
        server->fetched_id = id;
    }
    *out = model_ref(server->fetched);
    return 0;
}

static void add_model(struct server *server, struct database *db, int64_t id,
                      struct standing *standing, struct error *problem)
{
    struct model **place = &standing->models[standing->count++];
    struct error error;
    if (id && fetch(server, db, id, place, &error) < 0 && place == standing->models)
        error_describe(problem, "%s; the fixed schedules serve until there is another model",
                       error.message);
}

struct turnover *models_read(struct server *server, struct database *db)
{
    struct turnover *turnover = g_new0(struct turnover, 1);
    turnover->useless = g_ptr_array_new_with_free_func(g_free);
    for (enum kind kind = KIND_SMT; kind <= KIND_C; kind++) {
        struct standing *standing = &turnover->standings[kind];
        struct course course = standing->course = course_read(db, kind);
        add_model(server, db, course.incumbent, standing, &turnover->problem);
        /* Races keep no graphs, so nothing could be shown to beat a model that reads them. */
        if (standing->models[0] && rule_reads_graphs(standing->models[0]->stored->rule))
            course.frozen = standing->course.frozen = true;
        if (course.challenger && !course.frozen)
            add_model(server, db, course.challenger, standing, &turnover->problem);
        if (course.watching && !course.frozen)
            add_model(server, db, course.previous, standing, &turnover->problem);
    }
    return turnover;
}

struct turnover *models_look(struct server *server, struct database *db)
{
    struct turnover *turnover = models_read(server, db);
    course_forget_models(db, turnover->useless);
    return turnover;
}

struct turnover *models_read_anew(struct server *server, struct database *db)
{
    server->fetched_id = 0;
    return models_read(server, db);
}

void standing_done(struct standing *standing)
{
    for (size_t i = 0; i < standing->count; i++)
        g_clear_pointer(&standing->models[i], model_unref);
}

void turnover_free(struct turnover *turnover)
{
    if (!turnover)
        return;
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        standing_done(&turnover->standings[kind]);
    g_ptr_array_unref(turnover->useless);
    g_free(turnover);
}

void models_turn_over(struct server *server, struct turnover *turnover)
{
    if (!turnover)
        return;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        struct standing old = server->standings[kind];
        server->standings[kind] = turnover->standings[kind];
        turnover->standings[kind] = old;
    }
    server_set_problem(server, PROBLEM_MODEL,
                       *turnover->problem.message ? turnover->problem.message : NULL);
    g_autofree char *folder = models_folder(server);
    for (size_t i = 0; i < turnover->useless->len; i++) {
        g_autofree char *path = g_build_filename(folder, turnover->useless->pdata[i], NULL);
        unlink(path);
    }
    turnover_free(turnover);
}

static int fetch_for(struct request *request, struct database *db, struct error *error)
{
    return fetch(request->server, db, request->model_id, &request->model, error);
}

void models_fetch(struct request *request, const char *id, void (*then)(struct request *))
{
    g_clear_pointer(&request->model, model_unref);
    request->model_id = wire_parse_model_id(id);
    if (request->model_id)
        request_store(request, fetch_for, then);
    else
        request_refuse(request, "there is no model %.100s; `vselctl model` lists them", id);
}
