//! The cheapest order of a trip's via points, by the costs of planned routes.
//!
//! With few sites, every pair is planned. With more, the costs come from a matrix if a flood can make one. If not, each
//! site's nearest neighbours are planned, and the other costs are guessed from distance. Whichever guesses the best order
//! leans on are then planned too, until it leans on none.

use nalgebra::Point2;

use super::tour::{self, MOST_SOLVED_EXACTLY};
use crate::error::{Error, Result};
use crate::message::Setting;
use crate::planner::{Place, Planner, Trip};
use crate::vehicle::Limit;

const MOST_SITES: usize = 1000;
const NEIGHBOURS: usize = 8;
const MOST_ROUNDS: usize = 10;
/// Stands for a pair with no route, as so many times the dearest route.
const NO_ROUTE_FACTOR: f64 = 1e4;

impl Planner {
    /// The indices of a trip's via points in the order that costs least. It is the best order for up to 12 of them.
    ///
    /// The costs are those of planned routes, but for a turn radius and a least leg. If no order joins all of the
    /// places, it is the order that was given.
    ///
    /// ```
    /// use switchback::{Frame, MapPoint, Planner, Terrain, Trip, Vehicle};
    ///
    /// let flat = Terrain::from_fn(Frame::local(60, 60, 10.0)?, |_, _| 0.0);
    /// let at = |x| MapPoint::new(x, 300.0);
    /// let trip = Trip::new(at(50.0), at(550.0)).via(at(400.0)).via(at(200.0));
    /// assert_eq!(Planner::new(&flat, Vehicle::land()).best_order(&trip)?, [1, 0]);
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn best_order(&self, trip: &Trip) -> Result<Vec<usize>> {
        let count = trip.vias().len();
        if count > MOST_SITES {
            let problem =
                format!("orders up to {MOST_SITES} sites, and {count} were given. Split them");
            return Err(Error::setting(Setting::AnyOrder, problem));
        }
        if !self.may_change_places_of(trip) {
            // A bad place is named by its number in the order that was given.
            self.search(trip)?;
        }
        let vehicle = self.vehicle().clone().without_battery();
        let vehicle = [
            Limit::TurnRadius,
            Limit::MinLeg,
            Limit::MaxCurveGrade,
            Limit::VerticalRadius,
            Limit::MaxEndGrade,
        ]
        .into_iter()
        .fold(vehicle, |it, limit| it.without(limit));
        let mut stops = Stops::new(self.trying(vehicle).max_waypoints(usize::MAX), trip);
        let given = Vec::from_iter(0..count + 2);
        let (mut path, mut best) = (given.clone(), (f64::INFINITY, given));
        if count > MOST_SOLVED_EXACTLY && !self.vehicle().flies() {
            stops.flood()?;
        }
        stops.plan(stops.first_pairs())?;
        for _ in 0..MOST_ROUNDS {
            path = tour::cheapest(&stops.costs(), path);
            let had_guesses = stops.plan(path.array_windows().copied().collect())?;
            let cost: f64 = path
                .array_windows()
                .filter_map(|&[from, to]| stops.known[from][to])
                .sum();
            if cost < best.0 {
                best = (cost, path.clone());
            }
            if !had_guesses {
                break;
            }
        }
        Ok(best.1[1..=count].iter().map(|stop| stop - 1).collect())
    }

    /// The cost of each trip's route, in order. It is infinite where there is none.
    pub(super) fn costs_of(&self, trips: impl Iterator<Item = Trip>) -> Result<Vec<f64>> {
        let cost = |trip: Trip| match self.plan_trip(&trip) {
            Err(Error::NoRoute(_)) => Ok(f64::INFINITY),
            plan => Ok(plan?.route().cost()),
        };
        self.threads().map(trips, cost).into_iter().collect()
    }
}

/// The start, the sites and the end.
struct Stops<'a> {
    planner: Planner,
    trip: &'a Trip,
    /// All but the end, which may be several places.
    places: Vec<Place>,
    distances_m: Vec<Vec<f64>>,
    known: Vec<Vec<Option<f64>>>,
}

