//! What a message says, by its words.

use std::sync::LazyLock;

use foldhash::HashMap;
use itertools::Itertools;

use super::shapes::{FIELD, split_tag};
use super::value::Value;
pub use super::vocabulary::Sense;
use super::vocabulary::{DENIALS, NAMINGS, PHRASES};

const VALUE: &str = "#";
/// Trouble is told of near the start of a line, and a longer one is mostly data.
const MOST_WORDS: usize = 48;

const LONGEST_BY_CHANCE: usize = 4;

/// Each phrase's further words and sense, by its first word, longest first.
type Phrases = HashMap<&'static str, Vec<(Vec<&'static str>, Sense)>>;

static BY_FIRST_WORD: LazyLock<Phrases> = LazyLock::new(|| {
    let all = PHRASES.iter().flat_map(|(sense, phrases)| phrases.iter().map(move |it| (it, sense)));
    let mut phrases = Phrases::default();
    for (phrase, &sense) in all.sorted_by_key(|(phrase, _)| usize::MAX - phrase.len()) {
        let mut words = phrase.split(' ');
        phrases.entry(words.next().unwrap_or_default()).or_default().push((words.collect(), sense));
    }
    phrases
});

/// The senses of one shape.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wording {
    senses: u16,
    /// A field that tells of a failure unless it is 0, as in `err=-5` and `3 failed`.
    code: Option<u16>,
}

struct Word<'a> {
    /// In lower case.
    text: &'a str,
    /// The sign right after it, past any spaces.
    next_sign: u8,
    /// It is a part of a longer name, and not the last: `error_handler`, `/var/crash/x`.
    in_name: bool,
    /// How many fields come before it.
    fields: u16,
}

impl Wording {
    pub fn of(shape: &str) -> Self {
        let lower = shape.to_ascii_lowercase();
        let words = words(shape, &lower);
        let (mut wording, mut at) = (Self::default(), 0);
        while at < words.len() {
            let found = phrase_at(&words, at);
            if let Some((length, sense)) = found {
                wording.add(sense, &words[..at], &words[at..at + length], &words[at + length..]);
            }
            at += found.map_or(1, |(length, _)| length);
        }
        let has = |word| words.iter().any(|it| it.text == word);
        if (has("assert") || has("assertion"))
            && (wording.has(Sense::Failure) || shape.contains("ASSERT"))
        {
            wording.set(Sense::Crash);
        }
        // `No carrier`, `No trigger after full movement`.
        if let Some(rest) = split_tag(&lower).1.strip_prefix("no ")
            && !BY_FIRST_WORD.contains_key(rest.split([' ', '.']).next().unwrap_or_default())
        {
            wording.set(Sense::Doubt);
        }
        if shape.contains(['✗', '❌', '✘']) {
            wording.set(Sense::Failure);
        }
        // `PANIC: no stack`, and the ESP8266's `Exception (28):`.
        if words.first().is_some_and(|it| it.text == "panic" && b":!".contains(&it.next_sign))
            || shape.starts_with("Exception (\u{1})")
        {
            wording.set(Sense::Crash);
        }
        if is_prompt(shape) {
            wording.set(Sense::Prompt);
        }
        wording
    }

