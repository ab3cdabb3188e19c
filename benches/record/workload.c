/* The worst case for a probe: short functions, short blocks, and no time spent in a library. */
#include <stdlib.h>

static long next(long n) { return n % 2 ? 3 * n + 1 : n / 2; }

static int steps(long n) {
    int count = 0;
    for (; n > 1; count++) n = next(n);
    return count;
}

int main(int argc, char **argv) {
    long total = 0;
    for (long n = atol(argv[1]); n > 0; n--) total += steps(n);
    return total == 0;
}
