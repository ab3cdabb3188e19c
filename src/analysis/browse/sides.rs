//! A good boot beside a bad one, aligned by template.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;
use similar::algorithms::{Capture, Replace, myers};
use ts_rs::TS;

use super::Browser;
use super::lines::boot_text;
use crate::log::{Cause, Look};
use crate::trace::Log;
use crate::verdicts::Spot;
use crate::words::{counted, number, printable, shortened};

/// Aligning takes the product of two lengths.
const MOST_ALIGNED: usize = 1500;
/// Of a longer boot, only so many lines of each template are aligned.
const FIRST_OF_EACH: usize = 3;
const MOST_BOOTS: usize = 200;
const LONGEST_LINE: usize = 300;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export, rename = "LogSides")]
pub struct Sides {
    /// What can be compared, each with its title and first line.
    pub boots: Vec<(String, Spot)>,
    /// The places of the bad and of the good one among those.
    pub chosen: [usize; 2],
    pub rows: Vec<Pair>,
    /// The first of the rows at which they part.
    pub parting: Option<usize>,
    /// What was left out.
    pub note: Option<String>,
}

/// A line of each side, bad first. A side is empty where only the other has the template.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export, rename = "LinePair")]
pub struct Pair {
    pub lines: [Option<(Spot, String)>; 2],
    pub is_alike: bool,
}

/// What one node printed from a start to the next.
struct Life<'a> {
    log: Log<'a>,
    node: u32,
    rows: Range<usize>,
    title: String,
}

impl Life<'_> {
    fn spot(&self, row: usize) -> Spot {
        Spot { run: self.log.run_index, line: self.log.table.line(row).into() }
    }

    fn holds(&self, (log, row): (Log, usize)) -> bool {
        log.index == self.log.index && self.rows.contains(&row) && log.table.node(row) == self.node
    }
}

impl<'a> Browser<'a> {
    /// The boots that hold these two lines, bad first. By default the bad one holds the selected
    /// line, and the good one is the longest of a baseline, or else of the rest. None if there are
    /// not two.
    pub fn sides(&self, lines: Option<[Spot; 2]>) -> Option<Sides> {
        let lives = self.trace.logs().flat_map(|log| self.lives(log)).collect_vec();
        let holding = |spot: Option<Spot>| {
            let log = self.trace.logs().find(|log| Some(log.run_index) == spot.map(|it| it.run))?;
            let row = log.table.row_at(spot?.line.try_into().ok()?);
            lives.iter().position(|life| life.holds((log, row)))
        };
        let bad = holding(lines.map(|it| it[0]).or(self.analysis.state.selection.line))
            .or_else(|| lives.iter().rposition(|life| !life.log.run.baseline))?;
        let worth = |&at: &usize| {
            let is_same_node = lives[at].node == lives[bad].node;
            (lives[at].log.run.baseline, is_same_node, lives[at].rows.len())
        };
        let good = holding(lines.map(|it| it[1]))
            .or_else(|| (0..lives.len()).filter(|&at| at != bad).max_by_key(worth))?;

        let both = [&lives[bad], &lives[good]];
        let mut rows = both.map(|life| self.messages_of(life).collect_vec());
        let is_long = rows.iter().any(|rows| rows.len() > MOST_ALIGNED);
        for rows in rows.iter_mut().filter(|_| is_long) {
            let mut seen = HashMap::default();
            rows.retain(|it| {
                *seen.entry(it.1).and_modify(|it| *it += 1).or_insert(1) <= FIRST_OF_EACH
            });
            rows.truncate(MOST_ALIGNED);
        }
        let note = is_long.then(|| {
            let most = number(MOST_ALIGNED);
            format!("They are long, so only each template's first {FIRST_OF_EACH} lines are aligned, up to {most} lines.")
        });
        let (aligned, parting) =
            align(rows.each_ref().map(|all| all.iter().map(|it| it.1).collect()));
        let pair = |places: [Option<usize>; 2]| {
            let found = [0, 1].map(|side| places[side].map(|at| rows[side][at]));
            let lines = [0, 1].map(|side| {
                let spot = both[side].spot(found[side]?.0);
                let text = both[side].log.source.line_text(spot.line)?;
                Some((spot, printable(&shortened(&text, LONGEST_LINE)).into()))
            });
            Pair { lines, is_alike: found.map(|it| it.map(|it| it.1)).iter().all_equal() }
        };
        let listed = (0..lives.len()).filter(|&at| at < MOST_BOOTS || at == bad || at == good);
        let listed = listed.collect_vec();
        let boot = |&at: &usize| (lives[at].title.clone(), lives[at].spot(lives[at].rows.start));
        Some(Sides {
            boots: listed.iter().map(boot).collect(),
            chosen: [bad, good].map(|at| listed.partition_point(|&it| it < at)),
            rows: aligned.into_iter().map(pair).collect(),
            parting,
            note,
        })
    }

