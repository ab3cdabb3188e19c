//! Scores functions and points from the clues at their sites. `docs/suspects.md` has the measurements
//! behind the constants.

use foldhash::HashMap;

use super::SuspectKind;
use super::clues::{Bound, Clue, Clues, Tally};
use super::exclude::Excluded;
use super::profile::Profile;
use super::sites::{self, Body, Evidence, Site};
use super::steps::Step;
use crate::trace::{Location, Name, Names};

/// Almost any pattern is too rare in some failing run, so that clue counts half.
const SELDOM_WEIGHT: f64 = 0.5;
/// Keeps a site with no evidence, but which failing runs reach, above those that they do not.
const LEAST_EVIDENCE: f64 = 1e-6;
/// Conditions are where code goes wrong most often.
const BRANCH_FACTOR: f64 = 1.1;
/// Code that runs many times in a run has had many more chances to fail a passing one.
const COUNT_POWER: f64 = -0.05;
/// What a function that every passing run enters loses.
const WELL_TESTED: f64 = 0.1;
/// A function's score is this norm of its sites' scores: near their maximum, but each further site
/// that could hold the fault adds to it.
const NORM: f64 = 6.0;
/// Only so many sites count, so that size at most doubles a score and never outweighs evidence.
const MOST_SITES: usize = 64;
/// What is left to a block that is not the first suspect of its line.
const SAME_LINE_FACTOR: f64 = 0.5;
/// Small, so that the larger group's leader comes first and the next group's right after it.
const GROUP_SIZE_POWER: f64 = 0.01;

/// One function or point in a ranking.
#[derive(Clone, Debug)]
pub struct Ranked {
    pub name: Name,
    pub score: f64,
    /// The runs that reach it.
    pub reach: Tally,
    pub clue: Clue,
    /// The clue is about how the function is called, so its pattern is the caller's.
    pub clue_is_callers: bool,
    /// The point that it is, or that its clue is about.
    pub point: Option<Name>,
    /// The group of failing runs that the score and clue are from, if not from the ranking's own.
    pub group: Option<usize>,
}

/// Functions and points, best first.
#[derive(Clone, Debug)]
pub struct Ranking {
    functions: Vec<Ranked>,
    points: Vec<Ranked>,
    all: Tally,
    /// Some clue holds more often in failing runs. If none does, all scores are 0.
    pub can_tell: bool,
}

impl Ranking {
    pub fn new(names: &Names, profile: &Profile, excluded: &Excluded, clues: &Clues) -> Self {
        let all = clues.all;
        let can_tell = clues
            .outside(profile, excluded)
            .flat_map(|(_, its)| [its.occurs, its.often, its.seldom])
            .any(|clue| clue.tally.leans_to_failing(all));
        let (mut functions, mut points) = (Vec::new(), Vec::new());
        for (owner, body) in sites::gather(profile, excluded, clues) {
            let Some(start) = body.sites.get(&Step::Start) else { continue };
            let scores = site_scores(&body, start, all);
            for ((step, site), &score) in body.sites.iter().zip(&scores) {
                if let Step::Point(name) = *step {
                    points.push(Ranked::new(name, score, site, site.evidence.clue, Some(name)));
                }
            }
            if let Some(name) = owner {
                functions.push(function(name, &body, start, scores, profile));
            }
        }
        one_place_a_line(names, &mut points);
        let [functions, points] = [functions, points].map(|mut ranked| {
            ranked.sort_by(|a, b| {
                b.score.total_cmp(&a.score).then_with(|| names[a.name].cmp(&names[b.name]))
            });
            // A point that lies in several functions keeps its best place.
            let mut is_listed = vec![false; names.len()];
            ranked.retain(|ranked| !std::mem::replace(&mut is_listed[ranked.name.index()], true));
            let top = ranked.first().map_or(1.0, |first| first.score.max(1.0));
            for ranked in &mut ranked {
                ranked.score = if can_tell { ranked.score / top } else { 0.0 };
            }
            ranked
        });
        Self { functions, points, all, can_tell }
    }

    pub fn of(&self, kind: SuspectKind) -> &[Ranked] {
        match kind {
            SuspectKind::Function => &self.functions,
            SuspectKind::Point => &self.points,
        }
    }

