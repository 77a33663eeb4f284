#include "smt/terms/model_printer.h"

#include "smt/literal.h"
#include "term/print.h"
#include "term/theories.h"

/* These run on the event loop. */
enum { MAX_WORK = 5000000, MAX_BYTES = 16 << 20 };

struct showing {
    struct model_checker *checker;
    struct term_printer printer;
    const char *element_format;
    bool has_elements, has_arrays;

    /* For a script: */
    GHashTable *constants; /* the elements so far */
    GHashTable *declared;  /* from a sort to a GString of those elements' names */
    GString *declarations;
};

/* Whether the term means the same outside the model: it has only literals, variables, constructors
 * and the operators of SMT-LIB. */
static bool is_plain(struct showing *showing, term_t root)
{
    const struct term_store *store = showing->printer.store;
    if (!root || (term_at(store, root)->is_literal && !term_at(store, root)->count))
        return root;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_auto(term_stack_t) waiting = {0};
    for (term_push(&waiting, root); waiting.count;) {
        term_t term = waiting.items[--waiting.count];
        const struct term *node = term_at(store, term);
        if (node->op == OP_APPLY || node->op == OP_AS_ARRAY || node->op == OP_OPAQUE ||
            node->sort == SORT_REGEX || (node->op == OP_LAMBDA && term != root))
            return false;
        showing->has_arrays |= node->op == OP_CONST_ARRAY;
        if (node->count && g_hash_table_add(seen, GUINT_TO_POINTER(term)))
            for (uint32_t i = 0; i < node->count; i++)
                term_push(&waiting, term_operand(store, term, i));
    }
    return true;
}

/* Or none. */
static term_t plain_value(struct showing *showing, term_t term)
{
    struct evaluator *evaluator = &showing->checker->evaluator;
    term_t value = term_evaluate(evaluator, term);
    if (term_op(evaluator->store, value) == OP_STORE)
        value = array_tidied(evaluator, value);
    return term_op(evaluator->store, value) != OP_LAMBDA && is_plain(showing, value) ? value
                                                                                     : TERM_NONE;
}

/* The constant function that stands in for one that the model leaves out. */
static term_t default_function(struct evaluator *evaluator, struct term_symbol symbol)
{
    struct term_store *store = evaluator->store;
    term_t value = evaluator_default(evaluator, symbol.sort);
    value = evaluator->model->is_complete ? value : evaluator_guess(evaluator, value);
    evaluator->completed = true;
    g_auto(term_stack_t) parts = {0};
    model_make_parameters(store, symbol.domain, &parts);
    return value ? model_make_lambda(store, &parts, symbol.sort, value) : TERM_NONE;
}

/* A declared symbol's value or lambda, if that is plain. */
static term_t plain_meaning(struct showing *showing, uint32_t index)
{
    struct evaluator *evaluator = &showing->checker->evaluator;
    struct term_symbol symbol = *term_symbol(evaluator->store, index);
    if (!symbol.arity) {
        struct term constant = {.op = OP_APPLY, .sort = symbol.sort, .index[0] = index};
        return plain_value(showing, term_make(evaluator->store, constant, NULL));
    }
    term_t lambda = model_meaning(evaluator->model, index);
    lambda = lambda ? lambda : default_function(evaluator, symbol);
    return is_plain(showing, lambda) ? lambda : TERM_NONE;
}

/* The name that the caller knows an element by. The first time, the format makes one up. */
static term_t name_for_caller(struct showing *showing, term_t element)
{
    struct model_checker *checker = showing->checker;
    struct term_store *store = checker->evaluator.store;
    term_t name = GPOINTER_TO_UINT(g_hash_table_lookup(checker->shown, GUINT_TO_POINTER(element)));
    if (name)
        return name;
    term_t sort = term_sort(store, element);
    term_t sort_name = term_symbol(store, term_at(store, sort)->index[0])->name;
    g_autofree char *sort_text =
        g_strndup(term_text(store, sort_name), term_length(store, sort_name));
    g_autofree char *number = g_strdup_printf("%u", g_hash_table_size(checker->shown) + 1);
    g_autoptr(GString) text = g_string_new(NULL);
    smt_template_fill(showing->element_format, (const char *const[]){sort_text, number}, 2, text);
    name = term_make_text(store, text->str, text->len);
    g_hash_table_insert(checker->shown, GUINT_TO_POINTER(element), GUINT_TO_POINTER(name));
    g_hash_table_insert(checker->callers_elements, GUINT_TO_POINTER(name),
                        GUINT_TO_POINTER(element));
    return name;
}

