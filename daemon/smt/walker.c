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
    [SMT_FORM_LET] = SHAPE(BINDINGS, TERM),     [SMT_FORM_BINDER] = SHAPE(VARIABLES, TERM),
    [SMT_FORM_MATCH] = SHAPE(TERM, CASES),      [SMT_FORM_ANNOTATION] = SHAPE(TERM, ATTRIBUTE),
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

/* How many values a sort has; for an array, how many its index has. */
enum size {
    SMALL, /* perhaps few */
    OPEN,  /* as many as a model gives it, since it is declared */
    LARGE,
};

struct smt_frame {
    const uint8_t *shape;     /* the roles still to come */
    struct smt_extent extent; /* of its terms together */
    uint32_t terms;
    uint32_t factors; /* terms that are not constant */
    uint32_t items;   /* sorts, variables or literal bounds in it, or in its list of them */
    uint32_t index;   /* its latest */
    uint32_t name;    /* the symbol that it binds or applies */
    uint16_t word;
    uint8_t role;
    uint8_t sort_depth;
    bool variable_divisor;
    uint8_t size; /* of its first sort */
};

enum { LARGE_BITS = 16, RENAMED = '$' /* in place of a name's first letter */ };

#define MAX_EXTENT 1e30f /* unfolding can double a term at each step */

static const struct smt_extent constant_leaf = {.size = 1};
static const struct smt_extent variable_leaf = {.size = 1, .degree = 1};

void smt_walker_init(struct smt_walker *walker)
{
    *walker = (struct smt_walker){.negatives = g_array_new(FALSE, FALSE, sizeof(struct smt_token))};
    smt_symbols_init(&walker->symbols);
}

void smt_walker_done(struct smt_walker *walker)
{
    g_array_unref(walker->negatives);
    g_free(walker->frames);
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
    walker->counts.commands[command]++;
    push(walker, COMMAND, command_shapes[command]);
}

