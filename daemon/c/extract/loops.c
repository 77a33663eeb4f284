#include "c/extract/loops.h"

#include "c/extract/shapes.h"

#include <math.h>

enum {
    MAX_PATH_CHECKS = 8,    /* of a loop's exit tests, each of which walks the whole loop */
    MAX_BLOCKS_TO_START = 8 /* looked through for an iterator's first value */
};

enum motion { UP = 1, DOWN = 2, ALONG = 4 /* p = p->field */, IRREGULAR = 8 };

/* What a loop does to one variable. */
struct change {
    unsigned motions;
    GArray *blocks;  /* of int: those that step it */
    GArray *amounts; /* of int: the node of each step's size, or NONE for one */
};

struct loop {
    const struct tree *tree;
    const struct flow *flow;
    int header;
    GArray *blocks, *latches; /* of int */
    int *member;              /* for each block, the header of the last loop that it was found in */
    int *seen, stamp;         /* marks of the walk that has this stamp */
    GHashTable *changes;      /* by 1 + variable */
    unsigned path_checks;

    bool has_exit, simple, terminating;
    double trips; /* or NAN */
};

/* A condition under which a loop goes on, with an iterator on its left. */
struct test {
    int block;
    int variable;
    bool reads_through; /* it tests what the iterator points at or indexes */
    int op;
    int bound; /* NONE for zero */
};

static bool contains(const struct loop *loop, int block)
{
    return loop->member[block] == loop->header;
}

static struct change *change_of(const struct loop *loop, int variable)
{
    return g_hash_table_lookup(loop->changes, GINT_TO_POINTER(variable + 1));
}

static void free_change(void *data)
{
    struct change *change = data;
    g_array_unref(change->blocks);
    g_array_unref(change->amounts);
    g_free(change);
}

static void find_blocks(struct loop *loop)
{
    loop->member[loop->header] = loop->header;
    g_array_append_val(loop->blocks, loop->header);
    for (size_t i = 0; i < loop->blocks->len; i++) {
        const GArray *sources =
            i ? loop->flow->blocks[INT_AT(loop->blocks, i)].predecessors : loop->latches;
        for (size_t s = 0; s < sources->len; s++) {
            int block = INT_AT(sources, s);
            if (!contains(loop, block)) {
                loop->member[block] = loop->header;
                g_array_append_val(loop->blocks, block);
            }
        }
    }
}

static int written_variable(const struct tree *tree, int write)
{
    const struct node *node = node_at(tree, write);
    return node->kind == CXCursor_VarDecl ? node->symbol : variable_of(tree, write + 1);
}

static enum motion motion_of(const struct tree *tree, int write, int variable, int *amount)
{
    const struct node *node = node_at(tree, write);
    int op = arithmetic_of(node);
    *amount = child_of(tree, write, 1);
    if (is_binary(node, CXBinaryOperator_Assign)) {
        int value = bare(tree, *amount);
        int left = child_of(tree, value, 0), right = child_of(tree, value, 1);
        if (node_at(tree, value)->kind == CXCursor_MemberRefExpr &&
            variable_of(tree, left) == variable)
            return ALONG;
        op = node_at(tree, value)->kind == CXCursor_BinaryOperator ? node_at(tree, value)->op : 0;
        *amount = variable_of(tree, left) == variable ? right : left;
        if (variable_of(tree, left) != variable &&
            (op != CXBinaryOperator_Add || variable_of(tree, right) != variable))
            return IRREGULAR;
    }
    if ((op != CXBinaryOperator_Add && op != CXBinaryOperator_Sub) ||
        !(symbol_at(tree, variable)->type & (TYPE_INTEGER | TYPE_POINTER)))
        return IRREGULAR;
    const struct node *size = *amount == NONE ? NULL : node_at(tree, *amount);
    if (size && size->known && size->value == 0)
        return IRREGULAR;
    return (op == CXBinaryOperator_Add) == !(size && size->known && size->value < 0) ? UP : DOWN;
}

