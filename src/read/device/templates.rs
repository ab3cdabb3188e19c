//! Turns free-text messages into events.
//!
//! Whether `state=2` is part of an event or a value to mask depends on how many values the field
//! takes in all the inputs, which is known only at the end. So while reading, a message is named by
//! a draft in which fields that may yet be kept hold their values. [`settle`] then maps the drafts
//! of all the logs to their templates.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::sequence::is_integer;
use super::words::{self, MASK};
use crate::read::Error;
use crate::read::job::Job;
use crate::trace::Name;

/// Stands before and after each field of a draft. No message has it, as it is masked as garbage.
const EDGE: u8 = 1;
const MASKED_FIELD: &str = "\x01\x01";
const WORD_ENDS: [char; 2] = [' ', '='];
/// A field with more values than this is a measurement, a counter or an id.
const FEW_VALUES: usize = 8;
/// A state's values come again: on average each is seen at least this often.
const REPEATS: u64 = 3;
/// Fields are masked, the most varied first, until one message gives no more events than this.
const MOST_TEMPLATES: usize = 16;
/// The same bound while reading, looser because masking then cannot be undone.
const MOST_DRAFTS: usize = 1024;
/// A place in a message that takes more words than this holds a name, such as a user's or a file's.
const FEW_WORDS: usize = 32;

/// The values that one field has had. `None` once it is sure to be masked.
type Field = Option<Vec<Box<[u8]>>>;

#[derive(Default)]
struct Shape {
    fields: Vec<Field>,
    drafts: usize,
}

/// Drafts the messages of one log.
#[derive(Default)]
pub struct Messages {
    /// By the message with its values left out.
    shapes: HashMap<Box<[u8]>, Shape>,
    values: Vec<Range<usize>>,
    text: Vec<u8>,
}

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

impl Messages {
    pub fn name(&mut self, module: &[u8], message: &[u8], job: &mut Job) -> Result<Name, Error> {
        words::find_values(message, &mut self.values);
        write_draft(&mut self.text, module, message, &self.values, |_| false);
        if self.values.is_empty() {
            return job.name(&self.text);
        }
        let shape = match self.shapes.get_mut(self.text.as_slice()) {
            Some(shape) => shape,
            None => self.shapes.entry(self.text.as_slice().into()).or_default(),
        };
        shape.fields.resize(self.values.len(), Some(Vec::new()));
        for (field, value) in shape.fields.iter_mut().zip(&self.values) {
            let (before, value) = (&message[..value.start], &message[value.clone()]);
            if let Some(seen) = field.as_mut().filter(|seen| !seen.iter().any(|it| **it == *value))
            {
                seen.push(value.into());
                field.take_if(|seen| !may_keep(seen.iter(), before));
            }
        }
        write_draft(&mut self.text, module, message, &self.values, |at| shape.fields[at].is_some());
        let known = job.builder.names().len();
        let name = job.name(&self.text)?;
        shape.drafts += job.builder.names().len() - known;
        if shape.drafts > MOST_DRAFTS {
            let most_varied = shape.fields.iter_mut().max_by_key(|it| it.as_ref().map(Vec::len));
            most_varied.map(Option::take);
            shape.drafts = 0;
        }
        Ok(name)
    }
}

fn write_draft(
    draft: &mut Vec<u8>,
    module: &[u8],
    message: &[u8],
    values: &[Range<usize>],
    keeps: impl Fn(usize) -> bool,
) {
    draft.clear();
    if !module.is_empty() {
        draft.extend(module.iter().filter(|&&byte| byte != EDGE).chain(b": "));
    }
    let mut end = 0;
    for (at, value) in values.iter().enumerate() {
        write_collapsed(draft, &message[end..value.start]);
        draft.push(EDGE);
        if keeps(at) {
            draft.extend_from_slice(&message[value.clone()]);
        }
        draft.push(EDGE);
        end = value.end;
    }
    write_collapsed(draft, &message[end..]);
}

/// Padding varies with a number's width, so each run of blanks becomes one space.
fn write_collapsed(draft: &mut Vec<u8>, text: &[u8]) {
    let mut after_blank = false;
    let spaced = text.iter().map(|&byte| if byte == b'\t' { b' ' } else { byte });
    draft.extend(
        spaced.filter(|&byte| !(std::mem::replace(&mut after_blank, byte == b' ') && byte == b' ')),
    );
}

