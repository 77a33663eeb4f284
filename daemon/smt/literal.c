#include "smt/literal.h"

enum { MAX_CONVERTED_BITS = 4096 };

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

static bool print_bits(const struct smt_tokens *tokens, size_t at, GString *out)
{
    g_autofree char *bits = bits_at(tokens, at);
    if (!bits)
        return false;
    bool hexadecimal = strlen(bits) % 4 == 0;
    g_string_append(out, hexadecimal ? "#x" : "#b");
    for (const char *bit = bits; hexadecimal && *bit; bit += 4)
        g_string_append_c(out, "0123456789abcdef"[(bit[0] & 1) << 3 | (bit[1] & 1) << 2 |
                                                  (bit[2] & 1) << 1 | (bit[3] & 1)]);
    if (!hexadecimal)
        g_string_append(out, bits);
    return true;
}

static bool print_special_float(const struct smt_tokens *tokens, size_t at, GString *out)
{
    if (!is_call(tokens, at, "fp", 3))
        return false;
    size_t middle = smt_tokens_after(tokens, at + 2);
    g_autofree char *sign = bits_at(tokens, at + 2);
    g_autofree char *exponent = bits_at(tokens, middle);
    g_autofree char *fraction = bits_at(tokens, smt_tokens_after(tokens, middle));
    if (!sign || !exponent || !fraction)
        return false;
    bool whole = consists_of(fraction, "0"), top = consists_of(exponent, "1");
    if (!top && !(whole && consists_of(exponent, "0")))
        return false;
    g_string_append_printf(out, "(_ %s%s %zu %zu)",
                           !whole         ? ""
                           : *sign == '1' ? "-"
                                          : "+",
                           !whole ? "NaN"
                           : top  ? "oo"
                                  : "zero",
                           strlen(exponent), strlen(fraction) + 1);
    return true;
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

static bool print_number(const struct smt_tokens *tokens, size_t at, bool real, GString *out)
{
    bool negative = is_call(tokens, at, "-", 1) && is_call(tokens, at + 2, "/", 2);
    at += negative ? 2 : 0;
    bool quotient = is_call(tokens, at, "/", 2);
    g_autofree char *top = digits_at(tokens, quotient ? at + 2 : at, &negative);
    g_autofree char *bottom =
        quotient ? digits_at(tokens, smt_tokens_after(tokens, at + 2), &negative) : NULL;
    if (!top || (quotient && !bottom))
        return false;

    const char *point = (real || quotient) && !strchr(top, '.') ? ".0" : "";
    g_string_append(out, negative ? "(- " : "");
    if (bottom && !g_str_equal(bottom, "1") && !g_str_equal(bottom, "1.0"))
        g_string_append_printf(out, "(/ %s%s %s%s)", top, point, bottom,
                               strchr(bottom, '.') ? "" : ".0");
    else
        g_string_append_printf(out, "%s%s", top, point);
    g_string_append(out, negative ? ")" : "");
    return true;
}

bool smt_literal_print(const struct smt_tokens *tokens, size_t at, GString *out)
{
    return print_bits(tokens, at, out) || print_special_float(tokens, at, out) ||
           print_number(tokens, at, false, out);
}

bool smt_literal_print_real(const struct smt_tokens *tokens, size_t at, GString *out)
{
    /* Only a whole value: inside another term a numeral may be an index or an exponent. */
    bool whole = at >= 1 && smt_tokens_is(tokens, at - 1, "Real");
    return (whole && print_number(tokens, at, true, out)) || smt_literal_print(tokens, at, out);
}
