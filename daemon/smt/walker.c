#include "smt/walker.h"

#include <glib.h>
#include <math.h>

/* What an item of a list is, given where it stands. */
enum role {
    LAST, /* ends a shape: the role before it repeats */
    SKIP,
    TERM,
    HEAD,
    TERMS,
    SORT,
    SORTS,
    NAME,
    INDEXED,
    INDEX,
    BINDINGS,
    BINDING,
    VARIABLES,
    VARIABLE,
    SIGNATURES,
    SIGNATURE,
    ATTRIBUTE,
    CASES,
    CASE,
    DECLARATIONS, /* any nesting of new names and sorts, as in a datatype */
    COMMAND,
    ROLE_COUNT,
};

#define SHAPE(...) ((const uint8_t[]){__VA_ARGS__, LAST})

static const uint8_t *const skipped = SHAPE(SKIP);
static const uint8_t *const terms = SHAPE(TERM);

/* The roles of the items of a list that has a role itself. */
static const uint8_t *const list_shapes[ROLE_COUNT] = {
    [TERM] = SHAPE(HEAD, TERM),
    [HEAD] = SHAPE(HEAD, TERM),
    [TERMS] = SHAPE(TERM),
    [SORT] = SHAPE(SORT),
    [SORTS] = SHAPE(SORT),
    [BINDINGS] = SHAPE(BINDING),
    [BINDING] = SHAPE(NAME, TERM),
    [VARIABLES] = SHAPE(VARIABLE),
    [VARIABLE] = SHAPE(NAME, SORT),
    [SIGNATURES] = SHAPE(SIGNATURE),
    [SIGNATURE] = SHAPE(NAME, VARIABLES, SORT),
    [CASES] = SHAPE(CASE),
    [CASE] = SHAPE(DECLARATIONS, TERM),
    [DECLARATIONS] = SHAPE(DECLARATIONS),
};

/* The roles of what follows a word that heads a list. */
static const uint8_t *const form_shapes[] = {
    [SMT_FORM_LET] = SHAPE(BINDINGS, TERM),    [SMT_FORM_BINDER] = SHAPE(VARIABLES, TERM),
    [SMT_FORM_MATCH] = SHAPE(TERM, CASES),     [SMT_FORM_ANNOTATION] = SHAPE(TERM, ATTRIBUTE),
    [SMT_FORM_INDEXED] = SHAPE(INDEXED, INDEX), [SMT_FORM_QUALIFIED] = SHAPE(TERM, SORT),
};

static const uint8_t *const command_shapes[SMT_COMMAND_COUNT] = {
    [SMT_ASSERT] = SHAPE(TERM),
    [SMT_DECLARE_FUN] = SHAPE(NAME, SORTS, SORT),
    [SMT_DECLARE_CONST] = SHAPE(NAME, SORT),
    [SMT_DEFINE_FUN] = SHAPE(NAME, VARIABLES, SORT, TERM),
    [SMT_DEFINE_FUN_REC] = SHAPE(NAME, VARIABLES, SORT, TERM),
    [SMT_DEFINE_FUNS_REC] = SHAPE(SIGNATURES, TERMS),
    [SMT_DEFINE_CONST] = SHAPE(NAME, SORT, TERM),
    [SMT_CHECK_SAT] = SHAPE(TERM),
    [SMT_CHECK_SAT_ASSUMING] = SHAPE(TERMS),
    [SMT_DECLARE_SORT] = SHAPE(NAME, SKIP),
    [SMT_DEFINE_SORT] = SHAPE(NAME, DECLARATIONS, SORT),
    [SMT_DECLARE_DATATYPE] = SHAPE(DECLARATIONS),
    [SMT_DECLARE_DATATYPES] = SHAPE(DECLARATIONS),
    [SMT_OWN_COMMAND] = SHAPE(TERM),
};

struct smt_frame {
    const uint8_t *shape;     /* the roles still to come */
    struct smt_extent extent; /* of its terms together */
    uint32_t terms;
    uint32_t factors; /* terms that are not constant */
    uint32_t items;   /* sorts or variables in it, or in its list of them */
    uint32_t name;    /* the symbol that it binds or applies */
    uint16_t word;
    uint8_t role;
    bool variable_divisor;
};

