#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void step(void) {}

static void end(const char *how) {
    step();
    if (!strcmp(how, "exit")) exit(0);
    if (!strcmp(how, "_exit")) _exit(3);
    if (!strcmp(how, "abort")) abort();
    if (!strcmp(how, "crash")) *(volatile int *)0 = 0;
    if (!strcmp(how, "hang")) pause();
    for (;;) puts("again");
}

int main(int argc, char **argv) { end(argv[1]); }
