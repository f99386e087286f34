//! Results go to standard output, as text or as JSON, and everything else to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;
use switchback::{
    Answer, Mention, Notice, Outcome, Progress, Request, Row, Runner, Setting, Status, Watcher,
};

use super::flags::spell;
use super::progress::Line;
use super::{exit_code, exit_now};

static HAS_NO_READER: AtomicBool = AtomicBool::new(false);

#[derive(Clone)]
pub(super) struct Console {
    pub wants_json: bool,
    pub progress: Arc<Line>,
}

impl Console {
    /// One that shows its progress and its notices here.
    pub fn runner(&self, request: &Request) -> Runner {
        Runner::new().watched_by(Arc::new(Reporter {
            console: self.clone(),
            has_files: !request.output.is_empty(),
        }))
    }

    /// Prints all of an outcome but its notices, which were printed as they came.
    pub fn show(&self, outcome: &Outcome) -> Status {
        outcome.files.iter().for_each(|file| self.wrote(&file.name));
        let summary = outcome.summary().map(|summary| summary.spelled(&spell));
        match summary {
            // A batch's results are its rows.
            Some(tally) if matches!(outcome.answer, Ok(Answer::Batch(_))) => self.note(tally),
            _ if self.wants_json => self.line(outcome.to_json(&spell)),
            Some(summary) => self.line(summary),
            None => {}
        }
        let status = outcome.status();
        if let Some(failure) = outcome.failure() {
            let label = if status == Status::BadInput {
                "error: "
            } else {
                ""
            };
            self.note(format!("{label}{}", failure.spelled(&spell)));
        }
        status
    }

    /// Prints a result in whichever form was asked for.
    pub fn result(&self, json: Value, text: impl Display) {
        if self.wants_json {
            self.line(json)
        } else {
            self.line(text)
        }
    }

    pub fn notice(&self, notice: &Notice) {
        self.note(notice.spelled(&spell));
    }

    pub fn wrote(&self, path: &Path) {
        self.note(format!("wrote {}", path.display()));
    }

    pub fn note(&self, message: impl Display) {
        // With standard error closed there is nobody left to tell.
        let _ = self
            .progress
            .aside(|| writeln!(std::io::stderr(), "{message}"));
    }

    /// Writes a line to standard output. If the reader has gone, the line is dropped, and the command still writes its
    /// files and ends with its true status.
    pub fn line(&self, text: impl Display) {
        let write = || std::io::stdout().write_all(format!("{text}\n").as_bytes());
        let written = if std::io::stdout().is_terminal() {
            self.progress.aside(write)
        } else {
            write()
        };
        match written {
            Ok(()) => {}
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => {
                HAS_NO_READER.store(true, Ordering::Relaxed)
            }
            Err(cause) => {
                self.note(format!("error: standard output cannot be written: {cause}"));
                exit_now(exit_code(Status::BadInput), &self.progress);
            }
        }
    }

    /// Whether standard output is a pipe that was closed. Work whose only result is printed may then stop.
    pub fn has_no_reader(&self) -> bool {
        HAS_NO_READER.load(Ordering::Relaxed)
    }
}

struct Reporter {
    console: Console,
    has_files: bool,
}

impl Watcher for Reporter {
    fn progress(&self, progress: Progress) {
        self.console.progress.show(progress);
    }

    fn downloaded(&self, bytes: u64) {
        self.console.progress.show_download(bytes);
    }

    fn notice(&self, notice: &Notice) {
        self.console.notice(notice);
    }

    fn row(&self, row: &Row) -> ControlFlow<()> {
        // A row's ends come from its columns, and have no flags to blame.
        let in_a_row = |mention: &Mention| match mention {
            Mention::Setting(end @ (Setting::From | Setting::To)) => end.key().to_owned(),
            other => spell(other),
        };
        if !self.has_files || self.console.wants_json {
            self.console.line(row.to_json(&in_a_row));
        }
        if !self.has_files && self.console.has_no_reader() {
            exit_now(exit_code(Status::Done), &self.console.progress);
        }
        ControlFlow::Continue(())
    }
}
