/* Collects the results of `verify`, and writes them in the formats that CI services read. */
#pragma once

#include "proto/vsel.pb-c.h"

#include <glib.h>
#include <jansson.h>

#define SARIF_PATTERN "\\A\\s*\\{\\s*\"\\$schema\"\\s*:\\s*\"[^\"]*/sarif-"
#define JUNIT_PATTERN "\\A\\s*(?:<\\?xml[^>]*>\\s*)?<testsuites?\\b"

struct ci_report {
    json_t *results; /* of SARIF */
    GString *cases;  /* of JUnit */
    size_t count, failures, errors;
    double wall_s;
};

void ci_report_init(struct ci_report *report);
void ci_report_done(struct ci_report *report);

void ci_report_add(struct ci_report *report, const char *path, const Vsel__Check *check);

void ci_report_print_sarif(const struct ci_report *report, GString *out);
void ci_report_print_junit(const struct ci_report *report, GString *out);
