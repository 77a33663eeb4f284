#include "c/instrument.h"

#include "c/constructs.h"
#include "c/execution.h"

#include <math.h>

#define FLAG "__vsel_set_%u"
#define INPUT "__vsel_input_%u"
#define CHECK "__vsel_check_%u"
#define COPY "__vsel_copy_%u"
#define SIZE "__vsel_size_%u"
#define THREAD "__vsel_thread_%u"
#define STARTED "__vsel_started_%u"

/* Each element that a verifier's trace is to show makes its formula larger. */
enum { RECORDED_OF_ARRAY = 256, RECORDED_OF_BLOCK = 32 };

void c_append_violation(const struct c_instrumentation *how, const char *fault, GString *out)
{
    g_autofree char *mark = g_strjoin(" ", how->mark, fault, NULL);
    g_autoptr(GString) code = g_string_new(how->verifier->violation);
    g_string_replace(code, VERIFIER_MARK, mark, 0);
    g_string_append(out, g_strstrip(code->str));
}

/* A function of the library may have its body in another unit, or be taken as harmless. */
static bool is_replaced(const struct c_task *task, const char *function)
{
    return g_hash_table_contains(task->source.defined, function) ||
           g_strv_contains((const char *const *)task->question.harmless, function);
}

/* The sanitizers check arrays and parameters themselves. Under contracts, a flag would be a write
 * that no clause allows. */
static bool is_wanted(const struct c_instrumentation *how, const struct c_site *site)
{
    const struct c_goal *goal = how->goal;
    if (site->kind == C_SITE_UNSET)
        return goal->task->contracts.has_loops;
    if (site->kind >= C_SITE_THREAD_START)
        return how->verifier->per_thread && c_goal_has(goal, "checks_memory") &&
               goal->property != PROPERTY_CONTRACTS && !is_replaced(goal->task, C_THREAD_START);
    if (site->kind == C_SITE_HANDLE && is_replaced(goal->task, site->type))
        return false;
    if (how->verifier->runs_program)
        return site->kind < C_SITE_INDEX || site->kind > C_SITE_COPY;
    if (site->kind == C_SITE_INDEX || site->kind == C_SITE_HANDLE || site->kind == C_SITE_COPY)
        return c_goal_has(goal, "checks_memory");
    if (goal->probe || goal->property == PROPERTY_CONTRACTS || site->kind >= C_SITE_BODY)
        return false;
    if (site->kind >= C_SITE_FLAG)
        return c_goal_is_strict(goal);
    return how->verifier->patterns[OUTPUT_INPUT].text && goal->features[C_thread_starts] == 0 &&
           !(site->shape == C_SHAPE_ARRAY && site->is_const);
}

static void append_range_check(const struct c_instrumentation *how, const struct c_site *site,
                               uint32_t number, GString *out)
{
    bool is_signed = site->shape == C_SHAPE_SIGNED;
    double end = ldexp(1, (int)(8 * site->bytes - is_signed));
    double below = is_signed ? fmin(-end - 1, nextafter(-end, -INFINITY)) : -1;
    g_string_append_printf(
        out, "static double " CHECK "(double value) { if (!(value > %.0f.0 && value < %.0f.0)) ",
        number, below, end);
    g_autofree char *fault =
        g_strconcat("conversion of a value that does not fit into ", site->type, NULL);
    c_append_violation(how, fault, out);
    g_string_append(out, "; return value; }\n");
}

/* Behind a pointer, CBMC and ESBMC know only the bounds of the whole object. So an index that is
 * out of bounds leads to an access that every verifier reports in its own way. */
static void append_index_check(const struct c_site *site, uint32_t number, GString *out)
{
    g_string_append_printf(
        out,
        "static long long " CHECK "(long long index) {"
        " if (index < 0 || index >= %u) { char inner[1]; inner[1] = 0; } return index; }\n",
        number, site->count);
}

/* The verifiers know nothing of the standard streams, not even that they are there. */
static void append_handle_check(const struct c_site *site, uint32_t number, GString *out)
{
    g_string_append_printf(out,
                           "static void *" CHECK "(void *given, void *a, void *b, void *c) {"
                           " if (given != a && given != b && given != c) { char *bytes = given; "
                           "(void)(bytes[0] + bytes[%u]); } return given; }\n",
                           number, site->bytes - 1);
}

static void append_length_check(const struct c_instrumentation *how, uint32_t number, GString *out)
{
    g_string_append_printf(out, "static long long " CHECK "(long long length) { if (length <= 0) ",
                           number);
    c_append_violation(how, "array with a length of zero or less", out);
    g_string_append(out, "; return length; }\n");
}

static bool passes_through_check(const struct c_site *site)
{
    return site->kind >= C_SITE_CONVERSION && site->kind <= C_SITE_LENGTH;
}