    fn add(&mut self, sense: Sense, before: &[Word], phrase: &[Word], after: &[Word]) {
        let (previous, last, next) = (before.last(), &phrase[phrase.len() - 1], after.first());
        // A fault handler prints its own name, and no more.
        let is_handler = sense == Sense::Crash && next.is_some_and(|it| it.text == "handler");
        if is_handler && !after.get(1).is_some_and(|it| NAMINGS.contains(&it.text)) {
            return self.set(sense);
        } else if last.in_name {
            return;
        }
        if sense < Sense::Retry || sense == Sense::Retry && last.next_sign != b'=' {
            return self.set(sense);
        }
        let is_plain =
            |word: &&Word| word.next_sign.is_ascii_alphanumeric() || word.next_sign == b'_';
        let is_denied = previous.filter(is_plain).is_some_and(|it| {
            DENIALS.contains(&it.text) && (it.text != "with" || last.text == "timeout")
        });
        let is_value = |word: &&Word| word.text == VALUE;
        let is_name = next.is_some_and(|it| NAMINGS.contains(&it.text) && last.next_sign != b',')
            && !(last.next_sign == b':' && after.len() > 1)
            && !last.text.ends_with("ed");
        let is_denied = is_denied
            || matches!(after, [only] | [only, Word { text: "error" | "errors", .. }] if matches!(only.text, "no" | "false" | "none"));
        let is_keyed = next.filter(is_value).filter(|_| b":=(\x01".contains(&last.next_sign));
        let is_counted = previous.filter(is_value).filter(is_plain);
        match last.text {
            _ if is_denied || is_name => {}
            // A setting or a tally, as in `timeout=500` and `panic=10`.
            "timeout" | "panic" | "invalid" | "busy" | "unknown" if last.next_sign == b'=' => {}
            "timeout"
                if is_keyed.is_some()
                    || next.is_some_and(|it| matches!(it.text, "is" | "to" | "of")) => {}
            _ if sense == Sense::Crash => self.set(sense),
            _ if is_keyed.is_some() && (last.next_sign == b'=' || phrase.len() == 1) => {
                let is_tally = sense <= Sense::Doubt || last.text.ends_with('s');
                if !is_tally {
                    self.code = self.code.or(is_keyed.map(|it| it.fields));
                }
            }
            _ if last.next_sign == b'=' => {}
            "errors" | "failures" | "failed" | "lost"
                if is_counted.is_some()
                    && (after.is_empty() || last.next_sign == b',' || last.text.ends_with('s')) =>
            {
                self.code = self.code.or(is_counted.map(|it| it.fields));
            }
            _ => self.set(sense),
        }
    }

    fn set(&mut self, sense: Sense) {
        self.senses |= 1 << sense as u8;
        if sense == Sense::Surrender {
            self.set(Sense::Failure);
        }
    }

    #[inline]
    pub fn has(self, sense: Sense) -> bool {
        self.senses >> sense as u8 & 1 == 1
    }

    /// Whether some line of the shape might tell of trouble.
    #[inline]
    pub fn may_alarm(self) -> bool {
        self.code.is_some() || self.senses >> Sense::Doubt as u8 != 0
    }

    /// The gravest that a line of the shape says, if it has these values.
    #[inline]
    pub fn alarm(self, values: &[Value]) -> Option<Sense> {
        let is_bad = |field: u16| values.get(usize::from(field)).is_some_and(|it| !it.is_zero());
        match self {
            _ if self.has(Sense::Crash) => Some(Sense::Crash),
            _ if self.has(Sense::Failure) || self.code.is_some_and(is_bad) => Some(Sense::Failure),
            _ => self.has(Sense::Doubt).then_some(Sense::Doubt),
        }
    }
}

/// The length and sense of the longest phrase that begins with this word.
fn phrase_at(words: &[Word], at: usize) -> Option<(usize, Sense)> {
    if words[at].text == "t" && at > 0 && is_inability(words[at - 1].text) {
        return Some((1, Sense::Failure));
    }
    let rest = words[at + 1..].iter().map(|word| word.text);
    let mut known = BY_FIRST_WORD.get(words[at].text)?.iter();
    let (more, sense) =
        known.find(|(more, _)| rest.clone().take(more.len()).eq(more.iter().copied()))?;
    Some((1 + more.len(), *sense))
}

/// The first half of `can't` and `couldn't`, however it is spelt.
fn is_inability(word: &str) -> bool {
    word.starts_with("can") || matches!(word, "couldn" | "didn" | "won")
}

