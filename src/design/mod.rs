//! Designs a road to be built: its line and its profile together.
//!
//! | Step | What it does | Where |
//! | --- | --- | --- |
//! | Corridors | Searches a lattice over the whole country for the best line, and again for the best that keeps away from it | `corridors`, `lattice` |
//! | Refinement | Searches ever closer clouds of circles round the best line so far | `refinement`, `cloud` |
//! | Grading | Solves the profile of a line exactly | `grading`, `vertical`, `section_table` |
//!
//! The first two share one search (`search`), which carries a dynamic programme over heights (`levels`).

mod circle;
mod cloud;
mod corridors;
mod grading;
mod lattice;
mod levels;
mod line;
mod refinement;
mod search;
mod section_table;
mod site;
mod vertical;

use std::sync::Arc;

pub(crate) use corridors::design;
use nalgebra::Point3;
pub(crate) use refinement::{fit_profile, redesign};
pub(crate) use site::Site;

use crate::route::Pvi;

/// A band that is deeper than this gets twice the levels.
const USUAL_BAND_M: f64 = 4.0;

/// A line with its profile.
#[derive(Clone)]
pub(crate) struct Graded {
    /// In cells.
    pub points: Vec<Point3<f64>>,
    pub pvis: Arc<[Pvi]>,
}

/// A road that keeps every limit.
pub(crate) struct Design {
    pub road: Graded,
    /// The first such road on the way to it, which costs no less.
    pub first: Vec<Point3<f64>>,
    /// The index of the goal that it ends at.
    pub goal: usize,
    /// In the units of the searches.
    pub cost: f64,
    /// By what fraction the best road in another corridor costs more, if one was found.
    pub next_best_fraction: Option<f64>,
}
