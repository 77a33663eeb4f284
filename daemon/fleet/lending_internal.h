/* What lending.c, which offers cores, shares with loan.c, which looks after one that is lent. */
#pragma once

#include "fleet/lending.h"

struct loan;

/* Grants or refuses an ask. */
void loan_open(struct lending *lending, const struct parcel *ask);

/* Kills its processes, and tells the asker. */
void loan_close(struct loan *loan);

/* Joins or leaves the queue group, by whether a core is idle. */
void lending_review(struct lending *lending);
