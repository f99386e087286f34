//! The passes of a query, from the quickest to the most thorough. This is the one place where a
//! kind of search is picked, and where its budget is set.
//!
//! Budgets are counted in expansions and not in seconds, so the answer is the same on any computer.

mod pass;

pub(super) use pass::{Method, Motion, Pass, PosePass, When};

use crate::grid::{Direction, Moves, Siting};
use crate::lattice::{Altitudes, Targets};
use crate::legs::{Constraints, LegValidator, RaisedValidator};
use crate::search::Weight;

/// A route that costs more than this many times the least possible is far above it: a finer pass
/// may find another way.
const FAR_ABOVE: f64 = 1.15;
/// Where a coarse pass has met an obstacle, a much smaller excess may be a gap that it missed.
const DOUBTFULLY_ABOVE: f64 = 1.01;
/// A route with arcs or long legs is good enough within this of one without them.
pub(super) const SHAPING_EXCESS: f64 = 1.015;
/// A pass that knew nothing of a zone's underside, or of a cost's altitudes, must come this near
/// the least possible to be final.
const NEARLY_LEAST: f64 = 1.002;

/// The nodes along the trip of the first lattice under open sky, where a taut string hides most of
/// the ground...
const OPEN_SKY_NODES: f64 = 40.0;
/// ...of the first lattice in a band...
const BAND_NODES: f64 = 90.0;
/// ...of a lattice of levels, each of whose nodes is many states...
const LEVEL_NODES: f64 = 40.0;
/// ...and of the first cost-to-go for arcs and long legs.
const COST_TO_GO_NODES: f64 = 120.0;
/// A second lattice has this many times the nodes each way.
const REFINEMENT: f64 = 2.5;
/// A band too thin to set the stride still gets nodes this many cells apart.
const LEAST_BAND_STRIDE: f64 = 2.0;

/// On a short trip a gap between nodes may matter, and is cheap to look for. Each row is the most cells of a trip, and
/// the parts that a cell is then cut into each way.
const FINER_GRIDS: [(f64, usize); 2] = [(32.0, 5), (64.0, 3)];

/// The fineness of the last search with arcs, past which more are not tried.
const FINEST: f64 = 3.0;
/// The cost-to-go is close to the true cost, so a small weight is enough to keep the search on its path.
const INFORMED: Weight = Weight(1.05);
/// With arcs, far more states are nearly as good as each other.
const INFORMED_WITH_ARCS: Weight = Weight(1.15);
/// Once a pass has failed, finding a route matters more than its last few percent.
const DETERMINED: Weight = Weight(1.5);

/// Where a short cut between roads has no room for a vehicle's turns, going off the road is priced this many times
/// higher, and at last so high that it is done only where there is no road.
const RELUCTANCES: [f64; 2] = [3.0, 100.0];

/// How many nodes each kind of pass may expand for each stage, up to [`MOST_STAGES_PAID_FOR`].
mod expansions {
    pub const OPEN_SKY: u64 = 30_000;
    pub const LATTICE: u64 = 60_000;
    /// Each of these nodes tries 176 moves.
    pub const WIDEST_LATTICE: u64 = 8_000;
    pub const LEVELS: u64 = 15_000;
    /// Finer arcs are worth their time only where the cost-to-go leads them straight to the goal.
    pub const POLISH: u64 = 1_000;
    /// A probe that is not at a dead end is soon given up...
    pub const FIRST_PROBE: u64 = 300;
    /// ...but one that seems to be is followed through.
    pub const CONFIRMING_PROBE: u64 = 20_000;
    /// A place is not snapped into a pocket that this many expansions fill.
    pub const SNAPPING_PROBE: u64 = 2_000;
}
const MOST_STAGES_PAID_FOR: u64 = 8;

/// The budgets of the passes with arcs or long legs, in expansions.
#[derive(Clone, Copy)]
struct DubinsEffort {
    /// The budget of a pass that follows its cost-to-go.
    quick: u64,
    /// How many such passes detour around the places where earlier ones got stuck.
    detours: usize,
    /// The budget of the first pass that explores.
    exploring: u64,
}

/// A flight or a road tries 41 primitives from each pose, and its local minima are whole hillsides.
const LONG_MOVES: DubinsEffort = DubinsEffort {
    quick: 3_500,
    detours: 1,
    exploring: 32_000,
};
/// A vehicle on the ground tries about 7, and its local minima are single gullies.
const SHORT_MOVES: DubinsEffort = DubinsEffort {
    quick: 30_000,
    detours: 4,
    exploring: 200_000,
};

