//! Improves a road's line in rounds. Each searches a cloud of circles round the last line, and grades what it finds.

use fastrand::Rng;
use nalgebra::Point2;

use super::cloud::{Cloud, Guide};
use super::grading::Grading;
use super::levels::Ladder;
use super::line::Line;
use super::search::{Effort, LineSearch};
use super::site::Site;
use super::vertical::Solution;
use super::{Design, Graded, USUAL_BAND_M};
use crate::geometry::crosses_itself;
use crate::lattice::Targets;
use crate::legs::LegValidator;
use crate::profile::Interval;
use crate::route::{check, price_with_earth, seen_from_above};
use crate::search::pause;

const ROUNDS: i32 = 13;
/// Until there is a road, a cloud that holds no line is made wider up to so many times in a row.
const MOST_WIDENINGS: u32 = 3;
/// The typical offsets of the first cloud and the last, as fractions of a typical straight.
const OFFSETS: [f64; 2] = [0.2, 0.02];
/// See [`Effort::spread_m`].
const SPREAD_M: f64 = 20.0;
/// A search drops a road that falls behind the last line by this many metres of typical road.
const SLACK_M: f64 = 20.0;
const WIDENING_LEEWAY: f64 = 1.005;
/// No cloud has so many steps, unless most of its roads cost the same.
const MOST_STEPS: u64 = 10_000_000;

/// The best road near the track that another search found for each stage of a trip with one goal.
pub(crate) async fn redesign(
    site: &Site,
    targets: &Targets,
    tracks: &[Vec<Point2<f64>>],
    is_any_enough: bool,
) -> Option<Design> {
    let mut refinement = Refinement::new(site, targets, is_any_enough);
    if tracks
        .iter()
        .any(|track| track.iter().all(|&at| at == track[0]))
    {
        return None;
    }
    refinement.consider(&tracks.concat());
    refinement
        .run(Guide::of_tracks(site, targets, tracks))
        .await
}

/// The profile of least earthwork for a track, between two altitudes. If none keeps the limits, it is the one that keeps
/// the grades with the least excess of cut and fill.
pub(crate) fn fit_profile(site: &Site, track: &[Point2<f64>], ends_m: [f64; 2]) -> Graded {
    let ends = [track[0], track[track.len() - 1]];
    let mut grading = Grading::new(
        site,
        track,
        &[0, 1].map(|end| (ends[end], Interval::only(ends_m[end]))),
    );
    let mut solution = grading.fitted();
    if solution.keeps_limits {
        solution = grading.thinned(solution);
    } else {
        grading.soften_the_band();
        solution = grading.fitted();
    }
    graded(&grading, &solution)
}

fn graded(grading: &Grading, solution: &Solution) -> Graded {
    Graded {
        points: grading.points(&solution.pvis),
        pvis: solution.pvis[..].into(),
    }
}

pub(super) struct Refinement<'a> {
    site: &'a Site,
    legs: LegValidator,
    places: Vec<(Point2<f64>, Interval)>,
    is_any_enough: bool,
    /// With the profile that it was graded by.
    best: Option<(Design, Grading<'a>, Solution)>,
}

enum Verdict {
    Sound,
    /// No profile fits, so the search has been too bold.
    Misfit,
    Breach,
}

impl<'a> Refinement<'a> {
    pub fn new(site: &'a Site, targets: &Targets, is_any_enough: bool) -> Self {
        Self {
            site,
            legs: LegValidator::Raised(site.legs.clone()),
            places: targets
                .rows
                .iter()
                .map(|row| (row[0].at, row[0].altitudes))
                .collect(),
            is_any_enough,
            best: None,
        }
    }

    pub async fn run(mut self, guide: Guide) -> Option<Design> {
        match self.site.legs.band.highest_m > USUAL_BAND_M {
            true => self.improve::<64>(guide).await,
            false => self.improve::<32>(guide).await,
        }
        let (design, grading, solution) = self.best.take()?;
        if self.is_any_enough {
            return Some(design);
        }
        let road = graded(&grading, &grading.thinned(solution));
        let Some(cost) = self.cost_if_sound(&road) else {
            return Some(design);
        };
        let first = if cost > price_with_earth(&self.legs, &design.first) {
            road.points.clone()
        } else {
            design.first
        };
        Some(Design {
            road,
            first,
            cost,
            ..design
        })
    }

