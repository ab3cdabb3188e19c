/* Records calls and basic blocks for `tracesift record`. Compile this file without instrumentation.
 *
 * Events go straight into a file that `tracesift record` makes and every process of the test maps,
 * so nothing needs flushing and a crash or SIGKILL loses none. Without that file nothing happens.
 * The file is an array of chunks; src/cli/record/chunks.rs reads it.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "tracesift.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Weak, so that naming the runtime twice on a link line is harmless. */
#define EXPORT __attribute__((weak, visibility("default")))
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define COUNT(place) __atomic_add_fetch(&(place), 1, __ATOMIC_RELAXED)

enum { MAGIC = 0x74730001, BODY_WORDS = 1020, MOST_MODULES = 512 };
enum chunk_kind { RUN = 1, MODULE, EVENTS };

/* An event is one word: an address in the current module, a flag and a kind. SAME_FRAME says that
 * the previous event came from the same stack frame. A switch holds its module's chunk instead. */
enum { SWITCH_MODULE, ENTER, EXIT, BLOCK, SAME_FRAME = 4, ADDRESS_SHIFT = 3 };

struct chunk {
    uint32_t kind;
    uint32_t run, thread; /* of EVENTS */
    uint32_t outcome;     /* of a RUN */
    union {
        uint32_t events[BODY_WORDS];
        char path[BODY_WORDS * 4];
        struct {
            uint32_t chunks_wanted;
            char name[(BODY_WORDS - 1) * 4];
        } of_run;
    };
};

/* The first chunk holds this instead. The second is the run of events outside any named run. */
struct header {
    uint32_t magic, chunks_a_run, last_chunk, last_thread;
};
enum { UNNAMED_RUN = 1 };

struct module {
    uintptr_t start, size, bias;
    uint32_t chunk;
};

struct thread {
    uint32_t *next, *end;
    uint32_t number, run, full_run;
    struct module module;
    void *frame;
    volatile int busy;
};

static struct chunk *chunks;
static uint32_t capacity, current_run = UNNAMED_RUN;
static int not_recording;
static struct module modules[MOST_MODULES];
static uint32_t module_count;
static __thread struct thread this_thread __attribute__((tls_model("initial-exec")));

static struct header *header(void) { return (struct header *)chunks; }

static void become_new_thread(void) { memset(&this_thread, 0, sizeof this_thread); }

