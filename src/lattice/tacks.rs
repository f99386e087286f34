//! The moves of a vehicle that turns on the spot: straight legs between the nodes of a lattice.

use nalgebra::{Point2, Vector2};

use super::course::Target;
use super::dubins::{Plane, Pose, Way, turn_between};
use super::steering::{Bin, Manoeuvre, Steering};
use crate::grid::Moves;

/// Turning right round is charged as so many strides, so that height is gained in long legs and
/// not in a sawtooth.
const ABOUT_FACE_STRIDES: f64 = 1.5;
/// A place this near a node, in strides, is that node.
const ON_NODE: f64 = 1e-9;

/// Nodes at every few cell centres, or at several places within each cell.
#[derive(Clone)]
pub(crate) struct Tacks {
    plane: Plane,
    origin: Point2<f64>,
    /// The cells between nodes.
    stride: f64,
    moves: Moves,
}

impl Tacks {
    /// The lattice has a node at the centre nearest to `start`.
    pub fn new(plane: Plane, start: Point2<f64>, stride: f64, moves: Moves) -> Self {
        Self {
            plane,
            origin: start.map(f64::round),
            stride,
            moves,
        }
    }

    /// Visits the places that can follow `from`, each with the index of the end that it is, if any.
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
            // With fixed moves a centre must be reached by one of them.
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

impl Steering for Tacks {
    fn manoeuvres(&self, from: &Pose, ends: &[Target], manoeuvres: &mut Vec<Manoeuvre>) {
        let about_face_m = ABOUT_FACE_STRIDES * self.step_m();
        self.visit_next(from.at, ends, |at, target| {
            let run_m = self.plane.metric.length_m(at - from.at);
            let mut heading = from.heading;
            if run_m > 0.0 {
                heading = Some(self.plane.heading(at - from.at));
            }
            let turn = from.heading.zip(heading);
            let turn = turn.map_or(0.0, |(before, after)| turn_between(before, after));
            manoeuvres.push(Manoeuvre {
                pose: Pose { at, heading },
                way: Way::default(),
                run_m,
                charge_m: about_face_m * (turn / std::f64::consts::PI).powi(2),
                target,
            });
        });
    }

    fn trace(&self, from: &Pose, to: &Pose, _: &Way, places: &mut Vec<Point2<f64>>) {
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
            // A start or a via point between nodes must not stand in for the nearest one.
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