/// The passes that might answer a query. `moves` and `sitings` are the grid's.
pub(super) fn strategy(
    legs: &LegValidator,
    targets: &Targets,
    moves: Moves,
    sitings: &[Siting],
) -> Vec<Pass> {
    let mut passes = match legs {
        LegValidator::Ground(_) => on_the_ground(legs, targets, moves, sitings),
        LegValidator::Raised(legs) => with_own_heights(legs, targets, moves),
    };
    let stages = (targets.stage_count() as u64).min(MOST_STAGES_PAID_FOR);
    // A probe looks only at its own end of the trip.
    for pass in passes.iter_mut().filter(|it| !it.is_probe()) {
        pass.max_expansions = pass.max_expansions.saturating_mul(stages);
    }
    passes
}

/// The passes for a vehicle that has roads, given those that it would have without them.
pub(super) fn with_roads(
    legs: &LegValidator,
    mut off_road: Vec<Pass>,
    sitings: &[Siting],
) -> Vec<Pass> {
    let siting = sitings[0];
    let by_road = |reluctance| {
        Pass::new(
            Method::Roads { reluctance, siting },
            When::NoRoute,
            u64::MAX,
        )
    };
    // A road is straight where the grid's moves zigzag, so it can seem the shorter way when it is not.
    off_road[0].when = When::AboveLeast(NEARLY_LEAST);
    let mut passes = by_road(1.0).complete().on_each(sitings, When::AfterDeadEnd);
    if legs.needs_shaping() {
        let [somewhat, very] = RELUCTANCES.map(by_road);
        passes.push(somewhat);
        off_road.push(very);
    }
    passes.append(&mut off_road);
    passes
}

/// The passes for a road that needs a design, given those for the shortest. What those find is refined as a design.
///
/// For the least earthwork the design of the whole road goes first, after any probes for a dead end, and they are the
/// last resort. Otherwise it goes after the quick passes, whose roads may have no room to ease their grades.
pub(super) fn with_design(
    legs: &LegValidator,
    mut passes: Vec<Pass>,
    takes_any_route: bool,
) -> Vec<Pass> {
    let explores = |pass: &Pass| matches!(pass.method, Method::Poses(poses) if poses.explores);
    let mut place = passes.iter().position(explores).unwrap_or(passes.len());
    if legs.earth.is_some() {
        for pass in &mut passes {
            pass.ignores_earth = true;
            if pass.when != When::AfterDeadEnd {
                pass.when = When::NoRoute;
            }
        }
        place = passes.iter().position(Pass::is_informed).unwrap_or(0);
    }
    // A trial is held to a few times the work of a search, of which this pass would take it all.
    if !takes_any_route {
        for probe in passes[..place].iter_mut().filter(|_| legs.earth.is_some()) {
            probe.only_refutes = true;
        }
        passes.insert(place, Pass::new(Method::Design, When::NoRoute, u64::MAX));
    }
    passes
}

fn on_the_ground(
    legs: &LegValidator,
    targets: &Targets,
    moves: Moves,
    sitings: &[Siting],
) -> Vec<Pass> {
    // Centres go first only for the gaps in a raster, and may have gone a long way round rough ground.
    let later = match sitings[0] {
        Siting::Centres if !legs.needs_shaping() => When::AboveLeast(FAR_ABOVE),
        _ => When::AfterDeadEnd,
    };
    let mut passes = Pass::grid(When::NoRoute).on_each(sitings, later);
    if legs.needs_shaping() {
        let effort = if legs.min_leg_m > 0.0 {
            LONG_MOVES
        } else {
            SHORT_MOVES
        };
        passes.extend(dubins_probes());
        passes.extend(dubins_passes(legs, 1.0, effort));
    } else if moves == Moves::Adaptive
        && legs.has_slope_limit()
        && legs.custom.is_none()
        && !legs.terrain.resolves_footprint()
    {
        let parts = FINER_GRIDS
            .iter()
            .find(|&&(cells, _)| targets.cells() <= cells);
        if let Some(&(_, parts)) = parts {
            passes.iter_mut().for_each(|pass| pass.is_complete = false);
            passes.push(Pass::new(
                Method::Finer { parts },
                When::AboveLeast(FAR_ABOVE),
                u64::MAX,
            ));
        }
    }
    passes
}

