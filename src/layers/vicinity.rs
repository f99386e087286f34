//! The longitudes and latitudes around a terrain, and the way from them to its cells.

use nalgebra::{Point2, Vector2};

use super::globe::{Bounds, HALF_TURN_DEG, POLE_DEG, TURN_DEG, nearest_turn_deg, sides};
use crate::terrain::{Crs, Frame, LatLon};

/// How far round the terrain shapes are kept, in degrees of latitude: 55 km on the Earth, far more than any margin.
/// The smaller ones serve where the projection tears nearer than that, as Mercator's does at the date line.
const PADDINGS_DEG: [f64; 4] = [0.5, 0.05, 0.005, 0.0];
/// Places sampled along each side of the terrain, and of the box round it.
const SAMPLES: u32 = 32;
/// From the outermost cell centres to just inside the raster's edge.
const BEYOND_CENTRES_CELLS: f64 = 0.49;
/// How far past a half turn either way a box reaches that goes right round the globe. Round a pole its ends overlap,
/// so that no meridian is left out. Where the projection tears at its ends, it stops just short.
const OVERLAPS_DEG: [f64; 2] = [1e-6, -1e-9];

pub(crate) struct Vicinity<'a> {
    frame: &'a Frame,
    crs: &'a Crs,
    /// The terrain itself.
    pub ground: Bounds,
    /// The terrain and what is near it.
    pub bounds: Bounds,
    overlap_deg: f64,
}

impl<'a> Vicinity<'a> {
    /// `None` if the frame has no latitudes and longitudes.
    pub fn of(frame: &'a Frame) -> Option<Self> {
        let crs = frame.crs()?;
        let ground = ground_bounds(frame, crs)?;
        let mut vicinity = Self {
            frame,
            crs,
            ground,
            bounds: ground,
            overlap_deg: 0.0,
        };
        for padding_deg in PADDINGS_DEG {
            for overlap_deg in OVERLAPS_DEG {
                vicinity.overlap_deg = overlap_deg;
                vicinity.bounds = vicinity.padded(padding_deg);
                if crs.is_geographic() || vicinity.is_whole() {
                    return Some(vicinity);
                }
            }
        }
        Some(vicinity)
    }

    /// The terrain and what is within so many degrees of latitude, or as far east and west.
    pub fn padded(&self, by_deg: f64) -> Bounds {
        let farthest_lat_deg = self.ground.low.y.abs().max(self.ground.high.y.abs()) + by_deg;
        let shrink = farthest_lat_deg.min(POLE_DEG).to_radians().cos();
        let across_deg = (by_deg / shrink).min(HALF_TURN_DEG);
        let mut bounds = self.ground.padded(Vector2::new(across_deg, by_deg));
        bounds.low.y = bounds.low.y.max(-POLE_DEG);
        bounds.high.y = bounds.high.y.min(POLE_DEG);
        if !self.crs.is_geographic() && bounds.high.x - bounds.low.x >= TURN_DEG {
            let middle_deg = bounds.low.x.midpoint(bounds.high.x);
            bounds.low.x = middle_deg - HALF_TURN_DEG - self.overlap_deg;
            bounds.high.x = middle_deg + HALF_TURN_DEG + self.overlap_deg;
        }
        bounds
    }

    /// The body's equatorial radius in metres, and its flattening.
    pub fn ellipsoid(&self) -> [f64; 2] {
        self.crs.ellipsoid()
    }

    /// From an unwrapped longitude and a latitude.
    pub fn to_cells(&self, degrees: Point2<f64>) -> Option<Point2<f64>> {
        let mut map = self.crs.to_map(LatLon::new(degrees.y, degrees.x))?;
        if self.crs.is_geographic() {
            map.x = nearest_turn_deg(map.x, degrees.x);
        }
        Some(self.frame.to_grid(map).into())
    }

    /// Whether the projection takes the box's edge to the map in one piece.
    fn is_whole(&self) -> bool {
        let edge: Option<Vec<_>> = self
            .bounds
            .edge(SAMPLES)
            .map(|at| self.to_cells(at))
            .collect();
        let Some(edge) = edge else {
            return false;
        };
        let all = Bounds::around(edge.iter().copied());
        let tear_cells = (all.high - all.low).norm() / 2.0;
        sides(&edge).all(|[from, to]| (to - from).norm() < tear_cells)
    }
}

fn ground_bounds(frame: &Frame, crs: &Crs) -> Option<Bounds> {
    let middle = frame.to_lat_lon(frame.to_map(Point2::from(frame.last() / 2.0).into()))?;
    let size = frame.last().add_scalar(2.0 * BEYOND_CENTRES_CELLS);
    let mut samples = Vec::new();
    for down in 0..=SAMPLES {
        for across in 0..=SAMPLES {
            let fraction = Vector2::new(across, down).cast::<f64>() / f64::from(SAMPLES);
            let cells = size
                .component_mul(&fraction)
                .add_scalar(-BEYOND_CENTRES_CELLS);
            let map = frame.to_map(Point2::from(cells).into());
            // A corner may lie off the globe, as in a map of the world.
            let Some(at) = frame.to_lat_lon(map) else {
                continue;
            };
            let near_lon = if crs.is_geographic() {
                map.x
            } else {
                middle.lon
            };
            samples.push(Point2::new(nearest_turn_deg(at.lon, near_lon), at.lat));
        }
    }
    for pole_deg in [-POLE_DEG, POLE_DEG] {
        let pole = crs.to_map(LatLon::new(pole_deg, middle.lon));
        if !crs.is_geographic() && pole.is_some_and(|at| frame.holds(frame.to_grid(at).into())) {
            samples.push(Point2::new(middle.lon - HALF_TURN_DEG, pole_deg));
            samples.push(Point2::new(middle.lon + HALF_TURN_DEG, pole_deg));
        }
    }
    Some(Bounds::around(samples))
}
