//! Which runs passed and which failed.

use crate::trace::Label;

const PASSING: &[&str] =
    &["pass", "passed", "passing", "passes", "ok", "success", "succeeded", "successful", "good"];
const FAILING: &[&str] = &[
    "fail", "failed", "failing", "fails", "failure", "failures", "error", "errored", "bad", "nok",
    "crash", "crashed", "timeout",
];

/// Reads a label as people write it: `PASS`, `Failed`, `ok`.
pub fn parse(word: &str) -> Option<Label> {
    let among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    among(PASSING).then_some(Label::Pass).or_else(|| among(FAILING).then_some(Label::Fail))
}
