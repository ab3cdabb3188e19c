//! doctest.

use super::Framework;
use crate::runner::Rules;

const REPORTING: [&str; 4] = ["--out=", "-o=", "--reporters=", "-r="];

pub(super) const FRAMEWORK: Framework = Framework {
    symbol: "_ZN7doctest6detail7regTest",
    cases: |program| {
        let listed = (program.ask)(program.arguments(&REPORTING, &["--dt-list-test-cases"]))?;
        let is_rule = |line: &&str| line.starts_with("=====");
        let names = listed.lines().skip_while(|line| !is_rule(line)).skip(1);
        // A case is chosen by its place, since a name would be taken for a wildcard.
        let alone = |(place, name): (usize, &str)| {
            let range = [format!("--dt-first={place}"), format!("--dt-last={place}")];
            (name.to_owned(), program.arguments(&REPORTING, &[&range[0], &range[1]]))
        };
        Ok((1..).zip(names.take_while(|line| !is_rule(line))).map(alone).collect())
    },
    rules: Rules::default,
};
