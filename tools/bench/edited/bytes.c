/* Small routines with a proof harness each, which the benchmark `edits` changes step by step. */
#include <assert.h>
#include <stdint.h>

uint32_t nondet_word(void);

static uint32_t saturating_add(uint32_t one, uint32_t other)
{
    uint32_t sum = one + other;
    return sum < one ? UINT32_MAX : sum;
}

void prove_add(void)
{
    uint32_t one = nondet_word(), other = nondet_word();
    uint64_t exact = (uint64_t)one + other;
    assert(saturating_add(one, other) == (exact > UINT32_MAX ? UINT32_MAX : exact));
}

static unsigned count_bits(uint32_t word)
{
    word = word - (word >> 1 & 0x55555555);
    word = (word & 0x33333333) + (word >> 2 & 0x33333333);
    return ((word + (word >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

void prove_count(void)
{
    uint32_t word = nondet_word() & 0xffffff;
    unsigned slowly = 0;
    for (int bit = 0; bit < 32; bit++)
        slowly += word >> bit & 1;
    assert(count_bits(word) == slowly);
}

static uint32_t divide_by_255(uint32_t number)
{
    return (number + 1 + (number >> 8)) >> 8;
}

void prove_divide(void)
{
    uint32_t number = nondet_word() % 65535;
    assert(divide_by_255(number) == number / 255);
}

static void sort(uint8_t *bytes, int count)
{
    for (int end = count; end > 1; end--) {
        for (int at = 1; at < end; at++) {
            uint8_t left = bytes[at - 1], right = bytes[at];
            bytes[at - 1] = left < right ? left : right;
            bytes[at] = left < right ? right : left;
        }
    }
}

void prove_sort(void)
{
    uint8_t bytes[5];
    for (int at = 0; at < 5; at++)
        bytes[at] = (uint8_t)nondet_word();
    sort(bytes, 5);
    for (int at = 1; at < 5; at++)
        assert(bytes[at - 1] <= bytes[at]);
}
