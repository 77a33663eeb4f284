#include "c/extract/flow.h"

#include "c/extract/shapes.h"

#define NEVER_RETURN                                                                               \
    "abort exit _exit _Exit __assert_fail pthread_exit longjmp __builtin_trap "                    \
    "__builtin_unreachable"

enum { ENTRY, EXIT };

struct draft {
    struct block block;
    bool filled;
    int target; /* where control really goes from its start, once that is known; or NONE */
    int number; /* in the finished graph, or NONE */
};

struct builder {
    const struct tree *tree;
    GArray *drafts;
    GHashTable *labels; /* the block of each */
    int current;
    int on_break, on_continue, on_case; /* `on_case` is the block that the switch jumps from */
    bool has_default;
};

static struct draft *draft_at(const struct builder *b, int index)
{
    return &g_array_index(b->drafts, struct draft, index);
}

static GArray *new_ints(void)
{
    return g_array_new(FALSE, FALSE, sizeof(int));
}

static int new_block(struct builder *b)
{
    struct draft draft = {
        {new_ints(), new_ints(), NONE, .writes = new_ints()}, .target = NONE, .number = NONE};
    g_array_append_val(b->drafts, draft);
    return (int)b->drafts->len - 1;
}

static void connect(struct builder *b, int from, int to)
{
    if (from != NONE && to != NONE)
        g_array_append_val(draft_at(b, from)->block.successors, to);
}

static void fall_into(struct builder *b, int block)
{
    connect(b, b->current, block);
    b->current = block;
}

static void jump(struct builder *b, int to)
{
    connect(b, b->current, to);
    b->current = new_block(b);
}

static int block_of_label(struct builder *b, int label)
{
    int block = GPOINTER_TO_INT(g_hash_table_lookup(b->labels, GINT_TO_POINTER(label)));
    if (!block)
        g_hash_table_insert(b->labels, GINT_TO_POINTER(label),
                            GINT_TO_POINTER(block = new_block(b)));
    return block;
}

/* The process has a large stack, and may crash without harm to the daemon. */
/* NOLINTBEGIN(misc-no-recursion) */
static void walk(struct builder *b, int node);

/* Afterwards there is no current block. */
static void branch(struct builder *b, int test, int if_true, int if_false)
{
    int inner = bare_keeping_casts(b->tree, test);
    const struct node *node = inner == NONE ? NULL : node_at(b->tree, inner);
    if (!node || (node->constant && node->known)) {
        connect(b, b->current, !node || node->value != 0 ? if_true : if_false);
    } else if (is_unary(node, CXUnaryOperator_LNot)) {
        branch(b, inner + 1, if_false, if_true);
    } else if (is_logical(node)) {
        bool is_and = is_binary(node, CXBinaryOperator_LAnd);
        int second = new_block(b);
        branch(b, inner + 1, is_and ? second : if_true, is_and ? if_false : second);
        b->current = second;
        branch(b, child_of(b->tree, inner, 1), if_true, if_false);
    } else {
        walk(b, inner);
        draft_at(b, b->current)->block.test = inner;
        connect(b, b->current, if_true);
        connect(b, b->current, if_false);
    }
    b->current = NONE;
}

static void walk_choice(struct builder *b, int test, int one, int other)
{
    int if_true = new_block(b), if_false = new_block(b), after = new_block(b);
    branch(b, test, if_true, if_false);
    b->current = if_true;
    walk(b, one);
    connect(b, b->current, after);
    b->current = if_false;
    walk(b, other);
    fall_into(b, after);
}

/* `parts` has a node or NONE for each slot. */
static void walk_loop(struct builder *b, const int *parts, bool tests_first)
{
    walk(b, parts[SLOT_START]);
    int test = new_block(b), body = new_block(b), step = new_block(b), after = new_block(b);
    connect(b, b->current, tests_first ? test : body);
    b->current = test;
    branch(b, parts[SLOT_TEST], body, after);

    int on_break = b->on_break, on_continue = b->on_continue;
    b->on_break = after;
    b->on_continue = step;
    b->current = body;
    walk(b, parts[SLOT_BODY]);
    b->on_break = on_break;
    b->on_continue = on_continue;

    fall_into(b, step);
    walk(b, parts[SLOT_STEP]);
    connect(b, b->current, test);
    b->current = after;
}

