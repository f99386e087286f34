//! A change of settings that was tried, and works.

use std::fmt;

use super::explanation::Explanation;
use super::trials::Finding;
use crate::error::Result;
use crate::planner::trip::HEADING_FLAGS;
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

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags: Vec<_> = match self {
            Self::Snap { within_m } => vec![format!("--snap {within_m}")],
            Self::MaxWaypoints(count) => vec![format!("--max-waypoints {count}")],
            Self::Limits(values) => values
                .iter()
                .map(|(limit, value)| format!("{} {value}", limit.flag()))
                .collect(),
            Self::Headings(headings_deg) => {
                let given = HEADING_FLAGS.into_iter().zip(headings_deg);
                given
                    .filter_map(|(flag, &degrees)| Some(format!("{flag} {}", degrees?)))
                    .collect()
            }
        };
        f.write_str(&if flags.is_empty() {
            "free headings".to_owned()
        } else {
            flags.join(" ")
        })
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
                None => self.finding = Finding::RouteOnly(remedy.to_string()),
            }
        }
        Ok(self)
    }
}