static int map_file(void) {
    if (LOAD(chunks)) return 1;
    if (LOAD(not_recording)) return 0;
    const char *path = getenv("TRACESIFT_EVENTS");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    struct stat status;
    void *mapped = MAP_FAILED;
    if (file >= 0 && fstat(file, &status) == 0) {
        mapped = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }
    if (file >= 0) close(file);
    if (mapped == MAP_FAILED || ((struct header *)mapped)->magic != MAGIC) {
        STORE(not_recording, 1);
        return 0;
    }
    /* Reading ahead would fill memory with zeros that a short test never touches. */
    madvise(mapped, (size_t)status.st_size, MADV_RANDOM);
    STORE(capacity, (uint32_t)((size_t)status.st_size / sizeof(struct chunk)));
    struct chunk *none = NULL;
    if (__atomic_compare_exchange_n(&chunks, &none, mapped, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        pthread_atfork(NULL, NULL, become_new_thread);
    } else {
        munmap(mapped, (size_t)status.st_size);
    }
    return 1;
}

/* The number of a fresh chunk, or 0 if the file is full. */
static uint32_t claim_chunk(void) {
    uint32_t number = COUNT(header()->last_chunk);
    return number < LOAD(capacity) ? number : 0;
}

static int holds(const struct module *module, uintptr_t address) {
    return address - module->start < module->size;
}

/* On entry, `found->start` is the address to look for. */
static int describe_module(struct dl_phdr_info *info, size_t size, void *result) {
    struct module *found = result;
    (void)size;
    for (int at = 0; at < info->dlpi_phnum; at++) {
        const ElfW(Phdr) *part = &info->dlpi_phdr[at];
        struct module module = {info->dlpi_addr + part->p_vaddr, part->p_memsz, info->dlpi_addr, 0};
        if (part->p_type != PT_LOAD || !holds(&module, found->start)) continue;
        if (!(module.chunk = claim_chunk())) return 1;
        struct chunk *chunk = &chunks[module.chunk];
        char path[4096];
        const char *name = info->dlpi_name[0] ? info->dlpi_name : "/proc/self/exe";
        if (realpath(name, path)) memcpy(chunk->path, path, strnlen(path, sizeof chunk->path - 1));
        STORE(chunk->kind, MODULE);
        *found = module;
        return 1;
    }
    return 0;
}

/* The program or shared library that holds `address`. Its chunk is 0 if there is none. */
static struct module find_module(uintptr_t address) {
    for (uint32_t at = 0; at < LOAD(module_count) && at < MOST_MODULES; at++) {
        if (LOAD(modules[at].chunk) && holds(&modules[at], address)) return modules[at];
    }
    struct module found = {address, 0, 0, 0};
    dl_iterate_phdr(describe_module, &found);
    uint32_t slot = found.chunk ? COUNT(module_count) - 1 : MOST_MODULES;
    if (slot < MOST_MODULES) {
        modules[slot].start = found.start;
        modules[slot].size = found.size;
        modules[slot].bias = found.bias;
        STORE(modules[slot].chunk, found.chunk);
    }
    return found;
}

static int next_chunk(struct thread *thread, uint32_t run) {
    int allowed = COUNT(chunks[run].of_run.chunks_wanted) <= header()->chunks_a_run;
    uint32_t number = allowed ? claim_chunk() : 0;
    if (!number) return 0;
    if (!thread->number) thread->number = COUNT(header()->last_thread);
    struct chunk *chunk = &chunks[number];
    chunk->run = thread->run = run;
    chunk->thread = thread->number;
    STORE(chunk->kind, EVENTS);
    thread->next = chunk->events;
    thread->end = chunk->events + BODY_WORDS;
    return 1;
}

/* Gets the thread ready for an event at `address`, unless there is nowhere to put it. */
__attribute__((noinline)) static int prepare(struct thread *thread, uint32_t run, uintptr_t address) {
    int saved_errno = errno, ready = map_file();
    if (ready && (thread->run != run || thread->end - thread->next < 2)) ready = next_chunk(thread, run);
    if (ready && !holds(&thread->module, address)) thread->module = find_module(address);
    if (ready && thread->module.chunk) {
        *thread->next++ = thread->module.chunk << ADDRESS_SHIFT | SWITCH_MODULE;
    } else {
        ready = 0;
        thread->full_run = run;
    }
    errno = saved_errno;
    return ready;
}

__attribute__((always_inline)) static inline void record(uint32_t kind, void *code, void *frame) {
    struct thread *thread = &this_thread;
    uintptr_t address = (uintptr_t)code;
    uint32_t run = LOAD(current_run);
    /* A signal handler that interrupts this function is left out whole, which keeps calls paired. */
    if (thread->full_run == run || thread->busy) return;
    thread->busy = 1;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    int ready = thread->run == run && thread->next != thread->end && holds(&thread->module, address);
    if (__builtin_expect(ready, 1) || prepare(thread, run, address)) {
        uint32_t flag = frame == thread->frame ? SAME_FRAME : 0;
        *thread->next++ = (uint32_t)(address - thread->module.bias) << ADDRESS_SHIFT | flag | kind;
        thread->frame = frame;
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->busy = 0;
}

/* The caller's frame pointer is only compared, never followed, so it is safe to ask for. */
#pragma GCC diagnostic ignored "-Wframe-address"
#define CALLER_FRAME __builtin_frame_address(1)

EXPORT void __cyg_profile_func_enter(void *function, void *call_site) {
    (void)call_site;
    record(ENTER, function, CALLER_FRAME);
}

EXPORT void __cyg_profile_func_exit(void *function, void *call_site) {
    (void)call_site;
    record(EXIT, function, CALLER_FRAME);
}

EXPORT void __sanitizer_cov_trace_pc(void) {
    record(BLOCK, __builtin_return_address(0), CALLER_FRAME);
}

EXPORT void tracesift_begin_run(const char *name) {
    tracesift_end_run(TRACESIFT_SKIP);
    uint32_t run = map_file() ? claim_chunk() : 0;
    if (!run) return;
    memcpy(chunks[run].of_run.name, name, strnlen(name, sizeof chunks[run].of_run.name - 1));
    STORE(chunks[run].kind, RUN);
    STORE(current_run, run);
    /* The last test may have jumped out of a signal handler in the middle of an event. */
    this_thread.busy = 0;
}

EXPORT void tracesift_end_run(enum tracesift_outcome outcome) {
    uint32_t run = __atomic_exchange_n(&current_run, UNNAMED_RUN, __ATOMIC_ACQ_REL);
    if (run != UNNAMED_RUN) chunks[run].outcome = outcome;
}
