//! The heights along the paths. They cross different ground, so each has a lane of its own, on one scale of distance.

use kiss3d::egui::{
    self, Align2, Color32, FontId, Painter, Pos2, Rect, Sense, Shape, Ui, pos2, vec2,
};
use switchback::Limit;
use switchback::drawing::{BREACH, Passed, Rgb, ZONE, mix, span, ticks};

use crate::viewer::layers::LOOKOUT;
use crate::viewer::planning::Planning;
use crate::viewer::planning::draft::Stop;
use crate::viewer::planning::shading::{CUT, FILL, Shading, runs_by};
use crate::viewer::planning::shown::{Role, Shown, Station};
use crate::viewer::sketch::{INK, WHITE};
use crate::viewer::widgets::colour;

/// As shares of the window's height.
const FOCUSED_LANE_SHARE: f32 = 0.165;
const OTHER_LANE_SHARE: f32 = 0.055;
const MOST_LANES: usize = 3;
/// The room for the labels of heights, for those of distances, and between lanes.
const LEFT_PX: f32 = 52.0;
const AXIS_PX: f32 = 16.0;
const LANE_GAP_PX: f32 = 6.0;
const SPOT_PX: f32 = 7.0;
const CROWDED_SPOT_PX: f32 = 2.5;
/// A zone's name goes on the first of so many lines that is free.
const NAME_LINES: u8 = 3;
/// A floor or a ceiling is brought into a lane if it is within this of the path's top, or within the lane's own range.
const NEAR_M: f64 = 150.0;
const GROUND: Rgb = [205, 196, 176];
const GROUND_EDGE: Rgb = [132, 118, 96];
const UNDER_CLEARANCE: Rgb = [250, 226, 150];
const ALLOWED: Rgb = [190, 228, 214];
const FAINT: Rgb = [90, 90, 95];

struct Lane<'a> {
    path: &'a Shown,
    painter: Painter,
    plot: Rect,
    run_m: f64,
    range_m: [f64; 2],
}

pub(super) fn show(view: &mut Planning, ui: &mut Ui, width: f32) {
    let Some(focused) = view.focused() else {
        return;
    };
    let mut others: Vec<_> = view
        .visible_paths()
        .rev()
        .filter(|path| path.name != focused.name)
        .collect();
    others.sort_by_key(|path| path.role == Role::Raw);
    others.truncate(MOST_LANES - 1);
    let window_px = ui.ctx().content_rect().height();
    let [focused_px, other_px] =
        [FOCUSED_LANE_SHARE, OTHER_LANE_SHARE].map(|share| share * window_px);
    let height = focused_px + others.len() as f32 * (other_px + LANE_GAP_PX) + AXIS_PX;
    let (response, painter) = ui.allocate_painter(vec2(width, height), Sense::click());
    let run_m = others
        .iter()
        .map(|path| path.run_m())
        .fold(focused.run_m().max(1.0), f64::max);

    let mut corner = response.rect.min + vec2(LEFT_PX, 0.0);
    let mut lanes = Vec::new();
    for path in [focused].into_iter().chain(others) {
        let lane_px = if lanes.is_empty() {
            focused_px
        } else {
            other_px
        };
        let plot = Rect::from_min_size(corner, vec2(width - LEFT_PX - SPOT_PX, lane_px));
        corner.y += lane_px + LANE_GAP_PX;
        let lane = Lane {
            path,
            painter: painter.with_clip_rect(plot),
            plot,
            run_m,
            range_m: range_m(path),
        };
        lane.draw(view, &painter, lanes.is_empty());
        lanes.push(lane);
    }
    for (distance_km, words) in ticks([0.0, run_m / 1e3], 9) {
        let at = pos2(
            lanes[0].place(distance_km * 1e3, 0.0).x,
            corner.y - LANE_GAP_PX + 2.0,
        );
        write(
            &painter,
            at,
            Align2::CENTER_TOP,
            format!("{words} km"),
            FAINT,
        );
    }

    let pointer = response.hover_pos();
    let click = pointer.filter(|_| response.clicked());
    let clicked_spot = draw_spots(view, &lanes, &painter, click);
    let pointed =
        pointer.and_then(|at| Some((lanes.iter().find(|lane| lane.plot.contains(at))?, at)));
    let mark = pointed.map(|(lane, at)| lane.point_at(at).at);
    let picked = pointed
        .filter(|_| response.clicked())
        .map(|(lane, _)| lane.path.name.clone());
    view.profile_mark = mark;
    match clicked_spot {
        Some(index) => view.go_to_spot(index),
        None => view.picked = picked.or(view.picked.take()),
    }
}

