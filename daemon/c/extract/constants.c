#include "c/extract/constants.h"

#include "c/extract/shapes.h"

/* These give back a pointer into their argument, without its const. */
#define SEARCHES                                                                                   \
    "strchr* strrchr strstr strcasestr strpbrk memchr memrchr memmem index rindex bsearch strto*"

/* libclang gives a parameter's type as the array that it was written as. */
static bool points_to_const(CXCursor cursor)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    bool is_array = clang_getArrayElementType(type).kind != CXType_Invalid;
    return clang_isConstQualifiedType(is_array ? type : clang_getPointeeType(type));
}

static bool is_literal(CXCursor operand)
{
    return operand.kind == CXCursor_StringLiteral ||
           (operand.kind == CXCursor_ParenExpr &&
            unwrapped(operand).kind == CXCursor_StringLiteral);
}

static bool may_point_to_constant(CXCursor operand)
{
    return clang_isExpression(operand.kind) && (unwrapped(operand).kind == CXCursor_StringLiteral ||
                                                points_to_const(unwrapped(operand)));
}

/* A `const char **` also loses its const if it is taken for a `char **`, or copied as bytes. */
static bool drops_inner_const(CXCursor cast, CXCursor operand, CXCursor parent)
{
    return clang_isConstQualifiedType(clang_getPointeeType(pointee_of(operand))) &&
           !clang_isConstQualifiedType(clang_getPointeeType(pointee_of(cast))) &&
           (clang_getPointeeType(pointee_of(cast)).kind != CXType_Invalid ||
            is_one_of(interned(clang_getCursorSpelling(parent)), "memcpy memmove"));
}

static bool cast_unlocks(CXCursor cast, CXCursor parent)
{
    CXCursor operand = children_of(cast).last;
    enum CXTypeKind type = type_of(cast);
    if (!clang_isExpression(operand.kind))
        return false;
    if (type != CXType_Pointer)
        return type > CXType_Bool && type <= CXType_Int128 && may_point_to_constant(operand);
    if (drops_inner_const(cast, operand, parent))
        return true;
    if (points_to_const(cast))
        return false;
    if (!is_literal(operand))
        return points_to_const(operand);
    return parent.kind == CXCursor_CallExpr
               ? !clang_Cursor_isVariadic(clang_getCursorReferenced(parent)) &&
                     !is_one_of(interned(clang_getCursorSpelling(parent)), C_CLAIM_FUNCTIONS)
               : !points_to_const(parent);
}

static bool search_unlocks(CXCursor call, CXCursor parent)
{
    const char *name = interned(clang_getCursorSpelling(call));
    return is_one_of(name, SEARCHES) &&
           !(type_of(call) == CXType_Pointer && points_to_const(parent)) &&
           may_point_to_constant(clang_Cursor_getArgument(call, g_str_equal(name, "bsearch")));
}

static enum CXVisitorResult find_const_member(CXCursor member, CXClientData found)
{
    *(bool *)found = type_of(member) == CXType_Pointer && points_to_const(member);
    return *(bool *)found ? CXVisit_Break : CXVisit_Continue;
}

static bool union_unlocks(CXCursor access)
{
    CXCursor record = clang_getCursorSemanticParent(clang_getCursorReferenced(access));
    bool found = false;
    if (record.kind == CXCursor_UnionDecl && !points_to_const(access))
        clang_Type_visitFields(clang_getCursorType(record), find_const_member, &found);
    return found;
}

bool constant_is_unlocked(CXCursor expression, CXCursor parent)
{
    switch (expression.kind) {
    case CXCursor_UnexposedExpr:
    case CXCursor_CStyleCastExpr:
        return cast_unlocks(expression, parent);
    case CXCursor_CallExpr:
        return search_unlocks(expression, parent);
    case CXCursor_MemberRefExpr:
        return union_unlocks(expression);
    default:
        return false;
    }
}

bool constant_is_written(CXCursor expression)
{
    enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(expression);
    if (expression.kind != CXCursor_CompoundAssignOperator &&
        clang_getCursorBinaryOperatorKind(expression) != CXBinaryOperator_Assign &&
        (unary < CXUnaryOperator_PostInc || unary > CXUnaryOperator_PreDec))
        return false;
    CXCursor target = unwrapped(children_of(expression).first);
    return unwrapped(children_of(target).first).kind == CXCursor_StringLiteral;
}

static enum CXVisitorResult find_const_part(CXCursor declaration, CXClientData found)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
    *(bool *)found = clang_isConstQualifiedType(type);
    while (clang_getArrayElementType(type).kind != CXType_Invalid)
        type = clang_getArrayElementType(type);
    if (!*(bool *)found)
        clang_Type_visitFields(type, find_const_part, found);
    return *(bool *)found ? CXVisit_Break : CXVisit_Continue;
}

bool constant_is_part_of_global(CXCursor declaration)
{
    bool found = false;
    if (clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1 &&
        !clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(declaration))))
        find_const_part(declaration, &found);
    return found;
}
