#include "c/extract/sites.h"

#include "c/extract/checks.h"
#include "c/extract/library_calls.h"
#include "c/extract/shapes.h"
#include "c/extract/thread_ids.h"
#include "c/extract/types.h"
#include "c/extract/uninitialised.h"
#include "c/features.h"

/* A program with more is too large to compile in good time, and the rest would not be printed. */
enum { MAX_STEPS = 200000 };

struct found {
    struct c_site site;
    const struct unset_variable *variable; /* or NULL */
};

struct walk {
    const struct site_search *search;
    GArray *found;         /* of struct found */
    GHashTable *variables; /* from a declaration's cursor to its struct unset_variable */
    bool is_harness;
    CXCursor body;
    GHashTable *copied;   /* the names of the parameters that have such a site */
    unsigned last_target; /* the offset of the last place that a jump leads to, or 0 */
    const struct ancestry *parent;
    unsigned next_index;
};

static void note(const struct walk *walk, const char *trait)
{
    g_hash_table_add(walk->search->traits, (char *)g_intern_static_string(trait));
}

static void add(const struct walk *walk, struct c_site site, const struct unset_variable *variable)
{
    g_array_append_vals(walk->found, &(struct found){site, variable}, 1);
}

static bool add_input(const struct walk *walk, struct c_site site, CXCursor cursor)
{
    site.name = interned(clang_getCursorSpelling(cursor));
    bool fits = site_take_type(&site, cursor) && *site.name;
    if (fits)
        add(walk, site, NULL);
    return fits;
}

/* The first offset in the block at which code may stand, which is after its local labels. */
static unsigned start_of(const struct walk *walk, CXCursor block)
{
    const char *brace = text_at(walk->search->unit, clang_getCursorLocation(block)), *last = brace;
    while (*last && g_str_has_prefix(last + 1 + strspn(last + 1, " \t\n"), "__label__"))
        last += 1 + strcspn(last + 1, ";");
    return offset_of(clang_getCursorLocation(block)) + (unsigned)(last - brace) + 1;
}

/* What the statement lies in, apart from its labels. */
static const struct ancestry *block_of(const struct ancestry *statement)
{
    const struct ancestry *block = statement->parent;
    while (block->cursor.kind == CXCursor_LabelStmt || block->cursor.kind == CXCursor_CaseStmt ||
           block->cursor.kind == CXCursor_DefaultStmt)
        block = block->parent;
    return block;
}

/* An input is set after its whole declaration, which is too late for `int x, y = f(&x);`. */
static bool is_used_in_declaration(const struct walk *walk, const struct ancestry *variable)
{
    g_autofree char *text = text_of(walk->search->unit, variable->parent->cursor);
    size_t before = offset_of(clang_getCursorLocation(variable->cursor)) -
                    site_over(C_SITE_FLAG, variable->parent->cursor).begin;
    g_autofree char *again =
        g_strdup_printf("\\W\\Q%s\\E\\b", interned(clang_getCursorSpelling(variable->cursor)));
    return g_regex_match_simple(again, text + MIN(before, strlen(text)), G_REGEX_RAW, 0);
}

static void add_unset(const struct walk *walk, const struct ancestry *node,
                      const struct unset_variable *scalar)
{
    struct c_site site =
        site_at(C_SITE_UNSET, node->cursor, site_over(C_SITE_UNSET, node->parent->cursor).end - 1);
    g_autoptr(GString) name = g_string_new(interned(clang_getCursorSpelling(node->cursor)));
    CXType type = clang_getCanonicalType(clang_getCursorType(node->cursor));
    while ((type = clang_getArrayElementType(type)).kind != CXType_Invalid)
        g_string_append(name, "[0]");
    site.name = g_intern_string(name->str);
    add(walk, site, scalar);
}

