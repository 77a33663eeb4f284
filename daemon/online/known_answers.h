/* Small inputs with known answers, for the self-test of a new solver. */
#pragma once

#include "base/kind.h"
#include "base/outcome.h"

struct known {
    enum kind kind; /* a C program is asked for unreach-call */
    enum verdict verdict;
    const char *text;
};

/* Ended by a NULL text. */
extern const struct known known_inputs[];
