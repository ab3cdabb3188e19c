//! Finds the shapes that one print statement gave: those that differ only in names, such as a
//! user's, a file's or an id made of letters.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::log::shapes::FIELD;
use crate::log::value::MASK;

/// Paths, hosts and the like are masked once this many take one place.
const FEWEST_NAMED: u32 = 3;
/// More plain words than these in one place are names, and fewer are states.
const FEW_WORDS: u32 = 32;
/// The same in a long message, which is seldom printed from two places.
const FEW_WORDS_IN_LONG: u32 = 8;
const LONG_MESSAGE: usize = 5;
/// A name is this many times as rare as the typical word of its message.
const RARER: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Word,
    /// A path, a dotted or quoted name, or a word with a number in it.
    Named,
    /// Values, with no more than signs and a unit.
    Values,
}

fn class(token: &str) -> Class {
    let mut runs = token.split(|letter: char| !letter.is_alphabetic()).filter(|it| !it.is_empty());
    let is_hex = |run: &str| run.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_unit = |run: &str| run.len() <= 2 && token.starts_with(FIELD);
    let inner = token.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '/');
    if token.contains(FIELD) {
        if runs.all(|run| is_hex(run) || is_unit(run)) { Class::Values } else { Class::Named }
    } else if inner.contains(['/', '\\', '.', '@'])
        || token.starts_with(['\'', '"'])
        || !inner.is_empty() && is_hex(inner)
    {
        Class::Named
    } else {
        Class::Word
    }
}

/// The places of a shape's tokens. Each ends before a space, or before and after `=` or `,`.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    text.split_inclusive([' ', '=', ',']).filter_map(move |piece| {
        let at = start;
        start += piece.len();
        let length = piece.trim_end_matches([' ', '=', ',']).len();
        (length > 0).then_some(at..at + length)
    })
}

/// The tokens of all shapes, one after another.
struct Tokens {
    /// Of a token's text, its place, and the number of tokens in its shape.
    hashes: Vec<u64>,
    classes: Vec<Class>,
    masked: Vec<bool>,
    shapes: Vec<Range<usize>>,
}

fn place_hash(at: usize, count: usize, text: &str) -> u64 {
    FixedState::default().hash_one((at as u64, count as u64, text))
}

impl Tokens {
    fn new(texts: &[&str]) -> Self {
        let (mut hashes, mut classes, mut shapes) = (Vec::new(), Vec::new(), Vec::new());
        for text in texts {
            let (start, count) = (hashes.len(), tokens(text).count());
            for (at, token) in tokens(text).enumerate() {
                hashes.push(place_hash(at, count, &text[token.clone()]));
                classes.push(class(&text[token]));
            }
            shapes.push(start..hashes.len());
        }
        Self { masked: vec![false; hashes.len()], hashes, classes, shapes }
    }

    /// Each token of `shape` that `is_open`, with a hash of its place among the others.
    fn slots(
        &self,
        shape: &Range<usize>,
        is_open: impl Fn(usize) -> bool + Copy,
    ) -> impl Iterator<Item = (usize, u64)> {
        let fixed = shape.clone().filter(|&at| !is_open(at)).map(|at| self.hashes[at]);
        let context = fixed.fold((shape.len() as u64) << 32, u64::wrapping_add);
        let open = (0..).zip(shape.clone()).filter(move |&(_, at)| is_open(at));
        open.map(move |(place, at)| (at, context.wrapping_add(place)))
    }

    /// Masks each slot for which `is_name` holds, given how many tokens fill it, whether one of
    /// them is a plain value, and the length of the message.
    fn mask(
        &mut self,
        slots: Vec<(usize, u64, usize)>,
        is_name: impl Fn(u32, bool, usize) -> bool,
    ) {
        let (mut seen, mut fillers) = (HashSet::default(), HashMap::<u64, (u32, bool)>::default());
        for &(at, slot, _) in &slots {
            if seen.insert(slot.rotate_left(17) ^ self.hashes[at]) {
                let (count, has_value) = fillers.entry(slot).or_default();
                *count += 1;
                *has_value |= self.classes[at] == Class::Values;
            }
        }
        for (at, slot, length) in slots {
            let (count, has_value) = fillers[&slot];
            self.masked[at] |= is_name(count, has_value, length);
        }
    }

