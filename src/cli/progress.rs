//! Progress on standard error: on a terminal only, and only for work that lasts.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{DecimalBytes, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::embedded::call;

const QUIET: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// What is on the screen now.
static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

static DOWNLOADED_BYTES: AtomicU64 = AtomicU64::new(0);

fn shown() -> MutexGuard<'static, Option<ProgressBar>> {
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One line of progress, wiped when it is dropped.
pub(super) struct Progress {
    bar: ProgressBar,
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn spinner(doing: &str) -> Self {
        Self::new("{spinner} {msg} ({elapsed}){prefix}", doing, None)
    }

    pub fn bar(things: &str, count: u64) -> Self {
        Self::new(
            "{wide_bar} {human_pos}/{human_len} {msg}, {eta} left{prefix}",
            things,
            Some(count),
        )
    }

    fn new(template: &str, message: &str, count: Option<u64>) -> Self {
        let style = ProgressStyle::with_template(template)
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let bar =
            ProgressBar::with_draw_target(count, ProgressDrawTarget::hidden()).with_style(style);
        bar.set_message(message.to_owned());
        let (alive, ended) = mpsc::channel();
        let painted = bar.clone();
        let paint = move || {
            let lasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if lasts(QUIET) {
                *shown() = Some(painted.clone());
                painted.set_draw_target(ProgressDrawTarget::stderr());
                while lasts(TICK) {
                    painted.set_prefix(
                        downloaded()
                            .map_or_else(String::new, |size| format!(", {size} downloaded")),
                    );
                    painted.tick();
                }
                wipe();
            }
        };
        let is_ours_to_show = !call::takes_progress(&bar) && std::io::stderr().is_terminal();
        let painter = is_ours_to_show
            .then(|| thread::Builder::new().spawn(paint).ok())
            .flatten();
        Self {
            bar,
            painter: painter.map(|painter| (alive, painter)),
        }
    }

    pub fn say(&self, doing: impl Into<String>) {
        self.bar.set_message(doing.into());
    }

    pub fn advance(&self) {
        self.bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((alive, painter)) = self.painter.take() {
            drop(alive);
            let _ = painter.join();
        }
    }
}

/// Shows a spinner while the work runs.
pub(super) fn during<Done>(doing: &str, work: impl FnOnce() -> Done) -> Done {
    let _spinner = Progress::spinner(doing);
    work()
}

/// Takes the progress off the screen while something else is printed there.
pub(super) fn aside<Done>(print: impl FnOnce() -> Done) -> Done {
    let bar = shown().clone();
    match bar {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

pub(super) fn wipe() {
    if let Some(bar) = shown().take() {
        bar.finish_and_clear();
    }
}

/// Notes how many bytes have been downloaded in all. Whatever progress is on the screen then shows it.
pub(super) fn count_download(bytes: u64) {
    DOWNLOADED_BYTES.fetch_max(bytes, Ordering::Relaxed);
}

fn downloaded() -> Option<DecimalBytes> {
    let bytes = DOWNLOADED_BYTES.load(Ordering::Relaxed);
    (bytes > 0).then_some(DecimalBytes(bytes))
}