#define MAX_EXTENT 1e30f /* unfolding can double a term at each step */

static const struct smt_extent constant_leaf = {.size = 1};
static const struct smt_extent variable_leaf = {.size = 1, .degree = 1};

void smt_walker_init(struct smt_walker *walker)
{
    *walker = (struct smt_walker){0};
    smt_symbols_init(&walker->symbols);
}

void smt_walker_done(struct smt_walker *walker)
{
    g_clear_pointer(&walker->frames, g_free);
    smt_symbols_done(&walker->symbols);
}

static inline struct smt_frame *top(struct smt_walker *walker)
{
    return &walker->frames[walker->depth - 1];
}

static inline enum role next_role(struct smt_frame *frame)
{
    enum role role = frame->shape[0];
    frame->shape += frame->shape[1] != LAST;
    return role;
}

static inline void push(struct smt_walker *walker, enum role role, const uint8_t *shape)
{
    if (G_UNLIKELY(walker->depth == walker->capacity)) {
        walker->capacity = walker->capacity * 2 + 64;
        walker->frames = g_renew(struct smt_frame, walker->frames, walker->capacity);
    }
    walker->frames[walker->depth++] =
        (struct smt_frame){.shape = shape ? shape : skipped, .role = (uint8_t)role};
}

void smt_walker_begin(struct smt_walker *walker, enum smt_command_kind command)
{
    walker->command = command;
    walker->tally.commands[command]++;
    push(walker, COMMAND, command_shapes[command]);
}

void smt_walker_open(struct smt_walker *walker)
{
    enum role role = next_role(top(walker));
    push(walker, role, list_shapes[role]);
    if (role == TERM)
        walker->tally.max_nesting = MAX(walker->tally.max_nesting, walker->depth - 1);
}

static inline void add_term(struct smt_frame *frame, struct smt_extent term)
{
    bool product = smt_words[frame->word].form == SMT_FORM_PRODUCT;
    frame->extent.depth = MAX(frame->extent.depth, term.depth);
    frame->extent.size += term.size;
    frame->extent.degree =
        product ? frame->extent.degree + term.degree : MAX(frame->extent.degree, term.degree);
    frame->variable_divisor |= frame->terms > 0 && term.degree > 0;
    frame->factors += term.degree > 0;
    frame->terms++;
}

static inline struct smt_extent symbol_term(struct smt_tally *tally, struct smt_symbol *symbol)
{
    switch (symbol->binding) {
    case SMT_DEFINED:
        tally->shared_uses++;
        return symbol->extent;
    case SMT_DECLARED:
        tally->variable_uses++;
        symbol->uses++;
        tally->max_variable_uses = MAX(tally->max_variable_uses, symbol->uses);
        return variable_leaf;
    case SMT_PARAMETER:
        tally->parameter_uses++;
        return variable_leaf;
    default:
        tally->words[symbol->word]++;
        tally->undeclared += !symbol->word;
        return symbol->word ? constant_leaf : variable_leaf;
    }
}

static inline void tally_literal(struct smt_tally *tally, const char *text, struct smt_token token)
{
    text += token.start;
    if (token.kind == SMT_NUMBER) {
        bool decimal = token.length > 2 && memchr(text, '.', token.length);
        smt_spread_add(decimal ? &tally->decimal_digits : &tally->numeral_digits, token.length);
        tally->zeros_and_ones += token.length == 1 && *text <= '1';
    } else if (token.kind == SMT_BITS) {
        tally->bit_literals++;
    } else if (token.kind == SMT_STRING) {
        smt_spread_add(&tally->string_length, token.length - 2);
    }
}

/* A word at the head of a list counts even where the script has declared that name too: the rules
 * of trust must not miss an operator. */
