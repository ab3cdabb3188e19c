//! The ranking as its users ask for it.

mod charts;
mod detail;
mod hot_spots;
mod labelled;
mod listing;
pub mod oddities;
mod places;
