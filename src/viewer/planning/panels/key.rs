//! What the colours in the view mean.

use kiss3d::egui::{Align2, Context, Pos2, vec2};
use switchback::drawing::{BREACH, RETURN_HAZARDS, Rgb, has_slow_ground, length, lookouts};

use crate::viewer::planning::Planning;
use crate::viewer::planning::shading::{CUT, FILL, Shading};
use crate::viewer::sketch::INK;
use crate::viewer::skin::{OUT_OF_BOUNDS, SLOW};
use crate::viewer::widgets::{GAP, legend, notice_board, ramp_legend};

/// `corner` is the bottom right one of the part of the window that the panels leave free.
pub(super) fn show(view: &Planning, context: &Context, corner: Pos2) {
    let shading = view
        .focused()
        .and_then(|path| Shading::of(view.colouring, path));
    let entries = entries(view, shading.is_some());
    let remarks = remarks(view);
    if shading.is_none() && entries.is_empty() && remarks.is_empty() {
        return;
    }
    notice_board(
        context,
        "key",
        Align2::RIGHT_BOTTOM,
        corner - vec2(GAP, GAP),
        |ui| {
            if let Some(shading) = shading {
                ui.label(shading.title);
                ramp_legend(ui, shading.ends(), |share| shading.colour(share));
            }
            for (colour, meaning) in entries {
                legend(ui, colour, &meaning);
            }
            for remark in remarks {
                ui.label(remark);
            }
        },
    );
}

fn entries(view: &Planning, is_shaded: bool) -> Vec<(Rgb, String)> {
    let mut entries = Vec::new();
    let focused = view.focused();
    // Otherwise the table and the list of breaches name these.
    if !view.scene.shows_panels {
        for path in view.visible_paths().rev() {
            if !(is_shaded && focused.is_some_and(|focused| focused.name == path.name)) {
                entries.push((
                    path.colour,
                    format!("{}, {}", path.name, length(path.measures.length_m)),
                ));
            }
        }
        entries.extend(view.spots().next().map(|_| (BREACH, "breach".to_owned())));
    }
    let Some(path) = focused else { return entries };
    let route = &path.report().routes()[0];
    let kinds = [
        (path.is_built_road(), CUT, "cut"),
        (path.is_built_road(), FILL, "fill"),
        (!path.fences.is_empty(), INK, "mission's fence"),
        (has_slow_ground(route), SLOW, "slow ground"),
        (
            !lookouts(route).is_empty(),
            OUT_OF_BOUNDS,
            "closed by sight, at the least height",
        ),
    ];
    let shown = kinds.into_iter().filter(|&(is_shown, ..)| is_shown);
    entries.extend(shown.map(|(_, colour, meaning)| (colour, meaning.to_owned())));
    let has_cover = view.answer.as_ref().is_some_and(|it| it.cover.is_some());
    let grades = switchback::drawing::COVER_GRADES
        .iter()
        .filter(|_| has_cover);
    entries.extend(grades.map(|&(_, colour, name)| (colour, name.to_owned())));
    let stretches = || {
        path.report()
            .returns()
            .into_iter()
            .flat_map(|it| &it.stretches)
    };
    let hazards = RETURN_HAZARDS
        .iter()
        .filter(|(hazard, _)| stretches().any(|it| it.hazard == *hazard));
    entries.extend(
        hazards.map(|&(hazard, colour)| (colour, format!("a return from here {}", hazard.words()))),
    );
    entries
}

fn remarks(view: &Planning) -> Vec<String> {
    let contours_m = view.scene.landscape.look.contours_m;
    let mut remarks = Vec::from_iter(
        contours_m.map(|interval_m| format!("contours every {}", length(interval_m))),
    );
    if !view.scene.shows_panels {
        let wind = view.draft().vehicle.wind();
        if wind.blows() {
            remarks.push(format!(
                "wind {:.1} m/s from {:.0}°",
                wind.speed_m_s(),
                wind.from_deg()
            ));
        }
        if view
            .answer
            .as_ref()
            .is_some_and(|answer| answer.plan().is_none())
        {
            remarks.push("no route".to_owned());
        }
    }
    remarks
}
