#include "c/lexer.h"

#include <errno.h>
#include <glib.h>

enum { MAX_SHOWN_FILE = 400, MAX_PRAGMA = 200 };

/* Pragmas about messages, tools and optimisations that keep the meaning. */
#define HARMLESS_PRAGMA                                                                            \
    "^(?:(?:once|message|warning|region|endregion|mark|comment|merger|ident|(?:no)?unroll|ivdep|"  \
    "(?:push|pop)_macro|cilnoremove|coverity|alloc_text|code_seg|data_seg|intrinsic|function|"     \
    "(?:GCC|clang)\\s+(?:diagnostic|visibility|system_header|warning|poison|dependency|unroll|"    \
    "ivdep|novector|loop|target|(?:push|pop|reset)_options|optimize\\s+(?:on|off))|"               \
    "STDC\\s+(?:FENV_ACCESS|\\w+\\s+(?:OFF|DEFAULT))|CPROVER\\s+check\\s+(?:push|pop|disable))"    \
    "\\b|"                                                                                         \
    "GCC\\s+optimize(?:[\\s(\",)-]|O?[0-3sg]\\b|(?:no-)?(?:unroll-loops|inline))*$|$)"

void c_lexer_init(struct c_lexer *lexer, char *text, size_t length)
{
    *lexer = (struct c_lexer){text, text + length, true, "input", (int)strlen("input"), .line = 1};
}

bool c_token_is(const struct c_token *token, const char *word)
{
    return token->kind == C_WORD && strncmp(token->text, word, token->length) == 0 &&
           !word[token->length];
}

static int refuse(const struct c_lexer *lexer, struct error *error, const char *what)
{
    return error_set(error, -EINVAL, "%.*s:%lu: %s", MIN(lexer->file_length, MAX_SHOWN_FILE),
                     lexer->file, lexer->line, what);
}

/* Past the end it gives a zero. */
static char peek(const struct c_lexer *lexer, size_t ahead)
{
    if (ahead >= (size_t)(lexer->end - lexer->at))
        return '\0';
    return lexer->at[ahead];
}

