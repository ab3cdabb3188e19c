/* Records calls and basic blocks for tracesift. Compile this file without instrumentation.
 *
 * Events go straight into a file that the recorder makes and every process of the test maps, so
 * nothing needs flushing and a crash or SIGKILL loses none. Without that file nothing happens.
 * The file is an array of chunks; src/runner/native/chunks.rs reads it.
 *
 * Every program and library holds a copy of this code, and the copies may not see each other's
 * symbols. So all that is known of a process or a thread lives in the file, where each copy finds it.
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
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Weak, so that naming the runtime twice on a link line is harmless. */
#define EXPORT __attribute__((weak, visibility("default")))
#define INLINE __attribute__((always_inline)) static inline
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define COUNT(place) __atomic_add_fetch(&(place), 1, __ATOMIC_RELAXED)
#define VARIABLE "TRACESIFT_EVENTS"

/* ---- The file ---- */

enum { MAGIC = 0x74730002, BODY_WORDS = 1020, BUCKETS = 997, KNOWN_MODULES = 64 };
enum chunk_kind { RUN = 1, MODULE, EVENTS, PROCESS, THREAD, TEXT };
/* How a run can end, beside the outcomes of tracesift.h. */
enum { LEFT_OPEN = TRACESIFT_SKIP + 1, SEE_OUTPUT };

/* An event is one word: an address in the current module, a flag and a kind. SAME_FRAME says that
 * the previous event came from the same stack frame. A switch holds its module's chunk instead. */
enum { SWITCH_MODULE, ENTER, EXIT, BLOCK, SAME_FRAME = 4, ADDRESS_SHIFT = 3 };

struct module {
    uintptr_t start, size, bias;
    uint32_t chunk;
};

struct frame {
    void **base, *returns_to, *code;
};

/* A process with no recorded ancestor is also the run of its family's events outside named runs. */
struct process {
    uint32_t previous; /* the last such process before it */
    uint32_t began, ended;
    uint32_t run;    /* its latest named run */
    uint32_t image;  /* changes with exec */
    uint32_t loads;  /* changes with dlopen */
    uint32_t by_hand; /* it marks its own runs */
    uint32_t unity_counters;
    const char *unity_case;
    struct chunk *mapping;
};

struct thread {
    uint32_t *next, *end;
    uint32_t run, full_run, loads, module_count, depth;
    volatile int busy;
    void *frame;
    struct frame *frames;
    struct module module, modules[KNOWN_MODULES];
};

struct chunk {
    uint32_t kind;
    uint32_t owner;   /* the run of EVENTS, the parent of a PROCESS, else the process */
    uint32_t detail;  /* the thread of EVENTS, the length of TEXT, the inode of a MODULE, or whether a RUN is Unity's */
    uint32_t outcome; /* of a RUN; of a PROCESS, its exit status + 1; of a MODULE, when it was written */
    union {
        uint32_t events[BODY_WORDS];
        char text[BODY_WORDS * 4];
        struct {
            uint32_t chunks_wanted;
            uint32_t id, birth, next_in_bucket; /* of a PROCESS or THREAD */
            union {
                char name[(BODY_WORDS - 4) * 4];
                struct process process;
                struct thread thread;
            };
        };
    };
};
_Static_assert(sizeof(struct chunk) == 4096, "a chunk is a page");

/* The first chunk holds this instead. */
struct header {
    uint32_t magic, chunks_a_run, last_chunk, last_process, clock;
    uint32_t by_process; /* each process may become a run */
    uint32_t recorder;
    struct {
        uint32_t descriptor, inode;
    } pipes[2];
    uint32_t buckets[BUCKETS]; /* processes and threads, by id */
};

static struct chunk *chunks, *process;
static uint32_t capacity;
static int not_recording;
static __thread struct chunk *this_thread __attribute__((tls_model("initial-exec")));
static __thread int attaching __attribute__((tls_model("initial-exec")));

static struct header *header(void) { return (struct header *)chunks; }

