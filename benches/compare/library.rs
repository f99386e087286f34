//! The exact 8-move search of a `tank` in the library, on one thread, beside the peers on the same graph.

use switchback::{Moves, Planner, Smoothing, Terrain, Vehicle};

use crate::Result;
use crate::pairs::{Pair, with_and_without_routes};
use crate::peers::Stored;
use crate::table::{assert_equal, each, heading, mean, median, row, timed};

const PAIRS: usize = 21;

pub fn compare(dem: &str, terrain: &Terrain) -> Result<()> {
    let exact = || {
        Planner::new(terrain, Vehicle::tank().on_its_line())
            .moves(Moves::Eight)
            .smoothing(Smoothing::Off)
    };
    let warm = exact();
    let (pairs, _) = with_and_without_routes(&warm, PAIRS)?;
    heading(&format!(
        "{dem}: tank, in the library, {PAIRS} random pairs that have an 8-move route"
    ));

    let (stored, building_s) = timed(|| Stored::build(&exact()));
    let stored = stored?;
    let (their_costs, petgraph) = each(&pairs, |pair| stored.petgraph(pair));
    let flat = stored.flatten();
    let (flat_costs, pathfinding) = each(&pairs, |pair| stored.pathfinding(&flat, pair));
    assert_equal(&their_costs, &flat_costs, "pathfinding");

    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let mean_s = |planner: &(dyn Fn() -> Planner + Sync)| {
        let (costs, seconds) =
            one_thread.install(|| each(&pairs, |pair| raw_cost(&planner(), pair)));
        assert_equal(&costs, &their_costs, "petgraph");
        mean(&seconds)
    };
    let warm_s = mean_s(&|| warm.clone());
    row(
        "Exact 8-move query, warm, mean",
        warm_s,
        "petgraph",
        mean(&petgraph),
    );
    row("The same", warm_s, "pathfinding", mean(&pathfinding));

    let (prepared, preparing_s) = timed(|| warm.clone().prepared());
    let prepared = prepared?;
    let work = format!("The same, prepared in {preparing_s:.1} s");
    row(
        &work,
        mean_s(&|| prepared.clone()),
        "petgraph",
        mean(&petgraph),
    );
    drop((flat, prepared, warm));

    let cold_s = mean_s(&|| exact().cache_bytes(0));
    let built_first_s = building_s + mean(&petgraph);
    row(
        "Loaded DEM to first route, mean",
        cold_s,
        "petgraph, built first",
        built_first_s,
    );

    for vehicle in [Vehicle::tank().on_its_line(), Vehicle::helicopter()] {
        let new_plan = |[from, to]: Pair| Planner::new(terrain, vehicle.clone()).plan(from, to);
        let (plans, seconds) = each(&pairs, new_plan);
        plans.into_iter().try_for_each(|plan| plan.map(drop))?;
        let work = format!(
            "A default plan with a new planner, {}, median",
            vehicle.name()
        );
        row(
            &work,
            median(&seconds),
            "petgraph, 8-move tank",
            median(&petgraph),
        );
    }
    Ok(())
}

fn raw_cost(planner: &Planner, [from, to]: Pair) -> Option<f64> {
    planner.plan(from, to).ok().map(|plan| plan.raw().cost())
}
