/* Small inputs with known answers, on which a new solver is tried. */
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
