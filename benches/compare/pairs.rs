//! Seeded random pairs of cells, sorted by whether they have a route.

use rayon::prelude::*;
use switchback::{Error, GridPoint, Planner, Terrain};

use crate::Result;

const SEED: u64 = 1980;
/// They are tried so many at a time, on all cores...
const TRIED_TOGETHER: usize = 32;
/// ...and at most so many for each that is wanted.
const MOST_TRIES: usize = 200;

pub type Pair = [GridPoint; 2];

/// Pairs with ground at both ends.
pub fn random_pairs(terrain: &Terrain) -> impl Iterator<Item = Pair> {
    let frame = terrain.frame();
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut cell = move || {
        let column = random.usize(..frame.width());
        let row = random.usize(..frame.height());
        GridPoint::new(column as f64, row as f64)
    };
    let has_ground = |pair: &Pair| pair.iter().all(|&end| terrain.slope_deg(end).is_some());
    std::iter::repeat_with(move || [cell(), cell()]).filter(has_ground)
}

/// The first `count` pairs that have a route, and those that were passed over on the way.
pub fn with_and_without_routes(planner: &Planner, count: usize) -> Result<(Vec<Pair>, Vec<Pair>)> {
    let mut pairs = random_pairs(planner.terrain());
    let mut with = Vec::new();
    let mut without = Vec::new();
    while with.len() < count {
        if without.len() > MOST_TRIES * count {
            return Err("too few random pairs of this DEM have a route".into());
        }
        let tried: Vec<_> = pairs.by_ref().take(TRIED_TOGETHER).collect();
        let plans = tried
            .par_iter()
            .map(|&[from, to]| planner.plan(from, to).map(drop));
        for (pair, outcome) in tried.iter().zip(plans.collect::<Vec<_>>()) {
            match outcome {
                Ok(()) => with.push(*pair),
                Err(Error::NoRoute(_)) => without.push(*pair),
                Err(other) => return Err(other.into()),
            }
        }
    }
    with.truncate(count);
    Ok((with, without))
}
