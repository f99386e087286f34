//! A job: its sorties on a map of its photos' cover, above their profiles.

use super::canvas::{INK, Pen};
use super::legend::{LegendRow, Symbol};
use super::map::{Line, Map, Marker};
use super::named_path::NamedPath;
use super::palette::{COVER_GRADES, START, cover_colour, sortie_colour};
use super::{profile, scale};
use crate::error::Result;
use crate::mission::MissionPlan;
use crate::survey::Photography;
use crate::units::duration;

/// The legend has room for this many sorties.
const MOST_LISTED: usize = 5;
const OUTLINE_PEN: Pen = Pen::new(INK, 1.6).dashed();
const COVER_OPACITY: f64 = 0.55;

/// As a PNG. There is at least one sortie.
pub(crate) fn render_sorties(
    sorties: &[MissionPlan],
    photography: Option<&Photography>,
) -> Result<Vec<u8>> {
    let first = sorties[0].route();
    let path = |(index, sortie)| NamedPath {
        name: "Flight",
        route: MissionPlan::route(sortie),
        pen: Pen::new(sortie_colour(index), 2.2),
    };
    let paths = Vec::from_iter(sorties.iter().enumerate().map(path));
    let outlines = photography
        .iter()
        .flat_map(|it| &it.outlines)
        .map(|outline| (outline.iter().map(|&at| at.into()).collect(), OUTLINE_PEN));
    let lines = outlines.chain(paths.iter().map(|path| (path.places(), path.pen)));
    let lines = Vec::from_iter(lines.map(|(places, pen)| Line {
        places,
        pen,
        marks_waypoints: false,
    }));
    let tint = |at| {
        Some((
            cover_colour(photography?.cover.fraction_at(at)?),
            COVER_OPACITY,
        ))
    };

    let mut map = Map::around(
        first.terrain(),
        &Vec::from_iter(lines.iter().flat_map(|line| line.places.clone())),
    );
    (map.lines, map.obstacles) = (lines, Some(first.obstacles()));
    map.tint = Some(&tint);
    map.markers.push(Marker {
        at: first.in_cells()[0].xy().into(),
        colour: START,
        label: "Home".to_owned(),
    });
    for (number, path) in (1..).zip(&paths).take(MOST_LISTED) {
        let measures = path.route.measures();
        let detail = format!(
            "{}, {}",
            scale::length(measures.length_m),
            duration(measures.time_s)
        );
        map.legend.push(LegendRow {
            detail,
            ..LegendRow::new(Symbol::Line(path.pen), &format!("Sortie {number}"))
        });
    }
    let grades = COVER_GRADES.iter().filter(|_| photography.is_some());
    map.legend.extend(
        grades.map(|&(_, colour, name)| {
            LegendRow::new(Symbol::Area(colour), &format!("Ground {name}"))
        }),
    );
    super::page_with_profile(first.vehicle(), &map, |page, corner| {
        profile::draw_in_a_row(page, corner, &paths, &[])
    })
}
