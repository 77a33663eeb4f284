#include "smt/terms/reader_internal.h"

#include "term/regex.h"
#include "term/sort.h"
#include "term/typing.h"

/* Reads digits into the numerator of the reader's number, or into `small` if they fit there, which
 * is otherwise -1. Returns whether all are digits of that base. */
static bool read_digits(struct term_reader *reader, const char *digits, size_t length, int base,
                        long *small)
{
    unsigned long number = 0;
    bool fits = true;
    for (size_t i = 0; i < length; i++) {
        int digit = (digits[i] | 0x20) >= 'a' ? (digits[i] | 0x20) - 'a' + 10 : digits[i] - '0';
        if (digit < 0 || digit >= base)
            return false;
        fits &= number < LONG_MAX / 16;
        number = number * (unsigned)base + (unsigned)digit;
    }
    *small = fits ? (long)number : -1;
    if (!fits) {
        g_autofree char *copy = g_strndup(digits, length);
        mpz_set_str(mpq_numref(reader->number), copy, base);
    }
    return length > 0;
}

static term_t read_number(struct term_reader *reader, term_t sort, const char *digits,
                          size_t length, int base)
{
    long small;
    if (!sort || !read_digits(reader, digits, length, base, &small))
        return TERM_NONE;
    return small >= 0 ? term_make_small(&reader->store, sort, small)
                      : term_make_number(&reader->store, sort, mpq_numref(reader->number));
}

static term_t read_decimal(struct term_reader *reader, const char *text, size_t length,
                           size_t point)
{
    size_t places = length - point - 1;
    if (reader->rounds && !(places == 1 && text[length - 1] == '0'))
        return TERM_NONE;
    g_autofree char *digits = g_strndup(text, length);
    memmove(digits + point, digits + point + 1, places);
    long small;
    if (!read_digits(reader, digits, length - 1, 10, &small))
        return TERM_NONE;
    if (small >= 0)
        mpz_set_si(mpq_numref(reader->number), small);
    mpz_ui_pow_ui(mpq_denref(reader->number), 10, places);
    mpq_canonicalize(reader->number);
    return term_make_real(&reader->store, reader->number);
}

/* The length of the escape \uXXXX or \u{X...} at `text`, whose value it sets; or else 0. The
 * string's closing quote ends any run of digits. */
static size_t read_escape(const char *text, uint32_t *character)
{
    if (text[0] != '\\' || text[1] != 'u')
        return 0;
    bool braced = text[2] == '{';
    const char *digits = text + 2 + braced;
    size_t count = 0;
    uint32_t value = 0;
    for (; count < 4U + braced && g_ascii_isxdigit(digits[count]); count++)
        value = 16 * value + (uint32_t)g_ascii_xdigit_value(digits[count]);
    if (braced ? !count || digits[count] != '}' || value > STRING_MAX_CHARACTER : count < 4)
        return 0;
    *character = value;
    return count + (braced ? 4 : 2);
}

/* Solvers differ on bytes outside ASCII. */
static term_t read_string(struct term_reader *reader, const char *text, size_t length)
{
    g_autofree uint32_t *characters = g_new(uint32_t, length);
    size_t count = 0;
    for (size_t at = 1; at + 1 < length; count++) {
        characters[count] = (unsigned char)text[at];
        if (characters[count] >= 0x80)
            return TERM_NONE;
        size_t escape = read_escape(text + at, &characters[count]);
        at += escape ? escape : text[at] == '"' ? 2 : 1;
    }
    return term_make_string(&reader->store, characters, count);
}

term_t reader_literal(struct term_reader *reader, struct smt_token token)
{
    const char *text = reader->lexer.text + token.start;
    if (token.kind == SMT_STRING)
        return read_string(reader, text, token.length);
    if (token.kind == SMT_BITS) {
        if (token.length < 3 || (text[1] != 'x' && text[1] != 'b'))
            return TERM_NONE;
        uint64_t digits = token.length - 2;
        term_t sort = sort_bits(&reader->store, text[1] == 'x' ? 4 * digits : digits);
        return read_number(reader, sort, text + 2, digits, text[1] == 'x' ? 16 : 2);
    }
    const char *point = memchr(text, '.', token.length);
    if (point)
        return read_decimal(reader, text, token.length, (size_t)(point - text));
    term_t integer = read_number(reader, SORT_INT, text, token.length, 10);
    return reader->numerals_are_real ? term_coerce(&reader->store, integer, SORT_REAL) : integer;
}

term_t reader_decimal_bits(struct term_reader *reader, struct smt_token name, uint32_t width)
{
    const char *text = reader->lexer.text + name.start;
    term_t sort = sort_bits(&reader->store, width);
    long small;
    if (!sort || name.length < 3 || memcmp(text, "bv", 2) != 0 ||
        !read_digits(reader, text + 2, name.length - 2, 10, &small))
        return TERM_NONE;
    if (small >= 0)
        return term_make_small(&reader->store, sort,
                               width < 63 ? small & (long)((1UL << width) - 1) : small);
    mpz_ptr number = mpq_numref(reader->number);
    mpz_fdiv_r_2exp(number, number, width);
    return term_make_number(&reader->store, sort, number);
}
