//! Finishing: turns what a pass found into a raw path and a route. That takes heights, smoothing, arcs and long legs,
//! and the cap on waypoints. Every route that comes out has passed [`check`].

use std::sync::Arc;

use nalgebra::{Point2, Point3};

use super::query::{Query, Settings};
use super::solvers::{Candidate, Tracks, Turns};
use crate::design::{Design, Site, redesign};
use crate::geometry::crosses_itself;
use crate::lattice::{DubinsPrimitives, Plane, PrimitiveSet, Target, Targets};
use crate::legs::{LegValidator, RaisedValidator};
use crate::profile::{Interval, SkyTrack, lift_as_far_as_it_goes, lift_within_band};
use crate::route::{Pvi, check, price_with_earth, seen_from_above};
use crate::search::{pause, pause_in_a_slice};
use crate::smooth::{ArcOptimizer, ArcTrack, Connector, Smoother, Smoothing, without_idle_points};
use crate::terrain::TOUCH_CELLS;

/// Arcs shift a flight a little, so one that climbs at its limit is planned again with only these
/// fractions of its pitch, in turn.
const PITCH_FRACTIONS: [f64; 3] = [0.99, 0.95, 0.85];

/// The fraction of its cost that a route may give to be rid of legs of next to no length.
const SPENT_ON_SPECKS: f64 = 0.003;

/// A path for each stage of a trip, each starting where the one before ends.
pub(super) type Stages = Vec<Vec<Point3<f64>>>;

#[derive(Default)]
pub(super) struct Finished {
    pub raw: Stages,
    /// `None` if the raw path could not be given its arcs or long legs.
    pub route: Option<Stages>,
    pub goal: usize,
    /// The route's cost before it was given arcs or long legs, if it needed them.
    pub pivoting_cost: Option<f64>,
    /// The profile of a road that was designed.
    pub pvis: Option<Arc<[Pvi]>>,
    /// See [`Plan::next_best_fraction`](crate::Plan::next_best_fraction).
    pub next_best_fraction: Option<f64>,
}

/// Finishes a candidate. `None` if no altitudes over its ground track keep the limits.
pub(super) async fn finish(query: Query, candidate: Box<Candidate>) -> Option<Finished> {
    if !query.legs().needs_design() || query.settings.smoothing == Smoothing::Off {
        return finish_line(query, candidate).await;
    }
    let mut finished = finish_line(query.by_length(), candidate).await?;
    let Some(shortest) = finished.route.take() else {
        return Some(finished);
    };
    let (legs, targets) = (query.legs(), query.targets.ending_at(finished.goal));
    let site = Site::new(legs, targets.ends())?;
    let tracks: Tracks = shortest
        .iter()
        .map(|stage| seen_from_above(stage))
        .collect();
    let mut designed = None;
    if let Some(design) = redesign(&site, &targets, &tracks, query.settings.takes_any_route).await {
        designed = finish_design(
            query.clone(),
            Design {
                goal: finished.goal,
                ..design
            },
        )
        .await;
    }
    Some(match designed {
        Some(designed) => Finished {
            raw: finished.raw,
            pivoting_cost: finished.pivoting_cost,
            ..designed
        },
        None => Finished {
            route: Some(shortest).filter(|it| keeps_limits(legs, it)),
            ..finished
        },
    })
}

/// A design lacks only the cap on waypoints. `None` if it is over that and has no arcs, since the shortest road may not be.
pub(super) async fn finish_design(query: Query, design: Design) -> Option<Finished> {
    let targets = query.targets.ending_at(design.goal);
    let in_stages = |points: &[Point3<f64>]| {
        let mut stages = Stages::new();
        let mut first = 0;
        for row in &targets.rows[1..targets.stage_count()] {
            let last = first
                + points[first..]
                    .iter()
                    .position(|it| (it.xy() - row[0].at).norm() <= TOUCH_CELLS)?;
            stages.push(points[first..=last].to_vec());
            first = last;
        }
        stages.push(points[first..].to_vec());
        Some(stages)
    };
    let whole = in_stages(&design.road.points)?;
    let route = Finisher::new(query.legs(), &query.settings, &targets)
        .capped(whole.clone())
        .await;
    if query.legs().turn_radius_m == 0.0 && joined(&route).len() > query.settings.max_waypoints {
        return None;
    }
    Some(Finished {
        raw: in_stages(&design.first)?,
        pvis: (route == whole).then_some(design.road.pvis),
        route: Some(route),
        goal: design.goal,
        pivoting_cost: None,
        next_best_fraction: design.next_best_fraction,
    })
}

