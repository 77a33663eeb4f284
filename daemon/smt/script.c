#include "smt/script.h"

#include "base/text.h"

enum { TRIM_BYTES = 64 * 1024 };

struct smt_script *smt_script_new(uint32_t max_nesting)
{
    struct smt_script *script = g_new0(struct smt_script, 1);
    script->text = g_string_new(NULL);
    script->lexer = smt_lexer_at(script->text->str, 0, 0, 1);
    script->max_nesting = max_nesting;
    smt_walker_init(&script->walker);
    return script;
}

struct smt_script *smt_script_of(const GString *text, uint32_t max_nesting)
{
    struct smt_script *script = smt_script_new(max_nesting);
    g_string_append_len(script->text, text->str, (gssize)text->len);
    script->complete = true;
    return script;
}

void smt_script_free(struct smt_script *script)
{
    if (!script)
        return;
    smt_walker_done(&script->walker);
    g_string_free(script->text, TRUE);
    g_free(script->fault);
    g_free(script);
}

__attribute__((format(printf, 3, 4))) static void fail(struct smt_script *script, uint32_t line,
                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    script->fault = g_strdup_printf("line %u: %s", line, what);
    script->ended = true;
}

static bool end_command(struct smt_script *script, struct smt_command *command)
{
    *command = script->open;
    command->text = script->text->str + script->open_at;
    command->length = script->lexer.at - script->open_at;
    command->last_line = script->lexer.line;
    script->open.line = 0;
    script->ended = command->kind == SMT_EXIT;
    if (smt_commands[command->kind].effect == SMT_LOCAL)
        return true;
    script->walker.counts.traits |= script->lexer.traits;
    if (script->lexer.traits & SMT_TRAIT_ESCAPED_BAR)
        fail(script, command->line,
             "a quoted symbol in this command ends with a backslash, which solvers read in "
             "different ways");
    return !script->fault;
}

static void unexpected(struct smt_script *script, struct smt_token token, const char *wanted)
{
    const char *text = script->text->str;
    if (g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff")) {
        fail(script, 1, "the file is in UTF-16; save it as UTF-8");
        return;
    }
    g_autofree char *found = g_strndup(text + token.start, MIN(token.length, 40));
    g_autofree char *shown = g_strescape(found, "\"");
    fail(script, script->lexer.line, "expected %s, not %s", wanted, shown);
}

/* Editors and web pages leave byte order marks and spaces of no width between commands. */
static bool is_invisible(const char *text, size_t length)
{
    if (!length || !g_utf8_validate_len(text, length, NULL))
        return false;
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at)) {
        GUnicodeType type = g_unichar_type(g_utf8_get_char(at));
        if (type != G_UNICODE_FORMAT && type != G_UNICODE_SPACE_SEPARATOR)
            return false;
    }
    return true;
}

/* A token before the arguments of a command. */
static void take_outer(struct smt_script *script, struct smt_token token)
{
    const char *text = script->text->str + token.start;
    if (script->open.line) {
        if (token.kind != SMT_SYMBOL) {
            unexpected(script, token, "the name of a command");
            return;
        }
        script->open.kind = smt_command_find(text, token.length);
        smt_walker_begin(&script->walker, script->open.kind);
    } else if (token.kind == SMT_OPEN) {
        script->open_at = token.start;
        script->open.line = script->lexer.line;
        script->lexer.traits = 0;
    } else if (!is_invisible(text, token.length)) {
        unexpected(script, token, "( to start a command");
    }
}

static void take_end(struct smt_script *script)
{
    script->ended = true;
    if (!script->open.line)
        return;
    const char *text = script->text->str;
    uint32_t line = script->lexer.line;
    for (size_t at = script->text->len; g_ascii_isspace(text[at - 1]); at--)
        line -= text[at - 1] == '\n';
    fail(script, line, "the input ends inside the command that starts on line %u; %u ) missing",
         script->open.line, MAX(script->walker.depth, 1));
}

