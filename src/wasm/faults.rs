//! The engine's answers about passing and failing runs.

use wasm_bindgen::prelude::*;

use super::{Engine, Js, blob, from_js, to_js};
use crate::faults::behavior::Share;
use crate::trace::Location;

/// Lines of source on either side of the selected one.
const CONTEXT_LINES: u32 = 200;

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(unchecked_return_type = "T.SuspectReport")]
    pub fn suspects(&self, search: &str, offset: usize, limit: usize) -> Js {
        to_js(self.analysis()?.suspect_report(search, offset, Some(limit))?)
    }

    /// The selected suspect, or else the first.
    #[wasm_bindgen(unchecked_return_type = "T.Suspect | null")]
    pub fn suspect(&self) -> Js {
        to_js(self.analysis()?.described_suspect()?)
    }

    #[wasm_bindgen(js_name = callStack, unchecked_return_type = "T.CallStack")]
    pub fn call_stack(
        &self,
        #[wasm_bindgen(unchecked_param_type = "T.SuspectId")] suspect: JsValue,
    ) -> Js {
        to_js(self.analysis()?.call_stack(&from_js(suspect)?)?)
    }

    #[wasm_bindgen(js_name = precisionsOf, unchecked_return_type = "T.Precisions")]
    pub fn precisions_of(&self, functions: Vec<String>) -> Js {
        to_js(self.analysis()?.precisions_of(&functions)?)
    }

    #[wasm_bindgen(unchecked_return_type = "T.Comparison")]
    pub fn comparison(
        &self,
        #[wasm_bindgen(unchecked_param_type = "T.SuspectId")] suspect: JsValue,
        offset: Option<usize>,
        limit: usize,
    ) -> Js {
        to_js(self.analysis()?.comparison(&from_js(suspect)?, offset, limit)?)
    }

    #[wasm_bindgen(unchecked_return_type = "T.Listing")]
    pub fn listing(&self, file: String, line: u32, last_line: u32, source: &web_sys::Blob) -> Js {
        let place = Location { file, line, last_line };
        to_js(self.analysis()?.listing(&place, &blob::whole(source)?, CONTEXT_LINES)?)
    }

    #[wasm_bindgen(js_name = hasBoost)]
    pub fn has_boost(&self) -> Js<bool> {
        Ok(self.analysis()?.has_boost())
    }

    #[wasm_bindgen(js_name = boostShare, unchecked_return_type = "T.Precisions")]
    pub fn boost_share(&self, index: usize, of: usize) -> Js {
        to_js(self.analysis()?.boost_share(Share { index, of })?)
    }

    /// The paper's backtrace, from the shares that several workers measured or else from scratch.
    #[wasm_bindgen(unchecked_return_type = "T.BoostReport")]
    pub fn boost(
        &self,
        #[wasm_bindgen(unchecked_param_type = "T.Precisions[] | undefined")] shares: JsValue,
    ) -> Js {
        let analysis = self.analysis()?;
        to_js(
            from_js::<Option<_>>(shares)?
                .map_or_else(|| analysis.boost(), |it| analysis.join_boost(it))?,
        )
    }

    /// The curves, and a stretch of the predictions.
    #[wasm_bindgen(unchecked_return_type = "T.Classifier")]
    pub fn classifier(&self, offset: usize, limit: usize) -> Js {
        let mut classifier = self.analysis()?.classifier()?.clone();
        let runs = &mut classifier.predictions.runs;
        *runs = runs.drain(..).skip(offset).take(limit).collect();
        to_js(classifier)
    }

    #[wasm_bindgen(unchecked_return_type = "T.GraphView")]
    pub fn graph(&self, most_functions: usize) -> Js {
        to_js(self.analysis()?.graph(Some(most_functions))?)
    }

    pub fn dot(&self) -> Js<String> {
        Ok(self.analysis()?.graph(None)?.dot())
    }
}
