//! The tab that chooses what is shown, and how.

use kiss3d::egui::{self, Ui};
use switchback::drawing::{height_colour, ramp};
use switchback::{Place, Setting};

use super::optional_number;
use crate::viewer::planning::{Overlay, Planning};
use crate::viewer::presentation::{CONTOURS_M, Colouring};
use crate::viewer::skin::{CLOSED, SEARCHED, SLOPE_RAMP, SOME_HEADINGS, STEEPEST_SHOWN_DEG};
use crate::viewer::widgets::{self, heading, legend, ramp_legend};

pub(super) fn show(view: &mut Planning, ui: &mut Ui) {
    ui.label("Colour the route by");
    ui.horizontal(|ui| {
        for (colouring, name) in Colouring::ALL {
            ui.selectable_value(&mut view.colouring, colouring, name);
        }
    });
    heading(ui, "Ground");
    ground(view, ui);
    heading(ui, "Vehicle and camera");
    ride(view, ui);
    ui.horizontal(|ui| {
        if ui.button("frame all").clicked() {
            view.frame_afresh();
        }
        if ui.button("copy camera").clicked() {
            view.scene.wanted_copy = Some(camera_settings(view));
        }
    });
}

fn ground(view: &mut Planning, ui: &mut Ui) {
    ui.horizontal(|ui| {
        for (overlay, name) in Overlay::ALL {
            ui.selectable_value(&mut view.overlay, overlay, name);
        }
    });
    match view.overlay {
        Overlay::Height => {
            let ends = view
                .scene
                .stage
                .heights_m
                .map(|height_m| format!("{height_m:.0} m"));
            ramp_legend(ui, ends, height_colour);
        }
        Overlay::Slope => {
            let ends = ["0°".into(), format!("{STEEPEST_SHOWN_DEG}° or more")];
            ramp_legend(ui, ends, |share| ramp(&SLOPE_RAMP, share));
        }
        Overlay::Closed => {
            legend(ui, CLOSED, "this vehicle cannot cross");
            legend(ui, SOME_HEADINGS, "only on some headings");
        }
        Overlay::Searched if view.draft().mission.is_some() => {
            _ = ui.label("Shown for a route, and not for a mission.")
        }
        Overlay::Searched => legend(ui, SEARCHED, "reached by the search"),
    }
    let usual_m = view.usual_contours_m();
    let look = &mut view.scene.landscape.look;
    if view.scene.stage.terrain.has_imagery() {
        ui.checkbox(&mut look.shows_imagery, "imagery");
    }
    ui.horizontal(|ui| {
        optional_number(ui, "contours", &mut look.contours_m, usual_m, |field| {
            field.range(CONTOURS_M).suffix(" m")
        });
    });
    widgets::exaggeration(ui, &mut view.scene);
    if view.scene.stage.size() != view.scene.stage.terrain.frame().last() {
        ui.label("Only a part of this large DEM is shown.");
    }
}

fn ride(view: &mut Planning, ui: &mut Ui) {
    ui.horizontal(|ui| {
        if ui
            .button(if view.ride.is_moving { "pause" } else { "play" })
            .clicked()
        {
            view.ride.play_or_pause();
        }
        let mut share = view.ride.share.unwrap_or(0.0);
        if ui
            .add(egui::Slider::new(&mut share, 0.0..=1.0).show_value(false))
            .changed()
        {
            view.ride.share = Some(share);
        }
        if ui.checkbox(&mut { view.ride.is_chased }, "chase").clicked() {
            view.toggle_chase();
        }
    });
}

/// The settings that put the camera where it is.
fn camera_settings(view: &Planning) -> String {
    let (camera, stage) = (&view.scene.camera, &view.scene.stage);
    let bearing_deg = camera.bearing.to_degrees().rem_euclid(360.0);
    let (tilt_deg, distance_m) = (camera.tilt.to_degrees(), camera.distance * stage.size_m);
    let stance = format!("{bearing_deg:.0},{tilt_deg:.0},{:.0}", distance_m.max(1.0));
    let target = stage.to_cells(camera.target);
    let target = Place::new(stage.location(target.xy().into())).above_sea_m(target.z.round());
    let settings = [Setting::Camera.at(stance), Setting::LookAt.at(target)];
    settings.map(|it| (view.dialect.spell)(&it)).join(" ")
}
