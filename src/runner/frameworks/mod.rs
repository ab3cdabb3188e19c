//! Test frameworks, whose cases become runs with no edit to the tests.
//!
//! A program that can list its cases is started again for each one, so a case that crashes or hangs
//! takes no other with it. Unity's cannot, and the runtime divides them as they run.

mod catch2;
mod doctest;
mod googletest;
pub(super) mod unity;

use std::ffi::OsString;

use anyhow::Result;

use super::execution::{Execution, Runner};
use super::native::chunks::VARIABLE;
use super::native::recorded::Process;
use super::process::Launch;
use super::split::case_name;
use super::test::{Oracle, Rules, Test};

/// A case's name, and the arguments that run it alone.
type Case = (String, Vec<OsString>);

pub(super) struct Framework {
    /// A symbol that every program with a case has.
    symbol: &'static str,
    cases: fn(Listing) -> Result<Vec<Case>>,
    rules: fn() -> Rules,
}

const FRAMEWORKS: [&Framework; 3] =
    [&googletest::FRAMEWORK, &catch2::FRAMEWORK, &doctest::FRAMEWORK];

/// A test program, to be asked for its cases.
struct Listing<'a> {
    /// Those that the test gave it.
    arguments: &'a [OsString],
    /// Gives its standard output for some arguments.
    ask: &'a dyn Fn(Vec<OsString>) -> Result<String>,
}

impl Listing<'_> {
    /// The test's arguments but for those that begin with one of `dropped`, and then `added`.
    fn arguments(&self, dropped: &[&str], added: &[&str]) -> Vec<OsString> {
        let is_kept =
            |word: &&OsString| !dropped.iter().any(|it| word.to_string_lossy().starts_with(it));
        self.arguments.iter().filter(is_kept).cloned().chain(added.iter().map(Into::into)).collect()
    }
}

/// The framework that an ELF file's tests are written in.
pub(super) fn of_program(elf: &[u8]) -> Option<&'static Framework> {
    FRAMEWORKS.into_iter().find(|it| memchr::memmem::find(elf, it.symbol.as_bytes()).is_some())
}

/// A test for each case that `process` ran. There are none unless it ran several.
pub(super) fn cases(
    runner: &Runner,
    test: &Test,
    execution: &Execution,
    process: &Process,
) -> Result<Vec<Test>> {
    let framework = execution.modules.program_of(process).and_then(|program| program.framework);
    let (Some(framework), Some(launch)) = (framework, &process.launch) else {
        return Ok(Vec::new());
    };
    if runner.shell.is_stopped() || !process.program.exists() {
        return Ok(Vec::new());
    }
    let mut program = Launch { words: vec![process.program.clone().into()], ..launch.clone() };
    program.environment.insert(VARIABLE.into(), None);
    let ask = |arguments: Vec<OsString>| {
        let ended = runner.run(&program.clone().with(arguments), runner.timeout(test))?;
        Ok(ended.output.text().into_owned())
    };
    let arguments = launch.words.get(1..).unwrap_or_default();
    let cases = (framework.cases)(Listing { arguments, ask: &ask })?;
    let case = |(name, arguments): Case| Test {
        oracle: Oracle::Rules((framework.rules)()),
        timeout: test.timeout,
        ..Test::new(case_name(test, process, &name), program.clone().with(arguments))
    };
    Ok(if cases.len() > 1 { cases.into_iter().map(case).collect() } else { Vec::new() })
}
