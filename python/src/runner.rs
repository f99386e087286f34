//! Runs work on other threads, while Python's own waits without the GIL and looks out for Ctrl-C.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use switchback::cli::embedded::Call;

const TIME_PER_LOOK: Duration = Duration::from_millis(50);
/// As much as the command has on its main thread.
const STACK_BYTES: usize = 8 << 20;

/// A call's transcript, and what it made unless it failed.
pub(crate) type Ran<Made> = PyResult<(String, Option<Made>)>;

/// How work is to be run.
#[pyclass(frozen, module = "switchback._native")]
pub(crate) struct Runner {
    /// 0 is one a core.
    threads: usize,
    /// Is told of the progress, and stops the work by raising an exception.
    watcher: Option<Py<PyAny>>,
}

#[pymethods]
impl Runner {
    #[new]
    fn new(threads: usize, watcher: Option<Py<PyAny>>) -> Self {
        Self { threads, watcher }
    }
}

/// On an exception the work is cancelled and not waited for, since a read of a file or a server cannot be cut short.
pub(crate) fn run<Made: Send + 'static>(
    runner: &Bound<Runner>,
    work: impl FnOnce(&Call) -> Option<Made> + Send + 'static,
) -> Ran<Made> {
    // A pool of its own, because rayon's global one has no threads in a process that `multiprocessing` has forked.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(runner.get().threads)
        .stack_size(STACK_BYTES)
        .build()
        .map_err(|cause| PyRuntimeError::new_err(format!("threads cannot start: {cause}")))?;
    let call = Call::default();
    let (sender, receiver) = mpsc::channel();
    let same_call = call.clone();
    pool.spawn(move || {
        let made = panic::catch_unwind(AssertUnwindSafe(|| work(&same_call)));
        // Nobody listens to a call that was cancelled.
        let _ = sender.send(made);
    });
    match wait(runner, &call, receiver).inspect_err(|_| call.cancel())? {
        Ok(made) => Ok((call.transcript(), made)),
        Err(panic) => panic::resume_unwind(panic),
    }
}

fn wait<Sent: Send>(
    runner: &Bound<Runner>,
    call: &Call,
    mut receiver: Receiver<Sent>,
) -> PyResult<Sent> {
    let py = runner.py();
    loop {
        // A receiver may be sent to another thread but not shared with one.
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(TIME_PER_LOOK)) {
            Ok(sent) => return Ok(sent),
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            Err(cause) => return Err(PyRuntimeError::new_err(cause.to_string())),
        }
        if let Some(watcher) = &runner.get().watcher {
            watcher.call1(py, (call.progress(),))?;
        }
    }
}
