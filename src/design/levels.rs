//! The dynamic programme over a road's heights: the least cost of reaching a place at each altitude within the band.

use super::site::{Ground, Site};

/// The table of earthwork has a row for each of so many grades across the road, from level to 1 in 1...
const SIDE_GRADES: usize = 128;
/// ...and for so many heights of the ground between two levels.
const PHASES: usize = 8;
/// A deeper band is not used to the full, since its levels would be too far apart.
const DEEPEST_M: f64 = 24.0;
const SHALLOWEST_M: f64 = 0.05;
/// What is left unused for each degree of caution: of the band, and as a fraction of a grade.
const BAND_MARGIN_M: f64 = 0.1;
const GRADE_MARGIN: f64 = 0.005;
/// A soft band is this many times as deep, and each metre too deep costs this many times a typical road.
const SOFT_BAND: f64 = 1.12;
const EXCESS_PRICE: f64 = 100.0;
/// Stands in for no limit on the grade.
const STEEPEST: f64 = 10.0;
const CLOSED: f32 = f32::INFINITY;

#[derive(Debug, Clone, Copy)]
pub(super) struct Levels<const COUNT: usize> {
    /// The number of the lowest level, counted from an altitude of 0.
    lowest: i32,
    costs: [f32; COUNT],
    /// The climb and the descent that are allowed and not yet used, in levels. Carrying them keeps rounding from
    /// adding up along the road.
    spare: [f32; 2],
}

/// How levels are spaced, and what the earth costs at each.
pub(super) struct Ladder<const COUNT: usize> {
    levels_a_metre: f32,
    earth_per_m: Vec<[f32; COUNT]>,
    grade_fraction: f64,
}

impl<const COUNT: usize> Ladder<COUNT> {
    /// For no more of the band than `depth_m` to either side of the ground.
    pub fn within(site: &Site, depth_m: f64) -> Self {
        Self::reaching(site, site.legs.band.highest_m.min(depth_m), 0.0, 0)
    }

    /// Each degree of `caution` keeps a road further inside its band and its grade, for what samples miss and for vertical
    /// curves. The band is soft, so that one place with no room to spare does not hold up the rest of the road.
    pub fn cautious(site: &Site, caution: u32) -> Self {
        let band_m = site.legs.band.highest_m;
        let margin_m = (BAND_MARGIN_M * f64::from(caution)).min(band_m / 2.0);
        Self::reaching(
            site,
            band_m * SOFT_BAND,
            band_m * (SOFT_BAND - 1.0) + margin_m,
            caution,
        )
    }

    /// Its levels reach `band_m` from the ground, and the outer `dear_m` of that are charged for.
    fn reaching(site: &Site, band_m: f64, dear_m: f64, caution: u32) -> Self {
        let cheap_m = band_m - dear_m;
        let band_m = band_m.clamp(SHALLOWEST_M, DEEPEST_M);
        let spacing_m = 2.0 * band_m / COUNT as f64;
        let row = |index: usize| {
            let side_grade = (index / PHASES) as f64 / SIDE_GRADES as f64;
            let phase = ((index % PHASES) as f64 + 0.5) / PHASES as f64;
            std::array::from_fn(|level| {
                let depth_m = band_m + (phase - 1.0 - level as f64) * spacing_m;
                let penalty =
                    EXCESS_PRICE * (depth_m.abs() - cheap_m).max(0.0) * site.typical_cost_per_m;
                (site.section.area_m2(depth_m, side_grade) / site.m3_a_metre + penalty) as f32
            })
        };
        Self {
            levels_a_metre: spacing_m.recip() as f32,
            earth_per_m: (0..SIDE_GRADES * PHASES).map(row).collect(),
            grade_fraction: 1.0 - GRADE_MARGIN * f64::from(caution.max(1)),
        }
    }

    /// The lowest level over some ground, and what a metre of earth costs at each level from there up.
    #[inline]
    fn over(&self, ground: &Ground) -> (i32, &[f32; COUNT]) {
        let phases = ground.height_m * self.levels_a_metre * PHASES as f32;
        let phases = phases as i32 - i32::from(phases < 0.0);
        let side = ((ground.side_grade * SIDE_GRADES as f32 + 0.5) as usize).min(SIDE_GRADES - 1);
        let lowest = phases.div_euclid(PHASES as i32) + 1 - COUNT as i32 / 2;
        (
            lowest,
            &self.earth_per_m[side * PHASES + phases.rem_euclid(PHASES as i32) as usize],
        )
    }

