//! The ranking as people and scripts read it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::ranking::Ranked;
use super::{Contrast, SuspectKind, Suspects, SuspectsError, evidence, run_count};
use crate::trace::{Label, Location, Trace};

/// How many names a summary lists.
const LISTED: usize = 10;

/// Which part of the rankings to report. The default is all of it, for all failing runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(export)]
pub struct ReportQuery {
    /// An index into [`SuspectReport::groups`].
    pub group: Option<usize>,
    /// Keeps the suspects whose name or function holds this text, in any letter case.
    pub search: String,
    pub offset: usize,
    pub limit: Option<usize>,
    /// The runs stand for segments, of which the failing ones are confirmed bugs. The evidence says so.
    pub of_segments: bool,
}

/// Functions and points, best first.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct SuspectReport {
    pub functions: Vec<Suspect>,
    pub points: Vec<Suspect>,
    /// How many match the search, before the offset and limit.
    pub function_count: usize,
    pub point_count: usize,
    /// The runs that were compared.
    pub failing: u32,
    pub passing: u32,
    /// Where the runs cannot tell, and which run would help.
    pub advice: Vec<String>,
    /// What was left out as test or library code, in a sentence.
    pub excluded: Option<String>,
    /// The group that was asked for.
    pub group: Option<usize>,
    /// Empty unless the failing runs look like several bugs. The largest is first.
    pub groups: Vec<FailureGroup>,
}

/// One ranked function or point.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct Suspect {
    pub name: String,
    pub kind: SuspectKind,
    /// From 0 to 1. Equal scores are ties.
    pub score: f64,
    /// The first and last place, from 1, of the suspects with this score.
    pub rank: usize,
    pub last_rank: usize,
    /// A sentence with counts. Names stand between backticks.
    pub evidence: String,
    /// The function that a point lies in.
    pub function: Option<String>,
    /// A point's lines, or those of the point that a function's evidence is about.
    pub location: Option<Location>,
    /// The runs that reach it.
    pub failing: u32,
    pub passing: u32,
    /// In the ranking for all failing runs, the group that its score and evidence come from.
    pub group: Option<usize>,
}

/// Failing runs that behave alike.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct FailureGroup {
    pub failing: u32,
    /// The names of its first runs: all of them when the report has no limit.
    pub runs: Vec<String>,
    /// The head of its own ranking. [`ReportQuery::group`] gives the rest.
    pub functions: Vec<Suspect>,
    pub points: Vec<Suspect>,
}

impl Suspects {
    /// The part of the rankings that `query` asks for.
    pub fn report(
        &self,
        trace: &Trace,
        query: &ReportQuery,
    ) -> Result<SuspectReport, SuspectsError> {
        let contrast = self.contrast(query.group)?;
        let (functions, function_count) = self.page(trace, contrast, SuspectKind::Function, query);
        let (points, point_count) = self.page(trace, contrast, SuspectKind::Point, query);
        Ok(SuspectReport {
            functions,
            points,
            function_count,
            point_count,
            failing: run_count(&contrast.failing),
            passing: run_count(&self.passing),
            advice: self.advice(trace, contrast),
            excluded: self.excluded.sentence(&trace.names),
            group: query.group,
            groups: self.groups.iter().map(|group| self.group(trace, group, query.limit)).collect(),
        })
    }

    fn group(&self, trace: &Trace, group: &Contrast, limit: Option<usize>) -> FailureGroup {
        let head = ReportQuery { limit: Some(LISTED), ..ReportQuery::default() };
        let bodies = group.bodies(trace);
        let runs = super::labelled(trace, Label::Fail)
            .filter(|(_, run)| bodies.contains(&run.body))
            .take(limit.map_or(usize::MAX, |_| LISTED));
        FailureGroup {
            failing: run_count(&group.failing),
            runs: runs.map(|(_, run)| run.name.clone()).collect(),
            functions: self.page(trace, group, SuspectKind::Function, &head).0,
            points: self.page(trace, group, SuspectKind::Point, &head).0,
        }
    }

    /// The suspects on the page, and how many match the search.
    fn page(
        &self,
        trace: &Trace,
        contrast: &Contrast,
        kind: SuspectKind,
        query: &ReportQuery,
    ) -> (Vec<Suspect>, usize) {
        let compared: Vec<_> =
            self.groups.iter().map(|group| self.compared(&group.failing)).collect();
        let all = self.compared(&contrast.failing);
        let ranking = contrast.ranking.of(kind);
        let search = query.search.trim().to_lowercase();
        let owner = |ranked: &Ranked| {
            self.profile.patterns[ranked.clue.pattern].owner.filter(|_| kind == SuspectKind::Point)
        };
        let is_sought = |ranked: &&Ranked| {
            let mut names = owner(ranked).into_iter().chain([ranked.name]);
            search.is_empty()
                || names.any(|name| trace.names[name].to_lowercase().contains(&search))
        };
        let describe = |ranked: &Ranked| {
            let all = ranked.group.map_or(all, |group| compared[group]);
            Suspect {
                name: trace.names[ranked.name].into(),
                kind,
                score: ranked.score,
                rank: ranking.partition_point(|other| other.score > ranked.score) + 1,
                last_rank: ranking.partition_point(|other| other.score >= ranked.score),
                evidence: evidence::sentence(
                    &trace.names,
                    &self.profile,
                    &ranked.clue,
                    all,
                    ranked.group,
                    query.of_segments,
                ),
                function: owner(ranked).map(|owner| trace.names[owner].into()),
                location: ranked.point.and_then(|point| Location::of_point(&trace.names[point])),
                failing: ranked.reach.failing,
                passing: ranked.reach.passing,
                group: ranked.group,
            }
        };
        let found: Vec<_> = ranking.iter().filter(is_sought).collect();
        let page = found.iter().skip(query.offset).take(query.limit.unwrap_or(usize::MAX));
        (page.map(|ranked| describe(ranked)).collect(), found.len())
    }
}
