//! [`Reach`]: the least cost between some origins and every cell. GIS calls this cost distance.

use std::sync::Arc;

use nalgebra::Point2;

use super::cost_kind::CostKind;
use super::costs::Costs;
use super::field::{Field, filled};
use super::region::Region;
use crate::error::{Error, Result};
use crate::grid::{Cell, Direction, Grid, Spot};
use crate::legs::LegValidator;
use crate::message::{Notice, NoticeKind, Setting, message};
use crate::planner::{Place, SearchLimits};
use crate::route::Route;
use crate::terrain::{GridPoint, Terrain, Window};
use crate::vehicle::{Limit, Vehicle};

/// The least cost to every cell from the nearest of one or more origins, or from every cell to it, for a vehicle on
/// the ground.
///
/// Costs are those of raw paths, and [`Reach::cost_kind`] says what they measure.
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
    pub(super) grid: Arc<Grid>,
    /// Backwards if travel is towards the origins.
    pub(super) direction: Direction,
    pub(super) origins: Vec<Point2<f64>>,
    pub(super) max_cost: f32,
    pub(super) costs: Costs,
    /// The planner's, which also bound the rasters that are made later.
    pub(super) limits: SearchLimits,
}

impl std::fmt::Debug for Reach {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Reach");
        fields
            .field("origins", &self.origins)
            .field("direction", &self.direction);
        fields
            .field("max_cost", &self.max_cost)
            .finish_non_exhaustive()
    }
}

/// How much was reached.
pub(crate) struct Coverage {
    pub cells: u64,
    pub area_m2: f64,
    pub greatest_cost: f64,
    /// The origins, and the first and last cell reached in each row.
    pub outline: Vec<GridPoint>,
}

impl Reach {
    /// The cost for a place, which need not be a cell's centre. `None` if it was not reached or is off the DEM.
    pub fn cost_at(&self, place: impl Into<Place>) -> Option<f64> {
        let (_, cost) = self.join(self.locate(place.into())?)?;
        Some(cost.into())
    }

    /// The index of the origin that is cheapest for a place. `None` if it was not reached or is off the DEM.
    pub fn nearest_at(&self, place: impl Into<Place>) -> Option<usize> {
        let (spot, _) = self.join(self.locate(place.into())?)?;
        Some(self.costs.search.path_to(spot)?.0)
    }

    /// The raw path for a place, in the direction of travel. [`Planner::smooth`](crate::Planner::smooth) can finish it.
    pub fn path(&self, place: impl Into<Place>) -> Option<Route> {
        let at = self.locate(place.into())?;
        let (_, mut places) = self.costs.search.path_to(self.join(at)?.0)?;
        places.push(at);
        if self.is_inward() {
            places.reverse();
        }
        Some(self.route_through(places))
    }

    /// The cost of each cell of the terrain's frame, row by row from the top left, with NaN where it was not reached.
    pub fn costs(&self) -> Result<Vec<f32>> {
        let frame = self.terrain().frame();
        let mut costs = filled(frame.width() * frame.height(), f32::NAN, &self.limits)?;
        for (row, costs) in costs.chunks_exact_mut(frame.width()).enumerate() {
            self.copy_row(row, f32::NAN, costs);
        }
        Ok(costs)
    }

    /// For each of these costs, all the ground that is within it. None may be over the `max_cost` of the search.
    ///
    /// ```
    /// use switchback::{Frame, GridPoint, Planner, Terrain, Vehicle};
    ///
    /// let flat = Terrain::from_fn(Frame::local(99, 99, 10.0)?, |_, _| 0.0);
    /// let reach = Planner::new(&flat, Vehicle::land()).reach(GridPoint::new(49.0, 49.0))?;
    /// let hectares = reach.isochrones(&[400.0])?[0].area_m2() / 1e4;
    /// assert!((48.0..51.0).contains(&hectares));
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn isochrones(&self, costs: &[f64]) -> Result<Vec<Region>> {
        let is_known = |cost: f64| cost > 0.0 && cost as f32 <= self.max_cost;
        if let Some(cost) = costs.iter().find(|&&cost| !is_known(cost)) {
            let problem = message!(
                "{cost} is not allowed; give costs above 0 and within {}",
                Setting::MaxCost
            );
            return Err(Error::setting(Setting::Isochrones, problem));
        }
        let field = self.field(self.reached_window())?;
        let isochrone = |&cost: &f64| {
            self.limits.allow(0, || 0)?;
            let excess = |cell| field.get(cell) - cost as f32;
            Ok(Region::trace(self.terrain().frame(), field.window, excess))
        };
        costs.iter().map(isochrone).collect()
    }

    /// The area of the cells that were reached, in square metres.
    pub fn area_m2(&self) -> f64 {
        self.coverage().area_m2
    }

    /// What the costs measure.
    pub fn cost_kind(&self) -> CostKind {
        CostKind::of(self.legs())
    }

