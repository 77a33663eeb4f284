#include "c/extract/uses.h"

#include "c/extract/constants.h"
#include "c/extract/library_calls.h"
#include "c/extract/shapes.h"
#include "c/extract/sites.h"
#include "c/features.h"

#include <stdio.h>

/* An empty template whose operands, if any, are plain variables that keep their values. */
#define BARRIER                                                                                    \
    "^\\w+[\\w\\s]*\\((?:\\s*\"\")+\\s*(?::(?:[\\s:,]|\"[^\"=]*\"|\\([&\\s]*\\w+\\s*\\))*)?\\)$"

/* A function or a global variable. All of this lives until the process ends. */
struct owner {
    const char *name;
    bool is_function, has_body, is_library, reached;
    bool is_defined, is_declared_by_system;
    GString *sites, *unused;  /* the lines to print if it is reached, and if it is not */
    const char *if_undefined; /* a word that then holds, or NULL */
    GHashTable *mentions;     /* a set of owners */
    GHashTable *words;        /* a set of interned texts, to print if it is reached */
};

struct visit {
    struct uses *uses;
    CXTranslationUnit unit;
    struct owner *owner;
    GHashTable *sizes;       /* the variables that the sizes of arrays so far depend on */
    CXSourceLocation callee; /* of the latest call */
};

/* `unit` is 0 for a name that all units share. */
static struct owner *owner_named(const struct uses *uses, const char *name, unsigned unit)
{
    g_autofree char *key = g_strdup_printf("%u %s", unit, name);
    struct owner *owner = g_hash_table_lookup(uses->owners, key);
    if (!owner) {
        owner = g_new(struct owner, 1);
        *owner = (struct owner){g_intern_string(name), .mentions = g_hash_table_new(NULL, NULL),
                                .words = g_hash_table_new(NULL, NULL), .sites = g_string_new(NULL),
                                .unused = g_string_new(NULL)};
        g_hash_table_insert(uses->owners, g_steal_pointer(&key), owner);
    }
    return owner;
}

static struct owner *owner_of(const struct uses *uses, CXCursor declaration)
{
    bool shared = clang_getCursorLinkage(declaration) == CXLinkage_External;
    struct owner *owner =
        owner_named(uses, interned(clang_getCursorSpelling(declaration)), shared ? 0 : uses->units);
    owner->is_function = declaration.kind == CXCursor_FunctionDecl;
    return owner;
}

static void note(struct owner *owner, const char *word)
{
    g_hash_table_add(owner->words, (char *)g_intern_string(word));
}

/* Interned. */
static const char *obstacle_at(CXCursor cursor, const char *what)
{
    CXString file;
    unsigned line;
    clang_getPresumedLocation(clang_getCursorLocation(cursor), &file, &line, NULL);
    g_autofree char *name = g_utf8_make_valid(interned(file), -1);
    g_autofree char *word =
        g_strdup_printf(C_EXTRACT_OBSTACLE "%s:%u: vsel cannot model %s", name, line, what);
    return g_intern_string(g_strdelimit(word, "\n", ' '));
}

static void note_library(struct owner *owner, const char *name)
{
    g_autofree char *word = g_strconcat(without_builtin(name), C_LIBRARY_SUFFIX, NULL);
    note(owner, word);
}

/* libclang does not tell these attributes apart. */
static void take_attribute(const struct visit *v, CXCursor attribute, CXCursor declaration)
{
    g_autofree char *text = text_of(v->unit, attribute);
    const char *name = text + strspn(text, "_");
    name += g_str_has_prefix(name, "gnu::") ? strlen("gnu::") : 0;
    name += strspn(name, "_");
    if (is_one_of(name, "cleanup*") && strchr(name, '(')) {
        note(v->owner, C_ATTRIBUTE_CALLS);
        char *called = g_strstrip(g_strdelimit(strchr(text, '('), "()", ' '));
        g_hash_table_add(v->owner->mentions, owner_named(v->uses, called, 0));
        g_hash_table_add(v->owner->mentions, owner_named(v->uses, called, v->uses->units));
    } else if (is_one_of(name, "constructor* destructor*") ||
               g_regex_match_simple("^section.*\"\\.(?:(?:pre)?init|fini|[cd]tors)", name,
                                    G_REGEX_RAW, 0)) {
        note(v->uses->startup, C_ATTRIBUTE_CALLS);
        g_hash_table_add(v->uses->startup->mentions, owner_of(v->uses, declaration));
    } else if (is_one_of(name, "alias* ifunc* weakref*") ||
               (attribute.kind == CXCursor_AsmLabelAttr &&
                !clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)) &&
                declaration.kind == CXCursor_VarDecl)) {
        note(v->owner, C_ALIASES);
    } else if (is_one_of(name, "weak weak__")) {
        owner_of(v->uses, declaration)->if_undefined =
            obstacle_at(declaration, "a weak symbol without a definition");
    }
}

