//! What sets the chosen range apart from the rest of the log.

use foldhash::HashMap;
use itertools::Itertools;
use serde::Serialize;
use ts_rs::TS;

use super::Browser;
use crate::log::field_name;
use crate::verdicts::Spot;
use crate::words::{number, quoted, times};

/// So many of each sort are told.
const MOST_TOLD: usize = 12;
/// A count must be this surprising, as a log-likelihood ratio, and off by this factor.
const COUNT: (f64, f64) = (3.0, 2.0);
/// A mean must lie this many deviations from that of at least so many other readings.
const VALUE: (f64, f64) = (2.0, 8.0);
/// A field that rises this often is a counter or a clock, which differs everywhere.
const COUNTER_RISES: f64 = 0.9;

/// The clearest differences first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[ts(export, rename = "RangeContrast")]
pub struct Contrast {
    pub templates: Vec<Difference>,
    pub values: Vec<Difference>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(export, rename = "RangeDifference")]
pub struct Difference {
    pub text: String,
    /// A line that shows it: in the range, if there is one.
    pub at: Spot,
    pub field: Option<usize>,
}

/// Some lines or readings, on one side of the range's edge.
#[derive(Clone, Copy, Default)]
struct Sample {
    first: Option<usize>,
    count: f64,
    mean: f64,
    squares: f64,
}

impl Sample {
    #[inline]
    fn add(&mut self, position: usize, value: f64) {
        self.first.get_or_insert(position);
        self.count += 1.0;
        let change = value - self.mean;
        self.mean += change / self.count;
        self.squares += change * (value - self.mean);
    }
}

#[derive(Clone, Copy, Default)]
struct Field {
    /// Elsewhere, and here.
    sides: [Sample; 2],
    last: f64,
    rises: f64,
}

impl Browser<'_> {
    pub fn contrast(&self) -> Contrast {
        let range = self.range();
        if range.is_empty() || range.len() == self.index.entries.len() {
            return Contrast::default();
        }
        let mut templates = vec![[Sample::default(); 2]; self.trace.views.templates.families()];
        let mut fields = HashMap::<_, Vec<Field>>::default();
        for position in 0..self.index.entries.len() {
            let ((log, entry), side) = (self.at(position), usize::from(range.contains(&position)));
            let Some(row) = entry.rows().next() else { continue };
            // A dump counts once.
            if log.outline.dump_of(row).is_some_and(|dump| dump.gist != row) {
                continue;
            }
            templates[self.template(log, row) as usize][side].add(position, 0.0);
            let values = log.table.values(row);
            if values.is_empty() {
                continue;
            }
            let own = fields.entry((entry.log, log.table.node(row), log.table.shape_id(row)));
            let own = own.or_insert_with(|| vec![Field::default(); values.len()]);
            for (field, value) in own.iter_mut().zip(values) {
                let Some(value) = value.number() else { continue };
                field.sides[side].add(position, value);
                field.rises +=
                    f64::from(u8::from(value > std::mem::replace(&mut field.last, value)));
            }
        }
        let share = self.index.share(range.end - 1) - self.index.share(range.start);
        let share =
            if share > 0.0 { share } else { range.len() as f64 / self.index.entries.len() as f64 };
        let counts = templates.iter().filter_map(|sides| odd_count(sides, share.min(0.999)));
        let fields = fields.values().flat_map(|fields| fields.iter().enumerate());
        let means = fields
            .filter_map(|(at, field)| odd_mean(field).map(|it| Odd { field: Some(at), ..it }));
        Contrast { templates: self.told(counts), values: self.told(means) }
    }

    fn told(&self, all: impl Iterator<Item = Odd>) -> Vec<Difference> {
        let by_weight = |a: &Odd, b: &Odd| {
            b.weight.total_cmp(&a.weight).then((a.position, a.field).cmp(&(b.position, b.field)))
        };
        let difference = |Odd { position, field, text, .. }| {
            let ((log, entry), at) = (self.at(position), self.spot(position));
            let (row, template) = (entry.row as usize, quoted(&self.template_text(at)));
            let subject = field.map_or(template.clone(), |field| {
                let origin = self.origin(log, log.table.node(row)).map(|it| format!(" of {it}"));
                let name = field_name(log.table.shape(row).text, field);
                format!("In {template}{}, {name}", origin.unwrap_or_default())
            });
            Difference { text: format!("{subject} {text}."), at, field }
        };
        all.k_smallest_by(MOST_TOLD, by_weight).map(difference).collect()
    }
}

struct Odd {
    weight: f64,
    position: usize,
    field: Option<usize>,
    text: String,
}

/// `share` is the range's part of the timeline.
fn odd_count([elsewhere, here]: &[Sample; 2], share: f64) -> Option<Odd> {
    let all = here.count + elsewhere.count;
    let part =
        |count: f64, due: f64| if count > 0.0 { count * libm::log(count / due) } else { 0.0 };
    let weight = part(here.count, all * share) + part(elsewhere.count, all * (1.0 - share));
    let due = elsewhere.count * share / (1.0 - share);
    let is_off = here.count > COUNT.1 * due || here.count * COUNT.1 < due;
    let (count, expected) = (times(here.count as u32), number(due.round() as u64));
    let text = match (here.first, elsewhere.first) {
        (Some(_), None) => format!("is only here, {count}"),
        _ if weight < COUNT.0 || !is_off => return None,
        (None, _) => format!("is missing here, where the rest would have {expected}"),
        _ if due < 0.5 => {
            format!("comes {count} here, and {} in all the rest", times(elsewhere.count as u32))
        }
        _ => format!("comes {count} here, where the rest would have {expected}"),
    };
    // What is nowhere else says most, however seldom it comes.
    let weight = weight + if elsewhere.first.is_none() { 3.0 * COUNT.0 } else { 0.0 };
    Some(Odd { weight, position: here.first.or(elsewhere.first)?, field: None, text })
}

fn odd_mean(Field { sides: [elsewhere, here], rises, .. }: &Field) -> Option<Odd> {
    let is_counter = *rises >= COUNTER_RISES * (here.count + elsewhere.count);
    let spread = (elsewhere.squares / elsewhere.count).sqrt().max(elsewhere.mean.abs() / 1000.0);
    let weight = (here.mean - elsewhere.mean).abs() / spread.max(f64::EPSILON);
    let position = here.first.filter(|_| elsewhere.count >= VALUE.1 && !is_counter)?;
    let short =
        |mean: f64| if mean.abs() < 1000.0 { (mean * 100.0).round() / 100.0 } else { mean.round() };
    let text =
        format!("averages {} here, and {} elsewhere", short(here.mean), short(elsewhere.mean));
    (weight >= VALUE.0).then_some(Odd { weight, position, field: None, text })
}