    /// The unit of the costs: `m`, `s` or `J`, or nothing for a weighted or custom cost.
    pub fn unit(&self) -> &'static str {
        self.cost_kind().unit()
    }

    /// The vehicle's limits that raw paths do not keep: its turn radius and its least leg. If there are any, the
    /// costs are lower bounds, and the vehicle may have no room to turn on the way to a place that has a cost.
    pub fn ignored_limits(&self) -> Vec<Limit> {
        ignored_limits(self.vehicle())
    }

    /// The vehicle's limits that the costs and paths do not keep, in words.
    pub fn warnings(&self) -> Vec<Notice> {
        warnings(&self.ignored_limits(), "reach")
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
    pub(crate) fn legs(&self) -> &LegValidator {
        self.grid.legs(Direction::Forwards)
    }

    pub(crate) fn origins(&self) -> impl ExactSizeIterator<Item = GridPoint> {
        self.origins.iter().map(|&origin| origin.into())
    }

    /// Whether travel is towards the origins.
    pub(crate) fn is_inward(&self) -> bool {
        self.direction == Direction::Backwards
    }

    pub(crate) fn max_cost(&self) -> f64 {
        self.max_cost.into()
    }

    pub(crate) fn coverage(&self) -> Coverage {
        let frame = self.terrain().frame();
        let mut coverage = Coverage {
            cells: 0,
            area_m2: 0.0,
            greatest_cost: 0.0,
            outline: self.origins().collect(),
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
        self.costs
            .of(cell)
            .map(|(_, cost)| cost)
            .filter(|cost| *cost <= self.max_cost)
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

    pub(super) fn locate(&self, place: Place) -> Option<Point2<f64>> {
        let at = self.terrain().frame().locate(place.location()).ok()?;
        Some(at.into())
    }

    /// The spot before a place on the cheapest way from an origin, and the cost of that way, unless it costs too much.
    pub(super) fn join(&self, at: Point2<f64>) -> Option<(Spot, f32)> {
        self.costs
            .search
            .cheapest_way_to(at, |_| true)
            .filter(|&(_, cost)| cost <= self.max_cost)
    }

    pub(super) fn route_through(&self, mut places: Vec<Point2<f64>>) -> Route {
        places.dedup();
        if let [only] = places[..] {
            places.push(only);
        }
        let legs = self.legs();
        let points = places.into_iter().map(|at| legs.on_ground(at));
        Route::new(legs, points.collect())
    }
}

impl Reach {
    /// Holds the cells that were reached and those next to them.
    pub(super) fn reached_window(&self) -> Window {
        let outline = self.coverage().outline.into_iter().map(Point2::from);
        let nothing = (Point2::new(f64::MAX, f64::MAX), Point2::origin());
        let (low, high) = outline.fold(nothing, |(low, high), at| (low.inf(&at), high.sup(&at)));
        let frame = self.terrain().frame();
        let first = frame.clamp(low.map(|cells| cells.floor() - 1.0));
        let last = frame.clamp(high.map(|cells| cells.ceil() + 1.0));
        Window {
            column: first.x as usize,
            row: first.y as usize,
            width: (last.x - first.x) as usize + 1,
            height: (last.y - first.y) as usize + 1,
        }
    }

    /// The costs in a window: infinite where the search never came. Those just past `max_cost` are kept, so that an
    /// isochrone at `max_cost` can be placed between cells.
    pub(super) fn field(&self, window: Window) -> Result<Field<f32>> {
        let mut field = Field::new(window, f32::INFINITY, &self.limits)?;
        let mut whole_row = vec![0.0; self.terrain().frame().width()];
        for (row, costs) in (window.row..).zip(field.values.chunks_exact_mut(window.width)) {
            self.costs.copy_row(row, &mut whole_row, |cost| cost);
            costs.copy_from_slice(&whole_row[window.column..][..window.width]);
        }
        Ok(field)
    }

    /// The same for the nodes of each facing in turn.
    pub(super) fn fields_by_facing(&self, window: Window) -> Result<Vec<Field<f32>>> {
        let mut whole_row = vec![0.0; self.terrain().frame().width()];
        let field = |corner: Cell| {
            let mut field = Field::new(window, f32::INFINITY, &self.limits)?;
            for (row, costs) in
                (window.row as u32..).zip(field.values.chunks_exact_mut(window.width))
            {
                whole_row.fill(f32::INFINITY);
                self.costs
                    .lower_to_row_of(corner + Cell::y() * row, &mut whole_row);
                costs.copy_from_slice(&whole_row[window.column..][..window.width]);
            }
            Ok(field)
        };
        self.costs
            .search
            .edges()
            .nodes_of(Cell::zeros())
            .map(field)
            .collect()
    }
}

pub(super) fn ignored_limits(vehicle: &Vehicle) -> Vec<Limit> {
    let is_set = |&limit: &Limit| vehicle.limit(limit).is_some_and(|limit_m| limit_m > 0.0);
    let shaping = [Limit::TurnRadius, Limit::MinLeg].into_iter();
    shaping.filter(is_set).collect()
}

/// The limits that an `analysis` does not keep, in words.
pub(super) fn warnings(ignored: &[Limit], analysis: &str) -> Vec<Notice> {
    let warning = |limit: &Limit| {
        let words = message!(
            "{analysis} ignores {}, so a planned route may cost more or not exist",
            limit.setting()
        );
        Notice::warning(NoticeKind::SettingUnused, words)
    };
    ignored.iter().map(warning).collect()
}
