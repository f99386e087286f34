//! Measures a leg by dense sampling. It shares no geometry with the library.

use switchback::nalgebra::{Matrix2, Vector2, Vector3};
use switchback::{Frame, Terrain};

const STEP_CELLS: f64 = 0.0004;
/// The library may forgive a patch that is clipped for less than 0.001 cell.
const FEWEST_SAMPLES_IN_A_PATCH: usize = 6;

/// Values are row by row.
pub struct Oracle {
    pub frame: Frame,
    pub heights: Vec<f32>,
    pub factors: Vec<f32>,
}

#[derive(Debug, Default)]
pub struct Sampled {
    pub climb_deg: f64,
    pub descent_deg: f64,
    pub side_deg: f64,
    pub slope_deg: f64,
    pub run_m: f64,
    pub ground_length_m: f64,
    pub ground_cost: f64,
    pub mean_factor: f64,
    pub least_clearance_m: f64,
    pub greatest_clearance_m: f64,
    pub meets_void: bool,
}

impl Oracle {
    pub fn terrain(&self) -> Terrain {
        Terrain::from_heights(self.frame.clone(), self.heights.clone()).unwrap()
    }

    /// Ends are column, row and altitude. `None` if the leg clips a patch so briefly that either answer is right.
    pub fn sample(&self, leg: [[f64; 3]; 2]) -> Option<Sampled> {
        let [_, a, b, _, c, d] = self.frame.transform();
        let (to_metres, step) = (
            Matrix2::new(a, b, c, d),
            (Vector3::from(leg[1]) - Vector3::from(leg[0])).xy(),
        );
        let to_grade = to_metres.try_inverse().unwrap().transpose();
        let (run_m, ahead) = ((to_metres * step).norm(), (to_metres * step).normalize());
        let aside = Vector2::new(-step.y, step.x).normalize() * 1e-9;
        let places = places(leg);
        let patches: Vec<_> = places.iter().map(|at| self.patch(at.xy())).collect();
        if patches
            .chunk_by(|a, b| a == b)
            .any(|run| run.len() < FEWEST_SAMPLES_IN_A_PATCH)
        {
            return None;
        }
        let mut found = Sampled {
            run_m,
            least_clearance_m: f64::MAX,
            greatest_clearance_m: f64::MIN,
            ..Sampled::default()
        };
        let share = 0.5 / places.len() as f64;
        let mut worst = [0.0_f64; 4];
        for at in places {
            // A hair to each side, as a leg on a border takes the worse of two patches.
            for beside in [at.xy() + aside, at.xy() - aside] {
                let (ground_m, per_cell) = self.surface(beside);
                let grade = to_grade * per_cell;
                let along = grade.dot(&ahead);
                for (worst, grade) in
                    worst
                        .iter_mut()
                        .zip([along, -along, grade.perp(&ahead).abs(), grade.norm()])
                {
                    *worst = worst.max(grade);
                }
                let factor = self.factors
                    [at.y.round() as usize * self.frame.width() + at.x.round() as usize];
                let length_m = share * run_m * (1.0 + along * along).sqrt();
                found.ground_length_m += length_m;
                found.ground_cost += length_m * f64::from(factor);
                found.mean_factor += share * f64::from(factor);
                found.least_clearance_m = found.least_clearance_m.min(at.z - ground_m);
                found.greatest_clearance_m = found.greatest_clearance_m.max(at.z - ground_m);
                found.meets_void |= ground_m.is_nan();
            }
        }
        [
            found.climb_deg,
            found.descent_deg,
            found.side_deg,
            found.slope_deg,
        ] = worst.map(|g| g.atan().to_degrees());
        Some(found)
    }

    fn patch(&self, at: Vector2<f64>) -> (usize, usize) {
        (
            (at.x as usize).min(self.frame.width() - 2),
            (at.y as usize).min(self.frame.height() - 2),
        )
    }

    /// The height, and its change per column and per row.
    fn surface(&self, at: Vector2<f64>) -> (f64, Vector2<f64>) {
        let (column, row) = self.patch(at);
        let corner = |right, down| {
            f64::from(self.heights[(row + down) * self.frame.width() + column + right])
        };
        let mix = |from: f64, to: f64, share: f64| from + (to - from) * share;
        let (u, v) = (at.x - column as f64, at.y - row as f64);
        let (top, bottom) = (
            mix(corner(0, 0), corner(1, 0), u),
            mix(corner(0, 1), corner(1, 1), u),
        );
        let (left, right) = (
            mix(corner(0, 0), corner(0, 1), v),
            mix(corner(1, 0), corner(1, 1), v),
        );
        (
            mix(top, bottom, v),
            Vector2::new(right - left, bottom - top),
        )
    }
}

/// A place in each of the equal steps into which a leg is cut: off its middle, which may be a patch's very corner.
pub fn places(leg: [[f64; 3]; 2]) -> Vec<Vector3<f64>> {
    let [from, to] = leg.map(Vector3::from);
    let count = ((to - from).xy().norm() / STEP_CELLS).ceil() as usize;
    (0..count)
        .map(|index| from + (to - from) * ((index as f64 + 0.487) / count as f64))
        .collect()
}