static inline void take_head(struct smt_walker *walker, struct smt_frame *frame, uint32_t name)
{
    const struct smt_symbol *symbol = &walker->symbols.items[name];
    struct smt_tally *tally = &walker->tally;
    frame->word = symbol->word;
    frame->name = name;
    if (!symbol->word) {
        tally->shared_uses += symbol->binding == SMT_DEFINED;
        tally->calls += symbol->binding == SMT_DECLARED;
        tally->undeclared += symbol->binding == SMT_UNBOUND;
        return;
    }
    tally->words[symbol->word]++;
    enum smt_form form = smt_words[symbol->word].form;
    frame->shape = form_shapes[form] ? form_shapes[form] : terms;
    if (form == SMT_FORM_BINDER) {
        walker->quantifier_nesting++;
        tally->max_quantifier_nesting =
            MAX(tally->max_quantifier_nesting, walker->quantifier_nesting);
    }
}

static void take_sort(struct smt_walker *walker, struct smt_frame *frame, enum role role,
                      struct smt_symbol *symbol)
{
    enum smt_form form = smt_words[symbol->word].form;
    frame->items += frame->role == SORTS;
    if (form == SMT_FORM_INDEXED)
        frame->shape = form_shapes[form];
    else if (symbol->binding != SMT_UNBOUND)
        return;
    else if (form == SMT_FORM_SORT)
        walker->tally.words[symbol->word]++;
    else if (role == DECLARATIONS)
        symbol->binding = SMT_DECLARED;
    else
        walker->tally.undeclared++;
}

static void take_indexed(struct smt_walker *walker, struct smt_frame *frame, const char *text,
                         struct smt_token token)
{
    const char *name = text + token.start;
    if (token.length > 2 && name[0] == 'b' && name[1] == 'v' && g_ascii_isdigit(name[2])) {
        walker->tally.bit_literals++;
        return;
    }
    uint32_t symbol = smt_symbols_intern(&walker->symbols, text, token);
    uint16_t word = walker->symbols.items[symbol].word;
    walker->tally.words[word]++;
    walker->tally.undeclared += !word;
    if (smt_words[word].form == SMT_FORM_SORT)
        frame->word = word;
}

static void take_index(struct smt_tally *tally, const struct smt_frame *frame, const char *digits)
{
    const struct smt_word *sort = &smt_words[frame->word];
    if (sort->form != SMT_FORM_SORT)
        return;
    uint64_t width = g_ascii_strtoull(digits, NULL, 10);
    smt_spread_add(sort->theory == SMT_FLOATS ? &tally->float_width : &tally->bit_width,
                   (double)width);
}

static void take_attribute(struct smt_walker *walker, const char *text, struct smt_token token)
{
    static const char pattern[] = ":pattern";
    if (token.kind == SMT_KEYWORD) {
        walker->tally.patterns += token.length == strlen(pattern) &&
                                  memcmp(text + token.start, pattern, token.length) == 0;
    } else if (token.kind == SMT_SYMBOL) { /* as after :named */
        uint32_t name = smt_symbols_intern(&walker->symbols, text, token);
        struct smt_symbol *symbol = &walker->symbols.items[name];
        if (symbol->binding == SMT_UNBOUND && !symbol->word)
            symbol->binding = SMT_DECLARED;
    }
}

void smt_walker_atom(struct smt_walker *walker, const char *text, struct smt_token token)
{
    struct smt_frame *frame = top(walker);
    enum role role = next_role(frame);
    if (role == SKIP)
        return;
    if (role == ATTRIBUTE) {
        take_attribute(walker, text, token);
    } else if (token.kind != SMT_SYMBOL) {
        if (role == TERM) {
            tally_literal(&walker->tally, text, token);
            add_term(frame, constant_leaf);
        } else if (role == INDEX && token.kind == SMT_NUMBER) {
            take_index(&walker->tally, frame, text + token.start);
        }
    } else if (role == INDEXED) {
        take_indexed(walker, frame, text, token);
    } else {
        uint32_t name = smt_symbols_intern(&walker->symbols, text, token);
        if (role == TERM)
            add_term(frame, symbol_term(&walker->tally, &walker->symbols.items[name]));
        else if (role == HEAD)
            take_head(walker, frame, name);
        else if (role == NAME)
            frame->name = name;
        else if (role == SORT || role == DECLARATIONS)
            take_sort(walker, frame, role, &walker->symbols.items[name]);
    }
}