    async fn improve<const COUNT: usize>(&mut self, mut guide: Guide) {
        let site = self.site;
        let mut random = Rng::with_seed(0);
        let mut caution = 1;
        let mut ladder = Ladder::<COUNT>::cautious(site, caution);
        let mut most_cost = f64::INFINITY;
        // Where only the length counts, a road that is higher by the whole band may be longer by all that takes to climb.
        let gentlest = site.legs.climb_grade.min(site.legs.descent_grade);
        let spread_m = match site.legs.earth {
            Some(_) => SPREAD_M,
            None => (site.legs.band.depth_m() / gentlest).max(SPREAD_M),
        };
        let (mut round, mut widenings) = (0, 0);
        while round < ROUNDS {
            if self.is_any_enough && self.best.is_some() || widenings > MOST_WIDENINGS {
                return;
            }
            let offset = OFFSETS[0]
                * (OFFSETS[1] / OFFSETS[0]).powf(f64::from(round) / f64::from(ROUNDS - 1));
            let cloud = Cloud::new(
                site,
                &guide,
                offset,
                1.0 + f64::from(widenings),
                &mut random,
            );
            let effort = Effort {
                steps_a_round: MOST_STEPS,
                most_steps: MOST_STEPS,
                gain_m: 0.3,
                most_cost: std::mem::replace(&mut most_cost, f64::INFINITY),
                spread_m,
                greed: 0.0,
                trust: 1.0,
                is_final: true,
            };
            let line: Option<Line> = LineSearch::new(site, &ladder, &cloud, effort).run().await;
            let Some((line, traced)) =
                line.and_then(|it| it.traced(site).map(|traced| (it, traced)))
            else {
                // The guide may need more room or more length than a close cloud gives.
                match self.best {
                    None => widenings += 1,
                    Some(_) => round += 1,
                }
                continue;
            };
            (round, widenings) = (round + 1, 0);
            match self.consider(&traced.track) {
                Verdict::Sound => most_cost = line.cost() + SLACK_M * site.typical_cost_per_m,
                Verdict::Misfit => {
                    caution += 1;
                    ladder = Ladder::cautious(site, caution);
                }
                // The next cloud is round the last sound line, and offers other circles.
                Verdict::Breach if self.best.is_some() => continue,
                Verdict::Breach => {}
            }
            guide = Guide::of_line(site, &line).unwrap_or(guide);
            pause().await;
        }
    }

    /// Grades a track, and keeps the road if it is sound and the best so far.
    fn consider(&mut self, track: &[Point2<f64>]) -> Verdict {
        let grading = Grading::new(self.site, track, &self.places);
        let solution = grading.fitted();
        if !solution.keeps_limits {
            return Verdict::Misfit;
        }
        let road = graded(&grading, &solution);
        let Some(cost) = self.cost_if_sound(&road) else {
            return Verdict::Breach;
        };
        // Where only the length counts, a later line is worth a little more of it for its wider curves.
        let leeway = if self.legs.earth.is_some() {
            1.0
        } else {
            WIDENING_LEEWAY
        };
        let least_cost = self.best.as_ref().map_or(f64::INFINITY, |best| best.0.cost);
        if cost < least_cost * leeway {
            let first = self
                .best
                .take()
                .map_or_else(|| road.points.clone(), |best| best.0.first);
            let design = Design {
                road,
                first,
                goal: 0,
                cost: cost.min(least_cost),
                next_best_fraction: None,
            };
            self.best = Some((design, grading, solution));
        }
        Verdict::Sound
    }

    fn cost_if_sound(&self, road: &Graded) -> Option<f64> {
        let is_sound = check(&self.legs, &road.points).is_empty()
            && !crosses_itself(&seen_from_above(&road.points));
        is_sound.then(|| price_with_earth(&self.legs, &road.points))
    }
}
