/* The stored models, and which of them serves. */
#pragma once

#include "server/request.h"

/* At start-up. A model that cannot be loaded is a problem for `status`; the fixed schedules serve.
 */
void models_restore(struct server *server, struct database *db);

/* Makes the model with that id the request's own, then goes on with `then`; or fails the request.
 */
void models_fetch(struct request *request, const char *id, void (*then)(struct request *));

/* On the store's thread. The name of a model's file, to be freed; NULL if there is no such id. */
char *models_file(struct database *db, int64_t id);

/* Worker pool. Makes the model in that file of the state's models/ the request's own. */
int models_load(struct request *request, const char *file, struct error *error);

/* Serves later requests of its kind with this one's model; if it has none, all without a model. */
void models_serve(struct request *request);
