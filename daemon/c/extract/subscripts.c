#include "c/extract/subscripts.h"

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

/* An address may be that of the array's end. */
static bool gives_only_address(const struct ancestry *subscript)
{
    const struct ancestry *designator = designator_of(subscript);
    return type_of(designator->cursor) == CXType_ConstantArray ||
           clang_getCursorUnaryOperatorKind(designator->parent->cursor) == CXUnaryOperator_AddrOf;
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

uint32_t subscript_hidden_bound(const struct ancestry *subscript, CXCursor *index)
{
    struct children operands = children_of(subscript->cursor);
    bool is_reversed = is_real_array(operands.last);
    CXCursor array = is_reversed ? operands.last : operands.first;
    *index = is_reversed ? operands.first : operands.last;
    if (!is_real_array(array) || !is_behind_pointer(array) || gives_only_address(subscript))
        return 0;
    long long length =
        clang_getArraySize(clang_getCanonicalType(clang_getCursorType(unwrapped(array))));
    /* Older code declares a flexible array member with a length of 0 or 1. */
    return length <= 1 || length > UINT32_MAX || is_constant_below(*index, length)
               ? 0
               : (uint32_t)length;
}
