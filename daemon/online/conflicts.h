/* What follows when the daemon finds that a solver may have been wrong. Loop thread only. */
#pragma once

#include "server/request.h"

struct accusation {
    const struct config *config;
    uint32_t owner;
    const char *name;
    const char *logic;     /* empty to doubt the suspects in all */
    const GArray *runs;    /* those with a trusted verdict are the suspects */
    enum verdict expected; /* if it is known, they are only those that differ */
    const GString *script; /* or else: */
    const struct c_goal *goal;
    bool live; /* its client is told of it, and may send it again: only a new suspect is stored */
};

/* Doubts the suspects from now on, empties the cache, and stores all that with a reproducer. */
void conflicts_raise(struct server *server, const struct accusation *accusation);

/* After a reload. */
void conflicts_note_versions(struct server *server);

/* Takes over the result of conflicts_quarantines. */
void conflicts_set_quarantines(struct server *server, GArray *quarantines);

/* On the store's thread: an array of Vsel__Conflict, for those that still have a suspect. */
GPtrArray *list_open_conflicts(const struct request *request, struct database *db);
