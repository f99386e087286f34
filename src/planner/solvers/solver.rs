//! What the driver asks of a pass, and what it gets back.

use nalgebra::{Point2, Point3};

use crate::design::Design;
use crate::planner::budget::Budget;
use crate::search::Engine;
use crate::smooth::ArcTrack;

/// A ground track for each stage of a trip, each starting where the one before ends.
pub(in crate::planner) type Tracks = Vec<Vec<Point2<f64>>>;

pub(in crate::planner) trait Solver: Send + Sync {
    /// Does some of its work. However that is cut into calls, it ends the same.
    fn run(&mut self, budget: &mut Budget) -> Status;

    /// The search that is at work, or was last.
    fn engine(&self) -> Option<&dyn Engine>;

    /// The tracks from the start to the place reached that is nearest to the goal.
    fn nearest(&self) -> Tracks;

    fn findings(&self) -> Findings;
}

pub(in crate::planner) enum Status {
    Running,
    Found(Box<Candidate>),
    Designed(Box<Design>),
    /// It has tried all that its moves reach.
    Exhausted,
    /// It reached its limit of expansions before it had tried everything.
    GaveUp,
}

/// What a pass has learned besides a route.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::planner) struct Findings {
    /// Whether a move was closed, so that a finer pass might find a gap.
    pub met_obstacle: bool,
    /// No route costs much less than this.
    pub least_cost: f64,
    /// About what the trip would cost with no arcs and no long legs.
    pub pivoting_cost: Option<f64>,
    /// Where it got stuck.
    pub stuck_at: Option<Point2<f64>>,
}

/// A path to a goal. It may yet turn out to have no valid altitudes, or no room for its turns.
pub(in crate::planner) struct Candidate {
    pub tracks: Tracks,
    /// The index of the goal that it ends at.
    pub goal: usize,
    /// Its points, if the search chose their altitudes.
    pub points: Option<Vec<Vec<Point3<f64>>>>,
    pub turns: Turns,
}

/// How a candidate turns, which says how it is finished.
pub(in crate::planner) enum Turns {
    /// On the spot, and anywhere. Under open sky it may lack run, which circuits will add.
    Loose,
    /// On the spot, with the run that its heights need.
    Lattice,
    /// On the spot, partly along roads.
    OnRoads,
    /// On the spot, between legs of at least the least length.
    LongLegs,
    /// By arcs. The same track as circles, unless rounding has lost it, and the length of the
    /// pieces that its profile bends between.
    Arcs {
        bends: Option<ArcTrack>,
        piece_m: f64,
    },
}

impl Candidate {
    /// From ground tracks alone.
    pub fn loose(tracks: Tracks, goal: usize) -> Self {
        Self {
            tracks,
            goal,
            points: None,
            turns: Turns::Loose,
        }
    }
}
