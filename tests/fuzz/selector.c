/* Edits to a trained selector, under a checksum that is right again: each three bytes are a place
 * and a new value, and the last chooses the method. Whatever is accepted must be safe to plan
 * with. */
#include "selector/selector.h"
#include "fuzz.h"
#include "selector/explain.h"
#include "selector/selector_file.h"
#include "train/fit.h"

static const char *const names[] = {"a", "b", NULL};

static const char *const methods[] = {"schedule:plan=top",
                                      "cao-bl:width=2,nodes=3",
                                      "cao-svm",
                                      "li-tree:plan=schedule",
                                      "li-knn",
                                      "machsmt:trees=2",
                                      "pairwise:trees=2",
                                      "medley-knn",
                                      "medley-thompson",
                                      METHOD_SCHEDULE};

static GString *trained(const char *name)
{
    struct dataset dataset;
    dataset_init(&dataset, names);
    g_array_append_vals(dataset.solvers,
                        (struct configuration_id[]){{"x", "1", NULL}, {"y", "1", NULL}}, 2);
    for (size_t i = 0; i < 8; i++) {
        struct instance *instance = dataset_add(&dataset, "L", "");
        instance->features[0] = (float)i;
        instance->observations[i / 4] = (struct observation){OBSERVATION_SOLVED, 1};
        instance->limit_s = 10;
    }
    struct method method = method_named(name);
    Stored__Selector *selector =
        fit_selector(&(struct fitting){&dataset, .method = &method}, dataset.instances);
    GString *body =
        g_string_set_size(g_string_new(NULL), stored__selector__get_packed_size(selector));
    stored__selector__pack(selector, (uint8_t *)body->str);
    stored__selector__free_unpacked(selector, NULL);
    dataset_done(&dataset);
    return body;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static GString *originals[G_N_ELEMENTS(methods)];
    size_t which = size ? data[size - 1] % G_N_ELEMENTS(methods) : 0;
    if (!originals[which])
        originals[which] = trained(methods[which]);
    const GString *original = originals[which];
    g_autofree uint8_t *body = g_memdup2(original->str, original->len);
    for (size_t i = 0; i + 2 < size; i += 3)
        body[(data[i] * (size_t)256 + data[i + 1]) % original->len] = data[i + 2];
    Stored__Selector *stored = stored__selector__unpack(NULL, original->len, body);
    if (!stored)
        return 0;
    g_autoptr(GString) file = selector_encode(stored);
    stored__selector__free_unpacked(stored, NULL);
    if (selector_decode(file, &stored, &(struct error){0}) < 0)
        return 0;

    struct selector *selector = selector_new(stored, names);
    for (size_t i = 0; i < stored->n_parts; i++) {
        int columns[] = {0, (int)stored->parts[i]->n_solvers - 1, -1};
        struct plan_request request = {stored->parts[i], (float[]){3, 1}, columns, 3, 2,
                                       .limit_s = 10};
        g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
        plan_free(selector_plan(selector, &request));
        explain_plan(selector, &request, (const char *const[]){"x", "y", "z"}, lines);
    }
    selector_unref(selector);
    return 0;
}
