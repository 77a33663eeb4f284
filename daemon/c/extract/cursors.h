/* Questions about libclang's cursors that several parts of the extractor ask. */
#pragma once

#include <clang-c/Index.h>
#include <stdbool.h>

struct children {
    unsigned count;
    CXCursor first, last;
};

struct children children_of(CXCursor cursor);

/* The kind of its canonical type. */
enum CXTypeKind type_of(CXCursor cursor);

/* What its canonical type points to; an invalid type if it is no pointer. */
CXType pointee_of(CXCursor cursor);

/* Whether it is float, double or long double. */
bool is_real(enum CXTypeKind type);

/* A built-in function goes by the name of the library's. */
const char *without_builtin(const char *name);

/* Inside all parentheses and implicit casts. */
CXCursor unwrapped(CXCursor cursor);

/* Disposes of `text`. */
const char *interned(CXString text);

unsigned offset_of(CXSourceLocation location);

/* The file's text from that location on. */
const char *text_at(CXTranslationUnit unit, CXSourceLocation location);

/* A copy of the cursor's text. */
char *text_of(CXTranslationUnit unit, CXCursor cursor);

/* A cursor and all that it lies in. The function has no parent. */
struct ancestry {
    CXCursor cursor;
    unsigned index; /* among its parent's children */
    const struct ancestry *parent;
};

bool is_implicit_cast(const struct ancestry *node);

/* The largest expression that designates the same object or a part of it, such as a[i].b for a. */
const struct ancestry *designator_of(const struct ancestry *node);