/// Draws the breaches, and gives the index of the one that was clicked. Only those with room are numbered.
fn draw_spots(
    view: &Planning,
    lanes: &[Lane],
    painter: &Painter,
    click: Option<Pos2>,
) -> Option<usize> {
    let mut numbered: Vec<(usize, Pos2)> = Vec::new();
    for (index, (path, spot)) in view.spots().enumerate() {
        let Some(lane) = lanes.iter().find(|lane| lane.path.name == path.name) else {
            continue;
        };
        let at = lane.plot.clamp(lane.place(spot.distance_m, spot.at.z));
        let is_crowded = (numbered.iter()).any(|(_, other)| other.distance(at) < 2.0 * SPOT_PX);
        if is_crowded {
            painter.circle_filled(at, CROWDED_SPOT_PX, colour(BREACH));
        } else {
            numbered.push((index, at));
        }
    }
    for &(index, at) in &numbered {
        badge(painter, at, BREACH, index + 1);
    }
    let click = click?;
    let clicked = (numbered.iter()).find(|(_, at)| click.distance(*at) <= SPOT_PX);
    clicked.map(|&(index, _)| index)
}

/// The heights that a path's lane shows. What is far above it would flatten the rest, and is only named.
fn range_m(path: &Shown) -> [f64; 2] {
    let heights_m = path
        .stations
        .iter()
        .flat_map(|station| [station.at.z, station.ground_m]);
    let [low_m, high_m] = span(heights_m).unwrap_or_default();
    let farthest_m = high_m + (high_m - low_m).max(NEAR_M);
    let floors_m = path
        .passed
        .iter()
        .flat_map(|passed| &passed.blocks)
        .map(|block| block.floor_m);
    let overhead_m = floors_m.chain(path.vehicle().limit(Limit::Ceiling));
    let high_m = overhead_m
        .filter(|&altitude_m| altitude_m <= farthest_m)
        .fold(high_m, f64::max);
    let room_m = (high_m - low_m).max(10.0);
    [low_m - 0.06 * room_m, high_m + 0.18 * room_m]
}

fn write(painter: &Painter, at: Pos2, corner: Align2, words: impl ToString, ink: Rgb) -> Rect {
    painter.text(at, corner, words, FontId::proportional(11.0), colour(ink))
}

fn badge(painter: &Painter, at: Pos2, fill: Rgb, number: usize) {
    painter.circle(at, SPOT_PX, colour(fill), (1.0, Color32::WHITE));
    painter.text(
        at,
        Align2::CENTER_CENTER,
        number,
        FontId::proportional(9.5),
        Color32::WHITE,
    );
}

