//! An index of the sides of polygons and lines, which says what is near a leg and what a point is inside.
//!
//! It is a quadtree of edges in the manner of S2's shape index (s2geometry.io). A leaf lists the sides that cross its
//! square, and how often each ring winds round its centre. The winding at any other point of the square follows from
//! the few sides between it and the centre, so no query depends on the size of a polygon.

use std::ops::Range;

use nalgebra::{Point2, Vector2};

use super::globe::Bounds;
use crate::geometry::winding_change;

/// A square with more short sides than this is split.
const MOST_SHORT_SIDES: usize = 16;
/// A side is long if it spans this many squares. Splitting does not part long sides, so they do not count.
const LONG_SIDE_SQUARES: f64 = 4.0;
/// Bounds the depth where many corners coincide.
const SMALLEST_SQUARE_CELLS: f64 = 1.0 / 64.0;
/// A square also lists the sides within this fraction of its size, so that rounding cannot lose one.
const OVERLAP: f64 = 1e-6;

#[derive(Debug, Clone, Copy)]
pub(super) struct Side {
    pub ends: [Point2<f64>; 2],
    /// The ring or line that it is a part of.
    pub owner: u32,
    /// It is a part of a ring, and so has an inside.
    pub encloses: bool,
    /// It can be touched, as a mere cut in a ring cannot.
    pub is_border: bool,
}

impl Side {
    /// How much its ring's winding number changes from one end of a path to the other.
    #[inline]
    pub fn winding_change(&self, path: [Point2<f64>; 2]) -> i32 {
        if self.encloses {
            winding_change(self.ends, path)
        } else {
            0
        }
    }
}

/// How often a ring winds round a point, if not 0 times.
#[derive(Debug, Clone, Copy)]
pub(super) struct Winding {
    pub ring: u32,
    pub turns: i32,
}

/// Adds turns to a ring in a list that is in order of ring.
pub(super) fn wind(windings: &mut Vec<Winding>, ring: u32, turns: i32) {
    if turns == 0 {
        return;
    }
    match windings.binary_search_by_key(&ring, |winding| winding.ring) {
        Err(place) => windings.insert(place, Winding { ring, turns }),
        Ok(place) if windings[place].turns == -turns => drop(windings.remove(place)),
        Ok(place) => windings[place].turns += turns,
    }
}

#[derive(Debug, Clone, Copy)]
struct Square {
    centre: Point2<f64>,
    half: f64,
}

impl Square {
    /// Bit 0 of `index` picks the right half, and bit 1 the lower.
    #[inline]
    fn quarter(self, index: usize) -> Self {
        let half = self.half / 2.0;
        let offset = |bit: usize| if index & bit == 0 { -half } else { half };
        let centre = self.centre + Vector2::new(offset(1), offset(2));
        Self { centre, half }
    }

    #[inline]
    fn bounds(self) -> Bounds {
        let reach = Vector2::repeat(self.half * (1.0 + OVERLAP));
        Bounds {
            low: self.centre - reach,
            high: self.centre + reach,
        }
    }
}

#[derive(Debug, Clone)]
enum Node {
    /// Its four quarters are stored in a row.
    Branch { first_quarter: usize },
    /// Ranges of the tree's two lists.
    Leaf {
        sides: Range<usize>,
        windings: Range<usize>,
    },
}

const EMPTY_LEAF: Node = Node::Leaf {
    sides: 0..0,
    windings: 0..0,
};

/// What surrounds a leg: the places within `reach` columns and rows of some point of it.
#[derive(Clone, Copy)]
pub(super) struct Swath {
    from: Point2<f64>,
    travel: Vector2<f64>,
    reach: Vector2<f64>,
    bounds: Bounds,
}

impl Swath {
    #[inline]
    pub fn new([from, to]: [Point2<f64>; 2], reach: Vector2<f64>) -> Self {
        Self {
            from,
            travel: to - from,
            reach,
            bounds: Bounds::around([from, to]).padded(reach),
        }
    }

    /// Whether it meets a box, by the separating axis test.
    #[inline]
    fn meets(&self, Bounds { low, high }: Bounds) -> bool {
        if !(low <= self.bounds.high && high >= self.bounds.low) {
            return false;
        }
        let half = (high - low) / 2.0 + self.reach;
        let aside = self
            .travel
            .perp(&(nalgebra::center(&low, &high) - self.from));
        let room = half.x * self.travel.y.abs() + half.y * self.travel.x.abs();
        aside.abs() <= room * (1.0 + OVERLAP)
    }
}

#[derive(Debug)]
pub(super) struct Quadtree {
    sides: Vec<Side>,
    root: Square,
    nodes: Vec<Node>,
    /// Each leaf's sides, by their index.
    leaf_sides: Vec<u32>,
    /// The windings at each leaf's centre.
    leaf_windings: Vec<Winding>,
}

