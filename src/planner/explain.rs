//! Why a trip has no route: what is shut in, what is proved, and what would give one.

use nalgebra::{Point2, Point3};

use super::engine::{GridQuery, centre};
use super::explain_cells::Squares;
use super::explain_proof::{Proof, prove};
use super::explain_trials::{Finding, Trials};
use super::trip::{Itinerary, Stop};
use super::{NoRoute, Planner, Shared, Stopped, Trip};
use crate::search::Weight;
use crate::{Error, GridPoint, Limit, Result};

/// The ground reached from an end is followed no further than this.
const MOST_EXPANSIONS: u64 = 1_500_000;

/// One of the places of a trip.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TripPoint {
    /// Where it starts.
    Start,
    /// The via point of this index, from 0.
    Via(usize),
    /// Where it ends: all of its goals, if it has several.
    Goal,
}

/// The ground that the planner's moves join to one end of the stage that failed.
///
/// For a flight or a built road it is the ground whose tracks are open at some height, whatever the pitch needed.
#[derive(Debug, Clone)]
pub struct Surroundings {
    point: TripPoint,
    pub(crate) places: Vec<GridPoint>,
    cells: Squares,
    /// Opposite corners of the cells, if there are any.
    pub(crate) bounds: Option<[Point2<f64>; 2]>,
    area_m2: f64,
    is_whole: bool,
}

impl Surroundings {
    /// The end that it is joined to.
    pub fn point(&self) -> TripPoint {
        self.point
    }

    /// The area of its cells, seen from above.
    pub fn area_m2(&self) -> f64 {
        self.area_m2
    }

    /// Whether it was followed to its limits. If not, there is more.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Whether it holds the cell at this place.
    pub fn contains(&self, at: GridPoint) -> bool {
        self.cells
            .contains([at.column.round() as i64, at.row.round() as i64])
    }
}

/// What [`Planner::explain`] found out. It displays as a few sentences, one a line.
#[derive(Debug, Clone)]
pub struct Explanation {
    pub(super) failure: NoRoute,
    /// With the ends of the stage that it is about.
    pub(super) proof: Option<(Proof, [TripPoint; 2])>,
    pub(super) sides: [Surroundings; 2],
    pub(super) shut_in: Option<usize>,
    pub(super) distance_left_m: f64,
    pub(super) finding: Finding,
    pub(super) was_cut_short: bool,
}

impl Explanation {
    /// Whether no route can exist, with any moves. If not, none was found.
    pub fn proved(&self) -> bool {
        self.proof.is_some()
    }

    /// The end that is cut off from the other. If both are, the one with less ground.
    pub fn shut_in(&self) -> Option<&Surroundings> {
        self.shut_in.map(|side| &self.sides[side])
    }

    /// The ground that can be reached from the first place of the stage that failed, and that which leads to its last.
    pub fn surroundings(&self) -> &[Surroundings; 2] {
        &self.sides
    }

    /// The point reached that is nearest to the end of that stage, in the DEM's coordinates and metres.
    pub fn nearest(&self) -> Point3<f64> {
        self.failure.nearest()
    }

    /// How far that point is from the end of the stage, seen from above.
    pub fn distance_left_m(&self) -> f64 {
        self.distance_left_m
    }

    /// Values of limits that together gave a route, with every other setting as it was. Empty if none were found.
    pub fn working_limits(&self) -> &[(Limit, f64)] {
        if let Finding::Limits(values) = &self.finding {
            values
        } else {
            &[]
        }
    }

    /// A cap on waypoints that gave a route, if the cap is what binds.
    pub fn working_max_waypoints(&self) -> Option<usize> {
        if let Finding::Waypoints(count) = self.finding {
            Some(count)
        } else {
            None
        }
    }

    /// Whether a budget ended any trial, so that a smaller change might also do.
    pub fn was_cut_short(&self) -> bool {
        self.was_cut_short
    }

    /// The failure, with all of this as its reason.
    pub fn to_no_route(&self) -> NoRoute {
        NoRoute {
            reason: self.to_string(),
            proved: self.proved(),
            ..self.failure.clone()
        }
    }

    pub(crate) fn partial(&self) -> &crate::Route {
        self.failure.partial()
    }
}

