//! Posts progress from the worker to the page.

use std::cell::Cell;

use wasm_bindgen::JsCast;
use web_sys::DedicatedWorkerGlobalScope;

use crate::progress::{Progress, Stage};

const POST_EVERY_MS: f64 = 80.0;

thread_local!(static POSTED_AT: Cell<f64> = const { Cell::new(0.0) });

pub const POST: Progress<'static> = &|doing, done, total| {
    let now = js_sys::Date::now();
    if (now - POSTED_AT.get()).abs() < POST_EVERY_MS {
        return;
    }
    POSTED_AT.set(now);
    if let Ok(stage) = super::to_js(Stage { doing, done, total }) {
        // Lost progress harms nothing.
        let _ =
            js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>().post_message(&stage);
    }
};
