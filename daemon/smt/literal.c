#include "smt/literal.h"

/* These bound how much a short value can grow when it is written out. */
enum { MAX_CONVERTED_BITS = 4096, MAX_JOINED_BYTES = 4096 };

static char *text_at(const struct smt_tokens *tokens, size_t at)
{
    struct smt_token token = tokens->items[at].token;
    return g_strndup(tokens->text + token.start, token.length);
}

static bool is_call(const struct smt_tokens *tokens, size_t at, const char *name, size_t arguments)
{
    return smt_tokens_is_list(tokens, at) && smt_tokens_is(tokens, at + 1, name) &&
           smt_tokens_items(tokens, at) == arguments + 1;
}

static bool consists_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

static char *bits_of_decimal(char *digits, size_t width)
{
    char *bits = g_strnfill(width, '0');
    for (size_t bit = width; bit-- > 0;) {
        int carry = 0;
        for (char *digit = digits; *digit; digit++) {
            carry = carry * 10 + (*digit - '0');
            *digit = (char)('0' + carry / 2);
            carry %= 2;
        }
        bits[bit] = (char)('0' + carry);
    }
    return bits;
}

/* The bits of #b..., #x... or (_ bvN width), highest first; or else NULL. */
static char *bits_at(const struct smt_tokens *tokens, size_t at)
{
    if (is_call(tokens, at, "_", 2)) {
        g_autofree char *name = text_at(tokens, at + 2);
        g_autofree char *number = text_at(tokens, at + 3);
        guint64 width;
        bool good = g_str_has_prefix(name, "bv") && consists_of(name + 2, G_CSET_DIGITS) &&
                    strlen(name) < MAX_CONVERTED_BITS &&
                    g_ascii_string_to_unsigned(number, 10, 1, MAX_CONVERTED_BITS, &width, NULL);
        return good ? bits_of_decimal(name + 2, width) : NULL;
    }
    if (tokens->items[at].token.kind != SMT_BITS)
        return NULL;
    g_autofree char *text = text_at(tokens, at);
    if (text[1] == 'b' && consists_of(text + 2, "01"))
        return g_strdup(text + 2);
    if (text[1] != 'x' || !consists_of(text + 2, G_CSET_DIGITS "abcdefABCDEF"))
        return NULL;
    GString *bits = g_string_new(NULL);
    for (const char *digit = text + 2; *digit; digit++)
        for (int bit = 3; bit >= 0; bit--)
            g_string_append_c(bits, g_ascii_xdigit_value(*digit) >> bit & 1 ? '1' : '0');
    return g_string_free(bits, FALSE);
}

static void append_decimal(const char *bits, GString *out)
{
    size_t from = out->len;
    g_string_append_c(out, '0');
    for (const char *bit = bits; *bit; bit++) {
        int carry = *bit & 1;
        for (size_t at = out->len; at-- > from; carry /= 10) {
            carry += 2 * (out->str[at] - '0');
            out->str[at] = (char)('0' + carry % 10);
        }
        if (carry)
            g_string_insert_c(out, (gssize)from, '1');
    }
}

static void append_bits(const char *bits, const struct reply_format *format, GString *out)
{
    size_t width = strlen(bits);
    if (g_str_equal(format->bits, "decimal") && width <= MAX_CONVERTED_BITS) {
        append_decimal(bits, g_string_append(out, "(_ bv"));
        g_string_append_printf(out, " %zu)", width);
    } else if (g_str_equal(format->bits, "hex") && width % 4 == 0) {
        g_string_append(out, "#x");
        for (const char *bit = bits; *bit; bit += 4)
            g_string_append_c(out, "0123456789abcdef"[(bit[0] & 1) << 3 | (bit[1] & 1) << 2 |
                                                      (bit[2] & 1) << 1 | (bit[3] & 1)]);
    } else {
        g_string_append(g_string_append(out, "#b"), bits);
    }
}

static bool print_bits(const struct smt_tokens *tokens, size_t at,
                       const struct reply_format *format, GString *out)
{
    g_autofree char *bits = bits_at(tokens, at);
    if (bits)
        append_bits(bits, format, out);
    return bits;
}

/* Each special float, by its sign, every bit of its exponent, and the first bit of its fraction. */
static const struct {
    const char *name, *sign;
    char exponent, fraction;
} special_floats[] = {{"NaN", "0", '1', '1'},
                      {"+oo", "0", '1', '0'},
                      {"-oo", "1", '1', '0'},
                      {"+zero", "0", '0', '0'},
                      {"-zero", "1", '0', '0'}};