static void take_reference(const struct visit *v, CXCursor declaration)
{
    if (declaration.kind == CXCursor_VarDecl && clang_getCursorTLSKind(declaration) != CXTLS_None)
        note(v->owner, C_THREAD_LOCALS);
    if (declaration.kind == CXCursor_FunctionDecl ||
        (declaration.kind == CXCursor_VarDecl &&
         clang_getCursorLinkage(declaration) != CXLinkage_NoLinkage))
        g_hash_table_add(v->owner->mentions, owner_of(v->uses, declaration));
}

/* Some built-in functions are expressions of their own, which refer to no declaration. */
static void take_built_in(const struct visit *v, CXCursor expression)
{
    const char *text = text_at(v->unit, clang_getCursorLocation(expression));
    if (is_one_of(text, "__atomic_* __c11_atomic_* __builtin_va_arg*")) {
        g_autofree char *name =
            g_strndup(text, strspn(text, "_" G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS));
        note_library(v->owner, name);
    }
}

/* Clang has converted the right side of `a op= b` to the type that the operation is done in. Whole
 * numbers give the same low bits in any width, unless they are divided. */
static void take_update(const struct visit *v, CXCursor update)
{
    enum CXBinaryOperatorKind op = clang_getCursorBinaryOperatorKind(update);
    enum CXTypeKind stored = type_of(update), computed = type_of(children_of(update).last);
    if (stored == computed || stored == CXType_Pointer || op == CXBinaryOperator_ShlAssign ||
        op == CXBinaryOperator_ShrAssign)
        return;
    note(v->owner, C_WIDENED_UPDATES);
    if (op == CXBinaryOperator_DivAssign || op == CXBinaryOperator_RemAssign ||
        stored == CXType_Bool || computed >= CXType_Float)
        note(v->owner, C_CONVERTING_UPDATES);
    if (is_real(computed) && !is_real(stored) && stored != CXType_Bool)
        note(v->owner, C_TRUNCATING_UPDATES);
}

static enum CXChildVisitResult add_size(CXCursor cursor, CXCursor parent, CXClientData sizes)
{
    (void)parent;
    if (cursor.kind == CXCursor_DeclRefExpr) {
        CXCursor variable = clang_getCanonicalCursor(clang_getCursorReferenced(cursor));
        g_hash_table_add(sizes, g_memdup2(&variable, sizeof variable));
    }
    return CXChildVisit_Recurse;
}

/* Clang reads a variable through a cast, so an operator right above it may change it. */
static void take_size(const struct visit *v, CXCursor reference, CXCursor parent)
{
    CXCursor variable = clang_getCanonicalCursor(clang_getCursorReferenced(reference));
    bool may_change = parent.kind == CXCursor_UnaryOperator ||
                      parent.kind == CXCursor_BinaryOperator ||
                      parent.kind == CXCursor_CompoundAssignOperator;
    if (may_change && variable.kind != CXCursor_EnumConstantDecl &&
        g_hash_table_contains(v->sizes, &variable))
        note(v->owner, C_CHANGED_ARRAY_SIZES);
}

