//! A job's sorties and its photos in words and tables.

use super::words::aligned;
use super::{safety, summary};
use crate::picture::scale::length;
use crate::units::{duration, energy};
use crate::{MissionPlan, Photography};

pub(super) fn summary(sorties: &[MissionPlan], photography: Option<&Photography>) -> String {
    let changes = |sortie: &MissionPlan| {
        // Sorties that need the same changes then read the same.
        let mut changes = sortie.mission().parameter_changes().to_vec();
        changes.sort_by(|one, next| one.reason.cmp(&next.reason));
        safety::of_changes(&changes)
    };
    let each = |words: &dyn Fn(&MissionPlan) -> String| match sorties
        .iter()
        .all(|it| words(it) == words(&sorties[0]))
    {
        true => words(&sorties[0]),
        false => {
            let named = (1..)
                .zip(sorties.iter().map(words))
                .filter(|(_, words)| !words.is_empty());
            named
                .map(|(number, words)| format!("Sortie {number}. {words}"))
                .collect()
        }
    };
    let photos = photography
        .map(|it| of_photography(it) + "\n")
        .unwrap_or_default();
    let vehicle = summary::vehicle(sorties[0].route().vehicle());
    let safety = each(&|sortie| safety::of_report(sortie.report()));
    format!(
        "{}{vehicle}\n\n{photos}{}\n{}",
        each(&changes),
        aligned(&table(sorties, photography)),
        safety.trim_end()
    )
}

/// A sentence on each line.
pub(super) fn of_photography(it: &Photography) -> String {
    let ([front, side], [photos_m, lines_m]) = (it.overlap_percent, it.spacing_m);
    let angles = Vec::from_iter(
        it.angles_deg
            .iter()
            .map(|angle_deg| format!("{angle_deg:.0}°")),
    );
    let angles = if angles.is_empty() {
        String::new()
    } else {
        format!(" on {}", angles.join(", "))
    };
    format!(
        "The {} flies {:.1} m above the ground, where a pixel is {:.2} cm.\n\
         It takes {} photos along {} lines{angles}, over {:.1} ha.\n\
         For an overlap of {front}% and {side}%, photos are up to {photos_m:.1} m apart, and lines {lines_m:.1} m.\n\
         Level ground would be in {} photos. 98% of this ground is in {} or more, at {:.2} cm or finer, and all of it in {}.\n",
        it.camera.replace(char::is_control, " "),
        it.height_m,
        100.0 * it.gsd_m,
        it.photos.iter().sum::<usize>(),
        it.lines,
        it.cover.area_m2() / 1e4,
        it.cover.level_photos(),
        it.cover.usual_photos(),
        100.0 * it.usual_gsd_m,
        it.cover.least_photos(),
    )
}

/// A header, and a row for each sortie.
pub(super) fn table(
    sorties: &[MissionPlan],
    photography: Option<&Photography>,
) -> Vec<Vec<String>> {
    let cells = |(index, sortie): (usize, &MissionPlan)| {
        let measures = sortie.route().measures();
        let heights_m = measures
            .least_clearance_m
            .zip(measures.greatest_clearance_m);
        let cells = [
            ("sortie", Some((index + 1).to_string())),
            ("items", Some(sortie.mission().item_count().to_string())),
            ("photos", photography.map(|it| it.photos[index].to_string())),
            ("length", Some(length(measures.length_m))),
            (
                "above ground",
                heights_m.map(|(least_m, most_m)| format!("{least_m:.0} to {most_m:.0} m")),
            ),
            ("time", Some(duration(measures.time_s))),
            ("energy", Some(energy(measures.energy_j))),
            (
                "battery left",
                sortie
                    .report()
                    .battery_left_percent()
                    .map(|it| format!("{:.0}%", it.floor())),
            ),
        ];
        Vec::from_iter(
            cells
                .into_iter()
                .filter_map(|(title, cell)| Some((title, cell?))),
        )
    };
    with_header(&Vec::from_iter(sorties.iter().enumerate().map(cells)))
}

/// Rows whose every cell has its column's title, as a header and bare rows.
pub(super) fn with_header(rows: &[Vec<(&str, String)>]) -> Vec<Vec<String>> {
    let header = rows
        .iter()
        .take(1)
        .map(|row| row.iter().map(|cell| cell.0.to_owned()).collect());
    header
        .chain(
            rows.iter()
                .map(|row| row.iter().map(|cell| cell.1.clone()).collect()),
        )
        .collect()
}
