/* Sequential minimal optimisation with the second-order choice of Fan, Chen and Lin (2005). */
#include "train/learners/svm.h"

#include "selector/vector.h"
#include "train/learners/work.h"

#include <cblas.h>
#include <math.h>

enum { CACHE_BYTES = 200 << 20, STEPS_PER_ROW = 200, STEPS_PER_PAUSE = 1024, SEARCH_BLOCK = 512 };

#define TOLERANCE 1e-3F
#define LEAST_CURVATURE 1e-6F

struct problem {
    const struct training_set *training_set;
    const struct hyperparameters *hyperparameters;
    size_t machines;
    float gamma;
    float *columns;      /* the values, input after input */
    float *norms;        /* of each row, squared */
    float *coefficients; /* [row * outputs + output] */
    float *biases, *scores;
};

/* A coefficient is Lagrange's multiplier times the row's sign. */
struct machine {
    const struct problem *problem;
    size_t rows;
    float *coefficients, *lowest, *highest;
    float *slopes;           /* the sign, less the kernel sum so far */
    float *rising, *falling; /* 0 where a coefficient can move that way, or else infinite */
    float *scratch;

    /* Rows of the kernel. The one that was used longest ago makes room. */
    float *cache;
    size_t slots, clock;
    size_t *slot_of, *owners, *used; /* slot_of is 1 more than the slot, or 0 */
};

static const float *kernel_row(struct machine *m, size_t row)
{
    const struct problem *p = m->problem;
    size_t slot = m->slot_of[row] - 1;
    if (!m->slot_of[row]) {
        slot = 0;
        for (size_t other = 1; other < m->slots && m->used[slot]; other++)
            slot = m->used[other] < m->used[slot] ? other : slot;
        if (m->used[slot])
            m->slot_of[m->owners[slot]] = 0;
        m->owners[slot] = row;
        m->slot_of[row] = slot + 1;

        float *restrict out = m->cache + slot * m->rows;
        float gamma = p->gamma, norm = p->norms[row];
        for (size_t i = 0; i < m->rows; i++)
            out[i] = -gamma * (norm + p->norms[i]);
        cblas_sgemv(CblasColMajor, CblasNoTrans, (int)m->rows, (int)p->training_set->inputs,
                    2 * gamma, p->columns, (int)m->rows,
                    p->training_set->values + row * p->training_set->inputs, 1, 1, out, 1);
        vector_exp(out, m->rows);
    }
    m->used[slot] = ++m->clock;
    return m->cache + slot * m->rows;
}

VECTORISED static size_t place_of_largest(const float *values, size_t count)
{
    size_t best = 0;
    float largest = -INFINITY;
    for (size_t from = 0; from < count; from += SEARCH_BLOCK) {
        size_t size = MIN(count - from, SEARCH_BLOCK);
        float most = -INFINITY;
#pragma omp simd reduction(max : most)
        for (size_t i = 0; i < size; i++)
            most = values[from + i] > most ? values[from + i] : most;
        best = most > largest ? from : best;
        largest = MAX(largest, most);
    }
    while (best + 1 < count && values[best] != largest)
        best++;
    return best;
}

/* Moves the slopes by a step, and leaves in the scratch those of the rows that can rise. */
VECTORISED static void move_slopes(const struct machine *m, const float *up, const float *down,
                                   float step)
{
    float *restrict slopes = m->slopes, *restrict scratch = m->scratch;
    const float *rising = m->rising;
    size_t rows = m->rows;
#pragma omp simd
    for (size_t i = 0; i < rows; i++) {
        slopes[i] -= step * (up[i] - down[i]);
        scratch[i] = slopes[i] - rising[i];
    }
}

/* Leaves in the scratch what each row would gain as the partner of one with that slope and kernel
 * row. Returns the lowest slope among the rows that can fall. */
VECTORISED static float weigh_partners(const struct machine *m, float slope, const float *kernel)
{
    const float *slopes = m->slopes, *falling = m->falling;
    float *restrict gains = m->scratch;
    float lowest = INFINITY;
    size_t rows = m->rows;
#pragma omp simd reduction(min : lowest)
    for (size_t i = 0; i < rows; i++) {
        float other = slopes[i] + falling[i];
        float gap = slope - other > 0 ? slope - other : 0, curvature = 1 - kernel[i];
        gains[i] = gap * gap / (curvature > LEAST_CURVATURE ? curvature : LEAST_CURVATURE);
        lowest = other < lowest ? other : lowest;
    }
    return lowest;
}

static void set_coefficient(const struct machine *m, size_t row, float value)
{
    m->coefficients[row] = value;
    m->rising[row] = value < m->highest[row] ? 0 : INFINITY;
    m->falling[row] = value > m->lowest[row] ? 0 : INFINITY;
}

