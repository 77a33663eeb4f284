#include "term/print.h"

#include "term/sort.h"

struct task {
    enum { TEXT, TERM, NODE, NAME, PATTERN, LETS } kind; /* a NODE is written out, if it is named */
    term_t term;
    const char *text;
};

struct printing {
    const struct term_printer *printer;
    const struct term_store *store;
    GString *out;
    GArray *tasks;
    GHashTable *shared;  /* from a scope to a GArray of the terms to bind at its start */
    GHashTable *numbers; /* of the variables and bound terms so far, from 1 */
};

static bool is_reserved(const char *name, size_t length)
{
    static const char *const words[] = {"_", "!", "as", "let", "exists", "forall", "match", "par"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strlen(words[i]) == length && memcmp(words[i], name, length) == 0)
            return true;
    return false;
}

static void print_text(const struct term_printer *printer, term_t text)
{
    g_string_append_len(printer->out, term_text(printer->store, text),
                        term_length(printer->store, text));
}

void term_print_name(const struct term_printer *printer, term_t text)
{
    const char *name = term_text(printer->store, text);
    size_t length = term_length(printer->store, text);
    bool simple = length && !g_ascii_isdigit(*name) && !is_reserved(name, length);
    for (size_t i = 0; simple && i < length; i++)
        simple = g_ascii_isalnum(name[i]) || strchr("~!@$%^&*_-+=<>.?/", name[i]);
    g_string_append(printer->out, simple ? "" : "|");
    print_text(printer, text);
    g_string_append(printer->out, simple ? "" : "|");
}

static void print_symbol(const struct term_printer *printer, uint32_t symbol)
{
    if (printer->symbol_numbers)
        g_string_append_printf(printer->out, "%%%u", printer->symbol_numbers[symbol]);
    else
        term_print_name(printer, term_symbol(printer->store, symbol)->name);
}

/* NOLINTNEXTLINE(misc-no-recursion): SORT_MAX_SIZE bounds it. */
void term_print_sort(const struct term_printer *printer, term_t sort)
{
    static const char *const names[OP_COUNT] = {[OP_SORT_BOOL] = "Bool",
                                                [OP_SORT_INT] = "Int",
                                                [OP_SORT_REAL] = "Real",
                                                [OP_SORT_STRING] = "String",
                                                [OP_SORT_REGEX] = "RegLan",
                                                [OP_SORT_ARRAY] = "Array",
                                                [OP_SORT_ROUNDING] = "RoundingMode"};
    const struct term *node = term_at(printer->store, sort);
    GString *out = g_string_append(printer->out, node->count ? "(" : "");
    if (names[node->op])
        g_string_append(out, names[node->op]);
    else if (node->op == OP_SORT_BITS)
        g_string_append_printf(out, "(_ BitVec %u)", node->index[0]);
    else if (node->op == OP_SORT_FLOAT)
        g_string_append_printf(out, "(_ FloatingPoint %u %u)", node->index[0], node->index[1]);
    else if (node->op == OP_SORT_OPAQUE)
        print_text(printer, node->index[0]);
    else
        print_symbol(printer, node->index[0]);
    for (uint32_t i = 0; i < node->count; i++) {
        g_string_append_c(out, ' ');
        term_print_sort(printer, term_operand(printer->store, sort, i));
    }
    g_string_append(out, node->count ? ")" : "");
}

static void print_magnitude(GString *out, mpz_srcptr number, const char *ending)
{
    g_autofree char *digits = mpz_get_str(g_malloc(mpz_sizeinbase(number, 10) + 2), 10, number);
    g_string_append(g_string_append(out, digits + (*digits == '-')), ending);
}

static void print_bits(GString *out, mpz_srcptr number, uint32_t from, uint32_t width)
{
    g_string_append(out, "#b");
    for (uint32_t bit = from + width; bit-- > from;)
        g_string_append_c(out, mpz_tstbit(number, bit) ? '1' : '0');
}

