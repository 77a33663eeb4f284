/* Reads the grid of a profile, and makes its configurations. */
#include "config/solver_internal.h"

#define IN_CHOICE(member) offsetof(struct grid_choice, member)
#define IN_AXIS(member) offsetof(struct grid_axis, member)
#define AT(member) offsetof(struct solver, grid.member)

static const struct field choice_fields[] = {
    {"name", FIELD_TEXT, IN_CHOICE(name), .required = true, .check = configuration_check_name},
    {"flags", FIELD_TEXTS, .offset = IN_CHOICE(flags)},
    {"needs", FIELD_TEXT, .offset = IN_CHOICE(needs)},
    {0},
};

static const struct field axis_fields[] = {
    {"name", FIELD_TEXT, IN_AXIS(name), .required = true},
    {"choices", FIELD_LIST, IN_AXIS(choices), .required = true, .fields = choice_fields,
     .item_size = sizeof(struct grid_choice)},
    {0},
};

const struct field grid_fields[] = {
    {"axes", FIELD_LIST, AT(axes), .required = true, .line_offset = AT(line), .fields = axis_fields,
     .item_size = sizeof(struct grid_axis)},
    {"except", FIELD_TEXTS, .offset = AT(except)},
    {"logics", FIELD_TEXTS, .offset = AT(logics)},
    {"offers", FIELD_TEXTS, .offset = AT(offers_flags)},
    {0},
};

struct texts texts_keep(GPtrArray *words, GPtrArray *memory)
{
    struct texts texts = {.count = words->len};
    g_ptr_array_add(words, NULL);
    texts.items = (const char **)g_ptr_array_free(words, FALSE);
    g_ptr_array_add(memory, texts.items);
    return texts;
}

/* The first axis changes slowest. */
static struct configuration solver_at(const struct solver *solver, size_t index, size_t total,
                                      GPtrArray *memory)
{
    const struct grid_axis *axes = solver->grid.axes.items;
    g_autoptr(GString) name = g_string_new(solver->base.name);
    GPtrArray *flags = g_ptr_array_new(), *needs = g_ptr_array_new();
    for (size_t a = 0; a < solver->grid.axes.count; a++) {
        const struct grid_choice *choices = axes[a].choices.items;
        total /= axes[a].choices.count;
        const struct grid_choice *choice = &choices[index / total % axes[a].choices.count];
        g_string_append_printf(name, ".%s", choice->name);
        texts_append(flags, &choice->flags);
        if (choice->needs)
            g_ptr_array_add(needs, (char *)choice->needs);
    }
    return (struct configuration){.name = g_intern_string(name->str),
                                  .line = solver->grid.line,
                                  .flags = texts_keep(flags, memory),
                                  .needs = texts_keep(needs, memory),
                                  .logics = solver->grid.logics,
                                  .in_grid = true};
}

bool grid_expand(struct solver *solver, GPtrArray *memory)
{
    const struct grid_axis *axes = solver->grid.axes.items;
    size_t total = solver->grid.axes.count > 0;
    for (size_t a = 0; a < solver->grid.axes.count; a++)
        if ((total *= axes[a].choices.count) > GRID_MAX_SOLVERS)
            return false;

    struct configuration *configurations = solver->grid_configurations.items =
        g_new(struct configuration, total + 1);
    g_ptr_array_add(memory, configurations);
    for (size_t i = 0; i < total; i++) {
        struct configuration configuration = solver_at(solver, i, total, memory);
        if (!patterns_match(&solver->grid.except, configuration.name, NULL))
            configurations[solver->grid_configurations.count++] = configuration;
    }
    return true;
}