static bool ends_line(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

static bool is_word_part(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || c & 0x80;
}

static void skip_spaces(struct c_lexer *lexer)
{
    while (peek(lexer, 0) == ' ' || peek(lexer, 0) == '\t')
        lexer->at++;
}

static bool skip_word(struct c_lexer *lexer, const char *word)
{
    size_t length = strlen(word);
    for (size_t i = 0; i < length; i++)
        if (peek(lexer, i) != word[i])
            return false;
    if (is_word_part(peek(lexer, length)))
        return false;
    lexer->at += length;
    skip_spaces(lexer);
    return true;
}

static bool skip_quoted(struct c_lexer *lexer)
{
    char quote = *lexer->at++;
    for (; !ends_line(peek(lexer, 0)); lexer->at++) {
        if (*lexer->at == quote) {
            lexer->at++;
            return true;
        }
        lexer->at += *lexer->at == '\\' && !ends_line(peek(lexer, 1));
    }
    return false;
}

static void blank_line(struct c_lexer *lexer)
{
    while (!ends_line(peek(lexer, 0)))
        *lexer->at++ = ' ';
}

static bool blank_comment(struct c_lexer *lexer)
{
    char *close = memmem(lexer->at + 2, (size_t)(lexer->end - lexer->at) - 2, "*/", 2);
    for (; close && lexer->at < close + 2; lexer->at++) {
        lexer->line += *lexer->at == '\n';
        *lexer->at = *lexer->at == '\n' ? '\n' : ' ';
    }
    return close;
}

static bool read_line_marker(struct c_lexer *lexer)
{
    unsigned long line = 0;
    skip_word(lexer, "line");
    if (!g_ascii_isdigit(peek(lexer, 0)))
        return false;
    while (g_ascii_isdigit(peek(lexer, 0)))
        line = line * 10 + (unsigned long)(*lexer->at++ - '0');
    skip_spaces(lexer);
    const char *quote = peek(lexer, 0) == '"' ? lexer->at : NULL;
    if (quote && !skip_quoted(lexer))
        return false;
    const char *after = lexer->at;
    while (g_ascii_isdigit(peek(lexer, 0)) || peek(lexer, 0) == ' ')
        lexer->at++;
    if (!ends_line(peek(lexer, 0)))
        return false;
    if (quote) {
        lexer->file = quote + 1;
        lexer->file_length = (int)MIN(after - quote - 2, G_MAXINT);
        if (lexer->on_file)
            lexer->on_file(lexer->owner, lexer);
    }
    lexer->line = line - 1;
    return true;
}

static void report_pragma(const struct c_lexer *lexer)
{
    size_t length = 0;
    while (length < MAX_PRAGMA && !ends_line(peek(lexer, length)))
        length++;
    g_autofree char *pragma = g_strchomp(g_strndup(lexer->at, length));
    static GRegex *harmless;
    if (g_once_init_enter(&harmless))
        g_once_init_leave(&harmless, g_regex_new(HARMLESS_PRAGMA, G_REGEX_RAW, 0, NULL));
    if (lexer->on_pragma && !g_regex_match(harmless, pragma, 0, NULL))
        lexer->on_pragma(lexer->owner, lexer, pragma);
}

/* Other pragmas could switch a verifier's checks off, or make it print anything. */
static bool read_directive(struct c_lexer *lexer)
{
    char *start = lexer->at++;
    skip_spaces(lexer);
    bool is_pragma = skip_word(lexer, "pragma");
    if (!is_pragma && !skip_word(lexer, "ident"))
        return read_line_marker(lexer);
    if (skip_word(lexer, "pack")) {
        while (is_word_part(peek(lexer, 0)) || (peek(lexer, 0) && strchr("(), \t", *lexer->at)))
            lexer->at++;
        return ends_line(peek(lexer, 0));
    }
    if (is_pragma)
        report_pragma(lexer);
    lexer->at = start;
    blank_line(lexer);
    return true;
}

static int skip_blanks(struct c_lexer *lexer, struct error *error)
{
    for (;;) {
        char c = peek(lexer, 0);
        if (g_ascii_isspace(c) || c == '\v') {
            lexer->line += c == '\n';
            lexer->line_start |= ends_line(c);
            lexer->at++;
        } else if (c == '/' && peek(lexer, 1) == '/') {
            blank_line(lexer);
        } else if (c == '/' && peek(lexer, 1) == '*') {
            if (!blank_comment(lexer))
                return refuse(lexer, error, "this comment has no end");
        } else if (c == '#' && lexer->line_start) {
            if (!read_directive(lexer))
                return refuse(lexer, error, "the daemon takes only C that has been preprocessed");
        } else {
            return 0;
        }
    }
}

static bool at_word_part(const struct c_lexer *lexer)
{
    return is_word_part(peek(lexer, 0)) ||
           (peek(lexer, 0) == '\\' && g_ascii_tolower(peek(lexer, 1)) == 'u');
}

static int read_word(struct c_lexer *lexer, struct c_token *token, struct error *error)
{
    while (at_word_part(lexer))
        lexer->at++;
    token->kind = g_ascii_isdigit(*token->text) ? C_LITERAL : C_WORD;
    token->length = (size_t)(lexer->at - token->text);
    if (peek(lexer, 0) == '"' && lexer->at[-1] == 'R')
        return refuse(lexer, error, "raw strings are not supported");
    if (c_token_is(token, "_Pragma"))
        return refuse(lexer, error, "the daemon takes only C that has been preprocessed");
    return 0;
}

static int read_mark(struct c_lexer *lexer, struct c_token *token, struct error *error)
{
    static const struct {
        char first, second, mark;
    } pairs[] = {{'-', '>', C_ARROW}, {'-', '-', '-'}, {'<', '<', '<'},
                 {'<', '%', '{'},     {'%', '>', '}'}, {'%', ':', '#'}};
    token->kind = C_MARK;
    token->mark = *lexer->at;
    token->length = 1;
    for (size_t i = 0; token->length == 1 && i < G_N_ELEMENTS(pairs); i++) {
        if (pairs[i].first == *lexer->at && pairs[i].second == peek(lexer, 1)) {
            token->mark = pairs[i].mark;
            token->length = 2;
        }
    }
    lexer->at += token->length;
    if (!token->mark)
        return refuse(lexer, error, "a zero byte, as in UTF-16; save the file as UTF-8");
    if (token->mark == '#' || token->mark == '\\')
        return refuse(lexer, error, "a stray # or backslash");
    return 0;
}

int c_lexer_next(struct c_lexer *lexer, struct c_token *token, struct error *error)
{
    int r = skip_blanks(lexer, error);
    *token = (struct c_token){.kind = C_END, .text = lexer->at};
    if (r < 0 || lexer->at == lexer->end)
        return r;
    lexer->line_start = false;
    if (at_word_part(lexer))
        return read_word(lexer, token, error);
    if (*lexer->at != '"' && *lexer->at != '\'')
        return read_mark(lexer, token, error);
    token->kind = C_LITERAL;
    if (!skip_quoted(lexer))
        return refuse(lexer, error, "this quote has no end");
    token->length = (size_t)(lexer->at - token->text);
    return 0;
}
