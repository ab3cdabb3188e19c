//! Pairs the names in a table of outcomes with runs, whose names are often paths.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;

use super::Outcomes;
use crate::trace::{Label, Run};

const EXTENSIONS: &[&str] = &["gz", "zst", "json", "trace", "txt", "log", "seq", "bin", "out"];

pub fn without_extensions(mut name: &str) -> &str {
    while let Some((stem, extension)) = name.rsplit_once('.')
        && EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
    {
        name = stem;
    }
    name
}

/// The name as it is, then in a plain form with ever fewer folders or scopes before it. A test's
/// name loses its punctuation when it becomes a file's, so the plain form has none.
fn keys(name: &str) -> Vec<String> {
    /// More than any real path has, and a bound on the work.
    const MOST_PARTS: usize = 16;
    let path = without_extensions(name).replace(".py::", "/").replace("::", "/").to_lowercase();
    let plain = |part: &str| {
        part.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).join("_")
    };
    let parts = path.rsplitn(MOST_PARTS, ['/', '\\']).map(plain).filter(|part| !part.is_empty());
    let parts = parts.collect_vec();
    let tails = (1..=parts.len()).rev().map(|count| parts[..count].iter().rev().join("_"));
    [format!("={name}")].into_iter().chain(tails).collect()
}

/// How many of [`keys`] stand for the whole name.
const WHOLE_KEYS: usize = 2;

#[derive(Default)]
pub struct Found<'a> {
    /// By the run's index.
    pub labels: Vec<(usize, Label)>,
    /// Runs that match both a pass and a failure.
    pub ambiguous: Vec<usize>,
    pub unused: Vec<&'a str>,
}

/// Matches by the column that names the most runs.
pub fn best<'a>(runs: &[Run], outcomes: &'a Outcomes) -> Found<'a> {
    let runs = runs.iter().map(|run| keys(&run.name)).collect_vec();
    let found = outcomes.columns.iter().map(|names| pair(&runs, names, outcomes));
    found.min_by_key(|found| Reverse(found.labels.len())).unwrap_or_default()
}

/// The rows that have one key.
#[derive(Default)]
struct Rows {
    rows: Vec<usize>,
    passes: bool,
    fails: bool,
}

fn pair<'a>(runs: &[Vec<String>], names: &'a [String], outcomes: &Outcomes) -> Found<'a> {
    let (mut whole, mut partial) = (HashMap::<String, Rows>::default(), HashMap::default());
    for (row, name) in names.iter().enumerate() {
        for (at, key) in keys(name).into_iter().enumerate() {
            let index =
                if at < WHOLE_KEYS || outcomes.qualified { &mut whole } else { &mut partial };
            let rows = index.entry(key).or_default();
            rows.rows.push(row);
            rows.passes |= outcomes.labels[row] == Label::Pass;
            rows.fails |= outcomes.labels[row] == Label::Fail;
        }
    }
    let (mut found, mut used) = (Found::default(), vec![false; names.len()]);
    for (run, keys) in runs.iter().enumerate() {
        // One of the two names must be whole, or `a/t1` would match `b/t1`.
        let rows = match keys.iter().find(|key| whole.contains_key(*key)) {
            Some(key) => whole.get_mut(key),
            None => keys.get(WHOLE_KEYS - 1).and_then(|key| partial.get_mut(key)),
        };
        let Some(rows) = rows else { continue };
        rows.rows.drain(..).for_each(|row| used[row] = true);
        match (rows.passes, rows.fails) {
            (true, true) => found.ambiguous.push(run),
            (passes, _) => found.labels.push((run, if passes { Label::Pass } else { Label::Fail })),
        }
    }
    found.unused = names.iter().zip(used).filter(|(_, used)| !used).map(|it| &**it.0).collect();
    found
}
