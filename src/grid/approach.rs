//! How near the grid's moves can come to goals that may be cut off.
//!
//! A flood goes towards the goals until it has covered all that it can reach. On a large DEM that is slow, so now and
//! then a short flood runs back from every cell that is nearer than the nearest so far. If that one ends without
//! meeting a start, nothing nearer can be reached.

use nalgebra::{Point2, Vector2};

use super::flood::Flood;
use super::heuristic::Heuristic;
use super::query::{Joins, ended_flood_back};
use super::tile::Cell;
use super::whole::{Direction, Grid};
use crate::search::Job;

/// The first flood back comes after this many expansions...
const FIRST_PROBE: u64 = 65_536;
/// ...and another each time that they have grown by this factor.
const PROBE_GROWTH: u64 = 4;
/// A flood back may take the other's expansions divided by this.
const PROBE_ONE_IN: u64 = 4;

/// A ground track from one of the starts.
pub(crate) struct Approach {
    pub track: Vec<Point2<f64>>,
    pub end: End,
}

/// Where the track of an [`Approach`] ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    AtGoal,
    /// No cell that can be reached is nearer to a goal.
    Nearest,
    /// The search was stopped, and had reached nothing nearer.
    NearestSoFar,
}

/// `may_go_on` is asked between slices, with the expansions and the bytes that have been used.
pub(crate) fn approach(
    grid: &Grid,
    starts: &[Point2<f64>],
    goals: &[Point2<f64>],
    mut may_go_on: impl FnMut(u64, &dyn Fn() -> usize) -> bool,
) -> Approach {
    let edges = grid.edges(Direction::Forwards);
    let joins = Joins::new(edges, starts, goals);
    let at_goal = |track| Approach {
        track,
        end: End::AtGoal,
    };
    if let Some(direct) = joins.direct(edges) {
        return at_goal(direct.places);
    }
    // Landmarks would keep the flood off ground that does not lead to a goal, which may be all of it.
    let on_ground = goals.iter().map(|&goal| edges.legs.on_ground(goal));
    let heuristic = Heuristic::new(edges, on_ground.collect());
    let mut flood = Flood::new(edges.clone(), joins.entries.clone(), Some(heuristic));
    let nearest_track = |flood: &Flood| {
        let nearest = joins.nearest(edges, flood.reached());
        joins.places_through(nearest.map_or_else(Vec::new, |cell| flood.path_to(cell)))
    };
    let mut next_probe = FIRST_PROBE;
    loop {
        let is_over = !flood.advance(f32::INFINITY);
        if let Some(track) = joins.found_by(&flood) {
            return at_goal(track.places);
        }
        let end = if is_over {
            End::Nearest
        } else if !may_go_on(flood.expanded(), &|| flood.bytes()) {
            End::NearestSoFar
        } else if flood.expanded() >= next_probe {
            let most = next_probe / PROBE_ONE_IN;
            next_probe *= PROBE_GROWTH;
            let track = nearest_track(&flood);
            let nearer = cells_nearer(grid, goals, track[track.len() - 1], most);
            let mut entries = joins
                .entries
                .iter()
                .flat_map(|&(cell, _)| edges.nodes_of(cell));
            let back =
                nearer.and_then(|cells| Job::new(ended_flood_back(grid, cells, most)).finish());
            if back.is_none_or(|back| entries.any(|cell| back.cost_to(cell).is_some())) {
                continue;
            }
            End::Nearest
        } else {
            continue;
        };
        let track = nearest_track(&flood);
        return Approach { track, end };
    }
}

/// The cells that are nearer to a goal than `at` is to any, as the entries of a flood. `None` if over `most` cells
/// would have to be looked at.
fn cells_nearer(
    grid: &Grid,
    goals: &[Point2<f64>],
    at: Point2<f64>,
    most: u64,
) -> Option<Vec<(Cell, f32)>> {
    let edges = grid.edges(Direction::Forwards);
    let frame = edges.legs.terrain.frame();
    let metric = frame.metric(goals[0]);
    let distances_m = goals.iter().map(|goal| metric.metres(goal - at).norm());
    let left_m = distances_m.fold(f64::INFINITY, f64::min);
    let reach = metric.span(left_m) + Vector2::repeat(1.0);
    if 4.0 * reach.product() * goals.len() as f64 > most as f64 {
        return None;
    }
    let mut cells = Vec::new();
    for goal in goals {
        let [first, last] = [goal - reach, goal + reach].map(|corner| frame.clamp(corner));
        for row in first.y as u32..=last.y as u32 {
            let in_row = (first.x as u32..=last.x as u32).map(|column| Cell::new(column, row));
            let nearer =
                in_row.filter(|&cell| metric.metres(goal - edges.place(cell)).norm() < left_m);
            cells.extend(
                nearer
                    .flat_map(|cell| edges.nodes_of(cell))
                    .map(|cell| (cell, 0.0)),
            );
        }
    }
    Some(cells)
}
