//! Vehicles, and what a leg costs one or why it is refused.

mod corridor;
mod cost;
mod description;
mod file;
mod limit;
mod margin;
mod names;
mod objective;
mod obstacles;
mod presets;
mod rules;
mod screen;
mod spec;
mod step;

pub(crate) use crate::layers::{PlacedZone, Zone};
pub(crate) use corridor::Corridor;
pub(crate) use cost::{CostModel, GAUSS_SHARES};
pub use description::Vehicle;
pub use limit::Limit;
pub(crate) use margin::Fit;
pub use objective::Objective;
pub(crate) use obstacles::Obstacles;
pub(crate) use rules::{GRADE_SLACK, HEIGHT_SLACK_M, Rules};
pub use spec::Spec;
pub use step::{Step, StepCost};