/* The pattern is only tried on a text that holds `sign`. */
static bool is_written(const struct visit *v, CXCursor cursor, const char *sign,
                       const char *pattern)
{
    g_autofree char *text = text_of(v->unit, cursor);
    return strstr(text, sign) && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool is_unsigned_enum(CXCursor operand)
{
    while (type_of(operand) != CXType_Enum &&
           (operand.kind == CXCursor_UnexposedExpr || operand.kind == CXCursor_ParenExpr))
        operand = children_of(operand).first;
    CXCursor declaration =
        clang_getTypeDeclaration(clang_getCanonicalType(clang_getCursorType(operand)));
    return type_of(operand) == CXType_Enum &&
           clang_getEnumDeclIntegerType(declaration).kind == CXType_UInt;
}

/* Whether it matters that an enum without negative members is unsigned. */
static bool needs_sign_of_enum(CXCursor operation)
{
    enum CXBinaryOperatorKind op = clang_getCursorBinaryOperatorKind(operation);
    if (op != CXBinaryOperator_Sub && (op < CXBinaryOperator_LT || op > CXBinaryOperator_GE))
        return false;
    struct children operands = children_of(operation);
    return is_unsigned_enum(operands.first) || is_unsigned_enum(operands.last);
}

/* Nothing is known of what it is then given. */
static bool takes_address_of_io_function(const struct visit *v, CXCursor reference)
{
    return !clang_equalLocations(clang_getCursorLocation(reference), v->callee) &&
           clang_getCursorReferenced(reference).kind == CXCursor_FunctionDecl &&
           library_names_io_function(reference);
}

/* Whether it is a signed remainder whose divisor may be -1. */
static bool is_signed_remainder(CXCursor operation)
{
    enum CXBinaryOperatorKind op = clang_getCursorBinaryOperatorKind(operation);
    if (op != CXBinaryOperator_Rem && op != CXBinaryOperator_RemAssign)
        return false;
    CXCursor divisor = children_of(operation).last;
    if (type_of(divisor) < CXType_Int || type_of(divisor) > CXType_Int128)
        return false;
    CXEvalResult value = clang_Cursor_Evaluate(divisor);
    if (!value)
        return true;
    bool may_be = clang_EvalResult_getKind(value) != CXEval_Int ||
                  clang_EvalResult_getAsLongLong(value) == -1;
    clang_EvalResult_dispose(value);
    return may_be;
}

static enum CXChildVisitResult find_wide_field(CXCursor cursor, CXCursor parent, CXClientData found)
{
    (void)parent;
    if (cursor.kind == CXCursor_MemberRefExpr) {
        int width = clang_getFieldDeclBitWidth(clang_getCursorReferenced(cursor));
        *(bool *)found |= width > 32 && width < 64;
    }
    enum CXBinaryOperatorKind op = clang_getCursorBinaryOperatorKind(cursor);
    bool keeps_type = cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_ParenExpr ||
                      cursor.kind == CXCursor_ConditionalOperator || op == CXBinaryOperator_Shr ||
                      op == CXBinaryOperator_Div || op == CXBinaryOperator_Rem ||
                      (op >= CXBinaryOperator_And && op <= CXBinaryOperator_Or);
    return keeps_type ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

/* gcc computes in the very width of a bit-field that is wider than int. */
static bool may_wrap_in_field(CXCursor operation)
{
    enum CXBinaryOperatorKind op = clang_getCursorBinaryOperatorKind(operation);
    enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(operation);
    bool found = false;
    if (op == CXBinaryOperator_Mul || (op >= CXBinaryOperator_Add && op <= CXBinaryOperator_Shl) ||
        unary == CXUnaryOperator_Minus || unary == CXUnaryOperator_Not)
        clang_visitChildren(operation, find_wide_field, &found);
    return found;
}

static void take_operation(const struct visit *v, CXCursor operation)
{
    if (is_signed_remainder(operation))
        note(v->owner, C_SIGNED_REMAINDERS);
    if (may_wrap_in_field(operation))
        note(v->owner, obstacle_at(operation, "arithmetic on a bit-field that is wider than int"));
    enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(operation);
    if ((operation.kind == CXCursor_CompoundAssignOperator ||
         (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec)) &&
        type_of(children_of(operation).first) == CXType_Atomic)
        note(v->owner, C_ATOMIC_UPDATES);
}

/* The verifiers lay out an _Atomic member as a plain one. */
static enum CXChildVisitResult visit_member(CXCursor cursor, CXCursor parent, CXClientData owner)
{
    (void)parent;
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    while (type.kind == CXType_ConstantArray)
        type = clang_getArrayElementType(type);
    if (cursor.kind == CXCursor_FieldDecl && type.kind == CXType_Atomic &&
        clang_Type_getAlignOf(type) != clang_Type_getAlignOf(clang_Type_getValueType(type)))
        note(owner, obstacle_at(cursor, "a member whose alignment _Atomic changes"));
    return CXChildVisit_Recurse;
}

static bool selects_by_float(CXCursor selection)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(children_of(selection).first));
    while (clang_getPointeeType(type).kind != CXType_Invalid)
        type = clang_getPointeeType(type);
    return is_real(type.kind) || type.kind == CXType_Complex;
}

