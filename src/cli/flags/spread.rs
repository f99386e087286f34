//! The flags of the commands that search outwards from their places: `reach`, `corridor` and `matrix`.

use clap::Args;

use super::maybe;
use crate::cli::memory::MemoryFlag;
use crate::error::{Error, Result};
use crate::grid::Moves;
use crate::planner::{CostKind, Planner};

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
pub(crate) fn max_cost(text: Option<&str>, kind: CostKind) -> Result<f64> {
    text.map_or(Ok(f64::INFINITY), |text| kind.parse("--max-cost", text))
}

/// The cost of an isochrone, which a search as far as `max_cost` can draw.
pub(crate) fn level(flag: &str, text: &str, kind: CostKind, max_cost: f64) -> Result<f64> {
    let cost = kind.parse(flag, text)?;
    // The search holds its costs in single precision.
    if cost > 0.0 && cost as f32 <= max_cost as f32 {
        return Ok(cost);
    }
    let problem = format!("{text} is not allowed; give costs above 0 and within --max-cost");
    Err(Error::setting(flag, problem))
}
