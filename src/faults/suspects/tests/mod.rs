//! Tests through the public interface, in the notation of `trace::testing`.

mod accuracy;
mod details;
mod evidence;
mod exclusion;
mod groups;
mod properties;
mod ranking;
mod sentences;

use super::*;
use crate::progress::QUIET;
use crate::trace::testing::trace;

/// A trace with its rankings.
struct Analysed {
    trace: Trace,
    suspects: Suspects,
}

/// Each run as many times as its number says.
fn repeated(runs: &[(usize, &str)]) -> Trace {
    trace(&runs.iter().flat_map(|&(times, run)| vec![run; times]).collect::<Vec<_>>())
}

fn analyse(trace: Trace) -> Analysed {
    analyse_with(trace, &SuspectSettings::default())
}

fn analyse_with(trace: Trace, settings: &SuspectSettings) -> Analysed {
    Analysed { suspects: Suspects::new(&trace, settings, QUIET).unwrap(), trace }
}

fn recorded(bytes: &'static [u8]) -> Trace {
    let input = crate::read::Input::from_bytes("sample", bytes);
    crate::read::read(vec![input], &Default::default(), QUIET).unwrap()
}

fn names(suspects: &[Suspect]) -> Vec<&str> {
    suspects.iter().map(|suspect| suspect.name.as_str()).collect()
}

impl Analysed {
    fn report(&self) -> SuspectReport {
        self.suspects.report(&self.trace, &ReportQuery::default()).unwrap()
    }

    fn id(&self, name: &str) -> SuspectId {
        self.suspects.find(&self.trace, name).unwrap()
    }

    fn backtrace(&self, name: &str) -> CallStack {
        self.suspects.backtrace(&self.trace, &self.id(name), None).unwrap()
    }

    fn comparison(&self, name: &str, offset: Option<usize>, limit: usize) -> Comparison {
        self.suspects.comparison(&self.trace, &self.id(name), None, offset, limit).unwrap()
    }
}
