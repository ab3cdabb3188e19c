//! A message's words, and what those around a phrase make of it.

use std::ops::Range;

use super::shapes::FIELD;
use super::vocabulary::{DENIALS, NAMINGS};

const VALUE: &str = "#";
/// Trouble is told of near the start of a line, and a longer one is mostly data.
const MOST_WORDS: usize = 48;

const LONGEST_BY_CHANCE: usize = 4;

pub struct Word<'a> {
    /// In lower case.
    pub text: &'a str,
    /// The sign right after it, past any spaces.
    pub next_sign: u8,
    /// It is a part of a longer name, and not the last: `error_handler`, `/var/crash/x`.
    pub in_name: bool,
    /// How many fields come before it.
    fields: u16,
}

/// The words and values of a shape. `RuntimeException` and `ERR_TIMEOUT` are two words each.
pub fn words<'a>(shape: &str, lower: &'a str) -> Vec<Word<'a>> {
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

/// Some words of a message, with their neighbours.
#[derive(Clone, Copy)]
pub struct Phrase<'a> {
    pub last: &'a Word<'a>,
    length: usize,
    /// The word before it, if no sign stands between.
    previous: Option<&'a Word<'a>>,
    before: &'a [Word<'a>],
    after: &'a [Word<'a>],
}

impl<'a> Phrase<'a> {
    pub fn within(words: &'a [Word<'a>], own: Range<usize>) -> Self {
        let is_near =
            |word: &&Word| word.next_sign.is_ascii_alphanumeric() || word.next_sign == b'_';
        let previous = words[..own.start].last().filter(is_near);
        Self {
            last: &words[own.end - 1],
            length: own.len(),
            previous,
            before: &words[..own.start],
            after: &words[own.end..],
        }
    }

    fn next_is(&self, words: &[&str]) -> bool {
        self.after.first().is_some_and(|next| words.contains(&next.text))
    }

    /// `HardFault_Handler`, as a handler prints it, and not `hard fault handler installed`.
    pub fn names_its_handler(&self) -> bool {
        self.next_is(&["handler"])
            && !self.after.get(1).is_some_and(|it| NAMINGS.contains(&it.text))
    }

    /// `no errors`, `Error: none`.
    pub fn is_denied(&self) -> bool {
        let denies = |word: &Word| {
            DENIALS.contains(&word.text) && (word.text != "with" || self.last.text == "timeout")
        };
        let is_short_answer =
            matches!(self.after, [_] | [_, Word { text: "error" | "errors", .. }]);
        self.previous.is_some_and(denies)
            || is_short_answer && self.next_is(&["no", "false", "none"])
    }

    /// `not because of a watchdog reset`.
    pub fn is_ruled_out(&self) -> bool {
        let clause =
            self.before.iter().rev().take_while(|word| word.next_sign.is_ascii_alphabetic());
        clause.take(6).any(|word| matches!(word.text, "not" | "no"))
    }

    /// `error handler`, but not `Error: log is gone` or `failed set`.
    pub fn names_a_thing(&self) -> bool {
        let ends_clause =
            self.last.next_sign == b',' || self.last.next_sign == b':' && self.after.len() > 1;
        self.next_is(NAMINGS) && !ends_clause && !self.last.text.ends_with("ed")
    }

    /// `timeout: 500`, `panic=10`.
    pub fn is_setting(&self) -> bool {
        match self.last.text {
            "timeout" => {
                self.last.next_sign == b'='
                    || self.code_after().is_some()
                    || self.next_is(&["is", "to", "of"])
            }
            word => word == "panic" && self.last.next_sign == b'=',
        }
    }

    /// The field in `err=-5` or `Error 133`.
    pub fn code_after(&self) -> Option<u16> {
        let is_keyed = self.last.next_sign == b'='
            || self.length == 1 && b":(\x01".contains(&self.last.next_sign);
        self.after.first().filter(|next| next.text == VALUE && is_keyed).map(|next| next.fields)
    }

    /// The field in `3 errors` or `3 failed, 9 passed`.
    pub fn count_before(&self) -> Option<u16> {
        let is_counted = match self.last.text {
            "errors" | "failures" => true,
            "failed" | "lost" => self.after.is_empty() || self.last.next_sign == b',',
            _ => false,
        };
        self.previous.filter(|word| word.text == VALUE && is_counted).map(|word| word.fields)
    }
}
