//! The cost between one place and everywhere.

use std::path::Path;
use std::sync::Arc;

use nalgebra::Point2;

use super::engine::{GridQuery, centre};
use super::{Place, Planner};
use crate::grid::{Cell, Edges, Flood, GridSearch, SIDE, track_cost};
use crate::search::Weight;
use crate::vehicle::Rules;
use crate::{Error, GridPoint, Objective, Result, Route, Terrain, Vehicle};

/// Limits and the cancel signal are looked at this often.
const SLICE: u64 = 8192;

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
    /// In the direction of travel, whichever way the search ran.
    rules: Arc<Rules>,
    /// The graph that was searched.
    edges: Arc<Edges>,
    origin: Point2<f64>,
    max_cost: f32,
    costs: Costs,
}

enum Costs {
    Searched(Box<GridSearch>),
    Flooded(Box<Flood>),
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
        self.spread(from.into(), max_cost, false)
    }

    /// The cost to a place from everywhere within `max_cost`, which may be infinite. Many travellers can share it.
    pub fn reach_to(&self, goal: impl Into<Place>, max_cost: f64) -> Result<Reach> {
        self.spread(goal.into(), max_cost, true)
    }

    fn spread(&self, origin: Place, max_cost: f64, is_inward: bool) -> Result<Reach> {
        if !(0.0..).contains(&max_cost) {
            return Err(Error::setting(
                "--max-cost",
                format!("{max_cost} is not allowed; give 0 or more"),
            ));
        }
        if self.vehicle.flies() {
            let problem = "reach is for vehicles on the ground, and this one flies. Choose one such as hiker or offroad";
            return Err(Error::setting("--vehicle", problem));
        }
        if self.vehicle.has_own_heights() {
            let problem = "reach follows the ground, and a road to be built leaves it. Give --max-cut-fill none";
            return Err(Error::setting("--max-cut-fill", problem));
        }
        let shared = self.shared()?;
        let (edges, flag) = if is_inward {
            (&shared.backward_edges, "--to")
        } else {
            (&shared.edges, "--from")
        };
        let stop = origin.settle(&shared.rules, flag)?;
        shared.rules.health()?;
        if stop.is_blocked {
            let problem = "is on an obstacle or too steep ground, or within the margin of either. Move the point";
            return Err(Error::setting(
                flag,
                format!("{} {problem}", origin.location()),
            ));
        }
        let (origin, max_cost) = (stop.point.xy(), (max_cost as f32).min(f32::MAX));
        let go_on = |expanded: u64, bytes: usize| {
            self.must_stop(&shared.rules, expanded, bytes)
                .map_or(Ok(()), |why| Err(Error::Stopped(why)))
        };
        let costs = if self.moves.are_to_neighbours() {
            let incoming = if is_inward {
                &shared.edges
            } else {
                &shared.backward_edges
            };
            let mut flood = Flood::new(incoming.clone(), edges.joins(origin, true), None);
            while go_on(flood.expanded(), flood.bytes())
                .map(|()| flood.advance(max_cost.next_up()))?
            {}
            Costs::Flooded(Box::new(flood))
        } else {
            let mut search = GridQuery::new(&shared, edges, origin, &[], Weight::EXACT).search;
            search.set_bound(max_cost.next_up());
            while !go_on(search.expanded(), search.bytes())
                .map(|()| search.run(SLICE.min(self.max_expansions - search.expanded())))?
            {
            }
            search.release_edges();
            Costs::Searched(Box::new(search))
        };
        shared.rules.health()?;
        Ok(Reach {
            rules: shared.rules.clone(),
            edges: edges.clone(),
            origin,
            max_cost,
            costs,
        })
    }
}

impl Reach {
    /// The cost for a place, which need not be a cell's centre. `None` if it was not reached or is off the DEM.
    pub fn cost_at(&self, place: impl Into<Place>) -> Option<f64> {
        self.join(self.locate(place.into())?)
            .map(|(_, cost)| cost.into())
    }

    /// The raw path for a place, in the direction of travel. [`Planner::smooth`] can finish it.
    pub fn path(&self, place: impl Into<Place>) -> Option<Route> {
        let at = self.locate(place.into())?;
        let cells = self
            .join(at)?
            .0
            .into_iter()
            .flat_map(|cell| self.path_to(cell).into_iter().rev());
        let mut places: Vec<_> = [at]
            .into_iter()
            .chain(cells.map(centre))
            .chain([self.origin])
            .collect();
        places.dedup();
        places.resize(places.len().max(2), at);
        if !self.is_inward() {
            places.reverse();
        }
        Some(Route::new(
            &self.rules,
            places
                .into_iter()
                .map(|at| self.rules.on_ground(at))
                .collect(),
        ))
    }

