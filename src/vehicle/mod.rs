//! Vehicles as data: their limits, their presets and files, and their models of time and energy.

mod conditions;
mod cost;
mod description;
mod limit;
mod objective;
mod presets;
mod section;
mod settings;
mod spec;
mod step;
mod temperature;
mod wind;

pub(crate) use cost::{CostModel, GAUSS_FRACTIONS};
pub use description::Vehicle;
pub use limit::Limit;
pub use objective::Objective;
pub(crate) use section::CrossSection;
pub use spec::Spec;
pub use step::{Declared, Step, StepCost};
pub use temperature::Temperature;
pub use wind::Wind;
