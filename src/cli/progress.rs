//! Progress on standard error: on a terminal only, and only for work that lasts.

use std::io::IsTerminal;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, ProgressBar, ProgressDrawTarget, ProgressStyle};
use switchback::Progress;

const QUIET: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);
const SPINNER: &str = "{spinner} {msg} ({elapsed}){prefix}";
const BAR: &str = "{wide_bar} {msg}, {eta} left{prefix}";

/// The one line of progress.
pub(super) struct Line {
    bar: ProgressBar,
    /// When the work that it shows began.
    busy_since: Mutex<Option<Instant>>,
}

impl Line {
    pub fn start() -> Arc<Self> {
        let line = Arc::new(Self {
            bar: ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden())
                .with_style(style(SPINNER)),
            busy_since: Mutex::default(),
        });
        if std::io::stderr().is_terminal() {
            let painted = Arc::downgrade(&line);
            // Without the thread there is only no progress to see.
            let _ = thread::Builder::new().spawn(move || {
                while painted.upgrade().map(|line| line.paint()).is_some() {
                    thread::sleep(TICK);
                }
            });
        }
        line
    }

    fn paint(&self) {
        let since = self
            .busy_since
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if since.is_some_and(|since| since.elapsed() >= QUIET) {
            if self.bar.is_hidden() {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            self.bar.tick();
        }
    }

    pub fn show(&self, progress: Progress) {
        let mut since = self
            .busy_since
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        since.get_or_insert_with(Instant::now);
        match (progress, self.bar.length()) {
            (Progress::Counting { done, .. }, Some(_)) => self.bar.set_position(done),
            (Progress::Counting { total, .. }, None) => {
                self.bar.set_length(total);
                self.bar.reset_eta();
                self.bar.set_style(style(BAR));
            }
            (_, Some(_)) => {
                self.bar.unset_length();
                self.bar.set_style(style(SPINNER));
            }
            (_, None) => {}
        }
        self.bar.set_message(progress.to_string());
    }

    pub fn show_download(&self, bytes: u64) {
        self.bar
            .set_prefix(format!(", {} downloaded", DecimalBytes(bytes)));
    }

    /// Takes the progress off the screen while something else is printed there.
    pub fn aside<Done>(&self, print: impl FnOnce() -> Done) -> Done {
        if self.bar.is_hidden() {
            print()
        } else {
            self.bar.suspend(print)
        }
    }

    /// Takes it off the screen until there is more work to show.
    pub fn wipe(&self) {
        let mut since = self
            .busy_since
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *since = None;
        self.bar.finish_and_clear();
        self.bar.set_draw_target(ProgressDrawTarget::hidden());
        self.bar.reset();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}
