/* A trained selector, and the plans that it makes. A selector has one part for each logic, and one
 * over all logics. In a part, each training input is a row and each solver is a column. A selector
 * never changes, so any thread may use it. */
#pragma once

#include "base/graph.h"
#include "base/kind.h"
#include "schedule/dataset.h"
#include "schedule/plan.h"
#include "selector/plan_request.h"
#include "selector/selector.pb-c.h"
#include "selector/similar.h"

struct selector {
    Stored__Selector *stored;
    enum kind kind;
    int *sources;       /* for each of its features, the index among the caller's, or -1 */
    const char **names; /* of its solvers, interned */
    /* Of the configurations that any part has a column for; ended by NULL. */
    const char **kept_names;
};

/* In a stored selector, in place of a solver's version. */
#define SELECTOR_ANY_VERSION "*"

/* Takes over `stored`, which must be valid. Features will be given in the order of `names`, which
 * ends with NULL. A feature that the selector wants and `names` lacks counts as 0. */
struct selector *selector_new(Stored__Selector *stored, const char *const *names);
struct selector *selector_ref(struct selector *selector);
void selector_unref(struct selector *selector);
typedef struct selector selector_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selector_t, selector_unref)

/* The logic's part, or else that of its theory, or else NULL. "" finds the part over all logics. */
const Stored__Part *selector_part(const struct selector *selector, const char *logic);

/* The part's column for a configuration, or else SELECTOR_UNKNOWN or SELECTOR_PRUNED. A new version
 * or new flags make a new configuration. */
int selector_column(const struct selector *selector, const Stored__Part *part,
                    struct configuration_id id);

/* Whether training has seen the solver give wrong answers, so that it must not run at all. */
bool selector_distrusts(const struct selector *selector, const Stored__Part *part,
                        struct configuration_id id);

/* The caller's features in the selector's order; NULL for NULL. To be freed. */
float *selector_features(const struct selector *selector, const float *features);

/* The output of the part's network for a graph, which may be NULL. The caller frees it. NULL if
 * there is no network or the graph is too large; the default method then plans. */
float *selector_view(const Stored__Part *part, const struct graph *graph);

/* feature_log of all that the part's trees read, or NULL. To be freed. */
float *selector_log_features(const struct selector *selector, const struct plan_request *request);

/* The selector's rule and shape, or their fallbacks if this request cannot use them. */
Stored__Rule selector_rule(const struct selector *selector, const struct plan_request *request);
Stored__Shape selector_shape(const struct selector *selector, const struct plan_request *request);

/* The request's solver that was most often fastest. */
size_t selector_fallback(const struct plan_request *request);

/* Whether its plan comes from its precedents alone, so that another selector's can join them. */
bool selector_can_blend(const struct selector *selector, const struct plan_request *request);

/* The caller frees the row weights. */
struct precedents selector_precedents(const struct selector *selector,
                                      const struct plan_request *request);

struct plan *selector_plan(const struct selector *selector, const struct plan_request *request);
