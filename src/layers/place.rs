//! From shapes in any coordinates to rings and lines in a terrain's cells.

use std::cell::OnceCell;
use std::f64::consts::{PI, TAU};

use geographiclib_rs::Geodesic;
use nalgebra::{Point2, Vector2};

use super::globe::{self, Bounds, POLE_DEG, TURN_DEG, sides};
use super::vicinity::Vicinity;
use crate::message::{Message, Setting, message};
use crate::terrain::{Frame, LatLon, Location};

/// How far a side may stray from the curve that it makes on the terrain's grid: a fifth of the gap that routes keep.
const STRAY_CELLS: f64 = 2e-4;
/// A side shorter than this, about 50 m, bends by under 0.1 mm in any usual projection.
const STRAIGHT_DEG: f64 = 5e-4;
/// A longer side is always halved, since its middle can lie on the chord while its quarters do not.
const BENT_DEG: f64 = 0.25;
/// How far a circle's polygon may be from the circle, unless that needs more corners than the most.
const CIRCLE_STRAY_M: f64 = 0.05;
const CIRCLE_CORNERS: std::ops::RangeInclusive<f64> = 16.0..=4096.0;
/// Corners further out than this many cells are in the wrong coordinates, and would spoil the arithmetic.
const FARTHEST_CELLS: f64 = 1e12;

/// The cause of a failure, for the caller to blame on a zone or a road.
type Placed<T> = Result<T, Message>;

/// A corner in cells, and the side that starts at it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Corner {
    pub at: Point2<f64>,
    /// The side is a part of the shape's own border, and not a cut made at the date line or far from the terrain.
    pub starts_border: bool,
}

/// A ring as loops in cells: none if it is far away, and more than one if a map of the world shows it at both ends.
pub(crate) type Ring = Vec<Vec<Corner>>;

/// Which side of a circle its polygon errs on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Erring {
    Outside,
    Inside,
}

pub(super) struct Placer<'a> {
    frame: &'a Frame,
    /// Found on first use: shapes in the DEM's own coordinates never need it.
    vicinity: OnceCell<Option<Vicinity<'a>>>,
}

impl<'a> Placer<'a> {
    pub fn new(frame: &'a Frame) -> Self {
        let vicinity = OnceCell::new();
        Self { frame, vicinity }
    }

    pub fn polygon(&self, rings: &[Vec<Location>]) -> Placed<Vec<Ring>> {
        if let Some(ring) = rings.iter().find(|ring| ring.len() < 3) {
            return Err(message!(
                "an outline has {} corners; it needs 3 or more",
                ring.len()
            ));
        }
        let rings = without_repeats(rings);
        let Some(degrees) = rings
            .iter()
            .map(|ring| in_degrees(ring))
            .collect::<Option<Vec<_>>>()
        else {
            return rings.iter().map(|ring| self.plain_ring(ring)).collect();
        };
        let vicinity = self.vicinity(rings[0][0])?;
        let unwrapped = globe::unwrap_polygon(&degrees);
        unwrapped
            .iter()
            .map(|ring| ring_on_globe(vicinity, ring))
            .collect()
    }

    pub fn circle(&self, centre: Location, radius_m: f64, erring: Erring) -> Placed<Vec<Ring>> {
        if !(radius_m > 0.0 && radius_m.is_finite()) {
            return Err(message!(
                "a circle's radius is {radius_m} m; it must be above 0"
            ));
        }
        let wanted = PI / (radius_m / (radius_m + CIRCLE_STRAY_M)).acos();
        let count = wanted
            .ceil()
            .clamp(*CIRCLE_CORNERS.start(), *CIRCLE_CORNERS.end());
        let reach_m = match erring {
            Erring::Outside => radius_m / (PI / count).cos(),
            Erring::Inside => radius_m,
        };
        let angles = (0..count as u32).map(|corner| TAU * f64::from(corner) / count);
        let outline: Vec<Location> = if let Location::LatLon(centre) = centre {
            let [radius_m, flattening] = self.vicinity(centre.into())?.ellipsoid();
            let body = Geodesic::new(radius_m, flattening);
            let corner = |angle: f64| globe::towards(&body, centre, angle.to_degrees(), reach_m);
            angles.map(|angle| corner(angle).into()).collect()
        } else {
            let centre = self.in_cells(centre)?;
            let metric = self.frame.metric(centre);
            let corner = |angle: f64| {
                centre + metric.cells(Vector2::new(angle.cos(), angle.sin()) * reach_m)
            };
            angles
                .map(|angle| Location::Grid(corner(angle).into()))
                .collect()
        };
        self.polygon(&[outline])
    }

