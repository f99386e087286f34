//! An explanation in words, which keep what is proved apart from what was only not found.

use std::fmt;

use super::explanation::Explanation;
use super::proof::{Barrier, Proof};
use super::remedy::Remedy;
use super::surroundings::Surroundings;
use super::trials::Finding;
use crate::message::{Message, Setting, message};
use crate::planner::HEADINGS;
use crate::vehicle::Limit;

/// A larger area is given in square kilometres.
const LARGEST_IN_M2: f64 = 100_000.0;
const M2_IN_A_KM2: f64 = 1e6;
/// A shorter distance would be shown as 0 m.
const LEAST_SHOWN_M: f64 = 0.5;

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message().plain())
    }
}

impl Explanation {
    /// All that was found out, with a line for each finding.
    pub fn message(&self) -> Message {
        let mut lines = vec![self.verdict()];
        let [from, to] = &self.sides;
        if let Some(shut_in) = self.shut_in() {
            let (place, start, end) = (shut_in.point(), from.point(), to.point());
            lines.push(message!(
                "With the moves searched, {place} is shut in: {} can be reached from {start}, and {} leads to {end}.",
                from.ground_text(),
                to.ground_text(),
            ));
        }
        // A search from the goal says nothing of how near the start's could have come.
        if !self.failure.is_from_goal() {
            lines.push(self.nearest_text().into());
        }
        if !self.partial().obstacles().sights.is_empty() {
            lines.push(message!(
                "Wherever {} or {} would be broken counts as an obstacle.",
                Setting::StayVisible,
                Setting::StayHidden
            ));
        }
        if self.snap_m > 0.0 {
            lines.push(message!(
                "No move within {} gave a route.",
                Setting::Snap.at(self.snap_m)
            ));
        }
        if let Some(snap_m) = self.working_snap_m {
            lines.push(message!(
                "A short move is enough: {} was tried, and gives {} within the same limits.",
                Setting::Snap.at(snap_m),
                self.wanted
            ));
        }
        lines.push(self.advice());
        Message::join(lines, "\n")
    }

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

    fn verdict(&self) -> Message {
        match &self.proof {
            Some((Proof::OnObstacle { is_first }, [from, to])) => {
                let end = if *is_first { from } else { to };
                message!(
                    "proved impossible, as {end} is on an obstacle, or within the margin of one."
                )
            }
            Some((Proof::Parted(barriers), [from, to])) => {
                let names = barriers.iter().map(|barrier| barrier.name().into());
                let names = listed(names, "or");
                message!(
                    "proved impossible, as every way from {from} to {to} meets {}.",
                    names
                )
            }
            None => {
                let reason = self.failure.reason();
                if self.failure.gave_up() {
                    message!("{}, so a route may well exist.", reason)
                } else {
                    message!("{}. It is not proved that none exists.", reason)
                }
            }
        }
    }

    fn advice(&self) -> Message {
        match &self.finding {
            Finding::Limits(values) if self.was_cut_short => {
                let caveat = "A budget ended some trials, so a smaller change may also do.";
                message!("{} {caveat}", limits_advice(values, self.wanted))
            }
            Finding::Limits(values) => limits_advice(values, self.wanted),
            Finding::Headings { given_deg, working_deg } => headings_advice(*given_deg, *working_deg, self.wanted),
            Finding::Waypoints(count) => {
binding(&[Setting::MaxWaypoints], Setting::MaxWaypoints.at(count).into(), self.wanted)
            }
            Finding::RouteOnly(change) => message!(
                "There is a bare route with {}, but no mission was found with that. A mission also needs a \
                 take-off, a landing and room for how it is flown. Loosen more, or move a point.", change
            ),
            Finding::Several => "There is a route with every limit lifted, but not with any one, or the \
                 slope limits together. Loosen several, or move a point."
                .into(),
            Finding::NotLimits(barriers) if barriers.is_empty() => {
                "None was found with every limit lifted either, so obstacles or missing data are in \
                 the way, not limits. Move a point."
                    .into()
            }
            Finding::NotLimits(barriers) => {
                let fixes = [Message::from("Move a point")].into_iter().chain(barriers.iter().map(|barrier| barrier.fix()));
                let fixes = listed(fixes, "or");
                message!("No change of a limit can help. {}.", fixes)
            }
            Finding::OutOfBudget => message!("A budget ended the trials of looser limits before one gave a route. \
                 Try a coarser grid with {}, or nearer points.", Setting::Resolution),
        }
    }
}

fn limits_advice(values: &[(Limit, f64)], wanted: &str) -> Message {
    let settings: Vec<_> = values.iter().map(|(limit, _)| limit.setting()).collect();
    binding(&settings, Remedy::Limits(values.to_vec()).message(), wanted)
}

fn headings_advice(
    given_deg: [Option<f64>; 2],
    working_deg: [Option<f64>; 2],
    wanted: &str,
) -> Message {
    let mut settings = Vec::new();
    let mut tried = Vec::new();
    for (end, setting) in HEADINGS.into_iter().enumerate() {
        if working_deg[end] != given_deg[end] {
            settings.push(setting);
            tried.push(match working_deg[end] {
                Some(heading_deg) => setting.at(heading_deg).into(),
                None => message!("leaving out {}", setting),
            });
        }
    }
    binding(&settings, Message::join(tried, " with "), wanted)
}

fn binding(settings: &[Setting], tried: Message, wanted: &str) -> Message {
    let verb = if settings.len() == 1 {
        "binds"
    } else {
        "bind together"
    };
    let settings = listed(settings.iter().copied().map(Message::from), "and");
    message!(
        "{} {verb}: {} was tried, and gives {wanted}.",
        settings,
        tried
    )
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
    /// The advice for a barrier that no limit causes.
    fn fix(self) -> Message {
        match self {
            Self::Void => message!("give {} (0 for the sea)", Setting::VoidHeight),
            _ => message!("change what {} or {} blocks", Setting::Avoid, Setting::Cost),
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
fn listed(items: impl Iterator<Item = Message>, word: &str) -> Message {
    let mut items: Vec<_> = items.collect();
    let last = items.pop().unwrap_or_else(|| "the DEM's edge".into());
    if items.is_empty() {
        last
    } else {
        message!("{} {word} {}", Message::join(items, ", "), last)
    }
}
