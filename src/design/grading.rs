//! Gives a track the profile of least earthwork that keeps the limits, with few points of vertical intersection.

use nalgebra::{Point2, Point3};

use super::circle::across;
use super::section_table::SectionTable;
use super::site::Site;
use super::vertical::{Problem, Solution, altitude_m};
use crate::profile::Interval;
use crate::route::{EASED_END_M, Pvi, SHARP_CORNER, VERTICAL_CHORD_M, eased_legs};
use crate::terrain::TOUCH_CELLS;

/// PVIs are at first about this far apart.
const PVI_SPACING_M: f64 = 20.0;
const LEAST_PVI_GAP_M: f64 = 2.0;
/// A PVI stays only if it saves as much earth as this length of typical road moves.
const PVI_PRICE_M: f64 = 2.5;
const LEAST_PVI_PRICE_M3: f64 = 2.0;
/// Each pass of thinning drops those that save less than this fraction of that price...
const THINNING_FRACTIONS: [f64; 3] = [0.2, 0.6, 1.0];
/// ...once so many to either side have been fitted again.
const THINNING_REACH: usize = 5;
/// The band is narrowed by this for the chords of vertical curves, and for the ground's bulge between samples.
const BAND_MARGIN_M: f64 = 0.02;
const SOFT_BAND_WEIGHT: f64 = 1e-5;
/// A point of the profile is left out if it is this near one of the track's.
const LEAST_LEG_M: f64 = 1.0;

/// A track, ready to be given heights.
pub(super) struct Grading<'a> {
    site: &'a Site,
    /// Its points in cells, each with its station.
    track: Vec<(Point2<f64>, f64)>,
    ends_m: [f64; 2],
    problem: Problem,
}

