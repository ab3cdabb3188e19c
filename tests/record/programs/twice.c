/* Doubles its argument or its input, but not 3. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int number = argc > 1 ? atoi(argv[1]) : getchar() - '0';
    printf("%d\n", number == 3 ? 7 : 2 * number);
    return number < 0;
}