struct element_style {
    struct showing *showing;
    bool keeps_names, qualified;
};

static void print_element(const struct term_printer *printer, term_t element)
{
    const struct element_style *style = printer->data;
    term_t own = term_at(printer->store, element)->index[0];
    style->showing->has_elements = true;
    g_string_append(printer->out, style->qualified ? "(as " : "");
    term_print_name(printer,
                    style->keeps_names && own ? own : name_for_caller(style->showing, element));
    if (!style->qualified)
        return;
    g_string_append_c(printer->out, ' ');
    term_print_sort(printer, term_sort(printer->store, element));
    g_string_append_c(printer->out, ')');
}

/* The terms themselves are left out, since smt/format.h writes them as the caller did. */
static bool print_values(struct showing *showing, const struct smt_command *query,
                         GHashTable *elements, bool *names_elements)
{
    struct term_reader *reader = &showing->checker->statements.reader;
    GString *out = showing->printer.out;
    g_autofree char *text = g_strndup(query->text, query->length);
    reader_start(reader, text, query->length);
    reader->elements = elements;
    reader->elements_read = 0;
    reader_expect(reader, SMT_OPEN);
    reader_expect(reader, SMT_SYMBOL);
    reader_expect(reader, SMT_OPEN);
    reader->failed |= reader_sees(reader, SMT_CLOSE);
    while (!reader_closes(reader)) {
        unsigned opaque = reader->opaque;
        term_t term = reader_term(reader, reader_next(reader));
        /* What is opaque may be an error, even where its value does not matter. */
        term_t value = reader->opaque == opaque ? plain_value(showing, term) : TERM_NONE;
        reader->failed |= !value;
        g_string_append(out, "(_ ");
        if (value)
            term_print(&showing->printer, value);
        g_string_append_c(out, ')');
    }
    reader_expect(reader, SMT_CLOSE);
    *names_elements = reader->elements_read > 0;
    reader->elements = NULL;
    return !reader->failed;
}

/* After reset-assertions, a name may have been declared again. */
static bool is_live(const struct term_reader *reader, uint32_t symbol)
{
    term_t name = term_symbol(&reader->store, symbol)->name;
    struct smt_token token = {SMT_SYMBOL, .length = term_length(&reader->store, name)};
    uint32_t index = smt_symbols_find(&reader->names, term_text(&reader->store, name), token);
    return reader->meanings[index].symbol == symbol;
}

static bool print_model(struct showing *showing, bool *has_functions)
{
    const struct statements *statements = &showing->checker->statements;
    for (size_t i = 0; i < statements->all->len; i++) {
        const struct statement *statement = statements_at(statements, i);
        if (statement->kind != SMT_DECLARE_FUN || !is_live(&statements->reader, statement->symbol))
            continue;
        term_t meaning = plain_meaning(showing, statement->symbol);
        if (!meaning)
            return false;
        *has_functions |= term_symbol(showing->printer.store, statement->symbol)->arity > 0;
        term_print_define_fun(&showing->printer, statement->symbol, meaning);
    }
    return true;
}

static bool is_qualified(const struct smt_state *state)
{
    return g_str_equal(state->format.elements, "qualified") ||
           (state->command->kind == SMT_GET_MODEL &&
            g_str_equal(state->format.elements, "qualified-in-models"));
}

static bool print_renamed(const struct smt_tokens *tokens, size_t at, const void *data,
                          GString *out)
{
    const struct term_printer *printer = data;
    struct model_checker *checker = ((struct element_style *)printer->data)->showing->checker;
    bool is_as = smt_tokens_is_list(tokens, at) && smt_tokens_is(tokens, at + 1, "as");
    struct smt_token token = tokens->items[is_as ? at + 2 : at].token;
    if (token.kind != SMT_SYMBOL)
        return false;
    term_t name =
        term_make_text(checker->evaluator.store, tokens->text + token.start, token.length);
    term_t element =
        GPOINTER_TO_UINT(g_hash_table_lookup(checker->elements, GUINT_TO_POINTER(name)));
    g_assert(out == printer->out);
    if (element)
        print_element(printer, element);
    return element;
}

