//! The ground that is joined to one end of a stage, by a search of the grid with no goal.

use std::sync::Arc;

use nalgebra::Point2;

use super::cells::Squares;
use crate::error::{Error, Result};
use crate::grid::{Cell, Direction, Grid, GridQuery, cell_of, centre};
use crate::planner::{SearchLimits, Stop, Stopped, TripPoint};
use crate::search::{Engine, Weight};
use crate::terrain::GridPoint;

/// The ground reached from an end is followed no further than this...
const MOST_EXPANSIONS: u64 = 1_500_000;
/// ...or than this, where the grid joins the ends and so cannot be what parts them.
const MOST_EXPANSIONS_IF_JOINED: u64 = 100_000;
/// Limits are looked at after this many expansions.
const SLICE: u64 = 4096;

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
    /// The ground that a search in this direction reaches from `stops`. `are_joined` says whether
    /// the grid has a way between the stage's ends.
    pub(super) fn of(
        grid: &Arc<Grid>,
        direction: Direction,
        (point, stops): (TripPoint, &[Stop]),
        are_joined: bool,
        limits: &SearchLimits,
    ) -> Result<Self> {
        let places: Vec<Point2<f64>> = stops.iter().map(|stop| stop.point.xy()).collect();
        let mut query = GridQuery::new(grid, direction, &places, &[], Weight::EXACT);
        let most = if are_joined {
            MOST_EXPANSIONS_IF_JOINED
        } else {
            MOST_EXPANSIONS
        };
        let mut is_whole = false;
        while !is_whole && query.expanded() < most {
            is_whole = query.run(SLICE);
            match limits.reached(0, || query.bytes() + grid.bytes()) {
                Some(Stopped::Cancelled) => return Err(Error::Stopped(Stopped::Cancelled)),
                Some(_) => break,
                None => {}
            }
        }
        let mut surroundings = Self {
            point,
            places: places.into_iter().map(GridPoint::from).collect(),
            cells: Squares::default(),
            bounds: None,
            area_m2: 0.0,
            is_whole,
        };
        let frame = grid.legs(direction).terrain.frame();
        for visit in query.search.reached() {
            let at = centre(visit.cell);
            if !surroundings.contains(at.into()) {
                surroundings.add(cell_of(visit.cell), frame.metric(at).cell_m().powi(2));
            }
        }
        Ok(surroundings)
    }

    fn add(&mut self, cell: Cell, area_m2: f64) {
        let at = centre(cell);
        let [low, high] = self.bounds.unwrap_or([at; 2]);
        self.cells.insert(cell.map(i64::from).into());
        self.bounds = Some([low.inf(&at), high.sup(&at)]);
        self.area_m2 += area_m2;
    }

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
