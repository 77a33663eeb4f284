#include "c/extract/uninitialised.h"

static bool is_scalar(CXCursor cursor)
{
    enum CXTypeKind type = type_of(cursor);
    return (type >= CXType_Bool && type <= CXType_LongDouble) || type == CXType_Pointer ||
           type == CXType_Enum || type == CXType_Atomic;
}

bool unset_variable_fits(CXCursor declaration)
{
    enum CXTypeKind type = type_of(declaration);
    return (is_scalar(declaration) || type == CXType_Record || type == CXType_ConstantArray) &&
           !strstr(interned(clang_getTypeSpelling(clang_getCursorType(declaration))), "va_list");
}

/* One that can be read again without effect. */
static bool is_plain_scalar(CXCursor cursor)
{
    return is_scalar(cursor) && type_of(cursor) != CXType_Atomic &&
           !clang_isVolatileQualifiedType(clang_getCanonicalType(clang_getCursorType(cursor)));
}

/* Whether the expression's value is certainly not used. */
static bool is_statement(const struct ancestry *node)
{
    CXCursor parent = node->parent->cursor;
    if (parent.kind == CXCursor_CompoundStmt)
        return node->parent->parent->cursor.kind != CXCursor_StmtExpr;
    bool ends_with_body = parent.kind == CXCursor_ForStmt || parent.kind == CXCursor_WhileStmt ||
                          parent.kind == CXCursor_CaseStmt || parent.kind == CXCursor_DefaultStmt;
    return (parent.kind == CXCursor_IfStmt && node->index > 0) ||
           (ends_with_body && node->index + 1 == children_of(parent).count);
}

/* An index may store to the array that it indexes. */
static bool is_indexed_by_itself(const struct ancestry *designator, const char *name)
{
    g_autofree char *text =
        text_of(clang_Cursor_getTranslationUnit(designator->cursor), designator->cursor);
    g_autofree char *twice = g_strdup_printf("(?s)\\b\\Q%s\\E\\b.*\\b\\Q%s\\E\\b.*=", name, name);
    return strchr(text, '=') && g_regex_match_simple(twice, text, G_REGEX_RAW, 0);
}

static bool starts_for(const struct ancestry *node)
{
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(node->cursor);
    const char *loop = text_at(unit, clang_getCursorLocation(node->parent->cursor));
    const char *start = text_at(unit, clang_getRangeStart(clang_getCursorExtent(node->cursor)));
    return node->parent->cursor.kind == CXCursor_ForStmt && start > loop &&
           !memchr(loop, ';', (size_t)(start - loop));
}

/* Whether every way through the block evaluates the expression, unless it leaves the block. */
static bool is_unavoidable(const struct ancestry *node, CXCursor block)
{
    for (; !clang_equalCursors(node->parent->cursor, block); node = node->parent) {
        CXCursor parent = node->parent->cursor;
        enum CXBinaryOperatorKind op = clang_getCursorBinaryOperatorKind(parent);
        if (parent.kind != CXCursor_ParenExpr && parent.kind != CXCursor_CallExpr &&
            op != CXBinaryOperator_Comma && op != CXBinaryOperator_Assign &&
            !is_implicit_cast(node->parent) && !starts_for(node))
            return false;
    }
    return true;
}

/* Returns NULL, and may lose the variable, if the use is no site. */
static const struct ancestry *classify(struct unset_variable *variable,
                                       const struct ancestry *designator, enum c_site_kind *kind)
{
    const struct ancestry *parent = designator->parent;
    enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(parent->cursor);
    bool is_target = designator->index == 0;
    *kind = C_SITE_EXPOSURE;
    if (unary == CXUnaryOperator_AddrOf ||
        (is_target && clang_getCursorBinaryOperatorKind(parent->cursor) == CXBinaryOperator_Assign))
        return parent;
    if (is_implicit_cast(parent) && type_of(designator->cursor) == CXType_ConstantArray)
        return parent;
    *kind = C_SITE_READ;
    if ((unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec) ||
        (is_target && parent->cursor.kind == CXCursor_CompoundAssignOperator))
        return parent;
    if (!is_implicit_cast(parent)) {
        variable->is_lost = true;
        return NULL;
    }
    /* Programs silence warnings with (void)x, and copy structs that are only partly set. */
    CXCursor user = parent->parent->cursor;
    bool is_discarded = user.kind == CXCursor_CStyleCastExpr && type_of(user) == CXType_Void;
    return is_scalar(designator->cursor) && !is_discarded ? parent : NULL;
}

const struct ancestry *unset_variable_use(struct unset_variable *variable,
                                          const struct ancestry *reference, enum c_site_kind *kind)
{
    const struct ancestry *designator = designator_of(reference);
    const struct ancestry *site = classify(variable, designator, kind);
    if (!site)
        return NULL;
    if (*kind == C_SITE_READ) {
        variable->is_read = true;
        variable->is_lost |= is_indexed_by_itself(designator, variable->name);
        variable->may_be_unset |=
            !variable->set_from ||
            offset_of(clang_getCursorLocation(reference->cursor)) < variable->set_from;
        return site;
    }
    variable->is_stored = true;
    if (site->cursor.kind == CXCursor_BinaryOperator && is_plain_scalar(reference->cursor))
        *kind = C_SITE_ASSIGNMENT;
    else if (site->cursor.kind == CXCursor_BinaryOperator && is_statement(site))
        *kind = C_SITE_STORE;
    variable->is_exposed |= *kind == C_SITE_EXPOSURE;
    if (!variable->set_from && is_unavoidable(site, variable->block))
        variable->set_from = offset_of(clang_getRangeEnd(clang_getCursorExtent(site->cursor)));
    return site;
}

bool unset_variable_is_premature(const struct unset_variable *variable, CXCursor reference)
{
    return offset_of(clang_getCursorLocation(reference)) < variable->initialised_at &&
           !variable->is_stored && !variable->is_lost && is_scalar(reference);
}

bool unset_variable_may_carry(const struct unset_variable *variable, unsigned last_target)
{
    return variable->is_lost || variable->is_exposed ||
           unset_variable_needs_flag(variable, last_target);
}

bool unset_variable_needs_flag(const struct unset_variable *variable, unsigned last_target)
{
    return !variable->is_lost && variable->is_read &&
           ((variable->may_be_unset && !variable->initialised_at) ||
            last_target >= variable->declared_at);
}