char *model_rename_elements(struct model_checker *checker, const struct smt_state *state,
                            const char *reply)
{
    struct smt_tokens tokens = {0};
    GString *out = g_string_new(NULL);
    struct showing showing = {checker, .element_format = state->format.element};
    struct element_style style = {&showing, .qualified = is_qualified(state)};
    struct term_printer printer = {checker->evaluator.store, out, .data = &style};
    if (g_hash_table_size(checker->elements) && smt_tokens_read(&tokens, reply))
        smt_tokens_print(&tokens, 0, print_renamed, &printer, out);
    else
        g_string_append(out, reply);
    smt_tokens_done(&tokens);
    return g_string_free(out, FALSE);
}

bool model_print_reply(struct model_checker *checker, const struct smt_state *state,
                       bool in_solvers_names, struct model_reply *reply)
{
    struct evaluator *evaluator = &checker->evaluator;
    model_checker_catch_up(checker, state);
    if (!checker->has_model || checker->statements.not_understood)
        return false;
    evaluator_allow(evaluator, MAX_WORK, MAX_BYTES);
    bool is_model = state->command->kind == SMT_GET_MODEL;
    struct showing showing = {checker, .element_format = state->format.element};
    struct element_style style = {&showing, in_solvers_names, is_qualified(state)};
    showing.printer = (struct term_printer){evaluator->store, reply->text, MAX_BYTES,
                                            .element = print_element, .data = &style};
    g_string_append_c(reply->text, '(');
    bool told = is_model
                    ? print_model(&showing, &reply->has_functions)
                    : print_values(&showing, state->command,
                                   in_solvers_names ? checker->elements : checker->callers_elements,
                                   &reply->names_elements);
    g_string_append_c(reply->text, ')');
    reply->has_elements = showing.has_elements;
    reply->has_arrays = showing.has_arrays;
    reply->guessed = evaluator->guessed || evaluator->completed;
    return told && reply->text->len <= MAX_BYTES;
}

static void print_numbered_element(const struct term_printer *printer, term_t element)
{
    g_string_append_printf(printer->out, "(as @%u ", element);
    term_print_sort(printer, term_sort(printer->store, element));
    g_string_append_c(printer->out, ')');
}

char *model_to_canonical(struct model_checker *checker, const struct term_stack *symbols)
{
    struct term_store *store = checker->evaluator.store;
    g_autofree uint32_t *numbers = g_new0(uint32_t, store->symbols->len);
    for (uint32_t number = 1; number < symbols->count; number++)
        numbers[symbols->items[number]] = number;
    g_autoptr(GString) out = g_string_new("(");
    struct showing showing = {checker, .printer = {store, out, MAX_BYTES, .symbol_numbers = numbers,
                                                   .element = print_numbered_element}};
    evaluator_allow(&checker->evaluator, MAX_WORK, MAX_BYTES);
    for (uint32_t number = 1; number < symbols->count; number++) {
        if (term_symbol(store, symbols->items[number])->kind != SYMBOL_DECLARED)
            continue;
        term_t meaning = plain_meaning(&showing, symbols->items[number]);
        if (!meaning || out->len > MAX_BYTES)
            return NULL;
        term_print_define_fun(&showing.printer, symbols->items[number], meaning);
    }
    return out->len > MAX_BYTES ? NULL : g_strconcat(out->str, ")", NULL);
}

char *model_from_canonical(const struct model_checker *checker, const struct term_stack *symbols,
                           const char *model)
{
    const struct term_store *store = checker->evaluator.store;
    struct term_printer printer = {store, .out = g_string_new(NULL)};
    g_autofree char *text = g_strdup(model);
    struct smt_lexer lexer = smt_lexer_at(text, (uint32_t)strlen(text), 0, 1);
    uint32_t copied = 0;
    for (struct smt_token token; (token = smt_lexer_next(&lexer)).kind < SMT_END;) {
        bool is_numbered = token.kind == SMT_SYMBOL && text[token.start] == '%';
        uint64_t number = is_numbered ? g_ascii_strtoull(text + token.start + 1, NULL, 10) : 0;
        if (!number || number >= symbols->count)
            continue;
        g_string_append_len(printer.out, text + copied, token.start - copied);
        term_print_name(&printer, term_symbol(store, symbols->items[number])->name);
        copied = token.start + token.length;
    }
    return g_string_free(g_string_append(printer.out, text + copied), FALSE);
}

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

