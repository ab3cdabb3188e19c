#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

void linked(void (*callback)(void));

static void back(void) {}

int main(void) {
    linked(back);
    ((void (*)(void))dlsym(dlopen("./loaded.so", RTLD_NOW), "loaded"))();
    if (fork() == 0) {
        back();
        _exit(0);
    }
    wait(NULL);
}