static void take_declaration(const struct walk *walk, const struct ancestry *node)
{
    CXCursor variable = node->cursor;
    bool has_value = !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable));
    if (clang_Cursor_getStorageClass(variable) == CX_SC_Extern || (has_value && walk->is_harness))
        return;
    const struct ancestry *statement = node->parent, *block = block_of(statement);
    bool can_follow = block->cursor.kind == CXCursor_CompoundStmt && unset_variable_fits(variable);
    bool is_opaque = !can_follow || type_of(variable) == CXType_Record ||
                     type_of(variable) == CXType_ConstantArray;
    if (!has_value && is_opaque)
        note(walk, C_UNSET_MEMORY);
    if (!has_value && (is_opaque || walk->is_harness))
        add_unset(walk, node, NULL);
    if (!can_follow)
        return;
    struct c_site whole = site_over(C_SITE_FLAG, statement->cursor);
    if (walk->is_harness) {
        if (is_used_in_declaration(walk, node) ||
            !add_input(walk, site_at(C_SITE_VARIABLE, variable, whole.end), variable))
            note(walk, C_UNSET_MEMORY);
        return;
    }
    struct unset_variable *followed = g_new(struct unset_variable, 1);
    *followed = (struct unset_variable){
        ++walk->search->totals->flags, interned(clang_getCursorSpelling(variable)), block->cursor,
        whole.begin, .initialised_at = has_value ? site_over(C_SITE_FLAG, variable).end : 0};
    g_hash_table_insert(walk->variables, g_memdup2(&variable, sizeof variable), followed);
    add(walk, site_at(C_SITE_FLAG, variable, start_of(walk, walk->body)), followed);
    CXCursor around = block->parent->cursor;
    add(walk,
        around.kind == CXCursor_SwitchStmt
            ? site_over(C_SITE_CLEAR, children_of(around).first)
            : site_at(C_SITE_CLEAR, variable, start_of(walk, block->cursor)),
        followed);
    add(walk, site_at(has_value ? C_SITE_SET : C_SITE_CLEAR, variable, whole.begin), followed);
    if (!has_value && !is_opaque)
        add_unset(walk, node, followed);
}

static void take_reference(const struct walk *walk, const struct ancestry *node)
{
    if (checks_exposes_parameter(node)) {
        struct c_site copy = site_over(C_SITE_COPY, walk->body);
        copy.name = interned(clang_getCursorSpelling(node->cursor));
        if (g_hash_table_add(walk->copied, (char *)copy.name))
            add(walk, copy, NULL);
    }
    CXCursor declaration = clang_getCursorReferenced(node->cursor);
    struct unset_variable *variable = g_hash_table_lookup(walk->variables, &declaration);
    if (!variable)
        return;
    enum c_site_kind kind;
    const struct ancestry *use = unset_variable_use(variable, node, &kind);
    if (use) {
        struct c_site site = site_over(kind, use->cursor);
        site.name = variable->name;
        if (kind == C_SITE_EXPOSURE && use->cursor.kind == CXCursor_UnexposedExpr)
            site.shape = C_SHAPE_ARRAY;
        bool is_premature =
            kind == C_SITE_READ && unset_variable_is_premature(variable, node->cursor);
        add(walk, site, is_premature ? NULL : variable);
    }
    if (!variable->initialised_at && (!use || kind >= C_SITE_STORE))
        note(walk, C_UNSET_MEMORY);
}

static bool is_literal(CXCursor cursor)
{
    enum CXCursorKind kind = unwrapped(cursor).kind;
    return kind >= CXCursor_IntegerLiteral && kind <= CXCursor_CharacterLiteral;
}

/* Whether C leaves open if the expression is evaluated before or after something beside it. */
static bool is_unordered(const struct ancestry *node)
{
    for (; clang_isExpression(node->parent->cursor.kind); node = node->parent) {
        CXCursor parent = node->parent->cursor;
        struct children operands = children_of(parent);
        enum CXBinaryOperatorKind op = clang_getCursorBinaryOperatorKind(parent);
        bool is_ordered =
            operands.count <= (parent.kind == CXCursor_CallExpr ? 2U : 1U) ||
            parent.kind == CXCursor_ConditionalOperator || op == CXBinaryOperator_LAnd ||
            op == CXBinaryOperator_LOr || op == CXBinaryOperator_Comma ||
            (op == CXBinaryOperator_Assign && operands.first.kind == CXCursor_DeclRefExpr) ||
            (op && (is_literal(operands.first) || is_literal(operands.last)));
        if (!is_ordered)
            return true;
    }
    return false;
}

