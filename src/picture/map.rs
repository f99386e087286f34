//! A hillshaded map with whatever lines, markers and tint it is given, and its legend.

use std::cell::Cell;

use nalgebra::Vector2;

use super::canvas::{Canvas, INK, Lettering, PAPER, Pen, Pixel, pixel, rectangle};
use super::close_up::REACH_PX;
use super::contours::{Sampled, with_gaps};
use super::labels::{Label, write_labels};
use super::legend::{self, LegendRow, Symbol};
use super::map_layers::{self, CLOSED_FRACTION, Drawn, ZONE};
use super::palette::{RAW, Rgb, draped, height_colour, mix, relief, shaded};
use super::scale::{length, round_step, span};
use super::window::MapWindow;
use crate::legs::Obstacles;
use crate::terrain::Rgba;
use crate::{GridPoint, Result, Terrain};

pub(super) const SIZE_PX: Vector2<f64> = Vector2::new(1020.0, 620.0);
const CLOSE_UP_PX: f64 = 228.0;
const BEYOND: Rgb = [244, 244, 246];
const NO_DATA: Rgb = [196, 206, 218];
const BLOCKED: Rgb = [58, 50, 66];
const SLOW: Rgb = [20, 84, 40];
/// The fraction of that colour in ground on which a vehicle all but stops.
const SLOWEST_FRACTION: f64 = 0.55;
const CONTOUR: Pen = Pen::new([92, 64, 36], 0.8).faded(0.45);
const LEAST_CONTOURS: f64 = 8.0;
/// Flat ground is not painted with the whole ramp for the sake of a ripple.
const LEAST_RANGE_M: f64 = 10.0;

/// A colour to mix into the ground at a place, and its fraction from 0 to 1.
pub(crate) type Tint<'a> = &'a dyn Fn(GridPoint) -> Option<(Rgb, f64)>;

pub(crate) struct Line {
    pub places: Vec<GridPoint>,
    pub pen: Pen,
    pub marks_waypoints: bool,
}

#[derive(Clone)]
pub(crate) struct Marker {
    pub at: GridPoint,
    pub colour: Rgb,
    pub label: String,
}

pub(crate) struct Map<'a> {
    pub terrain: &'a Terrain,
    pub window: MapWindow,
    pub obstacles: Option<&'a Obstacles>,
    pub tint: Option<Tint<'a>>,
    /// Off when the tint hides the colours of the heights.
    pub shows_ramp: bool,
    /// The last is on top.
    pub lines: Vec<Line>,
    /// Lines of equal cost, with gaps between their strokes.
    pub isolines: Vec<Pixel>,
    pub labels: Vec<Label>,
    /// Small dots over the lines, each with its colour.
    pub dots: Vec<(GridPoint, Rgb)>,
    /// A mission's, which are marked over every line.
    pub waypoints: Vec<GridPoint>,
    /// Each is written beside its place, where there is room.
    pub numbers: Vec<(GridPoint, usize)>,
    pub markers: Vec<Marker>,
    /// A place to enlarge beside the map, if the legend leaves room.
    pub close_up: Option<GridPoint>,
    /// Rows for obstacles and missing data follow these when any are in view.
    pub legend: Vec<LegendRow>,
}

impl<'a> Map<'a> {
    /// Bare ground, framed on these places.
    pub fn around(terrain: &'a Terrain, places: &[GridPoint]) -> Self {
        let window = MapWindow::around(terrain.frame(), places, SIZE_PX);
        Self {
            terrain,
            window,
            obstacles: None,
            tint: None,
            shows_ramp: true,
            close_up: None,
            lines: vec![],
            isolines: vec![],
            labels: vec![],
            dots: vec![],
            waypoints: vec![],
            numbers: vec![],
            markers: vec![],
            legend: vec![],
        }
    }

