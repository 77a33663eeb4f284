#include "solve/smt_lookup.h"

#include "base/clock.h"
#include "cache/canonical.h"
#include "cache/proofs.h"
#include "smt/terms/model_printer.h"
#include "smt/terms/roots.h"
#include "solve/entries.h"

/* A smaller goal, such as a negated constant, recurs in unrelated queries. */
enum { LEAST_GOAL_NODES = 8 };

/* In the evaluator's steps. */
enum { LOOP_WORK = 200000, WORKER_WORK = 40000000 };

#define DEPTHS G_N_ELEMENTS(((struct lookup_order *)NULL)->depths)

struct smt_lookup {
    uv_work_t work; /* first, so that it leads back here */
    struct lookup_order order;
    struct workers *workers;
    void (*on_progress)(void *owner); /* NULL once it is released */
    void *owner;
    struct lookup_progress progress;
    Cached__Entry *result; /* that waits to be filed, or NULL */
    unsigned result_depth;
    const struct model_checker *given_back; /* with the terms that `symbols` are of, or NULL */

    /* A worker thread may have these until it is over: */
    struct model_checker *checker;
    size_t entries;
    bool is_read;
    struct pruning *pruning;
    struct findings findings;
    uint8_t key[KEY_BYTES], near_key[KEY_BYTES], proof_key[KEY_BYTES];
    struct term_stack symbols;        /* by their canonical numbers */
    struct proof *proofs[DEPTHS + 1]; /* for each of the order's depths, and then of everything */
    bool has_model;
    double spent_s;
};

static void read_terms(struct smt_lookup *lookup)
{
    model_checker_load(lookup->checker);
    lookup->is_read = true;
    if (lookup->order.prunes && !lookup->checker->evaluator.cancelled)
        lookup->pruning = pruning_new(&lookup->checker->statements, lookup->entries);
}

/* An entry whose model does not hold for these assertions is not theirs. */
static bool recheck_model(struct smt_lookup *lookup, struct model_checker *checker,
                          const Cached__Entry *entry, bool is_on_loop)
{
    g_autofree char *model = model_from_canonical(checker, &lookup->symbols, entry->model);
    model_checker_read_model(checker, model);
    model_checker_run(checker, is_on_loop ? LOOP_WORK : WORKER_WORK);
    lookup->has_model = checker->finding == MODEL_HOLDS && checker->has_model;
    return checker->finding != MODEL_BROKEN;
}

/* What vsel does not understand may be an error, which no proof of a subset must hide. */
static bool covers_opaque(const struct roots *roots, const struct term_stack *used)
{
    uint32_t left = 0;
    for (uint32_t i = 0; i < roots->terms.count; i++)
        left += roots->is_opaque.items[i];
    for (uint32_t i = 0; i < used->count; i++)
        left -= roots->is_opaque.items[used->items[i]];
    return !left;
}

static struct proof *make_proof(const struct smt_lookup *lookup, const struct proof_search *query,
                                const struct roots *roots, unsigned depth)
{
    g_auto(term_stack_t) indices = {0};
    for (uint32_t i = roots->terms.count; i-- > 0;)
        if (!depth || pruning_depth(lookup->pruning, roots->entries.items[i]) <= depth)
            term_push(&indices, i);
    return indices.count ? proof_new(query, &indices) : NULL;
}

/* The proofs are made ahead, since the terms may be gone when the result comes. */
static void search_subsets(struct smt_lookup *lookup, const struct proof_search *query,
                           const struct roots *roots)
{
    const struct lookup_order *order = &lookup->order;
    g_auto(term_stack_t) used = {0};
    g_autoptr(Cached__Entry) entry =
        order->skips_look_up ? NULL : proof_find(order->cache, query, lookup->proof_key, &used);
    if (entry && covers_opaque(roots, &used)) {
        lookup->findings.entry = g_steal_pointer(&entry);
        lookup->findings.entry_key = lookup->proof_key;
        return;
    }
    for (size_t i = 0; lookup->pruning && i < DEPTHS && order->depths[i]; i++)
        if (pruning_pays(lookup->pruning, order->depths[i], 0))
            lookup->proofs[i] = make_proof(lookup, query, roots, order->depths[i]);
    lookup->proofs[DEPTHS] = make_proof(lookup, query, roots, 0);
}

