#include "c/extract/checks.h"

#include <glib.h>
#include <math.h>

/* Such a constant may stand where a call may not. */
static bool is_constant_in_range(CXCursor operand, const struct c_site *target)
{
    CXEvalResult result = clang_Cursor_Evaluate(operand);
    if (!result)
        return false;
    double value = clang_EvalResult_getKind(result) == CXEval_Float
                       ? trunc(clang_EvalResult_getAsDouble(result))
                       : NAN;
    clang_EvalResult_dispose(result);
    bool is_signed = target->shape == C_SHAPE_SIGNED;
    double end = ldexp(1, (int)(8 * target->bytes - is_signed));
    return value < end && value >= (is_signed ? -end : 0);
}

static bool find_conversion(CXCursor cast, struct c_site *site)
{
    enum CXTypeKind type = type_of(cast);
    if ((type <= CXType_Bool || type > CXType_LongLong) && type != CXType_Enum)
        return false;
    struct children operands = children_of(cast);
    type = type_of(operands.last);
    if ((type != CXType_Float && type != CXType_Double) ||
        (cast.kind == CXCursor_UnexposedExpr && operands.count != 1))
        return false;
    *site = site_over(C_SITE_CONVERSION, operands.last);
    return site_take_type(site, cast) && !is_constant_in_range(operands.last, site);
}

/* libclang gives a parameter's type as the array that it was written as. Only a real array is
 * converted to a pointer. */
static bool is_real_array(CXCursor operand)
{
    return type_of(operand) == CXType_Pointer &&
           type_of(unwrapped(operand)) == CXType_ConstantArray;
}

static bool is_behind_pointer(CXCursor object)
{
    for (;;) {
        object = unwrapped(object);
        CXCursor whole = children_of(object).first;
        if ((object.kind == CXCursor_MemberRefExpr && type_of(whole) == CXType_Record) ||
            (object.kind == CXCursor_ArraySubscriptExpr && is_real_array(whole)))
            object = whole;
        else
            return object.kind != CXCursor_DeclRefExpr && object.kind != CXCursor_StringLiteral;
    }
}

static bool is_constant_below(CXCursor index, long long length)
{
    CXEvalResult result = clang_Cursor_Evaluate(index);
    if (!result)
        return false;
    long long value = clang_EvalResult_getKind(result) == CXEval_Int
                          ? clang_EvalResult_getAsLongLong(result)
                          : -1;
    clang_EvalResult_dispose(result);
    return value >= 0 && value < length;
}

static bool is_addressed(const struct ancestry *node)
{
    while (node->parent->cursor.kind == CXCursor_ParenExpr)
        node = node->parent;
    return clang_getCursorUnaryOperatorKind(node->parent->cursor) == CXUnaryOperator_AddrOf;
}

static bool gives_address(const struct ancestry *node)
{
    const struct ancestry *designator = designator_of(node);
    return type_of(designator->cursor) == CXType_ConstantArray || is_addressed(designator);
}

/* The verifiers check an access to a variable's part, and any access beyond a whole object. */
static bool find_subscript(const struct ancestry *node, struct c_site *site)
{
    struct children operands = children_of(node->cursor);
    bool is_reversed = is_real_array(operands.last), is_address = gives_address(node);
    CXCursor array = is_reversed ? operands.last : operands.first,
             index = is_reversed ? operands.first : operands.last;
    if (!is_real_array(array) ||
        !(is_address ? unwrapped(array).kind != CXCursor_DeclRefExpr : is_behind_pointer(array)))
        return false;
    long long length =
        clang_getArraySize(clang_getCanonicalType(clang_getCursorType(unwrapped(array))));
    *site = site_over(is_address ? C_SITE_ADDRESS : C_SITE_INDEX, index);
    site->count = (uint32_t)length + is_addressed(node); /* that may be the array's end */
    /* Older code declares a flexible array member with a length of 0 or 1. */
    return length > 1 && length < UINT32_MAX && !is_constant_below(index, site->count);
}

/* The declaration's other children include the operands of typeof. */
static bool find_length(const struct ancestry *node, struct c_site *site)
{
    CXCursor declaration = node->parent->cursor;
    if (declaration.kind != CXCursor_VarDecl || type_of(declaration) != CXType_VariableArray ||
        !clang_isExpression(node->cursor.kind))
        return false;
    *site = site_over(C_SITE_LENGTH, node->cursor);
    g_autofree char *text = text_of(clang_Cursor_getTranslationUnit(declaration), declaration);
    text[MIN(site->begin - site_over(C_SITE_LENGTH, declaration).begin, strlen(text))] = '\0';
    return g_str_has_suffix(g_strchomp(text), "[");
}

bool checks_find(const struct ancestry *node, struct c_site *site)
{
    enum CXCursorKind kind = node->cursor.kind;
    if (find_length(node, site))
        return true;
    if (kind == CXCursor_CStyleCastExpr || kind == CXCursor_UnexposedExpr)
        return find_conversion(node->cursor, site);
    return kind == CXCursor_ArraySubscriptExpr && find_subscript(node, site);
}

bool checks_exposes_parameter(const struct ancestry *node)
{
    return clang_getCursorReferenced(node->cursor).kind == CXCursor_ParmDecl &&
           (type_of(node->cursor) == CXType_Record ? gives_address(node) : is_addressed(node));
}
