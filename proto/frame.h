/* A frame is a length, 4 bytes big-endian, and then that many bytes of one protobuf message. */
#pragma once

#include "vsel.pb-c.h"

#include <glib.h>
#include <stdbool.h>

enum {
    PROTOCOL_VERSION = 1,
    FRAME_HEADER_BYTES = 4,
    FRAME_MAX_BYTES = 1024 * 1024,
    FRAME_CHUNK_BYTES = 128 * 1024, /* how much input or output goes into one */
    FRAME_MAX_FOLDS = 100,          /* that a request may ask for or name */
};

void frame_append(GString *out, const ProtobufCMessage *message);

/* As `file` replies to the request `id`. */
void frame_append_file(GString *out, uint32_t id, const char *name, const GString *text);

/* Unpacks the frame at `*at` and moves past it. Gives 1 with a message for frame_free, 0 if the
 * frame is not whole yet, -EMSGSIZE if it is too long, and -EPROTO if it is no such message. */
int frame_take(const GString *in, size_t *at, const ProtobufCMessageDescriptor *type,
               void *message);

/* Blocks until a whole frame has come from `fd`. `in` keeps what was read beyond it. Fails with
 * -EPIPE at the end of the stream. */
int frame_read(int fd, GString *in, const ProtobufCMessageDescriptor *type, void *message);

/* -EINVAL and -ENOENT are the client's mistakes, and any other failure is the daemon's. */
Vsel__Done__Code frame_done_code(int result);

static inline bool frame_blames_client(const Vsel__Done *done)
{
    return done->code == VSEL__DONE__CODE__BAD_REQUEST || done->code == VSEL__DONE__CODE__FORBIDDEN;
}

void frame_free(void *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vsel__Reply, frame_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vsel__Request, frame_free)

/* A message of the given kind, such as FRAME_REPLY(PLAN, plan, &plan). */
#define FRAME_REPLY(KIND, member, value)                                                           \
    (&(Vsel__Reply){PROTOBUF_C_MESSAGE_INIT(&vsel__reply__descriptor),                             \
                    .body_case = VSEL__REPLY__BODY_##KIND, .member = (value)})
#define FRAME_REQUEST(KIND, member, value)                                                         \
    (&(Vsel__Request){PROTOBUF_C_MESSAGE_INIT(&vsel__request__descriptor),                         \
                      .body_case = VSEL__REQUEST__BODY_##KIND, .member = (value)})
