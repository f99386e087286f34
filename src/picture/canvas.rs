//! Lines, shapes and text in pixels. A shape that has no size or is not finite draws nothing.

use ab_glyph::{Font, FontRef, OutlineCurve};
use nalgebra::Point2;
use tiny_skia::{
    Color, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, PixmapPaint, Stroke,
    StrokeDash, Transform,
};

use super::palette::Rgb;
use crate::message::Setting;
use crate::{Error, Result};

pub(crate) const PAPER: Rgb = [255, 255, 255];
pub(crate) const INK: Rgb = [32, 36, 44];
pub(crate) const FAINT_INK: Rgb = [96, 102, 112];
/// Keeps far-off corners within what the rasteriser's fixed-point numbers hold.
const FARTHEST_PX: f64 = 1e6;

/// From the top left corner.
pub(crate) type Pixel = Point2<f64>;

pub(crate) fn pixel(x: f64, y: f64) -> Pixel {
    Pixel::new(x, y)
}

#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub colour: Rgb,
    pub width_px: f64,
    pub opacity: f32,
    pub is_dashed: bool,
}

impl Pen {
    pub const fn new(colour: Rgb, width_px: f64) -> Self {
        Self {
            colour,
            width_px,
            opacity: 1.0,
            is_dashed: false,
        }
    }

    pub const fn dashed(self) -> Self {
        Self {
            is_dashed: true,
            ..self
        }
    }