/* Returns the bias. */
static float optimise(struct machine *m)
{
    move_slopes(m, m->lowest, m->lowest, 0);
    for (size_t steps = 1;; steps++) {
        size_t up = place_of_largest(m->scratch, m->rows);
        float slope = m->slopes[up];
        const float *up_row = kernel_row(m, up);
        float lowest = weigh_partners(m, slope, up_row);
        if (!(slope - lowest > TOLERANCE) || steps > STEPS_PER_ROW * m->rows)
            return isfinite(lowest) ? (slope + lowest) / 2 : slope;

        size_t down = place_of_largest(m->scratch, m->rows);
        float room_up = m->highest[up] - m->coefficients[up];
        float room_down = m->coefficients[down] - m->lowest[down];
        float step = (slope - m->slopes[down]) / (2 * fmaxf(1 - up_row[down], LEAST_CURVATURE));
        step = fminf(step, fminf(room_up, room_down));
        set_coefficient(m, up, step < room_up ? m->coefficients[up] + step : m->highest[up]);
        set_coefficient(m, down, step < room_down ? m->coefficients[down] - step : m->lowest[down]);
        move_slopes(m, up_row, kernel_row(m, down), step);
        if (steps % STEPS_PER_PAUSE == 0)
            work_advance(0);
    }
}

static void fit_machine(size_t output, void *data)
{
    const struct problem *p = data;
    const struct training_set *training_set = p->training_set;
    size_t rows = training_set->rows,
           slots = CLAMP(CACHE_BYTES / sizeof(float) / rows, 2, MAX(rows, 2));
    g_autofree float *numbers = g_new0(float, 7 * rows);
    g_autofree float *cache = g_new(float, slots *rows);
    g_autofree size_t *places = g_new0(size_t, rows + 2 * slots);
    struct machine m = {p,
                        rows,
                        numbers,
                        numbers + rows,
                        numbers + 2 * rows,
                        numbers + 3 * rows,
                        numbers + 4 * rows,
                        numbers + 5 * rows,
                        numbers + 6 * rows,
                        cache,
                        slots,
                        0,
                        places,
                        places + rows,
                        places + rows + slots};
    for (size_t row = 0; row < rows; row++) {
        float bound = (float)p->hyperparameters->values[SETTING_C] * training_set->weights[row];
        bool inside = training_set->labels[row] == output;
        m.slopes[row] = inside ? 1 : -1.0F;
        m.lowest[row] = inside ? 0 : -bound;
        m.highest[row] = inside ? bound : 0;
        set_coefficient(&m, row, 0);
    }
    float bias = optimise(&m);

    /* With two classes, the second machine is the first one mirrored. */
    for (size_t k = output; k < training_set->outputs; k += p->machines) {
        float sign = k == output ? 1 : -1.0F;
        p->biases[k] = sign * bias;
        for (size_t row = 0; row < rows; row++) {
            float sum = (training_set->labels[row] == output ? 1 : -1.0F) - m.slopes[row];
            p->coefficients[row * training_set->outputs + k] = sign * m.coefficients[row];
            p->scores[row * training_set->outputs + k] = sign * (sum + bias);
        }
    }
    work_advance(p->hyperparameters->fraction / (double)p->machines);
}

static void keep_supports(const struct problem *p, Stored__Kernel *kernel)
{
    const struct training_set *training_set = p->training_set;
    kernel->vectors = g_new(float, training_set->rows * training_set->inputs);
    kernel->coefficients = g_new(float, training_set->rows * training_set->outputs);
    for (size_t row = 0; row < training_set->rows; row++) {
        const float *coefficients = p->coefficients + row * training_set->outputs;
        if (vector_is_within(coefficients, training_set->outputs, 0, 0))
            continue;
        memcpy(kernel->vectors + kernel->n_vectors,
               training_set->values + row * training_set->inputs,
               training_set->inputs * sizeof(float));
        memcpy(kernel->coefficients + kernel->n_coefficients, coefficients,
               training_set->outputs * sizeof(float));
        kernel->n_vectors += training_set->inputs;
        kernel->n_coefficients += training_set->outputs;
    }
}

Stored__Kernel *svm_fit(const struct training_set *training_set,
                        const struct hyperparameters *hyperparameters, float *scores)
{
    size_t rows = training_set->rows, inputs = training_set->inputs;
    g_autofree float *columns = g_new(float, rows *inputs);
    g_autofree float *norms = g_new(float, rows);
    g_autofree float *coefficients = g_new0(float, rows * training_set->outputs);
    double total = 0;
    for (size_t row = 0; row < rows; row++) {
        const float *values = training_set->values + row * inputs;
        for (size_t i = 0; i < inputs; i++)
            columns[i * rows + row] = values[i];
        total += norms[row] = vector_dot(values, values, inputs);
    }

    /* The values are centred, so this is 1 / (inputs * their variance). */
    Stored__Kernel *kernel = STORED_NEW(Kernel, kernel);
    kernel->gamma =
        (float)(hyperparameters->values[SETTING_GAMMA] * (total > 0 ? (double)rows / total : 1));
    kernel->n_biases = training_set->outputs;
    kernel->biases = g_new0(float, training_set->outputs);
    struct problem problem = {
        training_set,  hyperparameters, training_set->outputs == 2 ? 1 : training_set->outputs,
        kernel->gamma, columns,         norms,
        coefficients,  kernel->biases,  scores};
    work_each(problem.machines, fit_machine, &problem);
    keep_supports(&problem, kernel);
    return kernel;
}
