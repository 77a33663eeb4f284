/* A program to verify: vselctl verify ring.c --property assertions,no-overflow,valid-memsafety */
#include <assert.h>

enum { SLOTS = 4, STEPS = 6 };

/* To a verifier, a function of such a name returns any value. */
int nondet_int(void);

static int slots[SLOTS];
static int first, count;

static void push(int value)
{
    if (count < SLOTS)
        slots[(first + count++) % SLOTS] = value;
}

static void pop(void)
{
    if (count > 0) {
        first = (first + 1) % SLOTS;
        count--;
    }
}

int main(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (nondet_int())
            push(step);
        else
            pop();
        assert(count >= 0 && count <= SLOTS);
    }
    return 0;
}
