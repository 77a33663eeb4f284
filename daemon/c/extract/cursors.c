#include "c/extract/cursors.h"

#include <glib.h>

const char *interned(CXString text)
{
    const char *kept = g_intern_string(clang_getCString(text));
    clang_disposeString(text);
    return kept;
}

const char *text_at(CXTranslationUnit unit, CXSourceLocation location)
{
    CXFile file;
    unsigned offset;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    const char *text = file ? clang_getFileContents(unit, file, NULL) : NULL;
    return text ? text + offset : "";
}

char *text_of(CXTranslationUnit unit, CXCursor cursor)
{
    CXSourceRange extent = clang_getCursorExtent(cursor);
    const char *start = text_at(unit, clang_getRangeStart(extent));
    const char *end = text_at(unit, clang_getRangeEnd(extent));
    return g_strndup(start, *start && *end && end > start ? (size_t)(end - start) : 0);
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct children *children = data;
    children->first = children->count++ ? children->first : cursor;
    children->last = cursor;
    return CXChildVisit_Continue;
}

struct children children_of(CXCursor cursor)
{
    struct children children = {0, clang_getNullCursor(), clang_getNullCursor()};
    clang_visitChildren(cursor, add_child, &children);
    return children;
}

enum CXTypeKind type_of(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor)).kind;
}

CXType pointee_of(CXCursor cursor)
{
    return clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(cursor)));
}

bool is_real(enum CXTypeKind type)
{
    return type >= CXType_Float && type <= CXType_LongDouble;
}

const char *without_builtin(const char *name)
{
    return name + (g_str_has_prefix(name, "__builtin_") ? strlen("__builtin_") : 0);
}

CXCursor unwrapped(CXCursor cursor)
{
    while ((cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_ParenExpr) &&
           children_of(cursor).count == 1)
        cursor = children_of(cursor).first;
    return cursor;
}

unsigned offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

bool is_implicit_cast(const struct ancestry *node)
{
    return node->cursor.kind == CXCursor_UnexposedExpr &&
           clang_equalRanges(clang_getCursorExtent(node->cursor),
                             clang_getCursorExtent(children_of(node->cursor).first));
}

const struct ancestry *designator_of(const struct ancestry *node)
{
    for (;;) {
        const struct ancestry *parent = node->parent;
        enum CXTypeKind type = type_of(node->cursor);
        if (parent->cursor.kind == CXCursor_ParenExpr ||
            (parent->cursor.kind == CXCursor_MemberRefExpr && type == CXType_Record))
            node = parent;
        else if (type == CXType_ConstantArray && is_implicit_cast(parent) &&
                 parent->parent->cursor.kind == CXCursor_ArraySubscriptExpr)
            node = parent->parent;
        else
            return node;
    }
}