    /// Writes it, whole or not at all: the costs as a GeoTIFF for `.tif`, or a map with isochrones for `.png`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::export::reach::stage(self, path.as_ref())?.keep()
    }

    /// The vehicle's limits that the costs and paths do not keep, in words.
    pub fn warnings(&self) -> Vec<String> {
        let limits = [
            ("--turn-radius", self.rules.turn_radius_m),
            ("--min-leg", self.rules.min_leg_m),
        ];
        let ignored = limits.into_iter().filter(|(_, limit_m)| *limit_m > 0.0);
        ignored
            .map(|(flag, _)| {
                format!("reach ignores {flag}, so a planned route may cost more or not exist")
            })
            .collect()
    }

    /// The terrain.
    pub fn terrain(&self) -> &Terrain {
        &self.rules.terrain
    }

    /// The vehicle.
    pub fn vehicle(&self) -> &Vehicle {
        &self.rules.vehicle
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.rules
    }

    pub(crate) fn origin(&self) -> GridPoint {
        self.origin.into()
    }

    /// Whether travel is towards the origin.
    pub(crate) fn is_inward(&self) -> bool {
        self.edges.rules.backwards
    }

    /// `None` for a custom cost.
    pub(crate) fn objective(&self) -> Option<Objective> {
        self.rules
            .custom
            .is_none()
            .then(|| self.vehicle().objective())
    }

    pub(crate) fn unit(&self) -> &'static str {
        self.objective().map_or("", |objective| match objective {
            Objective::Distance => "m",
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
            let (Some(first), Some(last)) = (
                costs.iter().position(is_reached),
                costs.iter().rposition(is_reached),
            ) else {
                continue;
            };
            let (costs, ends) = (
                &costs[first..=last],
                [first, last].map(|end| GridPoint::new(end as f64, row as f64)),
            );
            let count = costs.iter().filter(|cost| is_reached(cost)).count();
            let [across, down] = [(1.0, 0.0), (0.0, 1.0)].map(|(right, down)| {
                frame
                    .metric(nalgebra::center(&ends[0].into(), &ends[1].into()))
                    .metres([right, down].into())
            });
            coverage.cells += count as u64;
            coverage.area_m2 += count as f64 * across.perp(&down).abs();
            coverage.greatest_cost = coverage
                .greatest_cost
                .max(costs.iter().copied().fold(0.0, f32::max).into());
            coverage.outline.extend(ends);
        }
        coverage
    }

    fn locate(&self, place: Place) -> Option<Point2<f64>> {
        self.terrain()
            .frame()
            .locate(place.location())
            .ok()
            .map(Point2::from)
    }

    /// The cell by which a place is best joined, unless one leg joins it to the origin, and the whole cost.
    fn join(&self, at: Point2<f64>) -> Option<(Option<Cell>, f32)> {
        if at == self.origin {
            return Some((None, 0.0));
        }
        let is_off_grid = [at, self.origin]
            .iter()
            .all(|end| *end != end.map(f64::round));
        let is_near = is_off_grid && (at - self.origin).amax() <= self.edges.moves.reach().into();
        let direct = is_near
            .then(|| track_cost(&self.edges.rules, self.origin, at))
            .flatten();
        let joins = self.edges.joins(at, false).into_iter();
        let by_grid =
            joins.filter_map(|(cell, last)| Some((Some(cell), self.cost_of(cell)? + last)));
        let ways = direct
            .map(|cost| (None, cost as f32))
            .into_iter()
            .chain(by_grid);
        ways.min_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|(_, cost)| *cost <= self.max_cost)
    }

    // Only the three methods below know how the costs are stored.

    pub(crate) fn cost_of(&self, cell: Cell) -> Option<f32> {
        let cost = match &self.costs {
            Costs::Searched(search) => search.cost_to(cell),
            Costs::Flooded(flood) => flood.cost_to(cell),
        };
        cost.filter(|cost| *cost <= self.max_cost)
    }

    pub(crate) fn copy_row(&self, row: usize, unreached: f32, costs: &mut [f32]) {
        let kept = |cost: f32| {
            if cost <= self.max_cost {
                cost
            } else {
                unreached
            }
        };
        match &self.costs {
            Costs::Searched(search) => search.copy_row(row as u32, costs, kept),
            Costs::Flooded(flood) => {
                for (across, costs) in (0..).zip(costs.chunks_mut(SIDE)) {
                    let known = flood
                        .tile([across, (row / SIDE) as u32].into())
                        .map_or(&[f32::INFINITY; SIDE][..], |tile| {
                            &tile[row % SIDE * SIDE..]
                        });
                    costs
                        .iter_mut()
                        .zip(known)
                        .for_each(|(cost, &known)| *cost = kept(known));
                }
            }
        }
    }

    fn path_to(&self, cell: Cell) -> Vec<Cell> {
        match &self.costs {
            Costs::Searched(search) => search.path_to(cell),
            Costs::Flooded(flood) => flood.path_to(cell),
        }
    }
}
