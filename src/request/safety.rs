//! A mission's parameters, returns, temperatures and battery in words.

use crate::picture::scale::length;
use crate::{ParameterChange, Report, ReturnHazard, Returns};

/// No more stretches than this are listed for one hazard.
const MOST_STRETCHES: usize = 4;

/// What must be done to the aircraft, as the lead of a summary. It is empty if nothing must.
pub(super) fn of_changes(changes: &[ParameterChange]) -> String {
    let mut changes = changes.to_vec();
    changes.sort_by_key(|it| it.autopilot.name());
    let mut text = String::new();
    for own in changes.chunk_by(|one, next| one.autopilot == next.autopilot) {
        let extension = if own[0].autopilot == crate::Autopilot::Px4 {
            "params"
        } else {
            "param"
        };
        text += &format!(
            "Before you fly with {}, load the .{extension} file that is written beside the mission:\n",
            own[0].autopilot.title()
        );
        for alike in own.chunk_by(|one, next| one.reason == next.reason) {
            let values = Vec::from_iter(alike.iter().map(|it| format!("{} {}", it.name, it.value)));
            text += &format!("  {} ({}).\n", alike[0].reason, values.join(", "));
        }
        text.push('\n');
    }
    text
}

/// A line each for the battery, the temperatures and the returns, as far as a check has them.
pub(super) fn of_report(report: &Report) -> String {
    let battery = report.battery_left_percent().map(|percent| {
        format!(
            "It ends with {:.0}% of the battery left.\n",
            percent.floor()
        )
    });
    let air = report.temperatures().map(|it| {
        format!(
            "Its heights are those at {:.0} °C at home, and it keeps its limits from {:.0} to {:.0} °C.\n",
            it.assumed_c.round() + 0.0,
            it.coldest_c.round() + 0.0,
            it.warmest_c.round() + 0.0
        )
    });
    [battery, air, report.returns().map(of_returns)]
        .into_iter()
        .flatten()
        .collect()
}

fn of_returns(returns: &Returns) -> String {
    let Some(altitude_m) = returns.altitude_m else {
        return "A return follows the mission to its landing.\n".to_owned();
    };
    let whose = if returns.has_parameters {
        ""
    } else {
        ", which is the firmware's default"
    };
    let mut text = format!("The return altitude is {altitude_m:.0} m above home{whose}. ");
    text += &match (
        returns.unsafe_stretches().next(),
        returns.least_safe_altitude_m,
    ) {
        (None, _) => "Every return keeps the clearance.\n".to_owned(),
        (_, Some(least_m)) if least_m > altitude_m => {
            format!("The least safe one is {least_m:.0} m.\n")
        }
        (_, Some(_)) => "It is high enough, but not every return climbs to it.\n".to_owned(),
        (_, None) => {
            "No return altitude is safe, as the aeroplane cannot climb in time.\n".to_owned()
        }
    };
    for hazard in ReturnHazard::ALL {
        let spans_m = spans_m(returns, hazard);
        let mut spans =
            Vec::from_iter(spans_m.iter().take(MOST_STRETCHES).map(|&[from_m, to_m]| {
                format!(
                    "{} to {}",
                    length(from_m.round()),
                    length(to_m.ceil().max(from_m.round() + 10.0))
                )
            }));
        spans.extend(
            (spans_m.len() > MOST_STRETCHES)
                .then(|| format!("and {} more", spans_m.len() - MOST_STRETCHES)),
        );
        let detail = match (hazard, returns.greatest_height_m) {
            (ReturnHazard::Zone, _) => format!(
                " ({})",
                returns
                    .zones_crossed
                    .join(", ")
                    .replace(char::is_control, " ")
            ),
            (ReturnHazard::Height, Some(height_m)) => {
                format!(" (up to {height_m:.0} m above the ground)")
            }
            _ => String::new(),
        };
        if !spans.is_empty() {
            text += &format!(
                "  A return {}{detail} from {} of the flight.\n",
                hazard.words(),
                spans.join(", ")
            );
        }
    }
    if returns.goes_on_without_link && !returns.stretches.is_empty() {
        text += "  On a lost link the aircraft goes on with the mission, and does not return.\n";
    }
    text
}

/// The stretches with a hazard, with those of several autopilots joined where they overlap.
fn spans_m(returns: &Returns, hazard: ReturnHazard) -> Vec<[f64; 2]> {
    let stretches = returns.stretches.iter().filter(|it| it.hazard == hazard);
    let mut spans_m = Vec::from_iter(stretches.map(|it| it.along_m));
    spans_m.sort_by(|a, b| a[0].total_cmp(&b[0]));
    spans_m.dedup_by(|later, earlier| {
        let overlaps = later[0] <= earlier[1];
        earlier[1] = if overlaps {
            earlier[1].max(later[1])
        } else {
            earlier[1]
        };
        overlaps
    });
    spans_m
}
