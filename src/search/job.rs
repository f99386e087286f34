//! Long work that reads as plain loops, and still runs a slice at a time.
//!
//! Such work is an `async fn` that awaits [`pause`] after each round. Nothing waits for input and
//! there is no runtime: `async` only has the compiler write the state machine. Whoever holds the
//! [`Job`] decides when it goes on, and cancels it by dropping it.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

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

pub(crate) struct Job<'a, Output>(Pin<Box<dyn Future<Output = Output> + Send + 'a>>);

impl<'a, Output> Job<'a, Output> {
    pub fn new(work: impl Future<Output = Output> + Send + 'a) -> Self {
        Self(Box::pin(work))
    }

    /// Runs up to the next pause. Gives the result at the end, after which it must not be resumed.
    pub fn resume(&mut self) -> Option<Output> {
        let mut context = Context::from_waker(Waker::noop());
        match self.0.as_mut().poll(&mut context) {
            Poll::Ready(output) => Some(output),
            Poll::Pending => None,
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

/// Runs two pieces of work side by side, a slice of each at a time.
pub(crate) async fn together<One: Send, Other: Send>(
    one: impl Future<Output = One> + Send,
    other: impl Future<Output = Other> + Send,
) -> (One, Other) {
    /// A few slices go to each turn, so that waking a thread costs little beside them.
    const SLICES: usize = 8;
    fn advance<Output>(job: &mut Job<Output>, done: Option<Output>) -> Option<Output> {
        done.or_else(|| (0..SLICES).find_map(|_| job.resume()))
    }
    let (mut one, mut other) = (Job::new(one), Job::new(other));
    let mut done = (None, None);
    loop {
        done = match rayon::join(|| advance(&mut one, done.0), || advance(&mut other, done.1)) {
            (Some(one), Some(other)) => return (one, other),
            done => done,
        };
        pause().await;
    }
}