static void print_number(const struct term_store *store, term_t term, GString *out)
{
    enum { MAX_WRITTEN_BITS = 4096 };
    mpq_t view;
    const struct term *sort = term_at(store, term_sort(store, term));
    mpz_srcptr above = mpq_numref(term_real(store, term, view)), below = mpq_denref(view);
    if (sort->op == OP_SORT_FLOAT) {
        uint32_t fraction = sort->index[1] - 1;
        print_bits(g_string_append(out, "(fp "), above, fraction + sort->index[0], 1);
        print_bits(g_string_append_c(out, ' '), above, fraction, sort->index[0]);
        print_bits(g_string_append_c(out, ' '), above, 0, fraction);
        g_string_append_c(out, ')');
    } else if (sort->op == OP_SORT_BITS && sort->index[0] <= MAX_WRITTEN_BITS) {
        print_bits(out, above, 0, sort->index[0]);
    } else if (sort->op == OP_SORT_BITS) {
        print_magnitude(g_string_append(out, "(_ bv"), above, " ");
        g_string_append_printf(out, "%u)", sort->index[0]);
    } else {
        bool is_whole = mpz_cmp_ui(below, 1) == 0;
        g_string_append(out, mpz_sgn(above) < 0 ? "(- " : "");
        print_magnitude(g_string_append(out, is_whole ? "" : "(/ "), above,
                        sort->op == OP_SORT_REAL ? ".0" : "");
        if (!is_whole)
            print_magnitude(g_string_append_c(out, ' '), below, ".0)");
        g_string_append(out, mpz_sgn(above) < 0 ? ")" : "");
    }
}

static void print_string(const struct term_store *store, term_t term, GString *out)
{
    g_string_append_c(out, '"');
    for (uint32_t i = 0; i < term_length(store, term); i++) {
        uint32_t character = term_characters(store, term)[i];
        if (character < ' ' || character > '~' || character == '\\')
            g_string_append_printf(out, "\\u{%x}", character);
        else
            g_string_append_c(g_string_append(out, character == '"' ? "\"" : ""), (char)character);
    }
    g_string_append_c(out, '"');
}

static void print_head(const struct term_printer *printer, const struct term *node)
{
    GString *out = printer->out;
    const struct term_operator *known = &term_operators[node->op];
    bool qualified = node->op == OP_CONST_ARRAY ||
                     (node->op == OP_CONSTRUCT && term_at(printer->store, node->sort)->count);
    bool indexed = known->indices || node->op == OP_TEST || node->op == OP_AS_ARRAY;
    g_string_append(out, qualified ? "(as " : indexed ? "(_ " : "");
    g_string_append(out, node->op == OP_TEST ? "is " : node->op == OP_AS_ARRAY ? "as-array " : "");
    if (known->name)
        g_string_append(out, known->name);
    else if (node->op == OP_OPAQUE)
        print_text(printer, node->index[0]);
    else
        print_symbol(printer, node->index[0]);
    for (unsigned i = 0; i < known->indices; i++)
        g_string_append_printf(out, " %u", node->index[i]);
    if (qualified) {
        g_string_append_c(out, ' ');
        term_print_sort(printer, node->sort);
    }
    g_string_append(out, qualified || indexed ? ")" : "");
}

static void later(struct printing *p, struct task task)
{
    g_array_append_val(p->tasks, task);
}

static void later_text(struct printing *p, const char *text)
{
    later(p, (struct task){TEXT, .text = text});
}

static term_t alias_of(const struct printing *p, term_t term)
{
    GHashTable *aliases = p->printer->aliases;
    return aliases ? GPOINTER_TO_UINT(g_hash_table_lookup(aliases, GUINT_TO_POINTER(term))) : 0;
}

static void print_bound_name(struct printing *p, term_t term)
{
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(p->numbers, GUINT_TO_POINTER(term)));
    if (!number) {
        number = g_hash_table_size(p->numbers) + 1;
        g_hash_table_insert(p->numbers, GUINT_TO_POINTER(term), GUINT_TO_POINTER(number));
    }
    g_string_append_printf(p->out, "%s%u", p->printer->prefix ? p->printer->prefix : "x!",
                           number - 1);
}

