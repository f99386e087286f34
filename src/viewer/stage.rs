//! The part of a terrain that is shown, and its place in the 3D world.

use nalgebra::{Matrix2, Point2, Point3, Vector2, Vector3};
use switchback::drawing::clipped;
use switchback::{Frame, GridPoint, LatLon, Location, MapPoint, Place, Terrain};

/// A larger DEM is shown only around the trip, so that it need not all be read.
const MOST_CELLS_A_SIDE: f64 = 6000.0;
const HEIGHT_SAMPLES: usize = 200;
/// To about 10 cm.
const DEGREE_DECIMALS: i32 = 6;
/// A place on a map with no latitudes is given to about this share of a cell.
const FINEST_CELLS: f64 = 0.01;

/// The first and the last cell of a rectangle.
pub(super) type Cells = [Point2<f64>; 2];

/// In the world, x is east, y is up and z is south, and the stage is about one unit across.
#[derive(Clone)]
pub(super) struct Stage {
    pub terrain: Terrain,
    pub cells: Cells,
    pub heights_m: [f64; 2],
    pub exaggeration: f64,
    /// From a step in cells to metres east and north.
    pub metres_per_cell: Matrix2<f64>,
    pub size_m: f64,
}

impl Stage {
    /// A stage that holds all of `places`.
    pub fn new(terrain: &Terrain, places: &[Point2<f64>]) -> Self {
        let frame = terrain.frame();
        let middle = Point2::from(frame.last() / 2.0);
        let [low, high] = bounds(places.iter().map(|&at| frame.clamp(at))).unwrap_or([middle; 2]);
        let size = ((high - low) * 1.2)
            .sup(&Vector2::repeat(MOST_CELLS_A_SIDE))
            .inf(&frame.last())
            .map(f64::floor);
        let first = (nalgebra::center(&low, &high).coords - size / 2.0)
            .map(f64::round)
            .sup(&Vector2::zeros())
            .inf(&(frame.last() - size));
        let cells = [Point2::from(first), Point2::from(first + size)];
        let centre = nalgebra::center(&cells[0], &cells[1]);
        let metres_per_cell = Matrix2::from_columns(
            &[Vector2::x(), Vector2::y()]
                .map(|step| frame.offset_m(centre.into(), (centre + step).into())),
        );
        let share = |index: usize| index as f64 / HEIGHT_SAMPLES as f64;
        let samples = (0..=HEIGHT_SAMPLES)
            .flat_map(|y| (0..=HEIGHT_SAMPLES).map(move |x| Vector2::new(share(x), share(y))));
        let heights = samples
            .filter_map(|shares| terrain.height_m((cells[0] + size.component_mul(&shares)).into()));
        let heights_m = bounds(heights.map(|height_m| Point2::new(height_m, 0.0)))
            .map_or([0.0; 2], |range| range.map(|end| end.x));
        let size_m = (metres_per_cell * size).amax();
        Self {
            terrain: terrain.clone(),
            cells,
            heights_m,
            exaggeration: 1.0,
            metres_per_cell,
            size_m,
        }
    }

    pub fn size(&self) -> Vector2<f64> {
        self.cells[1] - self.cells[0]
    }

    /// From cells and metres.
    pub fn to_world(&self, at: Point3<f64>) -> Point3<f64> {
        let east_north =
            self.metres_per_cell * (at.xy() - nalgebra::center(&self.cells[0], &self.cells[1]));
        Point3::new(
            east_north.x,
            (at.z - self.heights_m[0]) * self.exaggeration,
            -east_north.y,
        ) / self.size_m
    }

    pub fn to_cells(&self, world: Point3<f64>) -> Point3<f64> {
        let step = self.metres_per_cell.try_inverse().unwrap_or_default()
            * Vector2::new(world.x, -world.z)
            * self.size_m;
        let at = nalgebra::center(&self.cells[0], &self.cells[1]) + step;
        Point3::new(
            at.x,
            at.y,
            self.heights_m[0] + world.y * self.size_m / self.exaggeration,
        )
    }

    /// A place at the height of the ground, or at the lowest height where there is none.
    pub fn on_ground(&self, at: impl Into<Point2<f64>>) -> Point3<f64> {
        let at = at.into();
        Point3::new(
            at.x,
            at.y,
            self.terrain
                .height_m(at.into())
                .unwrap_or(self.heights_m[0]),
        )
    }

    pub fn clamp(&self, at: Point2<f64>) -> Point2<f64> {
        at.sup(&self.cells[0]).inf(&self.cells[1])
    }

    /// A point in the cells of another grid of the same map, in those of this one.
    pub fn adopt(&self, other: &Frame, at: Point3<f64>) -> Point3<f64> {
        let own = self.terrain.frame();
        if own.transform() == other.transform() {
            return at;
        }
        own.point_to_grid(other.point_to_map(at))
    }

