/* A model as a file: the 8 bytes "vselmodl", the format version as 4 bytes little-endian, a 32-byte
 * BLAKE2b hash of the rest, and then the Model of model.proto. */
#pragma once

#include "base/error.h"
#include "model/model.h"

#include <glib.h>

#define MODEL_FOLDER "models" /* in the daemon's state */

GString *model_encode(const Stored__Model *model);

/* The bytes are not trusted: a model that comes out of this is safe to plan with. */
int model_decode(const GString *file, Stored__Model **out, struct error *error);

/* Writes the model into `folder`, whole or not at all, under a name made from its hash. */
int model_save(const Stored__Model *model, const char *folder, char **name, struct error *error);
int model_load(const char *folder, const char *name, Stored__Model **out, struct error *error);

/* The same, ready to plan for its kind of input. */
int model_open(const char *folder, const char *name, struct model **out, struct error *error);
