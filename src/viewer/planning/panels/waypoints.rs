//! The tab that lists the waypoints of the path that is drawn strongest.

use kiss3d::egui::{RichText, ScrollArea, Ui};
use switchback::drawing::{duration, length};

use crate::viewer::planning::Planning;

const ROW_PX: f32 = 18.0;
const MOST_HEIGHT_PX: f32 = 360.0;
/// A waypoint is looked at from this share of the stage away.
const DISTANCE_SHARE: f64 = 0.1;

pub(super) fn show(view: &mut Planning, ui: &mut Ui) {
    let Some(path) = view.focused() else {
        ui.label("There is no route yet.");
        return;
    };
    ui.label(format!(
        "The waypoints of {}. Click one to look at it.",
        path.name
    ));
    let mut clicked = None;
    ScrollArea::vertical()
        .id_salt("waypoints")
        .max_height(MOST_HEIGHT_PX)
        .show_rows(ui, ROW_PX, path.listed.len(), |ui, rows| {
            for it in &path.listed[rows] {
                let height = it
                    .height_m
                    .filter(|_| path.vehicle().flies())
                    .map(|it| format!(", {it:.0} m up"))
                    .unwrap_or_default();
                let words = format!(
                    "{}.  {}, {}{height}",
                    it.number,
                    length(it.distance_m.round()),
                    duration(it.time_s)
                );
                if ui
                    .selectable_label(false, RichText::new(words).size(12.0))
                    .clicked()
                {
                    clicked = Some(it.at);
                }
            }
        });
    if let Some(at) = clicked {
        let stage = &view.scene.stage;
        let (at, distance_m) = (
            stage.terrain.frame().point_to_grid(at),
            DISTANCE_SHARE * stage.size_m,
        );
        view.scene.look_at(at, distance_m);
    }
}
