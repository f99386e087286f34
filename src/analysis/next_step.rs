//! The next step towards the goal of a [`Reach`], which then serves any number of travellers as a flow field does.

use nalgebra::{Point2, Vector2};

use super::reach::Reach;
use crate::error::{Error, Result};
use crate::grid::{Cell, Spot, cells_round};
use crate::message::{Setting, message};
use crate::planner::Place;
use crate::terrain::GridPoint;

/// A traveller that is this near a node is at it. Hosts often keep places in single precision.
const AT_CELLS: f64 = 2e-4;
/// One whose heading passes this near a node is on its way there.
const AHEAD_CELLS: f64 = 2e-3;

/// A straight leg that keeps the vehicle's limits, from [`Reach::next_step`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct NextStep {
    /// Where it ends, which is within 8 cells unless it follows a road.
    pub to: GridPoint,
    /// Its heading in degrees clockwise from north. Give that to the next call.
    pub heading_deg: f64,
    /// The cost from its end to the goal.
    pub cost_left: f64,
    /// Whether it ends at the goal. For a traveller that is there already, it has no length.
    pub is_last: bool,
}

impl Reach {
    /// The next leg from any place towards the goal, for a traveller that faces `heading_deg`. Both the leg and the turn
    /// onto it keep the vehicle's limits. `None` if the goal cannot be reached from there.
    ///
    /// Move along it as far as you like, up to its end, and ask again with its heading. The reach must be one *to* a goal,
    /// and the vehicle must be able to turn on the spot.
    ///
    /// ```
    /// use switchback::{Frame, GridPoint, Planner, Terrain, Vehicle};
    ///
    /// let flat = Terrain::from_fn(Frame::local(40, 30, 10.0)?, |_, _| 0.0);
    /// let goal = GridPoint::new(35.0, 5.0);
    /// let reach = Planner::new(&flat, Vehicle::tank()).reach_to(goal, f64::INFINITY)?;
    /// let (mut at, mut heading_deg) = (GridPoint::new(3.2, 21.7), 0.0);
    /// while let Some(step) = reach.next_step(at, heading_deg)?.filter(|_| at != goal) {
    ///     (at, heading_deg) = (step.to, step.heading_deg);
    /// }
    /// assert_eq!(at, goal);
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn next_step(&self, place: impl Into<Place>, heading_deg: f64) -> Result<Option<NextStep>> {
        self.allow_steps(heading_deg)?;
        let Some(at) = self.locate(place.into()) else {
            return Ok(None);
        };
        let (search, frame) = (&self.costs.search, self.terrain().frame());
        if let Some(&goal) = search.origins().iter().find(|&&goal| is_at(at, goal)) {
            return Ok(Some(NextStep {
                to: goal.into(),
                heading_deg,
                cost_left: 0.0,
                is_last: true,
            }));
        }
        let (east, north) = heading_deg.to_radians().sin_cos();
        let facing = Point2::from(frame.moved(at.into(), Vector2::new(east, north))) - at;
        let Some(spot) = self.next_spot(at, facing)? else {
            return Ok(None);
        };
        let to = search.place(spot);
        let course = frame.offset_m(at.into(), to.into());
        let cost_left = search.cost_to(spot).filter(|&cost| cost <= self.max_cost);
        Ok(cost_left.map(|cost| NextStep {
            to: to.into(),
            heading_deg: course.x.atan2(course.y).to_degrees().rem_euclid(360.0),
            cost_left: cost.into(),
            is_last: search.origins().contains(&to),
        }))
    }

    fn allow_steps(&self, heading_deg: f64) -> Result<()> {
        if !self.is_inward() {
            let problem = message!(
                "gives a reach that leads away from it. For steps, find the reach {} a goal",
                Setting::To
            );
            return Err(Error::setting(Setting::From, problem));
        }
        if self.legs().needs_shaping() {
            let problem = "is not kept by the steps of a reach. Plan a route for each vehicle";
            return Err(Error::setting(self.ignored_limits()[0].setting(), problem));
        }
        if !heading_deg.is_finite() {
            let problem =
                format!("{heading_deg} is not a heading; give degrees clockwise from north");
            return Err(Error::setting(Setting::FromHeading, problem));
        }
        Ok(())
    }

