/* The life of one request, whatever it asks for: its input arrives, a handler works on it in steps
 * on the loop, the worker pool and the store's thread, and it ends with one Done. */
#pragma once

#include "server/connection.h"
#include "smt/script.h"
#include "solve/verify/c_extraction.h"

struct request;

struct handler {
    bool takes_input;
    size_t state_size; /* zeroed, at request->state */
    /* Once the input, if it takes one, is whole. */
    void (*start)(struct request *request);
    /* Optional. Stops whatever runs for it, just before its Done is sent. */
    void (*stop)(struct request *request);
    /* Optional. Frees its state, once no step is under way. */
    void (*release)(struct request *request);
    /* For a request that is a stream, which starts at once: takes each chunk. */
    void (*feed)(struct request *request, const Vsel__Chunk *chunk);
    /* Optional. The client has read all that was sent. It may finish this request, but no other. */
    void (*resume)(struct request *request);
    bool outlives_log; /* if a step on the store's thread fails, report a problem and go on */
};

enum request_state {
    REQUEST_NEW,
    REQUEST_RECEIVING, /* more input is to come; a session works on what it has meanwhile */
    REQUEST_WORKING,
    REQUEST_DONE, /* the client has been told; a step may still be under way */
};

struct request {
    enum request_state phase;
    struct server *server;
    struct connection *connection; /* NULL once it has finished */
    const struct handler *handler;
    Vsel__Request *message;
    GList link; /* in the server's, until it has finished */
    uint64_t serial;
    double opened_s;
    uint32_t owner;
    bool privileged; /* an administrator sent it */
    struct account *account;
    uint64_t held_bytes;
    enum kind kind;
    struct config *config; /* as they were when it arrived */
    struct selector *selector;
    int64_t selector_id;
    struct portfolio portfolio;

    /* Its input is one of these, until the handler takes it. */
    struct smt_script *script;
    GString *program;
    struct c_task *task;
    GArray *eligible; /* with a task: as c_eligibility_of_task gives it */

    /* While a program becomes a task: */
    struct extraction *extraction;
    double extractor_limit_s;

    void (*next)(struct request *request); /* after that, or after a collection's checks */
    uint8_t fingerprint[KEY_BYTES];        /* of a collection */

    void *state;
    GString *replies; /* not sent yet */
    unsigned holds;
};

/* Takes over the message. */
void request_open(struct connection *connection, Vsel__Request *message,
                  const struct handler *handler, enum kind kind, enum role role);
void request_take_chunk(struct request *request, const Vsel__Chunk *chunk);

/* Whether the message needs a seat: descriptors that are reserved for one solver of its own. */
bool request_needs_seat(const struct connection *connection, const Vsel__Request *message);

/* As `vselctl status` shows it, such as "solve" or "session". */
const char *request_type(const struct request *request);

bool request_is_stream(const struct request *request);

/* What the client calls its input; empty if nothing. */
const char *request_name(const Vsel__Request *message);
const char *request_label(const Vsel__Request *message);

struct requester request_requester(const struct request *request);

/* Records how much memory the request holds from now on. If that exceeds its user's limit, refuses
 * the request and returns false. */
bool request_hold(struct request *request, size_t bytes);

/* For a user who is past the limit max_held_mib. The text is to be freed. */
char *request_overfull_message(const struct settings *settings);
void request_refuse_overfull(struct request *request);

/* As request_hold, for its input, which has a limit of its own. */
bool request_check_size(struct request *request, size_t bytes);

/* Adds a reply to those waiting; from the loop, or from the one step that has the request. */
void request_reply(struct request *request, Vsel__Reply *reply);
void request_flush(struct request *request);

/* These send the Done; on success, after the replies that wait. The request may be gone when they
 * return. */
void request_finish(struct request *request, Vsel__Done__Code code, const char *message);
void request_succeed(struct request *request);
void request_trim_and_succeed(struct request *request); /* if it has changed the log's size */
void request_fail(struct request *request, int code, const struct error *error);
void request_refuse(struct request *request, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Runs `work` on the worker pool, and then `then` on the loop, unless `work` has failed the request
 * or it has finished meanwhile. */
void request_work(struct request *request, int (*work)(struct request *, struct error *),
                  void (*then)(struct request *));

/* The same on the store's thread. Here `then` runs even if the request has finished meanwhile,
 * since what was stored has happened. */
void request_store(struct request *request,
                   int (*work)(struct request *, struct database *, struct error *),
                   void (*then)(struct request *));

/* Makes the selector with that id the request's own, then goes on with `then`; or fails the
 * request.
 */
void request_fetch_selector(struct request *request, const char *id,
                            void (*then)(struct request *));