    /// With several bugs, only innocent code is reached by every failing run. So each suspect takes
    /// its best score in any group, as a share of that group's first.
    pub fn led_by<'a>(mut self, groups: impl Iterator<Item = &'a Self> + Clone) -> Self {
        for (kind, own) in
            [(SuspectKind::Function, &mut self.functions), (SuspectKind::Point, &mut self.points)]
        {
            let mut best: HashMap<Name, Ranked> = HashMap::default();
            for (index, group) in groups.clone().enumerate() {
                let ranking = group.of(kind);
                let weight = libm::pow(group.all.recall(self.all), GROUP_SIZE_POWER);
                for ranked in ranking.iter().filter(|ranked| ranked.score > 0.0) {
                    let score = ranked.score / ranking[0].score * weight;
                    if best.get(&ranked.name).is_none_or(|best| score > best.score) {
                        best.insert(
                            ranked.name,
                            Ranked { score, group: Some(index), ..ranked.clone() },
                        );
                    }
                }
            }
            for ranked in own.iter_mut() {
                if let Some(best) = best.remove(&ranked.name) {
                    *ranked = Ranked { reach: ranked.reach, ..best };
                }
            }
            own.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.group.cmp(&b.group)));
        }
        self
    }
}

impl Ranked {
    fn new(name: Name, score: f64, site: &Site, clue: Clue, point: Option<Name>) -> Self {
        Self { name, score, reach: site.reach, clue, clue_is_callers: false, point, group: None }
    }
}

/// The score of each of the body's sites, in order.
fn site_scores(body: &Body, start: &Site, all: Tally) -> Vec<f64> {
    let best = |strength: fn(&Site) -> f64| {
        body.sites.values().map(|site| strength(site) * site.reached).fold(0.0, f64::max)
    };
    // Where callers are excluded, that the function ran is all that is known of the way in.
    let way_in = body.way_in.map_or(start.ran, |way_in| way_in.clue.tally.strength(all));
    let shared =
        best(|site| site.path) + SELDOM_WEIGHT * best(|site| site.seldom) + way_in * start.reached;
    let tested = 1.0 - WELL_TESTED * f64::from(start.reach.passing) / f64::from(all.passing);
    let score = |site: &Site| {
        let evidence = (site.ran + site.branch + site.often + shared) / (5.0 + SELDOM_WEIGHT);
        let branches = if site.exits > 1 { BRANCH_FACTOR } else { 1.0 };
        let prior = branches * libm::pow(site.mean_count, COUNT_POWER) * tested;
        (evidence + LEAST_EVIDENCE) * site.reached * prior
    };
    body.sites.values().map(score).collect()
}

fn function(
    name: Name,
    body: &Body,
    start: &Site,
    mut scores: Vec<f64>,
    profile: &Profile,
) -> Ranked {
    scores.sort_unstable_by(f64::total_cmp);
    let sum: f64 = scores.iter().rev().take(MOST_SITES).map(|&score| libm::pow(score, NORM)).sum();
    let score = libm::pow(sum, 1.0 / NORM);

    let inside = body.sites.values().map(|site| site.evidence).chain(body.other);
    let own = inside.fold(start.evidence, Evidence::or);
    if let Some(way_in) = body.way_in.filter(|way_in| way_in.merit > own.merit) {
        return Ranked {
            clue_is_callers: true,
            ..Ranked::new(name, score, start, way_in.clue, None)
        };
    }
    let pattern = profile.patterns[own.clue.pattern];
    let seen = if let Bound::AtLeast(_) = own.clue.bound { pattern } else { pattern.premise() };
    Ranked::new(name, score, start, own.clue, seen.choice().point())
}

/// People read a line at a time, so the lesser blocks of a line make way for other lines.
fn one_place_a_line(names: &Names, points: &mut [Ranked]) {
    let line = |point: &Ranked| Location::of_point(&names[point.name]).map(|at| (at.file, at.line));
    let lines: Vec<_> = points.iter().map(line).collect();
    let mut best: HashMap<_, f64> = HashMap::default();
    for (line, point) in lines.iter().zip(&*points) {
        let best = best.entry(line).or_default();
        *best = best.max(point.score);
    }
    for (line, point) in lines.iter().zip(points) {
        if line.is_some() && point.score < best[line] {
            point.score *= SAME_LINE_FACTOR;
        }
    }
}
