//! What is found out about a trip with no route, and the order in which it is looked for.

use nalgebra::Point3;

use super::nearest::{NearestSearch, are_soon_joined};
use super::proof::{Barrier, Proof, prove};
use super::surroundings::Surroundings;
use super::trials::{Finding, Trials};
use crate::error::Result;
use crate::grid::{Direction, Grid, centre};
use crate::planner::{
    Attempt, Cause, Itinerary, NoRoute, Planner, Stop, Trip, TripPoint, moved_starts,
};
use crate::route::Route;
use crate::search::Job;
use crate::vehicle::Limit;

/// What [`Planner::explain`] found out. It displays as a few sentences, one a line.
#[derive(Debug, Clone)]
pub struct Explanation {
    pub(super) failure: NoRoute,
    /// The proof that there is no route, with the two ends of the stage that it is about.
    pub(super) proof: Option<(Proof, [TripPoint; 2])>,
    pub(super) sides: [Surroundings; 2],
    pub(super) shut_in: Option<usize>,
    pub(super) distance_left_m: f64,
    pub(super) is_nearest_certain: bool,
    /// How far from the start the path to the nearest point begins, which snapping allows.
    pub(super) start_moved_m: f64,
    /// The planner's own distance for snapping, and one that gives a route.
    pub(super) snap_m: f64,
    pub(super) working_snap_m: Option<f64>,
    pub(super) finding: Finding,
    pub(super) was_cut_short: bool,
    /// What the remedies give, in words: "a route" or "a mission".
    pub(super) wanted: &'static str,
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
    /// With [`Planner::snap_m`], the way there may begin at any place to which the start may be moved.
    pub fn nearest(&self) -> Point3<f64> {
        self.failure.nearest()
    }

    /// Whether the planner's moves are known to reach no nearer point. They are not if the search for it was stopped,
    /// if there are roads, if the goal is a line or an area, or if pitch or turns are what stop the trip.
    pub fn is_nearest_certain(&self) -> bool {
        self.is_nearest_certain
    }

    /// How far that point is from the end of the stage, seen from above.
    pub fn distance_left_m(&self) -> f64 {
        self.distance_left_m
    }

    /// A distance for [`Planner::snap_m`] that gave a route, with every other setting as it was.
    pub fn working_snap_m(&self) -> Option<f64> {
        self.working_snap_m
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

    /// Headings at the start and at the goal that gave a route, if the trip's own are what binds.
    /// One that is `None` there was left free.
    pub fn working_headings_deg(&self) -> Option<[Option<f64>; 2]> {
        match self.finding {
            Finding::Headings { working_deg, .. } => Some(working_deg),
            _ => None,
        }
    }

    /// Whether a budget ended any trial, so that a smaller change might also do.
    pub fn was_cut_short(&self) -> bool {
        self.was_cut_short
    }

    /// The most exact cause that is known.
    pub fn cause(&self) -> Cause {
        let is_slope = |&(limit, _): &(Limit, f64)| limit.is_angle();
        match (
            &self.proof,
            self.failure.cause(),
            self.shut_in(),
            self.working_limits(),
        ) {
            (Some((Proof::OnObstacle { is_first }, ends)), ..) => {
                Cause::Blocked(ends[usize::from(!is_first)])
            }
            (Some((Proof::Parted(barriers), _)), ..) if barriers.contains(&Barrier::Steep) => {
                Cause::TooSteep
            }
            (Some((Proof::Parted(barriers), _)), ..) if barriers.contains(&Barrier::High) => {
                Cause::TooHigh
            }
            (None, cause, ..) if cause != Cause::Exhausted => cause,
            (_, _, Some(side), _) => Cause::WalledIn(side.point()),
            (Some(_), ..) => Cause::CutOff,
            (.., [(Limit::Ceiling, _)]) => Cause::TooHigh,
            (.., limits @ [_, ..]) if limits.iter().all(is_slope) => Cause::TooSteep,
            _ => Cause::Exhausted,
        }
    }

    /// The failure, with all of this as its reason.
    pub fn to_no_route(&self) -> NoRoute {
        NoRoute {
            cause: self.cause(),
            reason: self.message(),
            proved: self.proved(),
            ..self.failure.clone()
        }
    }

    pub(crate) fn partial(&self) -> &Route {
        self.failure.partial()
    }
}

impl Planner {
    /// Explains why this planner found no route for the trip. It plans again many times, with up to three
    /// times the work of the search that failed, or about a second's if that is more.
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
        let grid = self.grid()?.preferred().clone();
        let legs = grid.legs(Direction::Forwards);
        let limits = &self.settings.limits;
        let asked_start = trip.start();
        let mut attempt = Attempt::first(self, legs, trip)?;
        if attempt.may_snap() && attempt.trip.settle(legs).is_err() {
            // The search began at the places that it was snapped to.
            let snapping = Job::new(attempt.clone().snapped(self.settings.snap_m));
            let snapped = snapping.finish_unless(|| limits.cancel.is_cancelled());
            attempt = snapped.flatten().unwrap_or(attempt);
        }
        // A proof is about the places searched, and says nothing of others that would do as well.
        let may_prove = !self.may_change_places_of(trip);
        let trip = &attempt.trip;
        let itinerary = trip.settle(legs)?;
        let search = NearestSearch {
            grid: &grid,
            itinerary: &itinerary,
            limits,
        };
        let mut nearest = search.measured(failure.partial.in_cells().to_vec());
        let mut stage = itinerary.stage_count() - 1;
        if !failure.is_from_goal() {
            let moved_starts = moved_starts(legs, asked_start, self.settings.snap_m);
            nearest = search.best(nearest, &moved_starts)?;
            stage = nearest.stage;
        }
        let mut proof = None;
        for later in (stage..itinerary.stage_count()).filter(|_| may_prove) {
            let (from, to) = itinerary.ends_of(later);
            if let Some(found) = prove(legs, from, to, &limits.cancel)? {
                proof = Some((found, names_of(&itinerary, later)));
                break;
            }
        }

