//! The heights of bridges and tunnels, which run straight between the places where they meet the ground.
//!
//! A map often draws one bridge as several lines, so a line's end is on the ground only if no other such line goes on
//! from it, or a road on the ground does.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nalgebra::Point2;
use rustc_hash::FxHashMap;

use super::road_set::PlacedRoad;
use crate::terrain::{TOUCH_CELLS, Terrain};

/// A corner of a bridge's or a tunnel's line.
#[derive(Debug, Clone, Copy)]
pub(crate) struct DeckPoint {
    pub height_m: f64,
    /// It is where the structure meets the ground, and so can be entered.
    pub is_portal: bool,
}

/// Tells places apart exactly.
pub(super) fn key_of(at: Point2<f64>) -> [u64; 2] {
    [at.x, at.y].map(f64::to_bits)
}

#[derive(Default)]
struct Corner {
    at: Point2<f64>,
    /// The index of each, and the metres to it.
    neighbours: Vec<(usize, f64)>,
    ends_a_line: bool,
    meets_the_ground: bool,
    /// The two nearest portals along the structure, each as its index and the metres to it.
    portals: Vec<(usize, f64)>,
}

/// The corners of all bridges and tunnels, by [`key_of`] their places.
pub(super) fn deck_points(
    terrain: &Terrain,
    roads: &[PlacedRoad],
) -> FxHashMap<[u64; 2], DeckPoint> {
    let frame = terrain.frame();
    let mut index_of = FxHashMap::default();
    let mut corners: Vec<Corner> = Vec::new();
    for road in roads.iter().filter(|road| road.structure.is_some()) {
        let indices = Vec::from_iter(road.line.iter().map(|&at| {
            *index_of.entry(key_of(at)).or_insert_with(|| {
                corners.push(Corner {
                    at,
                    ..Corner::default()
                });
                corners.len() - 1
            })
        }));
        for &[one, other] in indices.array_windows() {
            let run_m = frame.run_m(corners[one].at, corners[other].at);
            corners[one].neighbours.push((other, run_m));
            corners[other].neighbours.push((one, run_m));
        }
        for end in [indices[0], indices[indices.len() - 1]] {
            corners[end].ends_a_line = true;
        }
    }
    let on_the_ground = roads
        .iter()
        .filter(|road| road.structure.is_none() && !corners.is_empty());
    let shared = Vec::from_iter(
        on_the_ground
            .flat_map(|road| &road.line)
            .filter_map(|&at| index_of.get(&key_of(at))),
    );
    shared
        .into_iter()
        .for_each(|&index| corners[index].meets_the_ground = true);

    let is_portal = |corner: &Corner| {
        // One that the DEM's edge has cut off goes on out of sight.
        let is_cut = corner
            .at
            .coords
            .min()
            .min((frame.last() - corner.at.coords).min())
            <= TOUCH_CELLS;
        corner.ends_a_line && (corner.meets_the_ground || corner.neighbours.len() == 1 && !is_cut)
    };
    let portals = Vec::from_iter(corners.iter().map(is_portal));
    find_nearest_portals(&mut corners, &portals);
    let ground_m = |index: usize| terrain.ground_m(corners[index].at);
    let point = |index: usize| DeckPoint {
        height_m: match corners[index].portals[..] {
            [(near, near_m), (far, far_m)] => {
                ground_m(near) + (ground_m(far) - ground_m(near)) * near_m / (near_m + far_m)
            }
            [(only, _)] => ground_m(only),
            _ => ground_m(index),
        },
        is_portal: portals[index],
    };
    index_of
        .into_iter()
        .map(|(key, index)| (key, point(index)))
        .collect()
}

/// Dijkstra's algorithm from all portals at once, in which each corner is settled twice.
fn find_nearest_portals(corners: &mut [Corner], is_portal: &[bool]) {
    // Floats that are not negative sort as their bits do.
    let portals = (0..corners.len()).filter(|&index| is_portal[index]);
    let mut queue = BinaryHeap::from_iter(portals.map(|portal| Reverse((0, portal, portal))));
    while let Some(Reverse((bits, index, portal))) = queue.pop() {
        let corner = &mut corners[index];
        if corner.portals.len() == 2 || corner.portals.iter().any(|&(known, _)| known == portal) {
            continue;
        }
        let so_far_m = f64::from_bits(bits);
        corner.portals.push((portal, so_far_m));
        for &(next, run_m) in corner
            .neighbours
            .iter()
            .filter(|(next, _)| !is_portal[*next])
        {
            queue.push(Reverse(((so_far_m + run_m).to_bits(), next, portal)));
        }
    }
}
