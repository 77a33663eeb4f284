/* Saves a counterexample as a C test. The test includes the user's source file and feeds it the
 * inputs, so it fails until the bug is mended. */
#pragma once

#include "client/ctl/c/program.h"

#define TEST_FILE_HEADING "/* A failing test, saved by vselctl verify."
#define TEST_FILE_PATTERN "\\A\\Q" TEST_FILE_HEADING

/* Returns -ENOTSUP if there is no test, or none that is sure to fail. */
int test_file_save(const char *path, const struct program *program, const struct c_options *options,
                   const Vsel__Check *check, struct error *error);
