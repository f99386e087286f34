//! The card that says what to do next, why there is no route, and where limits are broken.

use kiss3d::egui::{self, RichText, Ui};

use crate::picture::palette::BREACH;
use crate::viewer::planning::Planning;
use crate::viewer::planning::job::Planned;
use crate::viewer::planning::shown::Role;
use crate::viewer::widgets::colour;

const WIDTH: f32 = 300.0;

pub(super) fn has_news(view: &Planning) -> bool {
    headline(view).is_some()
        || view.spots().next().is_some()
        || !warnings(view).is_empty()
        || !notes(view).is_empty()
}

pub(super) fn show(view: &mut Planning, ui: &mut Ui, most_height: f32) {
    ui.set_max_width(WIDTH);
    ui.set_max_height(most_height);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
    if let Some(headline) = headline(view) {
        ui.label(headline);
    }
    if view.work.is_explaining() {
        ui.label("Finding out why…");
    }
    for remedy in view.remedies.clone() {
        if ui.button(format!("Apply {remedy}")).clicked() {
            view.apply_remedy(&remedy);
        }
    }
    egui::ScrollArea::vertical()
        .max_height(most_height)
        .show(ui, |ui| {
            for warning in warnings(view) {
                ui.label(RichText::new(warning).color(colour(BREACH)));
            }
            breaches(view, ui);
            let notes = notes(view);
            if !notes.is_empty() {
                ui.collapsing(format!("Notes ({})", notes.len()), |ui| {
                    for note in notes {
                        ui.label(note);
                    }
                });
            }
        });
}

fn headline(view: &Planning) -> Option<String> {
    let draft = view.draft();
    let outcome = view.answer.as_ref().map(|answer| &answer.outcome);
    Some(match outcome {
        _ if view.is_planning() && draft.trip().is_some() => "Planning…".to_owned(),
        Some(Ok(planned)) if planned.plan().snaps().is_empty() => return None,
        Some(Ok(planned)) => {
            let moves: Vec<_> = planned
                .plan()
                .snaps()
                .iter()
                .map(ToString::to_string)
                .collect();
            format!("To find a route, {}.", moves.join(", and "))
        }
        Some(Err(error)) => error.to_string(),
        None if draft.start.is_some() => "Click again to set the goal.".to_owned(),
        None if draft.goals.is_empty() && !view.given.is_empty() => return None,
        None => "Click the ground to set the start.".to_owned(),
    })
}

/// The notes of the paths that are shown, each after its path's name.
fn remarks(view: &Planning) -> Vec<(&str, &str)> {
    let mut remarks = Vec::new();
    for path in view
        .visible_paths()
        .filter(|path| path.role != Role::Pinned)
    {
        let of_mission = path
            .travelled
            .mission
            .iter()
            .flat_map(|mission| &mission.notes);
        for note in of_mission.chain(path.report().notes()) {
            let remark = (path.name.as_str(), note.as_str());
            if !remarks.contains(&remark) {
                remarks.push(remark);
            }
        }
    }
    remarks
}

fn is_warning(note: &str) -> bool {
    note.starts_with("warning")
}

fn notes(view: &Planning) -> Vec<String> {
    let notes = remarks(view)
        .into_iter()
        .filter(|(_, note)| !is_warning(note));
    let notes = notes.map(|(name, note)| format!("{name}: {}", note.trim_start_matches("note: ")));
    notes
        .chain(view.plan().and_then(|plan| plan.route().wall_note()))
        .collect()
}

/// What must be seen without a click, since the picture alone would mislead.
fn warnings(view: &Planning) -> Vec<String> {
    let mut warnings: Vec<_> = view
        .others
        .iter()
        .filter_map(|other| other.as_ref().err().cloned())
        .collect();
    for path in view.visible_paths() {
        warnings.extend(
            path.report()
                .unchecked()
                .iter()
                .map(|words| format!("{}: {words}", path.name)),
        );
    }
    let remarks = remarks(view)
        .into_iter()
        .filter(|(_, note)| is_warning(note));
    warnings.extend(
        remarks.map(|(name, note)| format!("{name}: {}", note.trim_start_matches("warning: "))),
    );
    if let Some(Ok(planned)) = view.answer.as_ref().map(|answer| &answer.outcome) {
        let stopped = planned.plan().stopped();
        warnings.extend(stopped.map(|why| format!("A better route may exist, as {why}")));
        if let Planned::Route(plan) = planned {
            warnings.extend(plan.route().below_sea_warning());
        }
    }
    warnings.extend(view.scene.imagery_error.iter().map(ToString::to_string));
    if view.work.zones_left_out > 0 {
        warnings.push(format!(
            "{} further zones are only painted on the ground.",
            view.work.zones_left_out
        ));
    }
    if view.work.roads_left_out > 0 {
        warnings.push(format!(
            "{} further roads are not drawn.",
            view.work.roads_left_out
        ));
    }
    warnings
}

fn breaches(view: &mut Planning, ui: &mut Ui) {
    let mut clicked = None;
    let mut listed = None;
    for (index, (path, spot)) in view.spots().enumerate() {
        if listed.replace(&path.name) != Some(&path.name) {
            let count = path.report().breaches().len();
            let noun = if count == 1 { "breach" } else { "breaches" };
            let mut title = format!("{count} {noun} in {}", path.name);
            if count > path.spots.len() {
                title += &format!(", of which the first {} are shown", path.spots.len());
            }
            ui.label(RichText::new(title).size(15.0).color(colour(BREACH)));
        }
        let words = format!("{}.  {}: {}", index + 1, spot.label, spot.fault);
        // A line does not break between a last figure and its unit.
        let words = match words.strip_suffix(" m") {
            Some(figure) => format!("{figure}\u{a0}m"),
            None => words,
        };
        let words = RichText::new(words).size(12.0);
        if ui
            .selectable_label(view.chosen_spot == Some(index), words)
            .clicked()
        {
            clicked = Some(index);
        }
    }
    if let Some(index) = clicked {
        view.go_to_spot(index);
    }
}