static void append_elements_function(const struct c_instrumentation *how, const struct c_site *site,
                                     uint32_t number, GString *out)
{
    bool runs = how->verifier->runs_program;
    g_string_append_printf(out,
                           "static __typeof__(sizeof 0) " SIZE " = %u; static void *" INPUT
                           "(void *start) { %s *elements = start;",
                           number, site->bytes, number, site->type);
    if (runs)
        g_string_append_printf(
            out, " if (start) __vsel_input(%u, start, " SIZE " < %u ? " SIZE " : %u, '%c');",
            number, number, site->bytes, number, site->bytes, site->shape);
    uint32_t most = site->kind == C_SITE_BLOCK ? RECORDED_OF_BLOCK : RECORDED_OF_ARRAY;
    for (uint32_t i = 0; !runs && i < MIN(site->count, most); i++) {
        g_autofree char *variable = g_strdup_printf(C_INPUT_VARIABLE "%" G_GUINT64_FORMAT,
                                                    (uint64_t)(i + 1) << C_POSITION_SHIFT | number);
        if (site->kind == C_SITE_BLOCK)
            g_string_append_printf(out, " if (" SIZE " >= %u * sizeof *elements)", number, i + 1);
        g_string_append_printf(out, " { %s %s = elements[%u]; elements[%u] = %s; }", site->type,
                               variable, i, i, variable);
    }
    g_string_append(out, " return start; }\n");
}

void c_append_site_function(const struct c_instrumentation *how, uint32_t number, GString *out)
{
    const struct c_site *site = c_site_at(&how->goal->task->sites, number);
    bool runs = how->verifier->runs_program;
    if (site->kind == C_SITE_THREAD_START && is_wanted(how, site))
        g_string_append_printf(out, "static %s %s " THREAD "; static %s int " STARTED ";\n",
                               how->verifier->per_thread, site->type, site->count,
                               how->verifier->per_thread, site->count);
    if (!is_wanted(how, site) ||
        (!passes_through_check(site) && site->kind > (runs ? C_SITE_BLOCK : C_SITE_VARIABLE)))
        return;
    g_string_append_printf(out, "# %u \"", MAX(site->line, 1));
    c_source_append_alias(out, site->file);
    g_string_append(out, "\"\n");
    const char *type = site->type;
    if (site->kind == C_SITE_CONVERSION)
        append_range_check(how, site, number, out);
    else if (site->kind == C_SITE_LENGTH)
        append_length_check(how, number, out);
    else if (site->kind == C_SITE_HANDLE)
        append_handle_check(site, number, out);
    else if (passes_through_check(site))
        append_index_check(site, number, out);
    else if (site->shape == C_SHAPE_ARRAY)
        append_elements_function(how, site, number, out);
    else if (runs)
        g_string_append_printf(
            out,
            "static %s " INPUT
            "(void) { %s value; __vsel_input(%u, &value, sizeof value, '%c'); return value; }\n",
            type, number, type, number, site->shape);
    else
        g_string_append_printf(out,
                               "static %s " INPUT "(%s given) { %s " C_INPUT_VARIABLE
                               "%u = given; return " C_INPUT_VARIABLE "%u; }\n",
                               type, number, type, type, number, number);
}

static void append_input(const struct c_instrumentation *how, const struct c_site *site,
                         uint32_t number, GString *out)
{
    bool is_parameter = site->kind == C_SITE_PARAMETER;
    if (site->kind == C_SITE_CALL && how->verifier->runs_program)
        g_string_append(out, "((void)sizeof(");
    else if (site->kind <= C_SITE_BLOCK)
        g_string_append_printf(out, " " INPUT "(", number);
    else if (how->verifier->runs_program)
        g_string_append_printf(out, " __vsel_%s(%u, (void *)&%s, sizeof %s, '%c');",
                               is_parameter ? "argument" : "input", number, site->name, site->name,
                               site->shape);
    else if (site->shape == C_SHAPE_ARRAY)
        g_string_append_printf(out, " " INPUT "((void *)%s);", number, site->name);
    else if (!site->is_const) /* through the variable, or a slicer would drop the record */
        g_string_append_printf(out, " %s = " INPUT "(%s);", site->name, number, site->name);
    else
        g_string_append_printf(out, " " INPUT "(%s);", number, site->name);
}

/* CBMC takes a variable that no assignment outside a loop mentions to be local to that loop, and
 * the loop's contract then leaves it with its value from the first round. This adds a declarator
 * with such an assignment, which is never run. */
