#include "c/execute/runtime.h"

#include <stdlib.h>

enum { MAX_BLOCKS = 1 << 16, MAX_REMEMBERED_BYTES = 4 << 20 };

/* The verifiers never let malloc fail, so a run that needs more than this is given up. */
#define MAX_HEAP_BYTES ((size_t)256 << 20)

/* vsel-execute moves the program's variables into these two sections. */
extern char data_start[] __asm__("__start_vsel_data") __attribute__((weak));
extern char data_end[] __asm__("__stop_vsel_data") __attribute__((weak));
extern char zeros_start[] __asm__("__start_vsel_zeros") __attribute__((weak));
extern char zeros_end[] __asm__("__stop_vsel_zeros") __attribute__((weak));

struct region {
    char *start;
    size_t bytes;
};

enum { STACK, DATA, ZEROS, FIRST_BLOCK };

static struct region regions[FIRST_BLOCK + MAX_BLOCKS];
static size_t region_count = FIRST_BLOCK, heap_bytes;
static uint64_t heap_changes;

static struct {
    char bytes[MAX_REMEMBERED_BYTES];
    const char *stack; /* NULL if nothing is remembered */
    uint64_t heap_changes;
    size_t region, index, offset; /* of the byte that differed last; the offset is in `bytes` */
} remembered;

/* The sanitizer would take a memcpy across the gaps between variables for the program's fault. */
static void copy(void *to, const void *from, size_t bytes)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

void memory_reset(void)
{
    static char *first[FIRST_BLOCK];
    regions[DATA] = (struct region){data_start, (size_t)(data_end - data_start)};
    regions[ZEROS] = (struct region){zeros_start, (size_t)(zeros_end - zeros_start)};
    for (size_t i = DATA; i <= ZEROS; i++) {
        if (first[i])
            copy(regions[i].start, first[i], regions[i].bytes);
        else if ((first[i] = malloc(regions[i].bytes + 1)))
            copy(first[i], regions[i].start, regions[i].bytes);
    }
    while (region_count > FIRST_BLOCK)
        free(regions[--region_count].start);
    heap_bytes = 0;
    remembered.stack = NULL;
}

void memory_remember(const char *stack, const char *stack_end)
{
    regions[STACK] = (struct region){(char *)stack, (size_t)(stack_end - stack)};
    remembered.stack = NULL;
    size_t offset = 0;
    for (size_t i = 0; i < region_count; offset += regions[i++].bytes) {
        if (regions[i].bytes > MAX_REMEMBERED_BYTES - offset)
            return;
        copy(remembered.bytes + offset, regions[i].start, regions[i].bytes);
    }
    remembered.stack = stack;
    remembered.heap_changes = heap_changes;
    remembered.region = remembered.index = remembered.offset = 0;
}

bool memory_is_unchanged(const char *stack)
{
    if (stack != remembered.stack || heap_changes != remembered.heap_changes ||
        regions[remembered.region].start[remembered.index] != remembered.bytes[remembered.offset])
        return false;
    for (size_t i = 0, offset = 0; i < region_count; i++) {
        for (size_t k = 0; k < regions[i].bytes; k++, offset++) {
            if (regions[i].start[k] == remembered.bytes[offset])
                continue;
            remembered.region = i;
            remembered.index = k;
            remembered.offset = offset;
            return false;
        }
    }
    return true;
}

static void make_room(size_t count, size_t each)
{
    if (region_count == FIRST_BLOCK + MAX_BLOCKS ||
        (each && count > (MAX_HEAP_BYTES - heap_bytes) / each))
        run_abandon();
}

static void *add_block(void *block, size_t bytes)
{
    if (block) {
        regions[region_count++] = (struct region){block, bytes};
        heap_bytes += bytes;
    }
    heap_changes++;
    return block;
}

static void drop_block(const void *block)
{
    size_t i = region_count;
    while (i > FIRST_BLOCK && regions[i - 1].start != block)
        i--;
    if (i > FIRST_BLOCK) {
        heap_bytes -= regions[i - 1].bytes;
        regions[i - 1] = regions[--region_count];
    }
    heap_changes++;
}

void *program_malloc(size_t bytes)
{
    make_room(1, bytes);
    return add_block(malloc(bytes), bytes);
}

void *program_calloc(size_t count, size_t each)
{
    make_room(count, each);
    return add_block(calloc(count, each), count * each);
}

void *program_realloc(void *block, size_t bytes)
{
    make_room(1, bytes);
    drop_block(block);
    return add_block(realloc(block, bytes), bytes);
}

void program_free(void *block)
{
    drop_block(block);
    free(block);
}
