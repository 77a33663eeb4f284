/* The section of a profile that only a C verifier has: how to run the verifier, and how to read its
 * output. docs/reference/verifiers.md explains each key. */
#pragma once

#include "base/property.h"
#include "config/schema.h"

/* A regular expression over a whole output, in which ^ and $ match at every line. */
struct pattern {
    const char *text; /* NULL if it is not given, and then it matches nothing */
    GRegex *regex;
};

struct property_setup {
    struct texts names;
    struct texts flags;
    struct texts strict_flags; /* if given, in their place to rule out undefined behaviour too */
    struct pattern violation;  /* in a failure */
    struct pattern undefined;  /* in a failure that is undefined behaviour */
};

enum output_pattern {
    OUTPUT_VERDICT,
    OUTPUT_PROOF,
    OUTPUT_REFUTATION,
    OUTPUT_DOUBT,
    OUTPUT_FAILURE,
    OUTPUT_TOLERATED,
    OUTPUT_TRACE,
    OUTPUT_PLACE,
    OUTPUT_LINES,
    OUTPUT_BODILESS,
    OUTPUT_REJECTION,
    OUTPUT_BOUND,
    OUTPUT_INPUT,
    OUTPUT_PATTERN_COUNT,
};

/* How a program with contracts becomes one that the verifier can check. */
struct contract_setup {
    struct texts link, instrument; /* two commands; empty if the verifier checks no contracts */
    const char *enforce_flag, *assume_flag, *loops_flag;
    const char *file; /* that the second command writes */
};

struct verifier {
    struct list properties; /* of struct property_setup; empty for an SMT solver */
    bool runs_program;      /* its command is a compiler for vsel-execute */
    struct texts ilp32_flags, lp64_flags, arm32_flags, arm64_flags;
    struct texts entry_flags, file_flags, witness_flags;
    const char *unwind_flag;
    struct texts growing; /* patterns of the configurations whose bound grows */
    struct contract_setup contracts;
    const char *witness_file;
    const char *prelude, *violation, *stop, *per_thread;
    const char *error_function; /* in the property file, or NULL for the usual one */
    struct pattern patterns[OUTPUT_PATTERN_COUNT];
    unsigned proof_exit, refutation_exit;
    struct texts modelled;
};

/* Stands for a run's secret in `violation`. */
#define VERIFIER_MARK "{mark}"

/* The keys of `verifier`, whose target is a struct verifier. */
extern const struct field verifier_fields[];

void verifier_link(struct verifier *verifier);
void verifier_done(struct verifier *verifier);

/* NULL if it does not check that property. */
const struct property_setup *verifier_setup(const struct verifier *verifier,
                                            enum property property);

const char *pattern_check(const char *text, const void *context);
void pattern_link(struct pattern *pattern);
void pattern_done(struct pattern *pattern);
bool pattern_matches(const struct pattern *pattern, const char *text);
