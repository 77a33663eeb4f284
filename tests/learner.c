/* learner METHOD THREADS INPUTS CLASSES: runs one method's learner, at the first point of its grid,
 * for tools/learners.py. It reads the files `values`, `answers` and `test`, prints the seconds that
 * learning took, and writes `scores` and each layer's numbers. All hold bare 32-bit numbers. With 0
 * classes, it is a regression. */
#include "base/clock.h"
#include "selector/predictor.h"
#include "train/learners/work.h"
#include "train/method.h"

#include <cblas.h>
#include <stdio.h>

static void *load(const char *name, size_t *count)
{
    char *bytes;
    if (!g_file_get_contents(name, &bytes, count, NULL))
        g_error("cannot read %s", name);
    *count /= sizeof(float);
    return bytes;
}

static void save(const char *name, size_t number, const float *values, size_t count)
{
    g_autofree char *path = g_strdup_printf("%s%zu", name, number);
    if (!g_file_set_contents(path, (const char *)values, (gssize)(count * sizeof *values), NULL))
        g_error("cannot write %s", path);
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return EXIT_FAILURE;
    struct method method = method_named(argv[1]);
    openblas_set_num_threads(1);
    work_set_up((unsigned)g_ascii_strtoull(argv[2], NULL, 10), NULL);
    size_t inputs = g_ascii_strtoull(argv[3], NULL, 10),
           classes = g_ascii_strtoull(argv[4], NULL, 10);
    size_t rows, tested;
    g_autofree float *values = load("values", &rows);
    g_autofree void *answers = load("answers", &rows);
    g_autofree float *test = load("test", &tested);
    tested /= inputs;

    struct training_set training_set = {rows,
                                        inputs,
                                        values,
                                        MAX(classes, 1),
                                        classes ? answers : NULL,
                                        .targets = classes ? NULL : answers};
    struct hyperparameters hyperparameters = method_hyperparameters(&method, 0, 0, 1);
    double started_s = clock_now_s();
    g_autoptr(Stored__Predictor) predictor =
        learner_fit(method.learner, &training_set, &hyperparameters);
    printf("%.6f\n", clock_now_s() - started_s);

    size_t outputs = predictor_outputs(predictor);
    g_autofree float *scores = g_new(float, tested *outputs);
    for (size_t row = 0; row < tested; row++)
        predictor_score(predictor, test + row * inputs, scores + row * outputs);
    save("scores", 0, scores, tested * outputs);
    for (size_t l = 0; l < predictor->n_layers; l++) {
        save("weights", l, predictor->layers[l]->weights, predictor->layers[l]->n_weights);
        save("biases", l, predictor->layers[l]->biases, predictor->layers[l]->n_biases);
    }
    return 0;
}
