//! The engine's answers about an unlabelled stream.

use wasm_bindgen::prelude::*;

use super::{Engine, Js, from_js, to_js};
use crate::analysis::Subject;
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

    #[wasm_bindgen(unchecked_return_type = "T.Verdict | null")]
    pub fn verdict(
        &self,
        id: usize,
        #[wasm_bindgen(unchecked_param_type = "T.Answer | null")] answer: JsValue,
        note: &str,
    ) -> Js {
        to_js(self.analysis()?.verdict(Subject::Group(id), from_js(answer)?, note)?)
    }

    #[wasm_bindgen(js_name = subjectOf)]
    pub fn subject_of(
        &self,
        #[wasm_bindgen(unchecked_param_type = "T.Verdict")] verdict: JsValue,
    ) -> Js<Option<usize>> {
        let subject = self.analysis()?.subject_of(&from_js(verdict)?)?;
        Ok(if let Some(Subject::Group(id)) = subject { Some(id) } else { None })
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
