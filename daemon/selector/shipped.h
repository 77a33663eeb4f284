/* The trained selectors that come with vsel. Any thread. */
#pragma once

#include "selector/selector.h"

/* It is read when first asked for, and never freed. NULL if there is none for that kind. */
const struct selector *selector_shipped(enum kind kind, feature_names_of names_of);
