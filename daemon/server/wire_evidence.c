#include "server/wire_evidence.h"

/* The reply must fit into one frame, however long the names of the files are. */
enum { MAX_TEXT_BYTES = 384 * 1024 };

enum input_field { ROLE = 1, NAME, TYPE, VALUE, BYTES, PLACE, INPUT_FIELDS };

struct filling {
    const struct c_source *source;
    GPtrArray *memory;
    size_t text_bytes;
};

static void *keep(const struct filling *filling, void *memory)
{
    g_ptr_array_add(filling->memory, memory);
    return memory;
}

static char *text_of(struct filling *filling, const char *said)
{
    g_autofree char *named = c_source_restore_names(filling->source, said, false);
    filling->text_bytes += strlen(named);
    return keep(filling, g_utf8_make_valid(named, -1));
}

static Vsel__Place *place_of(struct filling *filling, const char *said)
{
    Vsel__Place *place = keep(filling, g_new(Vsel__Place, 1));
    vsel__place__init(place);
    char *text = text_of(filling, said), *colon = strrchr(text, ':');
    if (colon) {
        *colon = '\0';
        place->file = text;
        place->line = (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10);
    }
    return place;
}

static Vsel__Input *input_of(struct filling *filling, char **fields, bool repeats)
{
    Vsel__Input *input = keep(filling, g_new(Vsel__Input, 1));
    vsel__input__init(input);
    input->role = text_of(filling, fields[ROLE]);
    input->name = text_of(filling, fields[NAME]);
    input->type = text_of(filling, fields[TYPE]);
    input->value = text_of(filling, fields[VALUE]);
    input->bytes = text_of(filling, fields[BYTES]);
    input->place = place_of(filling, fields[PLACE]);
    input->repeats = repeats;
    return input;
}

static void add_stub(struct filling *filling, GPtrArray *stubs, const char *name, const char *type)
{
    Vsel__Stub *stub = keep(filling, g_new(Vsel__Stub, 1));
    vsel__stub__init(stub);
    stub->name = text_of(filling, name);
    stub->type = text_of(filling, type);
    g_ptr_array_add(stubs, stub);
}

static void add_stubs(struct filling *filling, Vsel__Check *check, const struct c_task *task)
{
    GPtrArray *stubs = g_ptr_array_new();
    g_auto(GStrv) claims = g_strsplit(C_CLAIM_FUNCTIONS, " ", -1);
    for (char **name = claims; *name; name++)
        if (g_hash_table_contains(task->source.used, *name) &&
            !g_hash_table_contains(task->source.defined, *name))
            add_stub(filling, stubs, *name, "");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < task->sites.all->len && filling->text_bytes < MAX_TEXT_BYTES; i++) {
        const struct c_site *site = c_site_at(&task->sites, i);
        if (site->kind == C_SITE_CALL && g_hash_table_add(seen, (char *)site->name))
            add_stub(filling, stubs, site->name, site->type);
        if (site->kind == C_SITE_ENTRY)
            check->entry_parameters = text_of(filling, site->type);
    }
    check->n_stubs = stubs->len;
    check->stubs = keep(filling, g_ptr_array_free(stubs, FALSE));
}

void wire_evidence(Vsel__Check *check, const char *evidence, const struct c_task *task,
                   GPtrArray *memory)
{
    if (!evidence || !*evidence)
        return;
    struct filling filling = {&task->source, .memory = memory};
    add_stubs(&filling, check, task);
    g_auto(GStrv) lines = g_strsplit(evidence, "\n", -1);
    const Vsel__Place *violated = place_of(&filling, lines[0]);
    check->violated_file = violated->file;
    check->violated_line = violated->line;
    check->inputs = keep(&filling, g_new(Vsel__Input *, g_strv_length(lines)));
    check->path = keep(&filling, g_new(Vsel__Place *, g_strv_length(lines)));
    bool repeats = false;
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        size_t count = g_strv_length(fields);
        bool has_room = filling.text_bytes < MAX_TEXT_BYTES;
        repeats |= g_str_equal(*line, "repeat");
        check->more_inputs |= g_str_equal(*line, "more") || (count == INPUT_FIELDS && !has_room);
        if (count == INPUT_FIELDS && has_room)
            check->inputs[check->n_inputs++] = input_of(&filling, fields, repeats);
        else if (count == 2 && has_room && g_str_equal(fields[0], "step"))
            check->path[check->n_path++] = place_of(&filling, fields[1]);
        else if (count == 2 && g_str_equal(fields[0], "fault"))
            check->fault = text_of(&filling, fields[1]);
    }
}