impl Planner {
    /// Explains why this planner found no route for the trip. It plans again many times, within a fixed budget.
    ///
    /// ```
    /// use switchback::{Error, Frame, GridPoint, Limit, Planner, Terrain, Trip, Vehicle};
    ///
    /// let ramp = Terrain::from_fn(Frame::local(20, 9, 10.0)?, |column, _| 5.0 * column as f32);
    /// let planner = Planner::new(&ramp, Vehicle::land().with(Limit::MaxSlope, 20.0));
    /// let trip = Trip::new(GridPoint::new(2.0, 4.0), GridPoint::new(17.0, 4.0));
    /// let Err(Error::NoRoute(failure)) = planner.plan_trip(&trip) else { unreachable!() };
    /// let why = planner.explain(&trip, &failure)?;
    /// assert!(why.proved());
    /// assert_eq!(why.working_limits(), [(Limit::MaxSlope, 27.0)]);
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn explain(&self, trip: &Trip, failure: &NoRoute) -> Result<Explanation> {
        let shared = self.shared()?;
        let (rules, itinerary) = (&shared.rules, trip.settle(&shared.rules)?);
        let (path, stages) = (failure.partial.in_cells(), itinerary.targets.len());
        let stage = itinerary.stage_after(path);
        let mut proof = None;
        for later in stage..stages {
            let (from, to) = itinerary.ends_of(later);
            if let Some(found) = prove(rules, from, to, &self.cancel)? {
                proof = Some((found, itinerary.names_of(later)));
                break;
            }
        }
        let ((from, to), [first, last]) = (itinerary.ends_of(stage), itinerary.names_of(stage));
        let sides = [
            self.surroundings(&shared, first, &[from], false)?,
            self.surroundings(&shared, last, to, true)?,
        ];
        let reaches = |side: usize, stops: &[Stop]| {
            let mut joins = stops
                .iter()
                .flat_map(|stop| shared.edges.joins(stop.point.xy(), side == 1));
            joins.any(|(cell, _)| sides[side].contains(centre(cell).into()))
        };
        let are_joined = reaches(0, to) || reaches(1, &[from]);
        let closed = (0..2).filter(|&side| sides[side].is_whole && !are_joined);
        let shut_in = closed.min_by(|&a, &b| sides[a].area_m2.total_cmp(&sides[b].area_m2));
        let nearest = path.last().map_or(from.point.xy(), |point| point.xy());
        let distances_m = to
            .iter()
            .map(|stop| self.terrain.frame().run_m(nearest, stop.point.xy()));
        let distance_left_m = distances_m.fold(f64::INFINITY, f64::min);
        let mut trials = Trials::new(self, trip, stage);
        let (finding, was_cut_short) = (trials.run()?, trials.was_cut_short());
        // A tile that could not be read looks like missing data, which would make a false proof.
        rules.health()?;
        Ok(Explanation {
            failure: failure.clone(),
            proof,
            sides,
            shut_in,
            distance_left_m,
            finding,
            was_cut_short,
        })
    }

    fn surroundings(
        &self,
        shared: &Shared,
        point: TripPoint,
        stops: &[Stop],
        backwards: bool,
    ) -> Result<Surroundings> {
        let edges = if backwards {
            &shared.backward_edges
        } else {
            &shared.edges
        };
        let mut query = GridQuery::new(shared, edges, stops[0].point.xy(), &[], Weight::EXACT);
        for (cell, cost) in stops[1..]
            .iter()
            .flat_map(|stop| edges.joins(stop.point.xy(), true))
        {
            query.search.add_start(cell, cost);
        }
        let is_whole = loop {
            let (is_over, expanded) = (query.search.run(4096), query.search.expanded());
            match self.must_stop(&shared.rules, 0, query.search.bytes()) {
                Some(Stopped::Cancelled) => return Err(Error::Stopped(Stopped::Cancelled)),
                why if is_over || why.is_some() || expanded >= MOST_EXPANSIONS => break is_over,
                _ => {}
            }
        };
        let (mut cells, mut bounds, mut area_m2) = (Squares::default(), None, 0.0);
        for at in query.search.reached().map(|visit| centre(visit.cell)) {
            cells.insert([at.x as i64, at.y as i64]);
            let [low, high]: [Point2<f64>; 2] = bounds.unwrap_or([at; 2]);
            bounds = Some([low.inf(&at), high.sup(&at)]);
            let metric = self.terrain.frame().metric(at);
            area_m2 += metric
                .metres([1.0, 0.0].into())
                .perp(&metric.metres([0.0, 1.0].into()))
                .abs();
        }
        query.recycle(shared);
        let places = stops.iter().map(|stop| stop.point.xy().into()).collect();
        Ok(Surroundings {
            point,
            places,
            cells,
            bounds,
            area_m2,
            is_whole,
        })
    }
}

impl Itinerary {
    /// Where a stage starts, and where it may end.
    pub(super) fn ends_of(&self, stage: usize) -> (Stop, &[Stop]) {
        (
            stage
                .checked_sub(1)
                .map_or(self.start, |before| self.targets[before][0]),
            &self.targets[stage],
        )
    }

    fn names_of(&self, stage: usize) -> [TripPoint; 2] {
        let last = if stage + 1 == self.targets.len() {
            TripPoint::Goal
        } else {
            TripPoint::Via(stage)
        };
        [
            stage
                .checked_sub(1)
                .map_or(TripPoint::Start, TripPoint::Via),
            last,
        ]
    }

    /// The stage in which a partial path ends.
    fn stage_after(&self, path: &[Point3<f64>]) -> usize {
        let mut stage = 0;
        for point in path {
            while stage + 1 < self.targets.len()
                && (self.targets[stage][0].point.xy() - point.xy()).norm() < 1e-6
            {
                stage += 1;
            }
        }
        stage
    }
}
