//! Places the names on a map so that none is printed over another.

use nalgebra::Vector2;

use super::canvas::{Canvas, INK, Lettering, Pixel, pixel};
use super::map_layers::{along_in_view, is_on_page, shortened};
use super::palette::Rgb;
use super::window::MapWindow;

const LETTER_PX: f64 = 15.0;
const MARKER_LETTER_PX: f64 = 18.0;
/// About the mean width of a letter, and the spacing of lines, as fractions of their size.
const LETTER_WIDTH: f64 = 0.56;
const LINE_HEIGHT: f64 = 1.2;
/// Half the width of a marker, and of a line, that a label leaves clear.
const MARKER_PX: f64 = 10.0;
const LINE_PX: f64 = 4.0;

/// A name, and the places where it may go, the best first.
#[derive(Clone)]
pub(crate) struct Label {
    pub lines: Vec<String>,
    colour: Rgb,
    places: Vec<Pixel>,
    size_px: f64,
    /// If all its places are on a route, it takes one all the same.
    may_hide_a_route: bool,
}

impl Label {
    pub fn new(lines: Vec<String>, colour: Rgb, places: Vec<Pixel>) -> Self {
        Self {
            lines,
            colour,
            places,
            size_px: LETTER_PX,
            may_hide_a_route: false,
        }
    }

    /// The name of a marker, on any side of it.
    pub fn of_marker(name: &str, at: Pixel) -> Self {
        let mut label = Self {
            size_px: MARKER_LETTER_PX,
            may_hide_a_route: true,
            ..Self::new(vec![shortened(name)], INK, Vec::new())
        };
        let away = label.half().add_scalar(MARKER_PX + 2.0);
        let sides = [
            [0.0, -1.0],
            [0.0, 1.0],
            [1.0, 0.0],
            [-1.0, 0.0],
            [1.0, -1.0],
            [-1.0, -1.0],
            [1.0, 1.0],
            [-1.0, 1.0],
        ];
        label
            .places
            .extend(sides.map(|side| at + away.component_mul(&Vector2::from(side))));
        label
    }

    /// Half of its width and of its height.
    fn half(&self) -> Vector2<f64> {
        let letters = self
            .lines
            .iter()
            .map(|line| line.chars().count())
            .max()
            .unwrap_or(0);
        Vector2::new(
            letters as f64 * LETTER_WIDTH,
            self.lines.len() as f64 * LINE_HEIGHT,
        ) * self.size_px
            / 2.0
    }
}

/// Writes each label at the first of its places where it hides no marker, no route and no other label. One that has no
/// such place is left out.
pub(super) fn write_labels(
    canvas: &mut Canvas,
    window: &MapWindow,
    labels: &[Label],
    markers: &[Pixel],
    routes: &[Vec<Pixel>],
) {
    // The north arrow and the scale bar have two of the corners.
    let mut taken = vec![
        (pixel(window.size_px.x, 0.0), Vector2::new(50.0, 75.0)),
        (pixel(0.0, window.size_px.y), Vector2::new(310.0, 40.0)),
    ];
    taken.extend(markers.iter().map(|&at| (at, Vector2::repeat(MARKER_PX))));
    let on_routes = routes.iter().flat_map(|route| along_in_view(window, route));
    let on_routes = Vec::from_iter(on_routes.map(|at| (at, Vector2::repeat(LINE_PX))));
    for label in labels {
        let half = label.half();
        let is_clear = |at: Pixel, others: &[(Pixel, Vector2<f64>)]| {
            others.iter().all(|(other, reach)| {
                (0..2).any(|axis| (other[axis] - at[axis]).abs() > half[axis] + reach[axis])
            })
        };
        let fits = |at: &Pixel| {
            is_on_page(window, &(at - half))
                && is_on_page(window, &(at + half))
                && is_clear(*at, &taken)
        };
        let mut free = label.places.iter().copied().filter(fits);
        let best = free.clone().find(|&at| is_clear(at, &on_routes));
        let Some(at) = best.or_else(|| free.next().filter(|_| label.may_hide_a_route)) else {
            continue;
        };
        for (index, line) in label.lines.iter().enumerate() {
            let y = at.y - half.y + (index as f64 + 0.5) * LINE_HEIGHT * label.size_px;
            canvas.text(
                line,
                pixel(at.x, y),
                Lettering::new(label.size_px, label.colour)
                    .bold()
                    .haloed()
                    .centred(),
            );
        }
        taken.push((at, half));
    }
}
