#include "c/extract/site_fields.h"

struct c_site site_over(enum c_site_kind kind, CXCursor cursor)
{
    CXSourceRange extent = clang_getCursorExtent(cursor);
    struct c_site site = {kind,
                          .begin = offset_of(clang_getRangeStart(extent)),
                          .end = offset_of(clang_getRangeEnd(extent)),
                          .shape = C_SHAPE_NONE,
                          .type = "",
                          .name = ""};
    clang_getPresumedLocation(clang_getRangeStart(extent), NULL, &site.line, NULL);
    return site;
}

struct c_site site_at(enum c_site_kind kind, CXCursor cursor, unsigned offset)
{
    struct c_site site = site_over(kind, cursor);
    site.begin = site.end = offset;
    return site;
}

static enum c_shape shape_of(CXType type)
{
    if (type.kind == CXType_Bool)
        return C_SHAPE_BOOL;
    if (type.kind >= CXType_Char_U && type.kind <= CXType_ULongLong)
        return C_SHAPE_UNSIGNED;
    if (type.kind >= CXType_Char_S && type.kind <= CXType_LongLong)
        return C_SHAPE_SIGNED;
    return type.kind == CXType_Float || type.kind == CXType_Double ? C_SHAPE_FLOAT : C_SHAPE_NONE;
}

bool site_take_elements(struct c_site *site, CXType element, long long bytes)
{
    if (shape_of(element) == C_SHAPE_NONE || shape_of(element) == C_SHAPE_BOOL || bytes <= 0 ||
        bytes > C_MAX_INPUT_BYTES)
        return false;
    site->shape = C_SHAPE_ARRAY;
    site->bytes = (uint32_t)bytes;
    site->count = (uint32_t)(bytes / clang_Type_getSizeOf(element));
    site->type = interned(clang_getTypeSpelling(clang_getUnqualifiedType(element)));
    return true;
}

bool site_take_type(struct c_site *site, CXCursor cursor)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    site->is_const = clang_isConstQualifiedType(type);
    type = clang_getUnqualifiedType(type);
    if (site->kind == C_SITE_VARIABLE && type.kind == CXType_ConstantArray)
        return site_take_elements(site, clang_getArrayElementType(type),
                                  clang_Type_getSizeOf(type));
    if (type.kind == CXType_Enum)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    site->shape = shape_of(type);
    if (site->shape == C_SHAPE_NONE)
        return false;
    site->bytes = (uint32_t)clang_Type_getSizeOf(type);
    site->type = interned(clang_getTypeSpelling(type));
    return true;
}