    /// The parts of a line that are near the terrain.
    pub fn line(&self, line: &[Location]) -> Placed<Vec<Vec<Point2<f64>>>> {
        if line.len() < 2 {
            return Err(message!(
                "a line has {} points; it needs 2 or more",
                line.len()
            ));
        }
        let Some(degrees) = in_degrees(line) else {
            let cells: Placed<_> = line.iter().map(|&at| self.in_cells(at)).collect();
            return Ok(vec![cells?]);
        };
        let vicinity = self.vicinity(line[0])?;
        let mut parts = Vec::new();
        for (_, copy) in copies_near(vicinity, &globe::unwrap_line(&degrees)) {
            for part in vicinity.bounds.clip_line(&copy) {
                let ends = projected(vicinity, &part)?;
                let mut cells = Vec::new();
                for &side in ends.array_windows() {
                    follow(vicinity, side, &mut |at| cells.push(at))?;
                }
                cells.extend(ends.last().map(|end| end.cells));
                parts.push(cells);
            }
        }
        Ok(parts)
    }

    fn vicinity(&self, needed_for: Location) -> Placed<&Vicinity<'a>> {
        let vicinity = self.vicinity.get_or_init(|| Vicinity::of(self.frame));
        vicinity.as_ref().ok_or_else(|| unplaced(needed_for))
    }

    /// A ring whose sides are straight on the grid.
    fn plain_ring(&self, ring: &[Location]) -> Placed<Ring> {
        let mut corners = Vec::with_capacity(ring.len());
        for &at in ring {
            corners.push(Corner {
                at: self.in_cells(at)?,
                starts_border: true,
            });
        }
        Ok(vec![corners])
    }

    fn in_cells(&self, at: Location) -> Placed<Point2<f64>> {
        let cells = match at {
            Location::LatLon(at) => self.frame.from_lat_lon(at).map(|at| self.frame.to_grid(at)),
            Location::Map(at) => Some(self.frame.to_grid(at)),
            Location::Grid(at) => Some(at),
        };
        let is_usable =
            |cells: &Point2<f64>| cells.iter().all(|cells| cells.abs() < FARTHEST_CELLS);
        cells
            .map(Point2::from)
            .filter(is_usable)
            .ok_or_else(|| unplaced(at))
    }
}

fn unplaced(at: Location) -> Message {
    message!(
        "the point {at} cannot be placed on the DEM. Check it, and {}",
        Setting::Crs
    )
}

/// The same places, if all are latitudes and longitudes that exist.
fn in_degrees(places: &[Location]) -> Option<Vec<Point2<f64>>> {
    let degrees = |place: &Location| match *place {
        Location::LatLon(LatLon { lat, lon }) if lat.abs() <= POLE_DEG && lon.abs() <= TURN_DEG => {
            Some(Point2::new(lon, lat))
        }
        _ => None,
    };
    places.iter().map(degrees).collect()
}

/// Each ring once. A ring that is listed again, as a hole or by going round a second time, would cancel itself.
fn without_repeats(rings: &[Vec<Location>]) -> Vec<Vec<Location>> {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut kept = Vec::new();
    for ring in rings {
        let mut ring = ring.clone();
        ring.dedup();
        let back_at_start = (1..ring.len()).find(|&index| ring[index] == ring[0]);
        if let Some(end) = back_at_start
            && (end + 1 == ring.len() || corner_set(&ring[..end]) == corner_set(&ring[end..]))
        {
            ring.truncate(end);
        }
        if rings.len() == 1 || seen.insert(corner_set(&ring)) {
            kept.push(ring);
        }
    }
    kept
}

