//! The cost between one place and everywhere.

mod costs;

use std::sync::Arc;

use nalgebra::Point2;

use self::costs::Costs;
use super::front::Planner;
use super::trip::Place;
use crate::error::{Error, Result};
use crate::grid::{Cell, Direction, Grid, centre};
use crate::legs::Legs;
use crate::route::Route;
use crate::terrain::{GridPoint, Terrain};
use crate::vehicle::{Limit, Objective, Vehicle};

/// The least cost from one place to every cell, or from every cell to it, for a vehicle on the ground.
///
/// Costs are those of raw paths: metres, seconds or joules by the vehicle's objective, times any cost factors.
///
/// ```
/// use switchback::{Frame, GridPoint, Planner, Terrain, Vehicle};
///
/// let flat = Terrain::from_fn(Frame::local(40, 30, 10.0)?, |_, _| 0.0);
/// let reach = Planner::new(&flat, Vehicle::land()).reach_within(GridPoint::new(5.0, 5.0), 200.0)?;
/// assert_eq!(reach.cost_at(GridPoint::new(15.0, 5.0)).map(f64::round), Some(100.0));
/// assert_eq!(reach.cost_at(GridPoint::new(35.0, 5.0)), None);
/// # Ok::<(), switchback::Error>(())
/// ```
pub struct Reach {
    grid: Arc<Grid>,
    /// Backwards if travel is towards the origin.
    direction: Direction,
    origin: Point2<f64>,
    max_cost: f32,
    costs: Costs,
}

/// How a place is joined to the origin.
struct Join {
    /// The cell that it is reached from, unless one leg joins it to the origin.
    cell: Option<Cell>,
    cost: f32,
}

/// How much was reached.
pub(crate) struct Coverage {
    pub cells: u64,
    pub area_m2: f64,
    pub greatest_cost: f64,
    /// The origin, and the first and last cell reached in each row.
    pub outline: Vec<GridPoint>,
}

impl Planner {
    /// The cost from a place to everywhere. Turn radius and least leg are ignored; see [`Reach::warnings`].
    pub fn reach(&self, from: impl Into<Place>) -> Result<Reach> {
        self.reach_within(from, f64::INFINITY)
    }

    /// As [`Planner::reach`], but only as far as `max_cost` goes.
    pub fn reach_within(&self, from: impl Into<Place>, max_cost: f64) -> Result<Reach> {
        self.spread(from.into(), max_cost, Direction::Forwards)
    }

    /// The cost to a place from everywhere within `max_cost`, which may be infinite. Many travellers can share it.
    pub fn reach_to(&self, goal: impl Into<Place>, max_cost: f64) -> Result<Reach> {
        self.spread(goal.into(), max_cost, Direction::Backwards)
    }

    fn spread(&self, origin: Place, max_cost: f64, direction: Direction) -> Result<Reach> {
        if !(0.0..).contains(&max_cost) {
            let problem = format!("{max_cost} is not allowed; give 0 or more");
            return Err(Error::setting("--max-cost", problem));
        }
        if self.legs()?.on_road.is_some() {
            let problem = "a map of costs does not follow roads. Drop the flag, or plan to each place with batch";
            return Err(Error::setting("--roads", problem));
        }
        if self.vehicle().usable_energy_j().is_some() {
            let problem = "is no limit to a map of costs. Give --battery none, with --minimize energy and --max-cost in joules";
            return Err(Error::setting("--battery", problem));
        }
        if self.vehicle().flies() {
            let problem = "reach is for vehicles on the ground, and this one flies. Choose one such as hiker or offroad";
            return Err(Error::setting("--vehicle", problem));
        }
        if self.vehicle().has_own_heights() {
            let problem = "reach follows the ground, and a road to be built leaves it. Give --max-cut-fill none";
            return Err(Error::setting("--max-cut-fill", problem));
        }
        let grid = self.grid()?;
        let legs = grid.legs(Direction::Forwards);
        let flag = match direction {
            Direction::Forwards => "--from",
            Direction::Backwards => "--to",
        };
        let stop = origin.settle_as_end(legs, flag)?;
        legs.health()?;
        if stop.is_blocked {
            let place = origin.location();
            let problem = format!(
                "{place} is on an obstacle or too steep ground, or within the margin of either. Move the point"
            );
            return Err(Error::setting(flag, problem));
        }
        let origin = stop.point.xy();
        let max_cost = (max_cost as f32).min(f32::MAX);
        let limits = &self.settings.limits;
        let costs = Costs::find(&grid, direction, &[origin], limits, |_| max_cost.next_up())?;
        legs.health()?;
        Ok(Reach {
            grid,
            direction,
            origin,
            max_cost,
            costs,
        })
    }
}

impl Reach {
    /// The cost for a place, which need not be a cell's centre. `None` if it was not reached or is off the DEM.
    pub fn cost_at(&self, place: impl Into<Place>) -> Option<f64> {
        let join = self.join(self.locate(place.into())?)?;
        Some(join.cost.into())
    }