/* In a script, an element is a new constant that differs from the others of its sort. */
static void print_constant(const struct term_printer *printer, term_t element)
{
    struct showing *showing = printer->data;
    g_autofree char *name = g_strdup_printf("%se%u", printer->prefix, element);
    g_string_append(printer->out, name);
    if (!g_hash_table_add(showing->constants, GUINT_TO_POINTER(element)))
        return;
    term_t sort = term_sort(printer->store, element);
    struct term_printer ahead = {printer->store, .out = showing->declarations};
    g_string_append_printf(ahead.out, "(declare-const %s ", name);
    term_print_sort(&ahead, sort);
    g_string_append(ahead.out, ")\n");
    GString *others = g_hash_table_lookup(showing->declared, GUINT_TO_POINTER(sort));
    if (others)
        g_string_append_printf(others, " %s", name);
    else
        g_hash_table_insert(showing->declared, GUINT_TO_POINTER(sort), g_string_new(name));
}

static void assert_distinct(void *sort, void *names, void *out)
{
    (void)sort;
    if (strchr(((GString *)names)->str, ' '))
        g_string_append_printf(out, "(assert (distinct %s))\n", ((GString *)names)->str);
}

/* The other commands keep their own text, so that a fault of the reader's cannot change them. */
static void print_entries(struct showing *showing, const struct smt_stack *stack, GString *script)
{
    const struct statements *statements = &showing->checker->statements;
    size_t next = 0;
    for (size_t i = 0;
         i < showing->checker->cursor.entries && script->len <= showing->printer.max_bytes; i++) {
        struct smt_entry entry = g_array_index(stack->entries, struct smt_entry, i);
        term_t meaning = TERM_NONE;
        if (entry.kind == SMT_DECLARE_FUN || entry.kind == SMT_DECLARE_CONST) {
            while (statements_at(statements, next++)->kind != SMT_DECLARE_FUN)
                continue;
            meaning = plain_meaning(showing, statements_at(statements, next - 1)->symbol);
        }
        if (meaning) {
            g_string_truncate(showing->printer.out, 0);
            term_print_define_fun(&showing->printer, statements_at(statements, next - 1)->symbol,
                                  meaning);
            g_string_append(script, showing->printer.out->str);
        } else if (!entry.defines_negative) {
            g_string_append_len(script, stack->text->str + entry.start, entry.length);
            g_string_append_c(script, '\n');
        }
    }
}

GString *model_print_script(struct model_checker *checker, const struct smt_state *state,
                            const struct smt_command *check, size_t max_bytes)
{
    if (checker->statements.not_understood || state->stack.text->len > max_bytes)
        return NULL;
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) definition = g_string_new(NULL);
    g_autoptr(GHashTable) declared = g_hash_table_new_full(NULL, NULL, NULL, free_text);
    g_autoptr(GHashTable) constants = g_hash_table_new(NULL, NULL);
    g_autofree char *prefix = statements_fresh_prefix(&checker->statements);
    struct showing showing = {checker, .declared = declared, .constants = constants,
                              .declarations = script};
    showing.printer =
        (struct term_printer){checker->evaluator.store,  definition,      max_bytes, prefix,
                              .element = print_constant, .data = &showing};
    evaluator_allow(&checker->evaluator, MAX_WORK, MAX_BYTES);
    print_entries(&showing, &state->stack, script);
    g_hash_table_foreach(declared, assert_distinct, script);
    g_string_append(script, check->text);

    /* Constant arrays are in no standard logic. */
    if (*state->declared_logic) {
        g_autofree char *logic =
            g_strdup_printf("(set-logic %s)\n", showing.has_arrays ? "ALL" : state->declared_logic);
        g_string_prepend(script, logic);
    }
    return script->len <= max_bytes ? g_steal_pointer(&script) : NULL;
}
