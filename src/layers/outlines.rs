//! Polygons and lines in cells, and the stretches of a leg that are inside them or near them.
//!
//! A point is inside a ring that winds round it any number of times, so a ring that overlaps itself has no gap.
//! It is inside a polygon if it is inside an odd number of its rings, which makes holes, and islands within them.

use nalgebra::{Point2, Vector2};

use super::capsule::within_capsule;
use super::globe::Bounds;
use super::place::Ring;
use super::quadtree::{Quadtree, Side, Swath, Winding, wind};
use crate::geometry::{crossing_fraction, sides};
use crate::terrain::{Frame, Metric};

/// A stretch inside a polygon that is shorter than this is rounding at a cut. True borders are met by their distance.
const SLIVER_CELLS: f64 = 1e-6;
/// With no room asked for, a leg still meets what it misses only by rounding.
const ROUNDING_CELLS: f64 = 1e-9;
/// Less room than this is only a gap for rounding, whose exact width does not matter.
const HAIRLINE_CELLS: f64 = 2e-3;

/// A stretch of a leg that meets one shape.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Stretch {
    pub shape: usize,
    pub fractions: [f64; 2],
}

/// Shapes that are yet to be indexed. They are added in order of their numbers.
#[derive(Default)]
pub(super) struct OutlinesBuilder {
    sides: Vec<Side>,
    shape_of_owner: Vec<usize>,
}

impl OutlinesBuilder {
    pub fn add_polygon(&mut self, shape: usize, rings: &[Ring]) {
        for ring in rings {
            let owner = self.new_owner(shape);
            for [from, to] in ring.iter().flat_map(|corners| sides(corners)) {
                self.sides.push(Side {
                    ends: [from.at, to.at],
                    owner,
                    encloses: true,
                    is_border: from.starts_border,
                });
            }
        }
    }

    pub fn add_line(&mut self, shape: usize, line: &[Point2<f64>]) {
        let owner = self.new_owner(shape);
        for &ends in line.array_windows() {
            self.sides.push(Side {
                ends,
                owner,
                encloses: false,
                is_border: true,
            });
        }
    }

    fn new_owner(&mut self, shape: usize) -> u32 {
        self.shape_of_owner.push(shape);
        self.shape_of_owner.len() as u32 - 1
    }

    pub fn index(self) -> Outlines {
        Outlines {
            tree: Quadtree::new(self.sides),
            shape_of_owner: self.shape_of_owner,
        }
    }
}

#[derive(Debug)]
pub(super) struct Outlines {
    tree: Quadtree,
    shape_of_owner: Vec<usize>,
}

/// Where a leg passes a side of a ring, or starts within the ring.
struct Passage {
    shape: usize,
    fraction: f64,
    winding: Winding,
}

impl Outlines {
    pub fn is_empty(&self) -> bool {
        self.tree.sides().is_empty()
    }

    pub fn borders(&self) -> impl Iterator<Item = [Point2<f64>; 2]> {
        let sides = self.tree.sides().iter();
        sides.filter(|side| side.is_border).map(|side| side.ends)
    }

    /// Whether a side of any shape may pass through a box.
    pub fn crosses(&self, bounds: Bounds) -> bool {
        let centre = nalgebra::center(&bounds.low, &bounds.high);
        let swath = Swath::new([centre; 2], bounds.high - centre);
        self.tree.any_side(&swath, |_, side| {
            bounds.fractions_inside(side.ends).is_some()
        })
    }

    /// Visits the part of each side that lies in a box, perhaps more than once, and says whether it is a border.
    pub fn sides_in(&self, bounds: Bounds, mut visit: impl FnMut([Point2<f64>; 2], bool)) {
        let centre = nalgebra::center(&bounds.low, &bounds.high);
        self.tree
            .any_side(&Swath::new([centre; 2], bounds.high - centre), |_, side| {
                let [from, to] = side.ends;
                if let Some(fractions) = bounds.fractions_inside(side.ends) {
                    visit(
                        fractions.map(|fraction| from + (to - from) * fraction),
                        side.is_border,
                    );
                }
                false
            });
    }

    /// The numbers of the sides that may be within `reach` columns and rows of a segment.
    pub fn sides_near(
        &self,
        segment: [Point2<f64>; 2],
        reach: Vector2<f64>,
    ) -> impl Iterator<Item = usize> + use<> {
        self.tree
            .sides_in(&Swath::new(segment, reach))
            .into_iter()
            .map(|index| index as usize)
    }

    /// The polygons that a point is inside, in order.
    pub fn around(&self, point: Point2<f64>) -> Vec<usize> {
        let mut shapes = Vec::new();
        for winding in self.tree.windings_at(point) {
            let shape = self.shape_of_owner[winding.ring as usize];
            if shapes.pop_if(|last| *last == shape).is_none() {
                shapes.push(shape);
            }
        }
        shapes
    }