async fn finish_line(query: Query, candidate: Box<Candidate>) -> Option<Finished> {
    let targets = query.targets.ending_at(candidate.goal);
    let finisher = Finisher::new(query.legs(), &query.settings, &targets);
    let Candidate {
        mut tracks,
        goal,
        points,
        turns,
    } = *candidate;
    for track in &mut tracks {
        track.dedup();
        track.resize(track.len().max(2), track[0]);
    }
    let is_loose = matches!(turns, Turns::Loose);
    let has_own_points = points.is_some();
    let raw = points.or_else(|| finisher.lift(&tracks, is_loose))?;
    if finisher.legs.raised().is_some() && !keeps_limits(&finisher.pivoting, &raw) {
        return None;
    }
    pause().await;

    let mut pivoting_cost = None;
    // A path from a search that ignores headings may keep every limit and still leave in the wrong direction.
    let ignores_headings = targets.has_heading() && matches!(turns, Turns::Loose | Turns::Lattice);
    let is_enough = query.settings.takes_any_route && query.settings.max_waypoints == usize::MAX;
    let route = match turns {
        Turns::Loose | Turns::Lattice if finisher.legs.needs_shaping() => {
            let smoothed = finisher.smoothed(&tracks, &raw, is_loose).await;
            pivoting_cost = Some(price(finisher.legs, &smoothed));
            finisher.shaped(smoothed).await
        }
        _ if is_enough => None,
        Turns::Loose | Turns::Lattice => Some(finisher.smoothed(&tracks, &raw, is_loose).await),
        Turns::LongLegs => Some(
            finisher
                .stage_by_stage(&raw, finisher.legs.min_leg_m, 1.0)
                .await,
        ),
        Turns::Arcs {
            bends: Some(bends),
            piece_m,
        } if !has_own_points => {
            let refined = finisher.refined(bends, piece_m).await;
            refined.filter(|route| price(finisher.legs, route) <= price(finisher.legs, &raw))
        }
        Turns::Arcs { .. } | Turns::OnRoads => None,
    };
    // The raw path is a route too if it keeps every limit, and is the last guard against rounding.
    let is_sound = |route: &Stages| keeps_limits(finisher.legs, route);
    pause_in_a_slice().await;
    let mut route = route.filter(is_sound);
    if route.is_none() && !ignores_headings {
        route = Some(finisher.tidied(&raw)).filter(is_sound);
    }
    if let Some(uncapped) = route {
        route = Some(
            finisher
                .capped(finisher.without_specks(uncapped).await)
                .await,
        );
    }
    Some(Finished {
        raw,
        route,
        goal,
        pivoting_cost,
        ..Finished::default()
    })
}

/// The steps of finishing, for a trip with one goal.
pub(super) struct Finisher<'a> {
    legs: &'a LegValidator,
    /// The same with no turn radius and no least leg.
    pub pivoting: LegValidator,
    settings: &'a Settings,
    targets: &'a Targets,
    row_targets: Vec<Target>,
}

impl<'a> Finisher<'a> {
    pub fn new(legs: &'a LegValidator, settings: &'a Settings, targets: &'a Targets) -> Self {
        Self {
            legs,
            pivoting: LegValidator::new(legs.pivoting()),
            settings,
            targets,
            row_targets: targets.rows.iter().map(|row| row[0]).collect(),
        }
    }

