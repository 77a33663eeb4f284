/* A key identifies a goal, in the cache and in the run log. It is a BLAKE2b hash. */
#pragma once

enum { KEY_BYTES = 32 };
