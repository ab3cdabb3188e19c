//! What is known of the traced program's source files. Their text is never kept.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Location, Name};

/// A file's SHA-256.
pub type FileHash = [u8; 32];

/// Facts about the source. Paths are as the points name them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// Of each file when it was recorded. Several mean that the runs are of different versions.
    pub hashes: BTreeMap<String, BTreeSet<FileHash>>,
    /// For the points that failing runs reach, where their source was read.
    pub statements: BTreeMap<Name, Statement>,
    pub constants: Vec<Constant>,
    /// The points whose lines the user's diff changes.
    pub changed: BTreeSet<Name>,
}

/// What the ranking needs to know of the source at a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement {
    /// The lines of the whole statements that the point touches.
    pub line: u32,
    pub last_line: u32,
    pub kind: StatementKind,
    /// On the point's own lines.
    pub tokens: u16,
    /// The weight of the words that it shares with the failing tests' names, in steps.
    pub shared_with_names: u8,
}

impl Statement {
    const STEPS: f64 = 50.0;

    /// A weight as it is kept: in whole steps, which a bundle stores exactly.
    pub fn steps(weight: f64) -> u8 {
        (weight * Self::STEPS).round() as u8
    }

    pub fn weight(steps: u8) -> f64 {
        f64::from(steps) / Self::STEPS
    }
}

/// Bundles store the place of each in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StatementKind {
    Other,
    /// It raises, throws or asserts.
    Raise,
    /// There is only a function's head or a brace.
    Nothing,
    /// Its file says that a tool wrote it.
    Generated,
}

/// A table, pattern or number that is defined outside every function, and so is in no trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    pub name: String,
    pub location: Location,
    pub tokens: u16,
    /// The points whose statements name it.
    pub readers: Vec<Name>,
    pub changed: bool,
}

impl Program {
    pub fn add_hash(&mut self, path: &str, hash: FileHash) {
        self.hashes.entry(path.into()).or_default().insert(hash);
    }

    /// Adds what another trace knows. `renamed` gives each of its names in this one.
    pub fn merge(&mut self, other: Self, renamed: impl Fn(Name) -> Name) {
        self.statements.extend(other.statements.into_iter().map(|(at, it)| (renamed(at), it)));
        self.changed.extend(other.changed.into_iter().map(&renamed));
        for mut constant in other.constants {
            constant.readers.iter_mut().for_each(|reader| *reader = renamed(*reader));
            match self.constants.iter_mut().find(|known| known.location == constant.location) {
                Some(known) => known.readers.append(&mut constant.readers),
                None => self.constants.push(constant),
            }
        }
        for (path, hashes) in other.hashes {
            self.hashes.entry(path).or_default().extend(hashes);
        }
    }
}