    pub fn smoother(&self, min_leg_m: f64) -> Smoother<'a> {
        Smoother {
            legs: self.legs,
            smoothing: self.settings.smoothing,
            min_leg_m,
        }
    }

    /// Gives tracks their heights. Under open sky, circuits are added to loose ones that lack run.
    fn lift(&self, tracks: &[Vec<Point2<f64>>], is_loose: bool) -> Option<Stages> {
        let LegValidator::Raised(legs) = self.legs else {
            return Some(
                tracks
                    .iter()
                    .map(|track| on_ground(self.legs, track))
                    .collect(),
            );
        };
        let under_open_sky = || {
            let mut stages = Stages::new();
            for mut section in self.sky_tracks(legs, tracks)? {
                if is_loose {
                    section = section.with_circuits()?;
                }
                stages.extend(section.lift()?);
            }
            Some(stages)
        };
        // A taut string knows only how to pass over zones, and cannot go straight up.
        let has_choices = legs.obstacles.zones.has_floors() && !is_loose;
        let stays_in_place = tracks
            .iter()
            .any(|track| track.iter().all(|&at| at == track[0]));
        if has_choices || stays_in_place {
            self.lift_within_band(legs, tracks).or_else(under_open_sky)
        } else {
            under_open_sky().or_else(|| self.lift_within_band(legs, tracks))
        }
    }

    /// A track from each place that has an altitude to the next. `None` unless the sky is open.
    fn sky_tracks(
        &self,
        legs: &RaisedValidator,
        tracks: &[Vec<Point2<f64>>],
    ) -> Option<Vec<SkyTrack>> {
        if legs.band.follows_ground() {
            return None;
        }
        let altitude_m = |stop: usize| self.row_targets[stop].altitudes.low_m;
        let sections = self.targets.sections().into_iter();
        sections
            .map(|stages| {
                let [start_m, goal_m] = [stages.start, stages.end].map(altitude_m);
                SkyTrack::new(legs, &tracks[stages], start_m, goal_m)
            })
            .collect()
    }

    fn lift_within_band(
        &self,
        legs: &RaisedValidator,
        tracks: &[Vec<Point2<f64>>],
    ) -> Option<Stages> {
        let mut allowed = vec![Interval::ANY];
        let mut ends = vec![0];
        for (track, target) in tracks.iter().zip(&self.row_targets[1..]) {
            allowed.resize(allowed.len() + track.len() - 2, Interval::ANY);
            ends.push(allowed.len());
            allowed.push(target.altitudes);
        }
        let start_m = self.row_targets[0].altitudes.low_m;
        let path = lift_within_band(legs, &joined(tracks), start_m, &allowed)?;
        let stages = ends.array_windows();
        Some(
            stages
                .map(|&[first, last]| path[first..=last].to_vec())
                .collect(),
        )
    }

    /// The route of a vehicle that turns on the spot. It costs no more than `raw`.
    async fn smoothed(&self, tracks: &Tracks, raw: &Stages, is_loose: bool) -> Stages {
        if let LegValidator::Raised(legs) = self.legs
            && is_loose
            && self.settings.smoothing == Smoothing::Full
            && let Some(sections) = self.straightened(legs, tracks).await
            && let Some(lifted) = sections
                .iter()
                .map(SkyTrack::lift)
                .collect::<Option<Vec<_>>>()
        {
            let stages = lifted.concat();
            let spare = price(self.legs, raw) / price(self.legs, &stages);
            if spare >= 1.0 {
                return self.stage_by_stage(&stages, 0.0, spare).await;
            }
        }
        self.stage_by_stage(raw, 0.0, 1.0).await
    }

    /// The best tracks under open sky that are near these, with their circuits.
    async fn straightened(&self, legs: &RaisedValidator, tracks: &Tracks) -> Option<Vec<SkyTrack>> {
        let mut sections = Vec::new();
        for mut section in self.sky_tracks(legs, tracks)? {
            section.straighten().await;
            sections.push(section.with_circuits()?);
        }
        Some(sections)
    }

    /// Smooths each stage, to cost at most `spare` times what it did.
    async fn stage_by_stage(&self, stages: &Stages, min_leg_m: f64, spare: f64) -> Stages {
        let mut route = stages.clone();
        if self.settings.smoothing == Smoothing::Off {
            return route;
        }
        for (index, stage) in stages.iter().enumerate() {
            let most_cost = self.legs.path_price(stage) * spare;
            route[index] = self.smoother(min_leg_m).smooth(stage, most_cost).await;
            // Each stage of a road is smoothed with no knowledge of the others.
            let connector = Connector::new(self.legs, stage[0], min_leg_m);
            if connector.is_tangled(&joined(&route)) {
                route[index].clone_from(stage);
            }
        }
        route
    }

    /// Gives a smoothed path its turn radius and least leg, if that can be done without leaving its track by much.
    pub async fn shaped(&self, smoothed: Stages) -> Option<Stages> {
        if !self.targets.has_heading() && keeps_limits(self.legs, &smoothed) {
            return Some(smoothed);
        }
        if self.legs.turn_radius_m == 0.0 {
            return Some(
                self.without_short_legs(&smoothed, self.legs.min_leg_m)
                    .await,
            );
        }
        let corners: Tracks = smoothed
            .iter()
            .map(|stage| seen_from_above(stage))
            .collect();
        if let Some(route) = self.rounded(&corners).await {
            return Some(route);
        }
        for fraction in PITCH_FRACTIONS {
            let gentler = self.legs.raised()?.with_pitch_fraction(fraction);
            let sections = self.straightened(&gentler, &corners).await?;
            let corners: Tracks = sections.iter().flat_map(SkyTrack::stages).collect();
            if let Some(route) = self.rounded(&corners).await {
                return Some(route);
            }
        }
        None
    }

    /// A steered vehicle's route with no leg shorter than its tolerance, where that costs next to nothing.
    async fn without_specks(&self, route: Stages) -> Stages {
        let frame = self.legs.terrain.frame();
        let least_m = self.legs.tolerance_m.min(frame.middle_metric().cell_m());
        let is_speck = |[from, to]: &[Point3<f64>; 2]| frame.run_m(from.xy(), to.xy()) < least_m;
        let may_mend = self.settings.smoothing != Smoothing::Off
            && !self.legs.needs_shaping()
            && !self.settings.takes_any_route;
        if !may_mend || !joined(&route).array_windows().any(is_speck) {
            return route;
        }
        let mended = self.without_short_legs(&route, least_m).await;
        let is_cheap =
            price(self.legs, &mended) <= price(self.legs, &route) * (1.0 + SPENT_ON_SPECKS);
        if is_cheap && keeps_limits(self.legs, &mended) {
            mended
        } else {
            route
        }
    }

    async fn without_short_legs(&self, stages: &Stages, least_m: f64) -> Stages {
        let frame = self.legs.terrain.frame();
        let smoother = self.smoother(least_m);
        let mut route = Stages::new();
        for stage in stages {
            let mut costs = smoother.prices(stage);
            for (cost, [from, to]) in costs.iter_mut().zip(stage.array_windows()) {
                if frame.run_m(from.xy(), to.xy()) < least_m {
                    *cost = f64::INFINITY;
                }
            }
            route.push(smoother.smooth_priced(stage, costs, f64::INFINITY).await);
        }
        route
    }

    /// The route that rounds these corners with arcs, if it keeps the limits.
    async fn rounded(&self, corners: &Tracks) -> Option<Stages> {
        let plane = Plane::over(self.legs, self.targets);
        let piece_m = DubinsPrimitives::new(self.legs, plane, self.targets, 1.0).step_m();
        let bends = ArcTrack::round(plane, corners, &self.row_targets)?;
        let rounded = self.traced(&bends, piece_m)?;
        match self.refined(bends, piece_m).await {
            Some(refined) if price(self.legs, &refined) < price(self.legs, &rounded) => {
                Some(refined)
            }
            _ => Some(rounded),
        }
    }

    async fn refined(&self, bends: ArcTrack, piece_m: f64) -> Option<Stages> {
        let piece_m = self.piece_m(piece_m);
        let optimizer = ArcOptimizer::new(self.legs, &self.row_targets, piece_m, bends);
        self.traced(&optimizer.refine(self.settings.smoothing).await, piece_m)
    }

    /// The route along a track of arcs, if it keeps the limits.
    fn traced(&self, bends: &ArcTrack, piece_m: f64) -> Option<Stages> {
        let stages = self.lift(&bends.tracks(self.piece_m(piece_m)), false)?;
        Some(self.tidied(&stages)).filter(|route| keeps_limits(self.legs, route))
    }

    /// The length of the pieces of a straight. On the ground there is no profile to bend, so straights are left whole.
    fn piece_m(&self, piece_m: f64) -> f64 {
        self.legs.raised().map_or(f64::INFINITY, |_| piece_m)
    }

    /// A path with arcs has points along its straights that it may not need.
    fn tidied(&self, stages: &Stages) -> Stages {
        if self.legs.turn_radius_m == 0.0 {
            return stages.clone();
        }
        let stages = stages.iter();
        stages
            .map(|stage| without_idle_points(self.legs, stage))
            .collect()
    }

    /// The route with as few points as the cap asks for, or else with the fewest found.
    pub async fn capped(&self, route: Stages) -> Stages {
        let most = self.settings.max_waypoints;
        // Legs that run into arcs cannot be moved one at a time.
        let can_thin = self.settings.smoothing != Smoothing::Off && self.legs.turn_radius_m == 0.0;
        if !can_thin || joined(&route).len() <= most {
            return route;
        }
        let thinner = self.smoother(self.legs.min_leg_m).cap(&route, most).await;
        if keeps_limits(self.legs, &thinner) {
            thinner
        } else {
            route
        }
    }
}