static void make_near_key(struct smt_lookup *lookup, const struct shape_table *shapes, term_t goal)
{
    g_auto(term_stack_t) nodes = {0};
    term_push(&nodes, goal);
    for (uint32_t i = 0; i < nodes.count && nodes.count < LEAST_GOAL_NODES; i++)
        shape_push_operands(shapes->store, shapes->hashes, nodes.items[i], &nodes);
    if (nodes.count < LEAST_GOAL_NODES)
        return;
    lookup->findings.near_key = memcpy(lookup->near_key, lookup->order.context, KEY_BYTES);
    cache_extend_key(lookup->near_key, &shapes->hashes[goal], sizeof *shapes->hashes);
}

static void search(struct smt_lookup *lookup, const struct shape_table *shapes,
                   const struct roots *roots)
{
    const struct lookup_order *order = &lookup->order;
    struct findings *findings = &lookup->findings;
    findings->key = findings->entry_key = memcpy(lookup->key, order->context, KEY_BYTES);
    canonical_key(shapes, &roots->terms, lookup->key, &lookup->symbols);
    findings->entry = order->skips_look_up ? NULL : cache_get(order->cache, lookup->key);
    if (findings->entry && *findings->entry->model &&
        !recheck_model(lookup, lookup->checker, findings->entry, order->is_short))
        g_clear_pointer(&findings->entry, cached_entry_free);
    if (findings->entry || !roots->terms.count)
        return;
    make_near_key(lookup, shapes, roots->terms.items[roots->terms.count - 1]);
    struct outline outline = {0};
    if (order->uses_subsets && outline_init(&outline, shapes, &roots->terms))
        search_subsets(
            lookup, &(struct proof_search){shapes, &roots->terms, order->context, &outline}, roots);
    outline_done(&outline);
}

static void search_terms(struct smt_lookup *lookup)
{
    struct statements *statements = &lookup->checker->statements;
    if (!lookup->order.cache.cache || lookup->checker->evaluator.cancelled ||
        !statements_are_exact(statements))
        return;
    struct roots roots;
    struct shape_table shapes;
    roots_init(&roots, statements);
    shape_table_init(&shapes, &statements->reader.store, &roots.terms);
    search(lookup, &shapes, &roots);
    shape_table_done(&shapes);
    roots_done(&roots);
}

/* A pruned solver can start while the search goes on. */
static void take_step(uv_work_t *work)
{
    struct smt_lookup *lookup = (struct smt_lookup *)work;
    double started_s = clock_now_s();
    bool was_read = lookup->is_read;
    if (!was_read)
        read_terms(lookup);
    if (was_read || !lookup->order.prunes)
        search_terms(lookup);
    lookup->spent_s += clock_now_s() - started_s;
}

static void put_everywhere(const struct smt_lookup *lookup, const Cached__Entry *entry)
{
    const struct lookup_order *order = &lookup->order;
    cache_put(order->cache, lookup->key, entry);
    shared_cache_put(order->shared_cache, order->cache.user, lookup->key, entry);
}

static void file_result(struct smt_lookup *lookup, const Cached__Entry *entry, unsigned depth)
{
    const struct lookup_order *order = &lookup->order;
    if (!lookup->findings.key)
        return;
    put_everywhere(lookup, entry);
    if (lookup->findings.near_key)
        cache_put(order->cache, lookup->near_key, entry);
    const uint8_t *at = depth ? memchr(order->depths, (int)depth, DEPTHS) : NULL;
    const struct proof *proof = at ? lookup->proofs[at - order->depths] : NULL;
    proof = proof ? proof : lookup->proofs[DEPTHS];
    if (proof && verdict_parse(entry->verdict) == VERDICT_UNSAT)
        proof_keep(order->cache, proof, *entry);
}

static void free_lookup(struct smt_lookup *lookup)
{
    model_checker_free(lookup->checker);
    pruning_free(lookup->pruning);
    g_clear_pointer(&lookup->result, cached_entry_free);
    g_clear_pointer(&lookup->progress.findings.entry, cached_entry_free);
    term_stack_done(&lookup->symbols);
    for (size_t i = 0; i < G_N_ELEMENTS(lookup->proofs); i++)
        proof_free(lookup->proofs[i]);
    g_free(lookup);
}

