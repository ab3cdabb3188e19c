//! Follows a stream on standard input, and reports on standard error as it goes.
//!
//! Each report reads all that has arrived afresh, so the last result is that of the same bytes in a file.

use std::collections::HashSet;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use signal_hook::consts::SIGINT;

use super::inputs::STANDARD_INPUT;
use super::spool::Spool;
use super::terminal;
use crate::analysis::{self, Analysis, State};
use crate::anomalies::{Group, GroupQuery};
use crate::findings::{Finding, Kind, Severity};
use crate::progress::QUIET;
use crate::read::{self, Input};

/// Chunks of up to 64 KiB that may wait for a report to end. Past that, the sender waits.
const WAITING_CHUNKS: usize = 1 << 14;
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// Reports take at most a fifth of the time.
const PAUSE_PER_WORK: u32 = 4;
const WATCHED_GROUPS: usize = 3;

/// What is reported only once.
#[derive(PartialEq, Eq, Hash)]
enum Told {
    Unreadable,
    Finding { id: u32, severity: u8 },
    Group { events: Vec<String> },
}

/// Gives the whole stream once it has ended, or once the user has pressed Ctrl-C.
pub fn follow(
    others: &[Input],
    options: &read::Options,
    choose: impl Fn(&mut State),
) -> Result<Input> {
    let interrupted = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, interrupted.clone())?;
    signal_hook::flag::register(SIGINT, interrupted.clone())?;
    let chunks = read_ahead();
    let (mut spool, mut reported_length, mut told) = (Spool::new()?, 0, HashSet::new());
    let mut due = Instant::now() + SHORTEST_PAUSE;
    while !interrupted.load(Ordering::Relaxed) {
        let arrived = match chunks.recv_timeout(SHORTEST_PAUSE / 10) {
            Ok(Ok(chunk)) => Ok(spool.append(&chunk)?),
            Ok(Err(error)) => Err(error),
            Err(RecvTimeoutError::Timeout) => Ok(()),
            Err(RecvTimeoutError::Disconnected) => break,
        };
        // An unplugged board ends the capture, but does not void it.
        if let Err(error) = arrived {
            terminal::warning(&format!("the capture ends here: {error}"));
            interrupted.store(true, Ordering::Relaxed);
            break;
        }
        if Instant::now() >= due && spool.length > reported_length {
            let began = Instant::now();
            let inputs = [&[spool.input(STANDARD_INPUT, spool.whole_lines())], others].concat();
            // Too little may have arrived to be read yet, so an error ends nothing.
            if let Err(error) = report(inputs, options, &choose, &mut told)
                && told.insert(Told::Unreadable)
            {
                terminal::warning(&format!("so far, {error}"));
            }
            reported_length = spool.length;
            due = Instant::now() + SHORTEST_PAUSE.max(began.elapsed() * PAUSE_PER_WORK);
        }
    }
    // From here on, Ctrl-C ends the process.
    let cut = interrupted.swap(true, Ordering::Relaxed);
    chunks.try_iter().take(WAITING_CHUNKS).flatten().try_for_each(|chunk| spool.append(&chunk))?;
    Ok(spool.input(STANDARD_INPUT, if cut { spool.whole_lines() } else { spool.length }))
}

/// Reads on a thread of its own, so that a device's buffer never fills during a report.
fn read_ahead() -> mpsc::Receiver<Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::sync_channel(WAITING_CHUNKS);
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        let mut next = || {
            let length = io::stdin().read(&mut buffer)?;
            Ok(buffer[..length].to_vec())
        };
        loop {
            let chunk: Result<Vec<u8>> = next();
            let last = !chunk.as_ref().is_ok_and(|chunk| !chunk.is_empty());
            if sender.send(chunk).is_err() || last {
                break;
            }
        }
    });
    receiver
}

/// Tells of each finding above low, and of each group that reaches the top, once.
fn report(
    inputs: Vec<Input>,
    options: &read::Options,
    choose: impl Fn(&mut State),
    told: &mut HashSet<Told>,
) -> Result<()> {
    let mut loaded = analysis::load(inputs, options, QUIET)?;
    choose(&mut loaded.state);
    let analysis = Analysis::new(loaded.trace, loaded.state, QUIET)?;
    let anomalies = analysis.anomalies()?;
    for finding in analysis.findings()?.iter().filter(|it| it.severity > Severity::Low) {
        let Finding { id, severity, kind, line, summary, .. } = finding;
        if *kind != Kind::Order && told.insert(Told::Finding { id: *id, severity: *severity as u8 })
        {
            terminal::note(&format!("line {line}: {} {}: {summary}", severity.name(), kind.name()));
        }
    }
    if !anomalies.summary().fits {
        return Ok(());
    }
    let query = GroupQuery { limit: Some(WATCHED_GROUPS), brief: true, ..GroupQuery::default() };
    for Group { events, segments, rank, reason, .. } in anomalies.groups(&query).groups {
        if told.insert(Told::Group { events }) {
            let (segment, all) = (segments[0], anomalies.summary().segments);
            terminal::note(&format!("segment {segment} of {all} so far ranks {rank}: {reason}"));
        }
    }
    Ok(())
}