    pub const fn faded(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lettering {
    size_px: f64,
    colour: Rgb,
    is_bold: bool,
    has_halo: bool,
    /// The fraction of the text that lies left of its place.
    anchor: f64,
}

impl Lettering {
    pub const fn new(size_px: f64, colour: Rgb) -> Self {
        Self {
            size_px,
            colour,
            is_bold: false,
            has_halo: false,
            anchor: 0.0,
        }
    }

    pub const fn bold(self) -> Self {
        Self {
            is_bold: true,
            ..self
        }
    }

    pub const fn haloed(self) -> Self {
        Self {
            has_halo: true,
            ..self
        }
    }

    pub const fn centred(self) -> Self {
        Self {
            anchor: 0.5,
            ..self
        }
    }

    pub const fn right(self) -> Self {
        Self {
            anchor: 1.0,
            ..self
        }
    }
}

pub(crate) struct Canvas {
    pixels: Pixmap,
    font: FontRef<'static>,
}

impl Canvas {
    pub fn new(width_px: f64, height_px: f64) -> Result<Self> {
        let mut pixels = Pixmap::new(width_px as u32, height_px as u32)
            .ok_or_else(|| failed("it has no size"))?;
        pixels.fill(Color::WHITE);
        Ok(Self {
            pixels,
            font: FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).map_err(failed)?,
        })
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        self.pixels.encode_png().map_err(failed)
    }

    /// Colours every pixel by the place of its centre.
    pub fn flood(&mut self, colour: impl Fn(Pixel) -> Rgb) {
        let width = self.pixels.width() as usize;
        for (index, bytes) in self
            .pixels
            .data_mut()
            .as_chunks_mut::<4>()
            .0
            .iter_mut()
            .enumerate()
        {
            let [red, green, blue] = colour(pixel(
                (index % width) as f64 + 0.5,
                (index / width) as f64 + 0.5,
            ));
            *bytes = [red, green, blue, u8::MAX];
        }
    }

    /// Sets a panel, which clipped its own drawing, in a thin frame.
    pub fn inset(&mut self, panel: &Self, corner: Pixel) {
        let (paint, pixels) = (PixmapPaint::default(), panel.pixels.as_ref());
        self.pixels.draw_pixmap(
            corner.x as i32,
            corner.y as i32,
            pixels,
            &paint,
            Transform::identity(),
            None,
        );
        let outline = rectangle(
            pixel(corner.x - 0.5, corner.y - 0.5),
            f64::from(pixels.width()) + 1.0,
            f64::from(pixels.height()) + 1.0,
        );
        self.line(&outline, Pen::new([150, 154, 162], 1.0));
    }

    /// A point that is not finite leaves a gap.
    pub fn line(&mut self, points: &[Pixel], pen: Pen) {
        if let Some(path) = path_through(points) {
            self.stroke(&path, pen);
        }
    }

    /// A point that is not finite starts another ring. A ring within a ring is a hole.
    pub fn polygon(&mut self, points: &[Pixel], colour: Rgb, opacity: f32) {
        if let Some(path) = path_through(points) {
            self.pixels.fill_path(
                &path,
                &paint(colour, opacity),
                FillRule::EvenOdd,
                Transform::identity(),
                None,
            );
        }
    }

    pub fn disc(&mut self, centre: Pixel, radius_px: f64, colour: Rgb) {
        if let Some(path) =
            PathBuilder::from_circle(centre.x as f32, centre.y as f32, radius_px as f32)
        {
            self.pixels.fill_path(
                &path,
                &paint(colour, 1.0),
                FillRule::Winding,
                Transform::identity(),
                None,
            );
        }
    }

    /// Writes one line whose capitals are centred on the height of `at`, and returns its width.
    pub fn text(&mut self, text: &str, at: Pixel, lettering: Lettering) -> f64 {
        let Lettering {
            size_px, colour, ..
        } = lettering;
        let (path, width_px) = self.outline(text, size_px);
        let (left, baseline) = (
            at.x - width_px * lettering.anchor,
            (at.y + 0.35 * size_px).round(),
        );
        if let Some(path) = path.and_then(|path| {
            path.transform(Transform::from_translate(left as f32, baseline as f32))
        }) {
            if lettering.has_halo {
                self.stroke(&path, Pen::new(PAPER, 4.5).faded(0.9));
            }
            self.pixels.fill_path(
                &path,
                &paint(colour, 1.0),
                FillRule::Winding,
                Transform::identity(),
                None,
            );
            if lettering.is_bold {
                self.stroke(&path, Pen::new(colour, size_px / 22.0));
            } else {
                // The font has only a light weight, which is too thin for a projector.
                self.stroke(&path, Pen::new(colour, 0.35));
            }
        }
        width_px
    }

    /// The size, up to `size_px`, at which the text fits a width.
    pub fn fitting_size_px(&self, text: &str, size_px: f64, width_px: f64) -> f64 {
        size_px * (width_px / self.outline(text, size_px).1).min(1.0)
    }

    fn outline(&self, text: &str, size_px: f64) -> (Option<Path>, f64) {
        let scale = size_px as f32 / self.font.units_per_em().unwrap_or(1000.0);
        let (mut path, mut left) = (PathBuilder::new(), 0.0);
        for glyph in text.chars().map(|letter| self.font.glyph_id(letter)) {
            let place = |point: ab_glyph::Point| (left + point.x * scale, -point.y * scale);
            let mut end = None;
            for curve in self
                .font
                .outline(glyph)
                .into_iter()
                .flat_map(|outline| outline.curves)
            {
                let points = match curve {
                    OutlineCurve::Line(a, b) => [a, a, b, b],
                    OutlineCurve::Quad(a, b, c) => {
                        let towards = |p: ab_glyph::Point| {
                            ab_glyph::point((p.x + 2.0 * b.x) / 3.0, (p.y + 2.0 * b.y) / 3.0)
                        };
                        [a, towards(a), towards(c), c]
                    }
                    OutlineCurve::Cubic(a, b, c, d) => [a, b, c, d],
                };
                let [a, b, c, d] = points.map(place);
                if end.replace(d) != Some(a) {
                    path.move_to(a.0, a.1);
                }
                path.cubic_to(b.0, b.1, c.0, c.1, d.0, d.1);
            }
            left += self.font.h_advance_unscaled(glyph) * scale;
        }
        (path.finish(), left.into())
    }

    fn stroke(&mut self, path: &Path, pen: Pen) {
        let stroke = Stroke {
            width: pen.width_px as f32,
            line_cap: if pen.is_dashed {
                LineCap::Butt
            } else {
                LineCap::Round
            },
            line_join: LineJoin::Round,
            dash: pen
                .is_dashed
                .then(|| StrokeDash::new(vec![6.0, 4.0], 0.0))
                .flatten(),
            ..Stroke::default()
        };
        self.pixels.stroke_path(
            path,
            &paint(pen.colour, pen.opacity),
            &stroke,
            Transform::identity(),
            None,
        );
    }
}

/// A closed outline.
pub(crate) fn rectangle(corner: Pixel, width_px: f64, height_px: f64) -> [Pixel; 5] {
    [
        (0.0, 0.0),
        (width_px, 0.0),
        (width_px, height_px),
        (0.0, height_px),
        (0.0, 0.0),
    ]
    .map(|(right, down)| pixel(corner.x + right, corner.y + down))
}

fn path_through(points: &[Pixel]) -> Option<Path> {
    let mut path = PathBuilder::new();
    for run in points.split(|at| !(at.x.is_finite() && at.y.is_finite())) {
        for (index, at) in run.iter().enumerate() {
            let [x, y] = [at.x, at.y].map(|value| value.clamp(-FARTHEST_PX, FARTHEST_PX) as f32);
            if index == 0 {
                path.move_to(x, y)
            } else {
                path.line_to(x, y)
            }
        }
    }
    path.finish()
}

fn paint([red, green, blue]: Rgb, opacity: f32) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, (opacity * 255.0) as u8);
    paint
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::setting(
        Setting::Output,
        format!("the picture cannot be drawn: {cause}"),
    )
}
