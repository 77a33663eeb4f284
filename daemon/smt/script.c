#include "smt/script.h"

struct smt_script *smt_script_new(uint32_t max_nesting)
{
    struct smt_script *script = g_new0(struct smt_script, 1);
    script->text = g_string_new(NULL);
    script->commands = g_array_new(FALSE, FALSE, sizeof(struct smt_command));
    script->lexer = smt_lexer_at(script->text->str, 0, 0, 1);
    script->max_nesting = max_nesting;
    smt_walker_init(&script->walker);
    return script;
}

void smt_script_free(struct smt_script *script)
{
    if (!script)
        return;
    smt_walker_done(&script->walker);
    g_string_free(script->text, TRUE);
    g_array_unref(script->commands);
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

static void end_command(struct smt_script *script)
{
    struct smt_command command = script->open;
    script->open.line = 0;
    command.end = script->lexer.at;
    command.last_line = script->lexer.line;
    if (command.effect != SMT_LOCAL) {
        if (script->lexer.traits & SMT_TRAIT_ESCAPED_BAR) {
            fail(script, command.line,
                 "a quoted symbol in this command ends with a backslash, which solvers read in "
                 "different ways");
            return;
        }
        script->walker.tally.traits |= script->lexer.traits;
    }
    g_array_append_val(script->commands, command);
    script->ended = command.kind == SMT_EXIT;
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
        enum smt_command_kind kind = smt_command_find(text, token.length);
        script->open.kind = (uint8_t)kind;
        script->open.effect = (uint8_t)smt_commands[kind].effect;
        smt_walker_begin(&script->walker, kind);
    } else if (token.kind == SMT_OPEN) {
        script->open = (struct smt_command){.start = token.start, .line = script->lexer.line};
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
__attribute__((flatten)) static void read_tokens(struct smt_script *script)
{
    struct smt_walker *walker = &script->walker;
    const char *text = script->text->str;
    while (!script->ended) {
        struct smt_token token = smt_lexer_next(&script->lexer);
        if (G_UNLIKELY(token.kind >= SMT_END)) {
            if (token.kind == SMT_FAULT)
                fail(script, script->lexer.line, "%s", script->lexer.fault);
            else if (script->lexer.complete)
                take_end(script);
            return;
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
                end_command(script);
        } else {
            smt_walker_atom(walker, text, token);
        }
    }
}

void smt_script_read(struct smt_script *script, bool complete)
{
    script->lexer.text = script->text->str;
    script->lexer.size = (uint32_t)script->text->len;
    script->lexer.complete = complete;
    read_tokens(script);
    if (script->ended)
        smt_walker_shrink(&script->walker);
}

struct smt_lexer smt_script_reread(const struct smt_script *script,
                                   const struct smt_command *command)
{
    return smt_lexer_at(script->text->str, (uint32_t)script->text->len, command->start + 1,
                        command->line);
}

char *smt_script_atom(const struct smt_script *script, const struct smt_command *command,
                      unsigned index)
{
    struct smt_lexer lexer = smt_script_reread(script, command);
    for (;;) {
        struct smt_token token = smt_lexer_next(&lexer);
        if (token.kind == SMT_OPEN || token.kind == SMT_CLOSE)
            return NULL;
        if (index-- == 0)
            return g_strndup(lexer.text + token.start, token.length);
    }
}
