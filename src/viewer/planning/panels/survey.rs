//! The settings of a survey.

use kiss3d::egui::{DragValue, Ui};
use switchback::{Camera, Scale};

use super::optional_number;
use super::trip::choose;
use crate::viewer::planning::draft::Draft;

pub(super) fn show(draft: &mut Draft, ui: &mut Ui) {
    let Some(survey) = &mut draft.survey else {
        return;
    };
    let own = draft
        .base
        .request
        .sensor
        .as_ref()
        .map(|_| (None, "as given"));
    let cameras = Vec::from_iter(
        own.into_iter()
            .chain(Camera::preset_names().map(|name| (Some(name), name))),
    );
    let mut is_removed = false;
    ui.horizontal(|ui| {
        choose(ui, "camera", &mut survey.camera, &cameras);
        match &mut survey.scale {
            Scale::HeightM(height_m) => {
                ui.add(DragValue::new(height_m).range(1.0..=3000.0).suffix(" m up"))
            }
            Scale::GsdM(gsd_m) => ui.add(
                DragValue::new(gsd_m)
                    .range(0.001..=0.9)
                    .speed(0.0005)
                    .suffix(" m a pixel"),
            ),
        };
        is_removed = ui
            .button("×")
            .on_hover_text("Plan a trip instead")
            .clicked();
    });
    ui.horizontal(|ui| {
        ui.label("overlap");
        for (percent, suffix) in [
            (&mut survey.overlap_percent.0, "% front"),
            (&mut survey.overlap_percent.1, "% side"),
        ] {
            ui.add(DragValue::new(percent).range(0.0..=95.0).suffix(suffix));
        }
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut survey.is_crosshatched, "crosshatch");
        optional_number(ui, "direction", &mut survey.angle_deg, 0.0, |field| {
            field.range(0.0..=180.0).suffix("°")
        });
    });
    draft.survey.take_if(|_| is_removed);
}
