//! Masks the places in messages that hold a name, such as a user's or a file's.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use itertools::Itertools;

use super::EDGE;

const MASKED_FIELD: &str = "\x01\x01";
const WORD_ENDS: [char; 2] = [' ', '='];
/// A place that takes more words than this holds a name.
const FEW_WORDS: usize = 32;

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
pub fn mask(drafts: &[&str]) -> Vec<String> {
    let mut shapes = IndexSet::<_, RandomState>::default();
    let shape_of =
        drafts.iter().map(|draft| shapes.insert_full(word_hashes(draft)).0).collect_vec();
    let mut uses = HashMap::default();
    shapes.iter().flatten().for_each(|&word| *uses.entry(word).or_default() += 1);
    let slots = shapes.iter().map(|shape| slots(shape, &uses)).collect_vec();
    let (mut filled, mut fillers) = (HashSet::default(), HashMap::<u64, usize>::default());
    for (slot, word) in slots.iter().flatten().zip(shapes.iter().flatten()) {
        if let Some(slot) = slot.filter(|&slot| filled.insert((slot, word))) {
            *fillers.entry(slot).or_default() += 1;
        }
    }
    let masked = |(draft, shape): (&&str, usize)| {
        let mut masked = String::with_capacity(draft.len());
        for (word, slot) in draft_words(draft).zip(&slots[shape]) {
            match slot {
                Some(slot) if fillers[slot] > FEW_WORDS => {
                    masked.extend([MASKED_FIELD, &word[word.trim_end_matches(WORD_ENDS).len()..]]);
                }
                _ => masked.push_str(word),
            }
        }
        masked
    };
    drafts.iter().zip(shape_of).map(masked).collect()
}