/* Flattened, so that the lexer and the walker become one loop. */
__attribute__((flatten)) static bool read_tokens(struct smt_script *script, size_t stop,
                                                 struct smt_command *command)
{
    struct smt_walker *walker = &script->walker;
    char *text = script->text->str;
    while (!script->ended && script->lexer.at < stop) {
        struct smt_token token = smt_lexer_next(&script->lexer);
        if (G_UNLIKELY(token.kind >= SMT_END)) {
            if (token.kind == SMT_FAULT)
                fail(script, script->lexer.line, "%s", script->lexer.fault);
            else if (script->complete)
                take_end(script);
            break;
        }
        if (G_UNLIKELY(walker->depth == 0)) {
            take_outer(script, token);
        } else if (token.kind == SMT_OPEN) {
            if (G_UNLIKELY(walker->depth == script->max_nesting))
                fail(script, script->lexer.line, "nested more than %u deep (the limit max_nesting)",
                     script->max_nesting);
            else
                smt_walker_open(walker);
        } else if (token.kind == SMT_CLOSE) {
            smt_walker_close(walker);
            if (walker->depth == 0)
                return end_command(script, command);
        } else {
            smt_walker_atom(walker, text, token);
        }
    }
    return false;
}

/* Only once most of the text has been read, so that no byte is moved often. */
static void trim(struct smt_script *script)
{
    uint32_t read = script->lexer.at;
    if (script->open.line || read < TRIM_BYTES || read < script->text->len / 8 * 7)
        return;
    g_string_erase(script->text, 0, read);
    text_shrink(&script->text);
    script->lexer.at = 0;
}

bool smt_script_next(struct smt_script *script, size_t *allowance, struct smt_command *command)
{
    trim(script);
    script->lexer.text = script->text->str;
    script->lexer.size = (uint32_t)script->text->len;
    script->lexer.complete = script->complete;
    size_t from = script->lexer.at;
    bool found = read_tokens(script, from + MIN(*allowance, UINT32_MAX), command);
    *allowance -= MIN(*allowance, script->lexer.at - from);
    return found;
}

void smt_script_look_ahead(const struct smt_script *script,
                           void (*visit)(const struct smt_command *command, void *data), void *data)
{
    struct smt_lexer lexer = script->lexer;
    for (;;) {
        struct smt_token token = smt_lexer_next(&lexer);
        if (token.kind == SMT_SYMBOL && is_invisible(lexer.text + token.start, token.length))
            continue;
        struct smt_command command = {lexer.text + token.start, .line = lexer.line};
        struct smt_token name = smt_lexer_next(&lexer);
        if (token.kind != SMT_OPEN || name.kind != SMT_SYMBOL)
            return;
        for (size_t depth = 1; depth > 0;) {
            enum smt_token_kind kind = smt_lexer_next(&lexer).kind;
            if (kind >= SMT_END)
                return;
            depth = depth + (kind == SMT_OPEN) - (kind == SMT_CLOSE);
        }
        command.kind = smt_command_find(lexer.text + name.start, name.length);
        command.length = lexer.at - token.start;
        if (command.kind == SMT_EXIT)
            return;
        visit(&command, data);
    }
}

struct smt_lexer smt_command_lexer(const struct smt_command *command)
{
    return smt_lexer_at(command->text, command->length, 1, command->line);
}

char *smt_command_atom(const struct smt_command *command, unsigned index)
{
    struct smt_lexer lexer = smt_command_lexer(command);
    for (;;) {
        struct smt_token token = smt_lexer_next(&lexer);
        if (token.kind == SMT_OPEN || token.kind == SMT_CLOSE || token.kind >= SMT_END)
            return NULL;
        if (index-- == 0)
            return g_strndup(lexer.text + token.start, token.length);
    }
}

struct smt_command *smt_command_copy(const struct smt_command *command)
{
    struct smt_command *copy = g_malloc0(sizeof *copy + command->length + 1);
    *copy = *command;
    copy->text = memcpy(copy + 1, command->text, command->length);
    return copy;
}
