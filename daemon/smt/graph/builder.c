#include "smt/graph/builder.h"

#include "base/clock.h"
#include "smt/graph/rewriting.h"
#include "smt/graph/term_reader.h"
#include "smt/state.h"

GString *graph_source(const struct smt_state *state)
{
    const struct smt_command *check = state->command;
    bool assumes = check && check->kind == SMT_CHECK_SAT_ASSUMING;
    size_t length = state->stack.text->len + (assumes ? check->length : 0);
    if (length > GRAPH_MAX_TEXT_BYTES)
        return NULL;
    GString *source = g_string_sized_new(length + 2 * SMT_MAX_LOGIC);
    g_string_printf(source, "(set-logic |%s|)", state->declared_logic);
    g_string_append_len(source, state->stack.text->str, (gssize)state->stack.text->len);
    return assumes ? g_string_append_len(source, check->text, check->length) : source;
}

/* In a logic with reals and no integers, a numeral is a real. */
static void read_logic(struct term_reader *reader)
{
    struct smt_token token = reader_next(reader);
    g_autofree char *logic = g_strndup(reader->lexer.text + token.start, token.length);
    if ((g_str_has_suffix(logic, "RA") && !g_str_has_suffix(logic, "IRA")) ||
        g_str_has_suffix(logic, "RDL"))
        reader->numeral_sort = SORT_REAL;
}

static void set_meaning(struct term_reader *reader, uint32_t name, struct meaning meaning)
{
    meaning.as_sort = reader_meaning(reader, name)->as_sort;
    *reader_meaning(reader, name) = meaning;
}

/* A recursive definition counts as a declaration. */
static void read_declaration(struct term_reader *reader, bool has_list)
{
    uint32_t name = reader_name(reader, reader_next(reader));
    bool has_arguments = false;
    if (has_list) {
        reader_expect(reader, SMT_OPEN);
        struct smt_token first = reader_next(reader);
        has_arguments = first.kind != SMT_CLOSE;
        for (int open = has_arguments + (first.kind == SMT_OPEN); open > 0; open--)
            reader_skip_rest(reader);
    }
    uint8_t sort = reader_sort(reader);
    set_meaning(reader, name,
                has_arguments
                    ? (struct meaning){MEANS_FUNCTION, .sort = sort}
                    : (struct meaning){MEANS_TERM, .term = reader_symbol_term(reader, name, sort)});
}

static void read_definition(struct term_reader *reader, bool has_list)
{
    uint32_t name = reader_name(reader, reader_next(reader));
    struct meaning meaning = {0};
    if (has_list)
        reader_bind_list(reader, true);
    meaning.arity = reader->shadowed->len;
    meaning.kind = meaning.arity ? MEANS_DEFINITION : MEANS_TERM;
    meaning.sort = reader_sort(reader);
    meaning.term = reader_term(reader, reader_next(reader));
    reader_unbind(reader, 0);
    set_meaning(reader, name, meaning);
}

static void read_sort_definition(struct term_reader *reader)
{
    uint32_t name = reader_name(reader, reader_next(reader));
    reader_expect(reader, SMT_OPEN);
    reader_skip_rest(reader);
    uint8_t sort = reader_sort(reader);
    reader_meaning(reader, name)->as_sort = sort;
}

/* Every new name in it is a constructor, a selector or a sort, and the sort right after one is its
 * result's. This reads the command's close too. */
static void read_datatypes(struct term_reader *reader)
{
    uint32_t last = 0;
    for (size_t depth = 1, before = 1; depth && !reader->failed;) {
        bool at_head = depth > before;
        before = depth;
        struct smt_token token = reader_next(reader);
        depth = depth + (token.kind == SMT_OPEN) - (token.kind == SMT_CLOSE);
        reader->failed |= token.kind >= SMT_END;
        uint32_t name = token.kind == SMT_SYMBOL ? reader_name(reader, token) : 0;
        reader_meaning(reader, last)->sort = reader_meaning(reader, name)->as_sort;
        bool is_new = name >= smt_word_count || (at_head && smt_words[name].form != SMT_FORM_SORT &&
                                                 smt_words[name].form != SMT_FORM_INDEXED);
        last = is_new && !reader_meaning(reader, name)->kind ? name : 0;
        if (last)
            reader_meaning(reader, last)->kind = MEANS_DATATYPE;
    }
}

/* After its opening parenthesis. */
static void read_command(struct term_reader *reader, struct pile *assertions)
{
    struct smt_token token = reader_next(reader);
    enum smt_command_kind kind = smt_command_find(reader->lexer.text + token.start, token.length);
    if (kind == SMT_DECLARE_DATATYPE || kind == SMT_DECLARE_DATATYPES) {
        read_datatypes(reader);
        return;
    }
    if (kind == SMT_ASSERT) {
        pile_push(assertions, reader_term(reader, reader_next(reader)));
    } else if (kind == SMT_CHECK_SAT_ASSUMING) {
        reader_expect(reader, SMT_OPEN);
        while (!reader->failed && (token = reader_next(reader)).kind != SMT_CLOSE)
            pile_push(assertions, reader_term(reader, token));
    } else if (kind == SMT_DECLARE_FUN || kind == SMT_DECLARE_CONST || kind == SMT_DEFINE_FUN_REC) {
        read_declaration(reader, kind != SMT_DECLARE_CONST);
    } else if (kind == SMT_DEFINE_FUN || kind == SMT_DEFINE_CONST) {
        read_definition(reader, kind == SMT_DEFINE_FUN);
    } else if (kind == SMT_DEFINE_FUNS_REC) {
        reader_expect(reader, SMT_OPEN);
        while (reader_next(reader).kind == SMT_OPEN) {
            read_declaration(reader, true);
            reader_skip_rest(reader);
        }
    } else if (kind == SMT_DEFINE_SORT) {
        read_sort_definition(reader);
    } else if (kind == SMT_SET_LOGIC) {
        read_logic(reader);
    }
    reader_skip_rest(reader);
}

struct graph *graph_build(GString *source)
{
    if (!source)
        return NULL;
    struct term_reader reader;
    struct pile assertions = {0};
    term_reader_init(&reader, source);
    while (reader_next(&reader).kind == SMT_OPEN)
        read_command(&reader, &assertions);
    uint32_t root = rewrite_conjunction(&reader.terms, assertions.items, assertions.count);
    struct graph *graph = reader.failed ? NULL : terms_graph(&reader.terms, root);
    g_free(assertions.items);
    term_reader_done(&reader);
    return graph;
}

struct graph *graph_of_state(const struct smt_state *state, double *seconds)
{
    double started_s = clock_now_s();
    g_autoptr(GString) source = graph_source(state);
    struct graph *graph = graph_build(source);
    *seconds = clock_now_s() - started_s;
    return graph;
}