/* The terms go back, unless the check of a model has had to make its own meanwhile. */
static void finish(struct smt_lookup *lookup)
{
    struct model_checks *checks = lookup->order.checks;
    bool gives_back = lookup->on_progress && !checks->checker;
    lookup->progress = (struct lookup_progress){lookup->pruning, true, lookup->findings,
                                                lookup->has_model && gives_back, lookup->spent_s};
    if (gives_back) {
        lookup->given_back = checks->checker = g_steal_pointer(&lookup->checker);
        checks->source = NULL;
    }
    g_clear_pointer(&lookup->checker, model_checker_free);
    if (lookup->result)
        file_result(lookup, lookup->result, lookup->result_depth);
}

static void on_step(uv_work_t *work, int status)
{
    (void)status;
    struct smt_lookup *lookup = (struct smt_lookup *)work;
    bool has_just_pruned = lookup->pruning && !lookup->progress.pruning;
    lookup->progress.pruning = lookup->pruning;
    if (has_just_pruned && lookup->order.cache.cache)
        workers_queue(lookup->workers, lookup->order.usage, work, take_step, on_step);
    else
        finish(lookup);
    if (lookup->on_progress)
        lookup->on_progress(lookup->owner);
    else if (lookup->progress.is_over)
        free_lookup(lookup);
}

struct smt_lookup *smt_lookup_start(const struct lookup_order *order,
                                    void (*on_progress)(void *owner), void *owner)
{
    double started_s = clock_now_s();
    struct model_checks *checks = order->checks;
    struct smt_lookup *lookup = g_new(struct smt_lookup, 1);
    *lookup =
        (struct smt_lookup){.order = *order,
                            checks->workers,
                            on_progress,
                            owner,
                            .checker = checks->checker ? checks->checker : model_checker_new(),
                            .entries = order->state->stack.entries->len};
    checks->checker = NULL;
    model_checker_take(lookup->checker, order->state, order->state->command, NULL, NULL);
    if (order->is_short) {
        read_terms(lookup);
        search_terms(lookup);
    }
    lookup->spent_s = clock_now_s() - started_s;
    if (order->is_short)
        finish(lookup);
    else
        workers_queue(lookup->workers, order->usage, &lookup->work, take_step, on_step);
    return lookup;
}

struct lookup_progress *smt_lookup_progress(struct smt_lookup *lookup)
{
    return &lookup->progress;
}

void smt_lookup_keep(struct smt_lookup *lookup, const Cached__Entry *entry, unsigned depth)
{
    if (lookup->progress.is_over) {
        file_result(lookup, entry, depth);
        return;
    }
    g_autofree uint8_t *bytes = g_malloc(cached__entry__get_packed_size(entry));
    lookup->result = cached__entry__unpack(NULL, cached__entry__pack(entry, bytes), bytes);
    lookup->result_depth = depth;
}

bool smt_lookup_keep_model(struct smt_lookup *lookup, struct model_checker *checker)
{
    if (!lookup->progress.findings.key || checker->finding != MODEL_HOLDS)
        return false;
    g_autoptr(Cached__Entry) entry = cache_peek(lookup->order.cache, lookup->key);
    if (!entry || *entry->model)
        return entry;
    entry_set_text(&entry->model, model_to_canonical(checker, &lookup->symbols));
    put_everywhere(lookup, entry);
    return *entry->model;
}

bool smt_lookup_check_model(struct smt_lookup *lookup, const Cached__Entry *entry)
{
    struct model_checks *checks = lookup->order.checks;
    if (!lookup->progress.findings.key || !checks->checker || checks->checker != lookup->given_back)
        return false;
    checks->source = NULL;
    bool holds = recheck_model(lookup, checks->checker, entry, true);
    lookup->progress.has_model = lookup->has_model;
    return holds;
}

void smt_lookup_release(struct smt_lookup *lookup)
{
    lookup->on_progress = NULL;
    if (lookup->progress.is_over)
        free_lookup(lookup);
    else if (!lookup->result)
        model_checker_cancel(lookup->checker);
}