static void note_write(struct loop *loop, int block, int write)
{
    int variable = written_variable(loop->tree, write), amount;
    if (variable == NONE)
        return;
    struct change *change = change_of(loop, variable);
    if (!change) {
        change = g_new(struct change, 1);
        *change = (struct change){0, g_array_new(FALSE, FALSE, sizeof(int)),
                                  g_array_new(FALSE, FALSE, sizeof(int))};
        g_hash_table_insert(loop->changes, GINT_TO_POINTER(variable + 1), change);
    }
    enum motion motion = motion_of(loop->tree, write, variable, &amount);
    change->motions |= motion;
    amount = motion == ALONG ? NONE : amount;
    if (motion != IRREGULAR) {
        g_array_append_val(change->blocks, block);
        g_array_append_val(change->amounts, amount);
    }
}

static bool is_invariant(const struct loop *loop, int expression)
{
    for (int i = expression; expression != NONE && i < node_at(loop->tree, expression)->end; i++) {
        const struct node *node = node_at(loop->tree, i);
        if (node->kind == CXCursor_CallExpr ||
            (node->kind == CXCursor_DeclRefExpr && node->symbol != NONE &&
             change_of(loop, node->symbol)))
            return false;
    }
    return true;
}

/* Finds the variable in i, i++, i + 1, a[i], *p and p->field. */
static int iterator_in(const struct tree *tree, int operand, bool *reads_through)
{
    for (;;) {
        operand = bare(tree, operand);
        if (operand == NONE || node_at(tree, operand)->kind == CXCursor_DeclRefExpr)
            return variable_of(tree, operand);
        const struct node *node = node_at(tree, operand);
        int second = child_of(tree, operand, 1);
        bool shifted =
            (is_binary(node, CXBinaryOperator_Add) || is_binary(node, CXBinaryOperator_Sub)) &&
            node_at(tree, second)->constant;
        bool indexed = node->kind == CXCursor_ArraySubscriptExpr;
        bool follows = indexed || node->kind == CXCursor_MemberRefExpr ||
                       is_unary(node, CXUnaryOperator_Deref);
        if (!follows && !shifted && !is_write(node))
            return NONE;
        *reads_through |= follows;
        operand = indexed ? second : child_of(tree, operand, 0);
    }
}

static bool steps_on_every_path(struct loop *loop, const struct change *change)
{
    loop->stamp++;
    for (size_t i = 0; i < change->blocks->len; i++)
        loop->seen[INT_AT(change->blocks, i)] = loop->stamp;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(int));
    if (loop->seen[loop->header] != loop->stamp)
        g_array_append_val(open, loop->header);
    for (size_t i = 0; i < open->len; i++) {
        const GArray *successors = loop->flow->blocks[INT_AT(open, i)].successors;
        for (size_t s = 0; s < successors->len; s++) {
            int next = INT_AT(successors, s);
            if (next == loop->header)
                return false;
            if (contains(loop, next) && loop->seen[next] != loop->stamp) {
                loop->seen[next] = loop->stamp;
                g_array_append_val(open, next);
            }
        }
    }
    return true;
}

/* The size of the variable's only step, or NAN. */
static double only_step(const struct loop *loop, const struct change *change)
{
    int amount = INT_AT(change->amounts, 0);
    if (change->amounts->len > 1 || (amount != NONE && !node_at(loop->tree, amount)->known))
        return NAN;
    return amount == NONE ? 1 : fabs(node_at(loop->tree, amount)->value);
}

static bool moves_to_exit(const struct loop *loop, const struct test *test,
                          const struct change *change)
{
    unsigned motion = change->motions;
    if (motion != UP && motion != DOWN && motion != ALONG)
        return false;
    if (test->reads_through || test->op == CXBinaryOperator_EQ)
        return true;
    if (test->op == CXBinaryOperator_NE)
        return only_step(loop, change) == 1;
    return motion ==
           (test->op == CXBinaryOperator_LT || test->op == CXBinaryOperator_LE ? UP : DOWN);
}