static void append_mention(const struct c_site *site, uint32_t number, GString *out)
{
    g_string_append_printf(out,
                           ", *" COPY " = ({ char __vsel_never = 0; if (__vsel_never) { "
                           "__typeof__(%s) __vsel_copy = %s; } (void *)0; })",
                           number, site->name, site->name);
}

static void append_beginning(const struct c_instrumentation *how, const struct c_site *site,
                             uint32_t number, GString *out)
{
    g_autofree char *fault = NULL;
    switch (site->kind) {
    case C_SITE_SIZE:
        g_string_append_printf(out, "(" SIZE " = ", number - 1);
        break;
    case C_SITE_FLAG:
        g_string_append_printf(out, " char " FLAG " = 0; ", site->variable);
        break;
    case C_SITE_CLEAR:
        g_string_append_printf(out, site->end > site->begin ? "(" FLAG " = 0, " : " " FLAG " = 0; ",
                               site->variable);
        break;
    case C_SITE_SET:
        g_string_append_printf(out, " " FLAG " = 1; ", site->variable);
        break;
    case C_SITE_READ:
        fault = g_strconcat("read of the uninitialised variable ", site->name, NULL);
        g_string_append(out, "(");
        if (site->variable)
            g_string_append_printf(out, FLAG " ? (void)0 : ", site->variable);
        c_append_violation(how, fault, out);
        g_string_append(out, ", ");
        break;
    case C_SITE_ASSIGNMENT:
    case C_SITE_STORE:
        g_string_append(out, "(");
        break;
    case C_SITE_EXPOSURE: /* ESBMC fails on an array after a comma */
        g_string_append_printf(out, "(" FLAG " = 1, %s", site->variable,
                               site->shape == C_SHAPE_ARRAY ? "&(" : "");
        break;
    case C_SITE_CONVERSION:
    case C_SITE_INDEX:
    case C_SITE_ADDRESS:
    case C_SITE_HANDLE:
    case C_SITE_LENGTH:
        g_string_append_printf(out, " " CHECK "((", number);
        break;
    case C_SITE_COPY: /* CBMC lets a parameter outlive its function, but not a local variable */
        g_string_append_printf(
            out, "{ __typeof__(%s) " COPY " = %s; { __typeof__(" COPY ") %s = " COPY "; ",
            site->name, number, site->name, number, site->name, number);
        break;
    case C_SITE_BODY:
        g_string_append_printf(out, " __vsel_step(%u);", number);
        break;
    case C_SITE_STEP:
        g_string_append_printf(out, " if (__vsel_step(%u), 0) {} else ", number);
        break;
    case C_SITE_UNUSED: /* so that what it calls need not be linked */
        g_string_append(out, "{ (void)sizeof(((");
        break;
    case C_SITE_ENTRY:
        g_string_append_printf(out, " void __vsel_run(void) { %s(%s); }",
                               how->goal->task->question.entry, site->name);
        break;
    case C_SITE_THREAD_START:
        g_string_append_printf(out, "(" STARTED " = ", site->count);
        break;
    case C_SITE_THREAD_ID:
        g_string_append(out, "*((void)(");
        break;
    case C_SITE_UNSET:
        append_mention(site, number, out);
        break;
    default:
        append_input(how, site, number, out);
    }
}

void c_append_edge(const struct c_instrumentation *how, const struct c_edge *edge, GString *out)
{
    const struct c_site *site = c_site_at(&how->goal->task->sites, edge->site);
    if (!is_wanted(how, site))
        return;
    if (!edge->is_end)
        append_beginning(how, site, edge->site, out);
    else if (site->kind == C_SITE_ASSIGNMENT)
        g_string_append_printf(out, ", " FLAG " = 1, %s)", site->variable, site->name);
    else if (site->kind == C_SITE_STORE)
        g_string_append_printf(out, ", " FLAG " = 1)", site->variable);
    else if (site->kind == C_SITE_HANDLE)
        g_string_append_printf(out, "), %s)", site->name);
    else if (passes_through_check(site))
        g_string_append(out, "))");
    else if (site->kind == C_SITE_COPY)
        g_string_append(out, " } }");
    else if (site->kind == C_SITE_EXPOSURE && site->shape == C_SHAPE_ARRAY)
        g_string_append(out, ")[0])");
    else if (site->kind == C_SITE_THREAD_START)
        g_string_append_printf(out, ", %s = " THREAD ", " STARTED ")", site->name, site->count,
                               site->count);
    else if (site->kind == C_SITE_THREAD_ID)
        g_string_append_printf(out, "), &" THREAD ")", site->count);
    else if (site->kind == C_SITE_UNUSED)
        g_string_append(out, "), 0)); }");
    else if (site->kind == C_SITE_CALL && how->verifier->runs_program)
        g_string_append_printf(out, "), " INPUT "())", edge->site);
    else
        g_string_append(out, ")");
}