/// The template of each draft, given how often each occurs.
pub fn settle(drafts: &BTreeMap<String, u64>) -> HashMap<&str, String> {
    let masked = mask_names(&drafts.keys().map(String::as_str).collect_vec());
    let parts = |draft| str::split(draft, char::from(EDGE));
    let mut by_shape = BTreeMap::<Vec<&str>, Vec<(&str, Vec<&str>)>>::new();
    for (draft, masked) in drafts.keys().zip(&masked) {
        let values = parts(masked).skip(1).step_by(2).collect();
        by_shape.entry(parts(masked).step_by(2).collect()).or_default().push((draft, values));
    }
    let mut templates = HashMap::default();
    for (shape, members) in &by_shape {
        let count = members.iter().map(|(draft, _)| drafts[*draft]).sum();
        let rows: Vec<_> = members.iter().map(|(_, values)| values.as_slice()).collect();
        let kept = kept_fields(shape, &rows, count);
        for (draft, values) in members {
            let shown =
                values.iter().zip(&kept).map(|(value, &kept)| if kept { value } else { MASK });
            templates.insert(*draft, shape.iter().copied().interleave(shown).collect());
        }
    }
    templates
}

/// Which fields of a message stay part of its event. Each row is the values of one draft.
fn kept_fields(shape: &[&str], rows: &[&[&str]], count: u64) -> Vec<bool> {
    let fields = rows.iter().map(|row| row.len()).min().unwrap_or(0);
    let values = |field: usize| rows.iter().map(|row| row[field]).collect::<BTreeSet<_>>();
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

/// The words of a draft, each with the space or `=` after it.
fn draft_words(draft: &str) -> impl Iterator<Item = &str> {
    let mut in_field = false;
    draft.split_inclusive(move |letter| {
        in_field ^= letter == char::from(EDGE);
        !in_field && WORD_ENDS.contains(&letter)
    })
}

/// A hash for each word of a draft, of its text without values and of its place.
fn word_hashes(draft: &str) -> Vec<u64> {
    let count = draft_words(draft).count() as u64;
    let hash = |(at, word): (u64, &str)| {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        (at, count).hash(&mut hasher);
        word.split(char::from(EDGE)).step_by(2).for_each(|fixed| fixed.hash(&mut hasher));
        hasher.finish()
    };
    (0..).zip(draft_words(draft)).map(hash).collect()
}

/// For each word that is much rarer than half of its message, a hash of its place among the common
/// words. Messages that differ only in their rare words have the same slots.
fn slots(words: &[u64], uses: &HashMap<u64, usize>) -> Vec<Option<u64>> {
    const RARER: usize = 8;
    let uses = words.iter().map(|word| uses[word]).collect_vec();
    // A message of one or two words would have too little left to be known by.
    let typical = uses.iter().sorted_unstable().nth(words.len() / 2).filter(|_| words.len() > 2);
    let is_rare = |at: usize| Some(&(uses[at] * RARER)) <= typical;
    let common = (0..words.len()).filter(|&at| !is_rare(at)).map(|at| words[at]);
    let context = common.fold(0, u64::wrapping_add);
    (0..words.len()).map(|at| is_rare(at).then(|| context.wrapping_add(at as u64))).collect()
}

/// Each draft, with a masked field in every slot that many different words fill.
fn mask_names(drafts: &[&str]) -> Vec<String> {
    let words = drafts.iter().map(|draft| word_hashes(draft)).collect_vec();
    let shapes: HashSet<_> = words.iter().collect();
    let mut uses = HashMap::default();
    shapes.iter().copied().flatten().for_each(|&word| *uses.entry(word).or_default() += 1);
    let (mut filled, mut fillers) = (HashSet::default(), HashMap::<u64, usize>::default());
    for shape in shapes {
        for (slot, word) in slots(shape, &uses).into_iter().zip(shape) {
            if let Some(slot) = slot.filter(|&slot| filled.insert((slot, word))) {
                *fillers.entry(slot).or_default() += 1;
            }
        }
    }
    let masked = |(draft, words): (&&str, &Vec<u64>)| {
        let shown =
            draft_words(draft).zip(slots(words, &uses)).flat_map(|(word, slot)| match slot {
                Some(slot) if fillers[&slot] > FEW_WORDS => {
                    [MASKED_FIELD, &word[word.trim_end_matches(WORD_ENDS).len()..]]
                }
                _ => [word, ""],
            });
        shown.collect()
    };
    drafts.iter().zip(&words).map(masked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn templates(messages: impl Iterator<Item = String>) -> Vec<String> {
        let choices = Default::default();
        let (mut job, mut drafter) = (Job::new("", "", &choices), Messages::default());
        let mut drafts = BTreeMap::new();
        for message in messages {
            let name = drafter.name(b"", message.as_bytes(), &mut job).unwrap();
            *drafts.entry(job.builder.names()[name].to_owned()).or_default() += 1;
        }
        settle(&drafts).into_values().sorted().dedup().collect()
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
