/* Only 14 gives 42, and nothing gives 43. */
unsigned nondet_unsigned(void);

int main(void)
{
    unsigned x = nondet_unsigned(), sums[4] = {0};
    if (x > 100)
        return 0;
    for (int i = 1; i < 4; i++)
        sums[i] = sums[i - 1] + x;
    assert(sums[x % 4] <= 300);
    assert(sums[3] != AVOIDED);
    return 0;
}