static bool print_float_name(const struct smt_tokens *tokens, size_t at, GString *out)
{
    if (!is_call(tokens, at, "fp", 3))
        return false;
    size_t middle = smt_tokens_after(tokens, at + 2);
    g_autofree char *sign = bits_at(tokens, at + 2);
    g_autofree char *exponent = bits_at(tokens, middle);
    g_autofree char *fraction = bits_at(tokens, smt_tokens_after(tokens, middle));
    if (!sign || !exponent || !fraction)
        return false;
    bool whole = consists_of(fraction, "0");
    for (size_t i = 0; i < G_N_ELEMENTS(special_floats); i++) {
        if (consists_of(exponent, (char[]){special_floats[i].exponent, 0}) &&
            whole == (special_floats[i].fraction == '0') &&
            (!whole || *sign == *special_floats[i].sign)) {
            g_string_append_printf(out, "(_ %s %zu %zu)", special_floats[i].name, strlen(exponent),
                                   strlen(fraction) + 1);
            return true;
        }
    }
    return false;
}

static bool read_width(const struct smt_tokens *tokens, size_t at, guint64 *width)
{
    g_autofree char *digits = text_at(tokens, at);
    return g_ascii_string_to_unsigned(digits, 10, 2, MAX_CONVERTED_BITS, width, NULL);
}

static bool print_float_bits(const struct smt_tokens *tokens, size_t at,
                             const struct reply_format *format, GString *out)
{
    guint64 exponent_width, precision;
    if (!is_call(tokens, at, "_", 3) || !read_width(tokens, at + 3, &exponent_width) ||
        !read_width(tokens, at + 4, &precision))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(special_floats); i++) {
        if (!smt_tokens_is(tokens, at + 2, special_floats[i].name))
            continue;
        g_autofree char *exponent = g_strnfill(exponent_width, special_floats[i].exponent);
        g_autofree char *fraction = g_strnfill(precision - 1, '0');
        *fraction = special_floats[i].fraction;
        append_bits(special_floats[i].sign, format, g_string_append(out, "(fp "));
        append_bits(exponent, format, g_string_append_c(out, ' '));
        append_bits(fraction, format, g_string_append_c(out, ' '));
        g_string_append_c(out, ')');
        return true;
    }
    return false;
}

/* Short and long. */
static const char *const rounding_modes[][2] = {
    {"RNE", "roundNearestTiesToEven"}, {"RNA", "roundNearestTiesToAway"},
    {"RTP", "roundTowardPositive"},    {"RTN", "roundTowardNegative"},
    {"RTZ", "roundTowardZero"},        {NULL, NULL}};
static const char *const float_sorts[][2] = {{"Float16", "(_ FloatingPoint 5 11)"},
                                             {"Float32", "(_ FloatingPoint 8 24)"},
                                             {"Float64", "(_ FloatingPoint 11 53)"},
                                             {"Float128", "(_ FloatingPoint 15 113)"},
                                             {NULL, NULL}};

const char *smt_literal_short_sort(const char *sort)
{
    for (size_t i = 0; float_sorts[i][0]; i++)
        if (g_str_equal(sort, float_sorts[i][1]))
            return float_sorts[i][0];
    return sort;
}

static bool print_synonym(const struct smt_tokens *tokens, size_t at, const char *const (*pairs)[2],
                          bool long_one, GString *out)
{
    for (; **pairs; pairs++)
        if (smt_tokens_is(tokens, at, (*pairs)[!long_one]))
            return g_string_append(out, (*pairs)[long_one]);
    return false;
}

static bool print_float(const struct smt_tokens *tokens, size_t at,
                        const struct reply_format *format, GString *out)
{
    if (format->rounding &&
        print_synonym(tokens, at, rounding_modes, g_str_equal(format->rounding, "long"), out))
        return true;
    if (g_str_equal(format->floats, "named"))
        return print_float_name(tokens, at, out);
    return print_float_bits(tokens, at, format, out) ||
           print_synonym(tokens, at, float_sorts, true, out);
}

/* The digits of 3, -3 or (- 3), whose sign flips `negative`; or else NULL. */
static char *digits_at(const struct smt_tokens *tokens, size_t at, bool *negative)
{
    bool called = is_call(tokens, at, "-", 1);
    g_autofree char *text = text_at(tokens, called ? at + 2 : at);
    bool marked = *text == '-';
    if (!g_ascii_isdigit(text[marked]) || !consists_of(text + marked, G_CSET_DIGITS "."))
        return NULL;
    *negative ^= called != marked;
    return g_strdup(text + marked);
}