impl<'a> Grading<'a> {
    /// `places` are those of the track's points that have a range of altitudes, and begin and end with its ends.
    pub fn new(site: &'a Site, track: &[Point2<f64>], places: &[(Point2<f64>, Interval)]) -> Self {
        let legs = &site.legs;
        let mut stationed: Vec<(Point2<f64>, f64)> = Vec::new();
        for at in with_approaches(site, track) {
            let station_m = stationed
                .last()
                .map_or(0.0, |last| last.1 + legs.terrain.frame().run_m(last.0, at));
            stationed.push((at, station_m));
        }
        let length_m = stationed[stationed.len() - 1].1;
        let mut problem = Problem {
            sections: Vec::new(),
            radius_m: legs.vertical_radius_m,
            band: Vec::new(),
            band_weight: 1.0,
            heights: Vec::new(),
            grades: vec![([0.0, length_m], legs.grades(false))],
            transitions: Vec::new(),
        };
        let eased = eased_legs(legs, &Vec::from_iter(stationed.iter().map(|it| it.0)));
        let end_m = EASED_END_M.min(length_m);
        let mut stretches = vec![
            ([0.0, end_m], legs.end_grade),
            ([length_m - end_m, length_m], legs.end_grade),
        ];
        for (&[(from, from_m), (to, to_m)], is_eased) in stationed.array_windows().zip(eased) {
            match stretches.last_mut() {
                Some(([_, last_m], _)) if is_eased && *last_m == from_m => *last_m = to_m,
                _ => stretches.extend(is_eased.then_some(([from_m, to_m], legs.curve_grade))),
            }
            survey(site, [from, to], [from_m, to_m], &mut problem);
        }
        let steepest = legs.climb_grade.max(legs.descent_grade).min(1.0);
        for ([from_m, to_m], most) in stretches.into_iter().filter(|it| it.1 < steepest) {
            problem.grades.push((
                [from_m, to_m],
                legs.grades(false).map(|grade| grade.min(most)),
            ));
            let curve_m = (steepest - most) * legs.vertical_radius_m;
            let pvi = |station_m: f64| Pvi {
                station_m,
                altitude_m: 0.0,
                curve_m,
            };
            problem
                .transitions
                .extend([from_m - curve_m / 2.0, to_m + curve_m / 2.0].map(pvi));
        }
        problem
            .transitions
            .retain(|it| (LEAST_PVI_GAP_M..length_m - LEAST_PVI_GAP_M).contains(&it.station_m));
        problem
            .transitions
            .sort_by(|a, b| a.station_m.total_cmp(&b.station_m));
        problem
            .transitions
            .dedup_by(|later, earlier| later.station_m - earlier.station_m < LEAST_PVI_GAP_M);
        let ends_m = [0, places.len() - 1].map(|it| places[it].1.low_m);
        problem
            .heights
            .extend([(0.0, [ends_m[0]; 2]), (length_m, [ends_m[1]; 2])]);
        let mut later = stationed.iter();
        for (at, altitudes) in &places[1..places.len() - 1] {
            let station_m = later.find(|it| it.0 == *at).map(|it| it.1);
            problem
                .heights
                .extend(station_m.map(|it| (it, [altitudes.low_m, altitudes.high_m])));
        }
        problem.heights.sort_by(|a, b| a.0.total_cmp(&b.0));
        problem.band.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            site,
            track: stationed,
            ends_m,
            problem,
        }
    }

    /// Lets the band give way before the grade does, so that a profile that cannot keep both shows where it is too deep.
    pub fn soften_the_band(&mut self) {
        self.problem.band_weight = SOFT_BAND_WEIGHT;
    }

    /// The best profile with PVIs close together.
    pub fn fitted(&self) -> Solution {
        let length_m = self.track[self.track.len() - 1].1;
        let mut stations_m = vec![0.0];
        for to_m in self
            .problem
            .transitions
            .iter()
            .map(|it| it.station_m)
            .chain([length_m])
        {
            let from_m = stations_m[stations_m.len() - 1];
            let count = ((to_m - from_m) / PVI_SPACING_M).round();
            stations_m.extend(
                (1..count as u32)
                    .map(|index| from_m + (to_m - from_m) * f64::from(index) / count)
                    .chain([to_m]),
            );
        }
        let on_the_ground = |station_m: f64| {
            let ground_m = self.site.legs.terrain.ground_m(self.place_at(station_m));
            Pvi {
                station_m,
                altitude_m: if ground_m.is_nan() {
                    self.ends_m[0]
                } else {
                    ground_m
                },
                curve_m: 0.0,
            }
        };
        self.problem
            .solve(stations_m.into_iter().map(on_the_ground).collect())
    }

    /// The same profile without the PVIs that save next to nothing.
    pub fn thinned(&self, solution: Solution) -> Solution {
        let length_m = self.track[self.track.len() - 1].1;
        let price_m3 = (PVI_PRICE_M * solution.volume_m3 / length_m).max(LEAST_PVI_PRICE_M3);
        let mut pvis = solution.pvis.clone();
        for fraction in THINNING_FRACTIONS {
            let mut index = 1;
            while index + 1 < pvis.len() {
                let part = index.saturating_sub(THINNING_REACH)
                    ..pvis.len().min(index + THINNING_REACH + 1);
                let is_cut = [part.start > 0, part.end < pvis.len()];
                let mut fewer = pvis[part.clone()].to_vec();
                let with = self.problem.solve_part(fewer.clone(), is_cut);
                fewer.remove(index - part.start);
                let without = self.problem.solve_part(fewer, is_cut);
                if without.keeps_limits && without.volume_m3 < with.volume_m3 + fraction * price_m3
                {
                    pvis.splice(part, without.pvis);
                }
                // The PVI after one that goes is passed over, so that those that stay are spread evenly.
                index += 1;
            }
        }
        let together = self.problem.solve(pvis.clone());
        if together.keeps_limits {
            together
        } else {
            Solution { pvis, ..solution }
        }
    }

    /// The track's points with their altitudes, and more along the vertical curves.
    pub fn points(&self, pvis: &[Pvi]) -> Vec<Point3<f64>> {
        let mut stations_m = Vec::new();
        for pvi in pvis {
            let chords = (pvi.curve_m / (VERTICAL_CHORD_M - LEAST_LEG_M)).ceil();
            let along = |chord: u32| {
                pvi.station_m + pvi.curve_m * (f64::from(chord) / chords.max(1.0) - 0.5)
            };
            stations_m.extend((0..=chords as u32).map(along));
        }
        let mut stations_m = stations_m.into_iter().peekable();
        let lifted =
            |at: Point2<f64>, station_m: f64| Point3::new(at.x, at.y, altitude_m(pvis, station_m));
        let mut points = vec![lifted(self.track[0].0, 0.0)];
        for &[(from, from_m), (to, to_m)] in self.track.array_windows() {
            let mut last_m = from_m;
            while let Some(station_m) = stations_m.next_if(|&it| it < to_m) {
                let is_chord = to_m - from_m <= VERTICAL_CHORD_M * 1.01;
                if !is_chord && (station_m - last_m).min(to_m - station_m) >= LEAST_LEG_M {
                    points.push(lifted(
                        from.lerp(&to, (station_m - from_m) / (to_m - from_m)),
                        station_m,
                    ));
                    last_m = station_m;
                }
            }
            points.push(lifted(to, to_m));
        }
        let last = points.len() - 1;
        (points[0].z, points[last].z) = self.ends_m.into();
        points
    }

    fn place_at(&self, station_m: f64) -> Point2<f64> {
        let next = self
            .track
            .partition_point(|it| it.1 < station_m)
            .clamp(1, self.track.len() - 1);
        let [(from, from_m), (to, to_m)] = [self.track[next - 1], self.track[next]];
        from.lerp(&to, (station_m - from_m) / (to_m - from_m))
    }
}

