/* The models that serve and those on trial, kept in step with the log. */
#pragma once

#include "server/request.h"
#include "store/rollout.h"

/* What the log says after a decision, ready to be put into effect. */
struct selector_swap;

/* At start-up: reads the courses, and loads the models that they name.
 * One that cannot be loaded is a problem for `status`, and the fixed schedules stand in. */
struct selector_swap *selectors_read(struct server *server, struct database *db);

/* The same from a database that has replaced another, where an id may name another model. */
struct selector_swap *selectors_read_anew(struct server *server, struct database *db);

/* The same on the store's thread, after a decision. It also forgets the models that are of no use.
 */
struct selector_swap *selectors_look(struct server *server, struct database *db);

/* On the loop, once that has been committed. Either of these frees the turnover, which may be NULL.
 */
void selectors_apply_swap(struct server *server, struct selector_swap *swap);
void selector_swap_free(struct selector_swap *swap);

/* Makes the model with that id the request's own, then goes on with `then`; or fails the request.
 */
void selectors_fetch(struct request *request, const char *id, void (*then)(struct request *));

/* Any thread. To be freed. */
char *selectors_folder(const struct server *server);

void active_selectors_done(struct active_selectors *active);
