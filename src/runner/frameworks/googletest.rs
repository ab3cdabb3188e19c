//! GoogleTest.

use super::Framework;
use crate::runner::{Rules, regex};

pub(super) const FRAMEWORK: Framework = Framework {
    symbol: "_ZN7testing4TestC2Ev",
    cases: |program| {
        let listed =
            (program.ask)(program.arguments(&["--gtest_output"], &["--gtest_list_tests"]))?;
        let dropped = ["--gtest_filter", "--gtest_output", "--gtest_repeat"];
        let alone = |name: String| {
            let arguments = program.arguments(&dropped, &[&format!("--gtest_filter={name}")]);
            (name, arguments)
        };
        Ok(names(&listed).into_iter().map(alone).collect())
    },
    rules: || Rules {
        skip_if: vec![regex!(r"(?m)^\[  SKIPPED \] 1 test").clone()],
        ..Rules::default()
    },
};

/// The list has each suite on a line, and its cases indented below. Parameters follow a `#`.
fn names(listed: &str) -> Vec<String> {
    let (mut suite, mut names) = ("", Vec::new());
    for line in listed.lines() {
        let word = line.split_whitespace().next().unwrap_or_default();
        if !line.starts_with(' ') {
            suite = word;
        } else if suite.ends_with('.') {
            names.push(format!("{suite}{word}"));
        }
    }
    names.retain(|name| !name.split(['.', '/']).any(|part| part.starts_with("DISABLED_")));
    names
}