/* Whether it declares a pointer to an array of variable length. */
static bool has_variable_rows(CXCursor declaration)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
    CXType row = declaration.kind == CXCursor_ParmDecl && type.kind != CXType_Pointer
                     ? clang_getArrayElementType(type)
                     : clang_getPointeeType(type);
    return row.kind == CXType_VariableArray;
}

/* Or NULL. */
static const char *trait_of(const struct visit *v, CXCursor cursor, CXCursor parent)
{
    switch (cursor.kind) {
    case CXCursor_GCCAsmStmt:
        return is_written(v, cursor, "", BARRIER) ? NULL : C_INLINE_ASSEMBLY;
    case CXCursor_CaseStmt:
        return children_of(cursor).count > 2 ? C_CASE_RANGES : NULL;
    case CXCursor_CharacterLiteral:
        return is_written(v, cursor, "", "^L|\\\\(?:x|[23]\\d\\d)|[\\x80-\\xff]") ? C_ODD_CHARACTERS
                                                                                  : NULL;
    case CXCursor_StringLiteral:
        if (*text_at(v->unit, clang_getCursorLocation(cursor)) == 'L')
            return C_ODD_CHARACTERS;
        return is_written(v, cursor, "%", "%[hlzjt]*n") ? C_PRINTED_COUNTS : NULL;
    case CXCursor_InitListExpr:
        return parent.kind != CXCursor_InitListExpr && is_written(v, cursor, "...", "\\.{3}[^\"]*]")
                   ? C_INDEX_RANGES
                   : NULL;
    case CXCursor_CallExpr:
        return library_passes_io_buffer(cursor) ? C_IO_BUFFERS : NULL;
    case CXCursor_MemberRefExpr:
        return clang_Cursor_isBitField(clang_getCursorReferenced(cursor)) ? C_BIT_FIELDS : NULL;
    case CXCursor_DeclRefExpr:
        return takes_address_of_io_function(v, cursor) ? C_IO_BUFFERS : NULL;
    case CXCursor_VarDecl:
    case CXCursor_ParmDecl:
        if (constant_is_part_of_global(cursor))
            return C_PARTLY_CONST_GLOBALS;
        if (clang_Cursor_getStorageClass(cursor) == CX_SC_Static &&
            !clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(cursor))))
            return C_STATIC_LOCALS;
        return has_variable_rows(cursor) ? C_VARIABLE_ROWS : NULL;
    case CXCursor_GenericSelectionExpr:
        return C_GENERIC_SELECTIONS;
    case CXCursor_BinaryOperator:
        return needs_sign_of_enum(cursor) ? C_ENUM_ARITHMETIC : NULL;
    default:
        return NULL;
    }
}