INLINE uint32_t number_of(const struct chunk *chunk) { return chunk ? (uint32_t)(chunk - chunks) : 0; }

/* A fresh chunk, unless the file is full. It counts once its kind is stored. */
static struct chunk *claim(const struct chunk *owner) {
    uint32_t number = COUNT(header()->last_chunk);
    if (number >= capacity) return NULL;
    chunks[number].owner = number_of(owner);
    return &chunks[number];
}

static void push(uint32_t *first, uint32_t *link, const struct chunk *chunk) {
    *link = LOAD(*first);
    while (!__atomic_compare_exchange_n(first, link, number_of(chunk), 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {}
}

static struct chunk *find(uint32_t kind, uint32_t id, uint32_t birth) {
    for (uint32_t at = LOAD(header()->buckets[id % BUCKETS]); at; at = chunks[at].next_in_bucket) {
        if (chunks[at].kind == kind && chunks[at].id == id && chunks[at].birth == birth) return &chunks[at];
    }
    return NULL;
}

static void enlist(struct chunk *chunk, uint32_t kind, uint32_t id, uint32_t birth) {
    chunk->id = id;
    chunk->birth = birth;
    STORE(chunk->kind, kind);
    push(&header()->buckets[id % BUCKETS], &chunk->next_in_bucket, chunk);
}

/* Shows the recorder where in the test's output a run or process begins or ends. The mark goes
 * straight to the recorder's own pipes, so whoever else reads this process's output never sees it. */
static void mark_output(const struct chunk *chunk, uint32_t ends) {
    struct {
        char start[8];
        uint32_t number, ends;
    } mark = {{0, 30, 't', 's', 'i', 'f', 't', 0}, number_of(chunk), ends};
    for (int at = 0; at < 2; at++) {
        char path[64];
        struct stat status;
        snprintf(path, sizeof path, "/proc/%u/fd/%u", header()->recorder, header()->pipes[at].descriptor);
        int pipe = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
        if (pipe < 0) continue;
        if (fstat(pipe, &status) == 0 && S_ISFIFO(status.st_mode) &&
            (uint32_t)status.st_ino == header()->pipes[at].inode && fcntl(pipe, F_SETFL, 0) == 0) {
            while (write(pipe, &mark, sizeof mark) < 0 && errno == EINTR) {}
        }
        close(pipe);
    }
}

/* ---- Processes ---- */

/* When a process started, which tells it from an earlier one with its id, and who started it. */
static uint32_t birth_of(uint32_t id, uint32_t *parent) {
    enum { PARENT_FIELD = 4, START_FIELD = 22 };
    char text[1024];
    snprintf(text, sizeof text, "/proc/%u/stat", id);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, sizeof text - 1);
    if (file >= 0) close(file);
    text[length > 0 ? length : 0] = 0;
    *parent = 0;
    char *at = strrchr(text, ')');
    for (int field = 3; at && (at = strchr(at + 1, ' ')); field++) {
        if (field == PARENT_FIELD) *parent = (uint32_t)strtoul(at, NULL, 10);
        if (field == START_FIELD) return (uint32_t)strtoull(at, NULL, 10);
    }
    return 0;
}

/* Shells and scripts may lie between a process and its nearest recorded ancestor. */
static struct chunk *ancestor(uint32_t id) {
    struct chunk *found = NULL;
    for (uint32_t parent; !found && id > 1 && id != header()->recorder; id = parent) {
        found = find(PROCESS, id, birth_of(id, &parent));
    }
    return found;
}

/* The open named run of a process or of its nearest ancestor that has one; else the unnamed run. */
INLINE uint32_t run_of(const struct chunk *member) {
    for (;; member = &chunks[member->owner]) {
        uint32_t run = LOAD(member->process.run);
        if (run && !LOAD(chunks[run].outcome)) return run;
        if (!member->owner) return number_of(member);
    }
}

/* Keeps how this process was started, so that the recorder can name it and start it again. Each
 * part is a TEXT chunk or more, and an empty one ends it. */
static void describe(const struct chunk *self) {
    static const char *const parts[] = {"/proc/self/exe", "/proc/self/cwd", "/proc/self/cmdline", "/proc/self/environ"};
    for (int part = 0; part < 4; part++) {
        int is_link = part < 2, file = is_link ? -1 : open(parts[part], O_RDONLY | O_CLOEXEC);
        struct chunk *chunk;
        for (int piece = 0; (chunk = claim(self)); piece++) {
            ssize_t length = is_link && !piece ? readlink(parts[part], chunk->text, sizeof chunk->text)
                             : file >= 0       ? read(file, chunk->text, sizeof chunk->text)
                                               : 0;
            chunk->detail = length > 0 ? (uint32_t)length : 0;
            STORE(chunk->kind, TEXT);
            if (length <= 0) break;
        }
        if (file >= 0) close(file);
    }
}

static struct chunk *join(struct chunk *forked_from) {
    uint32_t id = (uint32_t)getpid(), parent_id, birth = birth_of(id, &parent_id);
    struct chunk *self = find(PROCESS, id, birth);
    if (self) return self;
    struct chunk *parent = forked_from ? forked_from : ancestor(parent_id);
    if (!(self = claim(parent))) return NULL;
    if (forked_from) self->process = forked_from->process;
    uint32_t run = parent ? run_of(parent) : 0;
    self->process.run = run && chunks[run].kind == RUN ? run : 0;
    self->process.began = COUNT(header()->clock);
    enlist(self, PROCESS, id, birth);
    if (!parent && header()->by_process) {
        push(&header()->last_process, &self->process.previous, self);
        describe(self);
        mark_output(self, 0);
    }
    return self;
}

static void after_fork(void) {
    int saved_errno = errno;
    this_thread = NULL;
    attaching = 1;
    if (process && !(process = join(process))) not_recording = 1;
    attaching = 0;
    errno = saved_errno;
}

static void note_exit(int status, void *unused) {
    (void)unused;
    /* A child of vfork still has its parent's memory. */
    if (!process || process->id != (uint32_t)getpid()) return;
    process->process.ended = COUNT(header()->clock);
    STORE(process->outcome, (uint32_t)(status & 255) + 1);
}

static struct chunk *map_file(size_t *size) {
    const char *path = getenv(VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) return NULL;
    struct stat status;
    *size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *mapped = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (mapped == MAP_FAILED) return NULL;
    /* Reading ahead would fill memory with zeros that a short test never touches. */
    madvise(mapped, *size, MADV_RANDOM);
    if (((struct header *)mapped)->magic == MAGIC) return mapped;
    munmap(mapped, *size);
    return NULL;
}

/* First called as this copy is loaded, when no other thread can be in it. */
static int attach_process(void) {
    if (process || not_recording) return !not_recording;
    size_t size = 0;
    chunks = map_file(&size);
    capacity = (uint32_t)(size / sizeof *chunks);
    struct chunk *self = chunks ? join(NULL) : NULL;
    if (!self) return !(not_recording = 1);
    uint32_t random[4], number = number_of(self);
    memcpy(random, (void *)getauxval(AT_RANDOM), sizeof random);
    uint32_t image = (random[0] ^ random[1] ^ random[2] ^ random[3]) | 1;
    if (self->process.image == image) {
        /* The copies share pointers, so they share the first one's mapping. */
        struct chunk *first = self->process.mapping;
        munmap(chunks, size);
        chunks = first;
    } else {
        self->process.image = image;
        self->process.mapping = chunks;
    }
    process = &chunks[number];
    pthread_atfork(NULL, NULL, after_fork);
    return 1;
}

/* The calling thread's chunk, unless nothing is recorded. */
__attribute__((noinline)) static struct chunk *attach_thread(void) {
    if (this_thread || attaching) return this_thread;
    int saved_errno = errno;
    attaching = 1;
    if (attach_process()) {
        uint32_t id = (uint32_t)syscall(SYS_gettid), birth = process->process.image + number_of(process);
        struct chunk *self = find(THREAD, id, birth);
        if (!self && (self = claim(process))) enlist(self, THREAD, id, birth);
        if (!(this_thread = self)) not_recording = 1;
    }
    attaching = 0;
    errno = saved_errno;
    return this_thread;
}

extern const char __ehdr_start[] __attribute__((weak, visibility("hidden")));

__attribute__((constructor(101))) static void on_load(void) {
    int saved_errno = errno;
    attaching = 1;
    if (attach_process()) {
        /* This module may lie where one that was unloaded did. */
        COUNT(process->process.loads);
#ifdef __GLIBC__
        /* A library's handler would outlive dlclose, so only the program itself has one. */
        if (getauxval(AT_PHDR) - (uintptr_t)__ehdr_start < sizeof(struct chunk)) on_exit(note_exit, NULL);
#endif
    }
    attaching = 0;
    errno = saved_errno;
}

/* The linker's --wrap sends `_exit` and `_Exit` here, since they run no handler. */
__attribute__((weak, noreturn, visibility("hidden"))) void __wrap__exit(int status) {
    note_exit(status, NULL);
    for (;;) syscall(SYS_exit_group, status);
}

__attribute__((weak, noreturn, visibility("hidden"))) void __wrap__Exit(int status) { __wrap__exit(status); }

/* ---- Modules ---- */

INLINE int holds(const struct module *module, uintptr_t address) { return address - module->start < module->size; }

static void name_module(struct chunk *chunk, const char *name) {
    char path[4096], kept[4096];
    struct stat status;
    if (!realpath(name, path) || stat(path, &status) != 0) return;
    memcpy(chunk->text, path, strnlen(path, sizeof chunk->text - 1));
    chunk->detail = (uint32_t)status.st_ino;
    chunk->outcome = (uint32_t)status.st_mtim.tv_sec + (uint32_t)status.st_mtim.tv_nsec;
    /* A driver may delete or rebuild a program before the recorder has read it. */
    const char *events = header()->by_process ? getenv(VARIABLE) : NULL;
    if (events && snprintf(kept, sizeof kept, "%s.%u", events, chunk->detail) > 0) (void)!link(path, kept);
}

/* On entry, `found->start` is the address to look for. */
static int describe_module(struct dl_phdr_info *info, size_t size, void *result) {
    struct module *found = result;
    (void)size;
    for (int at = 0; at < info->dlpi_phnum; at++) {
        const ElfW(Phdr) *part = &info->dlpi_phdr[at];
        struct module module = {info->dlpi_addr + part->p_vaddr, part->p_memsz, info->dlpi_addr, 0};
        if (part->p_type != PT_LOAD || !holds(&module, found->start)) continue;
        struct chunk *chunk = claim(process);
        if (!chunk) return 1;
        name_module(chunk, info->dlpi_name[0] ? info->dlpi_name : "/proc/self/exe");
        STORE(chunk->kind, MODULE);
        module.chunk = number_of(chunk);
        *found = module;
        return 1;
    }
    return 0;
}

/* The program or shared library that holds `address`. Its chunk is 0 if there is none. */
static struct module find_module(struct thread *thread, uintptr_t address) {
    uint32_t loads = LOAD(process->process.loads);
    if (thread->loads != loads) thread->module_count = 0;
    thread->loads = loads;
    for (uint32_t at = 0; at < thread->module_count && at < KNOWN_MODULES; at++) {
        if (holds(&thread->modules[at], address)) return thread->modules[at];
    }
    struct module found = {address, 0, 0, 0};
    dl_iterate_phdr(describe_module, &found);
    return thread->modules[thread->module_count++ % KNOWN_MODULES] = found;
}

/* ---- Events ---- */

static int next_chunk(struct thread *thread, uint32_t run) {
    int allowed = COUNT(chunks[run].chunks_wanted) <= header()->chunks_a_run;
    struct chunk *chunk = allowed ? claim(&chunks[run]) : NULL;
    if (!chunk) return 0;
    chunk->detail = number_of(this_thread);
    STORE(chunk->kind, EVENTS);
    thread->run = run;
    thread->next = chunk->events;
    thread->end = chunk->events + BODY_WORDS;
    return 1;
}

/* Gets the thread ready for an event at `address`, unless there is nowhere to put it. */
__attribute__((noinline)) static int prepare(struct thread *thread, uint32_t run, uintptr_t address) {
    int saved_errno = errno, ready = 1;
    if (thread->run != run || thread->end - thread->next < 2) ready = next_chunk(thread, run);
    if (ready) thread->module = find_module(thread, address);
    if (ready && thread->module.chunk) {
        *thread->next++ = thread->module.chunk << ADDRESS_SHIFT | SWITCH_MODULE;
    } else {
        ready = 0;
        thread->full_run = run;
    }
    errno = saved_errno;
    return ready;
}

INLINE void append(struct thread *thread, uint32_t kind, void *code, void *frame) {
    uintptr_t address = (uintptr_t)code;
    uint32_t run = run_of(process);
    if (thread->full_run == run) return;
    int ready = thread->run == run && thread->next < thread->end && holds(&thread->module, address) &&
                thread->loads == LOAD(process->process.loads);
    if (__builtin_expect(ready, 1) || prepare(thread, run, address)) {
        uint32_t flag = frame && frame == thread->frame ? SAME_FRAME : 0;
        *thread->next++ = (uint32_t)(address - thread->module.bias) << ADDRESS_SHIFT | flag | kind;
        thread->frame = frame;
    }
}

/* A signal handler that interrupts a hook is left out whole, which keeps calls paired. */
INLINE struct thread *begin_hook(void) {
    if (not_recording || (!this_thread && !attach_thread()) || this_thread->thread.busy) return NULL;
    this_thread->thread.busy = 1;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return &this_thread->thread;
}

INLINE void end_hook(struct thread *thread) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->busy = 0;
}