/* The conversion of malloc's result says what the block is to hold. */
static void take_block(const struct walk *walk, const struct ancestry *node)
{
    CXCursor cast = node->parent->cursor;
    CXType element = pointee_of(cast);
    struct c_site block = site_over(C_SITE_BLOCK, node->cursor),
                  size = site_over(C_SITE_SIZE, clang_Cursor_getArgument(node->cursor, 0));
    block.name = size.name = "malloc";
    if ((cast.kind == CXCursor_CStyleCastExpr || cast.kind == CXCursor_UnexposedExpr) &&
        site_take_elements(&block, element, C_MAX_INPUT_BYTES)) {
        add(walk, block, NULL);
        add(walk, size, NULL);
    }
}

static void take_call(const struct walk *walk, const struct ancestry *node)
{
    CXCursor call = node->cursor, callee = clang_getCursorReferenced(call);
    const char *name = interned(clang_getCursorSpelling(call));
    bool is_bodiless = callee.kind == CXCursor_FunctionDecl &&
                       clang_Cursor_isNull(clang_getCursorDefinition(callee));
    int arguments = clang_Cursor_getNumArguments(call);
    if (is_bodiless && walk->is_harness && g_str_equal(name, "malloc") && arguments == 1)
        take_block(walk, node);
    struct c_site start, id;
    if (is_bodiless && thread_id_find(call, walk->body, &start, &id)) {
        add(walk, start, NULL);
        add(walk, id, NULL);
    }
    if (is_bodiless && is_one_of(name, C_INPUT_FUNCTIONS) && arguments == 0)
        add_input(walk, site_over(C_SITE_CALL, call), call);
    else if (is_unordered(node))
        note(walk, C_UNORDERED_CALLS);
}

static bool is_step(const struct ancestry *node)
{
    CXCursor parent = node->parent->cursor;
    if (node->cursor.kind == CXCursor_GotoStmt || node->cursor.kind == CXCursor_IndirectGotoStmt)
        return true;
    switch (parent.kind) {
    case CXCursor_IfStmt:
        return node->index > 0 && node->cursor.kind != CXCursor_IfStmt;
    case CXCursor_DoStmt:
        return node->index == 0;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
    case CXCursor_WhileStmt:
    case CXCursor_ForStmt:
        return node->cursor.kind != CXCursor_CaseStmt &&
               node->cursor.kind != CXCursor_DefaultStmt &&
               node->cursor.kind != CXCursor_DeclStmt &&
               node->index + 1 == children_of(parent).count;
    default:
        return false;
    }
}

/* Whether control can come here past a declaration's first assignment. */
static bool is_jump_target(const struct ancestry *node)
{
    if (node->cursor.kind != CXCursor_CaseStmt && node->cursor.kind != CXCursor_DefaultStmt)
        return node->cursor.kind == CXCursor_LabelStmt ||
               (node->cursor.kind == CXCursor_DeclStmt &&
                block_of(node)->parent->cursor.kind == CXCursor_SwitchStmt);
    return node->parent->cursor.kind == CXCursor_CompoundStmt &&
           node->parent->parent->cursor.kind != CXCursor_SwitchStmt;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct walk *walk = data;
    struct ancestry node = {cursor, walk->next_index, walk->parent};
    walk->next_index++;
    if (is_step(&node) && ++walk->search->totals->steps <= MAX_STEPS)
        add(walk, site_at(C_SITE_STEP, cursor, site_over(C_SITE_STEP, cursor).begin), NULL);
    if (is_jump_target(&node))
        walk->last_target = site_over(C_SITE_STEP, cursor).begin;
    /* These are not evaluated when control passes them. */
    if (cursor.kind == CXCursor_UnaryExpr ||
        (clang_isDeclaration(cursor.kind) &&
         (cursor.kind != CXCursor_VarDecl || clang_Cursor_getStorageClass(cursor) == CX_SC_Static)))
        return CXChildVisit_Continue;

    struct c_site check;
    if (checks_find(&node, &check))
        add(walk, check, NULL);
    if (library_find_handle(&node, &check))
        add(walk, check, NULL);
    if (cursor.kind == CXCursor_VarDecl)
        take_declaration(walk, &node);
    else if (cursor.kind == CXCursor_DeclRefExpr)
        take_reference(walk, &node);
    else if (cursor.kind == CXCursor_CallExpr)
        take_call(walk, &node);
    walk->parent = &node;
    walk->next_index = 0;
    clang_visitChildren(cursor, visit, walk);
    walk->parent = node.parent;
    walk->next_index = node.index + 1;
    return CXChildVisit_Continue;
}

