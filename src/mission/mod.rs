//! What an autopilot is told, and how it flies that. Writing, checking and mending all use this one model.
//!
//! A [`Mission`] is a list of items, as a file holds them. `course` follows the list into the stops that are visited,
//! `flight` flies those in each way that an autopilot might, and `check` holds the flights to the limits. `heights`
//! chooses altitudes under which they keep them, both for `lift` and for the last step of `plan`.

mod aeroplane;
mod airframe;
mod allowance;
mod altitude;
mod autopilot;
mod build;
mod check;
mod corners;
mod course;
mod diagnosis;
mod fence;
mod fence_in;
mod flight;
mod from_route;
mod heights;
mod item;
mod job;
mod lift;
mod mission_plan;
pub(crate) mod model;
mod options;
mod plan;
mod plan_aeroplane;
mod refusals;
mod rotorcraft;
mod smooth;
mod stop;
mod strip;
mod tube;

pub(crate) use airframe::Airframe;
pub use altitude::Altitude;
pub use autopilot::Autopilot;
pub use diagnosis::Diagnosis;
pub use fence::{Fence, FenceShape};
pub use item::{Command, Item as MissionItem};
pub use mission_plan::MissionPlan;
pub use model::Mission;
pub use options::MissionOptions;
pub use smooth::SmoothedMission;
