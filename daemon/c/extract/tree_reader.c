#include "c/extract/tree_reader.h"

#include "c/extract/shapes.h"

#include <math.h>

struct builder {
    struct tree *tree;
    CXTranslationUnit unit;
    GHashTable *symbols; /* 1 + the symbol, by first declaration */
    GHashTable *records;
};

/* A node whose children are being visited. */
struct parent {
    struct builder *builder;
    CXCursor cursor;
    int node;
    CXCursor only; /* unless it is null, the one child that is not part of a type */
    CXCursor last;
    size_t children;
    CXCursor heads[SLOT_BODY]; /* its first children */
};

static const struct {
    enum CXCursorKind kind;
    enum c_feature feature;
} counted[] = {
    {CXCursor_DeclRefExpr, C_DeclRefExpr}, {CXCursor_CallExpr, C_CallExpr},
    {CXCursor_IfStmt, C_IfStmt},           {CXCursor_VarDecl, C_VarDecl},
    {CXCursor_DeclStmt, C_DeclStmt},       {CXCursor_FunctionDecl, C_FunctionDecl},
    {CXCursor_ForStmt, C_ForStmt},         {CXCursor_WhileStmt, C_WhileStmt},
    {CXCursor_SwitchStmt, C_SwitchStmt},   {CXCursor_DoStmt, C_DoStmt},
    {CXCursor_LabelStmt, C_LabelStmt},
};

static const char *name_of(CXCursor cursor)
{
    CXString spelling = clang_getCursorSpelling(cursor);
    const char *name = g_intern_string(clang_getCString(spelling));
    clang_disposeString(spelling);
    return name;
}

static int add_symbol(struct builder *b, CXCursor declaration)
{
    struct tree *tree = b->tree;
    bool is_function = declaration.kind == CXCursor_FunctionDecl;
    bool shared = clang_getCursorLinkage(declaration) == CXLinkage_External;
    const char *name = is_function || shared ? name_of(declaration) : NULL;
    int known = shared ? GPOINTER_TO_INT(g_hash_table_lookup(tree->external, name)) : 0;
    if (known)
        return known - 1;
    bool is_parameter = declaration.kind == CXCursor_ParmDecl;
    CXType type =
        is_function ? clang_getCursorResultType(declaration) : clang_getCursorType(declaration);
    struct symbol symbol = {is_function ? name : NULL, NONE,
                            type_bits(type, is_parameter, b->records),
                            .is_parameter = is_parameter};
    g_array_append_val(tree->symbols, symbol);
    if (shared)
        g_hash_table_insert(tree->external, (char *)name, GUINT_TO_POINTER(tree->symbols->len));
    return (int)tree->symbols->len - 1;
}

/* Clang declares a built-in function by itself when it meets the name, and its dump shows that. */
static bool is_declared_by_clang(CXCursor first, CXCursor met)
{
    if (first.kind != CXCursor_FunctionDecl || clang_equalCursors(first, met))
        return false;
    return met.kind == CXCursor_FunctionDecl ||
           clang_equalLocations(clang_getRangeStart(clang_getCursorExtent(first)),
                                clang_getCursorLocation(first));
}

/* `met` is a declaration, or an expression that refers to one. */
static int symbol_for(struct builder *b, CXCursor declaration, CXCursor met)
{
    CXCursor first = clang_getCanonicalCursor(declaration);
    int known = GPOINTER_TO_INT(g_hash_table_lookup(b->symbols, &first));
    if (known)
        return known - 1;
    b->tree->features[C_FunctionDecl] += is_declared_by_clang(first, met);
    int symbol = add_symbol(b, declaration);
    /* It declares such a built-in twice: as written, and for the size of the operand. */
    b->tree->features[C_FunctionDecl] +=
        is_one_of(symbol_at(b->tree, symbol)->name, "__sync_*") &&
        g_ascii_isdigit(*(strchr(symbol_at(b->tree, symbol)->name, '\0') - 1));
    g_hash_table_insert(b->symbols, g_memdup2(&first, sizeof first), GINT_TO_POINTER(symbol + 1));
    return symbol;
}

static void evaluate(struct node *node, CXCursor cursor)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    node->constant = true;
    node->known = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (node->known && clang_EvalResult_isUnsignedInt(result))
        node->value = (double)clang_EvalResult_getAsUnsigned(result);
    else if (node->known)
        node->value = (double)clang_EvalResult_getAsLongLong(result);
    if (result)
        clang_EvalResult_dispose(result);
}

static void describe_reference(struct builder *b, struct node *node, CXCursor cursor)
{
    CXCursor declaration = clang_getCursorReferenced(cursor);
    if (declaration.kind == CXCursor_EnumConstantDecl) {
        node->constant = node->known = true;
        node->value = (double)clang_getEnumConstantDeclValue(declaration);
        return;
    }
    node->symbol = symbol_for(b, declaration, cursor);
    const struct symbol *symbol = symbol_at(b->tree, node->symbol);
    node->type = symbol->name ? TYPE_POINTER | TYPE_TO_FUNCTION : symbol->type;
    node->known = symbol->known;
    node->value = symbol->value;
}