    /// The raw path for a place, in the direction of travel. [`Planner::smooth`] can finish it.
    pub fn path(&self, place: impl Into<Place>) -> Option<Route> {
        let at = self.locate(place.into())?;
        let mut places = vec![self.origin];
        if let Some(cell) = self.join(at)?.cell {
            places.extend(self.costs.path_to(cell).into_iter().map(centre));
        }
        places.push(at);
        places.dedup();
        places.resize(places.len().max(2), at);
        if self.is_inward() {
            places.reverse();
        }
        let legs = self.legs();
        let points = places.into_iter().map(|at| legs.on_ground(at));
        Some(Route::new(legs, points.collect()))
    }

    /// The vehicle's limits that the costs and paths do not keep, in words.
    pub fn warnings(&self) -> Vec<String> {
        let is_set = |&limit: &Limit| {
            self.vehicle()
                .limit(limit)
                .is_some_and(|limit_m| limit_m > 0.0)
        };
        let warning = |limit: Limit| {
            let flag = limit.flag();
            format!("reach ignores {flag}, so a planned route may cost more or not exist")
        };
        let shaping = [Limit::TurnRadius, Limit::MinLeg].into_iter();
        shaping.filter(is_set).map(warning).collect()
    }

    /// The terrain.
    pub fn terrain(&self) -> &Terrain {
        &self.legs().terrain
    }

    /// The vehicle.
    pub fn vehicle(&self) -> &Vehicle {
        &self.legs().vehicle
    }

    /// In the direction of travel, whichever way the search ran.
    pub(crate) fn legs(&self) -> &Legs {
        self.grid.legs(Direction::Forwards)
    }

    pub(crate) fn origin(&self) -> GridPoint {
        self.origin.into()
    }

    /// Whether travel is towards the origin.
    pub(crate) fn is_inward(&self) -> bool {
        self.direction == Direction::Backwards
    }

    /// `None` for a custom cost.
    pub(crate) fn objective(&self) -> Option<Objective> {
        let has_own_cost = self.legs().custom.is_some();
        (!has_own_cost).then(|| self.vehicle().objective())
    }

    pub(crate) fn unit(&self) -> &'static str {
        self.objective().map_or("", |objective| match objective {
            Objective::Distance | Objective::Earthwork => "m",
            Objective::Time => "s",
            Objective::Energy => "J",
        })
    }

    pub(crate) fn coverage(&self) -> Coverage {
        let frame = self.terrain().frame();
        let mut coverage = Coverage {
            cells: 0,
            area_m2: 0.0,
            greatest_cost: 0.0,
            outline: vec![self.origin()],
        };
        let mut costs = vec![0.0; frame.width()];
        for row in 0..frame.height() {
            self.copy_row(row, f32::NEG_INFINITY, &mut costs);
            let is_reached = |cost: &f32| *cost >= 0.0;
            let Some(first) = costs.iter().position(is_reached) else {
                continue;
            };
            let last = costs.iter().rposition(is_reached).unwrap_or(first);
            let count = costs.iter().filter(|cost| is_reached(cost)).count();
            let greatest_cost = costs.iter().copied().fold(0.0, f32::max);
            let middle = Point2::new((first + last) as f64 / 2.0, row as f64);
            coverage.cells += count as u64;
            coverage.area_m2 += count as f64 * frame.metric(middle).cell_m().powi(2);
            coverage.greatest_cost = coverage.greatest_cost.max(greatest_cost.into());
            for column in [first, last] {
                coverage
                    .outline
                    .push(GridPoint::new(column as f64, row as f64));
            }
        }
        coverage
    }

    pub(crate) fn cost_of(&self, cell: Cell) -> Option<f32> {
        self.costs.of(cell).filter(|cost| *cost <= self.max_cost)
    }

    pub(crate) fn copy_row(&self, row: usize, unreached: f32, costs: &mut [f32]) {
        self.costs.copy_row(row, costs, |cost| {
            if cost <= self.max_cost {
                cost
            } else {
                unreached
            }
        });
    }

    fn locate(&self, place: Place) -> Option<Point2<f64>> {
        let at = self.terrain().frame().locate(place.location()).ok()?;
        Some(at.into())
    }

    /// The cheapest way between the origin and a place, unless it costs too much.
    fn join(&self, at: Point2<f64>) -> Option<Join> {
        let edges = self.grid.edges(self.direction);
        let direct_cost = if at == self.origin {
            Some(0.0)
        } else {
            edges.direct_cost(self.origin, at)
        };
        let direct = direct_cost.map(|cost| Join {
            cell: None,
            cost: cost as f32,
        });
        let by_grid = edges
            .joins(at, false)
            .into_iter()
            .filter_map(|(cell, last_cost)| {
                Some(Join {
                    cell: Some(cell),
                    cost: self.cost_of(cell)? + last_cost,
                })
            });
        let joins = direct.into_iter().chain(by_grid);
        let cheapest = joins.min_by(|a, b| a.cost.total_cmp(&b.cost));
        cheapest.filter(|join| join.cost <= self.max_cost)
    }
}