    fn lives(&self, log: Log<'a>) -> Vec<Life<'a>> {
        let boots = log.outline.boots.iter();
        let mut restarts = boots.filter(|it| it.is_restart && it.cause != Cause::Wake).peekable();
        let (mut lives, mut latest) = (Vec::<Life>::new(), vec![(0, 0); log.table.node_count()]);
        for row in 0..log.table.len() {
            let (node, restart) = (log.table.node(row), restarts.next_if(|boot| boot.row == row));
            let (count, at) = &mut latest[node as usize];
            if *count == 0 || restart.is_some() {
                (*count, *at) = (*count + 1, lives.len());
                let file = (self.trace.runs.len() > 1).then(|| self.file_name(log).into());
                let parts = [
                    log.run.baseline.then(|| "baseline".into()),
                    file,
                    log.table.node_name(node).map(crate::words::node),
                    Some(format!("boot {count}")),
                    restart.filter(|boot| boot.reason.is_some()).map(boot_text),
                ];
                let title = parts.into_iter().flatten().join(", ");
                lives.push(Life { log, node, rows: row..row, title });
            }
            lives[*at].rows.end = row + 1;
        }
        for life in lives.iter_mut().filter(|_| log.table.node_count() == 1) {
            life.title += &format!(" ({})", counted(life.rows.len(), "line"));
        }
        lives
    }

    /// Its rows with their templates. A dump is one row.
    fn messages_of(
        &self,
        &Life { log, node, ref rows, .. }: &Life,
    ) -> impl Iterator<Item = (usize, u32)> {
        let counts = move |&row: &usize| {
            log.table.node(row) == node
                && !matches!(log.table.look(row), Look::Loss | Look::Fragment | Look::Host)
                && log.outline.dump_of(row).is_none_or(|dump| dump.gist == row)
        };
        rows.clone().filter(counts).map(move |row| (row, self.template(log, row)))
    }
}

/// Pairs of places in the two lists, and the pair at which they part: the first with a template that
/// the other list lacks altogether, or else the first that differs.
fn align([bad, good]: [Vec<u32>; 2]) -> (Vec<[Option<usize>; 2]>, Option<usize>) {
    let mut hook = Replace::new(Capture::new());
    let Ok(()) = myers::diff(&mut hook, &bad, 0..bad.len(), &good, 0..good.len());
    let changes = hook.into_inner().into_ops();
    let pairs =
        changes.iter().flat_map(|change| change.old_range().zip_longest(change.new_range()));
    let pairs: Vec<[_; 2]> = pairs.map(EitherOrBoth::left_and_right).map(Into::into).collect();
    let [in_bad, in_good] = [&bad, &good].map(|all| all.iter().collect::<HashSet<_>>());
    let is_new = |[one, other]: &[Option<usize>; 2]| {
        one.is_some_and(|at| !in_good.contains(&bad[at]))
            || other.is_some_and(|at| !in_bad.contains(&good[at]))
    };
    let differs =
        |[one, other]: &[Option<usize>; 2]| one.map(|at| bad[at]) != other.map(|at| good[at]);
    let parting = pairs.iter().position(is_new).or_else(|| pairs.iter().position(differs));
    (pairs, parting)
}
