//! `tracesift compile`: runs a compiler with the flags and the runtime that make a program traceable.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::probe;

/// Optimisation would merge and move the blocks that the ranking is about.
const FLAGS: [&str; 6] =
    ["-g", "-gz=none", "-O0", "-U_FORTIFY_SOURCE", "-fno-omit-frame-pointer", "-DTRACESIFT"];
const GCC_FLAGS: [&str; 3] = [
    "-finstrument-functions",
    "-finstrument-functions-exclude-file-list=/include/c++/",
    "-fsanitize-coverage=trace-pc",
];
const CLANG_FLAGS: [&str; 8] = [
    // Plain -finstrument-functions refers to always-inline functions that libstdc++ does not export.
    "-finstrument-functions-after-inlining",
    // This is -fsanitize-coverage=bb,trace-pc,no-prune, said past the driver. The driver would also
    // link a sanitizer's runtime, which is often not installed and turns crashes into exit status 1.
    "-Xclang",
    "-fsanitize-coverage-type=2",
    "-Xclang",
    "-fsanitize-coverage-trace-pc",
    "-Xclang",
    "-fsanitize-coverage-no-prune",
    "-Wno-unused-command-line-argument",
];

const EXAMPLES: &str = "\
Examples:
  tracesift compile gcc calc.c -o calc
  make clean all CC='tracesift compile gcc' CXX='tracesift compile g++'
  CC='tracesift compile clang' CXX='tracesift compile clang++' cmake -B build

The program runs as usual, and records only under `tracesift record`.";

/// Run GCC or Clang so that the program records its calls and basic blocks
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The compiler and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

/// Runs `tracesift compile`, and exits with the compiler's status if that fails.
pub fn run(args: Args) -> Result<()> {
    let (compiler, arguments) = args.command.split_first().context("name a compiler")?;
    // Without an input, as in `gcc -v`, the runtime alone would make the compiler link.
    let has_input = arguments.iter().any(|word| word == "-" || !word.starts_with('-'));
    let flags = if has_input { flags(&args.command)? } else { Vec::new() };
    let status = Command::new(compiler).args(arguments).args(flags).status();
    let status = status.with_context(|| cannot_run(compiler))?;
    if !status.success() {
        std::process::exit(status.code().unwrap_or(1));
    }
    Ok(())
}

/// The flags for a compiler's command line. They name the runtime, which is built on first use.
pub(super) fn flags(command: &[String]) -> Result<Vec<String>> {
    let (compiler, arguments) = command.split_first().context("name a compiler")?;
    let chooses_target = |word: &&String| {
        ["-m32", "-m64", "--target=", "--sysroot="].iter().any(|start| word.starts_with(start))
    };
    let compile_c = || {
        let mut command = Command::new(compiler);
        command
            .args(arguments.iter().filter(chooses_target))
            .args(["-x", "c"])
            .stdin(Stdio::null());
        command
    };

    let macros =
        compile_c().args(["-dM", "-E", "-"]).output().with_context(|| cannot_run(compiler))?;
    let macros = String::from_utf8_lossy(&macros.stdout);
    ensure!(macros.contains("__GNUC__"), "`{compiler}` is neither GCC nor Clang");
    ensure!(
        macros.contains("__linux__"),
        "`{compiler}` does not build for Linux; for a microcontroller, see `tracesift probe mote`"
    );

    let folder = probe::unpack(probe::RUNTIME)?;
    let runtime = folder.join(probe::fingerprint([&*macros].into_iter())).with_extension("o");
    probe::create(&runtime, |draft| {
        let mut build = compile_c();
        build.args(["-c", "-O2", "-fPIC", "-fno-omit-frame-pointer", "-o"]).arg(draft);
        let built = build.arg(folder.join("tracesift.c")).status()?.success();
        ensure!(built, "`{compiler}` could not build the runtime");
        Ok(())
    })?;

    let own = if macros.contains("__clang__") { &CLANG_FLAGS[..] } else { &GCC_FLAGS[..] };
    let paths = [format!("-I{}", folder.display()), format!("-Wl,{}", runtime.display())];
    Ok(FLAGS.iter().chain(own).map(|flag| flag.to_string()).chain(paths).collect())
}

fn cannot_run(compiler: &str) -> String {
    format!(
        "cannot run `{compiler}`; name the compiler first, as in `tracesift compile gcc calc.c`"
    )
}
