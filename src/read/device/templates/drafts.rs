//! Names each message, as it is read, by a draft of its template.

use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{EDGE, may_keep};
use crate::read::Error;
use crate::read::device::words;
use crate::read::job::Job;
use crate::trace::Name;

/// Fields are masked, the most varied first, once one message has more drafts than this. It is looser
/// than the bound on templates, because masking while reading cannot be undone.
const MOST_DRAFTS: usize = 1024;
const MOST_OUTLINES: usize = 1 << 13;
const LONGEST_OUTLINE: usize = 1 << 10;
/// Stands in a draft's key for a masked field.
const MASKED: u8 = u8::MAX;

/// The values that one field has had. `None` once it is sure to be masked.
type Field = Option<Vec<Box<[u8]>>>;

/// The messages that are alike but for their values.
#[derive(Default)]
struct Shape {
    fields: Vec<Field>,
    /// By the place of each value among its field's.
    drafts: HashMap<Box<[u8]>, Name>,
    drafts_since_masking: usize,
}

/// Where a message's values lie, and its place among the shapes.
struct Outline {
    values: Vec<Range<usize>>,
    shape: usize,
}

/// Drafts the messages of one log.
#[derive(Default)]
pub struct Messages {
    /// By the message with its values left out.
    shapes: IndexMap<Box<[u8]>, Shape, RandomState>,
    /// Those of recent messages, by their text with every digit a 0. Where values lie
    /// never depends on which digits they have, and most messages differ in nothing else.
    outlines: HashMap<Box<[u8]>, Outline>,
    outline: Vec<u8>,
    text: Vec<u8>,
}

impl Messages {
    pub fn name(&mut self, module: &[u8], message: &[u8], job: &mut Job) -> Result<Name, Error> {
        self.outline.clear();
        let zeroed = |&byte: &u8| if byte.is_ascii_digit() { b'0' } else { byte };
        self.outline.extend(message.iter().map(zeroed));
        self.outline.push(b'\n');
        self.outline.extend_from_slice(module);
        if let Some(Outline { values, shape }) = self.outlines.get(self.outline.as_slice()) {
            return self.shapes[*shape].name(module, message, values, &mut self.text, job);
        }

        let mut values = Vec::new();
        words::find_values(message, &mut values);
        write_draft(&mut self.text, module, message, &values, |_| false);
        if values.is_empty() {
            return job.name(&self.text);
        }
        let entry = self.shapes.entry(self.text.as_slice().into());
        let index = entry.index();
        let fields = || vec![Some(Vec::new()); values.len()];
        let shape = entry.or_insert_with(|| Shape { fields: fields(), ..Shape::default() });
        let name = shape.name(module, message, &values, &mut self.text, job)?;
        if self.outlines.len() == MOST_OUTLINES {
            self.outlines.clear();
        }
        if self.outline.len() <= LONGEST_OUTLINE {
            self.outlines.insert(self.outline.as_slice().into(), Outline { values, shape: index });
        }
        Ok(name)
    }
}

impl Shape {
    /// `text` is space to work in.
    fn name(
        &mut self,
        module: &[u8],
        message: &[u8],
        values: &[Range<usize>],
        text: &mut Vec<u8>,
        job: &mut Job,
    ) -> Result<Name, Error> {
        text.clear();
        for (field, value) in self.fields.iter_mut().zip(values) {
            text.push(see(field, &message[value.clone()], &message[..value.start]));
        }
        if let Some(&name) = self.drafts.get(text.as_slice()) {
            return Ok(name);
        }
        let key = text.as_slice().into();
        write_draft(text, module, message, values, |at| self.fields[at].is_some());
        let name = job.name(text)?;
        self.drafts.insert(key, name);
        self.drafts_since_masking += 1;
        if self.drafts_since_masking > MOST_DRAFTS {
            let most_varied = self.fields.iter_mut().max_by_key(|it| it.as_ref().map(Vec::len));
            most_varied.map(Option::take);
            self.drafts_since_masking = 0;
        }
        Ok(name)
    }
}

/// Notes a field's value, and gives its place among the field's values.
fn see(field: &mut Field, value: &[u8], before: &[u8]) -> u8 {
    let Some(seen) = field else { return MASKED };
    if let Some(place) = seen.iter().position(|it| **it == *value) {
        return place as u8;
    }
    seen.push(value.into());
    field.take_if(|seen| !may_keep(seen.iter(), before));
    field.as_ref().map_or(MASKED, |seen| seen.len() as u8 - 1)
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
