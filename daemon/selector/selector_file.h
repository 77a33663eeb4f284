/* A selector as a file: the 8 bytes "vselmodl", the format version as 4 bytes little-endian, a
 * 32-byte BLAKE2b hash of the rest, and then the Selector of selector.proto. */
#pragma once

#include "base/error.h"
#include "selector/selector.h"

#include <glib.h>

GString *selector_encode(const Stored__Selector *selector);

/* The bytes are not trusted. A selector that decodes is safe to plan with. */
int selector_decode(const GString *file, Stored__Selector **out, struct error *error);

/* Writes the selector into `folder`, whole or not at all, under a name made from its hash. */
int selector_save(const Stored__Selector *selector, const char *folder, char **name,
                  struct error *error);
int selector_load(const char *folder, const char *name, Stored__Selector **out,
                  struct error *error);

/* The same, ready to plan for its kind of input. */
int selector_open(const char *folder, const char *name, feature_names_of names_of,
                  struct selector **out, struct error *error);
