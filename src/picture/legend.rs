//! The key beside a map.

use super::canvas::{Canvas, FAINT_INK, INK, Lettering, PAPER, Pen, Pixel, pixel, rectangle};
use super::palette::{Rgb, height_colour};
use super::scale::ticks;
use crate::Result;

pub(super) const WIDTH_PX: f64 = 240.0;

#[derive(Clone, Copy)]
pub(crate) enum Symbol {
    Line(Pen),
    Marker(Rgb),
    Area(Rgb),
}

#[derive(Clone)]
pub(crate) struct LegendRow {
    pub symbol: Symbol,
    pub name: String,
    /// A second line, or empty.
    pub detail: String,
}

impl LegendRow {
    pub fn new(symbol: Symbol, name: &str) -> Self {
        Self {
            symbol,
            name: name.to_owned(),
            detail: String::new(),
        }
    }
}

impl Symbol {
    /// It is 28 pixels wide.
    pub(super) fn draw(self, canvas: &mut Canvas, centre: Pixel) {
        match self {
            Self::Line(pen) => canvas.line(
                &[-14.0, 14.0].map(|right| pixel(centre.x + right, centre.y)),
                pen,
            ),
            Self::Marker(colour) => {
                for (radius_px, colour) in [(10.5, INK), (9.5, PAPER), (7.0, colour)] {
                    canvas.disc(centre, radius_px, colour);
                }
            }
            Self::Area(colour) => {
                let outline = rectangle(pixel(centre.x - 13.5, centre.y - 7.5), 27.0, 15.0);
                canvas.polygon(&outline, colour, 1.0);
                canvas.line(&outline, Pen::new(FAINT_INK, 1.0).faded(0.5));
            }
        }
    }
}

/// Returns the height on the page at which they end.
pub(super) fn draw_rows(canvas: &mut Canvas, corner: Pixel, rows: &[LegendRow]) -> f64 {
    let mut y = corner.y + 12.0;
    for row in rows {
        row.symbol.draw(canvas, pixel(corner.x + 14.0, y));
        for (text, size_px, colour) in [(&row.name, 18.0, INK), (&row.detail, 15.0, FAINT_INK)] {
            if !text.is_empty() {
                let size_px = canvas.fitting_size_px(text, size_px, WIDTH_PX - 42.0);
                canvas.text(
                    text,
                    pixel(corner.x + 42.0, y),
                    Lettering::new(size_px, colour),
                );
                y += 22.0;
            }
        }
        y += 12.0;
    }
    y - 20.0
}

/// The ramp of heights, standing on `foot`.
pub(super) fn draw_ramp(canvas: &mut Canvas, foot: Pixel, [low_m, high_m]: [f64; 2]) -> Result<()> {
    canvas.text(
        "Height of the ground (m)",
        pixel(foot.x, foot.y - 58.0),
        Lettering::new(16.0, INK),
    );
    let width_px = WIDTH_PX - 12.0;
    let mut ramp = Canvas::new(width_px, 16.0)?;
    ramp.flood(|at| height_colour(at.x / width_px));
    canvas.inset(&ramp, pixel(foot.x, foot.y - 42.0));
    for (height_m, label) in ticks([low_m, high_m], 5) {
        let x = foot.x + width_px * (height_m - low_m) / (high_m - low_m);
        canvas.line(
            &[pixel(x, foot.y - 26.0), pixel(x, foot.y - 21.0)],
            Pen::new(FAINT_INK, 1.0),
        );
        canvas.text(
            &label,
            pixel(x, foot.y - 10.0),
            Lettering::new(14.0, FAINT_INK).centred(),
        );
    }
    Ok(())
}
