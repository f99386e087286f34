//! Judges a whole route by sampling it. It shares no geometry with the library, and asks the
//! terrain for nothing but the height of a cell.

use switchback::nalgebra::{Matrix2, Point3, Vector2, Vector3};
use switchback::{GridPoint, Limit, MapPoint, Terrain, Vehicle};

const SAMPLES_A_CELL: f64 = 40.0;
/// A sample this near a patch's border may belong to a patch that the leg only grazes.
const BORDER_CELLS: f64 = 0.002;
const ANGLE_SLACK_DEG: f64 = 0.1;
const HEIGHT_SLACK_M: f64 = 0.05;
const SHARPEST_CORNER_DEG: f64 = 10.1;

/// A closed box of air, in cells and metres.
#[derive(Debug, Clone, Copy)]
pub struct Shelf {
    pub low: Vector3<f64>,
    pub high: Vector3<f64>,
}

/// For a terrain with no CRS.
pub struct Judge {
    pub terrain: Terrain,
    pub vehicle: Vehicle,
    /// Row by row, or empty.
    pub blocked: Vec<bool>,
    pub shelves: Vec<Shelf>,
}

impl Judge {
    pub fn new(terrain: &Terrain, vehicle: &Vehicle) -> Self {
        Self {
            terrain: terrain.clone(),
            vehicle: vehicle.clone(),
            blocked: Vec::new(),
            shelves: Vec::new(),
        }
    }

    /// Column, row and altitude.
    pub fn in_cells(&self, points: &[Point3<f64>]) -> Vec<Vector3<f64>> {
        let convert = |point: &Point3<f64>| {
            let at = self
                .terrain
                .frame()
                .to_grid(MapPoint::new(point.x, point.y));
            Vector3::new(at.column, at.row, point.z)
        };
        points.iter().map(convert).collect()
    }

