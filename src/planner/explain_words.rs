//! An explanation in words, which keep what is proved apart from what was only not found.

use std::fmt;

use super::explain_proof::{Barrier, Proof};
use super::explain_trials::Finding;
use super::{Explanation, Surroundings, TripPoint};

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
        match &self.proof {
            Some((Proof::OnObstacle { is_first }, ends)) => {
                let end = ends[usize::from(!is_first)];
                writeln!(
                    f,
                    "proved impossible, as {end} is on an obstacle, or within the margin of one."
                )
            }
            Some((Proof::Parted(barriers), [from, to])) => {
                let barriers = listed(
                    barriers.iter().map(|barrier| barrier.name().to_owned()),
                    "or",
                );
                writeln!(
                    f,
                    "proved impossible, as every way from {from} to {to} meets {barriers}."
                )
            }
            None => {
                let reason = self.failure.reason().trim_end_matches('.');
                writeln!(f, "{reason}. It is not proved that none exists.")
            }
        }?;
        if let Some(side) = self.shut_in {
            let [from, to] = &self.sides;
            let ground = |side: &Surroundings| match side.area_m2() > 0.0 {
                true => format!("{} of ground", side.area_text()),
                false => "no ground".to_owned(),
            };
            writeln!(
                f,
                "With the moves searched, {} is shut in: {} can be reached from {}, and {} leads to {}.",
                self.sides[side].point(),
                ground(from),
                from.point(),
                ground(to),
                to.point()
            )?;
        }
        writeln!(
            f,
            "The nearest point reached is {:.0} m from {}.",
            self.distance_left_m,
            self.sides[1].point()
        )?;
        match &self.finding {
            Finding::Limits(values) => {
                let names = listed(values.iter().map(|(limit, _)| limit.flag()), "and");
                let flags: Vec<_> = values.iter().map(|(limit, value)| format!("{} {value}", limit.flag())).collect();
                let verb = if values.len() == 1 { "binds" } else { "bind together" };
                write!(f, "{names} {verb}: {} was tried, and gives a route.", flags.join(" "))?;
                if self.was_cut_short {
                    f.write_str(" A budget ended some trials, so a smaller change may also do.")?;
                }
                Ok(())
            }
            Finding::Waypoints(count) => {
                write!(f, "--max-waypoints binds: --max-waypoints {count} was tried, and gives a route.")
            }
            Finding::Several => f.write_str(
                "There is a route with every limit lifted, but not with any one, or the slope limits together. \
                 Loosen several, or move a point.",
            ),
            Finding::NotLimits(barriers) if barriers.is_empty() => f.write_str(
                "None was found with every limit lifted either, so obstacles or missing data are in the way, \
                 not limits. Move a point.",
            ),
            Finding::NotLimits(barriers) => {
                let fix = |barrier: &Barrier| match barrier {
                    Barrier::Void => "give --void-height (0 for the sea)".to_owned(),
                    _ => "change what --avoid or --cost blocks".to_owned(),
                };
                let fixes = listed(["Move a point".to_owned()].into_iter().chain(barriers.iter().map(fix)), "or");
                write!(f, "No change of a limit can help. {fixes}.")
            }
            Finding::OutOfBudget => f.write_str(
                "A budget ended the trials of looser limits before one gave a route. \
                 Try a coarser grid with --resolution, or nearer points.",
            ),
        }
    }
}

impl Surroundings {
    pub(crate) fn area_text(&self) -> String {
        let (area_m2, over) = (self.area_m2(), if self.is_whole() { "" } else { "over " });
        if area_m2 < 100_000.0 {
            format!("{over}{area_m2:.0} m²")
        } else {
            format!("{over}{:.2} km²", area_m2 / 1e6)
        }
    }
}

impl Barrier {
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
