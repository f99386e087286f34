//! The search, run again slowly enough to watch.

use std::time::{Duration, Instant};

use nalgebra::Point2;
use switchback::{Expansion, GridPoint, Planner, Result, Search, Trip};

use super::job::paint_node;
use crate::viewer::skin::{OPEN, SEARCHED, Skin, texel};
use crate::viewer::stage::Stage;

/// A frame spends no longer than this on the search.
const MOST_TIME_A_FRAME: Duration = Duration::from_millis(25);
const RUN_SECONDS: f64 = 10.0;

pub(super) struct Replay {
    search: Search,
    planner: Planner,
    pub closed: Vec<Expansion>,
    pub open: Vec<Expansion>,
    closed_skin: Skin,
    pub is_running: bool,
    pub is_over: bool,
    pub nodes_per_second: f64,
    /// The part of a node that the frames so far have earned.
    credit: f64,
}

impl Replay {
    /// `nodes` is about how many the search will expand.
    pub fn new(planner: &Planner, trip: &Trip, stage: &Stage, nodes: u64) -> Result<Self> {
        let search = planner.search(trip)?;
        Ok(Self {
            open: search.open().collect(),
            search,
            planner: planner.clone(),
            closed: Vec::new(),
            closed_skin: Skin::clear(stage),
            is_running: false,
            is_over: false,
            nodes_per_second: (nodes as f64 / RUN_SECONDS).max(4.0),
            credit: 0.0,
        })
    }

    /// Runs for so many seconds if it is running, and says whether anything changed.
    pub fn tick(&mut self, seconds: f64) -> bool {
        self.credit += if self.is_running {
            seconds * self.nodes_per_second
        } else {
            0.0
        };
        let count = self.credit as u64;
        self.credit = self.credit.fract();
        if count > 0 {
            self.advance(count);
        }
        count > 0
    }

    pub fn advance(&mut self, count: u64) {
        let began = Instant::now();
        for _ in
            (0..count).take_while(|done| done % 256 != 255 || began.elapsed() < MOST_TIME_A_FRAME)
        {
            let Some(node) = self.search.step() else {
                (self.is_over, self.is_running) = (true, false);
                break;
            };
            paint_node(
                &mut self.closed_skin,
                &node,
                &self.planner,
                texel(SEARCHED, 170),
            );
            self.closed.push(node);
        }
        self.open = self.search.open().collect();
    }

    pub fn skin(&self) -> Skin {
        let mut skin = self.closed_skin.clone();
        self.open
            .iter()
            .for_each(|node| paint_node(&mut skin, node, &self.planner, texel(OPEN, 245)));
        skin
    }

    /// The node at a place, and whether it is open.
    pub fn node_at(&self, at: GridPoint) -> Option<(Expansion, bool)> {
        let apart = |a: GridPoint, b: GridPoint| (Point2::from(a) - Point2::from(b)).amax();
        // The latest state of a node comes first, and wins a tie.
        let nodes = self
            .open
            .iter()
            .map(|node| (*node, true))
            .chain(self.closed.iter().rev().map(|node| (*node, false)));
        let nearest = nodes.min_by(|a, b| apart(a.0.at, at).total_cmp(&apart(b.0.at, at)))?;
        let flown = nearest
            .0
            .parent
            .filter(|_| self.planner.vehicle().has_own_heights());
        (apart(nearest.0.at, at) <= flown.map_or(1.0, |parent| apart(parent, nearest.0.at)) / 2.0)
            .then_some(nearest)
    }
}
