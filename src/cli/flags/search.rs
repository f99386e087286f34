//! The flags that steer and bound the search.

use clap::Args;

use super::maybe;
use crate::cli::memory::MemoryFlag;
use crate::error::Result;
use crate::planner::Planner;
use crate::{Moves, Smoothing};

#[derive(Args)]
pub(crate) struct SearchFlags {
    /// Fix the grid's moves (4, 8, 16, 32 or 48); the raw land path is then that graph's exact optimum
    #[arg(long, value_name = "N", help_heading = "Search")]
    moves: Option<String>,
    /// If there is no route, move an end or a via point by up to this, to the nearest place that has one
    #[arg(long, value_parser = super::length_m, value_name = "METRES", allow_hyphen_values = true)]
    snap: Option<f64>,
    /// Return the raw path as the route
    #[arg(long, help_heading = "Search")]
    no_smooth: bool,
    /// Weight the heuristic: 0 is Dijkstra, 1 is A*, more is faster but not exact, inf is greedy
    #[arg(
        long,
        value_name = "W",
        allow_hyphen_values = true,
        help_heading = "Search"
    )]
    weight: Option<f64>,
    /// Stop, with exit status 3, after expanding this many nodes
    #[arg(long, value_name = "N", help_heading = "Search")]
    max_expansions: Option<u64>,
    #[command(flatten)]
    pub memory: MemoryFlag,
}

impl SearchFlags {
    pub fn apply(&self, mut planner: Planner) -> Result<Planner> {
        planner = maybe(
            planner,
            self.moves.as_deref().map(str::parse::<Moves>).transpose()?,
            Planner::moves,
        );
        planner = maybe(
            planner,
            self.no_smooth.then_some(Smoothing::Off),
            Planner::smoothing,
        );
        planner = maybe(planner, self.snap, Planner::snap_m);
        planner = planner.max_memory_bytes(self.memory.bytes());
        planner = maybe(planner, self.weight, Planner::heuristic_weight);
        Ok(maybe(planner, self.max_expansions, Planner::max_expansions))
    }
}
