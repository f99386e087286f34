//! Results go to standard output, as text or as JSON, and everything else to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use serde_json::Value;

use super::embedded::call;
use super::{Status, exit_now, progress};
use crate::terrain::{LateWarning, Terrain};

static HAS_NO_READER: AtomicBool = AtomicBool::new(false);

pub(super) struct Printer {
    pub wants_json: bool,
    late_warnings: Mutex<Vec<LateWarning>>,
}

impl Printer {
    pub fn new(wants_json: bool) -> Self {
        Self {
            wants_json,
            late_warnings: Mutex::default(),
        }
    }

    /// Prints the result, if JSON was asked for.
    pub fn json(&self, result: &Value) {
        if !call::takes_result(result) && self.wants_json {
            line(result);
        }
    }

    /// Prints the result, unless JSON was asked for.
    pub fn text(&self, result: impl Display) {
        if !call::takes_text(&result) && !self.wants_json {
            line(result);
        }
    }

    /// Prints a terrain's warnings, and remembers to ask it for more in [`Self::warn_late`].
    pub fn warn_of(&self, terrain: &Terrain) {
        warn(terrain.warnings());
        let mut late = self
            .late_warnings
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        late.push(terrain.late_warning_slot());
    }

    /// Prints what was found in the cells that the command has read.
    pub fn warn_late(&self) {
        let late = self
            .late_warnings
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        warn(late.iter().filter_map(|warning| warning.get()));
    }

    pub fn note(&self, message: impl Display) {
        if call::takes_note(&message) {
            return;
        }
        // With standard error closed there is nobody left to tell.
        let _ = progress::aside(|| writeln!(std::io::stderr(), "{message}"));
    }
}

/// Prints each warning that has not been printed before. A command may read one file twice.
pub(super) fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    static TOLD: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut told = TOLD.lock().unwrap_or_else(PoisonError::into_inner);
    for warning in warnings {
        let line = format!("warning: {warning}");
        if !call::takes_note(&line) && !told.contains(&line) {
            Printer::new(false).note(&line);
            told.push(line);
        }
    }
}

/// Whether standard output is a pipe that was closed. Work whose only result is printed may then stop.
pub(super) fn has_no_reader() -> bool {
    HAS_NO_READER.load(Ordering::Relaxed)
}

/// Writes a line to standard output. If the reader has gone, the line is dropped, and the command still writes its
/// files and ends with its true status.
pub(super) fn line(text: impl Display) {
    let write = || std::io::stdout().write_all(format!("{text}\n").as_bytes());
    match if std::io::stdout().is_terminal() {
        progress::aside(write)
    } else {
        write()
    } {
        Ok(()) => {}
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => {
            HAS_NO_READER.store(true, Ordering::Relaxed)
        }
        Err(cause) => {
            progress::wipe();
            let _ = writeln!(
                std::io::stderr(),
                "error: standard output cannot be written: {cause}"
            );
            exit_now(Status::BadInput);
        }
    }
}
