//! Undo and redo.

use std::collections::VecDeque;

const MOST_STEPS: usize = 200;

/// A run of changes that is undone as one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Run {
    /// A drag or a stroke on the ground.
    OnGround,
    /// The drag of a slider, or the typing of a number.
    OnPanel,
}

pub(super) struct History<State> {
    past: VecDeque<State>,
    present: State,
    future: Vec<State>,
    open_run: Option<Run>,
}

impl<State: PartialEq> History<State> {
    pub fn new(present: State) -> Self {
        Self {
            past: VecDeque::new(),
            present,
            future: Vec::new(),
            open_run: None,
        }
    }

    pub fn present(&self) -> &State {
        &self.present
    }

    pub fn record(&mut self, state: State, run: Option<Run>) {
        if state == self.present {
            return;
        }
        let before = std::mem::replace(&mut self.present, state);
        if run.is_none() || run != self.open_run {
            self.past.push_back(before);
        }
        if self.past.len() > MOST_STEPS {
            self.past.pop_front();
        }
        self.future.clear();
        self.open_run = run;
    }

    pub fn end(&mut self, run: Run) {
        self.open_run.take_if(|open| *open == run);
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(state) = self.past.pop_back() {
            self.future
                .push(std::mem::replace(&mut self.present, state));
            self.open_run = None;
        }
    }

    pub fn redo(&mut self) {
        if let Some(state) = self.future.pop() {
            self.past
                .push_back(std::mem::replace(&mut self.present, state));
        }
    }
}