/* ---- Named runs ---- */

static struct chunk *open_run(void) {
    struct chunk *run = &chunks[run_of(process)];
    return run->kind == RUN ? run : NULL;
}

static void mark_run(const struct chunk *run, uint32_t ends) {
    int saved_errno = errno;
    fflush(stdout);
    mark_output(run, ends);
    errno = saved_errno;
}

static void end_run(struct chunk *run, uint32_t outcome) {
    STORE(run->outcome, outcome);
    mark_run(run, 1);
}

static void begin_run(const char *name, uint32_t is_unity) {
    struct chunk *run = open_run();
    if (run && run->owner == number_of(process)) {
        end_run(run, !run->detail ? LEFT_OPEN : is_unity ? SEE_OUTPUT : TRACESIFT_SKIP);
    }
    if (!(run = claim(process))) return;
    memcpy(run->name, name, strnlen(name, sizeof run->name - 1));
    run->detail = is_unity;
    STORE(run->kind, RUN);
    mark_run(run, 0);
    STORE(process->process.run, number_of(run));
}

EXPORT void tracesift_begin_run(const char *name) {
    if (not_recording || !attach_thread()) return;
    this_thread->thread.busy = 1;
    process->process.by_hand = 1;
    begin_run(name, 0);
    /* Not restored: the last test may have jumped out of a signal handler in the middle of an event. */
    this_thread->thread.busy = 0;
}