static void print_variables(struct printing *p, term_t binder)
{
    for (uint32_t i = 0; i + 1 < term_at(p->store, binder)->count; i++) {
        term_t variable = term_operand(p->store, binder, i);
        g_string_append(p->out, i ? " (" : "(");
        print_bound_name(p, variable);
        g_string_append_c(p->out, ' ');
        term_print_sort(p->printer, term_sort(p->store, variable));
        g_string_append_c(p->out, ')');
    }
}

/* Puts the lets of a scope around the task that is given. */
static void later_in_scope(struct printing *p, term_t scope, struct task body)
{
    GArray *terms = g_hash_table_lookup(p->shared, GUINT_TO_POINTER(scope));
    for (guint i = 0; terms && i < terms->len; i++)
        later_text(p, ")");
    later(p, body);
    if (terms)
        g_array_sort(terms, term_stack_compare);
    for (guint i = terms ? terms->len : 0; i-- > 0;) {
        term_t term = g_array_index(terms, term_t, i);
        later_text(p, ")) ");
        later(p, (struct task){NODE, .term = term});
        later_text(p, " ");
        later(p, (struct task){NAME, .term = term});
        later_text(p, "(let ((");
    }
}

/* Solvers look for patterns right inside their quantifier, so the lets go inside those. */
static void later_annotated(struct printing *p, term_t annotated, term_t scope, bool in_pattern)
{
    later_text(p, ")");
    for (uint32_t i = term_at(p->store, annotated)->count; i-- > 1;) {
        later(p, (struct task){PATTERN, .term = term_operand(p->store, annotated, i)});
        later_text(p, " :pattern ");
    }
    struct task body = {in_pattern ? PATTERN : TERM, .term = term_operand(p->store, annotated, 0)};
    if (scope)
        later_in_scope(p, scope, body);
    else
        later(p, body);
    later_text(p, "(! ");
}

static void later_body(struct printing *p, term_t binder)
{
    term_t scope = term_operand(p->store, binder, 0), body = term_body(p->store, binder);
    if (term_op(p->store, body) == OP_PATTERNS && term_at(p->store, body)->scope == scope)
        later_annotated(p, body, scope, false);
    else
        later_in_scope(p, scope, (struct task){TERM, .term = body});
}

static void print_node(struct printing *p, term_t term, bool in_pattern)
{
    const struct term *node = term_at(p->store, term);
    if (node->op == OP_NUMBER || node->op == OP_RATIO) {
        print_number(p->store, term, p->out);
    } else if (node->op == OP_STRING) {
        print_string(p->store, term, p->out);
    } else if (node->op == OP_ELEMENT) {
        p->printer->element(p->printer, term);
    } else if (node->op == OP_VARIABLE) {
        print_bound_name(p, term);
    } else if (node->op == OP_PATTERNS) {
        later_annotated(p, term, TERM_NONE, in_pattern);
    } else if (node->op >= OP_FORALL && node->op <= OP_LAMBDA) {
        static const char *const openings[] = {"(forall (", "(exists (", "(lambda ("};
        g_string_append(p->out, openings[node->op - OP_FORALL]);
        print_variables(p, term);
        g_string_append(p->out, ") ");
        later_text(p, ")");
        if (in_pattern)
            later(p, (struct task){PATTERN, .term = term_body(p->store, term)});
        else
            later_body(p, term);
    } else {
        bool is_list =
            node->count || node->op == OP_LIST || node->op == OP_AND || node->op == OP_OR;
        g_string_append(p->out, is_list ? "(" : "");
        if (node->op != OP_LIST)
            print_head(p->printer, node);
        later_text(p, is_list ? ")" : "");
        for (uint32_t i = node->count; i-- > 0;) {
            later(p, (struct task){in_pattern ? PATTERN : TERM,
                                   .term = term_operand(p->store, term, i)});
            later_text(p, i || node->op != OP_LIST ? " " : "");
        }
    }
}

static void free_terms(void *terms)
{
    g_array_unref(terms);
}

