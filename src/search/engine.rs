//! The interface by which every kind of search is run, bounded and watched.

use nalgebra::Point2;

use super::astar::{AStar, Problem};
use crate::terrain::GridPoint;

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
}

/// Which of a search's nodes are wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nodes {
    /// Those that wait to be expanded.
    Open,
    /// Those too that have been expanded.
    Reached,
}

/// A search in progress. However its work is cut into calls, it ends the same.
pub(crate) trait Engine {
    /// Expands up to `count` nodes, and returns whether the search is over.
    fn run(&mut self, count: u64) -> bool;

    /// Expands one node, unless the search is over.
    fn step(&mut self) -> Option<Expansion>;

    fn expanded(&self) -> u64;

    /// The memory that it takes.
    fn bytes(&self) -> usize;

    fn nodes(&self, which: Nodes) -> Box<dyn Iterator<Item = Expansion> + '_>;
}

/// A problem whose states each have a place on the map.
pub(crate) trait Located: Problem {
    fn place(state: &Self::State) -> Point2<f64>;
}

impl<P: Located> Engine for AStar<P> {
    fn run(&mut self, count: u64) -> bool {
        AStar::run(self, count)
    }

    fn step(&mut self) -> Option<Expansion> {
        let label = self.expand_next()?;
        Some(expansion(self, label))
    }

    fn expanded(&self) -> u64 {
        AStar::expanded(self)
    }

    fn bytes(&self) -> usize {
        AStar::bytes(self)
    }

    fn nodes(&self, which: Nodes) -> Box<dyn Iterator<Item = Expansion> + '_> {
        let is_wanted = move |&label: &u32| which == Nodes::Reached || self.label(label).is_open;
        let labels = (0..self.label_count()).filter(is_wanted);
        Box::new(labels.map(|label| expansion(self, label)))
    }
}

fn expansion<P: Located>(search: &AStar<P>, index: u32) -> Expansion {
    let label = search.label(index);
    let parent = search.parent_of(label);
    Expansion {
        at: P::place(&label.state).into(),
        parent: parent.map(|parent| P::place(&parent.state).into()),
        g: label.cost,
        h: search.problem().estimate(&label.state),
    }
}
