/* Saves the state of a long training to a file, so that it can resume after an interruption. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { CHECKPOINT_KEY_BYTES = 32 };

struct piece {
    void *data;
    size_t bytes;
};

/* Writes the file atomically. A failure is no reason to stop training, so it is not reported. */
void checkpoint_save(const char *path, const uint8_t *key, const struct piece *pieces,
                     size_t count);

/* Changes nothing unless the file is whole and was saved under that key, with those sizes. */
bool checkpoint_load(const char *path, const uint8_t *key, const struct piece *pieces,
                     size_t count);