static bool is_worth_binding(const struct term_store *store, term_t term)
{
    enum { LONG = 4 }; /* in limbs or characters */
    const struct term *node = term_at(store, term);
    if (node->op == OP_NUMBER || node->op == OP_STRING)
        return abs((int32_t)node->index[1]) > LONG;
    return node->count && node->op != OP_PATTERNS;
}

static void find_shared(struct printing *p, term_t root)
{
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    g_auto(term_stack_t) waiting = {0};
    for (term_push(&waiting, root); waiting.count;) {
        term_t term = waiting.items[--waiting.count];
        const struct term *node = term_at(p->store, term);
        bool may_bind = is_worth_binding(p->store, term);
        if ((!may_bind && node->op != OP_PATTERNS) || alias_of(p, term))
            continue;
        unsigned before = GPOINTER_TO_UINT(g_hash_table_lookup(uses, GUINT_TO_POINTER(term)));
        if (may_bind)
            g_hash_table_insert(uses, GUINT_TO_POINTER(term), GUINT_TO_POINTER(before + 1));
        uint32_t operands = node->op == OP_PATTERNS ? 1 : node->op == OP_RATIO ? 0 : node->count;
        for (uint32_t i = 0; !before && i < operands; i++)
            term_push(&waiting, term_operand(p->store, term, i));
        if (before != 1)
            continue;
        GArray *terms = g_hash_table_lookup(p->shared, GUINT_TO_POINTER(node->scope));
        if (!terms) {
            terms = g_array_new(FALSE, FALSE, sizeof(term_t));
            g_hash_table_insert(p->shared, GUINT_TO_POINTER(node->scope), terms);
        }
        g_array_append_val(terms, term);
    }
}

static void carry_out(struct printing *p, struct task task)
{
    bool may_be_named = task.kind == TERM || task.kind == PATTERN;
    if (task.kind == TEXT)
        g_string_append(p->out, task.text);
    else if (task.kind == LETS)
        later_body(p, task.term);
    else if (may_be_named && alias_of(p, task.term))
        term_print_name(p->printer, alias_of(p, task.term));
    else if (task.kind == NAME ||
             (task.kind == TERM && g_hash_table_contains(p->numbers, GUINT_TO_POINTER(task.term))))
        print_bound_name(p, task.term);
    else
        print_node(p, task.term, task.kind == PATTERN);
}

/* With `sort`, the text starts with the parameters and that sort. */
static size_t print(const struct term_printer *printer, term_t term, bool has_parameters,
                    term_t sort)
{
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(struct task));
    g_autoptr(GHashTable) shared = g_hash_table_new_full(NULL, NULL, NULL, free_terms);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    struct printing p = {printer, printer->store, printer->out, tasks, shared, numbers};
    if (sort) {
        g_string_append_c(p.out, '(');
        if (has_parameters)
            print_variables(&p, term);
        g_string_append(p.out, ") ");
        term_print_sort(printer, sort);
    }
    size_t body_at = p.out->len;
    g_string_append(p.out, sort ? " " : "");
    if (printer->prefix)
        find_shared(&p, term);
    later_in_scope(&p, TERM_NONE, (struct task){has_parameters ? LETS : TERM, .term = term});
    while (tasks->len && p.out->len <= printer->max_bytes) {
        struct task task = g_array_index(tasks, struct task, tasks->len - 1);
        g_array_set_size(tasks, tasks->len - 1);
        carry_out(&p, task);
    }
    return body_at;
}

void term_print(const struct term_printer *printer, term_t term)
{
    print(printer, term, false, TERM_NONE);
}

size_t term_print_definition(const struct term_printer *printer, bool has_parameters, term_t sort,
                             term_t body)
{
    return print(printer, body, has_parameters, sort);
}

void term_print_define_fun(const struct term_printer *printer, uint32_t symbol, term_t body)
{
    const struct term_symbol *defined = term_symbol(printer->store, symbol);
    g_string_append(printer->out, "(define-fun ");
    print_symbol(printer, symbol);
    g_string_append_c(printer->out, ' ');
    term_print_definition(printer, defined->arity, defined->sort, body);
    g_string_append(printer->out, ")\n");
}
