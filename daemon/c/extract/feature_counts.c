#include "c/extract/feature_counts.h"

#include "c/extract/loops.h"
#include "c/extract/shapes.h"

#include <math.h>

enum visit { UNREACHED, OPEN, REACHED };

/* Of all functions, reached or not. */
struct totals {
    double loops, calls, arguments;
};

static bool is_through_pointer(const struct tree *tree, int place)
{
    for (;;) {
        place = bare_keeping_casts(tree, place);
        const struct node *node = node_at(tree, place);
        if (node->kind != CXCursor_MemberRefExpr && node->kind != CXCursor_ArraySubscriptExpr)
            return node->kind != CXCursor_DeclRefExpr;
        if (node->end == place + 1)
            return true;
        unsigned base = node_at(tree, bare_keeping_casts(tree, ++place))->type;
        if (base & (TYPE_POINTER | TYPE_INTEGER))
            return true;
    }
}

static bool passes_pointer(const struct tree *tree, int call)
{
    EACH_CHILD (tree, call, argument) {
        const struct node *node = node_at(tree, bare(tree, argument));
        if (argument > call + 1 && node_at(tree, argument)->type & (TYPE_POINTER | TYPE_ARRAY) &&
            !node->constant && node->kind != CXCursor_StringLiteral)
            return true;
    }
    return false;
}

static void count_call(const struct tree *tree, int call, double *counts)
{
    const char *name = library_callee_of(tree, call);
    counts[C_indirect_calls] += callee_of(tree, call) == NONE;
    counts[C_input_calls] += is_one_of(name, "__VERIFIER_nondet_* nondet_*");
    counts[C_heap_calls] += is_one_of(name, ALLOCATORS " free");
    counts[C_thread_starts] += is_one_of(name, "pthread_create thrd_create");
    counts[C_thread_calls] += is_one_of(name, "pthread_* __VERIFIER_atomic_*");
    counts[C_library_pointer_calls] +=
        name && !is_one_of(name, "__assert_fail") && passes_pointer(tree, call);
}

static void count_arithmetic(const struct tree *tree, int index, double *counts)
{
    int op = arithmetic_of(node_at(tree, index)), right = child_of(tree, index, 1);
    bool by_variable =
        right != NONE && !node_at(tree, right)->known && !node_at(tree, right)->constant;
    bool divides = op == CXBinaryOperator_Div || op == CXBinaryOperator_Rem;
    counts[C_additions] += op == CXBinaryOperator_Add || op == CXBinaryOperator_Sub;
    counts[C_multiplications] += op == CXBinaryOperator_Mul;
    counts[C_equalities] += op == CXBinaryOperator_EQ || op == CXBinaryOperator_NE;
    counts[C_orderings] += op >= CXBinaryOperator_LT && op <= CXBinaryOperator_GE;
    counts[C_divisions] += divides;
    counts[C_nonlinear_operations] +=
        by_variable &&
        (divides || (op == CXBinaryOperator_Mul && !node_at(tree, index + 1)->constant));
    counts[C_bit_operations] +=
        op == CXBinaryOperator_Shl || op == CXBinaryOperator_Shr || op >= CXBinaryOperator_And;
}

static void count_node(const struct tree *tree, int index, double *counts)
{
    const struct node *node = node_at(tree, index);
    unsigned inner = node->end > index + 1 ? node[1].type : 0;
    counts[C_max_function_nodes] = ++counts[C_nodes];
    counts[C_logical_operations] += is_logical(node);
    counts[C_writes] += is_write(node);
    counts[C_branches] += node->kind == CXCursor_IfStmt || node->kind == CXCursor_CaseStmt ||
                          node->kind == CXCursor_ConditionalOperator;
    counts[C_unsigned_values] += node->kind == CXCursor_DeclRefExpr && node->type & TYPE_UNSIGNED;
    counts[C_wide_values] += node->kind == CXCursor_DeclRefExpr && node->type & TYPE_WIDE;
    counts[C_float_operations] += node->type & TYPE_FLOAT && !is_wrapper(node, false);
    counts[C_misaligned_records] += (node->type & TYPE_MISALIGNED) != 0;
    counts[C_gotos] += node->kind == CXCursor_GotoStmt || node->kind == CXCursor_IndirectGotoStmt;
    counts[C_subscripts] += node->kind == CXCursor_ArraySubscriptExpr;
    counts[C_dereferences] += is_unary(node, CXUnaryOperator_Deref) ||
                              (node->kind == CXCursor_MemberRefExpr && inner & TYPE_POINTER);
    counts[C_pointer_casts] += node->kind == CXCursor_CStyleCastExpr &&
                               (node->type | inner) & TYPE_POINTER && !node->constant;
    counts[C_pointer_writes] += is_write(node) && is_through_pointer(tree, index + 1);
    if (node->kind == CXCursor_MemberRefExpr) {
        counts[C_member_accesses]++;
        counts[C_union_accesses] += (inner & (TYPE_UNION | TYPE_TO_UNION)) != 0;
    } else if (node->kind == CXCursor_VarDecl) {
        counts[C_variable_arrays] += (node->type & TYPE_VARIABLE_ARRAY) != 0;
        counts[C_max_array_length] = fmax(counts[C_max_array_length], node->value);
    } else if (node->kind == CXCursor_IntegerLiteral) {
        counts[C_literals]++;
        counts[C_max_literal] = fmax(counts[C_max_literal], node->value);
    } else if (node->kind == CXCursor_CallExpr) {
        counts[C_calls]++;
        count_call(tree, index, counts);
    } else if (arithmetic_of(node) && !node->constant) {
        count_arithmetic(tree, index, counts);
    }
}

