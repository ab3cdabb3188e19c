//! Says a clue in a sentence that a programmer can check against the trace.

use super::clues::{Clue, Tally};
use super::profile::Profile;
use super::steps::{Pattern, Step};
use crate::trace::Names;
use crate::words::{counted, number};

/// `all` counts the runs that were compared.
pub fn sentence(names: &Names, profile: &Profile, clue: &Clue, all: Tally) -> String {
    let what = happened(names, &profile.patterns[clue.pattern]);
    let often = match clue.times {
        1 => String::new(),
        times => format!(", {} times or more,", number(times)),
    };
    format!(
        "{what}{often} in {} of {} and {} of {} passing.",
        number(clue.tally.failing),
        counted(all.failing, "failing run"),
        number(clue.tally.passing),
        number(all.passing),
    )
}

fn happened(names: &Names, pattern: &Pattern) -> String {
    let quoted = |name| format!("`{}`", &names[name]);
    let owner = pattern.owner.map_or_else(|| "The run".into(), quoted);
    let inside = pattern.owner.map(|name| format!(" inside {}", quoted(name))).unwrap_or_default();
    let steps = pattern.steps();
    let named: Vec<_> = (steps.iter())
        .filter_map(|&step| match step {
            Step::Point(name) | Step::Call(name) => Some(quoted(name)),
            _ => None,
        })
        .collect();
    let list = named.join(" then ");
    let ended = if pattern.owner.is_some() { "returned" } else { "ended" };
    match steps {
        [] | [Step::Start] => format!("{owner} ran"),
        [Step::Return] => format!("{owner} {ended}"),
        [Step::Stop] | [Step::Start, Step::Stop] => format!("The run stopped{inside}"),
        [Step::Start, Step::Return] => format!("{owner} {ended} without a traced step"),
        [Step::Start, _, Step::Return] => format!("{owner} ran only {list} and {ended}"),
        [.., Step::Stop] => format!("The run stopped{inside} right after {list}"),
        [.., Step::Return] => format!("{owner} {ended} right after {list}"),
        [Step::Start, ..] => format!("{owner} began with {list}"),
        [_] => format!("{list} ran{inside}"),
        [a, b] if a == b => format!("{} ran twice in a row{inside}", named[0]),
        [a, b, c] if a == b && b == c => format!("{} ran three times in a row{inside}", named[0]),
        _ => format!("{} was followed directly by {}{inside}", named[0], named[1..].join(" then ")),
    }
}
