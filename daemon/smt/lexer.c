#include "smt/lexer.h"

#include <glib.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

static const bool ends_word[256] = {
    [0 ... ' '] = true, ['('] = true, [')'] = true, [';'] = true, ['"'] = true, ['|'] = true,
};

struct smt_lexer smt_lexer_at(char *text, uint32_t size, uint32_t at, uint32_t line)
{
    return (struct smt_lexer){.text = text, .size = size, .complete = true, .at = at, .line = line};
}

static struct smt_token fault(struct smt_lexer *lexer, const char *what)
{
    lexer->fault = what;
    return (struct smt_token){.kind = SMT_FAULT, .start = lexer->at};
}

static struct smt_token end(const struct smt_lexer *lexer)
{
    return (struct smt_token){.kind = SMT_END, .start = lexer->at};
}

static struct smt_token take(struct smt_lexer *lexer, enum smt_token_kind kind, uint32_t stop)
{
    struct smt_token token = {.kind = kind, .start = lexer->at, .length = stop - lexer->at};
    lexer->at = stop;
    return token;
}

static bool is_high_escape(const char *text)
{
    return strncmp(text, "\\u{", 3) == 0 && g_ascii_xdigit_value(text[3]) > 2 &&
           strspn(text + 3, "0123456789abcdefABCDEF") == 5;
}

/* Counts the lines of a token that ends at `stop`, and notes its traits. */
static void inspect_quoted(struct smt_lexer *lexer, uint32_t stop)
{
    for (const char *at = lexer->text + lexer->at; at < lexer->text + stop; at++) {
        if (*at == '\n') {
            lexer->traits |= SMT_TRAIT_MULTILINE;
            lexer->line++;
        } else if (*at == '\\' && is_high_escape(at)) {
            lexer->traits |= SMT_TRAIT_HIGH_ESCAPE;
        }
    }
}

static struct smt_token unclosed(struct smt_lexer *lexer, uint32_t stop, const char *what)
{
    if (stop < lexer->size)
        return fault(lexer, "a string or quoted symbol holds a zero byte");
    return lexer->complete ? fault(lexer, what) : end(lexer);
}

static struct smt_token read_string(struct smt_lexer *lexer)
{
    uint32_t stop = lexer->at;
    do {
        stop = (uint32_t)(strchrnul(lexer->text + stop + 1, '"') - lexer->text);
        if (lexer->text[stop] != '"')
            return unclosed(lexer, stop, "this string is never closed");
        stop++;
    } while (lexer->text[stop] == '"');
    if (stop == lexer->size && !lexer->complete)
        return end(lexer); /* the quote may be the first of a pair */
    inspect_quoted(lexer, stop);
    return take(lexer, SMT_STRING, stop);
}

static struct smt_token read_quoted_symbol(struct smt_lexer *lexer)
{
    uint32_t start = lexer->at + 1;
    uint32_t stop = (uint32_t)(strchrnul(lexer->text + start, '|') - lexer->text);
    if (lexer->text[stop] != '|')
        return unclosed(lexer, stop, "this quoted symbol is never closed");
    inspect_quoted(lexer, stop);
    if (lexer->text[stop - 1] == '\\')
        lexer->traits |= SMT_TRAIT_ESCAPED_BAR;
    lexer->at = stop + 1;
    return (struct smt_token){SMT_SYMBOL, start, stop - start};
}

/* Sixteen bytes at a time where that is possible: a loop over bytes mispredicts once a word. */
static inline uint32_t word_end(const struct smt_lexer *lexer)
{
    uint32_t stop = lexer->at;
#ifdef __SSE2__
    for (; lexer->size - stop >= sizeof(__m128i); stop += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const void *)(lexer->text + stop));
        __m128i ends = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(' ')), bytes);
        static const char marks[] = {'(', ')', ';', '"', '|'};
        for (size_t i = 0; i < sizeof marks; i++)
            ends = _mm_or_si128(ends, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(marks[i])));
        unsigned mask = (unsigned)_mm_movemask_epi8(ends);
        if (mask)
            return stop + (uint32_t)__builtin_ctz(mask);
    }
#endif
    while (!ends_word[(unsigned char)lexer->text[stop]])
        stop++;
    return stop;
}

static inline struct smt_token read_word(struct smt_lexer *lexer)
{
    const unsigned char *text = (const unsigned char *)lexer->text;
    uint32_t stop = word_end(lexer);
    if (G_UNLIKELY(stop == lexer->size && !lexer->complete))
        return end(lexer);
    if (G_UNLIKELY(text[stop] == '|' && text[stop - 1] == '#'))
        return fault(lexer, "#| does not start a comment in SMT-LIB; use ;");

    unsigned char first = text[lexer->at];
    enum smt_token_kind kind = first >= '0' && first <= '9' ? SMT_NUMBER
                               : first == '#'               ? SMT_BITS
                               : first == ':'               ? SMT_KEYWORD
                                                            : SMT_SYMBOL;
    return take(lexer, kind, stop);
}

/* Returns false if the text ends before it is clear what this white space is. */
static bool clean_space(struct smt_lexer *lexer)
{
    char *at = lexer->text + lexer->at;
    size_t length = *at == ';' ? strcspn(at, "\r\n") : 1;
    if (lexer->at + length == lexer->size && !lexer->complete)
        return false;
    if (*at == '\r' && at[1] != '\n')
        *at = '\n';
    else
        memset(at, ' ', length);
    return true;
}

struct smt_token smt_lexer_next(struct smt_lexer *lexer)
{
    for (;;) {
        unsigned char byte = (unsigned char)lexer->text[lexer->at];
        if (byte == ' ') {
            lexer->at++;
            continue;
        }
        if (!ends_word[byte])
            return read_word(lexer);
        if (byte == '(')
            return take(lexer, SMT_OPEN, lexer->at + 1);
        if (byte == ')')
            return take(lexer, SMT_CLOSE, lexer->at + 1);

        switch (byte) {
        case '\n':
            lexer->line++;
            lexer->at++;
            break;
        case '\t':
            lexer->at++;
            break;
        case '"':
            return read_string(lexer);
        case '|':
            return read_quoted_symbol(lexer);
        case ';':
        case '\r':
        case '\f':
        case '\v':
            if (!clean_space(lexer))
                return end(lexer);
            break;
        default:
            if (lexer->at == lexer->size)
                return end(lexer);
            return fault(lexer, "a control character; expected SMT-LIB text in ASCII or UTF-8");
        }
    }
}
