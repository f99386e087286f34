//! All that the queries of one planner share: its legs and its graph in both directions, its
//! landmarks, and the memory of searches that have ended.

use std::sync::{Arc, Mutex};

use super::astar::GridMemory;
use super::edges::Edges;
use super::landmarks::Landmarks;
use super::moves::Moves;
use super::tile::Siting;
use crate::legs::{LegValidator, Strictness};
use crate::terrain::Window;
use crate::threads::lock;

/// A vehicle that strays further from the middle of a patch is on the patches round it too.
const WIDEST_STRAY_CELLS: f64 = 0.44;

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
    /// The graph with its nodes in the middles of patches, for a vehicle that gains by it.
    middles: Option<Arc<Grid>>,
    pub landmarks: Option<Arc<Landmarks>>,
    spare_memory: Mutex<Vec<GridMemory>>,
}

impl Grid {
    /// It keeps up to `cache_bytes` of edges between queries.
    pub fn new(legs: LegValidator, moves: Moves, cache_bytes: usize) -> Self {
        Self::with_centres(Edges::new(legs, moves, cache_bytes))
    }

    /// See [`Edges::edited`]. It has no landmarks.
    pub fn edited(&self, legs: LegValidator, window: Window) -> Self {
        Self::with_centres(self.forwards.edited(legs, window))
    }

    fn with_centres(centres: Edges) -> Self {
        let (legs, moves) = (&centres.legs, centres.moves);
        let stray_cells = legs
            .terrain
            .frame()
            .middle_metric()
            .span(legs.stray_m(Strictness::Planning))
            .max();
        let fits_in_a_patch = stray_cells > 0.0 && stray_cells < WIDEST_STRAY_CELLS;
        let has_middles = moves == Moves::Adaptive && fits_in_a_patch && legs.has_slope_limit();
        let middles = || {
            Arc::new(Self::of(
                centres.with_nodes(Siting::Middles, centres.has_facings),
            ))
        };
        Self {
            middles: has_middles.then(middles),
            ..Self::of(centres)
        }
    }

    fn of(forwards: Edges) -> Self {
        Self {
            backwards: Arc::new(forwards.reversed()),
            forwards: Arc::new(forwards),
            middles: None,
            landmarks: None,
            spare_memory: Mutex::default(),
        }
    }

    /// The sitings of its nodes that are worth searching, the most promising first.
    pub fn sitings(&self) -> &'static [Siting] {
        let obstacles = &self.forwards.legs.obstacles;
        match self.middles {
            None => &[Siting::Centres],
            // A lane or a gap in a raster may be one cell wide.
            Some(_) if obstacles.may_block || obstacles.factors.is_some() => {
                &[Siting::Centres, Siting::Middles]
            }
            Some(_) => &[Siting::Middles, Siting::Centres],
        }
    }

    /// The same graph with its nodes sited so.
    pub fn sited(self: &Arc<Self>, siting: Siting) -> &Arc<Self> {
        self.middles
            .as_ref()
            .filter(|_| siting == Siting::Middles)
            .unwrap_or(self)
    }

    /// The graph that is searched first.
    pub fn preferred(self: &Arc<Self>) -> &Arc<Self> {
        self.sited(self.sitings()[0])
    }

    /// The same graph for a vehicle that may pivot anywhere, so that a cell has one node. No path on it costs more.
    pub fn without_facings(self: &Arc<Self>) -> Arc<Self> {
        match self.forwards.has_facings {
            true => Arc::new(Self::of(
                self.forwards.with_nodes(self.forwards.siting, false),
            )),
            false => self.clone(),
        }
    }

    /// The same graphs, and the edges that they have kept, with these landmarks for the preferred one.
    pub fn with_landmarks(&self, mut landmarks: Option<Arc<Landmarks>>) -> Self {
        let of_middles = landmarks.take_if(|_| self.sitings()[0] == Siting::Middles);
        Self {
            forwards: self.forwards.clone(),
            backwards: self.backwards.clone(),
            middles: self
                .middles
                .as_ref()
                .map(|it| Arc::new(it.with_landmarks(of_middles))),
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
        let of_middles = self.middles.iter().flat_map(|it| &it.landmarks);
        let landmark_bytes: usize = self
            .landmarks
            .iter()
            .chain(of_middles)
            .map(|all| all.bytes)
            .sum();
        self.forwards.legs.bytes() + self.forwards.bytes() + landmark_bytes
    }

    pub(super) fn borrow_memory(&self) -> GridMemory {
        lock(&self.spare_memory).pop().unwrap_or_default()
    }

    pub(super) fn return_memory(&self, memory: GridMemory) {
        lock(&self.spare_memory).push(memory);
    }
}