        let (from, to) = itinerary.ends_of(stage);
        let [first, last] = names_of(&itinerary, stage);
        let are_joined = proof.is_none() && are_soon_joined(&grid, from, to);
        let sides = [
            Surroundings::of(
                &grid,
                Direction::Forwards,
                (first, &[from]),
                are_joined,
                limits,
            )?,
            Surroundings::of(&grid, Direction::Backwards, (last, to), are_joined, limits)?,
        ];
        let frame = legs.terrain.frame();
        let end = nearest.path[nearest.path.len() - 1].xy();
        let distances_m = to.iter().map(|stop| frame.run_m(end, stop.point.xy()));
        let start = frame.locate(asked_start.location())?;
        let start_moved_m = frame.run_m(start.into(), nearest.path[0].xy());

        let mut trials = Trials::new(self, trip, stage, failure);
        let working_snap_m = trials.working_snap_m(&attempt)?;
        let finding = trials.run()?;
        // A tile that could not be read looks like missing data, which would make a false proof.
        legs.health()?;
        Ok(Explanation {
            failure: NoRoute {
                partial: Route::new(legs, nearest.path),
                ..failure.clone()
            },
            // A line or an area is aimed at only by some of its points.
            is_nearest_certain: nearest.is_certain && !attempt.has_destinations(),
            start_moved_m,
            proof,
            shut_in: shut_in_side(&grid, &sides, from, to).filter(|_| !are_joined),
            sides,
            distance_left_m: distances_m.fold(f64::INFINITY, f64::min),
            snap_m: self.settings.snap_m,
            working_snap_m,
            finding,
            was_cut_short: trials.was_cut_short(),
            wanted: "a route",
        })
    }
}

/// The index of the side that is cut off from the other, or of the smaller if both are.
fn shut_in_side(grid: &Grid, sides: &[Surroundings; 2], from: Stop, to: &[Stop]) -> Option<usize> {
    let edges = grid.edges(Direction::Forwards);
    let holds = |side: &Surroundings, stop: &Stop, is_leaving: bool| {
        let joins = edges.joins(stop.point.xy(), is_leaving);
        joins
            .into_iter()
            .any(|(cell, _)| side.contains(centre(cell).into()))
    };
    if to.iter().any(|goal| holds(&sides[0], goal, false)) || holds(&sides[1], &from, true) {
        return None;
    }
    let closed = (0..sides.len()).filter(|&side| sides[side].is_whole());
    closed.min_by(|&a, &b| sides[a].area_m2().total_cmp(&sides[b].area_m2()))
}

/// Where a stage starts, and where it ends.
fn names_of(itinerary: &Itinerary, stage: usize) -> [TripPoint; 2] {
    let first = stage
        .checked_sub(1)
        .map_or(TripPoint::Start, TripPoint::Via);
    let is_last = stage + 1 == itinerary.stage_count();
    [
        first,
        if is_last {
            TripPoint::Goal
        } else {
            TripPoint::Via(stage)
        },
    ]
}