static void take_entry(const struct walk *walk, CXCursor function, struct c_site body)
{
    bool is_main = g_str_equal(walk->search->entry, "main"), can_call = true;
    g_autoptr(GString) arguments = g_string_new(NULL), names = g_string_new(NULL);
    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        CXCursor parameter = clang_Cursor_getArgument(function, (unsigned)i);
        g_string_append_printf(names, "%s,", interned(clang_getCursorSpelling(parameter)));
        g_string_append(arguments, i ? ", " : "");
        g_string_append(arguments, !is_main ? "0" : i ? "(void *)__vsel_arguments" : "1");
        if (!is_main &&
            !add_input(walk, site_at(C_SITE_PARAMETER, parameter, start_of(walk, walk->body)),
                       parameter))
            note(walk, C_UNSET_MEMORY);
        can_call &= type_of(parameter) != CXType_Record;
    }
    struct c_site entry = site_at(C_SITE_ENTRY, function, body.end);
    entry.name = g_intern_string(arguments->str);
    entry.type = g_intern_string(names->str);
    if (can_call)
        add(walk, entry, NULL);
}

/* CBMC's harnesses and stubs get arbitrary values by leaving variables uninitialised. */
static bool is_harness(const struct site_search *search, CXCursor function)
{
    const char *name = interned(clang_getCursorSpelling(function));
    g_autofree char *text = text_of(search->unit, function);
    return strstr(name, "harness") || is_one_of(name, C_INPUT_FUNCTIONS) ||
           strstr(text, "__CPROVER_assume") || strstr(text, "__ESBMC_assume");
}

static void print_site(GString *out, unsigned unit, const struct c_site *site)
{
    g_string_append_printf(out, C_EXTRACT_SITE "%d\t%u\t%u\t%u\t%u\t%u\t%c\t%u\t%u\t%d\t%s\t%s\n",
                           site->kind, unit, site->begin, site->end, site->line, site->variable,
                           site->shape, site->bytes, site->count, site->is_const, site->type,
                           site->name);
}

/* A variable's site is found at its name, which may be inside sites that were found earlier. */
static int outer_first(const void *one, const void *other)
{
    const struct c_site *a = one, *b = other;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    if (a->begin == a->end && b->begin == b->end)
        return (int)a->kind - (int)b->kind;
    if (a->begin == a->end || b->begin == b->end)
        return (b->begin == b->end) - (a->begin == a->end);
    return (a->end < b->end) - (a->end > b->end);
}

void sites_find(const struct site_search *search, CXCursor function)
{
    CXCursor body = children_of(function).last;
    struct c_site whole = site_over(C_SITE_UNUSED, body);
    if (body.kind != CXCursor_CompoundStmt ||
        *text_at(search->unit, clang_getCursorLocation(body)) != '{')
        return;
    print_site(search->unused_line, search->unit_index, &whole);

    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct found));
    g_autoptr(GHashTable) variables = cursor_table_new(), copied = g_hash_table_new(NULL, NULL);
    struct ancestry top = {.cursor = function}, block = {body, .parent = &top};
    struct walk walk = {search, found,  variables,       is_harness(search, function),
                        body,   copied, .parent = &block};
    if (g_str_equal(interned(clang_getCursorSpelling(function)), search->entry))
        take_entry(&walk, function, whole);
    add(&walk, site_at(C_SITE_BODY, function, start_of(&walk, body)), NULL);
    clang_visitChildren(body, visit, &walk);
    if (search->totals->steps > MAX_STEPS)
        note(&walk, C_TOO_MANY_STEPS);

    g_array_sort(found, outer_first);
    for (size_t i = 0; i < found->len; i++) {
        struct found *each = &g_array_index(found, struct found, i);
        if (each->variable && !(each->site.kind == C_SITE_UNSET
                                    ? unset_variable_may_carry(each->variable, walk.last_target)
                                    : unset_variable_needs_flag(each->variable, walk.last_target)))
            continue;
        each->site.variable = each->variable ? each->variable->number : 0;
        print_site(search->lines, search->unit_index, &each->site);
    }
}
