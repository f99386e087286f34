//! Polygons round the cells of a raster that are under a level.
//!
//! The rings are those of marching squares. They are found by following the cracks between cells inside and outside,
//! and a scan of the rows tells outlines from holes and gives each hole its outline, as in Suzuki and Abe's border
//! following (1985). Cells that meet only at a corner are apart, so no two rings touch.

use nalgebra::{Point2, Vector2};
use rustc_hash::FxHashMap;

use crate::geometry::weighted_area;
use crate::grid::Cell;
use crate::terrain::{Frame, MapPoint, Window};

const LEFT: Vector2<i32> = Vector2::new(-1, 0);
const RIGHT: Vector2<i32> = Vector2::new(1, 0);
/// A ring keeps this many cells from every centre, or two of its corners could coincide there.
const LEAST_GAP_CELLS: f64 = 0.02;

/// Some of the ground, as polygons that neither cross nor touch.
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    polygons: Vec<Vec<Vec<MapPoint>>>,
    area_m2: f64,
}

impl Region {
    /// Each polygon is its outline and then its holes, in the DEM's coordinates. A ring ends at its first point.
    pub fn polygons(&self) -> &[Vec<Vec<MapPoint>>] {
        &self.polygons
    }

    /// The area on the ground, seen from above, in square metres.
    pub fn area_m2(&self) -> f64 {
        self.area_m2
    }

    /// The cells whose `excess` is 0 or less, all of which lie in `window`. A ring passes where the excess is 0, or
    /// halfway to a cell where it is infinite. It is also asked about cells off the raster.
    pub(super) fn trace(frame: &Frame, window: Window, excess: impl Fn(Cell) -> f32) -> Self {
        let mut tracer = Tracer {
            excess,
            polygons: Vec::new(),
            polygon_of: FxHashMap::default(),
        };
        for row in window.row..window.row + window.height {
            tracer.scan_row(window, row);
        }
        let rings = tracer.polygons.iter().flatten();
        let area_m2 = rings.map(|ring| signed_area_m2(frame, ring)).sum::<f64>();
        let on_map = |ring: &Ring| ring.iter().map(|&at| frame.to_map(at.into())).collect();
        let polygons = tracer.polygons.iter();
        Self {
            polygons: polygons
                .map(|rings| rings.iter().map(on_map).collect())
                .collect(),
            area_m2: area_m2.abs(),
        }
    }
}

/// In cells.
type Ring = Vec<Point2<f64>>;

/// The side between a cell inside and its neighbour outside.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Crack {
    inside: Vector2<i32>,
    outwards: Vector2<i32>,
}

struct Tracer<Excess> {
    excess: Excess,
    polygons: Vec<Vec<Ring>>,
    /// The polygon of each crack to a cell's left or right that has been followed.
    polygon_of: FxHashMap<Crack, usize>,
}

impl<Excess: Fn(Cell) -> f32> Tracer<Excess> {
    /// Left of the raster and above it, a cell wraps round to one that no raster has.
    fn excess(&self, cell: Vector2<i32>) -> f32 {
        (self.excess)(Cell::new(cell.x as u32, cell.y as u32))
    }

    fn is_inside(&self, cell: Vector2<i32>) -> bool {
        self.excess(cell) <= 0.0
    }

    /// A new ring that is met on the way in is an outline. One met on the way out is a hole in the polygon just crossed.
    fn scan_row(&mut self, window: Window, row: usize) {
        let mut within = None;
        for column in window.column..=window.column + window.width {
            let cell = Vector2::new(column as i32, row as i32);
            match (within, self.is_inside(cell)) {
                (None, true) => within = Some(self.enter(cell)),
                (Some(polygon), false) => {
                    self.leave(cell + LEFT, polygon);
                    within = None;
                }
                _ => {}
            }
        }
    }

    /// The polygon of a cell whose left neighbour is outside.
    fn enter(&mut self, inside: Vector2<i32>) -> usize {
        let crack = Crack {
            inside,
            outwards: LEFT,
        };
        if let Some(&polygon) = self.polygon_of.get(&crack) {
            return polygon;
        }
        let polygon = self.polygons.len();
        self.polygons.push(Vec::new());
        self.follow(crack, polygon);
        polygon
    }

    fn leave(&mut self, inside: Vector2<i32>, polygon: usize) {
        let crack = Crack {
            inside,
            outwards: RIGHT,
        };
        if !self.polygon_of.contains_key(&crack) {
            self.follow(crack, polygon);
        }
    }

    /// Adds the ring through a crack to a polygon.
    fn follow(&mut self, first: Crack, polygon: usize) {
        let mut ring = vec![self.crossing(first)];
        let mut crack = first;
        loop {
            if crack.outwards.y == 0 {
                self.polygon_of.insert(crack, polygon);
            }
            crack = self.next(crack);
            ring.push(self.crossing(crack));
            if crack == first {
                break;
            }
        }
        self.polygons[polygon].push(ring);
    }

    /// The ring turns round this cell, goes straight on, or turns the other way round the cell outside.
    fn next(&self, Crack { inside, outwards }: Crack) -> Crack {
        let onwards = Vector2::new(-outwards.y, outwards.x);
        let ahead = inside + onwards;
        let (inside, outwards) = if !self.is_inside(ahead) {
            (inside, onwards)
        } else if !self.is_inside(ahead + outwards) {
            (ahead, outwards)
        } else {
            (ahead + outwards, -onwards)
        };
        Crack { inside, outwards }
    }

    fn crossing(&self, Crack { inside, outwards }: Crack) -> Point2<f64> {
        let near = f64::from(self.excess(inside));
        let far = f64::from(self.excess(inside + outwards));
        let fraction = if far.is_finite() {
            (near / (near - far)).clamp(LEAST_GAP_CELLS, 1.0 - LEAST_GAP_CELLS)
        } else {
            0.5
        };
        Point2::from(inside.cast::<f64>() + outwards.cast::<f64>() * fraction)
    }
}

/// A hole's sign is the opposite of an outline's.
fn signed_area_m2(frame: &Frame, ring: &Ring) -> f64 {
    weighted_area(ring, |at| frame.metric(frame.clamp(at)).cell_m().powi(2))
}
