#include <stdlib.h>
#include <tracesift.h>

static void between(void) {}
static void first(void) {}
static void second(void) {}
static void third(void) { abort(); }

static void run(const char *name, void (*test)(void), enum tracesift_outcome outcome) {
    between();
    tracesift_begin_run(name);
    test();
    tracesift_end_run(outcome);
}

int main(void) {
    run("passes", first, TRACESIFT_PASS);
    run("is skipped", first, TRACESIFT_SKIP);
    run("fails", second, TRACESIFT_FAIL);
    run("crashes", third, TRACESIFT_PASS);
}
