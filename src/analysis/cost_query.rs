//! Starts the search behind a [`Reach`]: checks the vehicle and the origins, and says how far it goes.

use std::sync::Arc;

use nalgebra::Point2;

use super::costs::Costs;
use super::reach::Reach;
use crate::error::{Error, Result};
use crate::grid::{Direction, Grid, LastLegs, RoadFlood};
use crate::message::{Setting, message};
use crate::planner::{Place, Planner, SearchLimits};
use crate::search::{Job, Sliced};

pub(super) fn allow_max_cost(max_cost: f64) -> Result<()> {
    match max_cost {
        0.0.. => Ok(()),
        _ => Err(Error::setting(
            Setting::MaxCost,
            format!("{max_cost} is not allowed; give 0 or more"),
        )),
    }
}

impl Planner {
    /// The cost from a place to everywhere. Turn radius and least leg are ignored; see [`Reach::warnings`].
    pub fn reach(&self, from: impl Into<Place>) -> Result<Reach> {
        self.reach_within(from, f64::INFINITY)
    }

    /// As [`Planner::reach`], but only as far as `max_cost` goes.
    pub fn reach_within(&self, from: impl Into<Place>, max_cost: f64) -> Result<Reach> {
        self.reach_from_any(&[from.into()], max_cost)
    }

    /// The cost to a place from everywhere within `max_cost`, which may be infinite. Many travellers can share it.
    pub fn reach_to(&self, goal: impl Into<Place>, max_cost: f64) -> Result<Reach> {
        self.reach_to_any(&[goal.into()], max_cost)
    }

    /// The cost to everywhere within `max_cost` from whichever start is cheapest, in one search.
    /// [`Reach::nearest`] says which that is.
    pub fn reach_from_any(&self, starts: &[Place], max_cost: f64) -> Result<Reach> {
        self.reach_from_any_in_slices(starts, max_cost)?.finish()
    }

    /// The cost from everywhere within `max_cost` to whichever goal is cheapest, in one search.
    pub fn reach_to_any(&self, goals: &[Place], max_cost: f64) -> Result<Reach> {
        self.reach_to_any_in_slices(goals, max_cost)?.finish()
    }

    /// As [`Planner::reach_from_any`], a slice at a time.
    pub fn reach_from_any_in_slices(
        &self,
        starts: &[Place],
        max_cost: f64,
    ) -> Result<Sliced<Reach>> {
        self.reach_of(starts, max_cost, Direction::Forwards)
    }

    /// As [`Planner::reach_to_any`], a slice at a time.
    pub fn reach_to_any_in_slices(&self, goals: &[Place], max_cost: f64) -> Result<Sliced<Reach>> {
        self.reach_of(goals, max_cost, Direction::Backwards)
    }

    fn reach_of(
        &self,
        origins: &[Place],
        max_cost: f64,
        direction: Direction,
    ) -> Result<Sliced<Reach>> {
        let query = self.cost_query(max_cost, direction)?;
        let origins = self.settle_origins(&query.grid, origins, direction)?;
        Ok(query.everywhere(origins))
    }

    /// Makes a query, or refuses a vehicle or a setting that a map of costs cannot honour.
    pub(super) fn cost_query(&self, max_cost: f64, direction: Direction) -> Result<CostQuery> {
        allow_max_cost(max_cost)?;
        if self.vehicle().usable_energy_j().is_some() {
            let problem = message!(
                "is no limit to a map of costs. Give {}, with {} and {} in joules",
                Setting::Battery.at("none"),
                Setting::Minimize.at("energy"),
                Setting::MaxCost
            );
            return Err(Error::setting(Setting::Battery, problem));
        }
        if self.vehicle().flies() {
            let problem = "a map of costs is for vehicles on the ground, and this one flies. Choose one such as hiker or offroad, or tabulate its costs with matrix";
            return Err(Error::setting(Setting::Vehicle, problem));
        }
        if self.vehicle().has_own_heights() {
            let problem = message!(
                "a map of costs follows the ground, and a road to be built leaves it. Give {}",
                Setting::MaxCutFill.at("none")
            );
            return Err(Error::setting(Setting::MaxCutFill, problem));
        }
        Ok(CostQuery {
            grid: self.grid()?,
            direction,
            max_cost: (max_cost as f32).min(f32::MAX),
            limits: self.settings.limits.clone(),
        })
    }

    /// Puts the starts of a search forwards, or the goals of one backwards, on the terrain.
    pub(super) fn settle_origins(
        &self,
        grid: &Grid,
        places: &[Place],
        direction: Direction,
    ) -> Result<Vec<Point2<f64>>> {
        let setting = match direction {
            Direction::Forwards => Setting::From,
            Direction::Backwards => Setting::To,
        };
        if places.is_empty() {
            return Err(Error::setting(setting, "give at least one place"));
        }
        let settle = |&place: &Place| self.settle_origin(grid, place, setting);
        places.iter().map(settle).collect()
    }

    fn settle_origin(&self, grid: &Grid, origin: Place, setting: Setting) -> Result<Point2<f64>> {
        let legs = grid.legs(Direction::Forwards);
        let stop = origin.settle_as_end(legs, setting)?;
        legs.health()?;
        if stop.is_blocked {
            let place = origin.location();
            let problem = format!(
                "{place} is on an obstacle or too steep ground, or within the margin of either. Move the point"
            );
            return Err(Error::setting(setting, problem));
        }
        Ok(stop.point.xy())
    }
}

/// The graph, direction and bounds of a cost-distance search, without its origins.
#[derive(Clone)]
pub(super) struct CostQuery {
    pub grid: Arc<Grid>,
    pub direction: Direction,
    pub max_cost: f32,
    pub limits: SearchLimits,
}

impl CostQuery {
    /// Searches as far as `max_cost`.
    pub fn everywhere(self, origins: Vec<Point2<f64>>) -> Sliced<Reach> {
        let bound = self.max_cost.next_up();
        Sliced::new(self.limits.threads.clone(), async move {
            let costs = Costs::find(&self.grid, self.direction, &origins, &self.limits, |_| {
                bound
            })
            .await?;
            self.into_reach(origins, costs)
        })
    }

    /// Searches no further than `overshoot` times the cost of the most expensive of `targets`, once all are reached.
    pub fn up_to(
        mut self,
        origin: Point2<f64>,
        targets: &[LastLegs],
        overshoot: f32,
    ) -> Result<Reach> {
        let mut unreached = targets.iter().peekable();
        // A target's first cost may not be its least, so this errs on the far side.
        let mut dearest = 0.0_f32;
        let bound = |search: &RoadFlood| {
            while let Some((_, cost)) = unreached.peek().and_then(|target| target.cheapest(search))
            {
                dearest = dearest.max(cost);
                unreached.next();
            }
            if unreached.peek().is_none() {
                self.max_cost = self.max_cost.min(dearest * overshoot);
            }
            self.max_cost.next_up()
        };
        let origins = [origin];
        let search = Job::new(Costs::find(
            &self.grid,
            self.direction,
            &origins,
            &self.limits,
            bound,
        ));
        let costs = self.limits.threads.run(|| search.finish())?;
        self.into_reach(vec![origin], costs)
    }

    fn into_reach(self, origins: Vec<Point2<f64>>, costs: Costs) -> Result<Reach> {
        self.grid.legs(Direction::Forwards).health()?;
        Ok(Reach {
            grid: self.grid,
            direction: self.direction,
            origins,
            max_cost: self.max_cost,
            costs,
            limits: self.limits,
        })
    }
}
