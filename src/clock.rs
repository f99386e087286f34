//! The only use of the system's clock in planning. WebAssembly has none, and there no time seems to pass.

use std::time::{Duration, Instant};

pub(crate) const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

#[derive(Debug, Clone, Copy)]
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    pub fn start() -> Self {
        Self(HAS_CLOCK.then(Instant::now))
    }

    pub fn elapsed(self) -> Duration {
        self.0.map_or(Duration::ZERO, |began| began.elapsed())
    }
}

/// Tells whether a slice that begins now is spent. With no clock it always is.
pub(crate) fn spent_after(duration: Duration) -> impl FnMut() -> bool {
    let stopwatch = Stopwatch::start();
    move || !HAS_CLOCK || stopwatch.elapsed() >= duration
}
