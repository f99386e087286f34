//! A query may search more than once: with other sample points on the lines and areas that it may end on, or with its
//! places snapped. Each such search is an *attempt*, and the driver keeps the best plan of them all.

use std::sync::Arc;

use nalgebra::Point2;

use super::front::Planner;
use super::goal_samples::{GoalSample, GoalSampler};
use super::outcome::{Plan, Snap};
use super::snap::snap;
use super::trip::Trip;
use crate::error::{Error, Result};
use crate::layers::Destination;
use crate::legs::LegValidator;
use crate::message::{Setting, message};
use crate::route::seen_from_above;
use crate::vehicle::Objective;

/// How an attempt samples the trip's lines and areas for goals.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sampling {
    Sparse,
    Dense,
    Close,
}

#[derive(Clone)]
pub(crate) struct Attempt {
    pub planner: Planner,
    /// What is searched. Its goals are points: those that were asked for, and then the `samples`.
    pub trip: Trip,
    destinations: Arc<[Destination]>,
    samples: Vec<GoalSample>,
    sampling: Sampling,
    snaps: Vec<Snap>,
}

impl Attempt {
    pub fn first(planner: &Planner, legs: &LegValidator, asked: &Trip) -> Result<Self> {
        let mut attempt = Self {
            planner: planner.clone(),
            trip: asked.with_goals(asked.goals().to_vec()),
            destinations: asked.destinations().into(),
            samples: Vec::new(),
            sampling: Sampling::Sparse,
            snaps: Vec::new(),
        };
        if attempt.has_destinations() {
            let samples = attempt.sampler(legs)?.sparse();
            attempt.set_samples(samples, Sampling::Sparse);
        }
        if attempt.trip.goals().is_empty() {
            legs.health()?;
            let has_heights =
                legs.vehicle.is_road() && attempt.destinations.iter().any(Destination::has_heights);
            let of_heights = has_heights.then(|| message!(". A road meets it at its heights, which must be within {} of the ground. If they are wrong, save it without them", Setting::MaxCutFill));
            let problem = message!(
                "no part of it is open to the vehicle within the DEM, which covers {}{}",
                legs.terrain.frame().extent().to_string(),
                of_heights.unwrap_or_default()
            );
            return Err(Error::setting(Setting::To, problem));
        }
        Ok(attempt)
    }

    pub fn has_destinations(&self) -> bool {
        !self.destinations.is_empty()
    }

    pub fn may_snap(&self) -> bool {
        self.planner.settings.snap_m > 0.0 && self.snaps.is_empty()
    }

    /// Whether another attempt might follow this one, given whether it found a route.
    pub fn may_be_followed(&self, has_route: bool) -> bool {
        match self.sampling {
            Sampling::Close => false,
            // A design takes too long to be done twice, so it has close samples from the first.
            _ if has_route && self.planner.vehicle().objective() == Objective::Earthwork => false,
            _ if has_route => self.has_destinations() && !self.planner.settings.takes_any_route,
            Sampling::Sparse => self.has_destinations() || self.may_snap(),
            Sampling::Dense => self.may_snap(),
        }
    }

    /// The attempt that follows this one. `plan` is the best plan so far, if there is one.
    pub async fn next(mut self, plan: Option<Plan>) -> Option<Self> {
        let legs = self.planner.legs().ok()?;
        if let Some(plan) = plan {
            let mut track = seen_from_above(plan.route.in_cells());
            // A destination that the route crosses before its last via point does not count as reached.
            let origin = self.origin(&legs).ok()?;
            track.drain(..track.iter().rposition(|&at| at == origin).unwrap_or(0));
            let samples = self.sampler(&legs).ok()?.close_to(&track);
            self.set_samples(samples, Sampling::Close);
            return Some(self).filter(|attempt| !attempt.samples.is_empty());
        }
        if self.has_destinations() && self.sampling == Sampling::Sparse {
            let samples = self.sampler(&legs).ok()?.dense();
            self.set_samples(samples, Sampling::Dense);
            return Some(self);
        }
        let within_m = self.planner.settings.snap_m;
        self.snapped(within_m).await
    }

    /// The same attempt with its places moved by up to `within_m`, if that might give a route.
    pub async fn snapped(mut self, within_m: f64) -> Option<Self> {
        let grid = self.planner.grid().ok()?;
        let snapped = snap(&grid, &self.trip, within_m, !self.has_destinations()).await?;
        self.trip = snapped.trip;
        self.snaps = snapped.snaps;
        Some(self)
    }

    pub fn snaps(&self) -> &[Snap] {
        &self.snaps
    }

    /// Restates a plan of this attempt in terms of the trip that was asked for.
    pub fn annotate(&self, plan: &mut Plan) {
        plan.trip = Some(self.trip.with_goals(vec![self.trip.goals()[plan.goal]]));
        plan.destinations = self.destinations.clone();
        plan.snaps.clone_from(&self.snaps);
        let point_count = self.point_count();
        if let Some(sample) = plan.goal.checked_sub(point_count) {
            plan.goal = point_count + self.samples[sample].destination;
        }
    }

    /// How many of its goals were asked for as points.
    fn point_count(&self) -> usize {
        self.trip.goals().len() - self.samples.len()
    }

    /// Where its last stage starts.
    fn origin(&self, legs: &LegValidator) -> Result<Point2<f64>> {
        let (setting, place) = match self.trip.vias().last() {
            Some(&via) => (Setting::Via, via),
            None => (Setting::From, self.trip.start()),
        };
        let at = legs.terrain.frame().locate(place.location());
        Ok(at.map_err(|error| error.for_setting(setting))?.into())
    }

    fn sampler<'a>(&'a self, legs: &'a LegValidator) -> Result<GoalSampler<'a>> {
        Ok(GoalSampler::new(
            legs,
            &self.destinations,
            self.origin(legs)?,
        ))
    }

    fn set_samples(&mut self, samples: Vec<GoalSample>, sampling: Sampling) {
        let mut goals = self.trip.goals()[..self.point_count()].to_vec();
        goals.extend(samples.iter().map(|sample| sample.place));
        self.trip = self.trip.with_goals(goals);
        self.samples = samples;
        self.sampling = sampling;
    }
}
