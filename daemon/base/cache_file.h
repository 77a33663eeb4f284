/* What the daemon and vselctl both know of an exported cache. */
#pragma once

/* How the file begins. */
#define CACHE_FILE_MAGIC "vsel cache "
