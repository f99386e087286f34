//! What the costs of an analysis measure, and how one is named, shown and read.

use crate::error::{Error, Result};
use crate::legs::Constraints;
use crate::message::{Setting, message};
use crate::planner::Planner;
use crate::vehicle::Objective;

/// Each unit of cost, what it measures, and its size in metres, seconds or joules.
const UNITS: [(&str, Objective, f64); 8] = [
    ("m", Objective::Distance, 1.0),
    ("km", Objective::Distance, 1e3),
    ("s", Objective::Time, 1.0),
    ("min", Objective::Time, 60.0),
    ("h", Objective::Time, 3600.0),
    ("J", Objective::Energy, 1.0),
    ("Wh", Objective::Energy, 3600.0),
    ("kWh", Objective::Energy, 3.6e6),
];

/// What the costs of a [`Reach`](crate::Reach), a [`Corridor`](crate::Corridor) or a
/// [`CostMatrix`](crate::CostMatrix) measure.
///
/// ```
/// use switchback::{Frame, Layer, Planner, Terrain, Vehicle};
///
/// let flat = Terrain::from_fn(Frame::local(40, 30, 10.0)?, |_, _| 0.0);
/// let walking = Planner::new(&flat, Vehicle::hiker());
/// assert_eq!(walking.cost_kind()?.show(5400.0), "1.5 h");
/// let weighted = walking.cost_factors(Layer::from_fn(flat.frame(), |_, _| 3.0));
/// assert_eq!(weighted.cost_kind()?.name(), "cost");
/// assert_eq!(weighted.cost_kind()?.show(5400.0), "5400");
/// # Ok::<(), switchback::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CostKind {
    /// The objective itself: a true distance, time or energy. Land cover changes a time, and it stays one.
    Plain(Objective),
    /// The objective times [`Planner::cost_factors`]. It ranks routes, and has no unit.
    Weighted(Objective),
    /// That of [`Planner::custom_cost`], which has no known unit.
    Custom,
}

impl CostKind {
    pub(crate) fn of(constraints: &Constraints) -> Self {
        if constraints.custom.is_some() {
            Self::Custom
        } else if constraints.obstacles.is_weighted {
            Self::Weighted(constraints.vehicle.objective())
        } else {
            Self::Plain(constraints.vehicle.objective())
        }
    }

    /// `distance`, `time`, `energy` or `earthwork` if the cost is truly that, and otherwise `cost`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain(objective) => objective.name(),
            Self::Weighted(_) | Self::Custom => "cost",
        }
    }

    /// `m`, `s`, `J` or `m³`, or nothing for a weighted or custom cost.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Plain(Objective::Distance) => "m",
            Self::Plain(Objective::Time) => "s",
            Self::Plain(Objective::Energy) => "J",
            Self::Plain(Objective::Earthwork) => "m³",
            Self::Weighted(_) | Self::Custom => "",
        }
    }

    /// The name of a column of such costs: `distance_m`, `time_s`, `energy_j` or `cost`.
    pub fn column_name(self) -> String {
        match self.unit() {
            "" => self.name().to_owned(),
            unit => format!("{}_{}", self.name(), unit.to_lowercase()),
        }
    }

    /// A cost to three digits or to a whole number, in the unit that suits its size: `45 min`, `1.2 km` or `5400`.
    pub fn show(self, cost: f64) -> String {
        let (size, unit) = self.unit_for(cost);
        let digits = (2.0 - (cost / size).log10().floor()).clamp(0.0, 9.0) as i32;
        let rounded = (cost / size * 10_f64.powi(digits)).round() / 10_f64.powi(digits);
        format!("{rounded} {unit}").trim_end().to_owned()
    }

    /// The size and the name of the unit in which a cost is shown.
    pub(crate) fn unit_for(self, cost: f64) -> (f64, &'static str) {
        let Self::Plain(objective) = self else {
            return (1.0, "");
        };
        match (objective, cost) {
            (Objective::Distance, 1e3..) => (1e3, "km"),
            (Objective::Time, 3600.0..) if cost >= 7200.0 || cost % 1800.0 == 0.0 => (3600.0, "h"),
            (Objective::Time, 60.0..) => (60.0, "min"),
            (Objective::Energy, 3.6e5..) => (3.6e6, "kWh"),
            (Objective::Energy, _) => (3600.0, "Wh"),
            _ => (1.0, self.unit()),
        }
    }

    /// Reads a cost as users write it: a bare number, or one with a unit of the objective, such as `5km`, `90min` or
    /// `3kWh`. A weighted `1h` is what an hour costs where the factor is 1.
    /// An error names the `setting` that it was given for.
    pub fn parse(self, setting: Setting, text: &str) -> Result<f64> {
        let text = text.trim();
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = &text[number.len()..];
        let measures =
            |objective| [Self::Plain(objective), Self::Weighted(objective)].contains(&self);
        let units = || UNITS.iter().filter(|known| measures(known.1));
        let size = match unit {
            "" => Some(1.0),
            _ => units().find_map(|known| known.0.eq_ignore_ascii_case(unit).then_some(known.2)),
        };
        if let (Some(size), Ok(number)) = (size, number.trim().parse::<f64>()) {
            return Ok(number * size);
        }
        let problem = match self {
            Self::Plain(objective) | Self::Weighted(objective) => message!(
                "'{text}' is not an amount of {}, which this vehicle minimises. Give a number and one of {}, or change {}",
                objective.name(),
                units().map(|unit| unit.0).collect::<Vec<_>>().join(", "),
                Setting::Minimize
            ),
            Self::Custom => {
                message!("'{text}' is not a bare number, and a custom cost has no unit")
            }
        };
        Err(Error::setting(setting, problem))
    }
}

impl Planner {
    /// What its costs measure.
    pub fn cost_kind(&self) -> Result<CostKind> {
        Ok(CostKind::of(&*self.legs()?))
    }
}
