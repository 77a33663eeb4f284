#include "frame.h"

#include <errno.h>
#include <unistd.h>

void frame_append(GString *out, const ProtobufCMessage *message)
{
    size_t length = protobuf_c_message_get_packed_size(message);
    uint32_t header = GUINT32_TO_BE((uint32_t)length);
    g_string_append_len(out, (const char *)&header, FRAME_HEADER_BYTES);
    g_string_set_size(out, out->len + length);
    protobuf_c_message_pack(message, (uint8_t *)out->str + out->len - length);
}

void frame_append_file(GString *out, uint32_t id, const char *name, const GString *text)
{
    Vsel__File file = VSEL__FILE__INIT;
    file.name = (char *)name;
    Vsel__Reply *reply = FRAME_REPLY(FILE, file, &file);
    reply->id = id;
    for (size_t at = 0; at < text->len; at += FRAME_CHUNK_BYTES) {
        file.data = (ProtobufCBinaryData){MIN(text->len - at, FRAME_CHUNK_BYTES),
                                          (uint8_t *)text->str + at};
        frame_append(out, &reply->base);
    }
}

int frame_take(const GString *in, size_t *at, const ProtobufCMessageDescriptor *type, void *message)
{
    uint32_t header;
    if (in->len - *at < FRAME_HEADER_BYTES)
        return 0;
    memcpy(&header, in->str + *at, FRAME_HEADER_BYTES);
    size_t length = GUINT32_FROM_BE(header);
    if (length > FRAME_MAX_BYTES)
        return -EMSGSIZE;
    if (in->len - *at - FRAME_HEADER_BYTES < length)
        return 0;

    const uint8_t *body = (const uint8_t *)in->str + *at + FRAME_HEADER_BYTES;
    ProtobufCMessage *unpacked = protobuf_c_message_unpack(type, NULL, length, body);
    if (!unpacked)
        return -EPROTO;
    memcpy(message, &unpacked, sizeof(void *));
    *at += FRAME_HEADER_BYTES + length;
    return 1;
}

int frame_read(int fd, GString *in, const ProtobufCMessageDescriptor *type, void *message)
{
    for (;;) {
        size_t at = 0;
        int r = frame_take(in, &at, type, message);
        if (r != 0) {
            g_string_erase(in, 0, (gssize)at);
            return MIN(r, 0);
        }
        char bytes[16 * 1024];
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, bytes, sizeof bytes));
        if (got <= 0)
            return -EPIPE;
        g_string_append_len(in, bytes, got);
    }
}

Vsel__Done__Code frame_done_code(int result)
{
    if (result == -EINVAL || result == -ENOENT)
        return VSEL__DONE__CODE__BAD_REQUEST;
    return result < 0 ? VSEL__DONE__CODE__FAILED : VSEL__DONE__CODE__OK;
}

void frame_free(void *message)
{
    protobuf_c_message_free_unpacked(message, NULL);
}
