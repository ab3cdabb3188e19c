//! The program's source with its suspect lines marked. The text is passed in, and never kept.

use serde::Serialize;
use ts_rs::TS;

use super::{Analysis, Result};
use crate::trace::Location;

/// Shading more points than these would tint the whole file.
const SHADED_POINTS: usize = 10;

/// A stretch of a source file.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct Listing {
    pub lines: Vec<ListedLine>,
}

/// One line of source.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct ListedLine {
    pub number: u32,
    pub text: String,
    /// It is in the place that was asked for.
    pub wanted: bool,
    /// The rank of the best suspect on it, if that is among the first few.
    pub rank: Option<usize>,
    /// That suspect's score as a share of the best, or 0.
    pub heat: f64,
}

impl Analysis<'_> {
    /// The lines of `source` at `place`, and `context` more on either side.
    pub fn listing(&self, place: &Location, source: &[u8], context: u32) -> Result<Listing> {
        let points = self.suspect_report("", 0, Some(SHADED_POINTS))?.points;
        let holds = |at: &Location, number| {
            at.file == place.file && (at.line..=at.last_line).contains(&number)
        };
        let shown = place.line.saturating_sub(context)..=place.last_line.saturating_add(context);
        let text = String::from_utf8_lossy(source);
        let lines = (1..).zip(text.lines()).filter(|(number, _)| shown.contains(number));
        let lines = lines.map(|(number, text)| {
            let mut suspects = points.iter().filter(|point| point.score > 0.0);
            let best =
                suspects.find(|point| point.location.as_ref().is_some_and(|at| holds(at, number)));
            ListedLine {
                number,
                text: text.into(),
                wanted: holds(place, number),
                rank: best.map(|point| point.rank),
                heat: best.map_or(0.0, |point| point.score / points[0].score),
            }
        });
        Ok(Listing { lines: lines.collect() })
    }
}

/// Which of `paths` is the `file` that a trace names: the one that shares most of its end, and of
/// those the shortest. Traces are often recorded in another folder than the source is in now.
pub fn matching_path(file: &str, paths: &[String]) -> Option<usize> {
    let parts = |path| str::rsplit(path, ['/', '\\']);
    let shared =
        |path| parts(path).zip(parts(file)).take_while(|(one, other)| one == other).count();
    let candidates = paths.iter().enumerate().filter(|(_, path)| shared(path) > 0);
    let best = candidates.min_by_key(|(_, path)| (std::cmp::Reverse(shared(path)), path.len()));
    best.map(|(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_that_shares_most_of_its_end_is_taken() {
        let paths = ["p/vendor/x/src/util.c", "p/lib/util.c", "p/src/util.c", "p/myutil.c"]
            .map(String::from);
        assert_eq!(matching_path("src/util.c", &paths), Some(2));
        assert_eq!(matching_path("C:\\ci\\lib\\util.c", &paths), Some(1));
        assert_eq!(matching_path("main.c", &paths), None);
    }
}
