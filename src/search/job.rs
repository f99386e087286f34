//! Long work that reads as plain loops, and still runs a slice at a time.
//!
//! Such work is an `async fn` that awaits [`pause`] after each round. Nothing waits for input and
//! there is no runtime: `async` only has the compiler write the state machine. Whoever holds the
//! [`Job`] decides when it goes on, and cancels it by dropping it.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll, Waker};

use crate::threads;

/// Hands control back to whoever runs the job.
pub(crate) async fn pause() {
    let mut has_paused = false;
    poll_fn(|_| {
        if std::mem::replace(&mut has_paused, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
}

/// Pauses only within a slice of time, so it may be awaited after every few microseconds of work.
pub(crate) async fn pause_in_a_slice() {
    if threads::is_in_a_slice() {
        pause().await;
    }
}

/// The lock is never taken. It only lets what holds a job be shared between threads.
pub(crate) struct Job<'a, Output>(Mutex<Work<'a, Output>>);

type Work<'a, Output> = Pin<Box<dyn Future<Output = Output> + Send + 'a>>;

impl<'a, Output> Job<'a, Output> {
    pub fn new(work: impl Future<Output = Output> + Send + 'a) -> Self {
        Self(Mutex::new(Box::pin(work)))
    }

    /// Runs up to the next pause. Gives the result at the end, after which it must not be resumed.
    pub fn resume(&mut self) -> Option<Output> {
        let mut context = Context::from_waker(Waker::noop());
        let work = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        match work.as_mut().poll(&mut context) {
            Poll::Ready(output) => Some(output),
            Poll::Pending => None,
        }
    }

    /// Runs it as part of another job.
    pub async fn wait(self) -> Output {
        self.0
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .await
    }

    pub fn finish(mut self) -> Output {
        loop {
            if let Some(output) = self.resume() {
                return output;
            }
        }
    }

    /// Runs to the end, unless `must_stop` says so at a pause.
    pub fn finish_unless(mut self, must_stop: impl Fn() -> bool) -> Option<Output> {
        while !must_stop() {
            if let Some(output) = self.resume() {
                return Some(output);
            }
        }
        None
    }
}

/// The results of several jobs, in order. They are shared out between threads, except within a slice of time.
pub(crate) async fn all<Output: Send>(jobs: Vec<Job<'_, Output>>) -> Vec<Output> {
    let mut outputs = Vec::new();
    let mut jobs = jobs.into_iter();
    while threads::is_in_a_slice()
        && let Some(job) = jobs.next()
    {
        outputs.push(job.wait().await);
    }
    outputs.extend(threads::map(jobs, Job::finish));
    outputs
}

/// Runs two pieces of work side by side, a slice of each at a time.
pub(crate) async fn together<One: Send, Other: Send>(
    one: impl Future<Output = One> + Send,
    other: impl Future<Output = Other> + Send,
) -> (One, Other) {
    /// A few slices go to each turn, so that waking a thread costs little beside them.
    const SLICES: usize = 8;
    fn advance<Output>(job: &mut Job<Output>, done: Option<Output>) -> Option<Output> {
        done.or_else(|| {
            let slices = if threads::is_in_a_slice() { 1 } else { SLICES };
            (0..slices).find_map(|_| job.resume())
        })
    }
    let (mut one, mut other) = (Job::new(one), Job::new(other));
    let mut done = (None, None);
    loop {
        done = match threads::join(|| advance(&mut one, done.0), || advance(&mut other, done.1)) {
            (Some(one), Some(other)) => return (one, other),
            done => done,
        };
        pause().await;
    }
}