EXPORT void tracesift_end_run(enum tracesift_outcome outcome) {
    struct chunk *run = !not_recording && attach_thread() ? open_run() : NULL;
    if (run) end_run(run, outcome);
}

/* ---- Unity, whose cases become runs with no change to the tests ---- */

/* Its state begins with the names of the file and of the case, in every version. */
extern uintptr_t Unity[] __attribute__((weak));
extern void UnityBegin(const char *) __attribute__((weak));
extern void UnityConcludeTest(void) __attribute__((weak));
extern void UnityConcludeFixtureTest(void) __attribute__((weak));
extern void setUp(void) __attribute__((weak));

INLINE int concludes(void *function) {
    return function == (void *)UnityConcludeTest || function == (void *)UnityConcludeFixtureTest;
}

/* Five counters follow a number of fields that depends on Unity's options: tests, failures, ignored
 * tests, and whether this one failed or is ignored. As the first case ends, they read 1, 0, 0. */
static uint32_t unity_outcome(void) {
    enum { FIRST = 3, LAST = 8, NOT_FOUND };
    uint32_t at = process->process.unity_counters;
    if (!at) {
        for (at = FIRST; at <= LAST; at++) {
            if (Unity[at] == 1 && !Unity[at + 1] && !Unity[at + 2] && (Unity[at + 3] | Unity[at + 4]) <= 1) break;
        }
        process->process.unity_counters = at;
    }
    if (at == NOT_FOUND) return SEE_OUTPUT;
    return Unity[at + 4] ? TRACESIFT_SKIP : Unity[at + 3] ? TRACESIFT_FAIL : TRACESIFT_PASS;
}