void smt_walker_open(struct smt_walker *walker)
{
    enum role role = next_role(top(walker));
    push(walker, role, list_shapes[role]);
    if (role == TERM)
        walker->counts.max_nesting = MAX(walker->counts.max_nesting, walker->depth - 1);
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

static inline struct smt_extent symbol_term(struct smt_feature_counts *counts,
                                            struct smt_symbol *symbol)
{
    switch (symbol->binding) {
    case SMT_DEFINED:
        counts->shared_uses++;
        return symbol->extent;
    case SMT_DECLARED:
    case SMT_OPEN_SORT: /* a constant may have its sort's name */
        counts->variable_uses++;
        symbol->uses++;
        counts->max_variable_uses = MAX(counts->max_variable_uses, symbol->uses);
        return variable_leaf;
    case SMT_PARAMETER:
        counts->parameter_uses++;
        return variable_leaf;
    default:
        counts->words[symbol->word]++;
        counts->undeclared += !symbol->word;
        return symbol->word ? constant_leaf : variable_leaf;
    }
}

static inline void count_literal(struct smt_feature_counts *counts, const char *text,
                                 struct smt_token token)
{
    text += token.start;
    if (token.kind == SMT_NUMBER) {
        bool decimal = token.length > 2 && memchr(text, '.', token.length);
        smt_spread_add(decimal ? &counts->decimal_digits : &counts->numeral_digits, token.length);
        counts->zeros_and_ones += token.length == 1 && *text <= '1';
    } else if (token.kind == SMT_BITS) {
        counts->bit_literals++;
    } else if (token.kind == SMT_STRING) {
        smt_spread_add(&counts->string_length, token.length - 2);
    }
}

static inline bool is_negative(const struct smt_symbol *symbol, const char *name)
{
    if (symbol->binding != SMT_UNBOUND || symbol->word || *name != '-')
        return false;
    const char *digits = name + 1;
    size_t whole = strspn(digits, G_CSET_DIGITS);
    size_t fraction = digits[whole] == '.' ? strspn(digits + whole + 1, G_CSET_DIGITS) : 0;
    return whole > 0 && symbol->length == 1 + whole + (fraction ? 1 + fraction : 0);
}

static void take_negative(struct smt_walker *walker, struct smt_frame *frame,
                          struct smt_symbol *symbol, const char *text, struct smt_token token)
{
    if (symbol->uses++ == 0)
        g_array_append_val(walker->negatives, token);
    count_literal(&walker->counts, text,
                  (struct smt_token){SMT_NUMBER, token.start + 1, token.length - 1});
    add_term(frame, constant_leaf);
}

/* A word at the head of a list counts even where the script has declared that name too: the rules
 * of trust must not miss an operator. */
static inline void take_head(struct smt_walker *walker, struct smt_frame *frame, uint32_t name)
{
    const struct smt_symbol *symbol = &walker->symbols.items[name];
    struct smt_feature_counts *counts = &walker->counts;
    frame->word = symbol->word;
    frame->name = name;
    if (!symbol->word) {
        counts->shared_uses += symbol->binding == SMT_DEFINED;
        counts->calls += symbol->binding == SMT_DECLARED;
        counts->undeclared += symbol->binding == SMT_UNBOUND;
        return;
    }
    counts->words[symbol->word]++;
    enum smt_form form = smt_words[symbol->word].form;
    frame->shape = form_shapes[form] ? form_shapes[form] : terms;
    if (form == SMT_FORM_BINDER) {
        walker->quantifier_nesting++;
        counts->max_quantifier_nesting =
            MAX(counts->max_quantifier_nesting, walker->quantifier_nesting);
    }
}

static void add_sort(struct smt_frame *frame, enum size size)
{
    if (frame->items++ == 0)
        frame->size = (uint8_t)size;
}

static void take_sort(struct smt_walker *walker, struct smt_frame *frame, enum role role,
                      struct smt_symbol *symbol)
{
    const struct smt_word *word = &smt_words[symbol->word];
    bool builtin = symbol->binding == SMT_UNBOUND && word->form == SMT_FORM_SORT;
    if (word->form == SMT_FORM_INDEXED) {
        frame->shape = form_shapes[word->form];
        return;
    }
    if (builtin)
        walker->counts.words[symbol->word]++;
    else if (symbol->binding == SMT_UNBOUND && role == DECLARATIONS)
        symbol->binding = SMT_DECLARED;
    else if (symbol->binding == SMT_UNBOUND)
        walker->counts.undeclared++;
    bool infinite = builtin && (word->theory == SMT_INTEGERS || word->theory == SMT_REALS ||
                                word->theory == SMT_STRINGS);
    if (role == SORT && !(builtin && word->theory == SMT_ARRAYS))
        add_sort(frame, infinite ? LARGE : symbol->binding == SMT_OPEN_SORT ? OPEN : SMALL);
}

static void take_indexed(struct smt_walker *walker, struct smt_frame *frame, const char *text,
                         struct smt_token token)
{
    const char *name = text + token.start;
    if (token.length > 2 && name[0] == 'b' && name[1] == 'v' && g_ascii_isdigit(name[2])) {
        walker->counts.bit_literals++;
        return;
    }
    frame->name = smt_symbols_intern(&walker->symbols, text, token);
    uint16_t word = walker->symbols.items[frame->name].word;
    walker->counts.words[word]++;
    walker->counts.undeclared += !word;
}

static bool is_standard_float(uint32_t exponent, uint32_t significand)
{
    return (exponent == 5 && significand == 11) || (exponent == 8 && significand == 24) ||
           (exponent == 11 && significand == 53) || (exponent == 15 && significand == 113);
}

static void take_index(struct smt_walker *walker, struct smt_frame *frame, const char *digits)
{
    const struct smt_word *word = &smt_words[walker->symbols.items[frame->name].word];
    if (word->form == SMT_FORM_PLAIN && word->theory != SMT_FLOATS)
        return;
    struct smt_feature_counts *counts = &walker->counts;
    uint64_t given = g_ascii_strtoull(digits, NULL, 10);
    uint32_t index = (uint32_t)MIN(given, UINT32_MAX);
    if (word->form == SMT_FORM_SORT) {
        smt_spread_add(word->theory == SMT_FLOATS ? &counts->float_width : &counts->bit_width,
                       index);
        frame->size = index >= LARGE_BITS ? LARGE : SMALL;
    }
    if (word->theory == SMT_FLOATS && frame->index && !is_standard_float(frame->index, index))
        counts->traits |= SMT_TRAIT_ODD_FLOAT;
    frame->index = index;
}

/* A literal can be all that shows a float's format. */
static void take_float_field(struct smt_walker *walker, struct smt_frame *frame, uint32_t width)
{
    if (frame->terms == 2 && frame->index && !is_standard_float(frame->index, width + 1))
        walker->counts.traits |= SMT_TRAIT_ODD_FLOAT;
    frame->index = frame->terms == 1 ? width : 0;
}

static void take_bound(struct smt_walker *walker, const struct smt_frame *frame, const char *text,
                       struct smt_token token)
{
    char *first = walker->counts.first_range[frame->terms % 2];
    if (!*first && token.length < sizeof walker->counts.first_range[0])
        memcpy(first, text + token.start, token.length);
    if (strlen(first) != token.length || memcmp(first, text + token.start, token.length) != 0)
        walker->counts.traits |= SMT_TRAIT_SEVERAL_RANGES;
}

static void take_attribute(struct smt_walker *walker, const char *text, struct smt_token token)
{
    static const char pattern[] = ":pattern";
    if (token.kind == SMT_KEYWORD) {
        walker->counts.patterns += token.length == strlen(pattern) &&
                                   memcmp(text + token.start, pattern, token.length) == 0;
    } else if (token.kind == SMT_SYMBOL) { /* as after :named */
        uint32_t name = smt_symbols_intern(&walker->symbols, text, token);
        struct smt_symbol *symbol = &walker->symbols.items[name];
        if (symbol->binding == SMT_UNBOUND && !symbol->word)
            symbol->binding = SMT_DECLARED;
    }
}

static void rename_sort(struct smt_walker *walker, enum role role, struct smt_symbol *symbol,
                        char *name)
{
    const struct smt_word *word = &smt_words[symbol->word];
    const uint32_t *counts = walker->counts.commands;
    bool declares = role == NAME && walker->command == SMT_DECLARE_SORT;
    symbol->renamed |= declares && word->form == SMT_FORM_SORT && word->theory != SMT_CORE &&
                       !counts[SMT_SET_LOGIC] && !counts[SMT_PUSH] &&
                       !walker->counts.words[symbol->word];
    if (symbol->renamed && (declares || role == SORT || role == DECLARATIONS))
        *name = RENAMED;
}

void smt_walker_restore_names(const struct smt_walker *walker, GString *reply)
{
    for (size_t word = 1; word < smt_word_count; word++) {
        if (!walker->symbols.items[word].renamed)
            continue;
        g_autofree char *changed = g_strdup(smt_words[word].name);
        *changed = RENAMED;
        g_string_replace(reply, changed, smt_words[word].name, 0);
    }
}

void smt_walker_atom(struct smt_walker *walker, char *text, struct smt_token token)
{
    struct smt_frame *frame = top(walker);
    enum role role = next_role(frame);
    if (role == SKIP)
        return;
    if (role == ATTRIBUTE) {
        take_attribute(walker, text, token);
    } else if (token.kind != SMT_SYMBOL) {
        if (role == TERM) {
            count_literal(&walker->counts, text, token);
            if (token.kind == SMT_STRING && smt_words[frame->word].form == SMT_FORM_RANGE) {
                take_bound(walker, frame, text, token);
                frame->items++;
            }
            if (token.kind == SMT_BITS && smt_words[frame->word].form == SMT_FORM_FLOAT)
                take_float_field(walker, frame,
                                 (token.length - 2) * (text[token.start + 1] == 'x' ? 4 : 1));
            add_term(frame, constant_leaf);
        } else if (role == INDEX && token.kind == SMT_NUMBER) {
            take_index(walker, frame, text + token.start);
        }
    } else if (role == INDEXED) {
        take_indexed(walker, frame, text, token);
    } else {
        uint32_t name = smt_symbols_intern(&walker->symbols, text, token);
        if (role > HEAD && name < smt_word_count)
            rename_sort(walker, role, &walker->symbols.items[name], text + token.start);
        if (role == TERM &&
            G_UNLIKELY(is_negative(&walker->symbols.items[name], text + token.start)))
            take_negative(walker, frame, &walker->symbols.items[name], text, token);
        else if (role == TERM)
            add_term(frame, symbol_term(&walker->counts, &walker->symbols.items[name]));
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
    struct smt_feature_counts *counts = &walker->counts;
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
        smt_spread_add(&counts->quantified_variables, frame->items);
        break;
    case SMT_FORM_CONNECTIVE:
        smt_spread_add(&counts->connective_arity, frame->terms);
        break;
    case SMT_FORM_SUM:
        if (frame->terms > 1)
            smt_spread_add(&counts->sum_arity, frame->terms);
        break;
    case SMT_FORM_PRODUCT:
        if (frame->factors > 1)
            smt_spread_add(&counts->product_degree, MIN(extent.degree, MAX_EXTENT));
        break;
    case SMT_FORM_RANGE:
        counts->traits |= frame->items == 2 ? 0 : SMT_TRAIT_SEVERAL_RANGES;
        break;
    case SMT_FORM_REPETITION: /* the old spelling, with the bounds as arguments */
        counts->traits |= SMT_TRAIT_ZERO_REPETITION;
        break;
    case SMT_FORM_QUOTIENT:
        counts->nonlinear_quotients += frame->variable_divisor;
        break;
    default:
        break;
    }

    if (!frame->word && frame->name) {
        const struct smt_symbol *function = &walker->symbols.items[frame->name];
        struct smt_extent body =
            function->binding == SMT_DEFINED ? function->extent : variable_leaf;
        extent.depth = MIN(extent.depth + body.depth, UINT32_MAX / 2);
        extent.size += body.size - 1;
        extent.degree = MAX(extent.degree, body.degree);
    }
    smt_spread_add(&counts->arity, frame->terms);
    return (struct smt_extent){extent.depth + 1, MIN(extent.size + 1, MAX_EXTENT),
                               MIN(extent.degree, MAX_EXTENT)};
}

static void bind_name(struct smt_walker *walker, const struct smt_frame *frame,
                      enum smt_binding binding)
{
    struct smt_symbol *symbol = &walker->symbols.items[frame->name];
    /* The old meaning may return when a let ends, so a name that has varied is never constant. */
    float degree = binding == SMT_DEFINED ? MIN(symbol->extent.degree, 1) : 1;
    symbol->binding = (uint8_t)binding;
    symbol->uses = 0;
    symbol->extent = frame->extent;
    symbol->extent.degree = MAX(symbol->extent.degree, degree);
    symbol->extent.depth = MIN(symbol->extent.depth, UINT32_MAX / 2 - 1);
}

/* Sorts of different nesting differ, unless define-sort hides some. And one term in the body of a
 * definition or a quantifier can stand for many arrays. */
static void take_const_array(struct smt_walker *walker, const struct smt_frame *frame)
{
    const struct smt_feature_counts *counts = &walker->counts;
    uint64_t depth =
        counts->commands[SMT_DEFINE_SORT] ? UINT64_MAX : UINT64_C(1) << MIN(frame->sort_depth, 63);
    uint64_t *depths = &walker->counts.const_array_depths[frame->size];
    if ((*depths & depth) || walker->frames[0].items > 1 || walker->quantifier_nesting)
        walker->counts.traits |=
            frame->size == OPEN ? SMT_TRAIT_OPEN_CONST_ARRAYS : SMT_TRAIT_SMALL_CONST_ARRAYS;
    *depths |= depth;
}

static void close_head(struct smt_walker *walker, const struct smt_frame *frame)
{
    enum smt_form form = smt_words[frame->word].form;
    walker->quantifier_nesting -= form == SMT_FORM_BINDER;
    if (smt_words[walker->symbols.items[frame->name].word].form == SMT_FORM_REPETITION &&
        frame->index == 0)
        walker->counts.traits |= SMT_TRAIT_ZERO_REPETITION;
    /* Of the things that `as` can make a function, only `const` is not a variable. */
    if (form == SMT_FORM_QUALIFIED && !frame->factors && frame->size != LARGE)
        take_const_array(walker, frame);
}

static void close_command(struct smt_walker *walker, const struct smt_frame *frame)
{
    struct smt_feature_counts *counts = &walker->counts;
    if (walker->command == SMT_ASSERT) {
        smt_spread_add(&counts->assertion_depth, frame->extent.depth);
        smt_spread_add(&counts->assertion_log_size, log2f(MAX(frame->extent.size, 1)));
        counts->flat_assertions += frame->extent.depth <= 2;
    } else if (walker->command == SMT_DECLARE_FUN && frame->items > 1) { /* one is the result's */
        smt_spread_add(&counts->function_arity, frame->items - 1);
    } else if (walker->command == SMT_DECLARE_FUN || walker->command == SMT_DECLARE_CONST) {
        counts->constants++;
    }
    if (walker->command == SMT_DECLARE_FUN || walker->command == SMT_DECLARE_CONST)
        walker->symbols.items[frame->name].has_value = true;
    bind_name(walker, frame,
              walker->command == SMT_DECLARE_SORT ? SMT_OPEN_SORT
              : frame->terms                      ? SMT_DEFINED
                                                  : SMT_DECLARED);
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
        close_head(walker, frame);
        break;
    case BINDING:
        walker->counts.let_bindings++;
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
        add_sort(top(walker), frame->size);
        top(walker)->sort_depth =
            (uint8_t)MAX(top(walker)->sort_depth, MIN(frame->sort_depth + 1, UINT8_MAX));
        break;
    case DECLARATIONS:
        top(walker)->items++;
        if (walker->depth == 1 && walker->command == SMT_DECLARE_DATATYPES && frame->items > 1)
            walker->counts.traits |= SMT_TRAIT_MUTUAL_DATATYPES;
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
