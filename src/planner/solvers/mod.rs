//! The search of each kind of pass, behind one trait.

mod design;
mod finer;
mod grid;
mod open_sky;
mod poses;
mod roads;
mod solver;

pub(super) use poses::HeuristicCache;
pub(super) use solver::{Candidate, Findings, Solver, Status, Tracks, Turns};

use super::query::Query;
use super::strategy::{Method, Pass};

/// The solver of a pass, unless that cannot be run here. It need find nothing that costs `cutoff` or more.
pub(super) fn solver_for(
    pass: &Pass,
    query: &Query,
    heuristics: &mut HeuristicCache,
    cutoff: f64,
) -> Option<Box<dyn Solver>> {
    let by_length = pass.ignores_earth.then(|| query.by_length());
    let query = by_length.as_ref().unwrap_or(query);
    Some(match pass.method {
        Method::Design => Box::new(design::DesignSolver::new(query)?),
        Method::Finer { parts } => Box::new(finer::FinerSolver::new(query, parts)?),
        Method::Roads { reluctance, siting } => {
            Box::new(roads::RoadSolver::new(query.sited(siting), reluctance))
        }
        Method::Grid(siting) => Box::new(grid::GridSolver::new(&query.sited(siting))),
        Method::OpenSky { stride, moves } => Box::new(open_sky::SkySolver::new(
            query,
            stride,
            moves,
            pass.max_expansions,
            cutoff,
        )),
        Method::Poses(plan) => Box::new(poses::PoseSolver::new(
            &query.sited(query.grid.sitings()[0]),
            plan,
            heuristics,
            pass.max_expansions,
            cutoff,
        )),
    })
}