    pub fn usable(&self, grades: [f64; 2]) -> [f32; 2] {
        grades.map(|grade| (self.grade_fraction * grade.min(STEEPEST)) as f32)
    }

    /// A road that begins at an altitude.
    pub fn start(&self, altitude_m: f64) -> Levels<COUNT> {
        let mut costs = [CLOSED; COUNT];
        costs[0] = 0.0;
        Levels {
            lowest: self.level(altitude_m),
            costs,
            spare: [0.0; 2],
        }
    }

    fn level(&self, altitude_m: f64) -> i32 {
        (altitude_m as f32 * self.levels_a_metre).round() as i32
    }

    pub fn cost_at(&self, levels: &Levels<COUNT>, altitude_m: f64) -> f32 {
        let index = usize::try_from(self.level(altitude_m) - levels.lowest).ok();
        *index.and_then(|it| levels.costs.get(it)).unwrap_or(&CLOSED)
    }

    /// Takes some of the climb and the descent from the steps that follow.
    #[inline]
    pub fn withhold(&self, levels: &mut Levels<COUNT>, heights_m: [f64; 2]) {
        for (spare, height_m) in levels.spare.iter_mut().zip(heights_m) {
            *spare -= height_m as f32 * self.levels_a_metre;
        }
    }

    /// Goes on by `run_m` to some ground, within a climb and a descent. `None` if no level there can be reached.
    #[inline]
    pub fn step(
        &self,
        from: &Levels<COUNT>,
        ground: &Ground,
        run_m: f32,
        grades: [f32; 2],
    ) -> Option<Levels<COUNT>> {
        let (lowest, earth_per_m) = self.over(ground);
        let count = COUNT as i32;
        let room = [0, 1].map(|way| from.spare[way] + grades[way] * run_m * self.levels_a_metre);
        let [up, down] = room.map(|levels| (levels as i32).max(0));
        let mut padded = [[CLOSED; COUNT]; 3];
        padded[1] = from.costs;
        let padded = padded.as_flattened();
        let mut costs = [CLOSED; COUNT];
        let shift = lowest - from.lowest;
        for offset in (shift - up).max(-count)..=(shift + down).min(count) {
            let before = &padded[(count + offset) as usize..][..COUNT];
            for (cost, &before) in costs.iter_mut().zip(before) {
                *cost = lesser(*cost, before);
            }
        }
        let mut is_open = false;
        for (cost, earth_per_m) in costs.iter_mut().zip(earth_per_m) {
            *cost += run_m * (ground.cost_per_m + earth_per_m);
            is_open |= *cost < CLOSED;
        }
        is_open.then_some(Levels {
            lowest,
            costs,
            spare: [room[0] - up as f32, room[1] - down as f32],
        })
    }
}

impl<const COUNT: usize> Levels<COUNT> {
    #[inline]
    pub fn least(&self) -> f32 {
        let mut lanes = [CLOSED; 4];
        for four in self.costs.as_chunks::<4>().0 {
            lanes = std::array::from_fn(|lane| lesser(lanes[lane], four[lane]));
        }
        lesser(lesser(lanes[0], lanes[1]), lesser(lanes[2], lanes[3]))
    }

    /// Adds a price, and closes each level that is not `gain` under the best known there, or that costs over `most`.
    /// The others become the best known. Returns whether there are any.
    #[inline]
    pub fn compete(&mut self, price: f32, known: &mut [f32; COUNT], gain: f32, most: f32) -> bool {
        let mut has_won = false;
        for (cost, known) in self.costs.iter_mut().zip(known) {
            let priced = *cost + price;
            let wins = (priced + gain < *known) & (priced < most);
            *cost = if wins { priced } else { CLOSED };
            *known = lesser(*known, *cost);
            has_won |= wins;
        }
        has_won
    }
}

/// Unlike `f32::min`, it is one instruction for four lanes.
#[inline(always)]
fn lesser(one: f32, other: f32) -> f32 {
    if one < other { one } else { other }
}
