//! A change of settings that was tried, and works.

use std::fmt;

use super::explanation::Explanation;
use super::trials::Finding;
use crate::error::Result;
use crate::message::{Message, Setting};
use crate::planner::HEADINGS;
use crate::vehicle::Limit;

/// A change that gives a route, or a mission if one was asked for, with every other setting as it was.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Remedy {
    /// Let the planner move the trip's places. See [`Planner::snap_m`](crate::Planner::snap_m).
    Snap {
        /// How far they may be moved.
        within_m: f64,
    },
    /// Give these limits these values, all together.
    Limits(Vec<(Limit, f64)>),
    /// Use these headings at the start and at the goal. `None` leaves one free.
    Headings([Option<f64>; 2]),
    /// Allow this many waypoints.
    MaxWaypoints(usize),
}

impl Remedy {
    /// Each setting that it changes, with its new value. A heading that is left free has none.
    pub fn changes(&self) -> Vec<(Setting, Option<f64>)> {
        match self {
            Self::Snap { within_m } => vec![(Setting::Snap, Some(*within_m))],
            Self::MaxWaypoints(count) => vec![(Setting::MaxWaypoints, Some(*count as f64))],
            Self::Limits(values) => Vec::from_iter(
                values
                    .iter()
                    .map(|&(limit, value)| (limit.setting(), Some(value))),
            ),
            Self::Headings(headings_deg) => HEADINGS.into_iter().zip(*headings_deg).collect(),
        }
    }

    /// Its settings with their values.
    pub fn message(&self) -> Message {
        let changes = self.changes().into_iter();
        let given: Vec<_> = changes
            .filter_map(|(setting, value)| Some(setting.at(value?)))
            .collect();
        match given[..] {
            [] => "free headings".into(),
            _ => Message::join(given, " "),
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message().plain())
    }
}

impl Explanation {
    /// Each change that was tried, and works.
    pub fn remedies(&self) -> Vec<Remedy> {
        let snap = self
            .working_snap_m
            .map(|within_m| Remedy::Snap { within_m });
        let other = match self.finding {
            Finding::Limits(ref values) => Some(Remedy::Limits(values.clone())),
            Finding::Headings { working_deg, .. } => Some(Remedy::Headings(working_deg)),
            Finding::Waypoints(count) => Some(Remedy::MaxWaypoints(count)),
            _ => None,
        };
        snap.into_iter().chain(other).collect()
    }

    /// The same for a mission. `confirm` turns each remedy into one of its kind that gives a mission, if it can.
    pub(crate) fn for_a_mission(
        mut self,
        confirm: impl Fn(&Remedy) -> Result<Option<Remedy>>,
    ) -> Result<Self> {
        self.wanted = "a mission";
        for remedy in self.remedies() {
            match confirm(&remedy)? {
                Some(Remedy::Snap { within_m }) => self.working_snap_m = Some(within_m),
                Some(Remedy::Limits(values)) => self.finding = Finding::Limits(values),
                Some(Remedy::MaxWaypoints(count)) => self.finding = Finding::Waypoints(count),
                Some(Remedy::Headings(_)) => {}
                None if matches!(remedy, Remedy::Snap { .. }) => self.working_snap_m = None,
                None => self.finding = Finding::RouteOnly(remedy.message()),
            }
        }
        Ok(self)
    }
}
