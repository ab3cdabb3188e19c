//! How grave a line says that it is.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A line's level. The order of these is part of the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
    Fatal,
}

impl Level {
    /// The level that a word or a letter names, in any letter case.
    pub fn parse(word: &[u8]) -> Option<Self> {
        let mut lower = [0; "information".len()];
        let lower = lower.get_mut(..word.len())?;
        lower.copy_from_slice(word);
        lower.make_ascii_lowercase();
        Some(match &*lower {
            b"d" | b"v" | b"vv" | b"t" | b"dbg" | b"debg" | b"dbug" | b"debug" | b"vrb"
            | b"verb" | b"verbose" | b"trc" | b"trace" | b"fine" => Self::Debug,
            b"i" | b"n" | b"c" | b"inf" | b"info" | b"information" | b"notice" | b"pri" => {
                Self::Info
            }
            b"w" | b"wrn" | b"warn" | b"warning" => Self::Warning,
            b"e" | b"err" | b"erro" | b"error" | b"severe" | b"crit" | b"critical" | b"alert" => {
                Self::Error
            }
            b"f" | b"fatal" | b"emerg" | b"panic" => Self::Fatal,
            _ => return None,
        })
    }

    /// By its number in syslog, the journal and the kernel.
    pub fn of_priority(priority: u64) -> Self {
        match priority % 8 {
            0 => Self::Fatal,
            1..=3 => Self::Error,
            4 => Self::Warning,
            5 | 6 => Self::Info,
            _ => Self::Debug,
        }
    }
}
