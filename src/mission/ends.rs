//! Where a mission takes off and lands: moving those places to where that can be done, and warning of steep ground.

use std::f64::consts::TAU;

use nalgebra::{Point2, Rotation2, Vector2};

use super::airframe::Airframe;
use super::allowance::within;
use super::approach_path::End;
use super::flight_plan::{Action, FlightPlan};
use super::pipeline::{Pipeline, name_of};
use crate::error::{Error, Result};
use crate::message::{Notice, NoticeKind};
use crate::planner::{GoalSampler, Place, Snap, Trip, TripPoint, moved_starts};
use crate::terrain::{GridPoint, Terrain};

/// A rotorcraft may tip over on steeper ground, and an aeroplane on less.
const STEEPEST_PAD_DEG: f64 = 15.0;
const STEEPEST_STRIP_DEG: f64 = 8.0;
/// Flatter ground is looked for this far off. It must be under this fraction of the slope that is warned of.
const FLATTER_REACH_M: f64 = 1000.0;
const FLATTER_FRACTION: f64 = 2.0 / 3.0;
const LEAST_STEP_M: f64 = 5.0;
/// Each place that is tried as a runway costs a look along every heading, so they are few and this far apart.
const MOST_RUNWAYS: usize = 200;
const RUNWAYS_APART_M: f64 = 30.0;

/// A trip whose places are all known, and how they were arrived at.
pub(super) struct Settled {
    pub trip: Trip,
    pub snaps: Vec<Snap>,
    pub goal: usize,
}

impl Pipeline<'_> {
    /// Moves the trip's places as far as snapping allows, and picks an end on its lines and areas.
    pub(super) fn settle(&self) -> Result<Settled> {
        let vehicle = self.planner.vehicle();
        let mut trip = self.trip.clone();
        let mut snaps = Vec::new();
        let searcher = match Airframe::of(vehicle) {
            Airframe::Rover => self.allowance.narrow_planner(self.planner),
            Airframe::Rotorcraft => self
                .allowance
                .narrow_planner(self.planner)
                .ending_on_ground(),
            Airframe::Aeroplane => {
                trip = self.with_runways(&mut snaps)?;
                self.with_least_room()
            }
        };
        let bare = searcher
            .plan_trip(&trip.with_places(|place| within(&searcher, self.planner, place))?)?;
        snaps.extend_from_slice(bare.snaps());
        let mut settled = Settled {
            trip: bare.trip().cloned().unwrap_or(trip),
            snaps,
            goal: bare.goal(),
        };
        if Airframe::of(vehicle) == Airframe::Aeroplane && settled.goal >= self.trip.goals().len() {
            self.land_on_a_runway(&mut settled)?;
        }
        Ok(settled)
    }

    /// The trip with its start and its only goal each moved, if need be, to the nearest place that an aeroplane can use.
    fn with_runways(&self, snaps: &mut Vec<Snap>) -> Result<Trip> {
        let (legs, within_m) = (self.planner.legs()?, self.planner.snap_distance_m());
        let grid = self.planner.terrain().frame();
        let mut moved = |place: Place, end: End, point: TripPoint| -> Result<Place> {
            if within_m == 0.0 || self.is_runway(place, end)? {
                return Ok(place);
            }
            let near = moved_starts(&legs, place, within_m);
            let Some(at) = self.first_runway(near.iter().map(|point| point.xy()), end)? else {
                return Ok(place);
            };
            let asked = grid.locate(place.location())?;
            snaps.push(Snap {
                point,
                from: grid.to_map(asked),
                to: grid.to_map(at.into()),
                distance_m: grid.run_m(asked.into(), at),
            });
            Ok(place.moved_to(GridPoint::from(at)))
        };
        let start = moved(self.trip.start(), End::TakeOff, TripPoint::Start)?;
        Ok(match (self.trip.goals(), self.trip.destinations()) {
            (&[goal], []) => self
                .trip
                .clone()
                .between(start, moved(goal, End::Landing, TripPoint::Goal)?),
            _ => self.trip.clone().starting_at(start),
        })
    }

    /// Moves the end that was picked on the lines and areas to the nearest place on them that has an approach.
    fn land_on_a_runway(&self, settled: &mut Settled) -> Result<()> {
        let end = settled.trip.goals()[0];
        if self.is_runway(end, End::Landing)? {
            return Ok(());
        }
        let (legs, end) = (self.planner.legs()?, self.ground_at(end)?.xy());
        let mut samples = Vec::new();
        for sample in GoalSampler::new(
            &legs,
            self.trip.destinations(),
            self.ground_at(self.trip.start())?.xy(),
        )
        .dense()
        {
            samples.push((self.ground_at(sample.place)?.xy(), sample.destination));
        }
        samples.sort_by(|a, b| (a.0 - end).norm().total_cmp(&(b.0 - end).norm()));
        let found = self.first_runway(samples.iter().map(|it| it.0), End::Landing)?;
        if let Some(&(at, destination)) = samples.iter().find(|it| Some(it.0) == found) {
            settled.trip = settled
                .trip
                .clone()
                .between(settled.trip.start(), GridPoint::from(at));
            settled.goal = self.trip.goals().len() + destination;
        }
        Ok(())
    }

    fn first_runway(
        &self,
        places: impl Iterator<Item = Point2<f64>>,
        end: End,
    ) -> Result<Option<Point2<f64>>> {
        let grid = self.planner.terrain().frame();
        let mut tried: Vec<Point2<f64>> = Vec::new();
        for at in places {
            if tried.len() < MOST_RUNWAYS
                && tried
                    .iter()
                    .all(|&other| grid.run_m(other, at) >= RUNWAYS_APART_M)
            {
                if self.is_runway(Place::new(GridPoint::from(at)), end)? {
                    return Ok(Some(at));
                }
                tried.push(at);
            }
        }
        Ok(None)
    }

    fn is_runway(&self, place: Place, end: End) -> Result<bool> {
        match self.has_approach_path(place, end) {
            Err(Error::Setting { .. }) => Ok(false),
            found => found,
        }
    }
}

