/* The selector in use and the selectors on trial, kept in step with the decisions in the run
 * log. */
#pragma once

#include "online/context.h"
#include "store/rollout.h"

/* For one kind of goal. A selector that is NULL stands for the default plans: those of the shipped
 * selector, or else of the built-in schedule. */
struct active_selectors {
    struct rollout rollout;
    struct selector *selectors[3]; /* the one in use, and then those on trial */
    size_t count;
};

/* Set `context`, and the rest to zero. */
struct selectors {
    const struct online_context *context;
    struct active_selectors active[KIND_COUNT]; /* the loop owns these */
    struct selector *fetched; /* the last one asked for by id; the store's thread owns these two */
    int64_t fetched_id;
};

/* The selectors that the log names, loaded on the store's thread and ready to replace the active
 * ones on the loop. One that cannot be loaded is a problem, and the default plans stand in. */
struct selector_swap;

struct selector_swap *selectors_read(struct selectors *selectors, struct database *db);

/* The same from a database that has replaced another, where an id may name another selector. */
struct selector_swap *selectors_read_anew(struct selectors *selectors, struct database *db);

/* The same after a decision. This also forgets the selectors that are no longer of use. */
struct selector_swap *selectors_read_decided(struct selectors *selectors, struct database *db);

/* On the loop, once the decision is committed. Both free the swap, which may be NULL. */
void selectors_apply_swap(struct selectors *selectors, struct selector_swap *swap);
void selector_swap_free(struct selector_swap *swap);

/* On the store's thread: gives a reference to the selector with that id. */
int selectors_fetch(struct selectors *selectors, struct database *db, int64_t id,
                    struct selector **out, struct error *error);

/* Appends the tuned configurations that serve now, of both kinds. */
void selectors_add_tuned(const struct selectors *selectors, const struct config *config,
                         GPtrArray *configurations);

/* Where their files are. To be freed. Any thread. */
char *selectors_folder(const struct selectors *selectors);

/* Each removes a selector's file, unless the log names it. The first is for the store's thread, and
 * the second for the loop. */
void selectors_discard_file_now(const struct selectors *selectors, struct database *db,
                                const char *file);
void selectors_discard_file(const struct selectors *selectors, const char *file);

void selectors_done(struct selectors *selectors);

/* A copy with references of its own. */
struct active_selectors active_selectors_copy(const struct active_selectors *active);
void active_selectors_done(struct active_selectors *active);

/* The id of the selector in use; 0 for the default plans. */
static inline int64_t active_selector_id(const struct active_selectors *active)
{
    return active->selectors[0] ? active->rollout.incumbent : 0;
}
