#include "c/writer.h"

#include <sodium.h>

void c_writer_init(struct c_writer *writer, const struct c_task *task, const struct c_goal *goal,
                   const struct verifier *verifier)
{
    *writer = (struct c_writer){task, goal, .verifier = verifier};
    uint8_t secret[C_MARK_DIGITS / 2];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(writer->mark, sizeof writer->mark, secret, sizeof secret);
}

static void append_ended(GString *out, const char *text)
{
    g_string_append_len(out, text, (gssize)strlen(text) + 1);
}

static void append_action(const struct c_writer *writer, enum c_rewrite rewrite, GString *out)
{
    bool violates = rewrite == C_VIOLATE || rewrite == C_VIOLATE_UNLESS;
    g_autoptr(GString) code =
        g_string_new(violates ? writer->verifier->violation : writer->verifier->stop);
    g_string_replace(code, VERIFIER_MARK, writer->mark, 0);
    g_string_append(out, g_strstrip(code->str));
}

static void write_end(struct c_writer *writer, GString *out)
{
    bool returns = writer->task->source.text->str[writer->offset] == 'r';
    g_string_append(out, returns ? "if (" : ";");
    append_action(writer, C_VIOLATE, out);
    g_string_append(out, returns ? ", 0) {} else " : ";");
}

/* _Atomic is a qualifier, or else takes a type in parentheses. */
static void write_plain(struct c_writer *writer, GString *out)
{
    writer->offset += strlen("_Atomic");
    const char *after = writer->task->source.text->str + writer->offset;
    if (after[strspn(after, " \t\n")] == '(')
        g_string_append(out, "__typeof__");
}

/* f(a, b) becomes ((void)(a, b), ACTION), and assert(c) becomes ((c) ? (void)0 : ACTION).
 * With a message, that is ((c) ? (void)0 : ACTION, (void)(0, message)). */
static void write_mention(struct c_writer *writer, const struct c_mention *mention, GString *out)
{
    enum c_rewrite rewrite = c_goal_rewrite(writer->goal, writer->mention++);
    bool conditional = rewrite == C_VIOLATE_UNLESS || rewrite == C_STOP_UNLESS;
    if (rewrite == C_KEEP)
        return;
    if (rewrite == C_MAKE_INPUT) {
        g_string_append(out, C_HARMLESS_PREFIX);
    } else if (rewrite == C_MAKE_PLAIN) {
        write_plain(writer, out);
    } else if (mention->kind == C_MENTION_END) {
        write_end(writer, out);
    } else if (mention->kind == C_MENTION_CLOSE && c_mention_has_message(mention)) {
        g_string_append(out, ")");
    } else if (mention->kind == C_MENTION_CALL) {
        g_string_append(out, conditional ? "(" : "((void)");
        writer->offset += strlen(writer->task->watched->pdata[mention->name]);
    } else {
        g_string_append(out, mention->kind == C_MENTION_EMPTY ? "0)" : ")");
        g_string_append(out, conditional ? " ? (void)0 : " : ", ");
        append_action(writer, rewrite, out);
        g_string_append(out, mention->kind == C_MENTION_COMMA ? ", (void)(0" : "");
    }
}

static void write_on(struct c_writer *writer, GString *out, size_t room)
{
    const struct c_source *source = &writer->task->source;
    size_t end = g_array_index(source->unit_ends, uint32_t, writer->unit);
    const struct c_mention *mention =
        writer->goal && writer->mention < source->mentions->len
            ? &g_array_index(source->mentions, struct c_mention, writer->mention)
            : NULL;
    size_t until = mention ? MIN(mention->offset, end) : end;
    const struct c_marker *marker =
        writer->goal && writer->marker < source->markers->len
            ? &g_array_index(source->markers, struct c_marker, writer->marker)
            : NULL;
    bool at_marker = marker && marker->offset < until;
    until = at_marker ? marker->offset : until;
    if (writer->offset < until) {
        size_t length = MIN(until - writer->offset, room);
        g_string_append_len(out, source->text->str + writer->offset, (gssize)length);
        writer->offset += length;
    } else if (at_marker) {
        c_source_append_alias(out, marker->file);
        writer->offset += marker->length;
        writer->marker++;
    } else if (mention && until < end) {
        write_mention(writer, mention, out);
    } else {
        append_ended(out, "\n");
        writer->unit++;
        writer->in_unit = false;
    }
}

static void begin_unit(struct c_writer *writer, GString *out)
{
    append_ended(out, c_unit_name(writer->unit));
    if (writer->verifier && writer->verifier->prelude)
        g_string_append_printf(out, "%s\n", writer->verifier->prelude);
    g_string_append(out, "# 1 \"input\"\n");
    writer->in_unit = true;
}

static void finish(struct c_writer *writer, GString *out)
{
    if (writer->goal) {
        g_autofree char *text = specification_print(
            writer->goal->property, writer->task->question.entry, "__vsel_violation");
        append_ended(out, C_PROPERTY_FILE);
        append_ended(out, text);
    }
    append_ended(out, "");
    writer->finished = true;
}

void c_writer_fill(struct c_writer *writer, GString *out, size_t bytes)
{
    while (out->len < bytes && !writer->finished) {
        if (writer->in_unit)
            write_on(writer, out, bytes - out->len);
        else if (writer->unit < writer->task->source.unit_ends->len)
            begin_unit(writer, out);
        else
            finish(writer, out);
    }
}