static void walk_for(struct builder *b, int node)
{
    int parts[] = {NONE, NONE, NONE, NONE};
    EACH_CHILD (b->tree, node, child)
        parts[node_at(b->tree, child)->slot] = child;
    walk_loop(b, parts, true);
}

static void walk_switch(struct builder *b, int node)
{
    walk(b, child_of(b->tree, node, 0));
    struct builder outer = *b;
    b->on_case = b->current;
    b->on_break = new_block(b);
    b->has_default = false;
    b->current = new_block(b);
    walk(b, child_of(b->tree, node, 1));
    if (!b->has_default)
        connect(b, b->on_case, b->on_break);
    fall_into(b, b->on_break);
    b->on_case = outer.on_case;
    b->on_break = outer.on_break;
    b->has_default = outer.has_default;
}

static void walk_case(struct builder *b, int node)
{
    fall_into(b, new_block(b));
    connect(b, b->on_case, b->current);
    b->has_default |= node_at(b->tree, node)->kind == CXCursor_DefaultStmt;
    walk(b, last_child_of(b->tree, node));
}

static void walk_plain(struct builder *b, int index)
{
    const struct node *node = node_at(b->tree, index);
    if (node->kind != CXCursor_UnaryExpr) /* sizeof runs nothing */
        EACH_CHILD (b->tree, index, child)
            walk(b, child);
    struct draft *draft = draft_at(b, b->current);
    draft->filled |= node->kind != CXCursor_CompoundStmt && node->kind != CXCursor_NullStmt;
    draft->block.calls |= node->kind == CXCursor_CallExpr;
    if (is_write(node) || (node->kind == CXCursor_VarDecl && node->end > index + 1))
        g_array_append_val(draft->block.writes, index);
    if (node->kind == CXCursor_ReturnStmt || node->kind == CXCursor_IndirectGotoStmt ||
        is_one_of(library_callee_of(b->tree, index), NEVER_RETURN))
        jump(b, EXIT);
}

static void walk(struct builder *b, int node)
{
    if (node == NONE)
        return;
    const struct tree *tree = b->tree;
    const struct node *at = node_at(tree, node);
    switch (at->kind) {
    case CXCursor_IfStmt:
    case CXCursor_ConditionalOperator:
        walk_choice(b, child_of(tree, node, 0), child_of(tree, node, 1), child_of(tree, node, 2));
        break;
    case CXCursor_WhileStmt:
        walk_loop(b, (int[]){NONE, child_of(tree, node, 0), NONE, child_of(tree, node, 1)}, true);
        break;
    case CXCursor_DoStmt:
        walk_loop(b, (int[]){NONE, child_of(tree, node, 1), NONE, child_of(tree, node, 0)}, false);
        break;
    case CXCursor_ForStmt:
        walk_for(b, node);
        break;
    case CXCursor_SwitchStmt:
        walk_switch(b, node);
        break;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        walk_case(b, node);
        break;
    case CXCursor_LabelStmt:
        fall_into(b, block_of_label(b, at->symbol));
        walk(b, child_of(tree, node, 0));
        break;
    case CXCursor_GotoStmt:
        jump(b, block_of_label(b, at->symbol));
        break;
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
        jump(b, at->kind == CXCursor_BreakStmt ? b->on_break : b->on_continue);
        break;
    default:
        if (at->kind == CXCursor_BinaryOperator && is_logical(at))
            walk_choice(b, node, NONE, NONE);
        else
            walk_plain(b, node);
    }
}

/* Passes over empty blocks. Of a circle of them, one stays. */
static int resolve(struct builder *b, int block)
{
    struct draft *draft = draft_at(b, block);
    if (draft->target == NONE) {
        draft->target = block;
        if (block != ENTRY && !draft->filled && draft->block.successors->len == 1)
            draft->target = resolve(b, INT_AT(draft->block.successors, 0));
    }
    return draft->target;
}