impl Lane<'_> {
    fn place(&self, distance_m: f64, altitude_m: f64) -> Pos2 {
        let [low_m, high_m] = self.range_m;
        // Infinite floors and tops end just outside the lane.
        let down = ((high_m - altitude_m) / (high_m - low_m)).clamp(-10.0, 10.0);
        self.plot
            .lerp_inside([(distance_m / self.run_m) as f32, down as f32])
    }

    /// `outside` also paints in the margins.
    fn draw(&self, view: &Planning, outside: &Painter, is_focused: bool) {
        self.painter.rect_filled(self.plot, 0.0, Color32::WHITE);
        let mut key = vec![(self.path.colour, self.path.name.clone())];
        key.extend(self.draw_bands());
        for passed in &self.path.passed {
            self.draw_zone(passed);
        }
        self.fill(|_| f64::NEG_INFINITY, |station| station.ground_m, GROUND);
        if self.path.is_built_road() {
            self.fill(
                |station| station.at.z.min(station.ground_m),
                |station| station.ground_m,
                CUT,
            );
            self.fill(
                |station| station.ground_m,
                |station| station.at.z.max(station.ground_m),
                FILL,
            );
        }
        for run in self.known_runs() {
            self.trace(run, |station| station.ground_m, 1.0, GROUND_EDGE);
        }
        for (altitude_m, words) in ticks(self.range_m, if is_focused { 6 } else { 3 }) {
            let at = self.place(0.0, altitude_m);
            self.painter.hline(
                self.plot.x_range(),
                at.y,
                (1.0, Color32::from_black_alpha(18)),
            );
            if self.plot.y_range().shrink(3.0).contains(at.y) {
                write(
                    outside,
                    at - vec2(5.0, 0.0),
                    Align2::RIGHT_CENTER,
                    format!("{words} m"),
                    FAINT,
                );
            }
        }
        key.extend(self.draw_ceiling());
        self.draw_path(view, is_focused);
        let key_place = self.draw_key(&key[..if is_focused { key.len() } else { 1 }]);
        if is_focused {
            self.name_zones(key_place);
            self.draw_trip(view);
        }
    }

    /// The runs of stations that are over known ground.
    fn known_runs(&self) -> impl Iterator<Item = &[Station]> {
        self.path
            .parts()
            .flat_map(|part| part.split(|station| station.ground_m.is_nan()))
    }

    fn trace(
        &self,
        stations: &[Station],
        altitude_m: fn(&Station) -> f64,
        width_px: f32,
        ink: Rgb,
    ) {
        let place = |station: &Station| self.place(station.distance_m, altitude_m(station));
        let mut points: Vec<_> = stations.iter().map(place).collect();
        points.dedup_by(|later, earlier| later.distance(*earlier) < 1.0);
        points.extend(
            stations
                .last()
                .map(place)
                .filter(|last| points.last() != Some(last)),
        );
        self.painter
            .add(Shape::line(points, (width_px, colour(ink))));
    }

    fn fill(&self, low_m: impl Fn(&Station) -> f64, high_m: impl Fn(&Station) -> f64, ink: Rgb) {
        let mut mesh = egui::Mesh::default();
        for [from, to] in self.known_runs().flat_map(<[Station]>::array_windows) {
            let first = mesh.vertices.len() as u32;
            for station in [from, to] {
                for altitude_m in [low_m(station), high_m(station)] {
                    mesh.colored_vertex(self.place(station.distance_m, altitude_m), colour(ink));
                }
            }
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first + 1, first + 2, first + 3);
        }
        self.painter.add(mesh);
    }

    /// Gives their entries in the key.
    fn draw_bands(&self) -> Vec<(Rgb, String)> {
        let vehicle = self.path.vehicle();
        let clearance_m = vehicle.limit(Limit::Clearance).unwrap_or(0.0);
        let mut key = Vec::new();
        let bands = [
            (Limit::Clearance, 0.0, UNDER_CLEARANCE),
            (Limit::MaxAgl, clearance_m, ALLOWED),
        ];
        for (limit, from_m, ink) in bands {
            if let Some(to_m) = vehicle.limit(limit).filter(|&limit_m| limit_m > 0.0) {
                self.fill(
                    |station| station.ground_m + from_m,
                    |station| station.ground_m + to_m,
                    ink,
                );
                key.push((ink, format!("{} {}", limit.name(), limit.show(to_m))));
            }
        }
        key
    }

    fn draw_ceiling(&self) -> Option<(Rgb, String)> {
        let ceiling_m = self.path.vehicle().limit(Limit::Ceiling)?;
        let ends = [0.0, self.run_m].map(|distance_m| self.place(distance_m, ceiling_m));
        self.painter
            .extend(Shape::dashed_line(&ends, (1.3, colour(INK)), 7.0, 4.0));
        Some((INK, format!("ceiling {}", Limit::Ceiling.show(ceiling_m))))
    }

    fn boxes(&self, passed: &Passed) -> Vec<Rect> {
        let boxes = passed.blocks.iter().map(|block| {
            let [from_m, to_m] = block.distances_m;
            Rect::from_min_max(
                self.place(from_m, block.top_m),
                self.place(to_m, block.floor_m),
            )
        });
        boxes.collect()
    }

    fn draw_zone(&self, passed: &Passed) {
        let ink = if passed.is_of_sight { LOOKOUT } else { ZONE };
        let boxes = self.boxes(passed);
        // A barrier has no width to fill.
        let is_thin = boxes.iter().map(Rect::width).sum::<f32>() < 2.0;
        let mut mesh = egui::Mesh::default();
        for &place in &boxes {
            let place = if is_thin {
                place.expand2(vec2(1.0, 0.0))
            } else {
                place
            };
            mesh.add_colored_rect(
                place,
                colour(ink).gamma_multiply(if is_thin { 1.0 } else { 0.25 }),
            );
            for y in [place.top(), place.bottom()] {
                mesh.add_colored_rect(
                    Rect::from_x_y_ranges(place.x_range(), y - 0.7..=y + 0.7),
                    colour(ink),
                );
            }
        }
        self.painter.add(mesh);
    }

    fn name_zones(&self, key_place: Rect) {
        let mut taken = vec![key_place];
        for passed in &self.path.passed {
            let boxes = self.boxes(passed);
            let middle = boxes[boxes.len() / 2];
            let mut words = passed.name.clone();
            if middle.bottom() < self.plot.top() {
                words += " (far above)";
            }
            let ink = colour(if passed.is_of_sight { LOOKOUT } else { ZONE });
            let text = self
                .painter
                .layout_no_wrap(words, FontId::proportional(11.0), ink);
            let room = self.plot.shrink2(text.size() / 2.0 + vec2(2.0, 1.0));
            let at = pos2(middle.center().x, middle.top().max(self.plot.top()) + 8.0)
                .min(room.max)
                .max(room.min);
            let on_line = |line: u8| {
                let down = vec2(0.0, f32::from(line) * (text.size().y + 1.0));
                Rect::from_center_size(at + down, text.size())
            };
            let is_free = |place: &Rect| {
                let is_struck_by_floor = place.y_range().contains(middle.bottom());
                !is_struck_by_floor && !taken.iter().any(|other| other.intersects(*place))
            };
            if let Some(place) = (0..NAME_LINES).map(on_line).find(is_free) {
                self.painter.galley(place.min, text, ink);
                taken.push(place);
            }
        }
    }

    fn draw_path(&self, view: &Planning, is_focused: bool) {
        let shading = Shading::of(view.colouring, self.path).filter(|_| is_focused);
        let ink = |station: &Station| {
            shading
                .as_ref()
                .map_or(self.path.colour, |it| it.colour_of(station))
        };
        // A thick line would hide a road's cut and fill.
        let width_px = if is_focused && !self.path.is_built_road() {
            2.4
        } else {
            1.3
        };
        for part in self.path.parts() {
            for (ink, run) in runs_by(part, ink) {
                self.trace(run, |station| station.at.z, width_px, ink);
            }
        }
    }

    /// The via points, and the vehicle once it has set off.
    fn draw_trip(&self, view: &Planning) {
        if view.ride.share.is_some() {
            let station = view.ride.station(self.path);
            self.painter.circle(
                self.place(station.distance_m, station.at.z),
                4.0,
                colour(INK),
                (1.0, Color32::WHITE),
            );
        }
        for (stop, at) in view
            .stop_points()
            .into_iter()
            .filter(|_| self.path.role == Role::Finished)
        {
            if let Stop::Via(index) = stop {
                let station = self.path.nearest(at.xy());
                badge(
                    &self.painter,
                    self.place(station.distance_m, station.at.z),
                    mix(INK, WHITE, 0.2),
                    index + 1,
                );
            }
        }
    }

    /// Gives the room that it takes.
    fn draw_key(&self, entries: &[(Rgb, String)]) -> Rect {
        let mut at = self.plot.left_top() + vec2(8.0, 8.0);
        let mut taken = Rect::from_pos(at);
        for (ink, words) in entries {
            let swatch = Rect::from_center_size(at + vec2(5.0, 0.0), vec2(10.0, 6.0));
            self.painter.rect_filled(swatch, 1.0, colour(*ink));
            let beside = at + vec2(14.0, 0.0);
            taken |= write(&self.painter, beside, Align2::LEFT_CENTER, words, INK);
            at.x = taken.right() + 10.0;
        }
        taken
    }

    /// Marks the station under the pointer, with its figures.
    fn point_at(&self, pointer: Pos2) -> Station {
        let station = self
            .path
            .at(f64::from((pointer.x - self.plot.left()) / self.plot.width()) * self.run_m);
        let at = self.place(station.distance_m, station.at.z);
        self.painter
            .vline(at.x, self.plot.y_range(), (1.0, Color32::DARK_GRAY));
        self.painter.circle_filled(at, 4.0, Color32::BLACK);
        let height = match station.height_m() {
            height_m if self.path.vehicle().flies() => {
                format!(", {height_m:.0} m above the ground")
            }
            _ if !self.path.is_built_road() => String::new(),
            height_m if height_m < 0.0 => format!(", cut {:.1} m", -height_m),
            height_m => format!(", fill {height_m:.1} m"),
        };
        let words = format!(
            "{:.0} m along: altitude {:.0} m{height}, {:+.1}°, {:.1} m/s",
            station.distance_m, station.at.z, station.pitch_deg, station.speed_m_s
        );
        write(
            &self.painter,
            self.plot.left_bottom() + vec2(8.0, -2.0),
            Align2::LEFT_BOTTOM,
            words,
            INK,
        );
        station
    }
}
