//! The benchmark's jobs as a WebAssembly module of their own, which the page does not ship.
#![cfg(target_arch = "wasm32")]

mod work;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

#[wasm_bindgen]
pub fn perform(file: &[u8], jobs: &str) -> Result<String, JsError> {
    work::run(file, jobs, &|| now() / 1000.0).map_err(|error| JsError::new(&error.to_string()))
}
