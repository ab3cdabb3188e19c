//! The words in names, messages and source, so that `test_escapes_urls` can meet `safeUrl`.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::redact::Redactor;

/// Stems, in lower case.
pub type Words = BTreeSet<String>;

#[rustfmt::skip]
const MEANINGLESS: &[&str] = &[
    "test", "py", "src", "local", "in", "is", "to", "of", "on", "not", "no", "with", "without", "and",
    "or", "the", "for", "from", "as", "at", "by", "an", "be", "when", "if", "do", "should", "has",
    "it", "that",
];
const ENDINGS: &[&str] = &["ation", "ing", "ed", "es", "er", "s", "e"];
const SHORTEST_STEM: usize = 3;
/// A shorter word lies inside too many others by chance.
const SHORTEST_PART: usize = 4;

/// The words as they are written: `parseHTTPDate2` has `parse`, `HTTP` and `Date`.
pub fn spelled(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_ascii_alphabetic());
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let small = rest.bytes().skip(capitals).take_while(u8::is_ascii_lowercase).count();
        let word;
        (word, rest) =
            rest.split_at(if capitals > 1 && small > 0 { capitals - 1 } else { capitals + small });
        (!word.is_empty()).then_some(word)
    })
}

/// None for a word that says nothing of a subject.
pub fn stem(word: &str) -> Option<String> {
    let word = word.to_ascii_lowercase();
    let stems = ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending));
    let stem = stems.into_iter().find(|stem| stem.len() >= SHORTEST_STEM).unwrap_or(&word);
    (stem.len() > 1 && !MEANINGLESS.contains(&stem)).then(|| stem.into())
}

pub fn words(text: &str) -> Words {
    spelled(text).filter_map(stem).collect()
}

/// The words that are left once `text` is shared, so that a link ranks as its sender's page did.
pub fn shareable_words(text: &str) -> Words {
    words(&Redactor::default().text(text))
}

/// Whether two stems are equal, or one is a part of the other, as `span` is of `codespan`.
pub fn are_alike(one: &str, other: &str) -> bool {
    one == other
        || one.len().min(other.len()) >= SHORTEST_PART
            && (one.contains(other) || other.contains(one))
}

/// A function's name without its scopes, template arguments or place.
pub fn short_name(function: &str) -> &str {
    let mut name = function.split_once(" (").map_or(function, |(name, _)| name);
    if name.ends_with('>') && !name.contains("operator") {
        let mut depth = 0_isize;
        let opening = name.rfind(|letter| {
            depth += isize::from(letter == '>') - isize::from(letter == '<');
            depth == 0
        });
        let before = opening.map(|at| &name[..at]);
        name = before.filter(|it| it.ends_with(char::is_alphanumeric)).unwrap_or(name);
    }
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

/// How few of some texts have each word.
pub struct Rarity<'a> {
    counts: HashMap<&'a str, u32>,
    texts: u32,
}

impl<'a> Rarity<'a> {
    pub fn among(texts: impl IntoIterator<Item = &'a Words>) -> Self {
        let mut rarity = Self { counts: HashMap::default(), texts: 0 };
        for words in texts {
            rarity.texts += 1;
            words.iter().for_each(|word| *rarity.counts.entry(word).or_default() += 1);
        }
        rarity
    }

    /// The inverse document frequency: 0 for a word that every text has.
    pub fn surprise(&self, word: &str) -> f64 {
        let count = self.counts.get(word).copied().unwrap_or(0);
        libm::log(f64::from(self.texts + 1) / f64::from(count + 1))
    }

    /// The same from 0 to 1.
    pub fn of(&self, word: &str) -> f64 {
        self.surprise(word) / libm::log(f64::from(self.texts.max(1) + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_apart_into_stems() {
        assert!(spelled("parseHTTPDate2 é_x").eq(["parse", "HTTP", "Date", "x"]));
        assert_eq!(words("tests/test_escapes.py::test_parsing_of_URL"), words("escape url parser"));
    }

    #[test]
    fn a_short_name_has_no_scope_or_arguments() {
        let names =
            ["a::B<c::D>::get<e::F>", "m.f.<locals>.<lambda>", "a::operator<<", "f (a.py:3)"];
        assert_eq!(names.map(short_name), ["get", "<lambda>", "operator<<", "f"]);
    }
}