fn with_own_heights(legs: &RaisedValidator, targets: &Targets, moves: Moves) -> Vec<Pass> {
    let cells = targets.cells();
    let is_open_sky = !legs.band.follows_ground();
    let mut passes = Vec::new();
    if legs.needs_shaping() && (targets.has_heading() || !is_open_sky) {
        passes.extend(dubins_probes());
    }
    if is_open_sky {
        passes.extend(open_sky(cells, moves));
    }
    // The taut string passes over every zone, so one that can be passed under is left to these.
    let first_when = if legs.obstacles.zones.has_floors() || !is_open_sky {
        When::AboveLeast(NEARLY_LEAST)
    } else if legs.needs_shaping() {
        When::AbovePivoting(SHAPING_EXCESS)
    } else {
        When::NoRoute
    };
    let mut over_poses = if !legs.needs_shaping() {
        lattice_passes(legs, targets, moves)
    } else {
        if moves != Moves::Adaptive && !is_open_sky {
            passes.extend(lattice_passes(legs, targets, moves));
        }
        dubins_passes(legs, cells / COST_TO_GO_NODES, LONG_MOVES)
    };
    over_poses[0].when = first_when;
    if !is_open_sky && moves == Moves::Adaptive {
        over_poses.insert(1, Pass::grid(When::InDoubt(DOUBTFULLY_ABOVE)));
    }
    passes.extend(over_poses);
    if legs.needs_shaping() && legs.vehicle.flies() && !is_open_sky && moves == Moves::Adaptive {
        // Coarse arcs cannot follow a band closely, and refinement wins back only part of that.
        let finer = dubins_passes(legs, cells / COST_TO_GO_NODES, LONG_MOVES)[1];
        passes.push(Pass {
            when: When::ToPolish(SHAPING_EXCESS),
            max_expansions: expansions::POLISH,
            ..finer.with_leeway()
        });
    }
    if legs.custom.is_some() {
        // All of those ask the cost only at the floor, where it may be closed or more expensive.
        for pass in &mut passes {
            pass.is_complete = false;
        }
        passes.extend(levels(legs, cells, moves));
    }
    passes
}

fn open_sky(cells: f64, moves: Moves) -> Vec<Pass> {
    if moves != Moves::Adaptive {
        let every_cell = Method::OpenSky { stride: 1.0, moves };
        return vec![Pass::new(every_cell, When::NoRoute, u64::MAX)];
    }
    let pass = |stride: f64, when: When| {
        let moves = Moves::Sixteen;
        Pass::new(
            Method::OpenSky { stride, moves },
            when,
            expansions::OPEN_SKY,
        )
    };
    let coarse = stride_for(cells / OPEN_SKY_NODES);
    let mut passes = vec![
        pass(coarse, When::AboveLeast(NEARLY_LEAST)),
        Pass::grid(When::InDoubt(NEARLY_LEAST)),
    ];
    if coarse > 1.0 {
        passes.push(pass(
            stride_for(coarse / REFINEMENT),
            When::AboveLeast(FAR_ABOVE),
        ));
    }
    passes
}

/// For a vehicle with its own heights that turns on the spot.
fn lattice_passes(legs: &RaisedValidator, targets: &Targets, moves: Moves) -> Vec<Pass> {
    let informed = |stride: f64, moves: Moves, weight: Weight| {
        PosePass::informed(Motion::Lattice { stride, moves }, stride, weight)
    };
    if moves != Moves::Adaptive {
        return vec![
            informed(1.0, moves, Weight::EXACT)
                .pass(When::NoRoute, u64::MAX)
                .complete(),
        ];
    }
    // A move much longer than the band is deep could not follow the ground.
    let band_cells = legs.band.depth_m() / legs.terrain.frame().middle_metric().cell_m();
    let coarse = stride_for((targets.cells() / BAND_NODES).min(band_cells.max(LEAST_BAND_STRIDE)));
    let mut passes = vec![
        informed(coarse, Moves::Sixteen, INFORMED)
            .pass(When::NoRoute, expansions::LATTICE)
            .with_leeway(),
    ];
    if legs.band.follows_ground() {
        // Near-equal altitudes are merged, which can lose a tight way out that the other end finds.
        let from_goal = informed(coarse, Moves::Sixteen, INFORMED).backwards();
        passes.push(from_goal.pass(When::NoRoute, expansions::CONFIRMING_PROBE));
    }
    for direction in [Direction::Forwards, Direction::Backwards] {
        let probe =
            |moves: Moves| PosePass::probe(Motion::Lattice { stride: 1.0, moves }, direction);
        passes.push(probe(Moves::Sixteen).pass(When::NoRoute, expansions::CONFIRMING_PROBE));
        passes.push(
            probe(moves)
                .pass(When::AfterDeadEnd, expansions::WIDEST_LATTICE)
                .complete(),
        );
    }
    let when = if coarse > 1.0 {
        When::InDoubt(FAR_ABOVE)
    } else {
        When::NoRoute
    };
    passes.push(informed(1.0, Moves::ThirtyTwo, DETERMINED).pass(when, expansions::LATTICE));
    passes.push(
        informed(1.0, moves, DETERMINED)
            .pass(When::NoRoute, expansions::WIDEST_LATTICE)
            .complete(),
    );
    passes
}

