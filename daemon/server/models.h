/* The models that serve and those on trial, kept in step with the log. */
#pragma once

#include "server/request.h"
#include "store/course.h"

/* What the log says after a decision, ready to be put into effect. */
struct turnover;

/* At start-up: reads the courses, and loads the models that they name.
 * One that cannot be loaded is a problem for `status`, and the fixed schedules stand in. */
struct turnover *models_read(struct server *server, struct database *db);

/* The same from a database that has replaced another, where an id may name another model. */
struct turnover *models_read_anew(struct server *server, struct database *db);

/* The same on the store's thread, after a decision. It also forgets the models that are of no use.
 */
struct turnover *models_look(struct server *server, struct database *db);

/* On the loop, once that has been committed. Either of these frees the turnover, which may be NULL.
 */
void models_turn_over(struct server *server, struct turnover *turnover);
void turnover_free(struct turnover *turnover);

/* Makes the model with that id the request's own, then goes on with `then`; or fails the request.
 */
void models_fetch(struct request *request, const char *id, void (*then)(struct request *));

/* Any thread. To be freed. */
char *models_folder(const struct server *server);

void standing_done(struct standing *standing);
