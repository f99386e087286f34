//! The least-cost corridor. The cheapest route through a cell costs what a search from the start and a search back
//! from the goal give it, added together.

use nalgebra::Point2;

use super::cost_kind::CostKind;
use super::cost_query::CostQuery;
use super::field::Field;
use super::reach::Reach;
use super::region::Region;
use crate::error::{Error, Result};
use crate::grid::{Cell, Direction, LastLegs, Leaning, Spot, centre};
use crate::legs::LegValidator;
use crate::message::{Notice, Setting};
use crate::planner::{NoRoute, Place, Planner, SearchLimits};
use crate::route::Route;
use crate::terrain::{GridPoint, Terrain};
use crate::vehicle::Limit;

/// Costs are sums in single precision. Routes that differ by less than this are equally good.
const ROUNDING_PERCENT: f64 = 1e-3;

/// All the ground that lies on a route within some percent of the best, for a vehicle on the ground.
///
/// ```
/// use switchback::{Frame, GridPoint, Planner, Terrain, Vehicle};
///
/// let flat = Terrain::from_fn(Frame::local(120, 80, 10.0)?, |_, _| 0.0);
/// let (from, to) = (GridPoint::new(10.0, 40.0), GridPoint::new(110.0, 40.0));
/// let corridor = Planner::new(&flat, Vehicle::land()).corridor(from, to, 10.0)?;
/// assert_eq!(corridor.best_cost().round(), 1000.0);
/// // On level ground it is nearly an ellipse, of about 35 hectares.
/// assert!((34e4..36e4).contains(&corridor.region().area_m2()));
/// # Ok::<(), switchback::Error>(())
/// ```
pub struct Corridor {
    legs: LegValidator,
    limits: SearchLimits,
    best_path: Route,
    best_cost: f64,
    within_percent: f64,
    /// By how many percent the cheapest route through each cell is more expensive than the best, beyond the corridor too.
    excess: Field<f32>,
}

impl std::fmt::Debug for Corridor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Corridor").finish_non_exhaustive()
    }
}

impl Planner {
    /// The ground on any raw path between two places that costs at most `within_percent` more than the best.
    ///
    /// It is for the vehicles that [`Planner::reach`] is for. Finding no path is [`Error::NoRoute`].
    pub fn corridor(
        &self,
        from: impl Into<Place>,
        to: impl Into<Place>,
        within_percent: f64,
    ) -> Result<Corridor> {
        if !(0.0..f64::INFINITY).contains(&within_percent) {
            let problem = format!("{within_percent}% is not allowed; give 0 or more");
            return Err(Error::setting(Setting::Within, problem));
        }
        let query = self.cost_query(f64::INFINITY, Direction::Forwards)?;
        let start = self.settle_origins(&query.grid, &[from.into()], Direction::Forwards)?[0];
        let goal = self.settle_origins(&query.grid, &[to.into()], Direction::Backwards)?[0];
        let overshoot = (1.0 + (within_percent + ROUNDING_PERCENT) / 100.0) as f32;
        let approach = LastLegs::to(&query.grid, Direction::Forwards, goal, Leaning::default());
        let outward = query.clone().up_to(start, &[approach], overshoot)?;
        let best = outward.join(goal).zip(outward.path(GridPoint::from(goal)));
        let Some(((_, best_cost), best_path)) = best else {
            return Err(no_route(&outward, goal)?);
        };
        if best_cost == 0.0 {
            let problem = "costs nothing to reach, so no route is a percentage dearer. Move it, or raise the cost factors";
            return Err(Error::setting(Setting::To, problem));
        }
        let inward = CostQuery {
            direction: Direction::Backwards,
            max_cost: (best_cost * overshoot).min(f32::MAX),
            ..query
        };
        let mut excess = excess_percent(outward, inward, goal, best_cost)?;
        clear_along(&mut excess, &best_path);
        Ok(Corridor {
            legs: self.legs()?,
            limits: self.settings.limits.clone(),
            best_path,
            best_cost: best_cost.into(),
            within_percent,
            excess,
        })
    }
}

/// The first search is let go before the second starts, so that the memory limit holds for both.
fn excess_percent(
    outward: Reach,
    inward: CostQuery,
    goal: Point2<f64>,
    best_cost: f32,
) -> Result<Field<f32>> {
    let window = outward.reached_window();
    let mut so_far = outward.fields_by_facing(window)?;
    let on_roads = Vec::from_iter(
        outward
            .costs
            .search
            .reached_roads()
            .map(|(node, cost, _)| (node, cost)),
    );
    drop(outward);
    let inward = inward.everywhere(vec![goal]).finish()?;
    let search = &inward.costs.search;
    let onward = inward.fields_by_facing(window)?;
    let mut through = so_far.remove(0);
    for index in 0..through.values.len() {
        let mut cost = through.values[index] + onward[0].values[index];
        if let ([second_so_far], [first_onward, second_onward]) = (&so_far[..], &onward[..]) {
            let first = through.cell(index);
            let [mut with_first, mut with_second] =
                [first_onward, second_onward].map(|it| it.values[index]);
            if with_first.min(with_second).is_finite()
                && search.edges().turned_round(first) != first
            {
                (with_first, with_second) = (with_second, with_first);
            }
            cost =
                (through.values[index] + with_first).min(second_so_far.values[index] + with_second);
        }
        through.values[index] = cost;
    }
    for (node, cost) in on_roads {
        let cell = search
            .place(Spot::Road(node))
            .coords
            .map(|cells| cells.round() as u32);
        if let Some((index, more)) = through.index(cell).zip(search.cost_to(Spot::Road(node))) {
            through.values[index] = through.values[index].min(cost + more);
        }
    }
    for value in &mut through.values {
        *value = (100.0 * (f64::from(*value) / f64::from(best_cost) - 1.0)).max(0.0) as f32;
    }
    Ok(through)
}

