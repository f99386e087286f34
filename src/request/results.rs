//! The parts of an [`Outcome`](crate::Outcome) that are plain data.

use std::path::PathBuf;
use std::time::Duration;

use crate::error::Result;
use crate::io::output::Staged;
use crate::{
    CostMatrix, GridPoint, LatLon, MapPoint, Plan, Reach, Served, Snap, Statistics, Terrain,
};

/// A reach, with the sites that it is from or to.
#[non_exhaustive]
#[derive(Debug)]
pub struct SiteReach {
    /// The costs.
    pub reach: Reach,
    /// The name of each site.
    pub names: Vec<String>,
    /// Each site that was moved, by its index.
    pub snaps: Vec<(usize, Snap)>,
    /// The totals, if the request has something to count.
    pub served: Option<Served>,
    /// How long the search took.
    pub search_time: Duration,
}

/// A matrix of costs, with the names of its rows and columns.
#[non_exhaustive]
#[derive(Debug)]
pub struct CostTable {
    /// The costs.
    pub matrix: CostMatrix,
    /// The name of each start.
    pub starts: Vec<String>,
    /// The name of each goal.
    pub goals: Vec<String>,
}

impl CostTable {
    /// The costs from each start, with NaN where there is no route.
    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.matrix.costs().chunks_exact(self.goals.len())
    }

    /// The header and then each row, with every name and cost put into words.
    pub(super) fn fields(
        &self,
        corner: String,
        name: impl Fn(&str) -> String,
        cost: impl Fn(f64) -> String,
    ) -> Vec<Vec<String>> {
        let mut header = vec![corner];
        header.extend(self.goals.iter().map(|goal| name(goal)));
        let mut lines = vec![header];
        for (start, costs) in self.starts.iter().zip(self.rows()) {
            let mut line = vec![name(start)];
            line.extend(costs.iter().copied().map(&cost));
            lines.push(line);
        }
        lines
    }
}

/// A DEM, and what it holds.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DemInfo {
    /// The DEM.
    pub terrain: Terrain,
    /// The range of its heights, and how much of it has no data.
    pub statistics: Statistics,
    /// The places that were asked about.
    pub spots: Vec<Spot>,
}

/// The ground at one place.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// Where it is in the DEM's cells.
    pub cell: GridPoint,
    /// Where it is in the DEM's coordinates.
    pub map: MapPoint,
    /// Where it is in WGS84, if the DEM has a known CRS.
    pub lat_lon: Option<LatLon>,
    /// The height of the ground, unless there is no data.
    pub height_m: Option<f64>,
    /// Its slope in the steepest direction.
    pub slope_deg: Option<f64>,
}

/// An output that was written.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// Its path, or its name if it went to memory.
    pub name: PathBuf,
    /// Its content, if it went to memory.
    pub bytes: Option<Vec<u8>>,
}

/// Moves every file into place. They are all complete by now, so a failure to make one has left none.
pub(super) fn keep_all(staged: Vec<Staged>) -> Result<Vec<Written>> {
    let written = Staged::keep_all(staged)?.into_iter();
    Ok(written
        .map(|(name, bytes)| Written { name, bytes })
        .collect())
}

/// What became of one row of a batch's table.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Row {
    /// Its `id`, or its number from 1.
    pub id: String,
    /// Its plan, or why it has none.
    pub plan: Result<Plan>,
}

/// How the rows of a batch ended.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Tally {
    /// How many have a route.
    pub routed: u64,
    /// How many have none.
    pub no_route: u64,
    /// How many were stopped by a budget.
    pub stopped: u64,
    /// How many were bad input.
    pub bad: u64,
    /// They are written row by row, and so are done before there is an outcome.
    pub(super) files: Vec<Written>,
}
