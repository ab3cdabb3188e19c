//! Runs the tests in parallel, and stages a trace of each.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::Args;
use super::chunks::{self, Ending, EventFile, RawRun, Recording};
use super::convert::{Programs, compressed_trace};
use super::folder::Folder;
use super::process::Shell;
use super::suite::Test;
use super::tally::Tally;
use crate::cli::bar::PROGRESS;
use crate::trace::Label;

/// How often `--until-both` tries, unless `--repeat` says.
const MOST_TRIES: u32 = 1000;

struct Session<'a> {
    args: &'a Args,
    tests: &'a [Test],
    folder: &'a Folder,
    /// The executions are numbered round by round, so that a repeated test delays no other.
    executions: usize,
    next: AtomicUsize,
    shell: Shell,
    programs: Programs,
    state: Mutex<State>,
}

struct State {
    tally: Tally,
    /// For each test, whether it has passed and whether it has failed.
    seen: Vec<[bool; 2]>,
}

pub fn record(args: &Args, tests: &[Test], folder: &Folder) -> Result<Tally> {
    let rounds = args.repeat.unwrap_or(if args.until_both { MOST_TRIES } else { 1 });
    let executions = tests.len() * rounds as usize;
    let session = Session {
        args,
        tests,
        folder,
        executions,
        next: AtomicUsize::new(0),
        shell: Shell::new(args.timeout)?,
        programs: Programs::new(std::env::current_dir()?.canonicalize()?),
        state: Mutex::new(State { tally: Tally::default(), seen: vec![[false; 2]; tests.len()] }),
    };
    let jobs = match args.jobs {
        Some(jobs) => jobs.into(),
        None => std::thread::available_parallelism()?.get(),
    };
    let result = std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..jobs.min(executions)).map(|_| scope.spawn(|| session.work())).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker does not panic"))
    });
    result.map(|()| std::mem::take(&mut session.state().tally))
}

impl Session<'_> {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("a worker does not panic")
    }

    fn work(&self) -> Result<()> {
        loop {
            let execution = self.next.fetch_add(1, Ordering::Relaxed);
            if execution >= self.executions {
                return Ok(());
            }
            let has_both = self.state().seen[execution % self.tests.len()] == [true; 2];
            if !(self.args.until_both && has_both) {
                self.execute(execution).inspect_err(|_| self.stop_all())?;
            }
            let stage = format!("Recording ({})", self.state().tally.outcomes());
            PROGRESS(&stage, execution as u64 + 1, self.executions as u64);
        }
    }

    fn stop_all(&self) {
        self.next.store(self.executions, Ordering::Relaxed);
    }

    fn execute(&self, execution: usize) -> Result<()> {
        let (round, index) = (execution / self.tests.len(), execution % self.tests.len());
        let test = &self.tests[index];
        let events =
            EventFile::new(self.args.max_events).context("cannot make a temporary file")?;
        let mut command = Shell::command(&test.script);
        let ended = self.shell.run(command.env(chunks::VARIABLE, events.path()))?;
        let recording = events.finish()?;
        let name = test.name.clone();
        if recording.modules.is_empty() {
            self.state().tally.silent.push((name, ended.errors));
            return Ok(());
        }
        let Some(label) = test.label(&ended, &self.shell)? else {
            self.state().tally.unjudged.push(name);
            return Ok(());
        };
        let runs = self.runs(&recording, test, round, label);
        let modules = self.programs.of(&recording)?;
        let traces = runs.par_iter().map(|(run, name, label)| {
            compressed_trace(&recording, &modules, run, name, *label)
                .with_context(|| format!("cannot keep the trace of `{name}`"))
        });
        if !runs.is_empty() {
            self.folder.stage(execution, &traces.collect::<Result<Vec<_>>>()?.concat())?;
        }

        let State { tally, seen } = &mut *self.state();
        seen[index][usize::from(label == Label::Fail)] = true;
        tally.timed_out.extend(ended.status.is_none().then(|| name.clone()));
        let is_suite = recording.runs.iter().any(|run| run.name.is_some());
        tally.stopped.extend((is_suite && ended.code().is_none()).then(|| name.clone()));
        tally.overfull.extend(recording.full.then_some(name));
        for (run, name, label) in runs {
            tally.count(label);
            tally.cut.extend(run.cut.then_some(name));
        }
        Ok(())
    }

    /// The runs to keep, each with its name and label.
    fn runs<'r>(
        &self,
        recording: &'r Recording,
        test: &Test,
        round: usize,
        of_command: Label,
    ) -> Vec<(&'r RawRun, String, Label)> {
        let keep = |run: &'r RawRun| {
            let label = match run.ending {
                Ending::Unsaid => of_command,
                Ending::Passed => Label::Pass,
                Ending::Failed => Label::Fail,
                Ending::Skipped => return None,
            };
            let name = run.name.as_ref().unwrap_or(&test.name);
            let name = if round == 0 { name.clone() } else { format!("{name} ({})", round + 1) };
            Some((run, name, label))
        };
        recording.runs.iter().filter_map(keep).collect()
    }
}