static enum CXChildVisitResult visit_inner(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct visit *v = data;
    if (cursor.kind == CXCursor_CallExpr)
        v->callee = clang_getCursorLocation(unwrapped(children_of(cursor).first));
    const char *trait = trait_of(v, cursor, parent);
    if (trait)
        note(v->owner, trait);
    if (constant_is_unlocked(cursor, parent))
        note(v->owner, C_WRITABLE_CONSTANTS);
    if (constant_is_written(cursor))
        note(v->owner, C_LITERAL_WRITES);
    if (cursor.kind == CXCursor_BinaryOperator || cursor.kind == CXCursor_UnaryOperator ||
        cursor.kind == CXCursor_CompoundAssignOperator)
        take_operation(v, cursor);
    if (cursor.kind == CXCursor_FieldDecl) {
        visit_member(cursor, parent, v->owner);
    } else if (clang_isAttribute(cursor.kind)) {
        take_attribute(v, cursor, parent);
    } else if (cursor.kind == CXCursor_DeclRefExpr) {
        take_reference(v, clang_getCursorReferenced(cursor));
        take_size(v, cursor, parent);
    } else if (cursor.kind == CXCursor_VarDecl && type_of(cursor) == CXType_VariableArray) {
        clang_visitChildren(cursor, add_size, v->sizes);
    } else if (cursor.kind == CXCursor_CompoundAssignOperator) {
        take_update(v, cursor);
    } else if (cursor.kind == CXCursor_UnexposedExpr) {
        take_built_in(v, cursor);
    } else if (cursor.kind == CXCursor_GenericSelectionExpr && selects_by_float(cursor)) {
        note(v->owner, C_FLOAT_SELECTIONS);
    }
    enum CXTypeKind type = clang_isExpression(cursor.kind) ? type_of(cursor) : CXType_Invalid;
    if (type == CXType_Atomic)
        note(v->owner, C_ATOMICS);
    /* Widening a value, as the macros of <math.h> do, is exact in any format. */
    if (type == CXType_LongDouble && cursor.kind != CXCursor_UnexposedExpr &&
        cursor.kind != CXCursor_CStyleCastExpr && cursor.kind != CXCursor_ParenExpr)
        note(v->owner, C_LONG_DOUBLES);
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult visit_top(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct visit *v = data;
    if (cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl)
        clang_visitChildren(cursor, visit_member, v->uses->startup);
    if (cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_VarDecl)
        return CXChildVisit_Continue;
    v->owner = owner_of(v->uses, cursor);
    v->owner->is_defined |=
        clang_isCursorDefinition(cursor) ||
        (!v->owner->is_function && clang_Cursor_getStorageClass(cursor) != CX_SC_Extern);
    bool is_system = clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
    v->owner->is_declared_by_system |= is_system;
    if (constant_is_part_of_global(cursor))
        note(v->owner, C_PARTLY_CONST_GLOBALS);
    if (v->owner->is_function && clang_isCursorDefinition(cursor)) {
        v->owner->has_body = true;
        v->owner->is_library = is_system;
        sites_find(&(struct site_search){v->unit, v->uses->units - 1, v->uses->entry,
                                         &v->uses->site_totals, v->owner->sites, v->owner->unused,
                                         v->owner->words},
                   cursor);
    }
    clang_visitChildren(cursor, visit_inner, v);
    return CXChildVisit_Continue;
}

void uses_init(struct uses *uses, const char *entry)
{
    *uses = (struct uses){.entry = entry, .owners = g_hash_table_new(g_str_hash, g_str_equal)};
    uses->startup = owner_named(uses, "", 0);
}

void uses_add_unit(struct uses *uses, CXTranslationUnit unit)
{
    uses->units++;
    g_autoptr(GHashTable) sizes = cursor_table_new();
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit_top,
                        &(struct visit){uses, .unit = unit, .sizes = sizes});
}

/* What running the program would call in place of a function without a body. */
static void note_runtime(struct owner *function)
{
    const char *name = function->name;
    if (is_one_of(without_builtin(name),
                  C_INPUT_FUNCTIONS " " C_CLAIM_FUNCTIONS " " C_PLAIN_FUNCTIONS))
        return;
    note(function, C_STATEFUL_CALLS);
    if (!function->is_declared_by_system && !g_str_has_prefix(name, "__builtin_"))
        note(function, C_FOREIGN_CALLS);
}

static void print_sites(void *key, void *value, void *data)
{
    (void)key, (void)data;
    const struct owner *owner = value;
    fputs((owner->reached ? owner->sites : owner->unused)->str, stdout);
}

void uses_print(const struct uses *uses)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, uses->startup);
    for (unsigned unit = 0; unit <= uses->units; unit++)
        g_ptr_array_add(waiting, owner_named(uses, uses->entry, unit));
    puts(C_EXTRACT_USES);
    while (waiting->len) {
        struct owner *owner = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (owner->reached)
            continue;
        owner->reached = true;
        if (owner->has_body)
            printf("%s" C_BODY_SUFFIX "\n", owner->name);
        if (owner->is_function && (!owner->has_body || owner->is_library))
            note_library(owner, owner->name);
        if (owner->is_function && !owner->has_body)
            note_runtime(owner);
        if (owner->if_undefined && !owner->is_defined)
            note(owner, owner->if_undefined);
        GHashTableIter each;
        void *item;
        for (g_hash_table_iter_init(&each, owner->words);
             g_hash_table_iter_next(&each, &item, NULL);)
            puts(item);
        for (g_hash_table_iter_init(&each, owner->mentions);
             g_hash_table_iter_next(&each, &item, NULL);)
            g_ptr_array_add(waiting, item);
    }
    g_hash_table_foreach(uses->owners, print_sites, NULL);
}