/// A long move passes over cells without stopping at their centres. Those under the best path are on it all the same,
/// and leaving them out would break a narrow corridor into dots.
fn clear_along(excess: &mut Field<f32>, path: &Route) {
    for [from, to] in path.in_cells().array_windows() {
        let leg = to.xy() - from.xy();
        let steps = leg.amax().ceil().max(1.0);
        for step in 0..=steps as u32 {
            let at = from.xy() + leg * (f64::from(step) / steps);
            if let Some(index) = excess.index(at.coords.map(|cells| cells.round() as u32)) {
                excess.values[index] = 0.0;
            }
        }
    }
}

/// The error for a search that ended without its goal, with the path that came nearest.
fn no_route(outward: &Reach, goal: Point2<f64>) -> Result<Error> {
    let costs = outward.field(outward.reached_window())?;
    let metric = outward.terrain().frame().metric(goal);
    let away_m = |at: &Point2<f64>| metric.length_m(goal - at);
    let reached = (0..costs.values.len()).filter(|&index| costs.values[index].is_finite());
    let places = reached.map(|index| centre(costs.cell(index)));
    let nearest = places.min_by(|a, b| away_m(a).total_cmp(&away_m(b)));
    let partial = nearest
        .and_then(|at| outward.path(GridPoint::from(at)))
        .unwrap_or_else(|| outward.route_through(outward.origins.clone()));
    let reason = "the goal cannot be reached from the start. `plan` says why".to_owned();
    Ok(Error::NoRoute(Box::new(NoRoute::new(
        crate::Cause::Exhausted,
        reason,
        partial,
    ))))
}

impl Corridor {
    /// The cost of the best raw path, in [`Corridor::unit`].
    pub fn best_cost(&self) -> f64 {
        self.best_cost
    }

    /// The best raw path.
    pub fn best_path(&self) -> &Route {
        &self.best_path
    }

    /// For each cell of the terrain's frame, row by row from the top left, by how many percent the cheapest route
    /// through it is more expensive than the best. It is NaN outside the corridor.
    pub fn excess_percent(&self) -> Result<Vec<f32>> {
        let frame = self.terrain().frame();
        let within = |excess| self.within(excess).unwrap_or(f32::NAN);
        self.excess.on_frame(frame, &self.limits, within)
    }

    /// The corridor as polygons.
    pub fn region(&self) -> Region {
        let excess = |cell| self.excess.get(cell) - self.greatest_excess();
        Region::trace(self.terrain().frame(), self.excess.window, excess)
    }

    /// What the costs measure.
    pub fn cost_kind(&self) -> CostKind {
        CostKind::of(&self.legs)
    }

    /// The unit of the costs: `m`, `s` or `J`, or nothing for a weighted or custom cost.
    pub fn unit(&self) -> &'static str {
        self.cost_kind().unit()
    }

    /// The vehicle's limits that raw paths do not keep: its turn radius and its least leg. If there are any, the
    /// costs are lower bounds, and the vehicle may have no room to turn on the way to a place that has a cost.
    pub fn ignored_limits(&self) -> Vec<Limit> {
        super::reach::ignored_limits(&self.legs.vehicle)
    }

    /// The vehicle's limits that its routes do not keep, in words.
    pub fn warnings(&self) -> Vec<Notice> {
        super::reach::warnings(&self.ignored_limits(), "corridor")
    }

    /// The terrain.
    pub fn terrain(&self) -> &Terrain {
        &self.legs.terrain
    }

    pub(crate) fn legs(&self) -> &LegValidator {
        &self.legs
    }

    pub(crate) fn within_percent(&self) -> f64 {
        self.within_percent
    }

    /// `None` outside the corridor.
    pub(crate) fn excess_of(&self, cell: Cell) -> Option<f32> {
        self.within(self.excess.get(cell))
    }

    /// The first and the last of its cells in each row.
    pub(crate) fn outline(&self) -> Vec<GridPoint> {
        let width = self.excess.window.width;
        let is_within = |&excess: &f32| self.within(excess).is_some();
        let mut outline = Vec::new();
        for (row, values) in self.excess.values.chunks_exact(width).enumerate() {
            let first = values.iter().position(is_within);
            let last = values.iter().rposition(is_within);
            for across in first.into_iter().chain(last) {
                outline.push(centre(self.excess.cell(row * width + across)).into());
            }
        }
        outline
    }

    fn greatest_excess(&self) -> f32 {
        ((self.within_percent + ROUNDING_PERCENT) as f32).min(f32::MAX)
    }

    fn within(&self, excess: f32) -> Option<f32> {
        (excess <= self.greatest_excess()).then_some(excess)
    }
}
