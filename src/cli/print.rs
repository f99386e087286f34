//! Results go to standard output, as text or as JSON, and everything else to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};

use serde_json::Value;

use super::{Status, exit_now, progress};

pub(super) struct Printer {
    pub wants_json: bool,
}

impl Printer {
    pub fn new(wants_json: bool) -> Self {
        Self { wants_json }
    }

    /// Prints the result, if JSON was asked for.
    pub fn json(&self, result: &Value) {
        if self.wants_json {
            line(result);
        }
    }

    /// Prints the result, unless JSON was asked for.
    pub fn text(&self, result: impl Display) {
        if !self.wants_json {
            line(result);
        }
    }

    pub fn note(&self, message: impl Display) {
        // With standard error closed there is nobody left to tell.
        let _ = progress::aside(|| writeln!(std::io::stderr(), "{message}"));
    }
}

/// Writes a line to standard output. If the reader has gone, the program ends quietly.
pub(super) fn line(text: impl Display) {
    let write = || std::io::stdout().write_all(format!("{text}\n").as_bytes());
    match if std::io::stdout().is_terminal() {
        progress::aside(write)
    } else {
        write()
    } {
        Ok(()) => {}
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => exit_now(Status::Done),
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
