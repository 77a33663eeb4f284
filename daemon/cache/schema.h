/* The tables of cache.db. A cache is safe to lose, so one of another format is not migrated.
 *
 *     entries    `id` is a salted hash of the user and the key, and `used` is the user's clock at
 * the last use. accounts   Each has a struct cache_account. voids      `name` is "SOLVER LOGIC".
 * What that solver had said there by then does not count.
 */
#pragma once

#define CACHE_SCHEMA                                                                               \
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, user INTEGER NOT NULL, key BLOB NOT NULL,"      \
    " used INTEGER NOT NULL, checksum INTEGER NOT NULL, entry BLOB NOT NULL);"                     \
    "CREATE INDEX entries_by_age ON entries (user, used);"                                         \
    "CREATE TABLE accounts (user INTEGER PRIMARY KEY, account BLOB NOT NULL);"                     \
    "CREATE TABLE voids (name TEXT PRIMARY KEY, until_us INTEGER NOT NULL);"                       \
    "CREATE TABLE salt (bytes BLOB NOT NULL);"                                                     \
    "INSERT INTO salt VALUES (randomblob(16));"
