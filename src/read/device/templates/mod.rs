//! Turns free-text messages into events.
//!
//! Whether `state=2` is part of an event or a value to mask depends on how many values the field
//! takes in all the inputs, which is known only at the end. So while reading, a message is named by
//! a draft in which fields that may yet be kept hold their values. [`settle`] then maps the drafts
//! of all the logs to their templates.

mod drafts;
mod names;

use foldhash::HashMap;
use itertools::Itertools;

pub use drafts::Messages;

use super::sequence::is_integer;
use super::words::{self, MASK};

/// Stands before and after each field of a draft. No message has it, as it is masked as garbage.
const EDGE: u8 = 1;
/// A field with more values than this is a measurement, a counter or an id.
const FEW_VALUES: usize = 8;
/// A state's values come again: on average each is seen at least this often.
const REPEATS: u64 = 3;
/// Fields are masked, the most varied first, until one message gives no more events than this.
const MOST_TEMPLATES: usize = 16;

/// States and error codes are short integers or words. Addresses and readings are kept only if constant.
fn may_be_state(value: &[u8]) -> bool {
    let most = if value.starts_with(b"0x") { "0x12345678".len() } else { "-1234".len() };
    value.len() <= most && (is_integer(value) || words::may_be_word(value))
}

/// Whether the text before a field calls it an id: `id=`, `myID: `, `node_id `.
fn names_an_id(before: &[u8]) -> bool {
    let end = before.iter().rposition(u8::is_ascii_alphabetic).map_or(0, |at| at + 1);
    match &before[..end] {
        [.., letter, b'i', b'd'] => !letter.is_ascii_alphabetic(),
        [.., letter, b'I', b'D'] => !letter.is_ascii_uppercase(),
        word => matches!(word, b"id" | b"ID" | [.., b'I', b'd']),
    }
}

fn may_keep<T: AsRef<[u8]>>(mut values: impl ExactSizeIterator<Item = T>, before: &[u8]) -> bool {
    let is_few = values.len() <= FEW_VALUES && !names_an_id(before);
    values.len() == 1 || is_few && values.all(|value| may_be_state(value.as_ref()))
}

/// The template of each of the distinct drafts, given how often each occurs.
pub fn settle(drafts: &[(&str, u64)]) -> Vec<String> {
    let mut templates = names::mask(&drafts.iter().map(|&(draft, _)| draft).collect_vec());
    let parts = |draft| str::split(draft, char::from(EDGE));
    let mut by_shape = HashMap::<Vec<&str>, Vec<usize>>::default();
    for (at, masked) in templates.iter().enumerate().filter(|it| it.1.contains(char::from(EDGE))) {
        by_shape.entry(parts(masked).step_by(2).collect()).or_default().push(at);
    }
    let mut settled = Vec::new();
    for (shape, members) in by_shape {
        let count = members.iter().map(|&at| drafts[at].1).sum();
        let values = |&at: &usize| parts(&templates[at]).skip(1).step_by(2).collect_vec();
        let rows = members.iter().map(values).collect_vec();
        let kept = kept_fields(&shape, &rows, count);
        for (at, values) in members.into_iter().zip(rows) {
            let shown =
                values.into_iter().zip(&kept).map(|(value, &kept)| if kept { value } else { MASK });
            settled.push((at, shape.iter().copied().interleave(shown).collect()));
        }
    }
    settled.into_iter().for_each(|(at, template)| templates[at] = template);
    templates
}

/// Which fields of a message stay part of its event. Each row is the values of one draft.
fn kept_fields(shape: &[&str], rows: &[Vec<&str>], count: u64) -> Vec<bool> {
    let fields = rows.iter().map(|row| row.len()).min().unwrap_or(0);
    let values = |field: usize| rows.iter().map(|row| row[field]).collect::<foldhash::HashSet<_>>();
    let values: Vec<_> = (0..fields).map(values).collect();
    let is_kept = |&field: &usize| {
        let values = &values[field];
        let are_words = values.iter().all(|value| words::may_be_word(value.as_bytes()));
        let recur = values.len() == 1 || are_words || count >= REPEATS * values.len() as u64;
        recur && !values.contains("") && may_keep(values.iter(), shape[field].as_bytes())
    };
    let mut kept = vec![false; fields];
    // Each row's template, as the fields are added from the least varied on.
    let mut templates = vec![0; rows.len()];
    for field in (0..fields).filter(is_kept).sorted_by_key(|&it| values[it].len()) {
        let split = templates.iter().zip(rows).map(|(&template, row)| (template, row[field]));
        let distinct: Vec<_> = split.clone().unique().take(MOST_TEMPLATES + 1).collect();
        if distinct.len() <= MOST_TEMPLATES {
            kept[field] = true;
            templates = split.filter_map(|one| distinct.iter().position(|it| *it == one)).collect();
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::job::Job;

    fn templates(messages: impl Iterator<Item = String>) -> Vec<String> {
        let choices = Default::default();
        let (mut job, mut drafter) = (Job::new("", "", &choices), Messages::default());
        let mut counts = HashMap::default();
        for message in messages {
            let name = drafter.name(b"", message.as_bytes(), &mut job).unwrap();
            *counts.entry(name).or_default() += 1;
        }
        let drafts = counts.into_iter().map(|(name, count)| (&job.builder.names()[name], count));
        settle(&drafts.collect_vec()).into_iter().sorted().dedup().collect()
    }

    #[test]
    fn a_field_with_few_values_stays_and_a_counter_goes() {
        let message = |n| format!("IPv6 seq {n:3} err={}", if n == 70 { -5 } else { 0 });
        let expected = ["IPv6 seq <*> err=-5", "IPv6 seq <*> err=0"];
        assert_eq!(templates((0..200).map(message)), expected);
    }

    #[test]
    fn values_that_never_come_again_are_masked_even_if_few() {
        assert_eq!(templates((7..10).map(|n| format!("send {n}"))), ["send <*>"]);
    }

    #[test]
    fn ids_are_masked_even_if_few() {
        let message = |n| format!("myID: {} valid={}", n % 3, n % 2);
        assert_eq!(templates((0..60).map(message)), ["myID: <*> valid=0", "myID: <*> valid=1"]);
    }

    #[test]
    fn hex_that_happens_to_have_no_digit_is_masked_and_a_word_is_not() {
        assert_eq!(templates((0..20).map(|n| format!("crc={:x}", n * 11))), ["crc=<*>"]);
        let states = ["link bad", "link dead"];
        assert_eq!(templates(states.map(String::from).into_iter()), states);
    }

    #[test]
    fn fields_do_not_multiply_into_many_templates() {
        let message = |n| format!("from {} to {} ok={}", n % 7, n % 5, n % 2);
        assert_eq!(templates((0..700).map(message)).len(), 10);
    }

    #[test]
    fn names_are_masked_and_named_states_are_not() {
        let word = |n: u8| String::from_utf8(vec![b'g' + n / 16, b'g' + n % 16]).unwrap();
        assert_eq!(
            templates((0..99).map(|n| format!("user {} left at {n}", word(n)))),
            ["user <*> left at <*>"]
        );
        let two = |n| format!("user {} has opened {}", word(n), word(n + 99));
        assert_eq!(templates((0..99).map(two)), ["user <*> has opened <*>"]);
        assert_eq!(templates((0..99).map(|n| format!("App: {0} {0}", word(n)))).len(), 99);
        assert_eq!(templates((0..12).map(|n| format!("now in {}", word(n)))).len(), 12);
    }
}
