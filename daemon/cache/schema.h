/* The tables of cache.db. A cache is safe to lose, so one of another format is not migrated. */
#pragma once

#define CACHE_SCHEMA                                                                               \
    /* `id` is a salted hash of the user and the key. `used` is the user's clock at the last use.  \
     */                                                                                            \
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, user INTEGER NOT NULL, key BLOB NOT NULL,"      \
    " used INTEGER NOT NULL, checksum INTEGER NOT NULL, entry BLOB NOT NULL);"                     \
    "CREATE INDEX entries_by_age ON entries (user, used);" /* `account` is a struct cache_account. \
                                                            */                                     \
    "CREATE TABLE accounts (user INTEGER PRIMARY KEY, account BLOB NOT NULL);" /* What that solver \
                                                                                  had said about   \
                                                                                  that logic by    \
                                                                                  then does not    \
                                                                                  count. */        \
    "CREATE TABLE voids (solver TEXT, logic TEXT, until_us INTEGER, PRIMARY KEY (solver, logic));" \
    "CREATE TABLE salt (bytes BLOB NOT NULL);"                                                     \
    "INSERT INTO salt VALUES (randomblob(16));"
