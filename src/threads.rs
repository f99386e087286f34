//! Where work runs: shared out on a pool of threads, or on the thread that asked for it.
//!
//! A planner's [`Threads`] are put in force where a query begins. Code below that calls [`map`] and [`join`], which give
//! the same results either way.

use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::ThreadPool;
use rayon::prelude::*;

/// Which threads a planner may use.
#[derive(Debug, Clone, Default)]
pub(crate) enum Threads {
    /// The pool that the caller is in, or else rayon's global one.
    #[default]
    Shared,
    Caller,
    Pool(Arc<ThreadPool>),
}

impl Threads {
    pub fn run<Output: Send>(&self, work: impl FnOnce() -> Output + Send) -> Output {
        match self {
            _ if is_in_a_slice() => work(),
            Self::Shared => work(),
            Self::Caller => in_mode(Mode::Alone, work),
            Self::Pool(pool) => pool.install(|| in_mode(Mode::Sharing, work)),
        }
    }

    /// [`map`] on these threads.
    pub fn map<Item: Send, Output: Send>(
        &self,
        items: impl IntoIterator<Item = Item>,
        work: impl Fn(Item) -> Output + Send + Sync,
    ) -> Vec<Output> {
        let items = Vec::from_iter(items);
        self.run(|| map(items, work))
    }

    pub fn count(&self) -> usize {
        self.run(|| match is_alone() {
            true => 1,
            false => rayon::current_num_threads(),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Sharing,
    Alone,
    /// Alone, and in steps so short that a budget of time can be kept.
    Sliced,
}

thread_local! {
    static MODE: Cell<Mode> = const { Cell::new(Mode::Sharing) };
}

fn in_mode<Output>(mode: Mode, work: impl FnOnce() -> Output) -> Output {
    /// It restores the mode even if a user's cost panics.
    struct Restore(Mode);
    impl Drop for Restore {
        fn drop(&mut self) {
            MODE.set(self.0);
        }
    }
    let _restore = Restore(MODE.replace(mode));
    work()
}

/// Does work as part of a slice of time. It stays on this thread, since a pool may be busy with the caller's own work.
pub(crate) fn in_a_slice<Output>(work: impl FnOnce() -> Output) -> Output {
    in_mode(Mode::Sliced, work)
}

pub(crate) fn is_in_a_slice() -> bool {
    MODE.get() == Mode::Sliced
}

/// Whether all work stays on this thread.
pub(crate) fn is_alone() -> bool {
    MODE.get() != Mode::Sharing || cfg!(target_family = "wasm")
}

/// The results of `work` on each item, in order.
pub(crate) fn map<Item: Send, Output: Send>(
    items: impl IntoIterator<Item = Item>,
    work: impl Fn(Item) -> Output + Send + Sync,
) -> Vec<Output> {
    let items = Vec::from_iter(items);
    if is_alone() || items.len() < 2 {
        items.into_iter().map(work).collect()
    } else {
        items.into_par_iter().map(work).collect()
    }
}

pub(crate) fn join<One: Send, Other: Send>(
    one: impl FnOnce() -> One + Send,
    other: impl FnOnce() -> Other + Send,
) -> (One, Other) {
    if is_alone() {
        (one(), other())
    } else {
        rayon::join(one, other)
    }
}

/// Takes a lock whose value stays sound even if another thread panicked while it held it.
#[inline]
pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
