#include "c/extract/shapes.h"

bool is_unary(const struct node *node, enum CXUnaryOperatorKind op)
{
    return node->kind == CXCursor_UnaryOperator && node->op == (int)op;
}

bool is_binary(const struct node *node, enum CXBinaryOperatorKind op)
{
    return node->kind == CXCursor_BinaryOperator && node->op == (int)op;
}

bool is_comparison(const struct node *node)
{
    return node->kind == CXCursor_BinaryOperator && node->op >= CXBinaryOperator_LT &&
           node->op <= CXBinaryOperator_NE;
}

bool is_logical(const struct node *node)
{
    return is_binary(node, CXBinaryOperator_LAnd) || is_binary(node, CXBinaryOperator_LOr) ||
           is_unary(node, CXUnaryOperator_LNot);
}

bool is_write(const struct node *node)
{
    return node->kind == CXCursor_CompoundAssignOperator ||
           is_binary(node, CXBinaryOperator_Assign) ||
           (node->kind == CXCursor_UnaryOperator && node->op >= CXUnaryOperator_PostInc &&
            node->op <= CXUnaryOperator_PreDec);
}

int arithmetic_of(const struct node *node)
{
    static const int computed[] = {
        [CXBinaryOperator_MulAssign] = CXBinaryOperator_Mul,
        [CXBinaryOperator_DivAssign] = CXBinaryOperator_Div,
        [CXBinaryOperator_RemAssign] = CXBinaryOperator_Rem,
        [CXBinaryOperator_AddAssign] = CXBinaryOperator_Add,
        [CXBinaryOperator_SubAssign] = CXBinaryOperator_Sub,
        [CXBinaryOperator_ShlAssign] = CXBinaryOperator_Shl,
        [CXBinaryOperator_ShrAssign] = CXBinaryOperator_Shr,
        [CXBinaryOperator_AndAssign] = CXBinaryOperator_And,
        [CXBinaryOperator_XorAssign] = CXBinaryOperator_Xor,
        [CXBinaryOperator_OrAssign] = CXBinaryOperator_Or,
    };
    if (node->kind == CXCursor_CompoundAssignOperator)
        return (size_t)node->op < G_N_ELEMENTS(computed) ? computed[node->op] : 0;
    if (is_unary(node, CXUnaryOperator_PreInc) || is_unary(node, CXUnaryOperator_PostInc))
        return CXBinaryOperator_Add;
    if (is_unary(node, CXUnaryOperator_PreDec) || is_unary(node, CXUnaryOperator_PostDec))
        return CXBinaryOperator_Sub;
    return node->kind == CXCursor_BinaryOperator && node->op <= CXBinaryOperator_Or ? node->op : 0;
}

bool is_wrapper(const struct node *node, bool casts)
{
    return node->is_cast || node->kind == CXCursor_ParenExpr ||
           is_unary(node, CXUnaryOperator_Extension) ||
           (casts && node->kind == CXCursor_CStyleCastExpr);
}

static int unwrap(const struct tree *tree, int node, bool casts)
{
    while (node != NONE && is_wrapper(node_at(tree, node), casts) &&
           node_at(tree, node)->end > node + 1)
        node++;
    return node;
}

int bare(const struct tree *tree, int node)
{
    return unwrap(tree, node, true);
}

int bare_keeping_casts(const struct tree *tree, int node)
{
    return unwrap(tree, node, false);
}

static int symbol_of(const struct tree *tree, int node)
{
    node = bare(tree, node);
    return node != NONE && node_at(tree, node)->kind == CXCursor_DeclRefExpr
               ? node_at(tree, node)->symbol
               : NONE;
}

int variable_of(const struct tree *tree, int node)
{
    int symbol = symbol_of(tree, node);
    return symbol != NONE && !symbol_at(tree, symbol)->name ? symbol : NONE;
}

int callee_of(const struct tree *tree, int node)
{
    if (node == NONE || node_at(tree, node)->kind != CXCursor_CallExpr)
        return NONE;
    int symbol = symbol_of(tree, child_of(tree, node, 0));
    return symbol != NONE && symbol_at(tree, symbol)->name ? symbol : NONE;
}

const char *library_callee_of(const struct tree *tree, int node)
{
    int callee = callee_of(tree, node);
    return callee != NONE && symbol_at(tree, callee)->definition == NONE
               ? symbol_at(tree, callee)->name
               : NULL;
}

bool is_one_of(const char *name, const char *names)
{
    while (name && *names) {
        size_t length = strcspn(names, " *");
        if (strncmp(name, names, length) == 0 && (names[length] == '*' || !name[length]))
            return true;
        names += length + strspn(names + length, " *");
    }
    return false;
}
