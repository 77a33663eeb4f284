/* The files of migrations/, compiled in. A database's user_version counts those it has had. */
#pragma once

extern const char *const migrations[];
extern const int migration_count;
