/* One suite for each module, and what several of them need. */
#pragma once

#include "schedule/dataset.h"
#include "schedule/plan.h"
#include "selector/selector.pb-c.h"
#include "shipped.h"
#include "smt/graph/builder.h"
#include "solve/smt_eligibility.h"

#include <check.h>

/* clang-format off */
#define SUITES(X) \
    X(script) X(features) X(state) X(solver_reader) X(plan) X(schedule) X(selector) X(evaluate) \
    X(config) X(core_scheduler) X(store) X(results) X(frame) X(format) X(cache) X(flags) \
    X(winners) X(task) X(verifier_output) X(program) X(learners) X(method) X(tables) \
    X(graph) X(gnn) X(audit_budget) X(reason) X(decide) X(race) X(session) X(terms) \
    X(rewrite) X(canonical) X(pruning) X(unsat_core) X(reach) X(search) X(placement)
/* clang-format on */

#define DECLARE_SUITE(name) void name##_tests(TCase *tests);
SUITES(DECLARE_SUITE)

/* How many seeds a property is tried with. */
enum { SEEDS = 200 };

#define ck_assert_contains(text, part)                                                             \
    ck_assert_msg(strstr((text), (part)), "\"%s\" lacks \"%s\"", (text), (part))

typedef struct smt_script script_t;
typedef struct smt_state state_t;
typedef struct smt_eligibility eligibility_t;
typedef struct c_task task_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(task_t, c_task_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(script_t, smt_script_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(state_t, smt_state_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(eligibility_t, smt_eligibility_unref)

/* A state over `text` under the shipped profiles, of which nothing has been carried out. */
struct smt_state *new_state(const char *text, bool whole);

/* Carries out commands up to the next that needs something. `replies` may be NULL. */
enum smt_need advance(struct smt_state *state, GString *replies);

/* A whole script at its first check, or at its end. */
struct smt_state *first_check(const char *text);

/* Of the script's first check; NULL where it has none. */
struct graph *graph_of(const char *text);

/* A script of a few assertions over several theories. To be freed. */
char *random_script(GRand *random);

/* A folder that is removed when the tests end. */
char *scratch_folder(void);

static inline size_t random_below(GRand *random, size_t bound)
{
    return (size_t)g_rand_int_range(random, 0, (gint32)bound);
}

/* Each lane's slices are positive and add up to the limit, and no solver is in two lanes. */
void assert_well_formed(const struct plan *plan, size_t solvers, size_t lanes, double limit_s);

/* Features "size" and "noise", and a limit of 100 s. Solver "small" takes 20 s on inputs below size
 * 100 and "large" on the others; neither solves the other's. There is a family for every ten. */
void make_dataset(struct dataset *dataset, size_t instances);

/* A selector of the whole data set, by the method of that name. */
Stored__Selector *fit_by(const char *method, const struct dataset *dataset, uint32_t seed);
