//! Catch2, versions 2 and 3.

use std::ffi::OsString;

use super::Framework;
use crate::runner::Rules;

/// What version 3 prints of a case that skipped itself.
const SKIPPED: &str = r"(?m)^test cases: 1 \| 1 skipped";

pub(super) const FRAMEWORK: Framework = Framework {
    symbol: "_ZN5Catch7AutoRegC",
    cases: |program| {
        // A report's file would be overwritten with the list.
        let writes_file = |word: &OsString| {
            word == "-o" || word.to_string_lossy().contains("out=") || word == "--out"
        };
        let chosen =
            if program.arguments.iter().any(writes_file) { &[] } else { program.arguments };
        let ask = |words: &[&str]| {
            (program.ask)(chosen.iter().cloned().chain(words.iter().map(Into::into)).collect())
        };
        // Each version refuses the other's way of asking, and prints nothing.
        let mut listed = ask(&["--list-test-names-only"])?;
        if listed.trim().is_empty() {
            listed = ask(&["--list-tests", "--verbosity", "quiet"])?;
        }
        let alone = |line: &str| {
            // A name that begins with `#` is listed in quotes.
            let name = if line.starts_with("\"#") { line.trim_matches('"') } else { line };
            (name.to_owned(), vec![escaped(name).into()])
        };
        Ok(listed.lines().filter(|line| !line.trim().is_empty()).map(alone).collect())
    },
    rules: || Rules { skip_if: vec![crate::runner::regex!(SKIPPED).clone()], ..Rules::default() },
};

/// A name as a filter that matches nothing else.
fn escaped(name: &str) -> String {
    let escape = |(at, letter): (usize, char)| {
        let is_special = "\\,[]\"".contains(letter) || at == 0 && "~-".contains(letter);
        is_special.then_some('\\').into_iter().chain([letter])
    };
    name.char_indices().flat_map(escape).collect()
}
