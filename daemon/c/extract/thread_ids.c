#include "c/extract/thread_ids.h"

#include <glib.h>

static bool is_local(CXCursor reference)
{
    CXCursor variable = clang_getCursorReferenced(reference);
    return reference.kind == CXCursor_DeclRefExpr && variable.kind == CXCursor_VarDecl &&
           !clang_Cursor_hasVarDeclGlobalStorage(variable);
}

/* Whether it certainly has the same value after the call. */
static bool is_steady(CXCursor index, CXCursor body)
{
    if (!is_local(index))
        return index.kind == CXCursor_IntegerLiteral;
    g_autofree char *text = text_of(clang_Cursor_getTranslationUnit(body), body);
    g_autofree char *address = g_strdup_printf("(?<!&)&(?:[\\s(]|(?m:^#.*))*\\Q%s\\E\\b",
                                               interned(clang_getCursorSpelling(index)));
    return !g_regex_match_simple(address, text, G_REGEX_RAW, 0);
}

static bool is_in_local(CXCursor object, CXCursor body)
{
    if (object.kind != CXCursor_ArraySubscriptExpr)
        return is_local(object);
    struct children operands = children_of(object);
    CXCursor array = unwrapped(operands.first);
    return is_local(array) && type_of(array) != CXType_Pointer &&
           is_steady(unwrapped(operands.last), body);
}

bool thread_id_find(CXCursor call, CXCursor body, struct c_site *start, struct c_site *id)
{
    if (!g_str_equal(interned(clang_getCursorSpelling(call)), C_THREAD_START))
        return false;
    CXCursor address = unwrapped(clang_Cursor_getArgument(call, 0));
    if (clang_getCursorUnaryOperatorKind(address) != CXUnaryOperator_AddrOf)
        return false;
    CXCursor object = unwrapped(children_of(address).first);
    g_autofree char *text = text_of(clang_Cursor_getTranslationUnit(call), object);
    *start = site_over(C_SITE_THREAD_START, call);
    *id = site_over(C_SITE_THREAD_ID, object);
    start->count = id->count = start->begin;
    start->name = g_intern_string(text);
    return !strpbrk(text, "\t\n") && is_in_local(object, body) && site_take_type(start, object);
}
