//! The words by which logs tell of trouble. A phrase is lower-case words, and `#` is a value.

/// What a phrase says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sense {
    /// A shell or a loader waits for its user.
    Prompt,
    /// A system has started its first program.
    Ready,
    /// Something is being set up.
    Start,
    /// It gives a processor's register or a faulting address.
    Register,
    /// A restart or shutdown that was asked for.
    Planned,
    /// The node has woken from a sleep that resets it.
    Wake,
    /// A dump follows.
    Dump,
    /// The program has stopped trying.
    Surrender,
    /// Something is tried again.
    Retry,
    /// It may be trouble, and often is not.
    Doubt,
    Failure,
    /// The program has died, or a watchdog has bitten.
    Crash,
}

#[rustfmt::skip]
pub const PHRASES: &[(Sense, &[&str])] = &[
    (Sense::Crash, &[
        "guru meditation", "kernel panic", "panic ed", "panicked", "hard fault", "hardfault", "bus fault", "busfault",
        "usage fault", "usagefault", "mpu fault", "mem manage fault", "memmanage", "secure fault",
        "segmentation fault", "segfault", "sigsegv", "sigabrt", "sigbus", "sigill", "sigfpe",
        "fatal exception", "fatal signal", "fatal error", "abort was called", "abort called",
        "abort message", "assert failed", "assertion failed", "assertion fail", "assertion failure",
        "failed assertion", "assert fail", "stack overflow", "stack smashing", "stack canary",
        "core dumped", "oops #", "unable to handle kernel", "unhandled exception", "unhandled fault",
        "uncaught exception", "terminate called", "exception was unhandled", "exception # epc",
        "watchdog got triggered", "watchdog triggered", "watchdog expired", "watchdog reset",
        "watchdog bite", "watchdog bark", "wdt reset", "wdt timeout", "brownout detector was",
        "corrupt heap", "heap corruption", "double free", "process has died", "crashed",
        "data abort", "prefetch abort", "synchronous abort", "undefined instruction",
        "illegal instruction", "soft lockup", "hard lockup", "blocked for more than", "detected stall",
        "detected stalls", "kernel bug", "oom killer", "halting system", "system halted",
        "printer halted", "to shutdown state", "anr in", "error check failed", "thermal runaway",
    ]),
    (Sense::Failure, &[
        "error", "errors", "err", "errno", "fail", "fails", "failed", "failing", "failure", "failures",
        "fatal", "fault", "exception", "abort", "aborted", "aborting", "terminating", "timeout",
        "timed out", "timedout", "cannot", "can not", "could not", "unable", "refused", "denied",
        "rejected", "corrupt", "corrupted", "overflow", "overrun", "underrun", "underflow", "mismatch",
        "out of memory", "no memory", "not enough", "no space", "unreachable",
        "not responding", "no response", "no reply", "no answer", "no ack", "nack", "not acknowledged",
        "lost", "stuck", "stalled", "hung", "deadlock", "died", "broken", "overheat", "overcurrent",
        "overvoltage", "undervoltage", "under voltage", "brownout", "violation", "unsuccessful",
        "queue full", "buffer full", "is full", "too short", "too long", "too many", "too large",
        "too big", "too small", "too high", "too low", "too close", "out of range", "out of bounds",
        "not ready", "not working", "did not", "malformed", "exhausted", "traceback", "panic",
    ]),
    (Sense::Doubt, &[
        "warning", "warn", "invalid", "bad", "wrong", "illegal", "unexpected", "unknown", "missing",
        "not found", "no such", "unavailable", "not available", "not connected", "disconnected",
        "offline", "dropped", "dropping", "discarded", "expired", "exceeded", "incorrect", "busy",
        "unsupported", "incompatible", "does not", "killed", "nan", "missed", "power down", "crash",
        "bus off",
    ]),
    (Sense::Surrender, &["giving up", "gave up", "all attempts", "max retries", "unrecoverable"]),
    (Sense::Retry, &[
        "retry", "retrying", "retries", "reconnect", "reconnecting", "trying again", "try again",
        "attempt", "attempting", "resend", "resending", "retransmit", "retransmitting", "waiting for",
    ]),
    (Sense::Dump, &[
        "backtrace", "call trace", "stack trace", "stacktrace", "register dump", "stack dump",
        "stack memory", "core dump", "cut here", "dumping", "exception stack", "most recent call",
    ]),
    (Sense::Wake, &[
        "deepsleep", "dsleep", "deep sleep reset", "deep sleep wake", "from deep sleep", "rst cause 5",
        "entering deep sleep", "enter deep sleep", "going to sleep", "going to deep sleep",
        "beginning deep sleep", "entering sleep", "deep sleep for", "deep sleep now", "system off",
    ]),
    (Sense::Planned, &[
        "reboot", "rebooting", "restart", "restarting", "resetting", "shutting down", "powering off",
        "poweroff", "factory reset", "reset requested", "update complete", "update successful",
        "update success", "ota success", "ota done", "hard resetting",
    ]),
    (Sense::Register, &["pc", "lr", "epc", "mepc", "esr", "elr", "far", "cfsr", "hfsr", "mcause", "mtval"]),
    (Sense::Start, &[
        "boot", "booting", "bootloader", "start", "starting", "setup", "init", "initializing",
        "initialising", "initialized", "version", "firmware", "power on", "ready", "rdy",
    ]),
    (Sense::Ready, &[
        "freeing unused kernel", "freeing init memory", "as init process", "welcome to",
        "reached target", "busybox", "systemd", "procd", "udevd", "mounted root", "init started",
    ]),
    (Sense::Prompt, &["press enter"]),
];

/// Before a word of trouble, these deny it: `no errors`.
#[rustfmt::skip]
pub const DENIALS: &[&str] = &[
    "no", "without", "zero", "non", "not", "never", "on", "if", "upon", "ignore", "ignoring", "clear",
    "clearing", "cleared", "set", "setting", "default", "max", "with", "enable", "disable", "last",
];

/// After one, these make it the name of something: `error handler`, `timeout set`.
#[rustfmt::skip]
pub const NAMINGS: &[&str] = &[
    "handler", "handlers", "handling", "checking", "check", "count", "counter", "counters", "rate",
    "recovery", "reporting", "correction", "correcting", "detection", "protection", "injection",
    "enabled", "disabled", "registered", "installed", "cleared", "none", "no", "false", "ok", "success",
    "mode", "log", "logs", "logging", "set", "value", "interval", "period", "threshold", "limit",
    "irq", "interrupt", "interrupts", "callback", "safe", "tolerant", "flags", "mask", "ms", "button",
];