/// A warning for each take-off or landing on steep ground.
pub(super) fn slope_warnings(terrain: &Terrain, flight_plan: &FlightPlan) -> Vec<Notice> {
    let take_off = flight_plan
        .setpoints
        .first()
        .filter(|it| it.action.touches_ground());
    let mut ends =
        Vec::from_iter(take_off.map(|_| ("take-off", flight_plan.home.xy(), STEEPEST_PAD_DEG)));
    ends.extend(
        flight_plan
            .setpoints
            .iter()
            .filter_map(|setpoint| match setpoint.action {
                Action::Sink => Some(("landing", setpoint.at, STEEPEST_PAD_DEG)),
                Action::Glide => Some(("landing", setpoint.at, STEEPEST_STRIP_DEG)),
                _ => None,
            }),
    );
    ends.dedup();
    let warning = |(what, at, steepest_deg): (&str, Point2<f64>, f64)| {
        let slope_deg = terrain
            .slope_deg(at.into())
            .filter(|&it| it > steepest_deg)?;
        let flatter = match flatter_ground(terrain, at, FLATTER_FRACTION * steepest_deg) {
            Some((at, away_m, slope_deg)) => format!(
                "The nearest flatter ground, of {slope_deg:.0}°, is {away_m:.0} m away at {}",
                name_of(terrain.frame(), at)
            ),
            None => format!("There is none much flatter within {FLATTER_REACH_M} m"),
        };
        let words = format!("the ground at the {what} slopes at {slope_deg:.0}°. {flatter}");
        Some(Notice::warning(NoticeKind::Operation, words))
    };
    ends.into_iter().filter_map(warning).collect()
}

/// The flattest place on the nearest ring that has one of at most this slope, with its distance and its slope.
fn flatter_ground(
    terrain: &Terrain,
    at: Point2<f64>,
    most_deg: f64,
) -> Option<(Point2<f64>, f64, f64)> {
    let grid = terrain.frame();
    let step_m = (grid.middle_metric().cell_m() / 2.0).max(LEAST_STEP_M);
    (1..=(FLATTER_REACH_M / step_m) as u32).find_map(|ring| {
        let (away_m, count) = (f64::from(ring) * step_m, (TAU * f64::from(ring)).ceil());
        let places = (0..count as u32).filter_map(|index| {
            let place = grid.moved(
                at.into(),
                Rotation2::new(TAU * f64::from(index) / count) * Vector2::y() * away_m,
            );
            Some((
                place.into(),
                away_m,
                terrain.slope_deg(place).filter(|&it| it <= most_deg)?,
            ))
        });
        places.min_by(|a, b| a.2.total_cmp(&b.2))
    })
}