static void count_control(struct tree *tree, int function, struct totals *totals)
{
    for (int i = function; i < node_at(tree, function)->end; i++) {
        if (node_at(tree, i)->kind != CXCursor_CallExpr)
            continue;
        unsigned pointers = 0;
        EACH_CHILD (tree, i, argument) {
            totals->arguments += argument > i + 1;
            pointers += argument > i + 1 && (node_at(tree, argument)->type |
                                             node_at(tree, bare(tree, argument))->type) &
                                                TYPE_TO_FUNCTION;
        }
        totals->calls++;
        tree->features[C_function_pointer_calls] += pointers > 0;
        tree->features[C_function_pointer_arguments] += pointers;
        tree->features[C_recursive_calls] += callee_of(tree, i) == node_at(tree, function)->symbol;
    }
}

static void count_function(struct tree *tree, int function, struct roles *roles,
                           struct totals *totals, double *counts)
{
    struct flow flow;
    flow_build(&flow, tree, function);
    loops_count(tree, &flow, roles, counts);
    count_control(tree, function, totals);
    counts[C_functions]++;
    totals->loops += counts[C_loops];
    for (size_t f = C_loops_terminating; f <= C_loops_hard; f++)
        tree->features[f] += counts[f];
    tree->features[C_basic_blocks] += flow.count;
    for (int i = 0; i < flow.count; i++)
        tree->features[C_max_in_degree] =
            fmax(tree->features[C_max_in_degree], flow.blocks[i].predecessors->len);
    flow_done(&flow);
}

/* Follows every mention of a function, called or not. Its depth is that of the longest chain of
 * calls, and the process has a large stack. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void reach_from(struct tree *tree, int top, enum visit *visits)
{
    for (int i = top; i < node_at(tree, top)->end; i++) {
        const struct node *node = node_at(tree, i);
        if (node->kind != CXCursor_DeclRefExpr || node->symbol == NONE ||
            symbol_at(tree, node->symbol)->definition == NONE)
            continue;
        tree->features[C_recursion] += visits[node->symbol] == OPEN;
        if (visits[node->symbol] == UNREACHED) {
            visits[node->symbol] = OPEN;
            reach_from(tree, symbol_at(tree, node->symbol)->definition, visits);
            visits[node->symbol] = REACHED;
        }
    }
}

static int find_entry(const struct tree *tree, const char *entry)
{
    for (int i = 0; i < (int)tree->symbols->len; i++)
        if (symbol_at(tree, i)->definition != NONE && g_str_equal(symbol_at(tree, i)->name, entry))
            return i;
    return NONE;
}

/* Uses of what its caller would have to set up. */
static double count_entry_pointers(const struct tree *tree, int function)
{
    double count = 0;
    for (int i = function; i < node_at(tree, function)->end; i++) {
        const struct node *node = node_at(tree, i);
        if (node->kind == CXCursor_CStyleCastExpr && node->type & TYPE_VOID &&
            node_at(tree, bare(tree, i))->kind == CXCursor_DeclRefExpr)
            i = node->end - 1; /* (void)argv only silences a warning */
        count += node->kind == CXCursor_DeclRefExpr && node->symbol != NONE &&
                 symbol_at(tree, node->symbol)->is_parameter && node->type & TYPE_POINTER;
    }
    return count;
}

static void divide(double *features, size_t first, size_t last, double total)
{
    for (size_t f = first; total > 0 && f <= last; f++)
        features[f] /= total;
}

bool count_features(struct tree *tree, const char *entry)
{
    int start = find_entry(tree, entry), nodes = (int)tree->nodes->len;
    if (start == NONE)
        return false;
    double *features = tree->features;
    g_autofree enum visit *visits = g_new0(enum visit, tree->symbols->len);
    visits[start] = OPEN;
    reach_from(tree, symbol_at(tree, start)->definition, visits);
    for (int top = 0; top < nodes; top = node_at(tree, top)->end)
        if (node_at(tree, top)->kind == CXCursor_VarDecl)
            reach_from(tree, top, visits);
    features[g_str_equal(entry, "main") ? C_main_pointers : C_entry_pointers] =
        count_entry_pointers(tree, symbol_at(tree, start)->definition);

    struct roles *roles = roles_new(tree);
    struct totals totals = {0};
    for (int top = 0; top < nodes; top = node_at(tree, top)->end) {
        const struct node *node = node_at(tree, top);
        bool has_body = node->kind == CXCursor_FunctionDecl && node->end > top + 1;
        double counts[C_PROGRAM_FEATURE_COUNT] = {0};
        if (has_body)
            count_function(tree, top, roles, &totals, counts);
        if (has_body ? visits[node->symbol] == UNREACHED : node->kind != CXCursor_VarDecl)
            continue;
        counts[C_globals] = !has_body;
        for (int i = top; i < node->end; i++)
            count_node(tree, i, counts);
        for (size_t f = C_FIRST_SUM; f < C_MAXIMA_END; f++)
            features[f] =
                f < C_FIRST_MAXIMUM ? features[f] + counts[f] : fmax(features[f], counts[f]);
    }
    roles_finish(roles, features);
    divide(features, C_loops_terminating, C_loops_hard, totals.loops);
    divide(features, C_function_pointer_calls, C_function_pointer_calls, totals.calls);
    divide(features, C_function_pointer_arguments, C_function_pointer_arguments, totals.arguments);
    return true;
}
