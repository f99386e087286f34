//! How a ground track may go on from a pose.

use nalgebra::Point2;

use super::course::Target;
use super::dubins::{Pose, Way};

/// One move of a search.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Manoeuvre {
    /// Where it ends.
    pub pose: Pose,
    pub way: Way,
    /// Its length, seen from above.
    pub run_m: f64,
    /// Added to its cost, in metres of level travel, to favour the simpler track.
    pub charge_m: f64,
    /// The index of the target that it ends at, if it is a shot at one.
    pub target: Option<usize>,
}

/// Poses with the same bin are the same to a search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Bin {
    pub square: [i32; 2],
    pub sector: u16,
    /// Tells apart the bins of lattices of different sizes.
    pub scale: u8,
}

pub(crate) trait Steering: Send {
    /// Adds the moves from a pose, and direct shots at those of the stage's `ends` that are near.
    /// Moves that begin alike come one after another, so that their common part is checked once.
    fn manoeuvres(&self, from: &Pose, ends: &[Target], manoeuvres: &mut Vec<Manoeuvre>);

    /// Adds the places of a way after its first.
    fn trace(&self, from: &Pose, to: &Pose, way: &Way, places: &mut Vec<Point2<f64>>);

    /// About how many moves it tries from each pose.
    fn move_count(&self) -> usize;

    fn bin(&self, pose: &Pose) -> Bin;

    /// The run of its shortest move.
    fn step_m(&self) -> f64;

    /// The run of the shortest track that comes back to about where it began.
    fn loop_m(&self) -> f64;

    /// The least run from a pose to a target, obstacles aside.
    fn least_run_m(&self, from: &Pose, to: &Target) -> f64;
}