    /// Adds the stretches of a leg that are inside polygons.
    pub fn add_inside(&self, leg: [Point2<f64>; 2], stretches: &mut Vec<Stretch>) {
        let length_cells = (leg[1] - leg[0]).norm();
        let mut add = |shape: usize, fractions: [f64; 2]| {
            if fractions == [0.0, 1.0]
                || (fractions[1] - fractions[0]) * length_cells > SLIVER_CELLS
            {
                stretches.push(Stretch { shape, fractions });
            }
        };
        let mut windings = Vec::new();
        for passages in self.passages(leg).chunk_by(|a, b| a.shape == b.shape) {
            let shape = passages[0].shape;
            let mut entered = None;
            windings.clear();
            for passage in passages {
                wind(&mut windings, passage.winding.ring, passage.winding.turns);
                if windings.len() % 2 == 1 {
                    entered.get_or_insert(passage.fraction);
                } else if let Some(entered) = entered.take() {
                    add(shape, [entered, passage.fraction]);
                }
            }
            if let Some(entered) = entered {
                add(shape, [entered, 1.0]);
            }
        }
    }

    /// By shape, and then in order along the leg.
    fn passages(&self, leg: [Point2<f64>; 2]) -> Vec<Passage> {
        let passage = |fraction: f64, winding: Winding| Passage {
            shape: self.shape_of_owner[winding.ring as usize],
            fraction,
            winding,
        };
        let at_start = self.tree.windings_at(leg[0]).into_iter();
        let mut passages: Vec<_> = at_start.map(|winding| passage(0.0, winding)).collect();
        for index in self
            .tree
            .sides_in(&Swath::new(leg, Vector2::repeat(ROUNDING_CELLS)))
        {
            let side = &self.tree.sides()[index as usize];
            let turns = side.winding_change(leg);
            if turns != 0 {
                let ring = side.owner;
                passages.push(passage(
                    crossing_fraction(leg, side.ends),
                    Winding { ring, turns },
                ));
            }
        }
        passages.sort_by(|a, b| {
            a.shape
                .cmp(&b.shape)
                .then(a.fraction.total_cmp(&b.fraction))
        });
        passages
    }

    /// Adds the stretches of a leg that are within `room_m` of a border or a line. `metric` is that at its middle.
    pub fn add_near(
        &self,
        frame: &Frame,
        leg: [Point2<f64>; 2],
        metric: &Metric,
        room_m: f64,
        stretches: &mut Vec<Stretch>,
    ) {
        self.any_near(frame, leg, metric, room_m, |stretch| {
            join_or_push(stretches, stretch);
            false
        });
    }

    /// Whether `test` holds for one of those stretches, each of which is beside a single side.
    pub fn any_near(
        &self,
        frame: &Frame,
        leg: [Point2<f64>; 2],
        metric: &Metric,
        room_m: f64,
        mut test: impl FnMut(Stretch) -> bool,
    ) -> bool {
        // In degrees, a metre is not the same number of cells all along a long leg.
        let has_margin = room_m > HAIRLINE_CELLS * metric.row_m;
        let parts = if has_margin {
            frame.steady_parts(leg)
        } else {
            1
        };
        (0..parts).any(|part| {
            let fraction = |of_part: f64| (f64::from(part) + of_part) / f64::from(parts);
            let at = |of_part: f64| leg[0] + (leg[1] - leg[0]) * fraction(of_part);
            let metric = if parts == 1 {
                *metric
            } else {
                frame.metric(at(0.5))
            };
            let room_m = room_m.max(ROUNDING_CELLS * metric.cell_m());
            let start = at(0.0);
            let travel = metric.metres(at(1.0) - start);
            let swath = Swath::new([start, at(1.0)], metric.span(room_m));
            self.tree.any_side(&swath, |_, side| {
                let ends = side.ends.map(|end| metric.metres(end - start));
                if side.is_border
                    && let Some(fractions) = within_capsule(travel, ends, room_m)
                {
                    let shape = self.shape_of_owner[side.owner as usize];
                    let fractions = fractions.map(fraction);
                    return test(Stretch { shape, fractions });
                }
                false
            })
        })
    }
}

/// Lengthens the last stretch if the new one overlaps it, and otherwise adds the new one.
fn join_or_push(stretches: &mut Vec<Stretch>, new: Stretch) {
    match stretches.last_mut() {
        Some(last)
            if last.shape == new.shape
                && new.fractions[0] <= last.fractions[1]
                && last.fractions[0] <= new.fractions[1] =>
        {
            last.fractions = [
                last.fractions[0].min(new.fractions[0]),
                last.fractions[1].max(new.fractions[1]),
            ];
        }
        _ => stretches.push(new),
    }
}

/// By shape and then in order along the leg, with those of a shape that overlap made one.
pub(super) fn joined(mut stretches: Vec<Stretch>) -> Vec<Stretch> {
    if stretches.len() < 2 {
        return stretches;
    }
    stretches.sort_by(|a, b| {
        a.shape
            .cmp(&b.shape)
            .then(a.fractions[0].total_cmp(&b.fractions[0]))
    });
    let mut joined = Vec::with_capacity(stretches.len());
    for stretch in stretches {
        join_or_push(&mut joined, stretch);
    }
    joined
}
