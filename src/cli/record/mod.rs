//! Getting traces: `compile` instruments a program, `record` runs its tests, and `probe` hands out
//! the files in `probes/`.

mod blocks;
mod chunks;
pub mod compile;
mod convert;
mod folder;
mod frames;
pub mod probe;
mod process;
mod program;
mod session;
mod suite;
mod tally;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

use self::folder::{Earlier, Folder};
use super::terminal;
use crate::words::counted;

const EXAMPLES: &str = "\
Examples:
  tracesift record --tests tests.txt ./calc        a line such as: '1 + 2' => 3
  tracesift record --tests tests.txt --reference ./calc-1.0 ./calc
  tracesift record --inputs tests/*.in --expected '{.}.out' -- ./calc
  tracesift record ./unit-tests                    with runs marked through tracesift.h
  tracesift record --until-both ./flaky-test

Build the program with `tracesift compile` first, and record from the project's top folder.";

/// Run tests of a C or C++ program, and keep a labelled trace of each
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The program and its arguments; a `{}` among them stands for the test's line or input
    #[arg(trailing_var_arg = true, required_unless_present_any = ["tests", "inputs"])]
    command: Vec<String>,

    /// One test a line: shell words for COMMAND, or a whole command; then, if you like, ` => OUTPUT`
    #[arg(long, short, value_name = "FILE")]
    tests: Option<PathBuf>,

    /// One test a file, given to COMMAND as its standard input or as `{}`; end the list with `--`
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "tests")]
    inputs: Vec<String>,

    /// Label by output, not exit status. In FILE, `{}` is the test, `{.}` the same without its
    /// extension, `{/.}` also without its folder, and `{#}` its number
    #[arg(long, value_name = "FILE")]
    expected: Option<String>,

    /// Label by the output and exit status of this known-good program, on the same arguments
    #[arg(long, value_name = "PROGRAM", requires = "command", conflicts_with = "expected")]
    reference: Option<String>,

    /// Run each test this many times [default: 1, or 1000 with --until-both]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    repeat: Option<u32>,

    /// Repeat a flaky test until it has both passed and failed
    #[arg(long)]
    until_both: bool,

    /// Kill a test after this long, and label it as failing
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,

    /// How many tests run at once [default: one a processor]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,

    /// Keep only about this many first events of each run
    #[arg(long, value_name = "N", default_value_t = 5_000_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(chunks::MOST_EVENTS)))]
    max_events: u32,

    /// The folder for the traces
    #[arg(long, short, value_name = "FOLDER", default_value = "traces")]
    output: PathBuf,

    /// Replace the traces that the folder holds
    #[arg(long)]
    overwrite: bool,

    /// Add to the traces that the folder holds
    #[arg(long, conflicts_with = "overwrite")]
    append: bool,
}

fn seconds(text: &str) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(text.parse()?)?;
    anyhow::ensure!(!duration.is_zero(), "a test needs some time");
    Ok(duration)
}

/// Runs `tracesift record`. Failing tests are what it is for, so they are no error.
pub fn run(args: Args) -> Result<()> {
    if let Some(option) = misplaced_option(&args) {
        terminal::warning(&format!(
            "{option} follows the program, so it is the program's; put tracesift's options first, or \
             `--` before the program"
        ));
    }
    let tests = suite::tests(&args)?;
    let earlier = match (args.overwrite, args.append) {
        (true, _) => Earlier::Replace,
        (_, true) => Earlier::Keep,
        _ => Earlier::Refuse,
    };
    let folder = Folder::open(&args.output, earlier)?;
    let tally = session::record(&args, &tests, &folder)?;
    if let (0, Some((name, errors))) = (tally.runs(), tally.silent.iter().min()) {
        let said = errors.lines().next().map(|line| format!(" (it said: {line})"));
        bail!(
            "`{name}` ran no instrumented code{}; check the command, and build the program with \
             `tracesift compile` (for Python, see `tracesift probe --help`)",
            said.unwrap_or_default()
        );
    }
    for warning in tally.warnings() {
        terminal::warning(&warning);
    }
    anyhow::ensure!(tally.runs() > 0, "no run was recorded");
    folder.publish()?;
    let output = args.output.to_string_lossy();
    let mut note =
        format!("recorded {} in {output}: {}", counted(tally.runs(), "run"), tally.outcomes());
    if args.append || tally.passing.min(tally.failing) > 0 {
        note += &format!("\nnext: tracesift suspects {}", shlex::try_quote(&output)?);
    }
    terminal::note(&note);
    Ok(())
}

/// One of this command's own options among the program's arguments, unless a `--` makes it plain.
fn misplaced_option(args: &Args) -> Option<&String> {
    let command = <Args as clap::Args>::augment_args(clap::Command::new("record"));
    let is_own = |word: &&String| {
        let name = word.strip_prefix("--").and_then(|it| it.split('=').next());
        name.is_some() && command.get_arguments().any(|option| option.get_long() == name)
    };
    args.command.iter().find(is_own).filter(|_| std::env::args_os().all(|word| word != "--"))
}
