//! State-lattice searches, whose states hold more than a cell: a heading, an interval of altitudes, the stage of the
//! trip.
//!
//! | File | Holds |
//! | --- | --- |
//! | `targets` | The places that a route must pass, as these searches see them |
//! | `dubins` | The geometry of turning |
//! | `primitives`, `lattice_primitives`, `dubins_primitives` | Motion primitives: between nodes, or by arcs and straights |
//! | `propagator`, `levels` | The reachable altitudes along a primitive |
//! | `cost_to_go`, `pitch_heuristic`, `penalty_regions` | The heuristic |
//! | `pose_search` | Hybrid A*, which puts those together |
//! | `open_sky` | A quicker search for a flight with nothing overhead |

mod cost_to_go;
mod dubins;
mod dubins_primitives;
mod lattice_primitives;
mod levels;
mod open_sky;
mod penalty_regions;
mod pitch_heuristic;
mod pose_search;
mod primitives;
mod propagator;
mod targets;

pub(crate) use cost_to_go::{CostToGo, CostToGoExtent, CostToGoSearch};
pub(crate) use dubins::{Circle, Plane, Pose, Tangent, turn_between, unit};
pub(crate) use dubins_primitives::DubinsPrimitives;
pub(crate) use lattice_primitives::LatticePrimitives;
pub(crate) use open_sky::OpenSky;
pub(crate) use penalty_regions::PenaltyRegions;
pub(crate) use pose_search::{Altitudes, PoseSearch, PosedPath, Setup};
pub(crate) use primitives::PrimitiveSet;
pub(crate) use propagator::Propagator;
pub(crate) use targets::{Target, Targets};

/// Added for each stage that is left, so that a state in a later stage always counts as nearer to the goal.
const STAGE_DISTANCE_M: f64 = 1e9;
