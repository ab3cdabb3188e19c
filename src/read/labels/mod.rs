//! Which runs passed and which failed.
//!
//! A label that the user forces wins. Then come a table's, the one in the trace, and the path's.

pub mod junit;
mod matching;
pub mod table;

use itertools::Itertools;

use super::error::quoted;
use crate::trace::{Label, Trace};
use crate::words::counted;

/// These mean an outcome even as a part of a name.
const PLAIN_PASS: &[&str] = &["pass", "passed", "passing", "ok"];
const PLAIN_FAIL: &[&str] = &["fail", "failed", "failing"];
const OTHER_PASS: &[&str] = &["passes", "success", "succeeded", "successful", "good"];
#[rustfmt::skip]
const OTHER_FAIL: &[&str] = &[
    "fails", "failure", "failures", "error", "errored", "bad", "nok", "not ok", "crash", "crashed",
    "timeout", "timed out",
];

fn among(word: &str, passing: &[&str], failing: &[&str]) -> Option<Label> {
    let is_in = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    is_in(passing).then_some(Label::Pass).or_else(|| is_in(failing).then_some(Label::Fail))
}

/// Reads a label as people write it: `PASS`, `Failed`, `ok`.
pub fn parse(word: &str) -> Option<Label> {
    let word = word.trim();
    among(word, PLAIN_PASS, PLAIN_FAIL).or_else(|| among(word, OTHER_PASS, OTHER_FAIL))
}

/// The label in `fail/t1.json`, `t1.fail.json` or `failing-runs/t1.json`.
fn of_path(path: &str) -> Option<Label> {
    // A word in the middle, as in `test_pass_by_value`, is part of a test's name.
    let at_an_end = |name: &str| {
        let words = matching::without_extensions(name).split(|it: char| !it.is_alphabetic());
        let words = words.filter(|word| !word.is_empty());
        let labels = words.clone().map(|word| among(word, PLAIN_PASS, PLAIN_FAIL));
        let label = labels.clone().flatten().all_equal_value().ok()?;
        let is_negated = words.into_iter().any(|word| word.eq_ignore_ascii_case("not"));
        let ends = [labels.clone().next(), labels.clone().next_back()];
        (ends.contains(&Some(Some(label))) && !is_negated).then_some(label)
    };
    let mut parts = path.rsplit(['/', '\\']);
    let (file, folder) = (parts.next()?, parts.next().unwrap_or_default());
    (parse(folder).or_else(|| at_an_end(file)).or_else(|| at_an_end(folder)))
        .or_else(|| parts.find_map(|outer| among(outer, PLAIN_PASS, PLAIN_FAIL)))
}

/// Outcomes by name, from a JUnit report or a table.
pub struct Outcomes {
    pub labels: Vec<Label>,
    /// The columns that may hold the runs' names, each with a name for every label.
    pub columns: Vec<Vec<String>>,
    /// A name is a test's, whose package and class a run's name may leave out.
    pub qualified: bool,
}

/// Labels the runs. `tables` are each with their source, and `forced` has an entry for each source.
pub fn apply(trace: &mut Trace, tables: &[(usize, Outcomes)], forced: &[Option<Label>]) {
    let mut listed = vec![None; trace.runs.len()];
    for (source, outcomes) in tables {
        let found = matching::best(&trace.runs, outcomes);
        let warnings = &mut trace.sources[*source].warnings;
        warnings.extend(sentence("No run matches", "label", &found.unused));
        let names = |runs: &[usize]| runs.iter().map(|&run| &*trace.runs[run].name).collect_vec();
        warnings.extend(sentence("It gives both labels to", "run", &names(&found.ambiguous)));
        let mut changed = Vec::new();
        for (run, label) in found.labels {
            if listed[run].replace(label).or(trace.runs[run].label).is_some_and(|old| old != label)
            {
                changed.push(run);
            }
        }
        warnings.extend(sentence("It overrides the label of", "run", &names(&changed)));
    }
    let by_path = trace.sources.iter().map(|source| of_path(&source.name)).collect_vec();
    for (run, listed) in trace.runs.iter_mut().zip(listed) {
        run.label = forced[run.source].or(listed).or(run.label).or(by_path[run.source]);
    }
    if !tables.is_empty() || trace.runs.iter().any(|run| run.label.is_some()) {
        let missing = trace.runs.iter().filter(|run| run.label.is_none() && !run.baseline);
        let names = missing.clone().map(|run| run.name.as_str()).collect_vec();
        if let Some(first) = missing.into_iter().next() {
            trace.sources[first.source].warnings.extend(sentence(
                "Found no label for",
                "run",
                &names,
            ));
        }
    }
}

/// `Found no label for 5 runs: "t1", "t2", "t3" and 2 more.`
pub(super) fn sentence(start: &str, noun: &str, names: &[&str]) -> Option<String> {
    const NAMED: usize = 3;
    let named = names.iter().take(NAMED).map(quoted).join(", ");
    let more = match names.len() {
        0 => return None,
        1..=NAMED => String::new(),
        count => format!(" and {} more", crate::words::number(count - NAMED)),
    };
    Some(format!("{start} {}: {named}{more}.", counted(names.len(), noun)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_gives_a_label_only_where_it_says_so() {
        let passing =
            ["pass/t1.json", "runs\\OK\\fail_fast.json", "t1.PASSED.json.gz", "pass3.txt"];
        let failing = ["Failed/t1", "fail-01.json", "fail/x/y/t1", "failing_runs/t1", "t_fail_2"];
        let neither =
            ["test_pass_by_value.json", "passport", "pass_fail/t1", "error.log", "not_ok"];
        assert_eq!(passing.map(of_path), [Some(Label::Pass); 4]);
        assert_eq!(failing.map(of_path), [Some(Label::Fail); 5]);
        assert_eq!(neither.map(of_path), [None; 5]);
    }
}