/// A ring's corners, whichever comes first and whichever way it runs.
fn corner_set(ring: &[Location]) -> Vec<[u64; 2]> {
    let numbers = |at: &Location| match *at {
        Location::LatLon(at) => [at.lat, at.lon],
        Location::Map(at) => [at.x, at.y],
        Location::Grid(at) => [at.column, at.row],
    };
    let mut set: Vec<_> = ring
        .iter()
        .map(|at| numbers(at).map(f64::to_bits))
        .collect();
    set.sort_unstable();
    set.dedup();
    set
}

/// The repeats of a shape round the globe that may meet the vicinity, each with its bounds.
fn copies_near(
    vicinity: &Vicinity,
    shape: &[Point2<f64>],
) -> impl Iterator<Item = (Bounds, Vec<Point2<f64>>)> {
    let bounds = Bounds::around(shape.iter().copied());
    vicinity.bounds.shifts_to_meet(&bounds).map(|shift_deg| {
        let shifted = |at: &Point2<f64>| Point2::new(at.x + shift_deg, at.y);
        let copy: Vec<_> = shape.iter().map(shifted).collect();
        (Bounds::around(copy.iter().copied()), copy)
    })
}

fn ring_on_globe(vicinity: &Vicinity, ring: &[Point2<f64>]) -> Placed<Ring> {
    let mut loops = Vec::new();
    for (bounds, copy) in copies_near(vicinity, ring) {
        // A ring that goes right round the globe meets itself at its two ends, and has no border there.
        let is_right_round = bounds.high.x - bounds.low.x >= TURN_DEG;
        let is_seam = |[from, to]: [Point2<f64>; 2]| {
            is_right_round && from.x == to.x && [bounds.low.x, bounds.high.x].contains(&from.x)
        };
        let mut corners = Vec::new();
        for side in sides(&projected(vicinity, &vicinity.bounds.clip_ring(copy))?) {
            let degrees = side.map(|end| end.degrees);
            let starts_border = !is_seam(degrees) && !vicinity.bounds.has_on_edge(degrees);
            follow(vicinity, side, &mut |at| {
                corners.push(Corner { at, starts_border })
            })?;
        }
        if !corners.is_empty() {
            loops.push(corners);
        }
    }
    Ok(loops)
}

/// One place in both coordinates.
#[derive(Clone, Copy)]
struct Projected {
    degrees: Point2<f64>,
    cells: Point2<f64>,
}

fn project(vicinity: &Vicinity, degrees: Point2<f64>) -> Placed<Projected> {
    match vicinity.to_cells(degrees) {
        Some(cells) => Ok(Projected { degrees, cells }),
        None => Err(unplaced(LatLon::new(degrees.y, degrees.x).into())),
    }
}

fn projected(vicinity: &Vicinity, places: &[Point2<f64>]) -> Placed<Vec<Projected>> {
    places.iter().map(|&at| project(vicinity, at)).collect()
}

/// Follows a side that is straight in degrees by halving it until each part is straight on the grid too.
/// Gives the start of each part.
fn follow(
    vicinity: &Vicinity,
    [from, to]: [Projected; 2],
    corner: &mut impl FnMut(Point2<f64>),
) -> Placed<()> {
    let length_deg = (to.degrees - from.degrees).amax();
    if length_deg > STRAIGHT_DEG {
        let middle = project(vicinity, nalgebra::center(&from.degrees, &to.degrees))?;
        let stray_cells = (middle.cells - nalgebra::center(&from.cells, &to.cells)).norm();
        if length_deg > BENT_DEG || stray_cells > STRAY_CELLS {
            follow(vicinity, [from, middle], corner)?;
            return follow(vicinity, [middle, to], corner);
        }
    }
    corner(from.cells);
    Ok(())
}
