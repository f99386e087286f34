//! Vehicles, and what a leg costs one or why it is refused.

mod corridor;
mod cost;
mod file;
mod limit;
mod margin;
mod obstacles;
mod presets;
mod rules;
mod screen;

pub(crate) use crate::layers::{PlacedZone, Zone};
pub(crate) use corridor::Corridor;
pub(crate) use cost::{CostModel, GAUSS_SHARES};
pub use cost::{Objective, Step, StepCost};
pub use limit::{Limit, Spec};
pub(crate) use margin::Fit;
pub(crate) use obstacles::Obstacles;
pub(crate) use rules::{GRADE_SLACK, HEIGHT_SLACK_M, Rules};

use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Land,
    Foot,
    Air,
}

/// A land vehicle, a walker or an aircraft: its limits, and the figures that give its time and energy.
///
/// ```
/// use switchback::{Limit, Vehicle};
///
/// let low_flyer = Vehicle::helicopter().with(Limit::Ceiling, 1900.0);
/// assert_eq!(low_flyer.limit(Limit::Clearance), Some(50.0));
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Vehicle {
    name: String,
    kind: Kind,
    limits: [Option<f64>; Limit::COUNT],
    specs: [f64; Spec::COUNT],
    objective: Objective,
}

impl Vehicle {
    /// The preset's name, or the one given in its file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is an aircraft.
    pub fn flies(&self) -> bool {
        self.kind == Kind::Air
    }

    /// Whether its route has heights of its own, as a flight or a built road has, or else lies on the ground.
    pub fn has_own_heights(&self) -> bool {
        self.flies()
            || self
                .limit(Limit::MaxCutFill)
                .is_some_and(|depth_m| depth_m > 0.0)
    }

    /// The value of a limit in degrees or metres, if the vehicle has it.
    pub fn limit(&self, limit: Limit) -> Option<f64> {
        self.limits[limit as usize]
    }

    /// Sets a limit, in degrees or metres. A bad value is reported when the vehicle is used.
    #[must_use]
    pub fn with(mut self, limit: Limit, value: f64) -> Self {
        self.limits[limit as usize] = Some(value);
        self
    }

    /// Lifts a limit.
    #[must_use]
    pub fn without(mut self, limit: Limit) -> Self {
        self.limits[limit as usize] = None;
        self
    }

    /// A figure of its time and energy model.
    pub fn spec(&self, spec: Spec) -> f64 {
        self.specs[spec as usize]
    }

    /// Sets a figure of its time and energy model.
    #[must_use]
    pub fn with_spec(mut self, spec: Spec, value: f64) -> Self {
        self.specs[spec as usize] = value;
        self
    }

    /// What its routes minimise.
    pub fn objective(&self) -> Objective {
        self.objective
    }

    /// Sets what its routes minimise.
    #[must_use]
    pub fn minimizing(self, objective: Objective) -> Self {
        Self { objective, ..self }
    }

    /// Checks that each value is in range, fits this kind of vehicle, and contradicts no other.
    pub fn validate(&self) -> Result<()> {
        for &limit in Limit::ALL {
            let Some(value) = self.limit(limit) else {
                continue;
            };
            limit.validate(value)?;
            if !limit.applies(self.flies()) {
                let (is, needs) = if self.flies() {
                    ("flies", "a land vehicle")
                } else {
                    ("does not fly", "an aircraft")
                };
                let problem = format!(
                    "is a limit of {needs}, and --vehicle {} {is}. Drop one of the two",
                    self.name
                );
                return Err(Error::setting(limit.flag(), problem));
            }
        }
        Spec::ALL
            .iter()
            .try_for_each(|&spec| spec.validate(self.spec(spec)))?;
        let clearance_m = self.limit(Limit::Clearance).unwrap_or(0.0);
        match self.limit(Limit::MaxAgl) {
            Some(max_agl_m) if max_agl_m <= clearance_m => Err(Error::setting(
                "--max-agl",
                format!(
                    "{max_agl_m} m leaves no room above --clearance {clearance_m} m. Raise one or lower the other"
                ),
            )),
            _ => Ok(()),
        }
    }
}

/// "Did you mean ...?" where one of `known` is close to `given`, and the list of them.
pub(crate) fn suggest(given: &str, known: &[&str]) -> String {
    let likeness = |name: &&&str| (strsim::jaro_winkler(given, name) * 1000.0) as u32;
    let guess = known
        .iter()
        .max_by_key(likeness)
        .filter(|name| likeness(name) > 800);
    let guess = guess
        .map(|name| format!("Did you mean '{name}'? "))
        .unwrap_or_default();
    format!("{guess}Choose from: {}", known.join(", "))
}
