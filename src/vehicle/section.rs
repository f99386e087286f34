//! The cross-section of a road to be built: a level roadway, with a bank of cut or of fill on either side.

use super::description::Vehicle;
use super::limit::Limit;
use super::spec::Spec;

/// A bank is followed at least this far out from the roadway...
const LEAST_BANK_M: f64 = 25.0;
/// ...or so many times as far as the deepest cut or fill needs on level ground...
const BANK_DEPTHS: f64 = 4.0;
/// ...but no further than this. One that has not met the ground by then ends at a retaining wall.
const MOST_BANK_M: f64 = 200.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct CrossSection {
    pub width_m: f64,
    /// Metres across for each metre of height.
    pub cut_slope: f64,
    pub fill_slope: f64,
    /// The width of the widest bank.
    pub bank_m: f64,
}

impl CrossSection {
    /// `None` unless it is a road to be built.
    pub fn of(vehicle: &Vehicle) -> Option<Self> {
        let depth_m = vehicle.limit(Limit::MaxCutFill)?;
        let cut_slope = vehicle.spec(Spec::CutSlope);
        let fill_slope = vehicle.spec(Spec::FillSlope);
        let on_the_level_m = depth_m * cut_slope.max(fill_slope);
        vehicle.is_road().then_some(Self {
            width_m: vehicle.spec(Spec::RoadWidth),
            cut_slope,
            fill_slope,
            bank_m: (BANK_DEPTHS * on_the_level_m).clamp(LEAST_BANK_M, MOST_BANK_M),
        })
    }

    /// Cut and fill together, where the ground is a plane of this grade across the road and lies
    /// `depth_m` above its centre line.
    #[inline]
    pub fn area_m2(&self, depth_m: f64, side_grade: f64) -> f64 {
        let side_grade = side_grade.abs();
        let uphill_m = depth_m + side_grade * self.width_m / 2.0;
        let downhill_m = depth_m - side_grade * self.width_m / 2.0;
        let roadway_m2 = if uphill_m * downhill_m >= 0.0 {
            depth_m.abs() * self.width_m
        } else {
            (uphill_m * uphill_m + downhill_m * downhill_m) / (2.0 * side_grade)
        };
        roadway_m2 + self.bank_m2(uphill_m, side_grade) + self.bank_m2(downhill_m, -side_grade)
    }

    /// The depth at which that area is least. A hillside's fill chases the slope further than its
    /// cut does, so the road is best set a little into the hill.
    #[inline]
    pub fn best_depth_m(&self, side_grade: f64) -> f64 {
        /// A bank that never meets the ground is taken as one that closes on it this slowly.
        const LEAST_FRACTION: f64 = 0.01;
        let side_grade = side_grade.abs();
        // Each part's area is the square of its width over the fraction of the ground's grade that its bank gains.
        let [cut, fill] = [self.cut_slope, self.fill_slope]
            .map(|slope| (1.0 - side_grade * slope).max(LEAST_FRACTION));
        side_grade * self.width_m * (cut / (cut + fill) - 0.5)
    }

    /// One bank, from an edge that is `depth_m` under ground which rises away at `grade`.
    #[inline]
    fn bank_m2(&self, depth_m: f64, grade: f64) -> f64 {
        let closing_grade = if depth_m > 0.0 {
            1.0 / self.cut_slope - grade
        } else {
            1.0 / self.fill_slope + grade
        };
        let height_m = depth_m.abs();
        if height_m < closing_grade * self.bank_m {
            height_m * height_m / (2.0 * closing_grade)
        } else {
            (height_m - closing_grade * self.bank_m / 2.0) * self.bank_m
        }
    }
}
