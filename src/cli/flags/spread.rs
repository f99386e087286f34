//! The flags of the commands that search outwards from their places: `reach`, `corridor` and `matrix`.

use clap::Args;

use super::maybe;
use crate::cli::memory::MemoryFlag;
use crate::error::{Error, Result};
use crate::grid::Moves;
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

#[derive(Args)]
pub(crate) struct SpreadFlags {
    /// Fix the grid's moves (4, 8, 16, 32 or 48); each cost is then that graph's exact optimum
    #[arg(long, value_name = "N", help_heading = "Search")]
    moves: Option<String>,
    /// Stop, with exit status 3, after a search has expanded this many nodes
    #[arg(long, value_name = "N", help_heading = "Search")]
    max_expansions: Option<u64>,
    #[command(flatten)]
    memory: MemoryFlag,
}

impl SpreadFlags {
    pub fn apply(&self, mut planner: Planner) -> Result<Planner> {
        let moves = self.moves.as_deref().map(str::parse::<Moves>).transpose()?;
        planner = maybe(planner, moves, Planner::moves);
        planner = maybe(planner, self.max_expansions, Planner::max_expansions);
        Ok(planner.max_memory_bytes(self.memory.bytes()))
    }
}

/// The value of `--max-cost`, which is infinite unless it is given.
pub(crate) fn max_cost(text: Option<&str>, objective: Objective) -> Result<f64> {
    text.map_or(Ok(f64::INFINITY), |text| {
        cost("--max-cost", text, objective)
    })
}

/// The cost of an isochrone, which a search as far as `max_cost` can draw.
pub(crate) fn level(flag: &str, text: &str, objective: Objective, max_cost: f64) -> Result<f64> {
    let cost = cost(flag, text, objective)?;
    // The search holds its costs in single precision.
    if cost > 0.0 && cost as f32 <= max_cost as f32 {
        return Ok(cost);
    }
    let problem = format!("{text} is not allowed; give costs above 0 and within --max-cost");
    Err(Error::setting(flag, problem))
}

/// A cost that may have a unit, in metres, seconds or joules.
fn cost(flag: &str, text: &str, objective: Objective) -> Result<f64> {
    let text = text.trim();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = &text[number.len()..];
    let units = || UNITS.iter().filter(|known| known.1 == objective);
    let size = units().find(|known| unit.is_empty() || known.0.eq_ignore_ascii_case(unit));
    if let (Some((_, _, size)), Ok(number)) = (size, number.trim().parse::<f64>()) {
        return Ok(number * size);
    }
    let name = objective.name();
    let units = units().map(|unit| unit.0).collect::<Vec<_>>().join(", ");
    let fix = format!("Give a number and one of {units}, or change --minimize");
    let problem =
        format!("'{text}' is not an amount of {name}, which this vehicle minimises. {fix}");
    Err(Error::setting(flag, problem))
}
