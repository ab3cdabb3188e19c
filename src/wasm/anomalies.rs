//! The engine's answers about an unlabelled stream.

use wasm_bindgen::prelude::*;

use super::{Engine, Js, to_js};
use crate::anomalies::{Anomalies, GroupQuery};

impl Engine {
    fn anomalies(&self) -> Js<&Anomalies> {
        Ok(self.analysis()?.anomalies()?)
    }
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(unchecked_return_type = "T.AnomalySummary")]
    pub fn summary(&self) -> Js {
        to_js(self.anomalies()?.summary())
    }

    #[wasm_bindgen(unchecked_return_type = "T.ReviewTally")]
    pub fn tally(&self) -> Js {
        to_js(self.anomalies()?.tally())
    }

    #[wasm_bindgen(unchecked_return_type = "T.GroupPage")]
    pub fn groups(&self, filter: String, offset: usize, limit: usize) -> Js {
        to_js(self.anomalies()?.groups(&GroupQuery {
            node: self.anomalies()?.node_named(self.analysis()?.trace(), &filter),
            filter,
            offset,
            limit: Some(limit),
            brief: true,
        }))
    }

    #[wasm_bindgen(unchecked_return_type = "T.Group | null")]
    pub fn group(&self, id: usize) -> Js {
        to_js(self.anomalies()?.group(id, true))
    }

    #[wasm_bindgen(js_name = nextToReview)]
    pub fn next_to_review(&self) -> Js<Option<usize>> {
        Ok(self.anomalies()?.next_to_review())
    }

    #[wasm_bindgen(unchecked_return_type = "T.GroupDetail | null")]
    pub fn detail(&self, id: usize, occurrence: usize) -> Js {
        to_js(self.anomalies()?.detail(self.analysis()?.trace(), id, occurrence))
    }

    #[wasm_bindgen(js_name = segmentTime)]
    pub fn segment_time(&self, segment: usize) -> Js<Option<String>> {
        Ok(self.anomalies()?.written_time(self.analysis()?.trace(), segment))
    }

    #[wasm_bindgen(js_name = sharedByBugs, unchecked_return_type = "T.Suspect[]")]
    pub fn shared_by_bugs(&self) -> Js {
        to_js(self.analysis()?.shared_by_bugs()?)
    }

    #[wasm_bindgen(unchecked_return_type = "T.Timeline")]
    pub fn timeline(&self, points: usize) -> Js {
        to_js(self.anomalies()?.timeline(points))
    }

    #[wasm_bindgen(unchecked_return_type = "T.MapPoint[]")]
    pub fn map(&self) -> Js {
        to_js(self.anomalies()?.map())
    }

    #[wasm_bindgen(js_name = hotSpots, unchecked_return_type = "T.HotSpot[]")]
    pub fn hot_spots(&self, limit: usize) -> Js {
        to_js(self.anomalies()?.hot_spots(limit))
    }

    #[wasm_bindgen(unchecked_return_type = "T.EventCount[]")]
    pub fn events(&self, limit: usize) -> Js {
        to_js(self.anomalies()?.events(limit))
    }
}
