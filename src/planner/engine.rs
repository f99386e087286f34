//! One face on the searches that can find a stage's ground track.

use std::sync::Arc;

use nalgebra::{Point2, Point3};

pub(super) use super::grid_query::{FloodQuery, GridQuery};
use crate::GridPoint;
use crate::flight::{End, Guided, Interval, Lattice, Node, OpenSky, Tacking};
use crate::grid::{Cell, Visit};
use crate::search::{AStar, Labelled, Problem, Weight};
use crate::vehicle::Rules;

/// A node of a search, as it is expanded or as it waits to be.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Expansion {
    /// Its place.
    pub at: GridPoint,
    /// The place that it was reached from, unless it is a start.
    pub parent: Option<GridPoint>,
    /// The cost from the start.
    pub g: f64,
    /// The estimate of the cost that is left, before any weight.
    pub h: f64,
}

impl Expansion {
    /// `g + h`.
    pub fn f(&self) -> f64 {
        self.g + self.h
    }

    fn of_cell(visit: Visit) -> Self {
        Self {
            at: centre(visit.cell).into(),
            parent: visit.parent.map(|cell| centre(cell).into()),
            g: visit.g.into(),
            h: visit.h.into(),
        }
    }

    fn of_label<P: Located>(problem: &P, label: &Labelled<P::State>) -> Self {
        let (at, parent) = (
            P::place(label.state).into(),
            label.parent.map(|parent| P::place(parent).into()),
        );
        Self {
            at,
            parent,
            g: label.cost,
            h: problem.estimate(label.state),
        }
    }
}

trait Located: Problem {
    fn place(state: &Self::State) -> Point2<f64>;
}

impl Located for OpenSky {
    fn place(state: &Self::State) -> Point2<f64> {
        state.at
    }
}

impl Located for Guided<Tacking> {
    fn place(state: &Self::State) -> Point2<f64> {
        state.pose.at
    }
}

/// A stage's ground track.
#[derive(Debug, Clone)]
pub(super) struct Found {
    pub places: Vec<Point2<f64>>,
    pub goal: usize,
    /// The altitudes at which it can end.
    pub reach_m: Interval,
}

pub(super) enum Engine {
    Grid(Box<GridQuery>),
    Flood(Box<FloodQuery>),
    OpenSky(AStar<OpenSky>),
    Band(AStar<Guided<Tacking>>),
}

impl Engine {
    pub fn open_sky(
        rules: &Arc<Rules>,
        start: Point3<f64>,
        lattice: Lattice,
        weight: Weight,
    ) -> Self {
        let (problem, first) = OpenSky::new(rules.clone(), lattice, start.xy(), start.z);
        Self::OpenSky(AStar::approximate(problem, [first], weight))
    }

    pub fn band(rules: &Arc<Rules>, start: End, lattice: Lattice, weight: Weight) -> Self {
        let about_face_m = 1.5 * lattice.stride * rules.terrain.frame().metric(start.at).cell_m();
        let problem = Guided::new(
            rules.clone(),
            Tacking {
                lattice,
                about_face_m,
            },
            &start,
        );
        let first = problem.start(Node::start(start.at), start.altitudes_m);
        Self::Band(AStar::approximate(problem, [first], weight))
    }

    /// Expands up to `count` nodes, and says whether the search is over.
    pub fn run(&mut self, count: u64) -> bool {
        match self {
            Self::Grid(query) => query.search.run(count),
            Self::Flood(query) => query.run(count),
            Self::OpenSky(search) => search.run(count),
            Self::Band(search) => search.run(count),
        }
    }

    pub fn step(&mut self) -> Option<Expansion> {
        fn step<P: Located>(search: &mut AStar<P>) -> Option<Expansion> {
            search
                .step()
                .map(|index| Expansion::of_label(search.problem(), &search.labelled(index)))
        }
        match self {
            Self::Grid(query) => query.search.step().map(Expansion::of_cell),
            Self::Flood(_) => None,
            Self::OpenSky(search) => step(search),
            Self::Band(search) => step(search),
        }
    }

