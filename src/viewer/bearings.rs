//! Where the view is: a north arrow, a scale, and the ground under the pointer.

use kiss3d::egui::{self, Align2, Color32, Context, FontId, Pos2, Sense, Shape, Ui, vec2};
use switchback::drawing::{length, round_step};

use super::scene::Scene;
use super::sketch::INK;
use super::widgets::{GAP, colour, notice_board};

const COMPASS_PX: f32 = 46.0;
const LONGEST_BAR_PX: f64 = 130.0;

/// `corner` is the bottom left one of the part of the window that the panels leave free.
pub(super) fn show(context: &Context, scene: &Scene, corner: Pos2) {
    notice_board(
        context,
        "bearings",
        Align2::LEFT_BOTTOM,
        corner + vec2(GAP, -GAP),
        |ui| {
            ui.horizontal(|ui| {
                north_arrow(ui, scene);
                ui.vertical(|ui| {
                    scale_bar(ui, scene);
                    if let Some(words) = under_pointer(scene).filter(|_| scene.shows_panels) {
                        ui.label(words);
                    }
                });
            });
        },
    );
}

/// The place, the height and the slope of the ground under the pointer.
pub(super) fn under_pointer(scene: &Scene) -> Option<String> {
    let at = scene.pointed_at()?;
    let terrain = &scene.stage.terrain;
    Some(format!(
        "{}   {:.0} m   slope {:.0}°",
        scene.stage.location(at),
        terrain.height_m(at)?,
        terrain.slope_deg(at)?
    ))
}

fn north_arrow(ui: &mut Ui, scene: &Scene) {
    let (place, _) = ui.allocate_exact_size(egui::Vec2::splat(COMPASS_PX), Sense::hover());
    let (sin, cos) = (scene.camera.bearing as f32).sin_cos();
    let north = vec2(-sin, -cos);
    let east = vec2(cos, -sin);
    let at = |right: f32, ahead: f32| place.center() + east * right + north * ahead;
    for (side, fill) in [(6.5, colour(INK)), (-6.5, Color32::GRAY)] {
        let half = vec![at(0.0, 9.0), at(side, -18.0), at(0.0, -12.0)];
        ui.painter()
            .add(Shape::convex_polygon(half, fill, egui::Stroke::NONE));
    }
    let font = FontId::proportional(13.0);
    ui.painter()
        .text(at(0.0, 17.0), Align2::CENTER_CENTER, "N", font, colour(INK));
}

/// It holds across the screen, at the point that the camera looks at.
fn scale_bar(ui: &mut Ui, scene: &Scene) {
    let pixel_m = scene.camera.pixel_at(scene.camera.target) * scene.stage.size_m;
    let point_m = pixel_m * f64::from(ui.ctx().pixels_per_point());
    let bar_m = round_step(LONGEST_BAR_PX * point_m);
    let mut words = format!("{} at the centre", length(bar_m));
    if (scene.stage.exaggeration - 1.0).abs() > 0.01 {
        words += &format!(", heights × {:.1}", scene.stage.exaggeration);
    }
    ui.label(words);
    let (bar, _) = ui.allocate_exact_size(vec2((bar_m / point_m) as f32, 5.0), Sense::hover());
    let painter = ui.painter();
    painter.rect_filled(bar.expand(1.0), 0.0, colour(INK));
    painter.rect_filled(bar.with_min_x(bar.center().x), 0.0, Color32::WHITE);
}
