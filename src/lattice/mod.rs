//! The searches whose states hold more than a cell: a heading, an interval of altitudes, the stage
//! of the trip.
//!
//! | File | Holds |
//! | --- | --- |
//! | `course` | The places that a route must pass, as these searches see them |
//! | `dubins` | The geometry of turning |
//! | `steering`, `tacks`, `curves` | The moves: between nodes, or by arcs and straights |
//! | `follower`, `levels` | What happens to the heights along a move |
//! | `guide`, `pitch_guide`, `snags` | The estimate of the cost that is left |
//! | `poses` | The search that puts those together |
//! | `open_sky` | A quicker search for a flight with nothing overhead |

mod course;
mod curves;
mod dubins;
mod follower;
mod guide;
mod levels;
mod open_sky;
mod pitch_guide;
mod poses;
mod snags;
mod steering;
mod tacks;

pub(crate) use course::{Course, Target};
pub(crate) use curves::Curves;
pub(crate) use dubins::{Circle, Plane, Pose, Tangent, turn_between, unit};
pub(crate) use follower::Follower;
pub(crate) use guide::{Guide, GuideExtent, GuideSearch};
pub(crate) use open_sky::OpenSky;
pub(crate) use poses::{Altitudes, PoseSearch, PosedPath, Setup};
pub(crate) use snags::Snags;
pub(crate) use steering::Steering;
pub(crate) use tacks::Tacks;

/// Puts any stage before the next when the nearest state is picked.
const STAGE_DISTANCE_M: f64 = 1e9;
