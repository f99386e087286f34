//! Vehicles as data: their limits, their presets and files, and their models of time and energy.

mod cost;
mod description;
mod file;
mod limit;
mod names;
mod objective;
mod presets;
mod spec;
mod step;

pub(crate) use cost::{CostModel, GAUSS_SHARES};
pub use description::Vehicle;
pub use limit::Limit;
pub use objective::Objective;
pub use spec::Spec;
pub use step::{Step, StepCost};
