//! The pass that designs a road over the whole country.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::solver::{Findings, Solver, Status, Tracks};
use crate::design::{Design, Site, design};
use crate::planner::budget::Budget;
use crate::planner::query::Query;
use crate::search::{Engine, Job};

/// The work that one slice counts as.
const SLICE_WORK: u64 = 1_500;

pub(super) struct DesignSolver {
    job: Job<'static, Option<Design>>,
    /// Since the last slice.
    expanded: Arc<AtomicU64>,
}

impl DesignSolver {
    pub fn new(query: &Query) -> Option<Self> {
        let targets = query.targets.clone();
        let site = Site::new(query.legs(), targets.ends())?;
        Some(Self {
            expanded: site.expanded.clone(),
            job: Job::new(async move { design(&site, &targets).await }),
        })
    }
}

impl Solver for DesignSolver {
    fn run(&mut self, budget: &mut Budget) -> Status {
        let result = self.job.resume();
        budget.expanded += self.expanded.swap(0, Ordering::Relaxed);
        budget.work += SLICE_WORK;
        match result {
            None => Status::Running,
            Some(Some(design)) => Status::Designed(Box::new(design)),
            Some(None) => Status::GaveUp,
        }
    }

    /// Its states are circles, and not places that could be shown.
    fn engine(&self) -> Option<&dyn Engine> {
        None
    }

    fn nearest(&self) -> Tracks {
        Tracks::new()
    }

    fn findings(&self) -> Findings {
        Findings::default()
    }
}
