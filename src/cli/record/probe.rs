//! `tracesift probe`: the installed binary carries the files of `probes/`, and hands them out.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use super::compile;
use crate::words::hex;

/// A file's path in `probes/`, and its text.
type Embedded = (&'static str, &'static str);

macro_rules! embedded {
    ($folder:literal: $($path:literal),+) => {
        &[$(($path, include_str!(concat!("../../../probes/", $folder, $path)))),+]
    };
}

pub(super) const RUNTIME: &[Embedded] =
    embedded!("": "tracesift.c", "tracesift.h", "tracesift_gtest.h");
const MOTE: &[Embedded] = embedded!("": "tracesift_mote.h");
const PYTEST: &[Embedded] = embedded!("pytest/":
    "pyproject.toml",
    "pytest_tracesift/__init__.py",
    "pytest_tracesift/plugin.py",
    "pytest_tracesift/py.typed",
    "pytest_tracesift/recorder.py",
    "pytest_tracesift/tracers.py"
);

const EXAMPLES: &str = "\
Examples:
  gcc $(tracesift probe flags gcc) calc.c -o calc
  pip install \"$(tracesift probe pytest)\"
  cp \"$(tracesift probe mote)\" firmware/";

/// Hand out the compiler flags, the C runtime, the mote header or the pytest plug-in
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    wanted: Wanted,
}

#[derive(Debug, clap::Subcommand)]
enum Wanted {
    /// Prints the flags that `tracesift compile` adds, for both compiling and linking
    Flags {
        /// GCC or Clang, with any flags that choose the target
        #[arg(default_value = "cc", trailing_var_arg = true)]
        compiler: Vec<String>,
    },
    /// Prints the path of a folder with the C runtime's source
    Runtime,
    /// Prints the path of the header for trace points on a microcontroller
    Mote,
    /// Prints the path of the pytest plug-in, for pip
    Pytest,
}

/// Runs `tracesift probe`.
pub fn run(args: Args) -> Result<()> {
    let line = match args.wanted {
        Wanted::Flags { compiler } => compile::flags(&compiler)?.join(" "),
        Wanted::Runtime => unpack(RUNTIME)?.display().to_string(),
        Wanted::Mote => unpack(MOTE)?.join(MOTE[0].0).display().to_string(),
        Wanted::Pytest => unpack(PYTEST)?.display().to_string(),
    };
    Ok(writeln!(std::io::stdout(), "{line}")?)
}

/// A folder in the user's cache that holds `files`. Each version of them has its own.
pub(super) fn unpack(files: &[Embedded]) -> Result<PathBuf> {
    let cache =
        std::env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let cache = std::path::absolute(cache.context("set XDG_CACHE_HOME to a folder")?)?;
    let folder = cache.join("tracesift").join(fingerprint(files.iter().map(|(_, text)| text)));
    for (path, text) in files {
        create(&folder.join(path), |draft| Ok(fs::write(draft, text)?))?;
    }
    Ok(folder)
}

/// Has `write` make a file that is missing. Parallel builds see the whole file or none.
pub(super) fn create(path: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    let folder = path.parent().context("a file has a folder")?;
    let drafts = fs::create_dir_all(folder).and_then(|()| tempfile::tempdir_in(folder));
    let drafts = drafts.with_context(|| {
        format!("cannot write to {}; set XDG_CACHE_HOME to another folder", folder.display())
    })?;
    let draft = drafts.path().join("draft");
    write(&draft)?;
    Ok(fs::rename(draft, path)?)
}

pub(super) fn fingerprint(parts: impl Iterator<Item = impl AsRef<[u8]>>) -> String {
    let hash = parts.fold(Sha256::new(), Digest::chain_update).finalize();
    hex(&hash[..8])
}
