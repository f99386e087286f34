//! Motion primitives: the short paths by which a search over poses extends a ground track.

use nalgebra::Point2;

use super::dubins::{DubinsPath, Pose};
use super::targets::Target;

/// One motion primitive, applied at a pose.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Primitive {
    /// Where it ends.
    pub pose: Pose,
    pub dubins: DubinsPath,
    /// Its length, seen from above.
    pub run_m: f64,
    /// A penalty for turning, in metres of level travel, which favours the simpler track.
    pub penalty_m: f64,
    /// The index of the target that it ends at, if it is a shot at one.
    pub target: Option<usize>,
}

/// A cell of the discretised pose space. The search treats poses in one bin as the same state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Bin {
    pub square: [i32; 2],
    pub sector: u16,
    /// Tells apart the bins of lattices of different sizes.
    pub scale: u8,
}

pub(crate) trait PrimitiveSet: Send + Sync {
    /// Appends the primitives from a pose, and direct connections to those of the stage's `ends` that are near.
    /// Primitives with a common prefix must be adjacent, so that the prefix is checked once.
    fn primitives(&self, from: &Pose, ends: &[Target], primitives: &mut Vec<Primitive>);

    /// Appends the points of a primitive, without its start.
    fn trace(&self, from: &Pose, to: &Pose, dubins: &DubinsPath, places: &mut Vec<Point2<f64>>);

    /// The branching factor: about how many primitives it gives at each pose.
    fn move_count(&self) -> usize;

    fn bin(&self, pose: &Pose) -> Bin;

    /// The run of its shortest move.
    fn step_m(&self) -> f64;

    /// The run of the shortest track that comes back to about where it began.
    fn loop_m(&self) -> f64;

    /// An admissible bound on the run from a pose to a target, which ignores obstacles.
    fn least_run_m(&self, from: &Pose, to: &Target) -> f64;
}
