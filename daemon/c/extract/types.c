#include "c/extract/types.h"

#include "c/extract/cursors.h"

#include <stdbool.h>

enum { WIDE_BYTES = 8, BYTE_BITS = 8, RECORD_HAS_WIDE = 1 << 30 };

struct fields {
    CXCursor record;
    GHashTable *records;
    unsigned pointers, bits;
};

static unsigned hash_cursor(const void *cursor)
{
    return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean equal_cursors(const void *one, const void *other)
{
    return clang_equalCursors(*(const CXCursor *)one, *(const CXCursor *)other) != 0;
}

GHashTable *cursor_table_new(void)
{
    return g_hash_table_new_full(hash_cursor, equal_cursors, g_free, NULL);
}

static bool is_array(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}

static bool is_function(CXType type)
{
    return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto;
}

static CXType innermost(CXType type)
{
    while (is_array(type))
        type = clang_getCanonicalType(clang_getArrayElementType(type));
    return type;
}

static unsigned scalar_bits(CXType type)
{
    if ((type.kind >= CXType_Bool && type.kind <= CXType_Int128) || type.kind == CXType_Enum)
        return TYPE_INTEGER;
    bool is_float = is_real(type.kind) || type.kind == CXType_Float128 ||
                    type.kind == CXType_Float16 || type.kind == CXType_Complex;
    return is_float ? TYPE_FLOAT : 0;
}

/* A struct cannot hold itself, and pointers are not followed, so this ends. */
/* NOLINTBEGIN(misc-no-recursion) */
static unsigned record_bits(CXType type, GHashTable *records);

static enum CXVisitorResult take_field(CXCursor field, CXClientData data)
{
    struct fields *fields = data;
    CXType type = innermost(clang_getCanonicalType(clang_getCursorType(field)));
    unsigned inner = type.kind == CXType_Record ? record_bits(type, fields->records) : 0;
    if (type.kind == CXType_Pointer) {
        CXType target = clang_getCanonicalType(clang_getPointeeType(type));
        fields->pointers++;
        if (clang_equalCursors(clang_getTypeDeclaration(target), fields->record))
            fields->bits |= TYPE_TO_RECURSIVE;
    }
    if (inner & RECORD_HAS_WIDE ||
        (scalar_bits(type) && clang_Type_getSizeOf(type) >= WIDE_BYTES)) {
        fields->bits |= RECORD_HAS_WIDE;
        if (clang_Cursor_getOffsetOfField(field) % (WIDE_BYTES * BYTE_BITS))
            fields->bits |= TYPE_MISALIGNED;
    }
    fields->bits |= inner & TYPE_MISALIGNED;
    return CXVisit_Continue;
}

/* The bits of a pointer to it. */
static unsigned record_bits(CXType type, GHashTable *records)
{
    struct fields fields = {clang_getTypeDeclaration(type), .records = records};
    unsigned bits = GPOINTER_TO_UINT(g_hash_table_lookup(records, &fields.record));
    if (bits)
        return bits;
    clang_Type_visitFields(type, take_field, &fields);
    bits = fields.bits | TYPE_TO_STRUCT;
    bits |= fields.record.kind == CXCursor_UnionDecl ? TYPE_TO_UNION : 0;
    bits |= fields.pointers ? TYPE_TO_POINTER_FIELD : 0;
    bits |= bits & TYPE_TO_RECURSIVE && fields.pointers > 1 ? TYPE_TO_COMPLEX : 0;
    bits |= bits & RECORD_HAS_WIDE && clang_Type_getSizeOf(type) % WIDE_BYTES ? TYPE_MISALIGNED : 0;
    g_hash_table_insert(records, g_memdup2(&fields.record, sizeof fields.record),
                        GUINT_TO_POINTER(bits));
    return bits;
}
/* NOLINTEND(misc-no-recursion) */

static unsigned pointer_bits(CXType target, GHashTable *records)
{
    target = clang_getCanonicalType(target);
    if (target.kind == CXType_Record)
        return TYPE_POINTER | (record_bits(target, records) & ~(unsigned)RECORD_HAS_WIDE);
    if (is_function(target))
        return TYPE_POINTER | TYPE_TO_FUNCTION;
    return TYPE_POINTER | (scalar_bits(target) ? TYPE_TO_SCALAR : 0);
}

unsigned type_bits(CXType type, gboolean decayed, GHashTable *records)
{
    if (type.kind == CXType_Int)
        return TYPE_INTEGER;
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Atomic)
        type = clang_getCanonicalType(clang_Type_getValueType(type));
    if (type.kind == CXType_Pointer)
        return pointer_bits(clang_getPointeeType(type), records);
    if (is_function(type))
        return pointer_bits(type, records);
    if (is_array(type) && decayed)
        return pointer_bits(clang_getArrayElementType(type), records);

    CXType element = innermost(type);
    unsigned record = element.kind == CXType_Record ? record_bits(element, records) : 0;
    if (is_array(type))
        return TYPE_ARRAY | (record & TYPE_MISALIGNED) |
               (type.kind == CXType_VariableArray ? TYPE_VARIABLE_ARRAY : 0);
    if (scalar_bits(type))
        return scalar_bits(type) |
               (type.kind >= CXType_Bool && type.kind <= CXType_UInt128 ? TYPE_UNSIGNED : 0) |
               (clang_Type_getSizeOf(type) >= WIDE_BYTES ? TYPE_WIDE : 0);
    return (record & TYPE_MISALIGNED) | (record & TYPE_TO_UNION ? TYPE_UNION : 0) |
           (type.kind == CXType_Void ? TYPE_VOID : 0);
}