    /// A place at its height, or on the ground if it has none.
    pub fn point_of(&self, place: Place) -> Option<Point3<f64>> {
        let mut point = self.on_ground(self.terrain.frame().locate(place.location()).ok()?);
        point.z = place.altitude_over_m(point.z).unwrap_or(point.z);
        Some(point)
    }

    /// A place as a user would type it: in degrees if the map has them, and with no more digits than matter.
    pub fn location(&self, at: GridPoint) -> Location {
        let frame = self.terrain.frame();
        let on_map = frame.to_map(frame.clamp(at.into()).into());
        if let Some(at) = frame.to_lat_lon(on_map) {
            let [lat, lon] = [at.lat, at.lon].map(|degrees| rounded(degrees, DEGREE_DECIMALS));
            return LatLon::new(lat, lon).into();
        }
        let [_, x_per_column, _, _, y_per_column, _] = frame.transform();
        let finest = FINEST_CELLS * x_per_column.hypot(y_per_column);
        let decimals = (-finest.log10()).ceil().max(0.0) as i32;
        MapPoint::new(rounded(on_map.x, decimals), rounded(on_map.y, decimals)).into()
    }

    /// The runs of a line that are on the stage, laid on the ground with a point at least every `step_cells`.
    pub fn draped(&self, line: &[Point2<f64>], step_cells: f64) -> Vec<Vec<Point3<f64>>> {
        let corner = self.cells[0].coords;
        let mut runs: Vec<Vec<Point3<f64>>> = Vec::new();
        let mut goes_on = false;
        for side in line.array_windows() {
            let Some((ends, [_, end_share])) = clipped(side.map(|end| end - corner), self.size())
            else {
                goes_on = false;
                continue;
            };
            let [from, to] = ends.map(|end| end + corner);
            let steps = ((to - from).norm() / step_cells).ceil().max(1.0);
            for step in u32::from(goes_on)..=steps as u32 {
                let at = from.lerp(&to, f64::from(step) / steps);
                let ground_m = self.terrain.height_m(at.into());
                if !goes_on {
                    runs.push(Vec::new());
                }
                goes_on = ground_m.is_some();
                if let Some((run, ground_m)) = runs.last_mut().zip(ground_m) {
                    run.push(Point3::new(at.x, at.y, ground_m));
                }
            }
            goes_on &= end_share == 1.0;
        }
        runs.retain(|run| run.len() > 1);
        runs
    }

    /// Where a ray in the world first meets the ground, within `reach` times its direction.
    pub fn hit(
        &self,
        origin: Point3<f64>,
        direction: Vector3<f64>,
        reach: f64,
    ) -> Option<GridPoint> {
        let start = self.to_cells(origin);
        let step = self.to_cells(origin + direction) - start;
        let room_m = 0.2 * (self.heights_m[1] - self.heights_m[0]) + 1.0;
        let [low, high] = [(0, -room_m), (1, room_m)]
            .map(|(end, room_m)| self.cells[end].coords.push(self.heights_m[end] + room_m));
        let (enter, leave) = (0..3).fold((0.0_f64, reach), |(enter, leave), axis| {
            let [a, b] = [low, high].map(|side| (side[axis] - start[axis]) / step[axis]);
            (enter.max(a.min(b)), leave.min(a.max(b)))
        });
        let is_under = |t: f64| {
            self.terrain
                .height_m((start + step * t).xy().into())
                .is_some_and(|ground_m| start.z + step.z * t <= ground_m)
        };
        let count = (step.xy().norm() * (leave - enter)).clamp(16.0, 1500.0) as u32;
        let at = |index: u32| enter + (leave - enter) * f64::from(index) / f64::from(count);
        let first_under = (1..=count)
            .filter(|_| enter < leave)
            .find(|&index| is_under(at(index)))?;
        let [_, under] = (0..24).fold(
            [at(first_under - 1), at(first_under)],
            |[over, under], _| {
                let middle = (over + under) / 2.0;
                if is_under(middle) {
                    [over, middle]
                } else {
                    [middle, under]
                }
            },
        );
        Some((start + step * under).xy().into())
    }
}

fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10.0_f64.powi(decimals);
    (value * scale).round() / scale + 0.0
}

/// The least and the greatest corner of a box around the points.
pub(super) fn bounds<const D: usize>(
    points: impl Iterator<Item = nalgebra::Point<f64, D>>,
) -> Option<[nalgebra::Point<f64, D>; 2]> {
    points
        .map(|at| [at; 2])
        .reduce(|[low, high], [at, _]| [low.inf(&at), high.sup(&at)])
}
