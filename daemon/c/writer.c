#include "c/writer.h"

#include "c/execution.h"
#include "c/instrument.h"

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

#define HOW(writer)                                                                                \
    (&(struct c_instrumentation){(writer)->goal, (writer)->verifier, (writer)->mark})

static void append_action(const struct c_writer *writer, enum c_rewrite rewrite, GString *out)
{
    if (rewrite == C_VIOLATE || rewrite == C_VIOLATE_UNLESS) {
        c_append_violation(HOW(writer), NULL, out);
        return;
    }
    g_autofree char *stop = g_strdup(writer->verifier->stop);
    g_string_append(out, g_strstrip(stop));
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

/* Line markers stay, and so does the length, which the offsets of the sites depend on. */
static void write_blanks(struct c_writer *writer, const struct c_specification *specification,
                         GString *out)
{
    const char *text = writer->task->source.text->str;
    for (bool in_marker = false; writer->offset < specification->end; writer->offset++) {
        char c = text[writer->offset];
        in_marker = c != '\n' && (in_marker || (c == '#' && text[writer->offset - 1] == '\n'));
        bool stands_in = writer->offset == specification->begin && specification->is_formula;
        g_string_append_c(out, stands_in ? '1' : in_marker || c == '\n' ? c : ' ');
    }
    writer->specification++;
}

#define NEXT(array, type, index)                                                                   \
    ((index) < (array)->len ? &g_array_index(array, type, index) : NULL)

static void write_on(struct c_writer *writer, GString *out, size_t room)
{
    const struct c_task *task = writer->task;
    const struct c_source *source = &task->source;
    const struct c_mention *mention = NULL;
    const struct c_marker *marker = NULL;
    const struct c_edge *edge = NULL;
    const struct c_specification *specification = NULL;
    if (writer->goal) {
        mention = NEXT(source->mentions, struct c_mention, writer->mention);
        marker = NEXT(source->markers, struct c_marker, writer->marker);
        edge = NEXT(task->sites.edges, struct c_edge, writer->edge);
        edge = edge && c_site_at(&task->sites, edge->site)->unit <= writer->unit ? edge : NULL;
    } else {
        specification = NEXT(source->specifications, struct c_specification, writer->specification);
    }
    size_t end = g_array_index(source->unit_ends, uint32_t, writer->unit), until = end;
    until = mention ? MIN(mention->offset, until) : until;
    until = marker ? MIN(marker->offset, until) : until;
    until = edge ? MIN(edge->offset, until) : until;
    until = specification ? MIN(specification->begin, until) : until;
    if (writer->offset < until) {
        size_t length = MIN(until - writer->offset, room);
        g_string_append_len(out, source->text->str + writer->offset, (gssize)length);
        writer->offset += length;
    } else if (edge && edge->offset == until) {
        c_append_edge(HOW(writer), edge, out);
        writer->edge++;
    } else if (until == end) {
        append_ended(out, "\n");
        writer->unit++;
        writer->in_unit = false;
    } else if (specification) {
        write_blanks(writer, specification, out);
    } else if (mention && mention->offset == until) {
        write_mention(writer, mention, out);
    } else if (marker) {
        c_source_append_alias(out, marker->file);
        writer->offset += marker->length;
        writer->marker++;
    }
}

static void begin_unit(struct c_writer *writer, GString *out)
{
    append_ended(out, c_unit_name(writer->unit));
    if (writer->verifier && writer->verifier->prelude)
        g_string_append_printf(out, "%s\n", writer->verifier->prelude);
    for (const struct c_site *site;
         writer->goal && (site = c_site_at(&writer->task->sites, writer->site)) &&
         site->unit <= writer->unit;
         writer->site++)
        c_append_site_function(HOW(writer), (uint32_t)writer->site, out);
    g_string_append(out, C_UNIT_HEADING);
    writer->in_unit = true;
}

static void finish(struct c_writer *writer, GString *out)
{
    if (writer->goal) {
        const char *called = writer->verifier->error_function;
        g_autofree char *text =
            specification_print(writer->goal->property, writer->task->question.entry,
                                called ? called : "__vsel_violation");
        append_ended(out, C_PROPERTY_FILE);
        append_ended(out, text);
    }
    if (writer->inputs) {
        append_ended(out, C_INPUTS_FILE);
        append_ended(out, writer->inputs);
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