static struct node describe(struct builder *b, CXCursor cursor)
{
    struct node node = {cursor.kind, .symbol = NONE, .slot = SLOT_BODY};
    /* libclang gives a parameter's decayed type as the array that it was written as. */
    bool may_be_array = node.kind == CXCursor_MemberRefExpr || node.kind == CXCursor_VarDecl ||
                        node.kind == CXCursor_ArraySubscriptExpr ||
                        node.kind == CXCursor_StringLiteral || node.kind == CXCursor_UnexposedExpr;
    if (clang_isExpression(node.kind) || node.kind == CXCursor_VarDecl)
        node.type = type_bits(clang_getCursorType(cursor), !may_be_array, b->records);
    switch (node.kind) {
    case CXCursor_DeclRefExpr:
        describe_reference(b, &node, cursor);
        break;
    case CXCursor_VarDecl:
        node.value =
            MAX((double)clang_getArraySize(clang_getCanonicalType(clang_getCursorType(cursor))), 0);
        __attribute__((fallthrough));
    case CXCursor_ParmDecl:
    case CXCursor_FunctionDecl:
        node.symbol = symbol_for(b, cursor, cursor);
        break;
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_UnaryExpr:
        evaluate(&node, cursor);
        break;
    case CXCursor_FloatingLiteral:
        node.constant = true;
        break;
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        node.op = (int)clang_getCursorBinaryOperatorKind(cursor);
        break;
    case CXCursor_UnaryOperator:
        node.op = (int)clang_getCursorUnaryOperatorKind(cursor);
        break;
    case CXCursor_LabelStmt:
    case CXCursor_GotoStmt:
        node.symbol = (int)g_quark_from_static_string(
            name_of(node.kind == CXCursor_GotoStmt ? clang_getCursorReferenced(cursor) : cursor));
        break;
    default:
        break;
    }
    return node;
}

static unsigned offset_of(CXSourceLocation location, CXFile *file)
{
    unsigned offset;
    clang_getFileLocation(location, file, NULL, NULL, &offset);
    return offset;
}

/* libclang leaves out the missing parts of a `for`, so only the semicolons tell which are there. */
static void assign_slots(const struct parent *loop)
{
    struct tree *tree = loop->builder->tree;
    CXFile file;
    size_t size = 0;
    unsigned at = offset_of(clang_getCursorLocation(loop->cursor), &file);
    const char *text = clang_getFileContents(loop->builder->unit, file, &size);
    unsigned slot = SLOT_START;
    for (size_t i = 0; text && i + 1 < loop->children && i < SLOT_BODY; i++) {
        CXSourceRange extent = clang_getCursorExtent(loop->heads[i]);
        for (size_t start = MIN(offset_of(clang_getRangeStart(extent), NULL), size); at < start;
             at++)
            slot += text[at] == ';';
        node_at(tree, child_of(tree, loop->node, (int)i))->slot = MIN(slot, SLOT_STEP);
        at = offset_of(clang_getRangeEnd(extent), NULL);
        slot += loop->heads[i].kind == CXCursor_DeclStmt; /* which includes its semicolon */
    }
}

static double apply(int op, double left, double right)
{
    switch (op) {
    case CXBinaryOperator_Add:
        return left + right;
    case CXBinaryOperator_Sub:
        return left - right;
    case CXBinaryOperator_Mul:
        return left * right;
    case CXBinaryOperator_Div:
        return trunc(left / right);
    case CXBinaryOperator_Shl:
        return left * exp2(right);
    default:
        return NAN;
    }
}

static void fold(struct tree *tree, int index)
{
    struct node *node = node_at(tree, index);
    int last = last_child_of(tree, index);
    bool wraps = is_wrapper(node, true);
    bool computes = (node->kind == CXCursor_BinaryOperator && !is_write(node)) ||
                    node->kind == CXCursor_ConditionalOperator ||
                    (node->kind == CXCursor_UnaryOperator && node->op >= CXUnaryOperator_Plus);
    if (last == NONE || (!wraps && !computes))
        return;
    const struct node *left = node_at(tree, index + 1), *right = node_at(tree, last);
    node->constant = node->known = true;
    EACH_CHILD (tree, index, child) {
        node->constant &= node_at(tree, child)->constant;
        node->known &= node_at(tree, child)->known;
    }
    node->value = wraps                                   ? right->value
                  : is_unary(node, CXUnaryOperator_Minus) ? -right->value
                  : node->kind == CXCursor_BinaryOperator
                      ? apply(node->op, left->value, right->value)
                      : NAN;
    node->known &= isfinite(node->value) != 0;
}

