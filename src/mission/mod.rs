//! What an autopilot is told, and how it flies that. Writing, checking and mending all use this one model.
//!
//! A [`Mission`] is a list of items, as a file holds them. `course` follows the list into the stops that are visited,
//! `flight` flies those in each way that an autopilot might, and `check` holds the flights to the limits. `heights`
//! chooses altitudes under which they keep them, both for `lift` and for the last step of `plan`.

mod aeroplane;
mod airframe;
mod allowance;
mod autopilot;
mod build;
mod check;
mod corners;
mod course;
#[cfg(feature = "viewer")]
mod diagnosis;
mod fence;
mod fence_in;
mod flight;
mod heights;
mod job;
mod lift;
pub(crate) mod model;
mod options;
mod outline;
mod plan;
mod plan_aeroplane;
mod rotorcraft;
mod stop;
mod strip;
mod tube;

pub(crate) use airframe::Airframe;
pub use autopilot::Autopilot;
#[cfg(feature = "viewer")]
pub(crate) use diagnosis::{Diagnosis, Remedy};
pub(crate) use fence::{Fence, FenceShape};
pub use model::Mission;
pub use options::{Altitude, MissionOptions};
pub use plan::MissionPlan;
