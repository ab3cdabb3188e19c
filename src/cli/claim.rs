//! The sole right to write a file, so that two commands never save over each other's work.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use same_file::Handle;

/// A lock on a hidden file beside the claimed one, which is itself replaced whenever it is saved.
/// The system lifts the lock however the process ends.
pub struct Claim {
    path: PathBuf,
    _locked: Handle,
}

impl Claim {
    pub fn new(claimed: &Path) -> Result<Self> {
        let name = claimed.file_name().context("it is not a file's name")?;
        let path = claimed.with_file_name(format!(".{}.lock", name.display()));
        loop {
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            // Any other error is from a file system without locks, which must still be usable.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                bail!("another tracesift is saving to it; let that end, or choose another name");
            }
            // The last holder may have removed the file between its opening and its locking.
            let locked = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|there| there == locked) {
                return Ok(Self { path, _locked: locked });
            }
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
