//! The motion primitives of a vehicle that turns on the spot: straight legs between the nodes of a regular lattice.

use nalgebra::{Point2, Vector2};

use super::dubins::{DubinsPath, Plane, Pose, turn_between};
use super::primitives::{Bin, Primitive, PrimitiveSet};
use super::targets::Target;
use crate::grid::Moves;

/// The penalty for a full reversal, in strides. It makes a route gain height in long legs and not in a sawtooth.
const REVERSAL_STRIDES: f64 = 1.5;
/// A place within this many strides of a node is on that node.
const ON_NODE: f64 = 1e-9;

/// A lattice whose nodes are `stride` cells apart. A stride under 1 puts several nodes in each cell.
#[derive(Clone)]
pub(crate) struct LatticePrimitives {
    plane: Plane,
    origin: Point2<f64>,
    /// The distance between nodes, in cells.
    stride: f64,
    moves: Moves,
}

impl LatticePrimitives {
    /// Makes a lattice that has a node at the cell centre nearest to `start`.
    pub fn new(plane: Plane, start: Point2<f64>, stride: f64, moves: Moves) -> Self {
        Self {
            plane,
            origin: start.map(f64::round),
            stride,
            moves,
        }
    }

    /// Visits the successors of `from`. One that is among the stage's `ends` comes with its index there.
    pub(super) fn visit_next(
        &self,
        from: Point2<f64>,
        ends: &[Target],
        mut visit: impl FnMut(Point2<f64>, Option<usize>),
    ) {
        let reach = self.moves.reach();
        let nodes = (from - self.origin) / self.stride;
        let nearest = nodes.map(f64::round);
        let mut visit_node = |node: Vector2<f64>| visit(self.origin + node * self.stride, None);
        if (nodes - nearest).amax() < ON_NODE {
            for step in self.moves.list() {
                visit_node(nearest + step.offset.cast());
            }
        } else {
            // A place between nodes is joined to each one within reach of a move.
            for down in -reach..=reach {
                for right in -reach..=reach {
                    let node = nearest + Vector2::new(right, down).cast();
                    if (node - nodes).amax() <= f64::from(reach) {
                        visit_node(node);
                    }
                }
            }
        }
        for (index, end) in ends.iter().enumerate() {
            // An end on a cell centre is a node itself, so it must be reached by one of the lattice's own moves.
            let is_centre = self.stride == 1.0 && end.at == end.at.map(f64::round);
            let within_cells = if is_centre {
                0.0
            } else {
                f64::from(reach) * self.stride
            };
            if (end.at - from).amax() <= within_cells {
                visit(end.at, Some(index));
            }
        }
    }
}

impl PrimitiveSet for LatticePrimitives {
    fn primitives(&self, from: &Pose, ends: &[Target], primitives: &mut Vec<Primitive>) {
        let reversal_m = REVERSAL_STRIDES * self.step_m();
        self.visit_next(from.at, ends, |at, target| {
            let run_m = self.plane.metric.length_m(at - from.at);
            let mut heading = from.heading;
            if run_m > 0.0 {
                heading = Some(self.plane.heading(at - from.at));
            }
            let turn = from.heading.zip(heading);
            let turn = turn.map_or(0.0, |(before, after)| turn_between(before, after));
            primitives.push(Primitive {
                pose: Pose { at, heading },
                dubins: DubinsPath::default(),
                run_m,
                penalty_m: reversal_m * (turn / std::f64::consts::PI).powi(2),
                target,
            });
        });
    }

    fn trace(&self, from: &Pose, to: &Pose, _: &DubinsPath, places: &mut Vec<Point2<f64>>) {
        if to.at != from.at {
            places.push(to.at);
        }
    }

    fn move_count(&self) -> usize {
        self.moves.list().len()
    }

    fn bin(&self, pose: &Pose) -> Bin {
        let nodes = (pose.at - self.origin) / self.stride;
        let nearest = nodes.map(f64::round);
        Bin {
            square: nearest.map(|node| node as i32).into(),
            sector: 0,
            // A start or a via point between nodes gets its own bin, or it would be merged with the nearest node.
            scale: u8::from((nodes - nearest).amax() >= ON_NODE),
        }
    }

    fn step_m(&self) -> f64 {
        self.stride * self.plane.metric.cell_m()
    }

    fn loop_m(&self) -> f64 {
        2.0 * self.step_m()
    }

    fn least_run_m(&self, from: &Pose, to: &Target) -> f64 {
        self.plane.metric.length_m(to.at - from.at)
    }
}
