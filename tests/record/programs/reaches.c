/* Marks its runs, and reaches `clamp` in the way that a macro chooses. */
#include <dlfcn.h>
#include <stdlib.h>
#include <tracesift.h>

int clamp(int);

static void use(const char *file, const char *name) {
    void *library = dlopen(file, RTLD_NOW);
    ((int (*)(int))dlsym(library, name))(1);
    dlclose(library);
}

static void reach(void) {
#if defined(OPENED)
    use("./clamp.so", "clamp");
    use("./other.so", "other");
#elif defined(CHILD)
    system("./tool 1");
#else
    clamp(1);
#endif
}

int main(void) {
    for (int n = 0; n < 2; n++) {
        tracesift_begin_run("reaches");
        reach();
        tracesift_end_run(TRACESIFT_PASS);
    }
}