/* Cuts 3.0 down to 3. Returns whether the digits are a whole number now. */
static bool cut_zero_fraction(char *digits)
{
    char *point = strchr(digits, '.');
    if (point && consists_of(point + 1, "0"))
        *point = '\0';
    return !strchr(digits, '.');
}

static bool print_number(const struct smt_tokens *tokens, size_t at, bool real,
                         const struct reply_format *format, GString *out)
{
    bool negative = is_call(tokens, at, "-", 1) && is_call(tokens, at + 2, "/", 2);
    at += negative ? 2 : 0;
    bool quotient = is_call(tokens, at, "/", 2);
    g_autofree char *top = digits_at(tokens, quotient ? at + 2 : at, &negative);
    g_autofree char *bottom =
        quotient ? digits_at(tokens, smt_tokens_after(tokens, at + 2), &negative) : g_strdup("1");
    if (!top || !bottom)
        return false;
    real = real || quotient || strchr(top, '.');
    bool whole = cut_zero_fraction(top);
    if (quotient && !(whole && cut_zero_fraction(bottom)))
        return false;

    const char *const parts[] = {top, bottom};
    if (!g_str_equal(bottom, "1")) {
        smt_template_fill(negative ? format->negative_fraction : format->fraction, parts, 2, out);
        return true;
    }
    g_string_append(out, negative ? "(- " : "");
    smt_template_fill(real && whole ? format->whole_real : "{1}", parts, 1, out);
    g_string_append(out, negative ? ")" : "");
    return true;
}

/* Appends what stands between the quotes of "ab", or of (str.power "ab" 3) written out. */
static bool append_string_piece(const struct smt_tokens *tokens, size_t at, GString *text)
{
    guint64 times = 1;
    if (is_call(tokens, at, "str.power", 2)) {
        g_autofree char *exponent = text_at(tokens, at + 3);
        if (!g_ascii_string_to_unsigned(exponent, 10, 0, MAX_JOINED_BYTES, &times, NULL))
            return false;
        at += 2;
    }
    struct smt_token token = tokens->items[at].token;
    if (token.kind != SMT_STRING || text->len + times * (token.length - 2) > MAX_JOINED_BYTES)
        return false;
    for (; times; times--) {
        g_string_append_len(text, tokens->text + token.start + 1, token.length - 2);
        if (text->len && text->str[text->len - 1] == '\\') /* the next piece may begin with u */
            g_string_append(text, "u{5c}");
    }
    return true;
}

/* A solver can give a string as (str.++ "b" (str.power "a" 3)), which other programs cannot read.
 */
static bool print_joined_string(const struct smt_tokens *tokens, size_t at, GString *out)
{
    if (!smt_tokens_is_list(tokens, at))
        return false;
    bool joins = smt_tokens_is(tokens, at + 1, "str.++");
    if (!joins && !smt_tokens_is(tokens, at + 1, "str.power"))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t piece = joins ? at + 2 : at; piece < smt_tokens_after(tokens, at) - joins;
         piece = smt_tokens_after(tokens, piece))
        if (!append_string_piece(tokens, piece, text))
            return false;
    g_string_append_printf(out, "\"%s\"", text->str);
    return true;
}

static bool print_part(const struct smt_tokens *tokens, size_t at, const void *format, GString *out)
{
    return print_bits(tokens, at, format, out) || print_float(tokens, at, format, out) ||
           print_number(tokens, at, false, format, out) || print_joined_string(tokens, at, out);
}

void smt_literal_print(const struct smt_tokens *tokens, size_t at, bool real,
                       const struct reply_format *format, GString *out)
{
    /* Only a whole value: inside another term a numeral may be an index or an exponent. */
    if (!real || !print_number(tokens, at, true, format, out))
        smt_tokens_print(tokens, at, print_part, format, out);
}

void smt_template_fill(const char *template, const char *const *parts, size_t count, GString *out)
{
    for (const char *at = template; *at; at++) {
        if (at[0] == '{' && at[1] >= '1' && at[1] < '1' + (int)count && at[2] == '}') {
            g_string_append(out, parts[at[1] - '1']);
            at += 2;
        } else {
            g_string_append_c(out, *at);
        }
    }
}
