/* For the unit tests and the fuzz targets. */
#pragma once

#include "config/config.h"

/* The profiles that come with vsel, as if only Z3 4.8.12 and cvc5 1.0.3 were installed. */
const struct config *shipped_config(void);
