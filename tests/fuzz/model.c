/* Edits to a trained model, under a checksum that is right again: each three bytes are a place and
 * a new value. Whatever is accepted must be safe to plan with. */
#include "model/model.h"
#include "fuzz.h"
#include "model/model_file.h"
#include "train/fit.h"

static const char *const names[] = {"a", "b", NULL};

static GString *trained(void)
{
    struct dataset dataset;
    dataset_init(&dataset, names);
    g_array_append_vals(dataset.solvers, (struct dataset_solver[]){{"x", "1"}, {"y", "1"}}, 2);
    for (size_t i = 0; i < 8; i++) {
        struct instance *instance = dataset_add(&dataset, "L", "");
        instance->features[0] = (float)i;
        instance->cells[i / 4] = (struct cell){CELL_SOLVED, 1};
        instance->limit_s = 10;
    }
    Stored__Model *model = fit_schedule(&dataset, dataset.instances, 0, &(struct progress){0});
    GString *body = g_string_set_size(g_string_new(NULL), stored__model__get_packed_size(model));
    stored__model__pack(model, (uint8_t *)body->str);
    stored__model__free_unpacked(model, NULL);
    dataset_done(&dataset);
    return body;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static GString *original;
    if (!original)
        original = trained();
    g_autofree uint8_t *body = g_memdup2(original->str, original->len);
    for (size_t i = 0; i + 2 < size; i += 3)
        body[(data[i] * (size_t)256 + data[i + 1]) % original->len] = data[i + 2];
    Stored__Model *stored = stored__model__unpack(NULL, original->len, body);
    if (!stored)
        return 0;
    g_autoptr(GString) file = model_encode(stored);
    stored__model__free_unpacked(stored, NULL);
    if (model_decode(file, &stored, &(struct error){0}) < 0)
        return 0;

    struct model *model = model_new(stored, names);
    for (size_t i = 0; i < stored->n_parts; i++) {
        int columns[] = {0, (int)stored->parts[i]->n_solvers - 1, -1};
        plan_free(model_plan(
            model, &(struct plan_request){stored->parts[i], (float[]){3, 1}, columns, 3, 2, 10}));
    }
    model_unref(model);
    return 0;
}