static uint32_t unity_verdict;

static void unity_enters(void *function) {
    const char *name = (const char *)Unity[1];
    if (process->process.by_hand || !name) return;
    if (name != process->process.unity_case || (function == (void *)setUp && !open_run())) {
        process->process.unity_case = name;
        begin_run(name, 1);
    }
    if (concludes(function)) unity_verdict = unity_outcome();
}

/* The case's run ends only now, so that it holds the line that Unity prints about it. */
static void unity_concluded(void) {
    struct chunk *run = open_run();
    if (run && run->detail) end_run(run, unity_verdict);
}

/* ---- The compilers' hooks ---- */

/* The caller's frame pointer is safe to ask for, since instrumented code keeps one. */
#pragma GCC diagnostic ignored "-Wframe-address"
#define CALLER_FRAME __builtin_frame_address(1)

EXPORT void __cyg_profile_func_enter(void *function, void *call_site) {
    struct thread *thread = begin_hook();
    (void)call_site;
    if (!thread) return;
    if (UnityBegin && Unity) unity_enters(function);
    append(thread, ENTER, function, CALLER_FRAME);
    end_hook(thread);
}

EXPORT void __cyg_profile_func_exit(void *function, void *call_site) {
    struct thread *thread = begin_hook();
    (void)call_site;
    if (!thread) return;
    append(thread, EXIT, function, CALLER_FRAME);
    if (concludes(function)) unity_concluded();
    end_hook(thread);
}