    /// Draws the map from `corner`, and the legend to its right.
    pub fn draw(&self, page: &mut Canvas, corner: Pixel) -> Result<()> {
        let size_px = self.window.size_px;
        let (mut canvas, mut rows) = (Canvas::new(size_px.x, size_px.y)?, self.legend.clone());
        let heights_m = self.heights_m();
        let imagery = self.terrain.imagery_at(self.window.lattice())?;
        rows.extend(self.draw_ground(&mut canvas, heights_m, imagery.as_deref()));
        self.terrain.heights().health()?;
        self.obstacles.map_or(Ok(()), Obstacles::health)?;
        if self.tint.is_none() && imagery.is_none() {
            rows.extend(self.draw_contours(&mut canvas, heights_m));
        }
        canvas.line(&self.isolines, Pen::new(INK, 1.2));
        let layers = self.draw_layers(&mut canvas);
        rows.extend(layers.legend);
        self.draw_scale_and_north(&mut canvas);
        self.draw_lines(&mut canvas);
        self.draw_numbers(&mut canvas);
        self.draw_markers(&mut canvas, &[&self.labels[..], &layers.labels].concat());
        let left = corner.x + size_px.x + 28.0;
        let rows_end = legend::draw_rows(page, pixel(left, corner.y), &rows);
        let beside = pixel(left, corner.y + size_px.y - 84.0 - CLOSE_UP_PX);
        if let Some(at) = self.close_up.filter(|_| rows_end < beside.y - 26.0) {
            let square = rectangle(
                self.window.pixel(at) - Vector2::repeat(REACH_PX),
                2.0 * REACH_PX,
                2.0 * REACH_PX,
            );
            canvas.line(&square, Pen::new(INK, 1.4));
            self.draw_close_up(page, beside, at, heights_m)?;
        }
        page.inset(&canvas, corner);
        let is_bare = |pixels: Vec<Rgba>| pixels.iter().any(|&[.., alpha]| alpha == 0);
        if self.shows_ramp && imagery.is_none_or(is_bare) {
            legend::draw_ramp(page, pixel(left, corner.y + size_px.y), heights_m)
        } else {
            Ok(())
        }
    }

    fn draw_close_up(
        &self,
        page: &mut Canvas,
        corner: Pixel,
        at: GridPoint,
        heights_m: [f64; 2],
    ) -> Result<()> {
        let thin = |line: &Line| Line {
            places: line.places.clone(),
            pen: Pen {
                width_px: 2.2,
                ..line.pen
            },
            ..*line
        };
        let enlarged = Self {
            window: self.window.enlarged(at, REACH_PX, CLOSE_UP_PX),
            lines: self.lines.iter().map(thin).collect(),
            waypoints: self.waypoints.clone(),
            numbers: Vec::new(),
            isolines: Vec::new(),
            labels: Vec::new(),
            dots: self.dots.clone(),
            markers: self.markers.clone(),
            legend: Vec::new(),
            ..*self
        };
        let mut canvas = Canvas::new(CLOSE_UP_PX, CLOSE_UP_PX)?;
        let imagery = self.terrain.imagery_at(enlarged.window.lattice())?;
        enlarged.draw_ground(&mut canvas, heights_m, imagery.as_deref());
        enlarged.draw_layers(&mut canvas);
        enlarged.draw_lines(&mut canvas);
        enlarged.draw_markers(&mut canvas, &[]);
        page.inset(&canvas, corner);
        let title = format!(
            "In the square, {} across",
            length(CLOSE_UP_PX * enlarged.window.pixel_m)
        );
        page.text(
            &title,
            pixel(corner.x, corner.y - 16.0),
            Lettering::new(16.0, INK),
        );
        Ok(())
    }

    /// The range within the window: that of the whole DEM would read all of it.
    fn heights_m(&self) -> [f64; 2] {
        let along = |axis: usize| {
            (0..self.window.size_px[axis] as u32)
                .step_by(3)
                .map(f64::from)
        };
        let places = along(1).flat_map(|y| along(0).map(move |x| self.window.place(pixel(x, y))));
        let [low_m, high_m] =
            span(places.filter_map(|at| self.terrain.height_m(at))).unwrap_or_default();
        [low_m, high_m.max(low_m + LEAST_RANGE_M)]
    }

