//! What should have come and did not: a hang, a periodic message that ceases, a reply that is late.

mod beats;
mod gaps;
mod pauses;
mod replies;

use super::facts::Facts;
use super::lead::Lead;

pub fn find(facts: &Facts) -> Vec<Lead> {
    if facts.table.dial(facts.table.len()).is_none() {
        return Vec::new();
    }
    let beats = beats::find(facts);
    let ceased = beats.iter().filter_map(|beat| beats::ceased(facts, beat));
    ceased.chain(pauses::find(facts, &beats)).chain(replies::find(facts)).collect()
}
