//! The card that says what to do next, why there is no route, and where limits are broken.

use kiss3d::egui::{self, RichText, Ui};
use switchback::drawing::BREACH;
use switchback::{Answer, Level, Notice};

use crate::viewer::planning::Planning;
use crate::viewer::planning::shown::Role;
use crate::viewer::widgets::colour;

const WIDTH: f32 = 300.0;

pub(super) fn has_news(view: &Planning) -> bool {
    headline(view).is_some()
        || view.spots().next().is_some()
        || !warnings(view).is_empty()
        || !notices(view, Level::Note).is_empty()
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
    let reply = view.answer.iter().filter(|_| !view.is_planning());
    for remedy in Vec::from_iter(reply.flat_map(|it| it.remedies()).cloned()) {
        let change = view.dialect.say(&remedy.message());
        if ui.button(format!("Apply {change}")).clicked() {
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
            let notes = notices(view, Level::Note);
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
    Some(match &view.answer {
        _ if view.is_planning() && draft.has_trip() => "Planning…".to_owned(),
        Some(reply) => match reply.plan().map(|plan| plan.snaps()) {
            None => view.dialect.say(&reply.outcome.failure()?),
            Some([]) => return None,
            Some(snaps) => {
                let moves = Vec::from_iter(snaps.iter().map(ToString::to_string));
                format!("To find a route, {}.", moves.join(", and "))
            }
        },
        None if draft.start.is_some() => "Click again to set the goal.".to_owned(),
        None if draft.goals.is_empty() && !view.given.is_empty() => return None,
        None => "Click the ground to set the start.".to_owned(),
    })
}

/// Those of the plan, and then those of each other path that is shown, after its name.
fn notices(view: &Planning, level: Level) -> Vec<String> {
    let of_plan = view.answer.iter().flat_map(|reply| &reply.outcome.notices);
    let mut all: Vec<(String, &Notice)> = of_plan.map(|it| (String::new(), it)).collect();
    for path in view.visible_paths().filter(|path| path.role == Role::Other) {
        let of_mission = path.travelled.mission.iter().flat_map(|it| it.notes());
        for notice in of_mission.chain(path.report().notes()) {
            let named = (format!("{}: ", path.name), notice);
            if !all.contains(&named) {
                all.push(named);
            }
        }
    }
    all.retain(|(_, notice)| notice.level == level);
    let words = |(name, notice): (String, &Notice)| name + &view.dialect.say(&notice.message);
    let of_mission = view
        .answer
        .iter()
        .filter(|_| level == Level::Warning)
        .filter_map(|reply| match &reply.outcome.answer {
            Ok(Answer::Mission(plan)) => Some(plan.mission().parameter_changes()),
            Ok(Answer::Sorties { sorties, .. }) => {
                sorties.first().map(|it| it.mission().parameter_changes())
            }
            _ => None,
        });
    let names = Vec::from_iter(of_mission.flatten().map(|it| it.name));
    let changes = (!names.is_empty()).then(|| {
        format!(
            "the aircraft needs the parameters that are saved beside the mission: {}",
            names.join(", ")
        )
    });
    changes
        .into_iter()
        .chain(all.into_iter().map(words))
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
                .map(|words| format!("{}: {}", path.name, view.dialect.say(words))),
        );
    }
    warnings.extend(notices(view, Level::Warning));
    warnings.extend(
        view.scene
            .imagery_error
            .iter()
            .map(|it| view.dialect.say_error(it)),
    );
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
        let words = format!(
            "{}.  {}: {}",
            index + 1,
            spot.label,
            view.dialect.say(&spot.fault.message())
        );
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
