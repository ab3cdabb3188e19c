//! What is known of the traced program's source files. Their text is never kept.

use std::collections::{BTreeMap, BTreeSet};

/// A file's SHA-256.
pub type FileHash = [u8; 32];

/// Facts about source files, each under its path as the points name it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// Of each file when it was recorded. Several mean that the runs are of different versions.
    pub hashes: BTreeMap<String, BTreeSet<FileHash>>,
}

impl Program {
    pub fn add_hash(&mut self, path: &str, hash: FileHash) {
        self.hashes.entry(path.into()).or_default().insert(hash);
    }

    /// Adds what another trace knows.
    pub fn merge(&mut self, other: Self) {
        for (path, hashes) in other.hashes {
            self.hashes.entry(path).or_default().extend(hashes);
        }
    }
}