    /// `imagery` has a colour for each pixel of the map.
    fn draw_ground(
        &self,
        canvas: &mut Canvas,
        [low_m, high_m]: [f64; 2],
        imagery: Option<&[Rgba]>,
    ) -> Vec<LegendRow> {
        let width_px = self.window.lattice().size.x;
        let (frame, spread) = (
            self.terrain.frame(),
            (0.7 * self.window.cells_per_pixel()).max(0.5),
        );
        let [
            shows_blocked,
            shows_void,
            shows_beyond,
            shows_slow,
            shows_outside,
        ] = [(); 5].map(|()| Cell::new(false));
        canvas.flood(|on_map| {
            let at = self.window.place(on_map);
            let cell = nalgebra::Point2::new(at.column.round(), at.row.round());
            if !frame.holds(cell) {
                shows_beyond.set(true);
                return BEYOND;
            }
            let Some((height_m, rise_m)) = relief(self.terrain, at, spread) else {
                shows_void.set(true);
                return if (on_map.x - on_map.y).rem_euclid(8.0) < 1.0 {
                    mix(NO_DATA, PAPER, 0.6)
                } else {
                    NO_DATA
                };
            };
            // Under a tint, land cover would muddy its colours.
            let slowness = self
                .obstacles
                .filter(|_| self.tint.is_none())
                .and_then(|obstacles| {
                    obstacles
                        .slowness
                        .as_ref()?
                        .value(cell.x as usize, cell.y as usize)
                });
            let lost_fraction = slowness.map_or(0.0, |slowness| 1.0 - 1.0 / f64::from(slowness));
            shows_slow.set(shows_slow.get() || lost_fraction > 0.0);
            let tint = self.tint.and_then(|tint| tint(at));
            let tinted = |colour: Rgb| {
                let colour = tint.map_or(colour, |(tint, fraction)| mix(colour, tint, fraction));
                mix(colour, SLOW, SLOWEST_FRACTION * lost_fraction)
            };
            let grades = self.window.grades(rise_m);
            let bare = height_colour((height_m - low_m) / (high_m - low_m));
            let mut colour = shaded(tinted(bare), grades);
            let index = on_map.y as usize * width_px + on_map.x as usize;
            if let Some(&[red, green, blue, alpha]) = imagery.and_then(|pixels| pixels.get(index)) {
                let [red, green, blue] = tinted([red, green, blue]);
                colour = draped(colour, [red, green, blue, alpha], grades);
            }
            if self
                .obstacles
                .is_some_and(|obstacles| obstacles.zones.is_outside_areas(at.into()))
            {
                shows_outside.set(true);
                colour = mix(colour, ZONE, CLOSED_FRACTION.into());
            }
            if self
                .obstacles
                .is_some_and(|obstacles| obstacles.blocks(cell.x as i64, cell.y as i64))
            {
                shows_blocked.set(true);
                return mix(
                    colour,
                    BLOCKED,
                    if (on_map.x + on_map.y) % 8.0 < 2.0 {
                        0.9
                    } else {
                        0.65
                    },
                );
            }
            colour
        });
        let kinds = [
            (shows_blocked, mix(PAPER, BLOCKED, 0.8), "Blocked"),
            (
                shows_slow,
                mix(PAPER, SLOW, SLOWEST_FRACTION),
                "Slow land cover",
            ),
            (
                shows_outside,
                mix(PAPER, ZONE, 0.45),
                "Closed: outside the area",
            ),
            (shows_void, NO_DATA, "No data"),
            (shows_beyond, BEYOND, "Beyond the DEM"),
        ];
        let shown = kinds.into_iter().filter(|(is_shown, ..)| is_shown.get());
        shown
            .map(|(_, colour, name)| LegendRow::new(Symbol::Area(colour), name))
            .collect()
    }

    fn draw_contours(&self, canvas: &mut Canvas, [low_m, high_m]: [f64; 2]) -> Option<LegendRow> {
        let step_m = round_step((high_m - low_m) / LEAST_CONTOURS);
        let heights_m = Sampled::over(&self.window, |at| {
            self.terrain.height_m(at).unwrap_or(f64::NAN)
        });
        let levels = (low_m / step_m).floor() as i64 + 1..=(high_m / step_m) as i64;
        let strokes =
            Vec::from_iter(levels.flat_map(|level| heights_m.line_at(level as f64 * step_m)));
        canvas.line(&Vec::from_iter(with_gaps(&strokes)), CONTOUR);
        (!strokes.is_empty())
            .then(|| LegendRow::new(Symbol::Line(CONTOUR), &format!("Contours every {step_m} m")))
    }

    /// Zones, barriers and roads.
    fn draw_layers(&self, canvas: &mut Canvas) -> Drawn {
        let drawn = self
            .obstacles
            .map(|obstacles| map_layers::draw(canvas, &self.window, obstacles));
        drawn.unwrap_or_default()
    }

    fn draw_lines(&self, canvas: &mut Canvas) {
        let pixels = |line: &Line| {
            line.places
                .iter()
                .map(|&at| self.window.pixel(at))
                .collect::<Vec<_>>()
        };
        // Every casing goes first, so that none hides a line that runs close by.
        for line in &self.lines {
            canvas.line(
                &pixels(line),
                Pen::new(PAPER, line.pen.width_px + 3.0).faded(0.8),
            );
        }
        for line in &self.lines {
            let points = pixels(line);
            canvas.line(&points, line.pen);
            if line.marks_waypoints {
                draw_waypoints(canvas, &points, line.pen);
            }
        }
        let waypoints: Vec<_> = self
            .waypoints
            .iter()
            .map(|&at| self.window.pixel(at))
            .collect();
        draw_dots(canvas, &waypoints);
        for &(at, colour) in &self.dots {
            canvas.disc(self.window.pixel(at), 5.0, INK);
            canvas.disc(self.window.pixel(at), 3.8, colour);
        }
    }

