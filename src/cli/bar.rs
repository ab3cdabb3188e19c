//! The progress bar. It appears only on a terminal, and only once work has taken a while.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::progress::Progress;

const SHOWN_AFTER: Duration = Duration::from_millis(300);

/// When the work began, and its bar once it has one.
static WORK: Mutex<Option<(Instant, Option<ProgressBar>)>> = Mutex::new(None);

pub const PROGRESS: Progress<'static> = &|stage, done, total| {
    // Another thread is drawing, which will do.
    let Ok(mut work) = WORK.try_lock() else { return };
    let (began, bar) = work.get_or_insert_with(|| (Instant::now(), None));
    if began.elapsed() < SHOWN_AFTER {
        return;
    }
    let bar = bar.get_or_insert_with(|| {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%");
        ProgressBar::no_length().with_style(style.expect("the template is well formed"))
    });
    bar.set_length(total.max(1));
    bar.set_position(done.min(total));
    if bar.message() != stage {
        bar.set_message(stage.to_owned());
    }
};

/// Removes the bar before anything else is printed.
pub fn clear() {
    if let Some((_, Some(bar))) = WORK.lock().ok().and_then(|mut work| work.take()) {
        bar.finish_and_clear();
    }
}