static inline struct smt_extent close_term(struct smt_walker *walker, const struct smt_frame *frame)
{
    struct smt_tally *tally = &walker->tally;
    struct smt_extent extent = frame->extent;
    switch (smt_words[frame->word].form) {
    case SMT_FORM_LET:
    case SMT_FORM_ANNOTATION:
    case SMT_FORM_QUALIFIED:
        return extent;
    case SMT_FORM_INDEXED:
        return constant_leaf;
    case SMT_FORM_BINDER:
        walker->quantifier_nesting--;
        smt_spread_add(&tally->quantified_variables, frame->items);
        break;
    case SMT_FORM_CONNECTIVE:
        smt_spread_add(&tally->connective_arity, frame->terms);
        break;
    case SMT_FORM_SUM:
        if (frame->terms > 1)
            smt_spread_add(&tally->sum_arity, frame->terms);
        break;
    case SMT_FORM_PRODUCT:
        if (frame->factors > 1)
            smt_spread_add(&tally->product_degree, MIN(extent.degree, MAX_EXTENT));
        break;
    case SMT_FORM_QUOTIENT:
        tally->nonlinear_quotients += frame->variable_divisor;
        break;
    default:
        break;
    }

    if (!frame->word && frame->name) {
        const struct smt_symbol *function = &walker->symbols.items[frame->name];
        struct smt_extent body = function->binding == SMT_DEFINED ? function->extent : variable_leaf;
        extent.depth = MIN(extent.depth + body.depth, UINT32_MAX / 2);
        extent.size += body.size - 1;
        extent.degree = MAX(extent.degree, body.degree);
    }
    smt_spread_add(&tally->arity, frame->terms);
    return (struct smt_extent){extent.depth + 1, MIN(extent.size + 1, MAX_EXTENT),
                               MIN(extent.degree, MAX_EXTENT)};
}

static void bind_name(struct smt_walker *walker, const struct smt_frame *frame,
                      enum smt_binding binding)
{
    struct smt_symbol *symbol = &walker->symbols.items[frame->name];
    symbol->binding = (uint8_t)binding;
    symbol->uses = 0;
    symbol->extent = frame->extent;
    symbol->extent.depth = MIN(symbol->extent.depth, UINT32_MAX / 2 - 1);
}

static void close_command(struct smt_walker *walker, const struct smt_frame *frame)
{
    struct smt_tally *tally = &walker->tally;
    if (walker->command == SMT_ASSERT) {
        smt_spread_add(&tally->assertion_depth, frame->extent.depth);
        smt_spread_add(&tally->assertion_log_size, log2f(MAX(frame->extent.size, 1)));
        tally->flat_assertions += frame->extent.depth <= 2;
    } else if (walker->command == SMT_DECLARE_FUN && frame->items) {
        smt_spread_add(&tally->function_arity, frame->items);
    } else if (walker->command == SMT_DECLARE_FUN || walker->command == SMT_DECLARE_CONST) {
        tally->constants++;
    }
    bind_name(walker, frame, frame->terms ? SMT_DEFINED : SMT_DECLARED);
}

void smt_walker_close(struct smt_walker *walker)
{
    struct smt_frame *frame = top(walker);
    walker->depth--;
    if (G_LIKELY(frame->role == TERM)) {
        add_term(top(walker), close_term(walker, frame));
        return;
    }
    switch (frame->role) {
    case COMMAND:
        close_command(walker, frame);
        break;
    case HEAD:
        walker->quantifier_nesting -= smt_words[frame->word].form == SMT_FORM_BINDER;
        break;
    case BINDING:
        walker->tally.let_bindings++;
        bind_name(walker, frame, SMT_DEFINED);
        break;
    case VARIABLE:
        top(walker)->items++;
        bind_name(walker, frame, SMT_PARAMETER);
        break;
    case SIGNATURE:
        bind_name(walker, frame, SMT_DECLARED);
        break;
    case SORT:
        top(walker)->items += top(walker)->role == SORTS;
        break;
    case SORTS:
    case VARIABLES:
        top(walker)->items = frame->items;
        break;
    case CASE:
    case CASES:
        add_term(top(walker), frame->extent);
        break;
    default:
        break;
    }
}