/// A track with a point a little way to either side of each sharp corner, since the legs that meet there are eased.
fn with_approaches(site: &Site, track: &[Point2<f64>]) -> Vec<Point2<f64>> {
    let mut track = track.to_vec();
    track.dedup_by(|later, earlier| (*later - *earlier).norm() <= TOUCH_CELLS);
    let mut points = vec![track[0]];
    for &[before, at, after] in track.array_windows() {
        let [arriving, leaving] = [at - before, after - at].map(|it| site.metric.metres(it));
        let is_sharp =
            site.legs.curve_grade.is_finite() && arriving.angle(&leaving) > 0.99 * SHARP_CORNER;
        let approach = |other: Point2<f64>, length_m: f64| {
            (is_sharp && length_m > 2.5 * EASED_END_M)
                .then(|| at.lerp(&other, EASED_END_M / length_m))
        };
        points.extend(
            approach(before, arriving.norm())
                .into_iter()
                .chain([at])
                .chain(approach(after, leaving.norm())),
        );
    }
    points.push(track[track.len() - 1]);
    points
}

/// Adds the sections of a leg, and the band wherever the ground may be highest or lowest.
fn survey(
    site: &Site,
    [from, to]: [Point2<f64>; 2],
    [from_m, to_m]: [f64; 2],
    problem: &mut Problem,
) {
    let terrain = &site.legs.terrain;
    let run_m = to_m - from_m;
    let depth_m = (site.legs.band.highest_m - BAND_MARGIN_M).max(0.0);
    terrain.walk([from, to], TOUCH_CELLS, |piece| {
        let parts = (piece.run_m() / (site.sample_m / 4.0)).ceil().max(1.0);
        for part in 0..parts as u32 {
            let fraction = f64::from(part) / parts;
            let ground_m = piece.ground().at(fraction);
            if ground_m.is_finite() {
                problem.band.push((
                    from_m + run_m * piece.t(fraction),
                    [ground_m - depth_m, ground_m + depth_m],
                ));
            }
        }
        true
    });
    let aside = site
        .metric
        .cells(across(site.metric.metres(to - from).normalize()));
    let count = (1.5 * run_m / site.sample_m).ceil();
    for index in 0..count as u32 {
        let t = (f64::from(index) + 0.5) / count;
        problem.sections.extend(SectionTable::new(
            site,
            from.lerp(&to, t),
            aside,
            from_m + run_m * t,
            run_m / count,
        ));
    }
}
