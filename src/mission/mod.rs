//! What an autopilot is told, and how it flies that. Writing, checking and mending all use this one model.
//!
//! A [`Mission`] is a list of items, as a file holds them.
//!
//! | Files | Job |
//! | --- | --- |
//! | `item`, `model`, `fence`, `altitude`, `autopilot`, `dji_aircraft` | The mission itself, and what it is for |
//! | `parameters`, `altimeter`, `onboard_terrain` | What the aircraft is set to, and how it knows its height |
//! | `sequencer`, `flight_plan` | Follows the items, through jumps and returns, into the setpoints that are visited |
//! | `simulate`, `aeroplane`, `rotorcraft`, `vtol`, `ramp`, `flight` | Flies a flight plan in each way that an autopilot might |
//! | `returns` | Flies the autopilot's return from every point of a flight |
//! | `check`, `refusals` | Holds those flights to the limits, and the items to what the autopilot accepts |
//! | `altitude_solver`, `altitude_envelope` | Chooses altitudes under which every flight keeps the limits |
//! | `equip` | Chooses the parameters that a mission needs |
//! | `pipeline`, `allowance`, `draft`, `ends`, `fence_in`, `safe_return` | The steps that every mission that is made goes through, ending in its check |
//! | `plan`, `plan_aeroplane`, `from_route`, `smooth` | The ways into the pipeline: a trip, a route or another mission |
//! | `work`, `transits`, `estimate`, `sorties` | A job: holds and photos, the ways between a survey's passes, and its split into missions |
//! | `lift`, `convert` | New altitudes, or another autopilot, for a mission whose items are otherwise kept |

mod aeroplane;
mod airframe;
mod allowance;
mod altimeter;
mod altitude;
mod altitude_envelope;
mod altitude_solver;
mod approach_path;
mod autopilot;
mod check;
mod convert;
mod corners;
mod detour;
mod dji_aircraft;
mod draft;
mod ends;
mod equip;
mod estimate;
mod fence;
mod fence_in;
mod flight;
mod flight_plan;
mod from_route;
mod item;
mod lift;
mod mission_plan;
pub(crate) mod model;
mod onboard_terrain;
mod options;
pub(crate) mod parameters;
mod pipeline;
mod plan;
mod plan_aeroplane;
mod ramp;
mod refusals;
mod returns;
mod rotorcraft;
mod rover;
mod safe_return;
mod sequencer;
mod simulate;
mod smooth;
mod sorties;
mod transits;
mod vtol;
mod work;

pub use airframe::Airframe;
pub use altitude::Altitude;
pub use autopilot::Autopilot;
pub use dji_aircraft::DjiAircraft;
pub use fence::{Fence, FenceShape};
pub use item::{Command, Item as MissionItem};
pub use mission_plan::MissionPlan;
pub use model::{Mission, RallyPoint};
pub use options::MissionOptions;
pub use parameters::{ParameterChange, Parameters};
pub use smooth::SmoothedMission;
pub(crate) use {
    allowance::Allowance,
    estimate::{Estimator, Load, TIME},
    pipeline::name_of,
    sorties::{Piece, notes_of_sorties},
    work::{Datum, ITEMS_OF_A_PASS, Pass, Photo},
};
