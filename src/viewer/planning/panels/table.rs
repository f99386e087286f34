//! The figures of each path, side by side.

use kiss3d::egui::{self, RichText, Ui};
use switchback::drawing::{BREACH, duration, energy, length};

use crate::viewer::planning::Planning;
use crate::viewer::planning::shown::{Role, Shown};
use crate::viewer::widgets::{colour, swatch};

type Figure = fn(&Shown) -> Option<String>;

/// A column is left out if no path has a figure for it.
const COLUMNS: [(&str, Figure); 14] = [
    ("points", |path| Some(path.point_count().to_string())),
    ("length", |path| Some(length(path.measures.length_m))),
    ("on roads", |path| path.measures.on_road_m.map(length)),
    // A road that is yet to be built needs the room for its earthwork.
    ("time", |path| {
        (!path.is_built_road()).then(|| duration(path.measures.time_s))
    }),
    ("energy", |path| {
        (!path.is_built_road()).then(|| energy(path.measures.energy_j))
    }),
    ("battery left", |path| {
        let left_share = 1.0 - path.measures.energy_j / path.vehicle().battery_j()?;
        Some(format!("{:.0}%", (100.0 * left_share).floor()))
    }),
    ("climb", |path| {
        Some(format!("{:.0} m", path.measures.ascent_m))
    }),
    ("steepest", |path| {
        let degrees = path.measures.climb_deg.max(path.measures.descent_deg);
        Some(match path.is_built_road() {
            true => format!("{:.1}%", 100.0 * degrees.to_radians().tan()),
            false => format!("{degrees:.1}°"),
        })
    }),
    ("side slope", |path| {
        Some(format!("{:.1}°", path.measures.side_slope_deg?))
    }),
    ("above ground", |path| {
        let least_m = path
            .measures
            .least_clearance_m
            .filter(|_| path.vehicle().flies())?;
        Some(format!(
            "{least_m:.0} to {:.0} m",
            path.measures.greatest_clearance_m?
        ))
    }),
    ("cut", |path| {
        let least_m = path
            .measures
            .least_clearance_m
            .filter(|_| path.is_built_road())?;
        Some(format!(
            "{:.0} m³, to {:.1} m",
            path.measures.cut_m3?,
            (-least_m).max(0.0)
        ))
    }),
    ("fill", |path| {
        let greatest_m = path
            .measures
            .greatest_clearance_m
            .filter(|_| path.is_built_road())?;
        Some(format!(
            "{:.0} m³, to {:.1} m",
            path.measures.fill_m3?,
            greatest_m.max(0.0)
        ))
    }),
    ("walls", |path| {
        path.measures
            .wall_m
            .filter(|&wall_m| wall_m > 0.0)
            .map(length)
    }),
    ("hairpins", |path| Some(path.measures.hairpins?.to_string())),
];

enum Wish {
    Toggle,
    Pick,
    Unpin,
}

pub(super) fn show(view: &mut Planning, ui: &mut Ui, most_width: f32) {
    let columns = COLUMNS
        .iter()
        .filter(|(_, figure)| view.paths().any(|path| figure(path).is_some()));
    let columns: Vec<_> = columns.collect();
    let mut wished = None;
    ui.set_max_width(most_width);
    egui::ScrollArea::horizontal()
        .max_width(most_width)
        .show(ui, |ui| {
            egui::Grid::new("paths")
                .spacing([14.0, 3.0])
                .min_col_width(0.0)
                .show(ui, |ui| {
                    ui.label("");
                    for (title, _) in &columns {
                        ui.label(
                            RichText::new(*title)
                                .size(12.0)
                                .color(egui::Color32::from_gray(90)),
                        );
                    }
                    ui.end_row();
                    for path in view.paths().rev() {
                        if let Some(wish) = ui.horizontal(|ui| name(view, path, ui)).inner {
                            wished = Some((wish, path.name.clone()));
                        }
                        for (_, figure) in &columns {
                            ui.label(figure(path).unwrap_or_else(|| "-".to_owned()));
                        }
                        ui.end_row();
                    }
                });
        });
    match wished {
        Some((Wish::Toggle, name)) => view.toggle(&name),
        Some((Wish::Pick, name)) => view.picked = Some(name),
        Some((Wish::Unpin, name)) => view.pinned.retain(|path| path.name != name),
        None => {}
    }
}

fn name(view: &Planning, path: &Shown, ui: &mut Ui) -> Option<Wish> {
    let mut wish = None;
    if ui
        .checkbox(&mut !view.hidden.contains(&path.name), "")
        .clicked()
    {
        wish = Some(Wish::Toggle);
    }
    swatch(ui, path.colour);
    let mut name = RichText::new(&path.name);
    if !path.report().keeps_every_limit() {
        name = name.color(colour(BREACH));
    }
    let is_focused = view
        .focused()
        .is_some_and(|focused| focused.name == path.name);
    if ui
        .selectable_label(is_focused, name)
        .on_hover_text(path.vehicle().name())
        .clicked()
    {
        wish = Some(Wish::Pick);
    }
    if path.role == Role::Pinned && ui.small_button("×").on_hover_text("Unpin it").clicked() {
        wish = Some(Wish::Unpin);
    }
    wish
}
