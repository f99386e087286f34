//! A panel of values against distance, with its axes.

use super::canvas::{Canvas, FAINT_INK, INK, Lettering, Pen, Pixel, pixel};
use super::scale::ticks;
use crate::Result;

pub(super) const WIDTH_PX: f64 = 1288.0;
pub(super) const LIMIT_PEN: Pen = Pen::new(INK, 1.4).dashed();
const GRID_PEN: Pen = Pen::new([226, 228, 232], 1.0);
const TICK_LETTERING: Lettering = Lettering::new(14.0, FAINT_INK);

pub(super) struct Chart {
    pub canvas: Canvas,
    height_px: f64,
    length_m: f64,
    range: [f64; 2],
}

impl Chart {
    pub fn new(height_px: f64, length_m: f64, range: [f64; 2]) -> Result<Self> {
        let mut chart = Self {
            canvas: Canvas::new(WIDTH_PX, height_px)?,
            height_px,
            length_m,
            range,
        };
        for (x, _) in chart.distance_ticks() {
            chart
                .canvas
                .line(&[pixel(x, 0.0), pixel(x, height_px)], GRID_PEN);
        }
        for (y, _) in chart.value_ticks() {
            chart
                .canvas
                .line(&[pixel(0.0, y), pixel(WIDTH_PX, y)], GRID_PEN);
        }
        Ok(chart)
    }

    pub fn pixel(&self, distance_m: f64, value: f64) -> Pixel {
        let [low, high] = self.range;
        // A little room at each end shows a vertical take-off or landing.
        pixel(
            4.0 + (WIDTH_PX - 8.0) * distance_m / self.length_m,
            self.height_px * (high - value) / (high - low),
        )
    }

    /// A level line, named on the side that is out of bounds.
    pub fn limit(&mut self, value: f64, name: &str, is_upper: bool) {
        let y = self.pixel(0.0, value).y;
        self.canvas
            .line(&[pixel(0.0, y), pixel(WIDTH_PX, y)], LIMIT_PEN);
        let at = pixel(WIDTH_PX - 8.0, y + if is_upper { -10.0 } else { 11.0 });
        self.canvas
            .text(name, at, Lettering::new(14.0, INK).haloed().right());
    }

    /// Sets it on the page under its title, and returns where the title ends.
    pub fn place(&self, page: &mut Canvas, corner: Pixel, title: &str) -> Pixel {
        page.inset(&self.canvas, corner);
        for (y, label) in self.value_ticks() {
            page.text(
                &label,
                pixel(corner.x - 8.0, corner.y + y),
                TICK_LETTERING.right(),
            );
        }
        let width_px = page.text(
            title,
            pixel(corner.x, corner.y - 16.0),
            Lettering::new(17.0, INK).bold(),
        );
        pixel(corner.x + width_px, corner.y - 16.0)
    }

    pub fn label_distances(&self, page: &mut Canvas, corner: Pixel) {
        let y = corner.y + self.height_px + 14.0;
        for (x, label) in self.distance_ticks() {
            page.text(&label, pixel(corner.x + x, y), TICK_LETTERING.centred());
        }
        let title = format!(
            "Distance along each path, seen from above ({})",
            self.unit().1
        );
        page.text(
            &title,
            pixel(corner.x + WIDTH_PX / 2.0, y + 24.0),
            Lettering::new(16.0, INK).centred(),
        );
    }

    fn unit(&self) -> (f64, &'static str) {
        if self.length_m >= 3000.0 {
            (1000.0, "km")
        } else {
            (1.0, "m")
        }
    }

    fn distance_ticks(&self) -> Vec<(f64, String)> {
        let unit_m = self.unit().0;
        let ticks = ticks([0.0, self.length_m / unit_m], 16).into_iter();
        ticks
            .map(|(units, label)| (self.pixel(units * unit_m, 0.0).x.floor() + 0.5, label))
            .collect()
    }

    fn value_ticks(&self) -> Vec<(f64, String)> {
        let ticks = ticks(self.range, ((self.height_px / 24.0) as usize).max(6)).into_iter();
        ticks
            .map(|(value, label)| (self.pixel(0.0, value).y.floor() + 0.5, label))
            .collect()
    }
}