    /// The first thing that is wrong with a path in cells, turns and lengths of legs aside.
    pub fn fault_of_legs(&self, path: &[Vector3<f64>]) -> Option<&'static str> {
        path.windows(2)
            .find_map(|leg| self.fault_of_leg(leg[0], leg[1]))
    }

    /// The same with those.
    pub fn fault(&self, path: &[Vector3<f64>]) -> Option<&'static str> {
        self.fault_of_legs(path)
            .or_else(|| self.fault_of_shape(path))
    }

    pub fn metres(&self) -> Matrix2<f64> {
        let [_, a, b, _, c, d] = self.terrain.frame().transform();
        Matrix2::new(a, b, c, d)
    }

    /// The height of the ground, and its grades east and north.
    pub fn ground(&self, at: Vector2<f64>) -> (f64, Vector2<f64>) {
        let frame = self.terrain.frame();
        let column = at.x.floor().clamp(0.0, frame.width() as f64 - 2.0);
        let row = at.y.floor().clamp(0.0, frame.height() as f64 - 2.0);
        let corner = |right: f64, down: f64| {
            let cell = GridPoint::new(column + right, row + down);
            self.terrain.height_m(cell).unwrap_or(f64::NAN)
        };
        let mix = |from: f64, to: f64, share: f64| from + (to - from) * share;
        let [top_left, top_right] = [corner(0.0, 0.0), corner(1.0, 0.0)];
        let [bottom_left, bottom_right] = [corner(0.0, 1.0), corner(1.0, 1.0)];
        let top = mix(top_left, top_right, at.x - column);
        let bottom = mix(bottom_left, bottom_right, at.x - column);
        let by_column = mix(top_right - top_left, bottom_right - bottom_left, at.y - row);
        let to_grades = self.metres().try_inverse().unwrap().transpose();
        (
            mix(top, bottom, at.y - row),
            to_grades * Vector2::new(by_column, bottom - top),
        )
    }

    fn limit(&self, limit: Limit, default: f64) -> f64 {
        self.vehicle.limit(limit).unwrap_or(default)
    }

    fn exceeds(&self, limit: Limit, grade: f64) -> bool {
        grade.atan().to_degrees() > self.limit(limit, 90.0) + ANGLE_SLACK_DEG
    }

    fn fault_of_leg(&self, from: Vector3<f64>, to: Vector3<f64>) -> Option<&'static str> {
        let travel = self.metres() * (to - from).xy();
        let count = ((to - from).xy().norm() * SAMPLES_A_CELL).ceil().max(2.0);
        (0..=count as usize).find_map(|index| {
            let at = from.lerp(&to, index as f64 / count);
            let pitch = (to.z - from.z) / travel.norm().max(1e-6);
            self.fault_of_place(at)
                .or_else(|| self.fault_of_slope(at, travel, pitch))
        })
    }

    fn fault_of_place(&self, at: Vector3<f64>) -> Option<&'static str> {
        let frame = self.terrain.frame();
        let last = Vector2::new(frame.width() as f64, frame.height() as f64).add_scalar(-1.0);
        if at.xy().min() < -1e-6 || (last - at.xy()).min() < -1e-6 {
            return Some("off the map");
        }
        // Just inside the margin, in eight directions.
        let to_cells = self.metres().try_inverse().unwrap();
        let reach_m = 0.98 * self.limit(Limit::Margin, 0.0);
        let around = (0..if reach_m > 0.0 { 8 } else { 0 }).map(|eighth| {
            let (sine, cosine) = (f64::from(eighth) * std::f64::consts::FRAC_PI_4).sin_cos();
            let beside = at.xy() + to_cells * Vector2::new(cosine, sine) * reach_m;
            beside.sup(&Vector2::zeros()).inf(&last)
        });
        for near in around.chain([at.xy()]) {
            let cell = near.y.round() as usize * frame.width() + near.x.round() as usize;
            if self.blocked.get(cell) == Some(&true) {
                return Some("blocked");
            }
            let is_in = |shelf: &Shelf| {
                let over_floor = near.push(at.z - HEIGHT_SLACK_M) - shelf.low;
                let under_top = shelf.high - near.push(at.z + HEIGHT_SLACK_M);
                over_floor.min() > 0.0 && under_top.min() > 0.0
            };
            if self.shelves.iter().any(is_in) {
                return Some("in a shelf");
            }
            let lowest_m = self.limit(Limit::Clearance, 0.0) - HEIGHT_SLACK_M;
            if self.vehicle.flies() && at.z - self.ground(near).0 < lowest_m {
                return Some("too low");
            }
        }
        let height_m = at.z - self.ground(at.xy()).0;
        let most_m = self.limit(Limit::MaxAgl, self.limit(Limit::MaxCutFill, f64::INFINITY));
        let is_too_far = height_m.abs() > most_m + HEIGHT_SLACK_M;
        let is_over_ceiling = at.z > self.limit(Limit::Ceiling, f64::INFINITY) + HEIGHT_SLACK_M;
        (height_m.is_nan() || is_too_far || is_over_ceiling).then_some("out of the band")
    }

    fn fault_of_slope(
        &self,
        at: Vector3<f64>,
        travel: Vector2<f64>,
        pitch: f64,
    ) -> Option<&'static str> {
        let is_on_border = at
            .xy()
            .iter()
            .any(|cells| (cells - cells.round()).abs() < BORDER_CELLS);
        let ahead = travel.try_normalize(1e-6).filter(|_| !is_on_border)?;
        let (_, grades) = self.ground(at.xy());
        let along = if self.vehicle.has_own_heights() {
            pitch
        } else {
            grades.dot(&ahead)
        };
        let slopes = [
            (Limit::MaxClimb, along),
            (Limit::MaxDescent, -along),
            (Limit::MaxSideSlope, grades.perp(&ahead).abs()),
            (Limit::MaxSlope, grades.norm()),
        ];
        let broken = slopes
            .into_iter()
            .find(|&(limit, grade)| self.exceeds(limit, grade));
        broken.map(|(limit, _)| limit.name())
    }

    fn fault_of_shape(&self, path: &[Vector3<f64>]) -> Option<&'static str> {
        let steps = path
            .windows(2)
            .map(|leg| self.metres() * (leg[1] - leg[0]).xy());
        let steps: Vec<_> = steps.filter(|step| step.norm() > 1e-5).collect();
        let turns = steps
            .windows(2)
            .map(|pair| pair[0].perp(&pair[1]).atan2(pair[0].dot(&pair[1])));
        let turns: Vec<f64> = turns.collect();
        let radius_m = self.limit(Limit::TurnRadius, 0.0);
        let least_leg_m = 0.99 * self.limit(Limit::MinLeg, 0.0);
        if self.vehicle.has_own_heights() && !self.vehicle.flies() && crosses_itself(path) {
            return Some("crosses itself");
        }
        if radius_m == 0.0 {
            // Points at which only the grade changes are within one leg.
            let mut legs_m = vec![0.0];
            for (index, step) in steps.iter().enumerate() {
                *legs_m.last_mut()? += step.norm();
                legs_m.extend(
                    turns
                        .get(index)
                        .filter(|turn| turn.abs() > 1e-6)
                        .map(|_| 0.0),
                );
            }
            let is_short = |leg_m: &f64| *leg_m < least_leg_m;
            return (!steps.is_empty() && legs_m.iter().any(is_short)).then_some("short leg");
        }
        // What has been turned beyond what the length so far has earned, and the way since the last turn.
        let mut owed: f64 = 0.0;
        let mut straight_m = f64::INFINITY;
        let mut last_turn = 0.0;
        for (step, &turn) in steps.iter().zip(&turns) {
            owed = (owed - step.norm() / (0.98 * radius_m)).max(0.0) + turn.abs();
            if owed > SHARPEST_CORNER_DEG.to_radians() {
                return Some("tight turn");
            }
            straight_m += step.norm();
            if turn.abs() > 1e-3 {
                if turn * last_turn < 0.0 && straight_m < least_leg_m {
                    return Some("short straight");
                }
                straight_m = 0.0;
                last_turn = turn;
            }
        }
        None
    }
}

pub fn crosses_itself(path: &[Vector3<f64>]) -> bool {
    let parts = |line: &[Vector3<f64>], other: &[Vector3<f64>]| {
        let side = |end: &Vector3<f64>| (line[1] - line[0]).xy().perp(&(end - line[0]).xy());
        side(&other[0]) * side(&other[1]) < -1e-12
    };
    let legs = || path.windows(2);
    legs().any(|a| legs().any(|b| parts(a, b) && parts(b, a)))
}
