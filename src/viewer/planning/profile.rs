//! The height profile under the view.

use kiss3d::egui::{self, Align2, Color32, FontId, Pos2, Shape, Ui, pos2};
use nalgebra::Point3;

use super::job::Shown;
use crate::Sample;
use crate::picture::scale::ticks;
use crate::viewer::widgets::colour;

const HEIGHT: f32 = 130.0;
const GROUND: Color32 = Color32::from_rgb(205, 198, 180);

/// Draws each path over its own ground, and gives the place on the last one that is pointed at.
pub(super) fn show(
    ui: &mut Ui,
    paths: &[&Shown],
    width: f32,
    ridden_m: Option<f64>,
) -> Option<Point3<f64>> {
    let main = *paths.last()?;
    let (response, painter) = ui.allocate_painter(egui::vec2(width, HEIGHT), egui::Sense::hover());
    let plot = egui::Rect::from_min_max(
        response.rect.min + egui::vec2(50.0, 6.0),
        response.rect.max - egui::vec2(12.0, 16.0),
    );
    let heights = paths
        .iter()
        .flat_map(|path| &path.profile)
        .flat_map(|sample| [sample.ground_m, sample.altitude_m]);
    let (low_m, high_m) = heights.fold((f64::MAX, f64::MIN), |(low, high), height_m| {
        (low.min(height_m), high.max(height_m))
    });
    let room_m = ((high_m - low_m) * 0.06).max(1.0);
    let (low_m, high_m, run_m) = (
        low_m - room_m,
        high_m + room_m,
        paths.iter().map(|path| path.run_m()).fold(1.0, f64::max),
    );
    let place = |distance_m: f64, height_m: f64| {
        plot.lerp_inside([
            (distance_m / run_m) as f32,
            ((high_m - height_m) / (high_m - low_m)) as f32,
        ])
    };
    let line = |path: &Shown, height_m: fn(&Sample) -> f64| -> Vec<Pos2> {
        let mut points: Vec<_> = path
            .profile
            .iter()
            .map(|sample| place(sample.distance_m, height_m(sample)))
            .filter(|at| at.is_finite())
            .collect();
        points.dedup_by(|later, earlier| later.distance(*earlier) < 1.5);
        points
    };

    let mut fill = egui::Mesh::default();
    for (index, at) in (0..).zip(line(main, |sample| sample.ground_m)) {
        [at, pos2(at.x, plot.bottom())]
            .into_iter()
            .for_each(|corner| fill.colored_vertex(corner, GROUND));
        if index > 0 {
            (2 * index - 2..2 * index)
                .for_each(|first| fill.add_triangle(first, first + 1, first + 2));
        }
    }
    painter.add(fill);
    let label = |at: Pos2, corner: Align2, text: String| {
        painter.text(
            at,
            corner,
            text,
            FontId::proportional(11.0),
            Color32::from_gray(60),
        )
    };
    for (height_m, text) in ticks([low_m, high_m], 5) {
        painter.hline(
            plot.x_range(),
            place(0.0, height_m).y,
            (1.0, Color32::from_black_alpha(22)),
        );
        label(
            place(0.0, height_m) - egui::vec2(5.0, 0.0),
            Align2::RIGHT_CENTER,
            format!("{text} m"),
        );
    }
    for (distance_km, text) in ticks([0.0, run_m / 1e3], 9) {
        let (distance_m, text) = (distance_km * 1e3, format!("{text} km"));
        label(
            place(distance_m, low_m) + egui::vec2(0.0, 2.0),
            Align2::CENTER_TOP,
            text,
        );
    }
    for path in paths {
        painter.add(Shape::line(
            line(path, |sample| sample.altitude_m),
            (2.0, colour(path.colour)),
        ));
    }
    ridden_m.inspect(|&distance_m| {
        _ = painter.vline(
            place(distance_m, 0.0).x,
            plot.y_range(),
            (1.5, Color32::BLACK),
        )
    });

    let distance_m = (f64::from((response.hover_pos()?.x - plot.left()) / plot.width()) * run_m)
        .clamp(0.0, main.run_m());
    let at = main.at(distance_m);
    let ground_m = main
        .route
        .terrain()
        .height_m(at.xy().into())
        .unwrap_or(f64::NAN);
    painter.vline(
        place(distance_m, 0.0).x,
        plot.y_range(),
        (1.0, Color32::DARK_GRAY),
    );
    painter.circle_filled(place(distance_m, at.z), 4.0, Color32::BLACK);
    label(
        plot.left_bottom(),
        Align2::LEFT_BOTTOM,
        format!(
            "  {distance_m:.0} m along: {} at {:.0} m, ground at {ground_m:.0} m",
            main.name, at.z
        ),
    );
    Some(at)
}
