//! The pieces that the panels of every view are made of.

use kiss3d::egui::{self, Align2, Color32, Context, Pos2, Ui, vec2};
use nalgebra::{Point2, Vector2};
use switchback::drawing::Rgb;

use super::presentation::EXAGGERATIONS;
use super::scene::Scene;

pub(super) const GAP: f32 = 10.0;
pub(super) const SIDE_WIDTH: f32 = 290.0;

pub(super) const CAMERA_HELP: [(&str, &str); 6] = [
    ("Drag, right drag, wheel", "Orbit, pan, zoom"),
    ("F", "Frame everything"),
    ("V, Shift V", "More or less vertical exaggeration"),
    ("P", "Save a screenshot"),
    ("H", "Show or hide this help"),
    ("Q", "Quit"),
];

pub(super) fn colour([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub(super) fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Light);
    context.all_styles_mut(|style| {
        style.animation_time = 0.0;
        style.visuals.override_text_color = Some(Color32::from_gray(20));
        style.visuals.window_shadow = egui::Shadow::NONE;
        style.interaction.selectable_labels = false;
    });
}

/// A card at a corner of the window. Gives the room that it takes.
pub(super) fn card(
    context: &Context,
    name: &str,
    corner: Align2,
    offset: egui::Vec2,
    contents: impl FnOnce(&mut Ui),
) -> egui::Rect {
    let area = egui::Area::new(egui::Id::new(name))
        .anchor(corner, offset)
        .fade_in(false);
    area.show(context, |ui| {
        egui::Frame::window(ui.style())
            .inner_margin(8.0)
            .show(ui, contents)
    })
    .response
    .rect
}

/// A card that is only read: the pointer works on the ground behind it. `pivot` is its corner that is at `at`.
pub(super) fn notice_board(
    context: &Context,
    name: &str,
    pivot: Align2,
    at: Pos2,
    contents: impl FnOnce(&mut Ui),
) {
    let area = egui::Area::new(egui::Id::new(name))
        .pivot(pivot)
        .fixed_pos(at);
    area.interactable(false).fade_in(false).show(context, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let frame = egui::Frame::new()
            .fill(Color32::from_white_alpha(230))
            .corner_radius(6.0);
        frame.inner_margin(8.0).show(ui, contents);
    });
}

pub(super) fn is_over_panel(context: &Context, at_px: Point2<f64>) -> bool {
    let at = egui::pos2(at_px.x as f32, at_px.y as f32) / context.pixels_per_point();
    context
        .layer_id_at(at)
        .is_some_and(|layer| layer.order != egui::Order::Background)
}

/// The column of controls on the left.
pub(super) fn side_card(context: &Context, contents: impl FnOnce(&mut Ui)) -> egui::Rect {
    card(
        context,
        "controls",
        Align2::LEFT_TOP,
        vec2(GAP, GAP),
        |ui| {
            let height = (context.content_rect().height() - 4.0 * GAP).max(0.0);
            ui.set_width(SIDE_WIDTH);
            ui.set_height(height);
            egui::ScrollArea::vertical()
                .max_height(height)
                .show(ui, contents);
        },
    )
}

pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(5.0);
    ui.label(egui::RichText::new(text).size(15.0));
    ui.separator();
}

pub(super) fn swatch(ui: &mut Ui, rgb: Rgb) {
    let (place, _) = ui.allocate_exact_size(vec2(14.0, 10.0), egui::Sense::hover());
    ui.painter().rect_filled(place, 2.0, colour(rgb));
}

pub(super) fn legend(ui: &mut Ui, rgb: Rgb, meaning: &str) {
    ui.horizontal(|ui| {
        swatch(ui, rgb);
        ui.label(meaning);
    });
}

/// A bar of the colours at shares from 0 to 1, between the values at its ends.
pub(super) fn ramp_legend(ui: &mut Ui, [low, high]: [String; 2], colour_at: impl Fn(f64) -> Rgb) {
    const STEPS: u8 = 32;
    ui.horizontal(|ui| {
        ui.label(low);
        let (bar, _) = ui.allocate_exact_size(vec2(128.0, 10.0), egui::Sense::hover());
        for step in 0..STEPS {
            let left = bar.left() + bar.width() * f32::from(step) / f32::from(STEPS);
            ui.painter().rect_filled(
                bar.with_min_x(left),
                0.0,
                colour(colour_at(f64::from(step) / f64::from(STEPS - 1))),
            );
        }
        ui.label(high);
    });
}

pub(super) fn exaggeration(ui: &mut Ui, scene: &mut Scene) {
    let mut factor = scene.stage.exaggeration;
    if ui
        .add(
            egui::Slider::new(&mut factor, EXAGGERATIONS)
                .logarithmic(true)
                .max_decimals(1)
                .text("vertical scale"),
        )
        .changed()
    {
        scene.exaggerate(factor);
    }
}

/// A click through it works as any other does, and puts it away.
pub(super) fn help(context: &Context, scene: &Scene, controls: &[(&str, &str)]) {
    if !scene.shows_help {
        return;
    }
    let middle = context.content_rect().center() + vec2(SIDE_WIDTH / 2.0, 0.0);
    notice_board(context, "help", Align2::CENTER_CENTER, middle, |ui| {
        ui.label(egui::RichText::new("Controls").size(15.0));
        egui::Grid::new("keys").spacing([24.0, 3.0]).show(ui, |ui| {
            for &(keys, effect) in controls.iter().chain(&CAMERA_HELP) {
                ui.label(keys);
                ui.label(effect);
                ui.end_row();
            }
        });
    });
}

/// Tells the camera the part of the window that is left between the cards.
pub(super) fn leave_free(context: &Context, scene: &mut Scene, free: egui::Rect) {
    let in_pixels = |at: egui::Pos2| {
        Vector2::new(at.x, at.y).map(|points| {
            f64::from(points * context.pixels_per_point())
                .round()
                .max(1.0)
        })
    };
    scene.resize(
        in_pixels(context.content_rect().max),
        [free.min, free.max].map(|corner| Point2::from(in_pixels(corner))),
    );
}
