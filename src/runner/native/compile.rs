//! The flags and the runtime that make a program traceable.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};

use crate::runner::probes;

/// Set while a compiler runs, since what it starts may lead back here, as `ccache gcc` does.
const COMPILING: &str = "TRACESIFT_COMPILING";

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

/// Stable Rust has no flag for probes, but lets LLVM's pass be asked for by name.
const RUST_FLAGS: [&str; 11] = [
    "-Copt-level=0",
    "-Cdebuginfo=1",
    "-Cstrip=none",
    "-Csplit-debuginfo=off",
    "-Cforce-frame-pointers=yes",
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=2",
    "-Cllvm-args=-sanitizer-coverage-trace-pc-guard",
    "-Cllvm-args=-sanitizer-coverage-prune-blocks=0",
    "-Clink-arg=-Wl,--wrap=_exit",
    "-Awarnings",
];
/// They run no handler, so the runtime would not learn the exit status.
const WRAPPED: &str = "--wrap=_exit,--wrap=_Exit";
const STRIPPING: [&str; 3] = ["-s", "-Wl,-s", "-Wl,--strip-all"];

/// Runs GCC or Clang so that the program records its calls and basic blocks.
pub fn run(command: &[String]) -> Result<ExitStatus> {
    let (compiler, arguments) = command.split_first().context("name a compiler")?;
    let mut run = Command::new(compiler);
    // Without an input, as in `gcc -v`, the runtime alone would make the compiler link.
    let has_input = arguments.iter().any(|word| word == "-" || !word.starts_with('-'));
    if has_input && std::env::var_os(COMPILING).is_none() {
        let mut flags = flags(command)?;
        flags.retain(|flag| links(arguments) || !flag.starts_with("-Wl,"));
        run.args(arguments.iter().filter(|word| !STRIPPING.contains(&word.as_str()))).args(flags);
    } else {
        run.args(arguments);
    }
    run.env(COMPILING, "1").status().with_context(|| cannot_run(compiler))
}

/// Whether the compiler will link. It does not if it only precompiles a header.
fn links(arguments: &[String]) -> bool {
    const HEADERS: [&str; 6] = ["h", "hh", "hpp", "hxx", "h++", "H"];
    let stops_early =
        |word: &String| ["-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"].contains(&&**word);
    let is_header = |(before, word): (&str, &String)| {
        let is_language = (before == "-x" || word.starts_with("-x")) && word.ends_with("-header");
        let ending = Path::new(word).extension().and_then(|ending| ending.to_str());
        let is_output = before == "-o" && matches!(ending, Some("gch" | "pch"));
        is_language
            || is_output
            || !before.starts_with("-i") && ending.is_some_and(|it| HEADERS.contains(&it))
    };
    let is_code = |word: &String| {
        let ending = Path::new(word).extension().and_then(|ending| ending.to_str());
        matches!(ending, Some("c" | "cc" | "cpp" | "cxx" | "C" | "o" | "a" | "so" | "s" | "S"))
    };
    let befores = [""].into_iter().chain(arguments.iter().map(String::as_str));
    let only_headers = befores.zip(arguments).any(is_header) && !arguments.iter().any(is_code);
    !arguments.iter().any(stops_early) && !only_headers
}

/// The flags for a compiler's command line, for both compiling and linking.
pub fn flags(command: &[String]) -> Result<Vec<String>> {
    let Runtime { object, is_clang } = runtime(command)?;
    let own = if is_clang { &CLANG_FLAGS[..] } else { &GCC_FLAGS[..] };
    let headers = object.parent().context("a file has a folder")?;
    let paths = [format!("-I{}", headers.display()), format!("-Wl,{},{WRAPPED}", object.display())];
    Ok(FLAGS.iter().chain(own).map(|flag| flag.to_string()).chain(paths).collect())
}

/// The flags for rustc.
pub fn rust_flags() -> Result<Vec<String>> {
    let object = runtime(&["cc".into()])?.object;
    // The runtime comes after the C library on the linker's line, and needs it.
    let linked = [format!("-Clink-arg={}", object.display()), "-Clink-arg=-lc".into()];
    Ok(RUST_FLAGS.iter().map(|flag| flag.to_string()).chain(linked).collect())
}

struct Runtime {
    object: PathBuf,
    is_clang: bool,
}

/// The runtime for a compiler and its target, which is built on first use.
fn runtime(command: &[String]) -> Result<Runtime> {
    let (compiler, arguments) = command.split_first().context("name a compiler")?;
    let chooses_target = |word: &&String| {
        ["-m32", "-m64", "--target=", "--sysroot="].iter().any(|start| word.starts_with(start))
    };
    let compile_c = || {
        let mut command = Command::new(compiler);
        command
            .args(arguments.iter().filter(chooses_target))
            .args(["-x", "c"])
            .env(COMPILING, "1")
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

    let folder = probes::unpack(probes::RUNTIME)?;
    let runtime = folder.join(probes::fingerprint([&*macros].into_iter())).with_extension("o");
    probes::create(&runtime, |draft| {
        let mut build = compile_c();
        build.args(["-c", "-O2", "-fPIC", "-fno-omit-frame-pointer", "-o"]).arg(draft);
        let built = build.arg(folder.join("tracesift.c")).status()?.success();
        ensure!(built, "`{compiler}` could not build the runtime");
        Ok(())
    })?;

    Ok(Runtime { object: runtime, is_clang: macros.contains("__clang__") })
}

fn cannot_run(compiler: &str) -> String {
    format!(
        "cannot run `{compiler}`; name the compiler first, as in `tracesift compile gcc calc.c`"
    )
}
