//! The folder of traces. Earlier ones go only when asked, and only once the new ones are complete.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::words::counted;

const SUFFIX: &str = ".trace.gz";

/// What to do about traces that are already there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Earlier {
    Refuse,
    Keep,
    Replace,
}

pub struct Folder {
    path: PathBuf,
    earlier: Earlier,
    staging: TempDir,
}

impl Folder {
    pub fn open(path: &Path, earlier: Earlier) -> Result<Self> {
        let cannot_write = || format!("cannot write to {}", path.display());
        fs::create_dir_all(path).with_context(cannot_write)?;
        let count = traces(path)?.len();
        ensure!(
            count == 0 || earlier != Earlier::Refuse,
            "{} already holds {}; add --overwrite or --append, or choose a folder with --output",
            path.display(),
            counted(count, "trace file")
        );
        let staging = TempDir::with_prefix_in(".recording-", path).with_context(cannot_write)?;
        Ok(Self { path: path.into(), earlier, staging })
    }

    /// Holds a trace back until [`Self::publish`]. Lower numbers get lower file names.
    pub fn stage(&self, number: usize, trace: &[u8]) -> Result<()> {
        let path = self.staging.path().join(format!("{number}{SUFFIX}"));
        fs::write(path, trace).with_context(|| format!("cannot write to {}", self.path.display()))
    }

    pub fn publish(self) -> Result<()> {
        if self.earlier == Earlier::Replace {
            traces(&self.path)?.iter().try_for_each(|(_, path)| fs::remove_file(path))?;
        }
        let last = traces(&self.path)?.last().map_or(0, |&(number, _)| number);
        for (number, (_, staged)) in (last + 1..).zip(traces(self.staging.path())?) {
            fs::rename(staged, self.path.join(format!("{number:05}{SUFFIX}")))?;
        }
        Ok(())
    }
}

/// The numbered traces of a folder, in order. Other files are the user's, and are never touched.
fn traces(folder: &Path) -> Result<Vec<(u64, PathBuf)>> {
    let mut traces = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(SUFFIX));
        let number = name.and_then(|name| name.parse::<u32>().ok());
        traces.extend(number.map(|number| (number.into(), path)));
    }
    traces.sort();
    Ok(traces)
}
