#include "smt/terms/statements.h"

#include "term/print.h"

char *statements_fresh_prefix(const struct statements *statements)
{
    const struct term_store *store = &statements->reader.store;
    size_t longest = 0;
    for (uint32_t symbol = 1; symbol < store->symbols->len; symbol++) {
        term_t name = term_symbol(store, symbol)->name;
        size_t marks = 0;
        while (marks < term_length(store, name) && term_text(store, name)[marks] == '?')
            marks++;
        longest = MAX(longest, marks);
    }
    return g_strnfill(longest + 1, '?');
}

static void print_declaration(const struct term_printer *printer, const struct term_symbol *symbol)
{
    g_string_append(printer->out, "(declare-fun ");
    term_print_name(printer, symbol->name);
    g_string_append(printer->out, " (");
    for (uint32_t i = 0; i < symbol->arity; i++) {
        g_string_append(printer->out, i ? " " : "");
        term_print_sort(printer, term_operand(printer->store, symbol->domain, i));
    }
    g_string_append(printer->out, ") ");
    term_print_sort(printer, symbol->sort);
}

static void print_definition(const struct term_printer *printer, uint32_t index)
{
    const struct term_symbol *symbol = term_symbol(printer->store, index);
    term_print_define_fun(printer, index, symbol->body);
    const struct term *body = term_at(printer->store, symbol->body);
    if (!symbol->arity && body->count && body->sort)
        g_hash_table_insert(printer->aliases, GUINT_TO_POINTER(symbol->body),
                            GUINT_TO_POINTER(symbol->name));
}

/* The signatures go in one list, and the bodies in another. */
static void print_recursive(const struct term_printer *printer, const struct statement *statement)
{
    GString *out = g_string_append(printer->out, "(define-funs-rec (");
    g_autoptr(GString) bodies = g_string_new(NULL);
    for (uint32_t i = 0; i < statement->symbols && bodies->len <= printer->max_bytes; i++) {
        const struct term_symbol *symbol = term_symbol(printer->store, statement->symbol + i);
        g_string_append_c(out, '(');
        term_print_name(printer, symbol->name);
        g_string_append_c(out, ' ');
        size_t body_at = term_print_definition(printer, symbol->arity, symbol->sort, symbol->body);
        g_string_append(bodies, out->str + body_at);
        g_string_append_c(g_string_truncate(out, body_at), ')');
    }
    g_string_append_printf(out, ") (%s)", bodies->str);
}

bool statements_print(const struct statements *statements, size_t max_bytes, GString *out)
{
    const struct term_store *store = &statements->reader.store;
    g_autofree char *prefix = statements_fresh_prefix(statements);
    g_autoptr(GHashTable) aliases = g_hash_table_new(NULL, NULL);
    struct term_printer printer = {store, out, max_bytes, prefix, .aliases = aliases};
    for (size_t i = 0; i < statements->all->len && out->len <= max_bytes; i++) {
        const struct statement *statement = statements_at(statements, i);
        if (statement->kind == SMT_DECLARE_FUN) {
            print_declaration(&printer, term_symbol(store, statement->symbol));
        } else if (statement->kind == SMT_DEFINE_FUN) {
            print_definition(&printer, statement->symbol);
            continue;
        } else if (statement->kind == SMT_DEFINE_FUNS_REC) {
            print_recursive(&printer, statement);
        } else if (statement->kind == SMT_ASSERT) {
            g_string_append(out, "(assert ");
            term_print(&printer, statement->term);
        } else {
            g_string_append_len(out, term_text(store, statement->term),
                                term_length(store, statement->term));
            g_string_append_c(out, '\n');
            continue;
        }
        g_string_append(out, ")\n");
    }
    return out->len <= max_bytes;
}