static void list_in_postorder(struct builder *b, int block, GArray *order)
{
    struct draft *draft = draft_at(b, block);
    GArray *successors = draft->block.successors;
    draft->number = 0;
    for (size_t i = 0; i < successors->len; i++) {
        int next = INT_AT(successors, i) = resolve(b, INT_AT(successors, i));
        if (draft_at(b, next)->number == NONE)
            list_in_postorder(b, next, order);
    }
    g_array_append_val(order, block);
}
/* NOLINTEND(misc-no-recursion) */

static void block_done(struct block *block)
{
    g_array_unref(block->successors);
    g_array_unref(block->predecessors);
    g_array_unref(block->writes);
}

static void renumber(struct flow *flow, struct builder *b)
{
    g_autoptr(GArray) order = new_ints();
    list_in_postorder(b, ENTRY, order);
    *flow = (struct flow){g_new0(struct block, order->len), (int)order->len};
    for (int i = 0; i < flow->count; i++) {
        struct draft *draft = draft_at(b, INT_AT(order, flow->count - 1 - i));
        draft->number = i;
        flow->blocks[i] = draft->block;
    }
    for (int i = 0; i < flow->count; i++) {
        GArray *successors = flow->blocks[i].successors;
        for (size_t s = 0; s < successors->len; s++) {
            int next = INT_AT(successors, s) = draft_at(b, INT_AT(successors, s))->number;
            GArray *predecessors = flow->blocks[next].predecessors;
            if (!predecessors->len || INT_AT(predecessors, predecessors->len - 1) != i)
                g_array_append_val(predecessors, i);
        }
    }
    for (int i = 0; i < (int)b->drafts->len; i++)
        if (draft_at(b, i)->number == NONE)
            block_done(&draft_at(b, i)->block);
}

static int common_dominator(const struct flow *flow, int one, int other)
{
    while (one != other) {
        if (one > other)
            one = flow->blocks[one].dominator;
        else
            other = flow->blocks[other].dominator;
    }
    return one;
}

/* Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm" (2001). Late predecessors go
 * first, so that a block with very many climbs the tree only once. */
static void find_dominators(struct flow *flow)
{
    for (int i = 0; i < flow->count; i++)
        flow->blocks[i].dominator = i == ENTRY ? ENTRY : NONE;
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 1; i < flow->count; i++) {
            const GArray *predecessors = flow->blocks[i].predecessors;
            int found = NONE;
            for (size_t p = predecessors->len; p-- > 0;) {
                int before = INT_AT(predecessors, p);
                if (flow->blocks[before].dominator != NONE)
                    found = found == NONE ? before : common_dominator(flow, found, before);
            }
            changed |= flow->blocks[i].dominator != found;
            flow->blocks[i].dominator = found;
        }
    }
}

/* A dominator comes before its blocks, so sizes add up backwards and spans are dealt out forwards.
 */
static void span_dominators(struct flow *flow)
{
    g_autofree int *sizes = g_new0(int, (size_t)flow->count);
    g_autofree int *next = g_new0(int, (size_t)flow->count);
    for (int i = flow->count; i-- > 0;) {
        sizes[i]++;
        if (i != ENTRY)
            sizes[flow->blocks[i].dominator] += sizes[i];
    }
    for (int i = 0; i < flow->count; i++) {
        struct block *block = &flow->blocks[i];
        block->enter = next[block->dominator];
        block->leave = next[block->dominator] += sizes[i];
        next[i] = block->enter + 1;
    }
}

void flow_build(struct flow *flow, const struct tree *tree, int function)
{
    g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(struct draft));
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
    struct builder b = {tree, drafts, labels, ENTRY, NONE, NONE, .on_case = NONE};
    new_block(&b);
    new_block(&b);
    fall_into(&b, new_block(&b));
    walk(&b, last_child_of(tree, function));
    fall_into(&b, EXIT);
    renumber(flow, &b);
    find_dominators(flow);
    span_dominators(flow);
}

void flow_done(struct flow *flow)
{
    for (int i = 0; i < flow->count; i++)
        block_done(&flow->blocks[i]);
    g_free(flow->blocks);
}