    /// Among shapes with the same plain words, masks the other tokens where they differ.
    fn mask_named(&mut self) {
        let is_open = |at: usize| self.classes[at] != Class::Word;
        let has_words = |shape: &&Range<usize>| !(*shape).clone().all(is_open);
        let slots =
            self.shapes.iter().filter(has_words).flat_map(|shape| {
                self.slots(shape, is_open).map(|(at, slot)| (at, slot, shape.len()))
            });
        self.mask(slots.collect(), |count, has_value, _| {
            count >= FEWEST_NAMED || count > 1 && has_value
        });
    }

    /// Masks the words that are much rarer than their message, where many take one place.
    fn mask_rare(&mut self) {
        for shape in &self.shapes {
            for at in shape.clone().filter(|&at| self.masked[at]) {
                self.hashes[at] = place_hash(at - shape.start, shape.len(), "\u{1}");
            }
        }
        let (mut distinct, mut uses) = (HashSet::default(), HashMap::<u64, u32>::default());
        for hashes in self.shapes.iter().map(|shape| &self.hashes[shape.clone()]) {
            if distinct.insert(hashes.iter().fold(0, |sum: u64, &it| sum.wrapping_add(it))) {
                hashes.iter().for_each(|&hash| *uses.entry(hash).or_default() += 1);
            }
        }
        let (mut slots, mut own, mut sorted) = (Vec::new(), Vec::new(), Vec::new());
        // A message of one or two words would have too little left to be known by.
        for shape in self.shapes.iter().filter(|shape| shape.len() > 2) {
            own.clear();
            own.extend(self.hashes[shape.clone()].iter().map(|hash| uses[hash]));
            sorted.clone_from(&own);
            let typical = *sorted.select_nth_unstable(own.len() / 2).1;
            let is_rare = |at: usize| own[at - shape.start].saturating_mul(RARER) <= typical;
            slots.extend(self.slots(shape, is_rare).map(|(at, slot)| (at, slot, shape.len())));
        }
        self.mask(slots, |count, _, length| {
            count > if length >= LONG_MESSAGE { FEW_WORDS_IN_LONG } else { FEW_WORDS }
        });
    }
}

/// A shape as a member of its family.
pub struct Member {
    /// Its text with the names masked. All of a family have the same.
    pub text: String,
    /// Its fields that are left in that text, by their place among its own.
    pub fields: Vec<u32>,
}

/// Each of the distinct `texts` as a member of its family.
pub fn members<'a>(texts: &'a [&str]) -> impl Iterator<Item = Member> + 'a {
    let mut all = Tokens::new(texts);
    all.mask_named();
    all.mask_rare();
    let Tokens { masked, shapes, .. } = all;
    texts.iter().zip(shapes).map(move |(text, shape)| {
        let gone = tokens(text).zip(&masked[shape]).filter(|it| *it.1).map(|it| it.0).collect_vec();
        let fields = (0..).zip(text.match_indices(FIELD));
        let mut ahead = gone.iter().peekable();
        let left = fields.filter(|(_, (at, _))| {
            while ahead.next_if(|token| token.end <= *at).is_some() {}
            !ahead.peek().is_some_and(|token| token.contains(at))
        });
        let fields = left.map(|(field, _)| field).collect();
        let (mut rest, mut end) = (String::with_capacity(text.len()), 0);
        for token in gone {
            rest.extend([&text[end..token.start], MASK]);
            end = token.end;
        }
        Member { text: rest + &text[end..], fields }
    })
}
