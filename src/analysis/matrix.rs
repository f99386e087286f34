//! The costs between sites. One search from a site gives its costs to all the others, and ends at the most expensive.

use nalgebra::Point2;

use super::cost_kind::CostKind;
use super::cost_query::{CostQuery, allow_max_cost};
use super::field::filled;
use crate::error::{Error, Result};
use crate::grid::{Direction, LastLegs, Leaning};
use crate::message::{Notice, Setting};
use crate::planner::{Place, Planner, Stopped, Trip};
use crate::vehicle::Limit;

/// Each takes a search of its own.
const MOST_FLIGHTS: usize = 250_000;

/// The cost of the best raw path from each of some places to each of some others.
///
/// ```
/// use switchback::{Frame, GridPoint, Place, Planner, Terrain, Vehicle};
///
/// let flat = Terrain::from_fn(Frame::local(40, 30, 10.0)?, |_, _| 0.0);
/// let sites = [5.0, 15.0, 35.0].map(|column| Place::new(GridPoint::new(column, 5.0)));
/// let matrix = Planner::new(&flat, Vehicle::land()).matrix(&sites, &sites, f64::INFINITY)?;
/// assert_eq!(matrix.cost(1, 2).map(f64::round), Some(200.0));
/// # Ok::<(), switchback::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct CostMatrix {
    goals: usize,
    costs: Vec<f64>,
    cost_kind: CostKind,
    ignored_limits: Vec<Limit>,
}

impl Planner {
    /// The costs from each of `starts` to each of `goals`, as far as `max_cost`, which may be infinite.
    ///
    /// It is for the vehicles that [`Planner::reach`] is for. It searches once for each start, or once for each goal
    /// if those are fewer, on all cores. [`Planner::max_expansions`] holds for each search.
    ///
    /// It also takes an aircraft, for which it plans the route of each pair.
    pub fn matrix(&self, starts: &[Place], goals: &[Place], max_cost: f64) -> Result<CostMatrix> {
        if self.vehicle().flies() {
            return self.matrix_of_flights(starts, goals, max_cost);
        }
        let direction = if goals.len() < starts.len() {
            Direction::Backwards
        } else {
            Direction::Forwards
        };
        let query = self.cost_query(max_cost, direction)?;
        let from = self.settle_origins(&query.grid, starts, Direction::Forwards)?;
        let to = self.settle_origins(&query.grid, goals, Direction::Backwards)?;
        let pairs = from.len().saturating_mul(to.len());
        let mut costs = filled(pairs, f64::NAN, &query.limits)?;
        match direction {
            Direction::Forwards => search_from_each(&query, &from, &to, |start, goal, cost| {
                costs[start * to.len() + goal] = cost;
            }),
            Direction::Backwards => search_from_each(&query, &to, &from, |goal, start, cost| {
                costs[start * to.len() + goal] = cost;
            }),
        }?;
        Ok(CostMatrix {
            goals: to.len(),
            costs,
            cost_kind: self.cost_kind()?,
            ignored_limits: super::reach::ignored_limits(self.vehicle()),
        })
    }

    fn matrix_of_flights(
        &self,
        starts: &[Place],
        goals: &[Place],
        max_cost: f64,
    ) -> Result<CostMatrix> {
        let pairs = starts.len().saturating_mul(goals.len());
        if !(1..=MOST_FLIGHTS).contains(&pairs) {
            let problem = format!(
                "makes {pairs} pairs, and an aircraft's matrix takes 1 to {MOST_FLIGHTS}. Give other sites"
            );
            return Err(Error::setting(Setting::From, problem));
        }
        allow_max_cost(max_cost)?;
        let trip = |pair: usize| Trip::new(starts[pair / goals.len()], goals[pair % goals.len()]);
        let costs = self.costs_of((0..pairs).map(trip))?;
        let within = |cost: f64| {
            if cost <= max_cost.min(f64::MAX) {
                cost
            } else {
                f64::NAN
            }
        };
        Ok(CostMatrix {
            goals: goals.len(),
            costs: costs.into_iter().map(within).collect(),
            cost_kind: self.cost_kind()?,
            ignored_limits: Vec::new(),
        })
    }
}