impl Quadtree {
    pub fn new(sides: Vec<Side>) -> Self {
        let ends = sides.iter().flat_map(|side| side.ends);
        let all = Bounds::around(ends.chain([Point2::origin()]));
        let root = Square {
            centre: nalgebra::center(&all.low, &all.high),
            half: (all.high - all.low).max() / 2.0 + 1.0,
        };
        let listed: Vec<u32> = (0..sides.len() as u32).collect();
        let mut tree = Self {
            sides,
            root,
            nodes: vec![EMPTY_LEAF],
            leaf_sides: Vec::new(),
            leaf_windings: Vec::new(),
        };
        let outside_all = root.bounds().low;
        let windings = tree.carried(&[], &listed, [outside_all, root.centre]);
        tree.build(0, root, &listed, &windings);
        tree
    }

    fn build(&mut self, node: usize, square: Square, listed: &[u32], windings: &[Winding]) {
        let long_cells = LONG_SIDE_SQUARES * 2.0 * square.half;
        let is_short = |index: &&u32| {
            let [from, to] = self.sides[**index as usize].ends;
            (to - from).amax() < long_cells
        };
        let is_crowded = listed
            .iter()
            .filter(is_short)
            .nth(MOST_SHORT_SIDES)
            .is_some();
        if !is_crowded || square.half < SMALLEST_SQUARE_CELLS {
            self.nodes[node] = Node::Leaf {
                sides: append(&mut self.leaf_sides, listed),
                windings: append(&mut self.leaf_windings, windings),
            };
            return;
        }
        let first_quarter = append(&mut self.nodes, &[EMPTY_LEAF; 4]).start;
        self.nodes[node] = Node::Branch { first_quarter };
        for index in 0..4 {
            let quarter = square.quarter(index);
            let bounds = quarter.bounds();
            let crosses = |side: &u32| {
                Swath::new(self.sides[*side as usize].ends, Vector2::zeros()).meets(bounds)
            };
            let crossing: Vec<u32> = listed.iter().copied().filter(crosses).collect();
            let carried = self.carried(windings, &crossing, [square.centre, quarter.centre]);
            self.build(first_quarter + index, quarter, &crossing, &carried);
        }
    }

    /// The windings at the end of a path, from those at its start and the sides that it may cross.
    fn carried(
        &self,
        windings: &[Winding],
        listed: &[u32],
        path: [Point2<f64>; 2],
    ) -> Vec<Winding> {
        let mut windings = windings.to_vec();
        for &index in listed {
            let side = &self.sides[index as usize];
            wind(&mut windings, side.owner, side.winding_change(path));
        }
        windings
    }

    pub fn sides(&self) -> &[Side] {
        &self.sides
    }

    /// The rings that wind round a point, in order.
    pub fn windings_at(&self, point: Point2<f64>) -> Vec<Winding> {
        let mut square = self.root;
        let is_in_root = (point - square.centre).amax() < square.half;
        if !is_in_root {
            return Vec::new();
        }
        let mut node = 0;
        loop {
            match &self.nodes[node] {
                Node::Branch { first_quarter } => {
                    let is_right = point.x >= square.centre.x;
                    let is_lower = point.y >= square.centre.y;
                    let index = usize::from(is_right) + 2 * usize::from(is_lower);
                    node = first_quarter + index;
                    square = square.quarter(index);
                }
                Node::Leaf { sides, windings } => {
                    let at_centre = &self.leaf_windings[windings.clone()];
                    let listed = &self.leaf_sides[sides.clone()];
                    return self.carried(at_centre, listed, [square.centre, point]);
                }
            }
        }
    }

    /// Whether `test` holds for a side whose own box meets the swath. It may be asked of a side more than once.
    #[inline]
    pub fn any_side(&self, swath: &Swath, mut test: impl FnMut(u32, &Side) -> bool) -> bool {
        self.any_under(0, self.root, swath, &mut test)
    }

    fn any_under(
        &self,
        node: usize,
        square: Square,
        swath: &Swath,
        test: &mut impl FnMut(u32, &Side) -> bool,
    ) -> bool {
        match &self.nodes[node] {
            Node::Branch { first_quarter } => (0..4).any(|index| {
                let quarter = square.quarter(index);
                swath.meets(quarter.bounds())
                    && self.any_under(first_quarter + index, quarter, swath, test)
            }),
            Node::Leaf { sides, .. } => self.leaf_sides[sides.clone()].iter().any(|&index| {
                let side = &self.sides[index as usize];
                swath.meets(Bounds::around(side.ends)) && test(index, side)
            }),
        }
    }

    /// The indices of the sides that may meet the swath, each once.
    pub fn sides_in(&self, swath: &Swath) -> Vec<u32> {
        let mut found = Vec::new();
        self.any_side(swath, |index, _| {
            found.push(index);
            false
        });
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// Says where the items went.
fn append<T: Clone>(list: &mut Vec<T>, items: &[T]) -> Range<usize> {
    list.extend_from_slice(items);
    list.len() - items.len()..list.len()
}
