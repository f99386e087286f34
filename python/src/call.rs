//! Runs work on other threads, while Python's own waits without the GIL and looks out for Ctrl-C.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use switchback::{Cancel, Error, Level, Notice, Outcome, Progress, Runner, Watcher};

use crate::words::{facts, spell};

/// The module whose functions take progress, warnings and errors.
const HOOKS: &str = "switchback._calls";
const TIME_PER_LOOK: Duration = Duration::from_millis(50);
/// As much as the command has on its main thread.
const STACK_BYTES: usize = 8 << 20;

/// The pools that no call is using, by the id of their process: a forked process has none of its parent's threads.
/// There is one unless calls overlap, so a call never waits for another. It is locked only under the GIL, as a fork is.
static IDLE_POOLS: Mutex<Vec<(u32, ThreadPool)>> = Mutex::new(Vec::new());

/// What a piece of work shares with the thread that waits for it.
#[derive(Default)]
pub(crate) struct Call {
    pub cancel: Cancel,
    progress: Mutex<Option<Progress>>,
    warnings: Mutex<Vec<String>>,
}

impl Watcher for Call {
    fn progress(&self, progress: Progress) {
        *lock(&self.progress) = Some(progress);
    }

    fn notice(&self, notice: &Notice) {
        let (text, mut warnings) = (notice.message.spelled(&spell), lock(&self.warnings));
        if notice.level == Level::Warning && !warnings.contains(&text) {
            warnings.push(text);
        }
    }
}

impl Call {
    /// The same runner, which reports to this call and stops with it.
    pub fn directing(self: &Arc<Self>, runner: Runner) -> Runner {
        runner.cancel_with(&self.cancel).watched_by(self.clone())
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// On an exception the work is cancelled and not waited for, since a read of a file or a server cannot be cut short.
pub(crate) fn run<Made: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Arc<Call>) -> switchback::Result<Made> + Send + 'static,
) -> PyResult<Made> {
    let (hooks, pool) = (py.import(HOOKS)?, take_pool()?);
    let call = Arc::new(Call::default());
    let (sender, mut receiver) = mpsc::channel();
    let same_call = call.clone();
    pool.spawn(move || {
        // Nobody listens to a call that was cancelled.
        let _ = sender.send(panic::catch_unwind(AssertUnwindSafe(|| work(&same_call))));
    });
    let made = loop {
        // A receiver may be sent to another thread but not shared with one.
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(TIME_PER_LOOK)) {
            Ok(made) => break made.unwrap_or_else(|panic| panic::resume_unwind(panic)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(cause) => return Err(PyRuntimeError::new_err(cause.to_string())),
        }
        let doing = lock(&call.progress).unwrap_or(Progress::Doing("working"));
        py.check_signals()
            .and_then(|()| hooks.call_method1("tell_progress", (doing.to_string(),)))
            .inspect_err(|_| call.cancel.cancel())?;
    };
    lock(&IDLE_POOLS).push((std::process::id(), pool));
    let warnings = std::mem::take(&mut *lock(&call.warnings));
    for warning in warnings {
        hooks.call_method1("warn", (warning,))?;
    }
    made.map_err(|error| exception(py, error))
}

fn take_pool() -> PyResult<ThreadPool> {
    let mut idle = lock(&IDLE_POOLS);
    match idle.iter().rposition(|it| it.0 == std::process::id()) {
        Some(index) => Ok(idle.remove(index).1),
        None => ThreadPoolBuilder::new()
            .stack_size(STACK_BYTES)
            .build()
            .map_err(|cause| PyRuntimeError::new_err(format!("threads cannot start: {cause}"))),
    }
}

/// The package's own exception for an error.
pub(crate) fn exception(py: Python, error: Error) -> PyErr {
    let facts = facts(&Outcome::of(Err(error)));
    py.import(HOOKS)
        .and_then(|hooks| hooks.call_method1("read_error", (facts,)))
        .map_or_else(|failure| failure, PyErr::from_value)
}