    /// `facing` is a vector in cells.
    fn next_spot(&self, at: Point2<f64>, facing: Vector2<f64>) -> Result<Option<Spot>> {
        let (search, legs) = (&self.costs.search, self.legs());
        let edges = search.edges();
        let nearest = at.map(f64::round);
        let at = if is_at(at, nearest) { nearest } else { at };
        let here = legs.on_ground(at);
        let is_on_a_road = legs.on_road.is_some() && legs.surface_parts(here, here)[0].is_on_road();
        let may_turn = |to: Point2<f64>| is_on_a_road || legs.may_pivot(at, [facing, to - at]);
        if let Some(cell) = edges.siting.cell_at(at) {
            for (node, _) in self.cheapest_first::<2>([cell], |_| 0.0) {
                match self.beyond(Spot::Node(node), at)? {
                    Some(parent) if may_turn(search.place(parent)) => return Ok(Some(parent)),
                    _ => {}
                }
            }
            // It faces the wrong way for the cheapest paths, or is on a road over closed ground.
            return match search.cheapest_way_to(at, |it| !is_at(it, at) && may_turn(it)) {
                Some((spot, _)) => Ok(Some(spot)),
                None => Ok(self.by_any_leg(at, may_turn)),
            };
        }
        if legs.on_road.is_none() {
            let run_cost =
                legs.typical_cost_per_m() * legs.terrain.frame().middle_metric().cell_m();
            let corners = self.cheapest_first::<8>(cells_round(edges, at), |place| {
                run_cost * (place - at).norm()
            });
            let is_joined = |node: Cell| self.is_joined(at, node) && may_turn(edges.place(node));
            let dearest = corners.clone().map(|(_, cost)| cost).reduce(f32::max);
            if let Some(spot) =
                self.straight_ahead(at, facing, dearest.unwrap_or(f32::INFINITY), may_turn)
            {
                return Ok(Some(spot));
            }
            if let Some((node, _)) = corners.clone().find(|&(node, _)| is_joined(node)) {
                return Ok(Some(Spot::Node(node)));
            }
        }
        match search.cheapest_way_to(at, |it| is_at(it, at) || may_turn(it)) {
            Some((spot, _)) => self.beyond(spot, at),
            None => Ok(None),
        }
    }

    /// The reached nodes of some cells, with their costs and what `more` adds for their places, the cheapest first.
    fn cheapest_first<const MOST: usize>(
        &self,
        cells: impl IntoIterator<Item = Cell>,
        more: impl Fn(Point2<f64>) -> f64,
    ) -> impl Iterator<Item = (Cell, f32)> + Clone {
        let (flood, edges) = (&self.costs.search.flood, self.costs.search.edges());
        let mut nodes = [(Cell::zeros(), f32::INFINITY); MOST];
        for (slot, node) in nodes
            .iter_mut()
            .zip(cells.into_iter().flat_map(|cell| edges.nodes_of(cell)))
        {
            *slot = (
                node,
                flood
                    .cost_to(node)
                    .map_or(f32::INFINITY, |cost| cost + more(edges.place(node)) as f32),
            );
        }
        nodes.sort_by(|a, b| a.1.total_cmp(&b.1));
        nodes.into_iter().take_while(|(_, cost)| cost.is_finite())
    }

    /// Whether one leg leads from a place to a node, and arrives with that node's facing.
    fn is_joined(&self, at: Point2<f64>, node: Cell) -> bool {
        let joined = self
            .costs
            .search
            .edges()
            .join(at, crate::grid::cell_of(node), false);
        joined.is_some_and(|(it, _)| it == node)
    }