static bool must_fire(struct loop *loop, const struct test *test, const struct change *change)
{
    if (!moves_to_exit(loop, test, change) || !is_invariant(loop, test->bound) ||
        loop->path_checks++ >= MAX_PATH_CHECKS)
        return false;
    for (size_t i = 0; i < loop->latches->len; i++)
        if (!flow_dominates(loop->flow, test->block, INT_AT(loop->latches, i)))
            return false;
    for (size_t i = 0; i < change->amounts->len; i++)
        if (!is_invariant(loop, INT_AT(change->amounts, i)))
            return false;
    return steps_on_every_path(loop, change);
}

/* The constant that the variable is given on the way into the loop, or NAN. */
static double first_value(const struct loop *loop, int variable)
{
    const struct block *blocks = loop->flow->blocks;
    int at = loop->header;
    for (size_t steps = 0; steps < MAX_BLOCKS_TO_START; steps++) {
        if (blocks[at].predecessors->len != 1 + (steps ? 0 : loop->latches->len))
            break;
        at = blocks[at].dominator;
        for (size_t i = blocks[at].writes->len; i-- > 0;) {
            int write = INT_AT(blocks[at].writes, i);
            const struct node *value = node_at(loop->tree, last_child_of(loop->tree, write));
            if (written_variable(loop->tree, write) == variable)
                return value->known && !arithmetic_of(node_at(loop->tree, write)) ? value->value
                                                                                  : NAN;
        }
    }
    return NAN;
}

static double trips_until(const struct loop *loop, const struct test *test,
                          const struct change *change)
{
    const struct node *bound = test->bound == NONE ? NULL : node_at(loop->tree, test->bound);
    if (test->reads_through || change->motions == ALONG || test->op == CXBinaryOperator_EQ ||
        (bound && !bound->known))
        return NAN;
    double distance = (bound ? bound->value : 0) - first_value(loop, test->variable);
    distance = (change->motions == UP ? distance : -distance) +
               (test->op == CXBinaryOperator_LE || test->op == CXBinaryOperator_GE);
    return ceil((distance < 0 ? 0 : distance) / only_step(loop, change));
}

static void try_side(struct loop *loop, struct test test, int operand, struct roles *roles)
{
    test.variable = iterator_in(loop->tree, operand, &test.reads_through);
    const struct change *change = test.variable == NONE ? NULL : change_of(loop, test.variable);
    if (!change)
        return;
    if (!test.reads_through) {
        roles_give(roles, test.variable, C_role_loop_iterator);
        roles_give(roles, variable_of(loop->tree, test.bound), C_role_loop_bound);
    }
    if (!change->blocks->len)
        return;
    loop->simple = true;
    if (must_fire(loop, &test, change)) {
        loop->terminating = true;
        loop->trips = fmin(loop->trips, trips_until(loop, &test, change));
    }
}

static void try_exit(struct loop *loop, int block, bool stays_if, struct roles *roles)
{
    enum { LT = CXBinaryOperator_LT, GT, LE, GE, EQ, NE };
    static const int negated[] = {[LT] = GE, [GT] = LE, [LE] = GT, [GE] = LT, [EQ] = NE, [NE] = EQ};
    static const int mirrored[] = {
        [LT] = GT, [GT] = LT, [LE] = GE, [GE] = LE, [EQ] = EQ, [NE] = NE};
    const struct tree *tree = loop->tree;
    int condition = bare(tree, loop->flow->blocks[block].test);
    bool compares = is_comparison(node_at(tree, condition));
    int left = compares ? condition + 1 : condition;
    int right = compares ? child_of(tree, condition, 1) : NONE;
    int op = compares ? node_at(tree, condition)->op : NE;
    op = stays_if ? op : negated[op];
    try_side(loop, (struct test){block, .op = op, .bound = right}, left, roles);
    try_side(loop, (struct test){block, .op = mirrored[op], .bound = left}, right, roles);
}

static void note_constants(const struct tree *tree, int test, double *counts)
{
    EACH_CHILD (tree, test, child)
        if (node_at(tree, child)->known)
            counts[C_max_loop_constant] =
                fmax(counts[C_max_loop_constant], fabs(node_at(tree, child)->value));
}

