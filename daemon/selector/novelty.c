#include "selector/novelty.h"

#include "selector/forest.h"

#include <glib.h>
#include <math.h>

size_t novelty_width(const Stored__Part *part)
{
    size_t width = 0;
    for (size_t f = 0; f < part->n_lows; f++)
        width += part->highs[f] > part->lows[f];
    return width;
}

float novelty_place(const Stored__Part *part, const float *logs, uint8_t *place)
{
    float outside = 0;
    for (size_t f = 0; f < part->n_lows; f++) {
        float span = part->highs[f] - part->lows[f];
        if (part->highs[f] > part->lows[f]) {
            float at = (logs[f] - part->lows[f]) / span;
            float inside = fminf(fmaxf(at, 0), 1);
            outside += fminf(fabsf(at - inside), 1);
            *place++ = (uint8_t)(inside * (float)UINT8_MAX);
        } else {
            outside += logs[f] != part->lows[f] ? 1 : 0.0F;
        }
    }
    return outside;
}

float novelty_distance(const Stored__Part *part, const float *logs, const float *weights)
{
    size_t width = novelty_width(part);
    g_autofree uint8_t *place = g_new0(uint8_t, width + 1);
    float outside = novelty_place(part, logs, place);

    int nearest = (int)width * UINT8_MAX;
    for (size_t row = 0, rows = part_rows(part); width && row < rows; row++) {
        if (weights[row] <= 0)
            continue;
        const uint8_t *other = part->places.data + row * width;
        int distance = 0;
        for (size_t i = 0; i < width; i++)
            distance += abs(place[i] - other[i]);
        nearest = MIN(nearest, distance);
    }
    return outside + (float)nearest / UINT8_MAX;
}
