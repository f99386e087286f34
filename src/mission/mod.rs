//! What an autopilot is told, and how it flies that. Writing, checking and mending all use this one model.
//!
//! A [`Mission`] is a list of items, as a file holds them.
//!
//! | Files | Job |
//! | --- | --- |
//! | `item`, `model`, `fence`, `altitude`, `autopilot` | The mission itself, and what it is for |
//! | `sequencer`, `flight_plan` | Follows the items, through jumps and returns, into the setpoints that are visited |
//! | `simulate`, `aeroplane`, `rotorcraft`, `flight` | Flies a flight plan in each way that an autopilot might |
//! | `check`, `refusals` | Holds those flights to the limits, and the items to what the autopilot accepts |
//! | `altitude_solver`, `altitude_envelope` | Chooses altitudes under which every flight keeps the limits |
//! | `pipeline`, `allowance`, `draft`, `fence_in` | The steps that every mission that is made goes through, ending in its check |
//! | `plan`, `plan_aeroplane`, `from_route`, `smooth` | The ways into the pipeline: a trip, a route or another mission |
//! | `lift` | New altitudes for a mission whose items are otherwise kept |

mod aeroplane;
mod airframe;
mod allowance;
mod altitude;
mod altitude_envelope;
mod altitude_solver;
mod approach_path;
mod autopilot;
mod check;
mod corners;
mod draft;
mod fence;
mod fence_in;
mod flight;
mod flight_plan;
mod from_route;
mod item;
mod lift;
mod mission_plan;
pub(crate) mod model;
mod options;
mod pipeline;
mod plan;
mod plan_aeroplane;
mod refusals;
mod rotorcraft;
mod sequencer;
mod simulate;
mod smooth;

pub use airframe::Airframe;
pub use altitude::Altitude;
pub use autopilot::Autopilot;
pub use fence::{Fence, FenceShape};
pub use item::{Command, Item as MissionItem};
pub use mission_plan::MissionPlan;
pub use model::Mission;
pub use options::MissionOptions;
pub use smooth::SmoothedMission;