    pub fn expanded(&self) -> u64 {
        match self {
            Self::Grid(query) => query.search.expanded(),
            Self::Flood(query) => query.expanded(),
            Self::OpenSky(search) => search.expanded(),
            Self::Band(search) => search.expanded(),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Grid(query) => query.search.bytes(),
            Self::Flood(query) => query.flood.bytes(),
            Self::OpenSky(search) => search.bytes(),
            Self::Band(search) => search.bytes(),
        }
    }

    /// The nodes that have been reached, or only those that are still open.
    pub fn nodes(&self, open_only: bool) -> Box<dyn Iterator<Item = Expansion> + '_> {
        fn labels<P: Located>(
            search: &AStar<P>,
            open_only: bool,
        ) -> Box<dyn Iterator<Item = Expansion> + '_> {
            let wanted = search
                .reached()
                .filter(move |(_, is_open)| *is_open || !open_only);
            Box::new(wanted.map(|(label, _)| Expansion::of_label(search.problem(), &label)))
        }
        match self {
            Self::Grid(query) if open_only => Box::new(query.search.open().map(Expansion::of_cell)),
            Self::Grid(query) => Box::new(query.search.reached().map(Expansion::of_cell)),
            Self::Flood(query) => Box::new(query.flood.reached().filter(move |_| !open_only).map(
                |(cell, g)| {
                    Expansion::of_cell(Visit {
                        cell,
                        parent: None,
                        g,
                        h: 0.0,
                    })
                },
            )),
            Self::OpenSky(search) => labels(search, open_only),
            Self::Band(search) => labels(search, open_only),
        }
    }

    pub fn found(&self, goals: &[End]) -> Option<Found> {
        let ((mut places, goal), reach_m) = match self {
            Self::Grid(query) => (query.found()?, None),
            Self::Flood(query) => (query.found()?, None),
            Self::OpenSky(search) => {
                let (flights, _) = search.solution()?;
                (
                    (
                        flights.iter().map(|flight| flight.at).collect(),
                        flights.last()?.goal?,
                    ),
                    None,
                )
            }
            Self::Band(search) => {
                let (states, _) = search.solution()?;
                let last = states.last()?;
                (
                    (search.problem().places(&states), last.pose.goal?),
                    Some(last.reach_m),
                )
            }
        };
        places.dedup();
        places.resize(places.len().max(2), goals[goal].at);
        let [low_m, high_m] = goals[goal].altitudes_m;
        Some(Found {
            places,
            goal,
            reach_m: reach_m
                .filter(|_| low_m < high_m)
                .unwrap_or([low_m, high_m]),
        })
    }

    /// The track to the place reached that is nearest to a goal. Its heights are the least that it may have.
    pub fn nearest(&self, rules: &Rules, goals: &[End]) -> Vec<Point2<f64>> {
        let metric = rules.terrain.frame().metric(goals[0].at);
        let away = |at: Point2<f64>| {
            goals
                .iter()
                .map(|goal| metric.metres(goal.at - at).norm_squared())
                .fold(f64::MAX, f64::min)
        };
        match self {
            Self::Grid(query) => {
                let cells = query
                    .search
                    .reached()
                    .map(|visit| (visit.cell, away(centre(visit.cell))));
                let nearest = cells
                    .min_by(|a, b| a.1.total_cmp(&b.1))
                    .filter(|(_, left)| *left < away(query.start));
                nearest.map_or_else(|| vec![query.start], |(cell, _)| query.places_to(cell))
            }
            Self::Flood(query) => {
                let cells = query
                    .flood
                    .reached()
                    .map(|(cell, _)| (away(centre(cell)), cell.y, cell.x));
                let nearest =
                    cells.min_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
                nearest.map_or_else(Vec::new, |(_, row, column)| {
                    query.places_to(Cell::new(column, row))
                })
            }
            Self::OpenSky(search) => search
                .path_to_nearest(|flight| away(flight.at))
                .iter()
                .map(|flight| flight.at)
                .collect(),
            Self::Band(search) => search
                .problem()
                .places(&search.path_to_nearest(|state| away(state.pose.at))),
        }
    }
}

pub(super) fn centre(cell: Cell) -> Point2<f64> {
    cell.cast().into()
}
