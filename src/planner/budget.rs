//! What bounds a query: its limits as a whole, and the budget for one slice of it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::clock::Stopwatch;
use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};
use crate::search::{Engine, Expansion};
use crate::threads::{Threads, is_in_a_slice};

/// Limits and the cancel signal are looked at after this many expansions.
pub(crate) const SLICE: u64 = 1024;
/// The work between two pauses of finishing or snapping counts as this much: see [`Budget::work`].
pub(crate) const ROUND_OF_WORK: u64 = 500;

/// Within a slice of time, a step does only about this much work.
const STEP_OF_WORK: u64 = 32;

/// What the work between two pauses counts as now.
pub(super) fn round_of_work() -> u64 {
    if is_in_a_slice() {
        STEP_OF_WORK
    } else {
        ROUND_OF_WORK
    }
}

/// Stops a search from another thread. Clones share the signal.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A signal that has not been given.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the signal.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the signal has been given.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Why a query was stopped before it had an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stopped {
    /// Its [`Cancel`](crate::Cancel) signal was given.
    Cancelled,
    /// It used up this budget of expansions.
    Budget(u64),
    /// It reached this limit, in bytes.
    Memory(usize),
    /// It ran for this long.
    Time(Duration),
}

impl Stopped {
    /// Why, and what to do about it.
    pub fn message(self) -> Message {
        match self {
            Self::Cancelled => "the search was cancelled".into(),
            Self::Budget(count) => message!(
                "the search used its budget of {count} expansions. Raise {}",
                Setting::MaxExpansions
            ),
            Self::Time(time) => message!(
                "the search used its {} s. Raise {}",
                time.as_secs_f64(),
                Setting::MaxTime
            ),
            Self::Memory(bytes) => message!(
                "the search reached its memory limit of {} MB. Raise {}, or look for a route on a coarser grid first with {}",
                bytes / 1_000_000,
                Setting::MaxMemory,
                Setting::Resolution
            ),
        }
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message().plain())
    }
}

/// The limits of a whole query, which all of its passes share.
#[derive(Debug, Clone)]
pub(crate) struct SearchLimits {
    pub max_expansions: u64,
    pub max_memory_bytes: usize,
    pub max_time: Option<Duration>,
    /// When the query began, if it has a limit of time. The searches that it nests keep this.
    pub began: Option<Stopwatch>,
    pub cancel: Cancel,
    pub threads: Threads,
}

impl Default for SearchLimits {
    fn default() -> Self {
        Self {
            max_expansions: u64::MAX,
            max_memory_bytes: usize::MAX,
            max_time: None,
            began: None,
            cancel: Cancel::new(),
            threads: Threads::default(),
        }
    }
}

impl SearchLimits {
    /// Why a query that has come this far must stop, if it must. `bytes` is asked only if there is
    /// a limit on it.
    pub fn reached(&self, expanded: u64, bytes: impl FnOnce() -> usize) -> Option<Stopped> {
        if self.cancel.is_cancelled() {
            Some(Stopped::Cancelled)
        } else if expanded >= self.max_expansions {
            Some(Stopped::Budget(self.max_expansions))
        } else if self.max_memory_bytes < usize::MAX && bytes() > self.max_memory_bytes {
            Some(Stopped::Memory(self.max_memory_bytes))
        } else {
            self.lateness()
        }
    }

    pub fn lateness(&self) -> Option<Stopped> {
        let (most, began) = self.max_time.zip(self.began)?;
        (began.elapsed() >= most).then_some(Stopped::Time(most))
    }

    /// The same as an error.
    pub fn allow(&self, expanded: u64, bytes: impl FnOnce() -> usize) -> Result<()> {
        match self.reached(expanded, bytes) {
            Some(why) => Err(Error::Stopped(why)),
            None => Ok(()),
        }
    }
}

/// What a solver may spend in one call, and what it did spend.
pub(super) struct Budget {
    allowance: u64,
    most_work: u64,
    /// Whether the caller wants to see the node that is expanded.
    pub is_watched: bool,
    pub seen: Option<Expansion>,
    pub expanded: u64,
    /// The work done, in units of one expansion of the grid, which takes about a microsecond.
    pub work: u64,
}

impl Budget {
    pub fn of(allowance: u64) -> Self {
        Self {
            allowance,
            most_work: if is_in_a_slice() {
                STEP_OF_WORK
            } else {
                u64::MAX
            },
            is_watched: false,
            seen: None,
            expanded: 0,
            work: 0,
        }
    }

    /// The same budget, which is also spent once about this much work has been done.
    pub fn up_to_work(self, most_work: u64) -> Self {
        Self {
            most_work: self.most_work.min(most_work),
            ..self
        }
    }

    /// A budget of one expansion, whose node is then stored in `seen`.
    pub fn watched() -> Self {
        Self {
            is_watched: true,
            ..Self::of(1)
        }
    }

    /// Runs a search until this budget is spent or the search has expanded `until` nodes in all. Each expansion counts
    /// as `work` units. Returns whether the search is over.
    pub fn spend_on(&mut self, engine: &mut dyn Engine, until: u64, work: u64) -> bool {
        let before = engine.expanded();
        let affordable = self.most_work.div_ceil(work.max(1));
        let count = self
            .allowance
            .min(affordable)
            .min(until.saturating_sub(before));
        let is_over = if count == 0 {
            false
        } else if self.is_watched {
            self.seen = engine.step();
            self.seen.is_none()
        } else {
            engine.run(count)
        };
        let spent = engine.expanded() - before;
        self.allowance = self.allowance.saturating_sub(spent);
        self.expanded += spent;
        self.work += spent * work;
        is_over
    }
}
