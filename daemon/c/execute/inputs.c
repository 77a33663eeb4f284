#include "c/execute/runtime.h"
#include "c/site.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RECORDED = 1 << 17 };

static struct recorded {
    uint64_t value;
    unsigned site, position, bytes;
    bool is_taken;
} recorded[MAX_RECORDED];
static size_t recorded_count, first_untaken;
static bool uses_recorded, has_guessed;

/* What follows when the fuzzer's bytes have run out. */
enum tail { TAIL_ZEROS, TAIL_ONES, TAIL_RANDOM, TAIL_COUNT };

static const uint8_t *next, *end;
static enum tail tail;
static uint64_t seed;

bool inputs_load_recorded(void)
{
    FILE *file = fopen(C_INPUTS_FILE, "re");
    char line[64], *bytes;
    while (file && recorded_count < MAX_RECORDED && fgets(line, sizeof line, file)) {
        struct recorded *input = &recorded[recorded_count++];
        uint64_t number = strtoull(line, &bytes, 10);
        input->site = (unsigned)number;
        input->position = (unsigned)(number >> C_POSITION_SHIFT);
        input->bytes = (unsigned)strspn(++bytes, "0123456789abcdef") / 2;
        input->value = __builtin_bswap64(strtoull(bytes, NULL, 16)) >> (64 - 8 * input->bytes);
    }
    return uses_recorded = file && fclose(file) == 0;
}

void inputs_use_bytes(const uint8_t *bytes, size_t length)
{
    next = bytes;
    end = bytes + length;
    seed = length;
    for (size_t i = 0; i < length; i++)
        seed = seed * 31 + bytes[i];
    tail = length % TAIL_COUNT;
}

/* Each site gets its own values in their order, whichever site the compiler evaluates first. */
static struct recorded *next_recorded(unsigned site)
{
    while (first_untaken < recorded_count && recorded[first_untaken].is_taken)
        first_untaken++;
    for (struct recorded *input = recorded + first_untaken; input < recorded + recorded_count;
         input++)
        if (input->site == site && !input->is_taken)
            return input;
    has_guessed = true;
    return NULL;
}

static uint64_t take_recorded(unsigned site)
{
    struct recorded *input = next_recorded(site);
    if (!input)
        return 0;
    input->is_taken = true;
    return input->value;
}

/* A position that does not grow belongs to the site's next turn. */
static void take_recorded_elements(unsigned site, uint8_t *elements, size_t bytes)
{
    unsigned position = 0;
    for (struct recorded *input; (input = next_recorded(site)) && input->position > position &&
                                 (size_t)input->position * input->bytes <= bytes;) {
        input->is_taken = true;
        position = input->position;
        memcpy(elements + (size_t)(position - 1) * input->bytes, &input->value, input->bytes);
    }
}

static uint8_t take_byte(void)
{
    if (next < end)
        return *next++;
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return tail == TAIL_RANDOM ? (uint8_t)(seed >> 56) : tail == TAIL_ONES;
}

static uint64_t as_float(int64_t number, size_t bytes)
{
    union {
        uint64_t bits;
        float single;
        double real;
    } value = {0};
    if (bytes == sizeof(float))
        value.single = (float)number;
    else
        value.real = (double)number;
    return value.bits;
}

/* A first byte chooses between the bytes after it, which libFuzzer can match with the program's
 * comparisons, and the small numbers that most programs wait for. */
static uint64_t take_fuzzed(size_t bytes, int shape)
{
    uint8_t choice = take_byte();
    uint64_t raw = 0;
    for (size_t i = 0; i < bytes; i++)
        raw |= (uint64_t)take_byte() << 8 * i;
    if (choice % 4 == 3)
        return raw;
    int64_t small = choice % 4 == 2   ? (int8_t)raw
                    : choice % 4 == 1 ? (int64_t)(raw % 8)
                                      : (int64_t)(raw % 2);
    return shape == C_SHAPE_FLOAT ? as_float(small, bytes) : (uint64_t)small;
}

void inputs_take(unsigned site, uint8_t *value, size_t bytes, int shape)
{
    if (shape == C_SHAPE_ARRAY) {
        has_guessed = true;
        for (size_t i = 0; i < bytes; i++)
            value[i] = uses_recorded ? 0 : take_byte();
        take_recorded_elements(site, value, bytes);
        return;
    }
    uint64_t number = uses_recorded ? take_recorded(site)
                      : bytes == 1  ? take_byte()
                                    : take_fuzzed(bytes, shape);
    number &= shape == C_SHAPE_BOOL ? 1 : UINT64_MAX;
    for (size_t i = 0; i < bytes; i++, number >>= 8)
        value[i] = (uint8_t)number;
}

bool inputs_are_exact(void)
{
    for (size_t i = first_untaken; i < recorded_count; i++)
        has_guessed |= !recorded[i].is_taken;
    return !has_guessed;
}
