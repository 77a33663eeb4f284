/* The files of migrations/, compiled in. A database's user_version is the number that have been
 * applied to it. */
#pragma once

extern const char *const migrations[];
extern const int migration_count;
