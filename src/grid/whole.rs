//! All that the queries of one planner share: its legs and its graph in both directions, its
//! landmarks, and the memory of searches that have ended.

use std::sync::{Arc, Mutex, PoisonError};

use super::astar::GridMemory;
use super::edges::Edges;
use super::landmarks::Landmarks;
use super::moves::Moves;
use crate::legs::LegValidator;

/// The way that a search runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    /// From the start, as the vehicle travels.
    Forwards,
    /// From the goal.
    Backwards,
}

impl Direction {
    pub fn reversed(self) -> Self {
        match self {
            Self::Forwards => Self::Backwards,
            Self::Backwards => Self::Forwards,
        }
    }
}

pub(crate) struct Grid {
    forwards: Arc<Edges>,
    /// The same graph with every edge turned round.
    backwards: Arc<Edges>,
    pub landmarks: Option<Arc<Landmarks>>,
    spare_memory: Mutex<Vec<GridMemory>>,
}

impl Grid {
    /// It keeps up to `cache_bytes` of edges between queries.
    pub fn new(legs: LegValidator, moves: Moves, cache_bytes: usize) -> Self {
        let forwards = Edges::new(legs, moves, cache_bytes);
        Self {
            backwards: Arc::new(forwards.reversed()),
            forwards: Arc::new(forwards),
            landmarks: None,
            spare_memory: Mutex::default(),
        }
    }

    /// The same graph, and the edges that it has kept, with these landmarks.
    pub fn with_landmarks(&self, landmarks: Option<Arc<Landmarks>>) -> Self {
        Self {
            forwards: self.forwards.clone(),
            backwards: self.backwards.clone(),
            landmarks,
            spare_memory: Mutex::default(),
        }
    }

    pub fn moves(&self) -> Moves {
        self.forwards.moves
    }

    /// The legs as a search in this direction meets them.
    pub fn legs(&self, direction: Direction) -> &LegValidator {
        match direction {
            Direction::Forwards => &self.forwards.legs,
            Direction::Backwards => &self.backwards.legs,
        }
    }

    /// The graph for a search in this direction. Where both are the same, one serves, and its
    /// edges are built once.
    pub fn edges(&self, direction: Direction) -> &Arc<Edges> {
        if direction == Direction::Forwards || self.forwards.legs.is_symmetric() {
            &self.forwards
        } else {
            &self.backwards
        }
    }

    /// The memory that is held between queries: terrain, layers, edges and landmarks.
    pub fn bytes(&self) -> usize {
        let landmark_bytes = self.landmarks.as_ref().map_or(0, |all| all.bytes);
        self.forwards.legs.bytes() + self.forwards.bytes() + landmark_bytes
    }

    pub(super) fn borrow_memory(&self) -> GridMemory {
        let mut spare = self
            .spare_memory
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        spare.pop().unwrap_or_default()
    }

    pub(super) fn return_memory(&self, memory: GridMemory) {
        let mut spare = self
            .spare_memory
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        spare.push(memory);
    }
}
