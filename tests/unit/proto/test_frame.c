#include "frame.h"
#include "suites.h"

#include <errno.h>

START_TEST(frames_come_out_whole_however_they_are_cut)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    g_autoptr(GString) sent = g_string_new(NULL);
    static uint8_t payload[SEEDS];
    for (uint32_t id = 0; id < SEEDS; id++) {
        Vsel__Reply *reply = FRAME_REPLY(OUTPUT, output, ((ProtobufCBinaryData){id, payload}));
        reply->id = id;
        frame_append(sent, &reply->base);
    }

    g_autoptr(GString) received = g_string_new(NULL);
    size_t at = 0;
    for (uint32_t id = 0; id < SEEDS;) {
        g_autoptr(Vsel__Reply) reply = NULL;
        int r = frame_take(received, &at, &vsel__reply__descriptor, &reply);
        ck_assert_int_ge(r, 0);
        if (r == 0) {
            size_t length = 1 + random_below(random, MIN(sent->len - received->len, 300));
            g_string_append_len(received, sent->str + received->len, (gssize)length);
            continue;
        }
        ck_assert_uint_eq(reply->id, id);
        ck_assert_uint_eq(reply->output.len, id++);
    }
    ck_assert_uint_eq(at, sent->len);
}

START_TEST(a_long_frame_is_refused_from_its_header)
{
    g_autoptr(GString) header = g_string_new_len("\x00\x10\x00\x01", 4);
    g_autoptr(GString) garbage = g_string_new_len("\x00\x00\x00\x01\xff", 5);
    Vsel__Request *request;
    ck_assert_int_eq(frame_take(header, &(size_t){0}, &vsel__request__descriptor, &request),
                     -EMSGSIZE);
    ck_assert_int_eq(frame_take(garbage, &(size_t){0}, &vsel__request__descriptor, &request),
                     -EPROTO);
}

void frame_tests(TCase *tests)
{
    tcase_add_test(tests, frames_come_out_whole_however_they_are_cut);
    tcase_add_test(tests, a_long_frame_is_refused_from_its_header);
}