/* libclang shows an implicit cast as an unexposed expression, like a few rarer nodes. Only a cast
 * has one child, in the very place of itself, and never gives an array. */
static bool is_implicit_cast(const struct parent *parent, const struct node *node)
{
    return node->kind == CXCursor_UnexposedExpr && parent->children == 1 &&
           !(node->type & TYPE_ARRAY && parent->last.kind == CXCursor_StringLiteral) &&
           clang_equalLocations(clang_getCursorLocation(parent->cursor),
                                clang_getCursorLocation(parent->last));
}

static void complete(const struct parent *parent)
{
    struct tree *tree = parent->builder->tree;
    struct node *node = node_at(tree, parent->node);
    node->end = (int)tree->nodes->len;
    node->is_cast = is_implicit_cast(parent, node);
    tree->features[C_ImplicitCastExpr] += node->is_cast;
    fold(tree, parent->node);
    if (node->kind == CXCursor_ForStmt)
        assign_slots(parent);
    if (node->kind == CXCursor_FunctionDecl && parent->last.kind == CXCursor_CompoundStmt)
        symbol_at(tree, node->symbol)->definition = parent->node;
    if (node->kind == CXCursor_VarDecl && parent->children &&
        clang_isConstQualifiedType(clang_getCursorType(parent->cursor))) {
        symbol_at(tree, node->symbol)->known = node[1].known;
        symbol_at(tree, node->symbol)->value = node[1].value;
    }
}

static enum CXChildVisitResult find_last(CXCursor cursor, CXCursor parent, CXClientData last)
{
    (void)parent;
    *(CXCursor *)last = cursor;
    return CXChildVisit_Continue;
}

/* libclang also visits what is written in a type, such as an array's size. Clang's tree does not.
 */
static bool is_in_type(const struct parent *parent, CXCursor child)
{
    switch (parent->cursor.kind) {
    case CXCursor_VarDecl:
        return !clang_isExpression(child.kind) || clang_Cursor_isNull(parent->only) ||
               clang_hashCursor(child) != clang_hashCursor(parent->only);
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
        return clang_hashCursor(child) != clang_hashCursor(parent->only);
    case CXCursor_FunctionDecl:
        return child.kind != CXCursor_CompoundStmt &&
               (child.kind != CXCursor_ParmDecl || !clang_isCursorDefinition(parent->cursor) ||
                !clang_equalCursors(clang_getCursorSemanticParent(child), parent->cursor));
    case CXCursor_ParmDecl:
    case CXCursor_FieldDecl:
    case CXCursor_TypedefDecl:
        return true;
    case CXCursor_UnaryExpr:
        return child.kind != CXCursor_ParenExpr && !clang_isExpression(child.kind);
    default:
        return clang_isReference(child.kind) || clang_isAttribute(child.kind);
    }
}

/* The process has a large stack, and may crash without harm to the daemon. */
static enum CXChildVisitResult visit(CXCursor cursor, CXCursor unused, CXClientData data)
{
    (void)unused;
    struct parent *parent = data;
    struct builder *b = parent->builder;
    if (cursor.kind == CXCursor_TypeRef && clang_isExpression(parent->cursor.kind))
        node_at(b->tree, parent->node)->type |=
            type_bits(clang_getCursorType(cursor), false, b->records) & TYPE_MISALIGNED;
    if (is_in_type(parent, cursor))
        return CXChildVisit_Continue;
    if (parent->children < SLOT_BODY)
        parent->heads[parent->children] = cursor;
    parent->children++;
    parent->last = cursor;
    for (size_t i = 0; i < G_N_ELEMENTS(counted); i++)
        b->tree->features[counted[i].feature] += cursor.kind == counted[i].kind;

    struct node node = describe(b, cursor);
    struct parent self = {b, cursor, .node = (int)b->tree->nodes->len};
    g_array_append_val(b->tree->nodes, node);
    if (cursor.kind == CXCursor_VarDecl)
        self.only = clang_Cursor_getVarDeclInitializer(cursor);
    else if (cursor.kind == CXCursor_CStyleCastExpr || cursor.kind == CXCursor_CompoundLiteralExpr)
        clang_visitChildren(cursor, find_last, &self.only);
    if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_IntegerLiteral)
        clang_visitChildren(cursor, visit, &self);
    complete(&self);
    return CXChildVisit_Continue;
}

void tree_add_unit(struct tree *tree, CXTranslationUnit unit)
{
    g_autoptr(GHashTable) symbols = cursor_table_new();
    g_autoptr(GHashTable) records = cursor_table_new();
    struct builder builder = {tree, unit, symbols, records};
    struct parent top = {&builder, clang_getTranslationUnitCursor(unit), .node = NONE};
    clang_visitChildren(top.cursor, visit, &top);
}
