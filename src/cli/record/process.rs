//! Runs one shell command to its end or its time-out, and leaves none of its processes behind.

use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

/// Output past these sizes is read and dropped, so a test that prints for ever fills nothing.
const MOST_OUTPUT_BYTES: usize = 64 << 20;
const MOST_ERROR_BYTES: usize = 2 << 10;
/// How soon Ctrl-C is noticed.
const POLL: Duration = Duration::from_millis(50);
/// How long to wait for a pipe that a daemon, started by the test, still holds open.
const PIPE_GRACE: Duration = Duration::from_secs(2);

/// How a command ended.
pub struct Ended {
    /// None after a time-out.
    pub status: Option<ExitStatus>,
    pub output: Vec<u8>,
    /// The start of its standard error.
    pub errors: String,
}

impl Ended {
    /// The exit code, unless it crashed or timed out. A shell reports signal N as 128 + N.
    pub fn code(&self) -> Option<i32> {
        const LAST_SIGNAL: i32 = 64;
        self.status?.code().filter(|code| !(129..=128 + LAST_SIGNAL).contains(code))
    }
}

/// Runs commands, until the user interrupts.
pub struct Shell {
    timeout: Duration,
    interrupted: Arc<AtomicBool>,
}

impl Shell {
    /// Takes over Ctrl-C, which would not reach the tests in their own process groups.
    pub fn new(timeout: Duration) -> io::Result<Self> {
        let interrupted = Arc::default();
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
        }
        Ok(Self { timeout, interrupted })
    }

    pub fn command(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.arg("-c").arg(script).stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
    }

    pub fn run(&self, command: &mut Command) -> Result<Ended> {
        let mut child = command.spawn().context("cannot start sh")?;
        let output = collect(child.stdout.take().context("no output pipe")?, MOST_OUTPUT_BYTES);
        let errors = collect(child.stderr.take().context("no error pipe")?, MOST_ERROR_BYTES);
        let status = self.wait(&mut child);
        kill_group(&mut child)?;
        ensure!(!self.interrupted.load(Ordering::Relaxed), "interrupted");
        let errors = String::from_utf8_lossy(&errors()).into_owned();
        Ok(Ended { status: status?, output: output(), errors })
    }

    fn wait(&self, child: &mut Child) -> io::Result<Option<ExitStatus>> {
        let started = Instant::now();
        while started.elapsed() < self.timeout && !self.interrupted.load(Ordering::Relaxed) {
            if let Some(status) = child.wait_timeout(POLL)? {
                return Ok(Some(status));
            }
        }
        Ok(None)
    }
}

fn kill_group(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    {
        use nix::sys::signal::{Signal, killpg};
        // This fails only if the group is already empty.
        let _ = killpg(nix::unistd::Pid::from_raw(child.id() as i32), Signal::SIGKILL);
    }
    child.kill()?;
    child.wait().map(drop)
}

/// Drains a pipe on another thread. The result waits for its end, and gives its first bytes.
fn collect(mut pipe: impl Read + Send + 'static, most: usize) -> impl FnOnce() -> Vec<u8> {
    let kept = Arc::new(Mutex::new(Vec::new()));
    let (reading, ended) = mpsc::channel::<()>();
    let shared = Arc::clone(&kept);
    std::thread::spawn(move || {
        let mut buffer = [0; 1 << 15];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            let mut kept = shared.lock().expect("appending does not panic");
            let room = most - kept.len();
            kept.extend(&buffer[..count.min(room)]);
        }
        drop(reading);
    });
    move || {
        let _ = ended.recv_timeout(PIPE_GRACE);
        std::mem::take(&mut kept.lock().expect("appending does not panic"))
    }
}