/// Heights for tracks that do not reach the goal, as far as they can be followed.
pub(crate) fn lift_partial(
    legs: &LegValidator,
    start: Point3<f64>,
    tracks: &Tracks,
) -> Vec<Point3<f64>> {
    let mut track = joined(tracks);
    track.dedup();
    let mut path = match legs {
        _ if track.len() < 2 => Vec::new(),
        LegValidator::Ground(_) => on_ground(legs, &track),
        LegValidator::Raised(raised) => {
            let under_open_sky = || {
                let end_m = legs.resting_height_m(track[track.len() - 1]);
                let sky = SkyTrack::new(raised, std::slice::from_ref(&track), start.z, end_m)?;
                let stages = sky.with_circuits()?.lift()?;
                keeps_limits(&LegValidator::new(legs.pivoting()), &stages).then(|| joined(&stages))
            };
            let is_open_sky = !raised.band.follows_ground();
            let flown = is_open_sky.then(under_open_sky).flatten();
            flown.unwrap_or_else(|| lift_as_far_as_it_goes(raised, &track, start.z))
        }
    };
    path.resize(path.len().max(2), start);
    path
}

pub(super) fn keeps_limits(legs: &LegValidator, stages: &Stages) -> bool {
    check(legs, &joined(stages)).is_empty() && !is_tangled(legs, stages)
}

/// Whether these are the stages of a road that crosses itself.
fn is_tangled(legs: &LegValidator, stages: &Stages) -> bool {
    legs.raised().is_some_and(RaisedValidator::is_road)
        && crosses_itself(&seen_from_above(&joined(stages)))
}

pub(super) fn price(legs: &LegValidator, stages: &Stages) -> f64 {
    price_with_earth(legs, &joined(stages))
}

/// Stages end to end, with the point that two share given once.
pub(super) fn joined<Point: Copy>(stages: &[Vec<Point>]) -> Vec<Point> {
    let mut points = Vec::new();
    for stage in stages {
        let shared = usize::from(!points.is_empty());
        points.extend(stage.iter().skip(shared));
    }
    points
}

fn on_ground(legs: &LegValidator, track: &[Point2<f64>]) -> Vec<Point3<f64>> {
    track.iter().map(|&at| legs.on_ground(at)).collect()
}
