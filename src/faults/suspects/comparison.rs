//! One failing run beside its nearest passing run, opened where they part.

use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;
use similar::{Algorithm, DiffTag};
use ts_rs::TS;

use super::{SuspectId, Suspects, SuspectsError};
use crate::trace::{Event, Events, Location, Trace};

/// The most events of each run that are aligned.
const STRETCH: usize = 20_000;

/// A window on two aligned runs.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct Comparison {
    pub failing_run: String,
    pub passing_run: String,
    /// The thread that is shown, where the runs have threads.
    pub thread: Option<String>,
    /// Where the runs part, in a sentence, and whether only a stretch of them is aligned.
    pub summary: String,
    /// The row at which they part, if they differ.
    pub parting: Option<usize>,
    /// The number of the first of `rows`, from 0, among `row_count` in all.
    pub offset: usize,
    pub row_count: usize,
    pub rows: Vec<ComparisonRow>,
}

/// An event of either run or of both.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct ComparisonRow {
    pub failing: Option<ComparisonCell>,
    pub passing: Option<ComparisonCell>,
    /// Both runs do the same here.
    pub same: bool,
}

/// One event.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct ComparisonCell {
    pub step: ComparisonStep,
    /// Empty for a gap, a reboot and a line end.
    pub name: String,
    /// The number of frames around it.
    pub depth: usize,
    /// Its place among its thread's events, from 1.
    pub number: usize,
    pub location: Option<Location>,
    /// It is the suspect itself: the point, or the function's entry or exit.
    pub suspect: bool,
}

/// The kind of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum ComparisonStep {
    Enter,
    Exit,
    Point,
    Gap,
    Reboot,
    LineEnd,
}

impl Suspects {
    /// At most `limit` aligned rows from `offset` or, with none, around the parting.
    pub fn comparison(
        &self,
        trace: &Trace,
        suspect: &SuspectId,
        group: Option<usize>,
        offset: Option<usize>,
        limit: usize,
    ) -> Result<Comparison, SuspectsError> {
        let contrast = self.contrast(group)?;
        let ranked = contrast.reached(trace, suspect)?;
        let shows = |case: &&super::Case| self.profile.count(case.row, ranked.clue.pattern) > 0;
        let failing = contrast.failing.iter().find(shows).unwrap_or(&contrast.failing[0]);
        let own: foldhash::HashSet<_> = self.profile.row(failing.row).map(|(id, _)| id).collect();
        let distance = |case: &&super::Case| {
            self.profile
                .row(case.row)
                .map(|(id, _)| if own.contains(&id) { -1 } else { 1 })
                .sum::<i64>()
        };
        let passing = self.passing.iter().min_by_key(distance).unwrap_or(&self.passing[0]);
        let runs = [failing, passing].map(|case| &trace.runs[case.run]);
        let [left, right] = runs.map(|run| stretch(trace.events(run)));
        let mut rows = Vec::new();
        for op in similar::capture_diff_slices(Algorithm::Myers, &left, &right) {
            let (tag, old, new) = op.as_tag_tuple();
            rows.extend(old.zip_longest(new).map(|pair| (tag == DiffTag::Equal, pair)));
        }
        let parting = rows.iter().position(|row| !row.0);
        let offset =
            offset.unwrap_or(parting.unwrap_or(0).saturating_sub(limit / 3)).min(rows.len());
        let cell = |side: &[(Event, usize)], at: usize| {
            let (event, depth) = side[at];
            let name = event.name().map_or("", |name| &trace.names[name]);
            let step = match event {
                Event::Enter(_) => ComparisonStep::Enter,
                Event::Exit(_) => ComparisonStep::Exit,
                Event::Point(_) | Event::Thread(_) => ComparisonStep::Point,
                Event::Gap => ComparisonStep::Gap,
                Event::Reboot => ComparisonStep::Reboot,
                Event::LineEnd => ComparisonStep::LineEnd,
            };
            let (location, suspect) = (Location::of_point(name), event.name() == Some(ranked.name));
            ComparisonCell { step, name: name.into(), depth, number: at + 1, location, suspect }
        };
        let row = |(same, pair): &(bool, EitherOrBoth<usize>)| ComparisonRow {
            failing: pair.left().map(|at| cell(&left, at)),
            passing: pair.right().map(|at| cell(&right, at)),
            same: *same,
        };
        Ok(Comparison {
            failing_run: runs[0].name.clone(),
            passing_run: runs[1].name.clone(),
            thread: None,
            summary: format!(
                "`{}` is the passing run nearest to `{}`.",
                runs[1].name, runs[0].name
            ),
            parting,
            offset,
            row_count: rows.len(),
            rows: rows[offset..].iter().take(limit).map(row).collect(),
        })
    }
}

fn stretch(events: &Events) -> Vec<(Event, usize)> {
    let mut depth = 0_usize;
    let place = |event| {
        depth = depth.saturating_sub(usize::from(matches!(event, Event::Exit(_))));
        let placed = (event, depth);
        depth += usize::from(matches!(event, Event::Enter(_)));
        placed
    };
    events.iter().take(STRETCH).map(place).collect()
}
