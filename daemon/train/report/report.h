/* Writes the report: one HTML page that needs no script and no other file. */
#pragma once

#include "store/database.h"
#include "train/evaluate.h"

/* `dataset` is empty for the daemon's own traffic. */
void report_begin(GString *out, const char *dataset);

/* Who answered the live checks. */
void report_add_wins(GString *out, struct database *db);

/* The sections for one kind of input. Only `traffic` may have too little to compare methods on. */
int report_add(GString *out, const struct dataset *dataset, const struct evaluation *how,
               bool traffic, struct error *error);

void report_end(GString *out);