    /// The goal or the node that a traveller is on its way to, if that costs no more than `most_cost`. Keeping to it saves
    /// a search, and stops the traveller from being led back to where a long move began.
    fn straight_ahead(
        &self,
        at: Point2<f64>,
        facing: Vector2<f64>,
        most_cost: f32,
        may_turn: impl Fn(Point2<f64>) -> bool,
    ) -> Option<Spot> {
        let search = &self.costs.search;
        let (edges, ahead) = (search.edges(), facing.normalize());
        let reach = f64::from(edges.moves.reach());
        let is_ahead = |place: Point2<f64>| {
            let step = place - at;
            step.amax() <= reach
                && step.dot(&ahead) > 0.0
                && step.perp(&ahead).abs() <= AHEAD_CELLS
                && may_turn(place)
        };
        let leads_to =
            |&goal: &Point2<f64>| is_ahead(goal) && self.legs().track_cost(at, goal).is_some();
        if let Some(origin) = search.origins().iter().position(leads_to) {
            return Some(Spot::Origin(origin));
        }
        // Along the axis that it heads most nearly along, each whole number is one chance to meet a node.
        let axis = ahead.iamax();
        let to_first = if ahead[axis] > 0.0 {
            at[axis].floor() + 1.0 - at[axis]
        } else {
            at[axis] - at[axis].ceil() + 1.0
        };
        let passed = (0..edges.moves.reach())
            .map(|count| at + ahead * ((to_first + f64::from(count)) / ahead[axis].abs()));
        let mut places = passed
            .map(|place| place.map(f64::round))
            .filter(|place| place.coords.min() >= 0.0 && is_ahead(*place));
        places.find_map(|place| {
            let (node, _) = edges.join(at, place.coords.map(|cells| cells as u32), false)?;
            (search.flood.cost_to(node)? <= most_cost).then_some(Spot::Node(node))
        })
    }

    /// From a node, the cheapest of the other nodes in reach that one leg leads to and that the traveller may turn to.
    fn by_any_leg(&self, at: Point2<f64>, may_turn: impl Fn(Point2<f64>) -> bool) -> Option<Spot> {
        let search = &self.costs.search;
        let edges = search.edges();
        let [columns, rows] = edges.within_reach(at);
        let cells = rows.flat_map(|row| columns.clone().map(move |column| Cell::new(column, row)));
        let is_reached = |cell: &Cell| {
            edges
                .nodes_of(*cell)
                .any(|node| search.flood.cost_to(node).is_some())
        };
        let ways = cells.filter(|cell| {
            is_reached(cell) && edges.place(*cell) != at && may_turn(edges.place(*cell))
        });
        let wholes = ways.filter_map(|cell| {
            let (node, cost) = edges.join(at, cell, false)?;
            Some((node, cost + search.flood.cost_to(node)?))
        });
        wholes
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(node, _)| Spot::Node(node))
    }

    /// The first spot on the way from this one to the goal that is not at the traveller's own place.
    fn beyond(&self, mut spot: Spot, at: Point2<f64>) -> Result<Option<Spot>> {
        /// A node of the grid and the ends of a few roads may share a place.
        const MOST_AT_ONE_PLACE: usize = 16;
        let search = &self.costs.search;
        for _ in 0..MOST_AT_ONE_PLACE {
            if !is_at(search.place(spot), at) {
                return Ok(Some(spot));
            }
            let Some(parent) = search.parent_of(spot) else {
                break;
            };
            if matches!([spot, parent], [Spot::Node(_), Spot::Node(_)])
                && search.cost_to(parent) >= search.cost_to(spot)
            {
                let problem = "is 0 here, so no step comes nearer to the goal than another. Give the ground a small cost";
                return Err(Error::setting(Setting::Cost, problem));
            }
            spot = parent;
        }
        Ok(None)
    }
}

fn is_at(one: Point2<f64>, other: Point2<f64>) -> bool {
    (one - other).amax() <= AT_CELLS
}
