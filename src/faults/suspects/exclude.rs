//! Keeps test and library code out of the ranking.
//!
//! A failing test's own function runs in that test alone, so it would top every ranking.

use std::collections::BTreeMap;

use super::profile::Profile;
use super::steps::{Pattern, Step};
use super::{Case, SuspectSettings, SuspectsError};
use crate::trace::{Location, Name, Names};

pub const MOST_PATTERNS: usize = 200;
const LONGEST_PATTERN: usize = 500;

/// Only conventions that product code hardly ever follows: `*_test`, for one, is a common name for
/// a function that tests a condition.
const DEFAULTS: &[&str] = &[
    "test_*",
    "Test*.test*",
    "*Test.test*",
    "*Tests.test*",
    "*.test_*",
    "*_Test::TestBody*",
    "*::tests::*",
    "tests/*",
    "test/*",
    "*_test.c",
    "*_test.cc",
    "*_test.cpp",
    "*_test.go",
    "*_test.py",
    "*.test.[jt]s",
    "*.spec.[jt]s",
    "conftest.py",
    "site-packages/*",
    "dist-packages/*",
    "lib/python3*/*",
    "<frozen *",
    "builtins.*",
    "node_modules/*",
    ".cargo/registry/*",
    "/rustc/*",
    "/usr/include/*",
    "/usr/lib/*",
    "std::*",
    "__gnu_cxx::*",
    "linux:*",
];

/// A pattern in which `*` stands for any text and `?` for any character.
struct Wildcard {
    text: String,
    glob: glob::Pattern,
}

impl Wildcard {
    fn new(text: &str) -> Result<Self, SuspectsError> {
        let refuse = |reason: &str| SuspectsError::BadPattern {
            pattern: text.chars().take(LONGEST_PATTERN).collect(),
            reason: reason.into(),
        };
        if text.len() > LONGEST_PATTERN {
            return Err(refuse(&format!("it is longer than {LONGEST_PATTERN} bytes")));
        }
        let mut plain: Vec<char> = text.trim().replace('\\', "/").chars().collect();
        // One star already crosses folders, so two mean the same.
        plain.dedup_by(|a, b| (*a, *b) == ('*', '*'));
        let mut plain = String::from_iter(plain);
        if plain.ends_with('/') {
            plain.push('*');
        }
        let glob = glob::Pattern::new(&plain).map_err(|error| refuse(error.msg))?;
        Ok(Self { text: text.into(), glob })
    }
}

/// The checked patterns of the settings.
pub struct Patterns {
    given: Vec<Wildcard>,
    defaults: Vec<Wildcard>,
}

/// What the patterns came to on one trace.
#[derive(Clone, Debug, Default)]
pub struct Excluded {
    /// In order.
    pub functions: Vec<Name>,
    pub points: Vec<Name>,
    /// The user's patterns that matched nothing.
    pub unmatched: Vec<String>,
}

impl Excluded {
    pub fn function(&self, name: Name) -> bool {
        self.functions.binary_search(&name).is_ok()
    }

    /// Whether the pattern begins in excluded code.
    pub fn hides(&self, pattern: &Pattern) -> bool {
        pattern.owner.is_some_and(|owner| self.function(owner))
            || matches!(pattern.steps(), [Step::Point(point), ..] if self.points.binary_search(point).is_ok())
    }
}

impl Patterns {
    pub fn new(settings: &SuspectSettings) -> Result<Self, SuspectsError> {
        if settings.exclude.len() > MOST_PATTERNS {
            return Err(SuspectsError::TooManyPatterns(settings.exclude.len()));
        }
        let defaults = if settings.default_excludes { DEFAULTS } else { &[] };
        Ok(Self {
            given: settings
                .exclude
                .iter()
                .map(|text| Wildcard::new(text))
                .collect::<Result<_, _>>()?,
            defaults: defaults.iter().map(|text| Wildcard::new(text)).collect::<Result<_, _>>()?,
        })
    }

    pub fn apply(&self, names: &Names, profile: &Profile, _failing: &[Case]) -> Excluded {
        let mut functions = BTreeMap::new();
        for pattern in &profile.patterns {
            if let (Some(owner), [step]) = (pattern.owner, pattern.steps()) {
                let texts = functions.entry(owner).or_insert_with(|| vec![names[owner].to_owned()]);
                if let Step::Point(point) = step {
                    texts.extend(Location::of_point(&names[*point]).map(|at| at.file));
                }
            }
        }
        let matches = |wildcard: &Wildcard, texts: &[String]| {
            texts.iter().any(|text| wildcard.glob.matches(text))
        };
        let unmatched = (self.given.iter())
            .filter(|wildcard| !functions.values().any(|texts| matches(wildcard, texts)))
            .map(|wildcard| wildcard.text.clone())
            .collect();
        functions
            .retain(|_, texts| self.given.iter().chain(&self.defaults).any(|w| matches(w, texts)));
        Excluded { functions: functions.into_keys().collect(), points: Vec::new(), unmatched }
    }
}