    fn draw_numbers(&self, canvas: &mut Canvas) {
        const ROOM_PX: Vector2<f64> = Vector2::new(28.0, 16.0);
        let mut taken = Vec::<Pixel>::new();
        for &(at, number) in &self.numbers {
            let at = self.window.pixel(at) + Vector2::new(8.0, -9.0);
            if !taken.iter().any(|other| (other - at).abs() < ROOM_PX) {
                canvas.text(
                    &number.to_string(),
                    *taken.push_mut(at),
                    Lettering::new(14.0, INK).bold().haloed(),
                );
            }
        }
    }

    /// Their names are placed first, and then the `others`.
    fn draw_markers(&self, canvas: &mut Canvas, others: &[Label]) {
        let places = Vec::from_iter(
            self.markers
                .iter()
                .map(|marker| self.window.pixel(marker.at)),
        );
        let mut labels = Vec::new();
        for (marker, &at) in self.markers.iter().zip(&places) {
            Symbol::Marker(marker.colour).draw(canvas, at);
            labels.extend((!marker.label.is_empty()).then(|| Label::of_marker(&marker.label, at)));
        }
        labels.extend_from_slice(others);
        let on_page = |line: &Line| {
            line.places
                .iter()
                .map(|&at| self.window.pixel(at))
                .collect()
        };
        write_labels(
            canvas,
            &self.window,
            &labels,
            &places,
            &Vec::from_iter(self.lines.iter().map(on_page)),
        );
    }

    fn draw_scale_and_north(&self, canvas: &mut Canvas) {
        let (size_px, lettering) = (
            self.window.size_px,
            Lettering::new(16.0, INK).bold().haloed(),
        );
        let bar_m = round_step(220.0 * self.window.pixel_m);
        let (bar_px, corner) = (bar_m / self.window.pixel_m, pixel(20.0, size_px.y - 24.0));
        canvas.polygon(&rectangle(corner, bar_px, 7.0), PAPER, 1.0);
        canvas.polygon(&rectangle(corner, bar_px / 2.0, 7.0), INK, 1.0);
        canvas.line(&rectangle(corner, bar_px, 7.0), Pen::new(INK, 1.2));
        canvas.text(
            &length(bar_m),
            pixel(corner.x + bar_px + 9.0, corner.y + 3.0),
            lettering,
        );

        let x = size_px.x - 28.0;
        let arrow = [
            (0.0, 34.0),
            (10.0, 66.0),
            (0.0, 58.0),
            (-10.0, 66.0),
            (0.0, 34.0),
        ];
        let arrow = arrow.map(|(right, y)| pixel(x + right, y));
        canvas.line(&arrow, Pen::new(PAPER, 4.0).faded(0.9));
        canvas.polygon(&arrow, INK, 1.0);
        canvas.text("N", pixel(x, 20.0), lettering.centred());
    }
}

/// Marks each point, but for those that would cover the one before.
fn draw_dots(canvas: &mut Canvas, points: &[Pixel]) {
    const RADIUS_PX: f64 = 5.0;
    const RIM_PX: f64 = 2.0;
    let mut points = points.to_vec();
    points.dedup_by(|later, earlier| (*later - *earlier).norm() < 2.5 * RADIUS_PX);
    for at in points {
        canvas.disc(at, RADIUS_PX, RAW);
        canvas.disc(at, RADIUS_PX - RIM_PX, PAPER);
    }
}

/// Marks the points of a line, unless there are so many that the marks would hide it.
pub(super) fn draw_waypoints(canvas: &mut Canvas, points: &[Pixel], pen: Pen) {
    let length_px: f64 = points
        .array_windows()
        .map(|[from, to]| (to - from).norm())
        .sum();
    let radius_px = (pen.width_px + 1.0).min(length_px / points.len() as f64 / 3.0);
    if radius_px > pen.width_px {
        for &at in points {
            canvas.disc(at, radius_px, pen.colour);
            canvas.disc(at, radius_px - 1.8, PAPER);
        }
    }
}
