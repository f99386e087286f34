//! [`Sliced`]: work that a caller runs a slice of time at a time.

use std::fmt;
use std::time::Duration;

use super::job::Job;
use crate::clock;
use crate::error::Result;
use crate::threads::{self, Threads};

/// Work that is done a slice at a time, as a [`Search`](crate::Search) can be. [`Sliced::finish`] gives its result, which
/// does not depend on the slices.
pub struct Sliced<Output> {
    stage: Stage<Output>,
    threads: Threads,
}

enum Stage<Output> {
    Working(Job<'static, Result<Output>>),
    Done(Result<Output>),
}

impl<Output: Send> Sliced<Output> {
    pub(crate) fn new(
        threads: Threads,
        work: impl Future<Output = Result<Output>> + Send + 'static,
    ) -> Self {
        Self {
            stage: Stage::Working(Job::new(work)),
            threads,
        }
    }

    /// Works on this thread for about this long, and returns whether the work is done. It always does a little.
    pub fn run_for(&mut self, duration: Duration) -> bool {
        self.run_until(clock::spent_after(duration))
    }

    /// The same until `is_spent` says so, which is asked after each small step.
    pub fn run_until(&mut self, mut is_spent: impl FnMut() -> bool) -> bool {
        while let Stage::Working(job) = &mut self.stage {
            match threads::in_a_slice(|| job.resume()) {
                Some(result) => self.stage = Stage::Done(result),
                None if is_spent() => return false,
                None => {}
            }
        }
        true
    }

    /// Does whatever is left, and gives the result.
    pub fn finish(self) -> Result<Output> {
        match self.stage {
            Stage::Working(job) => self.threads.run(|| job.finish()),
            Stage::Done(result) => result,
        }
    }
}

impl<Output> fmt::Debug for Sliced<Output> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_done = matches!(self.stage, Stage::Done(_));
        f.debug_struct("Sliced")
            .field("is_done", &is_done)
            .finish_non_exhaustive()
    }
}
