/* The values of vselctl's options, in a small struct for each command or family of commands. The
 * table in command_line.c names each option, says which commands take it, and fills these in.
 *
 * An option that was not given is NULL, 0 or false. A list ends with NULL. */
#pragma once

#include <glib.h>

/* How to run solvers: solve, verify and collect. select plans for the same limits. */
struct run_options {
    double timeout_s;
    int cores, memory_mib;
    char *solver; /* a name or a shell pattern */
    char *label;
    char *record, *replay;
    gboolean no_cache, cross_check, no_summary;
};

/* How to read a C program and what to check: verify, collect, select and features. */
struct c_options {
    char **properties;
    char *data_model, *function;
    char **includes, **defines;
    char *compile_commands;
    gboolean link;
    char **with;
    char **harmless, **inlined;
    int parts, unwind;
    char *witness, *test, *sarif, *junit;
};

/* Running on a cluster: solve, verify and collect. */
struct slurm_options {
    char *folder; /* NULL unless the command is to run on Slurm */
    int per_job;
    char **sbatch;
};

/* The command run. */
struct wrap_options {
    char *cache, *keep;
    double slow_s;
};

struct collect_options {
    char *dataset;
    int grid, seed;
    gboolean again;
};

/* It shares the data set and the seed with collect. */
struct tune_options {
    double budget_s;
};

struct select_options {
    char *selector;
    gboolean explain;
};

struct features_options {
    gboolean graph;
};

struct import_options {
    char *dataset, *inputs, *solvers;
    double timeout_s;
};

/* Which logged runs to work on: train, evaluate, report, export and drop. */
struct data_options {
    char *dataset, *solver;
    char **logics;
    double timeout_s;
};

/* How to learn a selector: train, evaluate and report. */
struct learn_options {
    char **methods;
    char *plan, *split;
    int cores, seed;
};

struct train_options {
    char *extend;
    char **mappings;
};

/* evaluate and report. */
struct evaluate_options {
    int folds;
    char *test;
    gboolean no_overhead;
};

/* report and export. */
struct output_options {
    char *path, *format;
};

struct status_options {
    gboolean watch;
};

struct solvers_options {
    gboolean all;
};

struct history_options {
    int limit;
    char *label;
    gboolean conflicts, winners;
};

struct conflicts_options {
    int settle;
    char *verdict;
};

struct cancel_options {
    gboolean all;
    char *label;
};

struct options {
    struct run_options run;
    struct wrap_options wrap;
    struct c_options c;
    struct slurm_options slurm;
    struct collect_options collect;
    struct tune_options tune;
    struct select_options select;
    struct features_options features;
    struct import_options import;
    struct data_options data;
    struct learn_options learn;
    struct train_options train;
    struct evaluate_options evaluate;
    struct output_options output;
    struct status_options status;
    struct solvers_options solvers;
    struct history_options history;
    struct conflicts_options conflicts;
    struct cancel_options cancel;
};
