//! An explanation in words, which keep what is proved apart from what was only not found.

use std::fmt;

use super::explanation::Explanation;
use super::proof::{Barrier, Proof};
use super::surroundings::{Surroundings, TripPoint};
use super::trials::Finding;
use crate::planner::trip::HEADING_FLAGS;
use crate::vehicle::Limit;

/// A larger area is given in square kilometres.
const LARGEST_IN_M2: f64 = 100_000.0;
const M2_IN_A_KM2: f64 = 1e6;
/// A shorter distance would be shown as 0 m.
const LEAST_SHOWN_M: f64 = 0.5;

impl fmt::Display for TripPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start => f.write_str("the start"),
            Self::Via(index) => write!(f, "via point {}", index + 1),
            Self::Goal => f.write_str("the goal"),
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.verdict())?;
        let [from, to] = &self.sides;
        if let Some(shut_in) = self.shut_in() {
            writeln!(
                f,
                "With the moves searched, {} is shut in: {} can be reached from {}, and {} leads to {}.",
                shut_in.point(),
                from.ground_text(),
                from.point(),
                to.ground_text(),
                to.point()
            )?;
        }
        // A search from the goal says nothing of how near the start's could have come.
        if !self.failure.is_from_goal {
            writeln!(f, "{}", self.nearest_text())?;
        }
        if !self.partial().obstacles().sights.is_empty() {
            writeln!(
                f,
                "Wherever --stay-visible or --stay-hidden would be broken counts as an obstacle."
            )?;
        }
        if self.snap_m > 0.0 {
            writeln!(f, "No move within --snap {} gave a route.", self.snap_m)?;
        }
        if let Some(snap_m) = self.working_snap_m {
            writeln!(
                f,
                "A short move is enough: --snap {snap_m} was tried, and gives {} within the same limits.",
                self.wanted
            )?;
        }
        f.write_str(&self.advice())
    }
}

impl Explanation {
    fn nearest_text(&self) -> String {
        let (left_m, end) = (self.distance_left_m, self.sides[1].point());
        let mut text = format!("The nearest point reached is {left_m:.0} m from {end}");
        if self.start_moved_m >= LEAST_SHOWN_M {
            text += &format!(", with the start moved by {:.0} m", self.start_moved_m);
        }
        let may_be_nearer = !self.is_nearest_certain && left_m >= LEAST_SHOWN_M;
        text + if may_be_nearer {
            ". A nearer one may exist."
        } else {
            "."
        }
    }

    fn verdict(&self) -> String {
        match &self.proof {
            Some((Proof::OnObstacle { is_first }, [from, to])) => {
                let end = if *is_first { from } else { to };
                format!(
                    "proved impossible, as {end} is on an obstacle, or within the margin of one."
                )
            }
            Some((Proof::Parted(barriers), [from, to])) => {
                let names = barriers.iter().map(|barrier| barrier.name().to_owned());
                let names = listed(names, "or");
                format!("proved impossible, as every way from {from} to {to} meets {names}.")
            }
            None => {
                let reason = self.failure.reason().trim_end_matches('.');
                if self.failure.gave_up() {
                    format!("{reason}, so a route may well exist.")
                } else {
                    format!("{reason}. It is not proved that none exists.")
                }
            }
        }
    }

    fn advice(&self) -> String {
        match &self.finding {
            Finding::Limits(values) if self.was_cut_short => {
                let caveat = "A budget ended some trials, so a smaller change may also do.";
                format!("{} {caveat}", limits_advice(values, self.wanted))
            }
            Finding::Limits(values) => limits_advice(values, self.wanted),
            Finding::Headings { given_deg, working_deg } => headings_advice(*given_deg, *working_deg, self.wanted),
            Finding::Waypoints(count) => {
                let flag = "--max-waypoints";
                binding(&[flag.to_owned()], &format!("{flag} {count}"), self.wanted)
            }
            Finding::RouteOnly(change) => format!(
                "There is a bare route with {change}, but no mission was found with that. A mission also needs a \
                 take-off, a landing and room for how it is flown. Loosen more, or move a point."
            ),
            Finding::Several => "There is a route with every limit lifted, but not with any one, or the \
                 slope limits together. Loosen several, or move a point."
                .to_owned(),
            Finding::NotLimits(barriers) if barriers.is_empty() => {
                "None was found with every limit lifted either, so obstacles or missing data are in \
                 the way, not limits. Move a point."
                    .to_owned()
            }
            Finding::NotLimits(barriers) => {
                let fixes = ["Move a point"].into_iter().chain(barriers.iter().map(|barrier| barrier.fix()));
                let fixes = listed(fixes.map(str::to_owned), "or");
                format!("No change of a limit can help. {fixes}.")
            }
            Finding::OutOfBudget => "A budget ended the trials of looser limits before one gave a route. \
                 Try a coarser grid with --resolution, or nearer points."
                .to_owned(),
        }
    }
}

fn limits_advice(values: &[(Limit, f64)], wanted: &str) -> String {
    let flags: Vec<_> = values.iter().map(|(limit, _)| limit.flag()).collect();
    let tried = values
        .iter()
        .map(|(limit, value)| format!("{} {value}", limit.flag()));
    binding(&flags, &tried.collect::<Vec<_>>().join(" "), wanted)
}

fn headings_advice(
    given_deg: [Option<f64>; 2],
    working_deg: [Option<f64>; 2],
    wanted: &str,
) -> String {
    let mut flags = Vec::new();
    let mut tried = Vec::new();
    for (end, flag) in HEADING_FLAGS.into_iter().enumerate() {
        if working_deg[end] != given_deg[end] {
            flags.push(flag.to_owned());
            tried.push(match working_deg[end] {
                Some(heading_deg) => format!("{flag} {heading_deg}"),
                None => format!("leaving out {flag}"),
            });
        }
    }
    binding(&flags, &tried.join(" with "), wanted)
}

fn binding(flags: &[String], tried: &str, wanted: &str) -> String {
    let verb = if flags.len() == 1 {
        "binds"
    } else {
        "bind together"
    };
    let flags = listed(flags.iter().cloned(), "and");
    format!("{flags} {verb}: {tried} was tried, and gives {wanted}.")
}

impl Surroundings {
    pub(crate) fn area_text(&self) -> String {
        let area_m2 = self.area_m2();
        let over = if self.is_whole() { "" } else { "over " };
        if area_m2 < LARGEST_IN_M2 {
            format!("{over}{area_m2:.0} m²")
        } else {
            format!("{over}{:.2} km²", area_m2 / M2_IN_A_KM2)
        }
    }

    fn ground_text(&self) -> String {
        if self.area_m2() > 0.0 {
            format!("{} of ground", self.area_text())
        } else {
            "no ground".to_owned()
        }
    }
}

impl Barrier {
    /// For one that no limit is the cause of.
    fn fix(self) -> &'static str {
        match self {
            Self::Void => "give --void-height (0 for the sea)",
            _ => "change what --avoid or --cost blocks",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Steep => "ground too steep at any heading",
            Self::High => "ground too high for the ceiling",
            Self::Blocked => "blocked cells",
            Self::Void => "missing data",
        }
    }
}

/// `a, b or c`.
fn listed(items: impl Iterator<Item = String>, word: &str) -> String {
    let mut items: Vec<_> = items.collect();
    let last = items.pop().unwrap_or_else(|| "the DEM's edge".to_owned());
    if items.is_empty() {
        last
    } else {
        format!("{} {word} {last}", items.join(", "))
    }
}