EXPORT void __sanitizer_cov_trace_pc(void) {
    struct thread *thread = begin_hook();
    if (!thread) return;
    append(thread, BLOCK, __builtin_return_address(0), CALLER_FRAME);
    end_hook(thread);
}

/* A frame has returned if the stack has shrunk past it, or another call has taken its place. One
 * that is far away may be on a stack that is gone, and is not read. */
INLINE int has_returned(const struct frame *frame, void **now) {
    enum { NEAR_WORDS = 1 << 11 };
    return frame->base < now || (frame->base - now < NEAR_WORDS && frame->base[1] != frame->returns_to);
}

/* Stable Rust has this hook for blocks and none for calls, so those are told from the stack. */
EXPORT void __sanitizer_cov_trace_pc_guard(uint32_t *guard) {
    enum { DEEPEST = 1 << 16 };
    struct thread *thread = begin_hook();
    (void)guard;
    if (!thread) return;
    void **base = CALLER_FRAME, *code = __builtin_return_address(0);
    if (!thread->frames) {
        thread->frames = mmap(NULL, DEEPEST * sizeof(struct frame), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    }
    struct frame *frames = thread->frames;
    if (frames != MAP_FAILED) {
        while (thread->depth && has_returned(&frames[thread->depth - 1], base)) {
            append(thread, EXIT, frames[--thread->depth].code, NULL);
        }
        if (thread->depth < DEEPEST && (!thread->depth || frames[thread->depth - 1].base != base)) {
            frames[thread->depth++] = (struct frame){base, base[1], code};
            append(thread, ENTER, code, NULL);
        }
    }
    append(thread, BLOCK, code, NULL);
    end_hook(thread);
}

EXPORT void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *end) { (void)start, (void)end; }