/// Short probes that detect an end from which no arcs lead far, such as a heading that faces a cliff.
fn dubins_probes() -> Vec<Pass> {
    let mut passes = Vec::new();
    for direction in [Direction::Forwards, Direction::Backwards] {
        let probe = |fineness: f64| PosePass::probe(Motion::Dubins { fineness }, direction);
        passes.push(probe(1.0).pass(When::NoRoute, expansions::FIRST_PROBE));
        passes.push(
            probe(FINEST)
                .pass(When::AfterDeadEnd, expansions::CONFIRMING_PROBE)
                .complete(),
        );
    }
    passes
}

/// A coarse and a fine search that say whether one end of a trip is a dead end for arcs and long legs.
pub(super) fn dead_end_probes(direction: Direction) -> [Pass; 2] {
    let probe = |fineness: f64| PosePass::probe(Motion::Dubins { fineness }, direction);
    [
        probe(1.0).pass(When::NoRoute, expansions::SNAPPING_PROBE),
        probe(FINEST).pass(When::AfterDeadEnd, expansions::CONFIRMING_PROBE),
    ]
}

/// For a turn radius or a least leg.
///
/// The first pass solves most trips in a few hundred expansions. If it fails, the cost-to-go's path has a place that
/// the vehicle cannot pass. The next passes try finer primitives, then a penalty on that place, and last exploration. A
/// search gets through a hard part sooner from the nearer end, so the exploring passes run from both ends.
fn dubins_passes(legs: &Constraints, field_cells: f64, effort: DubinsEffort) -> Vec<Pass> {
    // A cost-to-go need not see much finer than the shortest leg.
    let least_stride = legs.min_leg_m / 2.0 / legs.terrain.frame().middle_metric().cell_m();
    let at = |fineness: f64, field_fineness: f64, weight: Weight| {
        let field_stride = stride_for((field_cells / field_fineness).max(least_stride));
        PosePass::informed(Motion::Dubins { fineness }, field_stride, weight)
    };
    let coarse = at(1.0, 1.0, INFORMED_WITH_ARCS);
    let mut passes = vec![
        coarse
            .pass(When::AbovePivoting(SHAPING_EXCESS), effort.quick)
            .with_leeway(),
        at(2.0, 1.0, INFORMED_WITH_ARCS).pass(When::AbovePivoting(FAR_ABOVE), effort.quick),
    ];
    let detour = coarse.with_penalties().pass(When::NoRoute, effort.quick);
    passes.extend(vec![detour; effort.detours]);
    // A finer pose tries more moves, so it gets fewer expansions for the same work.
    passes.extend([
        coarse.exploring().pass(When::NoRoute, effort.exploring),
        at(2.0, 2.0, INFORMED_WITH_ARCS)
            .exploring()
            .backwards()
            .pass(When::NoRoute, effort.exploring / 3),
        at(FINEST, FINEST, DETERMINED)
            .exploring()
            .pass(When::NoRoute, effort.exploring / 8)
            .complete(),
    ]);
    passes
}

/// For a custom cost off the ground.
fn levels(legs: &RaisedValidator, cells: f64, moves: Moves) -> Vec<Pass> {
    let pass = |fineness: f64, weight: Weight, when: When| {
        let stride = stride_for(cells / LEVEL_NODES / fineness);
        let motion = if legs.needs_shaping() {
            Motion::Dubins { fineness }
        } else if moves == Moves::Adaptive {
            let moves = Moves::Sixteen;
            Motion::Lattice { stride, moves }
        } else {
            Motion::Lattice { stride: 1.0, moves }
        };
        let levelled = PosePass {
            altitudes: Altitudes::Levels,
            ..PosePass::informed(motion, stride, weight)
        };
        levelled.pass(when, expansions::LEVELS)
    };
    vec![
        pass(1.0, INFORMED_WITH_ARCS, When::AboveLeast(NEARLY_LEAST)).with_leeway(),
        pass(REFINEMENT, DETERMINED, When::NoRoute),
    ]
}

/// Nodes lie on cell centres.
fn stride_for(cells: f64) -> f64 {
    cells.floor().max(1.0)
}

#[cfg(test)]
mod tests;
