//! What a pass is: a kind of search, when it is run, and how long it may take.

use crate::grid::{Direction, Moves, Siting};
use crate::lattice::{Altitudes, CostToGoExtent};
use crate::search::Weight;

/// A path over poses may cost this many times what it will when it is smoothed.
const SMOOTHING_GAIN: f64 = 1.08;
/// A first cost-to-go covers the places on routes of up to this many times its best...
const NEAR_COVERAGE: f64 = 1.15;
/// ...and that of an exploring search this many.
const WIDE_COVERAGE: f64 = 2.0;

/// The ground tracks that a search over poses tries.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::planner) enum Motion {
    /// Straight legs between nodes this many cells apart.
    Lattice { stride: f64, moves: Moves },
    /// Arcs and straights.
    Dubins { fineness: f64 },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::planner) struct PosePass {
    pub motion: Motion,
    pub altitudes: Altitudes,
    pub direction: Direction,
    pub heuristic: Option<CostToGoExtent>,
    /// Whether it delays the regions that it has expanded most: see
    /// [`ExplorationPenalty`](crate::search::ExplorationPenalty).
    pub explores: bool,
    /// Whether its cost-to-go steers clear of where earlier passes got stuck.
    pub uses_penalties: bool,
    pub weight: Weight,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::planner) enum Method {
    /// The grid of cells. Off the ground it finds only a ground track, which may have no heights.
    Grid(Siting),
    /// The grid round a short trip, with each cell cut into so many parts each way.
    Finer {
        parts: usize,
    },
    /// Ground tracks under a taut string, between nodes this many cells apart.
    OpenSky {
        stride: f64,
        moves: Moves,
    },
    Poses(PosePass),
    /// A road's line and profile together: see [`crate::design`].
    Design,
    /// The grid and the roads together, with the cost of going off the road multiplied by this.
    Roads {
        reluctance: f64,
        siting: Siting,
    },
}

/// The condition on which a pass is run. While there is no route, every pass runs but those of the last two kinds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::planner) enum When {
    /// Only if there is no route yet.
    NoRoute,
    /// Also if the route costs more than this many times the lower bound.
    AboveLeast(f64),
    /// The same, if an obstacle has been met or costs vary, so that a gap or a lane may be missed.
    InDoubt(f64),
    /// Also if the route costs more than this many times what it would without its arcs and long legs.
    AbovePivoting(f64),
    /// Only if there is a route, and it costs more than this many times the least possible.
    ToPolish(f64),
    /// Only if there is no route and the pass before was exhausted.
    AfterDeadEnd,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::planner) struct Pass {
    pub method: Method,
    pub when: When,
    /// It gives up after this many expansions, not counting those that build its cost-to-go.
    pub max_expansions: u64,
    /// It prunes every path that costs more than this many times the best route so far.
    pub leeway: f64,
    /// Whether the pass is complete: if it is exhausted, no later pass can find a route.
    pub is_complete: bool,
    /// Whether it looks for the shortest road, though earthwork is what is minimised.
    pub ignores_earth: bool,
    /// Whether it is run only to show that there is no route, so that any that it finds is dropped.
    pub only_refutes: bool,
}

impl Pass {
    pub(super) fn new(method: Method, when: When, max_expansions: u64) -> Self {
        Self {
            method,
            when,
            max_expansions,
            leeway: 1.0,
            is_complete: false,
            ignores_earth: false,
            only_refutes: false,
        }
    }

    /// The pass on the grid. It is complete, since a vehicle with more constraints has no track that the grid lacks.
    pub(super) fn grid(when: When) -> Self {
        Self::new(Method::Grid(Siting::Centres), when, u64::MAX).complete()
    }

    /// The same pass on the grid or the roads for each of the sitings in turn. Only the last may be complete, and a
    /// later one runs on the condition `later`.
    pub(super) fn on_each(self, sitings: &[Siting], later: When) -> Vec<Self> {
        let sited = |(index, &siting): (usize, &Siting)| Self {
            method: match self.method {
                Method::Roads { reluctance, .. } => Method::Roads { reluctance, siting },
                _ => Method::Grid(siting),
            },
            when: if index == 0 { self.when } else { later },
            is_complete: self.is_complete
                && index + 1 == sitings.len()
                && (index == 0 || later == When::AfterDeadEnd),
            ..self
        };
        sitings.iter().enumerate().map(sited).collect()
    }

    /// The same pass with a looser bound, because smoothing may make its path better than the best route so far.
    pub(super) fn with_leeway(self) -> Self {
        Self {
            leeway: SMOOTHING_GAIN,
            ..self
        }
    }

    pub fn is_informed(&self) -> bool {
        matches!(self.method, Method::Poses(poses) if poses.heuristic.is_some())
    }

    pub fn is_probe(&self) -> bool {
        matches!(self.method, Method::Poses(poses) if poses.heuristic.is_none())
    }

    pub fn follows_roads(&self) -> bool {
        matches!(self.method, Method::Roads { .. })
    }

    pub(super) fn complete(self) -> Self {
        Self {
            is_complete: true,
            ..self
        }
    }
}

impl PosePass {
    pub(super) fn informed(motion: Motion, field_stride: f64, weight: Weight) -> Self {
        Self {
            motion,
            altitudes: Altitudes::Intervals,
            direction: Direction::Forwards,
            heuristic: Some(CostToGoExtent {
                stride: field_stride,
                coverage: NEAR_COVERAGE,
            }),
            explores: false,
            uses_penalties: false,
            weight,
        }
    }

    /// A greedy search with no cost-to-go, which soon ends if its own end of the trip is shut in.
    pub(super) fn probe(motion: Motion, direction: Direction) -> Self {
        Self {
            motion,
            altitudes: Altitudes::Intervals,
            direction,
            heuristic: None,
            explores: false,
            uses_penalties: false,
            weight: Weight::INFLATED,
        }
    }

    /// The same pass with exploration and a wider cost-to-go, for when the heuristic's own path is a dead end.
    pub(super) fn exploring(self) -> Self {
        let widened = |extent: CostToGoExtent| CostToGoExtent {
            coverage: WIDE_COVERAGE,
            ..extent
        };
        Self {
            heuristic: self.heuristic.map(widened),
            explores: true,
            ..self
        }
    }

    pub(super) fn with_penalties(self) -> Self {
        Self {
            uses_penalties: true,
            ..self
        }
    }

    pub(super) fn backwards(self) -> Self {
        Self {
            direction: Direction::Backwards,
            ..self
        }
    }

    pub(super) fn pass(self, when: When, max_expansions: u64) -> Pass {
        Pass::new(Method::Poses(self), when, max_expansions)
    }
}