/// Gives `record` the indices of each origin and target, and the cost between them or NaN.
fn search_from_each(
    query: &CostQuery,
    origins: &[Point2<f64>],
    targets: &[Point2<f64>],
    mut record: impl FnMut(usize, usize, f64),
) -> Result<()> {
    let approaches: Vec<_> = targets
        .iter()
        .map(|&target| LastLegs::to(&query.grid, query.direction, target, Leaning::default()))
        .collect();
    let threads = query.limits.threads.count();
    let mut shared = query.clone();
    shared.limits.max_memory_bytes /= threads;
    for (first, some) in (0..).step_by(threads).zip(origins.chunks(threads)) {
        let search = |query: &CostQuery, origin| costs_from(query, origin, targets, &approaches);
        let rows = query.limits.threads.map(some, |&at| search(&shared, at));
        for (origin, row) in (first..).zip(rows) {
            let row = match row {
                // It runs again alone, so that the answer does not depend on the number of threads.
                Err(Error::Stopped(Stopped::Memory(_))) => search(query, origins[origin]),
                row => row,
            };
            for (target, cost) in row?.into_iter().enumerate() {
                record(origin, target, cost);
            }
        }
    }
    Ok(())
}

/// The costs from one origin to each target. `approaches` holds each target's last legs from the graph, which all
/// origins share.
fn costs_from(
    query: &CostQuery,
    origin: Point2<f64>,
    targets: &[Point2<f64>],
    approaches: &[LastLegs],
) -> Result<Vec<f64>> {
    let reach = query.clone().up_to(origin, approaches, 1.0)?;
    let search = &reach.costs.search;
    let cost = |(&target, approach): (&Point2<f64>, &LastLegs)| {
        let ways = [
            LastLegs::direct(search, target).cheapest(search),
            approach.cheapest(search),
        ];
        let least = ways
            .into_iter()
            .flatten()
            .map(|(_, cost)| cost)
            .reduce(f32::min);
        least
            .filter(|&cost| cost <= query.max_cost)
            .map_or(f64::NAN, f64::from)
    };
    Ok(targets.iter().zip(approaches).map(cost).collect())
}

impl CostMatrix {
    /// The cost from one start to one goal, by their indices. `None` if there is no path within `max_cost`.
    pub fn cost(&self, start: usize, goal: usize) -> Option<f64> {
        let row = self.costs.chunks_exact(self.goals).nth(start)?;
        row.get(goal).copied().filter(|cost| !cost.is_nan())
    }

    /// All the costs, a row for each start, with NaN where there is no path within `max_cost`.
    pub fn costs(&self) -> &[f64] {
        &self.costs
    }

    /// The numbers of starts and of goals.
    pub fn shape(&self) -> (usize, usize) {
        (self.costs.len() / self.goals, self.goals)
    }

    /// What the costs measure.
    pub fn cost_kind(&self) -> CostKind {
        self.cost_kind
    }

    /// The unit of the costs: `m`, `s` or `J`, or nothing for a weighted or custom cost.
    pub fn unit(&self) -> &'static str {
        self.cost_kind().unit()
    }

    /// The vehicle's limits that raw paths do not keep: its turn radius and its least leg. If there are any, the
    /// costs are lower bounds, and the vehicle may have no room to turn on the way to a place that has a cost.
    pub fn ignored_limits(&self) -> Vec<Limit> {
        self.ignored_limits.clone()
    }

    /// The vehicle's limits that the costs do not keep, in words.
    pub fn warnings(&self) -> Vec<Notice> {
        super::reach::warnings(&self.ignored_limits, "matrix")
    }
}
