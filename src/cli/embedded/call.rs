//! One piece of work for the host program, and the hooks through which a command reaches that program.
//!
//! Each hook does nothing on a thread that is not running a [`Call`], as in the `switchback` binary.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indicatif::{DecimalBytes, ProgressBar};
use serde_json::{Value, json};

use super::{Made, Product, Session};
use crate::cli::failure;
use crate::dem::Downloads;
use crate::error::{Error, Result};
use crate::planner::{Cancel, Planner, Stopped};
use crate::terrain::Terrain;

thread_local! {
    static RUNNING: RefCell<Option<(Call, Session)>> = const { RefCell::new(None) };
}

/// Work that one thread runs while another watches it. Clones are the same call.
#[derive(Clone, Default)]
pub struct Call {
    cancel: Cancel,
    downloaded_bytes: Arc<AtomicU64>,
    record: Arc<Mutex<Record>>,
}

/// What a command would have shown and written.
#[derive(Default)]
struct Record {
    result: Value,
    text: Vec<String>,
    notes: Vec<String>,
    error: Value,
    progress: Option<ProgressBar>,
    product: Option<Product>,
}

impl Call {
    /// Asks the work to stop.
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// What the work is doing, in words.
    pub fn progress(&self) -> String {
        let record = self.record();
        let bar = record.progress.as_ref();
        let doing = bar.map(ProgressBar::message).unwrap_or_default();
        // What follows a colon is a count that ticks up.
        let joint = if doing.contains(':') { ',' } else { ':' };
        match self.downloaded_bytes.load(Ordering::Relaxed) {
            0 => doing,
            bytes => format!("{doing}{joint} {} downloaded", DecimalBytes(bytes)),
        }
    }

    /// What the command would have printed, as JSON: its `result`, its `text`, its `notes` and any `error`.
    pub fn transcript(&self) -> String {
        let record = &mut *self.record();
        let mut transcript = json!({"text": record.text.join("\n"), "notes": record.notes});
        transcript["result"] = record.result.take();
        transcript["error"] = record.error.take();
        transcript.to_string()
    }

    /// Does the work on this thread with the hooks live. An error goes into the transcript.
    pub(super) fn run<Done>(
        &self,
        session: &Session,
        work: impl FnOnce() -> Result<Done>,
    ) -> Option<Done> {
        crate::dem::in_memory::offer(session.arrays.clone());
        RUNNING.set(Some((self.clone(), session.clone())));
        let done = work();
        RUNNING.set(None);
        crate::dem::in_memory::offer(Vec::new());
        if let Err(error) = &done {
            let mut record = self.record();
            record.result = failure(error).1;
            record.error = describe(error);
        }
        done.ok()
    }

    pub(super) fn take_product(&self) -> Option<Product> {
        self.record().product.take()
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What the host needs to raise an error of the right type.
fn describe(error: &Error) -> Value {
    let mut facts = match error {
        Error::File { path, .. } => json!({"path": path.to_string_lossy()}),
        Error::Ambiguous { path, flag, .. } => {
            json!({"path": path.to_string_lossy(), "flag": flag})
        }
        Error::Setting { setting, .. } => json!({"flag": setting}),
        _ => json!({}),
    };
    facts["message"] = error.to_string().into();
    facts
}

fn with_running<Got>(get: impl FnOnce(&Call, &Session) -> Option<Got>) -> Option<Got> {
    RUNNING.with_borrow(|running| {
        running
            .as_ref()
            .and_then(|(call, session)| get(call, session))
    })
}

/// Says whether there is a record to change.
fn record(change: impl FnOnce(&mut Record)) -> bool {
    let call = with_running(|call, _| Some(call.clone()));
    call.map(|call| change(&mut call.record())).is_some()
}

/// Takes a command's JSON. Says whether it did, as do the next three.
pub(in crate::cli) fn takes_result(result: &Value) -> bool {
    record(|record| record.result = result.clone())
}

/// Takes a command's summary.
pub(in crate::cli) fn takes_text(text: &impl ToString) -> bool {
    record(|record| record.text.push(text.to_string()))
}

/// Takes a line that is meant for standard error.
pub(in crate::cli) fn takes_note(note: &impl ToString) -> bool {
    record(|record| {
        let note = note.to_string();
        if !record.notes.contains(&note) {
            record.notes.push(note);
        }
    })
}

/// Takes over the showing of progress.
pub(in crate::cli) fn takes_progress(bar: &ProgressBar) -> bool {
    record(|record| record.progress = Some(bar.clone()))
}

/// Keeps what a command writes its files from, so that the host can save it later.
pub(in crate::cli) fn keep(made: impl FnOnce() -> Made) {
    record(|record| record.product = Some(made().into()));
}

/// The terrain that the host has already opened.
pub(in crate::cli) fn terrain() -> Option<Terrain> {
    with_running(|_, session| session.terrain.clone())
}

/// The host's planner, with its vehicle and its ground already read.
pub(in crate::cli) fn planner() -> Option<Planner> {
    with_running(|_, session| session.planner.clone()).map(cancellable)
}

/// The same with the search's flags applied. It keeps its edges from one plan to the next.
pub(in crate::cli) fn warm_planner() -> Option<Planner> {
    with_running(|_, session| session.warm_planner.clone()).map(cancellable)
}

/// The same planner, which now stops when the call is cancelled.
pub(in crate::cli) fn cancellable(planner: Planner) -> Planner {
    match with_running(|call, _| Some(call.cancel.clone())) {
        Some(cancel) => planner.cancel_with(&cancel),
        None => planner,
    }
}

/// The same downloads, which now count towards the call's progress and stop when it is cancelled.
pub(in crate::cli) fn watched(downloads: Downloads) -> Downloads {
    let shared = with_running(|call, _| Some((call.cancel.clone(), call.downloaded_bytes.clone())));
    let Some((cancel, downloaded_bytes)) = shared else {
        return downloads;
    };
    downloads
        .stop_when(move || cancel.is_cancelled())
        .on_progress(move |bytes| {
            downloaded_bytes.fetch_max(bytes, Ordering::Relaxed);
        })
}

/// Fails if the call is cancelled. It is for long work that has no planner to ask.
pub(super) fn carry_on() -> Result<()> {
    match with_running(|call, _| Some(call.cancel.is_cancelled())) {
        Some(true) => Err(Error::Stopped(Stopped::Cancelled)),
        _ => Ok(()),
    }
}