static void classify(struct loop *loop, struct roles *roles, double *counts)
{
    find_blocks(loop);
    for (size_t i = 0; i < loop->blocks->len; i++) {
        const GArray *writes = loop->flow->blocks[INT_AT(loop->blocks, i)].writes;
        for (size_t w = 0; w < writes->len; w++)
            note_write(loop, INT_AT(loop->blocks, i), INT_AT(writes, w));
    }
    for (size_t i = 0; i < loop->blocks->len; i++) {
        const struct block *block = &loop->flow->blocks[INT_AT(loop->blocks, i)];
        bool leaves = false;
        for (size_t s = 0; s < block->successors->len; s++)
            leaves |= !contains(loop, INT_AT(block->successors, s));
        loop->has_exit |= leaves;
        if (leaves && block->test != NONE) {
            try_exit(loop, INT_AT(loop->blocks, i), contains(loop, INT_AT(block->successors, 0)),
                     roles);
            note_constants(loop->tree, block->test, counts);
        }
    }
}

static bool is_idle(const struct block *block)
{
    return !block->writes->len && !block->calls;
}

/* Whether control can go round without changing anything. Idle blocks that no other idle one leads
 * to are taken away, until only circles are left. */
static bool can_idle(const struct flow *flow)
{
    g_autofree int *sources = g_new0(int, (size_t)flow->count);
    g_autoptr(GArray) gone = g_array_new(FALSE, FALSE, sizeof(int));
    size_t idle = 0;
    for (int i = 0; i < flow->count; i++)
        for (size_t s = 0; is_idle(&flow->blocks[i]) && s < flow->blocks[i].successors->len; s++)
            sources[INT_AT(flow->blocks[i].successors, s)]++;
    for (int i = 0; i < flow->count; i++) {
        idle += is_idle(&flow->blocks[i]);
        if (is_idle(&flow->blocks[i]) && !sources[i])
            g_array_append_val(gone, i);
    }
    for (size_t i = 0; i < gone->len; i++) {
        const GArray *successors = flow->blocks[INT_AT(gone, i)].successors;
        for (size_t s = 0; s < successors->len; s++)
            if (--sources[INT_AT(successors, s)] == 0 &&
                is_idle(&flow->blocks[INT_AT(successors, s)]))
                g_array_append_val(gone, INT_AT(successors, s));
    }
    return gone->len < idle;
}

/* An outer loop's header comes before those inside it. */
void loops_count(const struct tree *tree, const struct flow *flow, struct roles *roles,
                 double *counts)
{
    size_t blocks = (size_t)flow->count;
    g_autofree int *member = g_new0(int, blocks);
    g_autofree int *seen = g_new0(int, blocks);
    g_autofree int *depths = g_new0(int, blocks);
    g_autofree bool *unbounded = g_new0(bool, blocks);
    for (int header = 1, stamp = 0; header < flow->count; header++) {
        g_autoptr(GArray) latches = g_array_new(FALSE, FALSE, sizeof(int));
        const GArray *predecessors = flow->blocks[header].predecessors;
        for (size_t p = 0; p < predecessors->len; p++)
            if (flow_dominates(flow, header, INT_AT(predecessors, p)))
                g_array_append_val(latches, INT_AT(predecessors, p));
        if (!latches->len)
            continue;

        int outer = member[header]; /* or the entry, which is in no loop */
        g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(int));
        g_autoptr(GHashTable) changes = g_hash_table_new_full(NULL, NULL, NULL, free_change);
        struct loop loop = {tree,   flow, header, members, latches,
                            member, seen, stamp,  changes, .trips = NAN};
        classify(&loop, roles, counts);
        stamp = loop.stamp;
        depths[header] = depths[outer] + 1;
        unbounded[header] = unbounded[outer] || !loop.terminating;

        counts[C_loops]++;
        counts[loop.simple ? C_loops_simple : C_loops_hard]++;
        counts[C_loops_terminating] += loop.terminating;
        counts[C_loops_bounded] += !unbounded[header];
        counts[C_endless_loops] += !loop.has_exit;
        counts[C_constant_loops] += !isnan(loop.trips);
        counts[C_max_trip_count] = fmax(counts[C_max_trip_count], loop.trips);
        counts[C_max_loop_depth] = fmax(counts[C_max_loop_depth], depths[header]);
    }
    counts[C_idle_loops] += can_idle(flow);
}
