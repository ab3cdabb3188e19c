//! The exclusion patterns, and which of them match a name or a file.

use glob::Pattern;

use super::{SuspectSettings, SuspectsError};
use crate::trace::Location;
use crate::words::file_name;

pub const MOST_PATTERNS: usize = 200;
const LONGEST_PATTERN: usize = 300;

/// What a pattern is matched with.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    /// Every name and path, between slashes. The user's patterns have this target.
    Anything,
    /// Between slashes.
    Path,
    FileName,
    Function,
    /// The last part of the name of a function that no run enters twice. A test is one; a helper
    /// like `test_bit` seldom is.
    Test,
}

/// Conventions that product code hardly ever follows, the surest first. (A function `*_test` is not
/// one: that is a common name for one that tests a condition.)
const DEFAULTS: &[(Target, &str)] = &[
    (Target::Path, "//usr/include/* //usr/lib/* //usr/local/lib/* //rustc/* /<frozen* /node:*"),
    (Target::Function, "std::* <std::* __gnu_cxx::* builtins.* linux:[!:]*"),
    (Target::Function, "core::ops::* core::ptr::* core::fmt::* core::iter::* core::slice::*"),
    (Target::Function, "alloc::vec::* alloc::raw_vec::* alloc::string::* alloc::collections::*"),
    (
        Target::Function,
        "testing::* Catch::* doctest::* Unity[A-Z]* _pytest.* unittest.* org.junit.*",
    ),
    (Target::Function, "*::tests::* *_Test::*"),
    (Target::Test, "test_* test[A-Z]* setUp tearDown"),
    (Target::FileName, "test_* *_test.* *.test.* *.spec.* conftest.py unity.c"),
    (Target::Function, "tests.* test_*.* conftest.*"),
    (Target::Path, "*/site-packages/* */dist-packages/* */lib/python3* */node_modules/*"),
    (Target::Path, "*/.cargo/registry/* */third_party/* */_deps/*"),
    (Target::Path, "*/tests/* */test/* */__tests__/*"),
];

/// The checked patterns of the settings. Matches are given as indices into them.
pub struct Wildcards<'a> {
    /// The user's patterns, which come before the defaults.
    pub given: Vec<&'a str>,
    all: Vec<(Target, Pattern)>,
}

impl<'a> Wildcards<'a> {
    pub fn new(settings: &'a SuspectSettings) -> Result<Self, SuspectsError> {
        if settings.exclude.len() > MOST_PATTERNS {
            return Err(SuspectsError::TooManyPatterns(settings.exclude.len()));
        }
        let given: Vec<_> = settings
            .exclude
            .iter()
            .map(|text| text.trim())
            .filter(|text| !text.is_empty())
            .collect();
        let defaults = if settings.default_excludes { DEFAULTS } else { &[] };
        let defaults = defaults.iter().flat_map(|&(target, globs)| {
            globs
                .split(' ')
                .map(move |glob| (target, Pattern::new(glob).expect("defaults are valid")))
        });
        let all =
            given.iter().map(|text| Ok((Target::Anything, parse(text)?))).chain(defaults.map(Ok));
        Ok(Self { all: all.collect::<Result<_, _>>()?, given })
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Only the user's patterns: a point's name may be any message.
    pub fn of_name(&self, name: &str) -> Vec<usize> {
        if self.given.is_empty() {
            Vec::new()
        } else {
            self.matching(Target::Anything, &slashed(name)).collect()
        }
    }

    pub fn of_file(&self, file: &str) -> Vec<usize> {
        let mut matches = self.of_name(file);
        matches.extend(self.matching(Target::Path, &slashed(file)));
        matches.extend(self.matching(Target::FileName, file_name(file)));
        matches
    }

    pub fn of_function(&self, mut name: &str, runs_once: bool) -> Vec<usize> {
        let mut matches = self.of_name(name);
        // Profilers name a function `parse (src/calc.py:12)`.
        if let Some((bare, place)) = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("))
        {
            name = bare;
            matches.extend(self.of_name(bare));
            matches.extend(
                Location::of_point(place).into_iter().flat_map(|at| self.of_file(&at.file)),
            );
        }
        matches.extend(self.matching(Target::Function, name));
        if runs_once {
            matches.extend(
                self.matching(Target::Test, name.rsplit(['.', ':']).next().unwrap_or(name)),
            );
        }
        matches
    }

    fn matching(&self, target: Target, text: &str) -> impl Iterator<Item = usize> {
        (0..self.all.len())
            .filter(move |&index| self.all[index].0 == target && self.all[index].1.matches(text))
    }
}

fn slashed(text: &str) -> String {
    format!("/{}/", text.replace('\\', "/"))
}

/// A user's pattern matches a whole name, or any run of a path's parts. Only `*` and `?` are
/// special, as brackets occur in the names of functions.
fn parse(text: &str) -> Result<Pattern, SuspectsError> {
    let refuse = |reason: String| SuspectsError::BadPattern {
        pattern: text.chars().take(LONGEST_PATTERN).collect(),
        reason,
    };
    if text.len() > LONGEST_PATTERN {
        return Err(refuse(format!("it is longer than {LONGEST_PATTERN} bytes")));
    }
    let path = text.replace('\\', "/");
    let mut letters: Vec<_> = path.trim_start_matches("./").trim_matches('/').chars().collect();
    // One star already crosses folders.
    letters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    let glob = String::from_iter(letters).replace('[', "[[]");
    Pattern::new(&format!("*/{glob}/*")).map_err(|error| refuse(error.msg.into()))
}
