//! Labels from where a file is and what it is called.
//!
//! Tests are often named for what they expect, as `rejects_and_must_fail` is. So a word labels a
//! run only where it can mean nothing else, or where all the files follow one convention.

use itertools::Itertools;

use super::matching::without_extensions;
use super::{PLAIN_FAIL, PLAIN_PASS, among, parse, sentence};
use crate::trace::{Label, Trace};

/// These say nothing of what a test is about.
const NEUTRAL: &[&str] =
    &["run", "runs", "trace", "traces", "tests", "case", "cases", "log", "logs"];
/// After these, an outcome is a part of a sentence.
#[rustfmt::skip]
const LEADING: &[&str] = &[
    "must", "should", "shall", "will", "can", "cannot", "may", "to", "never", "on", "if", "when",
    "and", "or", "is", "expect", "expected",
];
/// A folder of this name may as well hold the tests of that subject.
const SUBJECTS: &[&str] = &["error", "crash", "timeout"];

#[derive(Clone, Copy, Debug, PartialEq)]
struct Hint {
    label: Label,
    is_sure: bool,
}

/// A label for each source. Warns of doubtful names, whether they are taken or not.
pub fn labels(trace: &mut Trace) -> Vec<Option<Label>> {
    let hints = trace.sources.iter().map(|source| of_path(&source.name)).collect_vec();
    let own = trace.runs.iter().filter(|run| !run.baseline);
    let all: Option<Vec<Hint>> = own.clone().map(|run| hints[run.source]).collect();
    let is_convention = all.is_some_and(|all| !all.iter().map(|hint| hint.label).all_equal());
    // Logs are mostly read for their findings, which need no label.
    let doubtful = own
        .filter(|run| is_convention || trace.sources[run.source].log.is_none())
        .filter(|run| run.label.is_none() && hints[run.source].is_some_and(|hint| !hint.is_sure));
    let start = match is_convention {
        true => "A word in the path labels",
        false => "Not every file has a word for its outcome, so such a word does not label",
    };
    let warning = sentence(start, "run", &doubtful.map(|run| &*run.name).collect_vec());
    trace.warn(warning.into_iter().collect());
    hints
        .into_iter()
        .map(|hint| Some(hint.filter(|it| it.is_sure || is_convention)?.label))
        .collect()
}

/// What `fail/t1.json`, `t1.fail.json` or `failing-runs/t1.json` suggests.
fn of_path(path: &str) -> Option<Hint> {
    let mut parts = path.rsplit(['/', '\\']);
    let (file, folder) = (parts.next()?, parts.next().unwrap_or_default());
    let is_sure = !SUBJECTS.iter().any(|word| word.eq_ignore_ascii_case(folder));
    let outer = parts.find_map(|outer| among(outer, PLAIN_PASS, PLAIN_FAIL));
    let hints = [
        parse(folder).map(|label| Hint { label, is_sure }),
        of_name(file),
        of_name(folder),
        outer.map(|label| Hint { label, is_sure: true }),
    ];
    hints.into_iter().flatten().min_by_key(|hint| !hint.is_sure)
}

fn of_name(name: &str) -> Option<Hint> {
    let name = without_extensions(name);
    let plain = |word: &str| among(word, PLAIN_PASS, PLAIN_FAIL);
    if let Some((_, last)) = name.rsplit_once('.')
        && let Some(label) = plain(last)
    {
        // `t1.fail` has the word for an extension, but `Parser.Fail` is how GoogleTest names tests.
        let is_sure = last == last.to_lowercase() || last == last.to_uppercase();
        return Some(Hint { label, is_sure });
    }
    let name = name.to_lowercase();
    let words =
        name.split(|it: char| !it.is_alphabetic()).filter(|it| !it.is_empty()).collect_vec();
    let label = words.iter().filter_map(|word| plain(word)).all_equal_value().ok()?;
    // A word in the middle, as in `test_pass_by_value`, is part of a test's name.
    let is_at_an_end = match words[..] {
        [first, ..] if plain(first).is_some() => true,
        [.., before, last] => plain(last).is_some() && !LEADING.contains(&before),
        _ => false,
    };
    let is_neutral =
        |word: &&str| plain(word).is_some() || word.len() == 1 || NEUTRAL.contains(word);
    (is_at_an_end && !words.contains(&"not"))
        .then(|| Hint { label, is_sure: words.iter().all(is_neutral) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_gives_a_label_only_where_it_says_so() {
        let passing =
            ["pass/t1.json", "runs\\OK\\fail_fast.json", "t1.PASSED.json.gz", "pass3.txt"];
        let failing = ["Failed/t1", "fail-01.json", "fail/x/y/t1", "failing_runs/t1", "t_fail_2"];
        let doubtful = ["test_fail", "fail_fast.json", "tests/timeout/t1", "Parser.Fail.json"];
        let neither = [
            "test_pass_by_value.json",
            "passport",
            "pass_fail/t1",
            "error.log",
            "not_ok",
            "rejects_and_must_fail.trace",
        ];
        let hint = |label, is_sure| Some(Hint { label, is_sure });
        assert_eq!(passing.map(of_path), [hint(Label::Pass, true); 4]);
        assert_eq!(failing.map(of_path), [hint(Label::Fail, true); 5]);
        assert_eq!(doubtful.map(of_path), [hint(Label::Fail, false); 4]);
        assert_eq!(neither.map(of_path), [None; 6]);
    }
}