/// A shell's or loader's prompt, with or without a command after it.
fn is_prompt(shape: &str) -> bool {
    let first = shape.split(' ').next().unwrap_or_default();
    first.ends_with(['#', '$']) && (first.len() == 1 || first.contains(['@', '/', '~']))
        || first == "=>"
        || shape.contains(" login:")
}

/// The words and values of a shape. `RuntimeException` and `ERR_TIMEOUT` are two words each.
fn words<'a>(shape: &str, lower: &'a str) -> Vec<Word<'a>> {
    let bytes = shape.as_bytes();
    let (mut words, mut fields, mut end) = (Vec::new(), 0, 0);
    let begins = |byte: &u8| byte.is_ascii_alphabetic() || *byte == FIELD as u8;
    while let Some(start) = bytes[end..].iter().position(begins).map(|at| end + at)
        && words.len() < MOST_WORDS
    {
        let goes_on = |&at: &usize| match bytes[at - 1..] {
            [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', ..] => false,
            [b'A'..=b'Z', b'A'..=b'Z', ..] => true,
            [last, next, ..] => last.is_ascii_alphabetic() && next.is_ascii_lowercase(),
            _ => false,
        };
        end = start + 1 + (start + 1..bytes.len()).take_while(goes_on).count();
        let is_value = bytes[start] == FIELD as u8;
        let is_capitals = bytes[start..end].iter().all(u8::is_ascii_uppercase);
        // A random id has a short word in it now and then, as `xq7Err` does.
        let is_glued =
            |at: Option<&u8>| at.is_some_and(|&it| it.is_ascii_alphabetic() || it == FIELD as u8);
        let is_chance = end - start <= LONGEST_BY_CHANCE
            && (is_glued(bytes[..start].last()) || is_glued(bytes.get(end)));
        let in_name = match bytes[end..] {
            _ if is_chance => true,
            [b'_', ..] => !is_capitals,
            [b'/' | b'A'..=b'Z', ..] | [b'.' | b'-' | b'+', b'a'..=b'z', ..] | [b'(', b')', ..] => {
                true
            }
            _ => start > 0 && b"/-".contains(&bytes[start - 1]) && !is_capitals,
        };
        let next_sign = bytes[end..].iter().copied().find(|&byte| byte != b' ').unwrap_or(0);
        let text = if is_value { VALUE } else { &lower[start..end] };
        words.push(Word { text, next_sign, in_name: in_name && !is_value, fields });
        fields += u16::from(is_value);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each `#` is a field with this value.
    fn alarm(text: &str, value: &str) -> Option<Sense> {
        Wording::of(&text.replace('#', "\u{1}")).alarm(&[Value::parse(value.as_bytes()); 4])
    }

    #[test]
    fn trouble_is_known_by_its_words() {
        for (text, expected) in [
            ("Guru Meditation Error: Core # panic'ed", Sense::Crash),
            ("Assertion `n > #' failed.", Sense::Crash),
            ("abort() was called at PC #", Sense::Crash),
            ("HardFault_Handler", Sense::Crash),
            ("Exception (#):", Sense::Crash),
            ("nvs: open gave ESP_ERR_NOT_FOUND", Sense::Failure),
            ("java.io.IOException: closed", Sense::Failure),
            ("couldn't mount", Sense::Failure),
            ("send done, err=#", Sense::Failure),
            ("exited with error", Sense::Failure),
            ("read timeout after # ms", Sense::Failure),
            ("modem: no carrier", Sense::Doubt),
        ] {
            assert_eq!(alarm(text, "5"), Some(expected), "{text}");
        }
    }

    #[test]
    fn denials_names_and_settings_are_no_trouble() {
        for text in [
            "self-test: no errors",
            "send done, err=#",
            "# passed, # failed",
            "error handler installed",
            "hard fault handler installed",
            "timeout: # ms",
            "bootargs console=tty panic=#",
            "calling on_error_cb in /var/crash/report",
            "Error: none",
            "opened by bnjewAzBAD",
        ] {
            assert_eq!(alarm(text, "0"), None, "{text}");
        }
    }
}
