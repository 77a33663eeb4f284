/* Questions about libclang's cursors that several parts of the extractor ask. */
#pragma once

#include <clang-c/Index.h>

struct children {
    unsigned count;
    CXCursor first, last;
};

struct children children_of(CXCursor cursor);

/* The kind of its canonical type. */
enum CXTypeKind type_of(CXCursor cursor);

/* Inside all parentheses and implicit casts. */
CXCursor unwrapped(CXCursor cursor);

/* Disposes of `text`. */
const char *interned(CXString text);

unsigned offset_of(CXSourceLocation location);

/* The file's text from that location on. */
const char *text_at(CXTranslationUnit unit, CXSourceLocation location);

/* A copy of the cursor's text. */
char *text_of(CXTranslationUnit unit, CXCursor cursor);
