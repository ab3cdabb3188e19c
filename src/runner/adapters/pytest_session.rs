//! Runs pytest and follows what the plug-in records. After a crash or a hang, it starts pytest again
//! for the tests that are left.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::steps::excerpt;
use crate::runner::folder::Folder;
use crate::runner::process::Pipes;
use crate::runner::tally::{Failed, Tally, Trouble};
use crate::runner::{Ended, Launch, Runner, USUAL_TIMEOUT, regex};
use crate::trace::Label;

/// pytest's exit statuses.
const ALL_RAN: [i32; 2] = [0, 1];
const NONE_COLLECTED: i32 = 5;
/// For writing a long trace, which no time-out counts.
const GRACE: Duration = Duration::from_secs(5);
const LONGEST_COLLECTION: Duration = Duration::from_secs(600);

/// A line that the plug-in writes as the session goes on.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    collected: Option<u64>,
    uncollected: Option<String>,
    test: Option<String>,
    name: String,
    label: Option<String>,
    reason: String,
    traced: bool,
    cut: bool,
}

/// Follows the plug-in's ledger.
struct Ledger {
    file: File,
    unread: Vec<u8>,
    tally: Tally,
    done: u64,
    collected: Option<u64>,
}

pub fn record(runner: &Runner, launch: &Launch, folder: &Folder) -> Result<Tally> {
    let (scratch, settings) = (runner.shell.scratch(), &runner.settings);
    let timeout = settings.timeout.unwrap_or(USUAL_TIMEOUT);
    let mut launch = launch.clone().setting("TRACESIFT_SCRATCH", scratch).with([
        format!("--tracesift-output={}", std::path::absolute(folder.target())?.display()),
        format!("--tracesift-max-events={}", settings.max_events),
        format!("--tracesift-timeout={}", timeout.as_secs_f64()),
    ]);
    launch = launch
        .with(settings.jobs.filter(|&jobs| jobs > 1).map(|jobs| format!("--numprocesses={jobs}")));
    let file = File::create_new(scratch.join("ledger")).context("cannot make a temporary file")?;
    let mut ledger =
        Ledger { file, unread: Vec::new(), tally: Tally::default(), done: 0, collected: None };
    let (mut is_widened, mut died_at) = (false, None);
    loop {
        let ended = ledger.follow(runner, &launch)?;
        ledger.tally.was_interrupted = ended.was_interrupted();
        let is_unfinished = ledger.collected.is_some() && has_unfinished_test(scratch);
        match ended.code() {
            _ if ended.was_interrupted() => break,
            // The next session keeps what is left of the test, and runs the rest.
            _ if is_unfinished && died_at.replace(ledger.done) != Some(ledger.done) => {
                launch = launch.setting("TRACESIFT_ENDING", format!("pytest {}", ended.how()));
            }
            Some(NONE_COLLECTED) if ledger.done > 0 => break,
            Some(NONE_COLLECTED) => {
                ensure!(
                    !std::mem::replace(&mut is_widened, true),
                    "found no tests: pytest collects none. Say where they are, as in `tracesift test -- pytest checks/*.py`"
                );
                // unittest looks in more files than pytest does.
                launch = launch.with(["--override-ini=python_files=test*.py"]);
            }
            Some(status) if ALL_RAN.contains(&status) && ledger.done > 0 => break,
            _ => bail!(
                "pytest {} before it had run the tests:\n{}\nFix that, or activate the environment in which they run",
                ended.how(),
                excerpt(&runner.paths.tidied(&ended.text()))
            ),
        }
    }
    Ok(ledger.tally)
}

fn has_unfinished_test(scratch: &Path) -> bool {
    let files = std::fs::read_dir(scratch).into_iter().flatten().flatten();
    let mut tests = files.filter(|file| file.path().extension().is_some_and(|it| it == "test"));
    tests.any(|file| file.metadata().is_ok_and(|it| it.len() > 0))
}

impl Ledger {
    fn follow(&mut self, runner: &Runner, launch: &Launch) -> Result<Ended> {
        // The plug-in's own time-out cannot end a test that hangs in compiled code.
        let patience = runner.settings.timeout.unwrap_or(USUAL_TIMEOUT).saturating_mul(2);
        let (mut since, mut has_begun) = (Instant::now(), false);
        let ended = runner.shell.run(launch, Pipes::new()?, |_| {
            if self.read() {
                (since, has_begun) = (Instant::now(), true);
                let stage = format!("Recording ({})", self.tally.outcomes());
                (runner.observer.progress)(&stage, self.done, self.collected.unwrap_or(0));
            }
            let is_in_test = || has_begun && has_unfinished_test(runner.shell.scratch());
            let waited = since.elapsed();
            waited > patience.saturating_add(GRACE) && (is_in_test() || waited > LONGEST_COLLECTION)
        });
        self.read();
        ended
    }

    /// Says whether there was anything new.
    fn read(&mut self) -> bool {
        let is_new = self.file.read_to_end(&mut self.unread).is_ok_and(|count| count > 0);
        let whole = memchr::memrchr(b'\n', &self.unread).map_or(0, |end| end + 1);
        let lines: Vec<_> = self.unread.drain(..whole).collect();
        for line in String::from_utf8_lossy(&lines).lines() {
            // Python may write half of a surrogate pair, which is no text.
            let mended = || serde_json::from_str(&regex!(r"\\ud[89a-f]..").replace_all(line, "?"));
            self.add(serde_json::from_str(line).or_else(|_| mended()).unwrap_or_default());
        }
        is_new
    }

    fn add(&mut self, entry: Entry) {
        let (tally, name) = (&mut self.tally, &entry.name);
        self.collected = entry.collected.or(self.collected);
        self.done += u64::from(entry.test.is_some());
        entry.uncollected.inspect(|file| tally.note(Trouble::NotRun, file, &entry.reason));
        let Some(label) = entry.label.as_deref().and_then(crate::read::parse_label) else { return };
        let troubles = [
            (Trouble::Cut, entry.cut),
            (Trouble::TimedOut, entry.reason.ends_with("timed out")),
            (Trouble::Silent, !entry.traced && label == Label::Fail),
        ];
        troubles
            .into_iter()
            .filter(|&(_, befell)| befell)
            .for_each(|(it, _)| tally.note(it, name, ""));
        let count = if label == Label::Pass { &mut tally.passing } else { &mut tally.failing };
        *count += usize::from(entry.traced);
        if label == Label::Fail {
            let place = self.done as usize;
            tally.failed.push(Failed { place, name: entry.name, reason: entry.reason });
        }
    }
}
