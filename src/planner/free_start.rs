//! A start that is anywhere on some lines and areas, which is found by planning the trip from its other end.

use super::attempt::Attempt;
use super::front::Planner;
use super::trip::{Place, Trip};
use crate::error::{Error, Result};
use crate::layers::Destination;
use crate::message::Setting;
use crate::route::Route;
use crate::vehicle::Limit;

impl Planner {
    /// The place on these lines and areas from which a trip costs about the least. The trip's own start is ignored.
    ///
    /// It plans the trip backwards with the limits of climb and descent exchanged. So it does not allow for wind, one-way
    /// roads, or a time or an energy that differs on the way back. Of several goals that are points, it uses the first.
    pub fn best_start(&self, starts: &[Destination], trip: &Trip) -> Result<Place> {
        let frame = self.terrain().frame();
        let blaming_the_start = |error: Error| match error {
            Error::Setting {
                setting: Setting::To,
                problem,
                ..
            } => Error::setting(Setting::From, problem),
            Error::Setting {
                setting: Setting::From,
                problem,
                ..
            } => Error::setting(Setting::To, problem),
            error => error,
        };
        let end_of = |route: &Route| {
            let end = route.in_cells()[route.len() - 1];
            let place = Place::new(frame.to_map(end.xy().into()));
            if self.vehicle().is_road() {
                place.above_sea_m(end.z)
            } else {
                place
            }
        };
        let goal = match trip.goals().first() {
            Some(&goal) => goal,
            None => {
                // Between two lines it is first planned from where they are about nearest.
                let nearest = |from: Place, lines: &[Destination]| {
                    let attempt = Attempt::first(
                        self,
                        &self.legs()?,
                        &Trip::towards(from, lines.iter().cloned()),
                    )?;
                    let goals = attempt.trip.goals();
                    Ok::<_, Error>(goals[goals.len() - 1])
                };
                let middle =
                    Place::new(frame.to_map(nalgebra::Point2::from(frame.last() / 2.0).into()));
                let mut start = nearest(middle, starts).map_err(blaming_the_start)?;
                for _ in 0..2 {
                    start = nearest(nearest(start, trip.destinations())?, starts)
                        .map_err(blaming_the_start)?;
                }
                end_of(self.plan_trip(&trip.clone().starting_at(start))?.route())
            }
        };
        let vehicle = self.vehicle();
        let mut backwards = vehicle.clone().without_battery();
        for [limit, other] in [
            [Limit::MaxClimb, Limit::MaxDescent],
            [Limit::MaxDescent, Limit::MaxClimb],
        ] {
            backwards = vehicle
                .limit(other)
                .into_iter()
                .fold(backwards.without(limit), |it, value| it.with(limit, value));
        }
        let mut back = Trip::towards(goal, starts.iter().cloned())
            .with_vias(trip.vias().iter().rev().copied());
        let [leaving_deg, arriving_deg] = trip
            .headings_deg()
            .map(|it| it.map(|deg| (deg + 180.0) % 360.0));
        back = arriving_deg.into_iter().fold(back, Trip::leaving_deg);
        back = leaving_deg.into_iter().fold(back, Trip::arriving_deg);
        let plan = self
            .trying(backwards)
            .plan_trip(&back)
            .map_err(blaming_the_start)?;
        Ok(end_of(plan.route()))
    }
}
