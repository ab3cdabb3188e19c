/* A suite with the symbols, state and output by which the runtime knows Unity. */
#include <setjmp.h>
#include <stdio.h>
#include <tracesift.h>

struct {
    const char *file, *name;
#ifdef DETAILS
    const char *details[2];
#endif
    unsigned long line, tests, failures, ignores, has_failed, is_ignored;
    jmp_buf out;
} Unity;

void UnityBegin(const char *file) { Unity.file = file; }

void setUp(void) {}

void UnityConcludeTest(void) {
    if (!Unity.has_failed && !Unity.is_ignored) printf("%s:%lu:%s:PASS", Unity.file, Unity.line, Unity.name);
    Unity.failures += Unity.has_failed;
    Unity.ignores += Unity.is_ignored;
    Unity.has_failed = Unity.is_ignored = 0;
    puts("");
}

static void leave(unsigned long *flag, int line, const char *words) {
    printf("%s:%d:%s:%s", Unity.file, line, Unity.name, words);
    *flag = 1;
    longjmp(Unity.out, 1);
}

static void run(void (*test)(void), const char *name) {
    Unity.name = name;
    Unity.line = 1;
    Unity.tests++;
    if (!setjmp(Unity.out)) {
        setUp();
        test();
    }
    UnityConcludeTest();
}

void never_called(void) { tracesift_begin_run("never"); }

int clamp(int);

static void small(void) { clamp(1); }
static void large(void) {
    if (clamp(12) != 10) leave(&Unity.has_failed, __LINE__, "FAIL: Expected 10");
}
static void ignored(void) { leave(&Unity.is_ignored, __LINE__, "IGNORE"); }

int main(void) {
    UnityBegin(__FILE__);
    run(small, "small");
    run(large, "large");
    run(ignored, "ignored");
    run(small, "small");
    return (int)Unity.failures;
}