impl<'a> Stops<'a> {
    fn new(planner: Planner, trip: &'a Trip) -> Self {
        let grid = planner.terrain().frame();
        let places = Vec::from_iter(
            [trip.start()]
                .into_iter()
                .chain(trip.vias().iter().copied()),
        );
        let cells = Vec::from_iter(
            places
                .iter()
                .chain(trip.goals().first())
                .map(|it| grid.position(it.location())),
        );
        let count = places.len() + 1;
        let distance_m = |from: usize, to: usize| {
            let at = |stop: usize| -> Option<Point2<f64>> { *cells.get(stop)? };
            at(from)
                .zip(at(to))
                .map_or(0.0, |(from, to)| grid.run_m(from, to))
        };
        let distances_m = (0..count)
            .map(|from| (0..count).map(|to| distance_m(from, to)).collect())
            .collect();
        Self {
            trip,
            places,
            distances_m,
            known: vec![vec![None; count]; count],
            planner,
        }
    }

    /// Fills in all but the costs to the end. Whatever a matrix refuses, such as roads, is left to be planned.
    fn flood(&mut self) -> Result<()> {
        let matrix = match self
            .planner
            .matrix(&self.places, &self.places, f64::INFINITY)
        {
            // The pairs of a vehicle or a place that it refuses are planned one by one.
            Err(Error::Setting { .. }) => return Ok(()),
            matrix => matrix?,
        };
        for (from, row) in self.known.iter_mut().enumerate().take(self.places.len()) {
            for (to, known) in row.iter_mut().enumerate().take(self.places.len()) {
                *known = Some(matrix.cost(from, to).unwrap_or(f64::INFINITY));
            }
        }
        Ok(())
    }

    fn first_pairs(&self) -> Vec<[usize; 2]> {
        let end = self.places.len();
        let most = if end - 1 <= MOST_SOLVED_EXACTLY {
            end
        } else {
            NEIGHBOURS
        };
        let mut pairs = Vec::new();
        for from in 0..=end {
            let mut others = Vec::from_iter((0..=end).filter(|&to| to != from));
            others
                .sort_by(|&a, &b| self.distances_m[from][a].total_cmp(&self.distances_m[from][b]));
            pairs.extend(
                others
                    .into_iter()
                    .take(most)
                    .flat_map(|to| [[from, to], [to, from]]),
            );
        }
        pairs.retain(|&[from, to]| from != end && to != 0 && [from, to] != [0, end]);
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// Plans those that are not known yet, and says whether there were any.
    fn plan(&mut self, mut pairs: Vec<[usize; 2]>) -> Result<bool> {
        pairs.retain(|&[from, to]| self.known[from][to].is_none());
        let trip = |&[from, to]: &[usize; 2]| match self.places.get(to) {
            Some(&to) => Trip::new(self.places[from], to),
            None => self
                .trip
                .clone()
                .with_vias([])
                .on_headings_deg([None; 2])
                .starting_at(self.places[from]),
        };
        let costs = self.planner.costs_of(pairs.iter().map(trip))?;
        for (&[from, to], cost) in pairs.iter().zip(costs) {
            self.known[from][to] = Some(cost);
        }
        Ok(!pairs.is_empty())
    }

    /// A cost that is not known is guessed at the mean of those that are, for each metre.
    fn costs(&self) -> Vec<Vec<f64>> {
        let pairs = || {
            self.known
                .iter()
                .flatten()
                .zip(self.distances_m.iter().flatten())
        };
        let routed = pairs().filter_map(|(cost, &distance_m)| {
            Some((cost.filter(|it| it.is_finite())?, distance_m))
        });
        let (sum, sum_m, dearest) = routed.fold(
            (0.0, 0.0, 1.0_f64),
            |(sum, sum_m, dearest), (cost, distance_m)| {
                (sum + cost, sum_m + distance_m, dearest.max(cost))
            },
        );
        let per_m = if sum_m > 0.0 { sum / sum_m } else { 1.0 };
        let cost = |(known, distance_m): (&Option<f64>, &f64)| {
            known
                .unwrap_or(per_m * distance_m)
                .min(NO_ROUTE_FACTOR * dearest)
        };
        let row = |(known, distances_m): (&Vec<_>, &Vec<_>)| {
            known.iter().zip(distances_m).map(cost).collect()
        };
        self.known.iter().zip(&self.distances_m).map(row).collect()
    }
}
