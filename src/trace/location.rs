//! The place in the program's source that a point's name gives.

use serde::Serialize;
use ts_rs::TS;

/// A range of lines in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(export)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub last_line: u32,
}

impl Location {
    /// Reads `calc.c:12` or `calc.c:12-14`. A `#2` after either tells two blocks on one line apart.
    pub fn of_point(name: &str) -> Option<Self> {
        Self::parse(name).filter(|at| at.file.contains('.'))
    }

    /// Profilers name a function `parse (src/calc.py:12)`.
    pub fn of_function(name: &str) -> Option<Self> {
        Self::of_point(name.strip_suffix(')')?.rsplit_once(" (")?.1)
    }

    /// Like [`Self::of_point`], for text that is known to be a place, whose file needs no extension.
    pub fn parse(text: &str) -> Option<Self> {
        let (file, lines) = text.rsplit_once(':')?;
        let lines = lines.split_once('#').map_or(lines, |(lines, _)| lines);
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        let (line, last_line) = (first.parse().ok()?, last.parse().ok()?);
        (!file.is_empty() && line <= last_line).then(|| Self { file: file.into(), line, last_line })
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)?;
        if self.last_line > self.line { write!(out, "-{}", self.last_line) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_with_a_file_and_line_have_a_location() {
        let lines = |name| Location::of_point(name).map(|at| (at.file, at.line, at.last_line));
        assert_eq!(lines("calc.c:12"), Some(("calc.c".into(), 12, 12)));
        assert_eq!(lines("C:\\src\\calc.c:12-14#2"), Some(("C:\\src\\calc.c".into(), 12, 14)));
        assert_eq!(lines("state:2"), None);
        assert_eq!(lines("7"), None);
    }
}
