#include "c/extract/library_calls.h"

#include "c/extract/shapes.h"

#define CONVERSION "%(?:%|[^a-zA-Z%]*[hlLqzjt]*[a-zA-Z])"

static const char *name_of(CXCursor cursor)
{
    return without_builtin(interned(clang_getCursorSpelling(cursor)));
}

bool library_names_io_function(CXCursor cursor)
{
    return is_one_of(name_of(cursor), C_IO_FUNCTIONS);
}

static bool is_stream(CXCursor argument)
{
    CXCursor record = clang_getTypeDeclaration(pointee_of(argument));
    return g_str_equal(interned(clang_getCursorSpelling(record)), "_IO_FILE");
}

static bool is_literal_at(CXCursor call, int index)
{
    return index < clang_Cursor_getNumArguments(call) &&
           unwrapped(clang_Cursor_getArgument(call, (unsigned)index)).kind ==
               CXCursor_StringLiteral;
}

/* Whether the format of a printf makes it follow anything but a string literal. */
static bool follows_argument(CXCursor call)
{
    int next = clang_getNumArgTypes(clang_getCursorType(clang_getCursorReferenced(call)));
    if (next < 1 || !is_literal_at(call, next - 1))
        return true;
    const char *format = interned(
        clang_getCursorSpelling(unwrapped(clang_Cursor_getArgument(call, (unsigned)next - 1))));
    g_autoptr(GRegex) regex = g_regex_new(CONVERSION, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (bool more = g_regex_match(regex, format, 0, &match); more;
         more = g_match_info_next(match, NULL)) {
        g_autofree char *conversion = g_match_info_fetch(match, 0);
        for (const char *at = conversion; *at; at++) {
            if (*at == '$' || *at == 'n' || (*at == 's' && !is_literal_at(call, next)))
                return true;
            next += *at == '*' || (!at[1] && *at != '%' && *at != 'm');
        }
    }
    return false;
}

bool library_passes_io_buffer(CXCursor call)
{
    if (!library_names_io_function(call))
        return false;
    if (g_str_has_suffix(name_of(call), "scanf") ||
        (g_str_has_suffix(name_of(call), "printf") && follows_argument(call)))
        return true;
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        CXCursor argument = clang_Cursor_getArgument(call, (unsigned)i);
        CXType type = clang_getCanonicalType(clang_getCursorType(argument));
        if ((type.kind == CXType_Pointer ||
             clang_getArrayElementType(type).kind != CXType_Invalid) &&
            !is_literal_at(call, i) && !is_stream(argument))
            return true;
    }
    return false;
}

bool library_find_handle(const struct ancestry *node, struct c_site *site)
{
    CXCursor call = node->parent->cursor;
    if (call.kind != CXCursor_CallExpr || node->index == 0)
        return false;
    CXCursor callee = clang_getCursorReferenced(call);
    if (callee.kind != CXCursor_FunctionDecl ||
        !clang_Cursor_isNull(clang_getCursorDefinition(callee)))
        return false;
    const char *name = name_of(call);
    *site = site_over(C_SITE_HANDLE, node->cursor);
    site->type = name;
    if (is_stream(node->cursor) && is_one_of(name, C_STREAM_FUNCTIONS)) {
        site->bytes = 1;
        site->name = g_str_equal(name, "fflush") ? "0, stdout, stderr" : "stdin, stdout, stderr";
        return !is_one_of(name_of(unwrapped(node->cursor)), "stdin stdout stderr");
    }
    long long bytes = clang_Type_getSizeOf(pointee_of(node->cursor));
    site->bytes = (uint32_t)bytes;
    site->name = "0, 0, 0";
    return node->index == 1 && bytes > 0 &&
           is_one_of(name, "pthread_mutex_init pthread_rwlock_init pthread_cond_init");
}
