//! The paths and marks that the planning view draws over the ground.

use nalgebra::{Point2, Point3, Vector2};
use switchback::drawing::{BREACH, GOAL, RETURN_HAZARDS, Rgb, START, ZONE, lookouts, mix};

use super::Planning;
use super::draft::Stop;
use super::shading::{CUT, FILL, Shading, runs_by};
use super::shown::{Role, Shown, Station};
use crate::viewer::layers::LOOKOUT;
use crate::viewer::sketch::{INK, Rank, Sketch, WHITE};
use crate::viewer::skin::OPEN;
use crate::viewer::stage::Stage;

const FOCUSED_PX: f32 = 4.6;
const OTHER_PX: f32 = 2.8;
const RAW_PX: f32 = 1.5;
const DROP_LINES: u8 = 60;
const SIGHT_LINES: u8 = 12;
/// More waypoints than this are marked smaller.
const FEW_WAYPOINTS: usize = 30;
/// The band of a built road widens by a step for each of these depths of cut or fill that it passes.
const EARTHWORK_STEPS_M: [f64; 3] = [0.5, 1.5, 3.0];
/// As a share of the camera's distance, so that they keep their size on the screen.
const PAD_SHARE: f64 = 0.014;
const ARROW_SHARE: f64 = 0.05;
const VIA: Rgb = [60, 70, 110];

pub(super) fn of(view: &Planning) -> Sketch {
    let mut sketch = Sketch::default();
    let stage = &view.scene.stage;
    // While the search is replayed, its result would hide it.
    if view.replay.as_ref().is_none_or(|replay| replay.is_over) {
        let focused = view.focused();
        for path in view.visible_paths() {
            let is_focused = focused.is_some_and(|focused| std::ptr::eq(focused, path));
            add_path(&mut sketch, view, path, is_focused);
        }
        if let Some(path) = focused.filter(|path| path.role != Role::Partial) {
            add_sight_lines(&mut sketch, path, stage);
            sketch.models.push(view.ride.model(path, stage));
        }
        add_spots(&mut sketch, view);
    }
    add_search(&mut sketch, view);
    add_outline(&mut sketch, view);
    add_stops(&mut sketch, view);
    add_moves(&mut sketch, view);
    if let Some(at) = view.profile_mark {
        sketch.mark(at, INK, 6.0, format!("{:.0} m", at.z));
    }
    sketch
}

fn points(stations: &[Station]) -> impl Iterator<Item = Point3<f64>> {
    stations.iter().map(|station| station.at)
}

fn add_path(sketch: &mut Sketch, view: &Planning, path: &Shown, is_focused: bool) {
    let (width_px, rank) = match path.role {
        _ if is_focused => (FOCUSED_PX, Rank::Route),
        Role::Raw => (RAW_PX, Rank::Aid),
        _ => (OTHER_PX, Rank::Path),
    };
    let shading = Shading::of(view.colouring, path).filter(|_| is_focused);
    for part in path.parts() {
        if rank > Rank::Casing {
            sketch
                .line(points(part), WHITE, width_px + 2.6)
                .ranked(Rank::Casing);
        }
        let colour = |station: &Station| {
            shading
                .as_ref()
                .map_or(path.colour, |it| it.colour_of(station))
        };
        for (colour, run) in runs_by(part, colour) {
            sketch
                .line(points(run), colour, width_px)
                .ranked(rank)
                .showing_through();
        }
        if is_focused && path.is_built_road() {
            add_earthwork(sketch, part);
        }
    }
    if rank == Rank::Aid {
        return;
    }
    if is_focused && path.vehicle().flies() {
        add_curtain(sketch, path);
    }
    add_take_off_and_landing(sketch, view, path);
    if is_focused {
        add_returns(sketch, view, path);
    }
    for fence in &path.fences {
        sketch.line(fence.iter().copied(), INK, 1.6);
    }
    let is_few = path.waypoints.len() <= FEW_WAYPOINTS;
    if is_few || path.vehicle().flies() {
        for &at in &path.waypoints {
            sketch.mark(at, path.colour, if is_few { 4.6 } else { 3.6 }, "");
        }
    }
}

/// Each stretch from which a return has a hazard, with its lowest return, and the point of no return.
fn add_returns(sketch: &mut Sketch, view: &Planning, path: &Shown) {
    let Some(returns) = path.report().returns() else {
        return;
    };
    let in_cells = |&point: &Point3<f64>| view.scene.stage.terrain.frame().point_to_grid(point);
    for (hazard, colour) in RETURN_HAZARDS.into_iter().rev() {
        for stretch in returns.stretches.iter().filter(|it| it.hazard == hazard) {
            sketch.line(stretch.flight.iter().map(in_cells), colour, 7.0);
            sketch.line(stretch.lowest_return.iter().map(in_cells), colour, 1.8);
        }
    }
    if let Some(stretch) = returns.point_of_no_return() {
        sketch.mark(in_cells(&stretch.flight[0]), INK, 6.0, "point of no return");
    }
}

/// The track on the ground, and lines down to it, by which the eye can tell a flight's height.
fn add_curtain(sketch: &mut Sketch, path: &Shown) {
    for part in path.parts() {
        sketch.line(
            part.iter().map(Station::on_ground),
            mix(path.colour, INK, 0.55),
            1.3,
        );
    }
    for step in 0..=DROP_LINES {
        let station = path.at(path.run_m() * f64::from(step) / f64::from(DROP_LINES));
        sketch.line(
            [station.at, station.on_ground()],
            mix(path.colour, WHITE, 0.25),
            1.0,
        );
    }
}

/// A band on the ground, which is wider where the cut or the fill is deeper.
fn add_earthwork(sketch: &mut Sketch, stations: &[Station]) {
    let kind = |station: &Station| {
        let depth_m = station.height_m().abs();
        let steps = EARTHWORK_STEPS_M
            .iter()
            .filter(|&&step_m| depth_m >= step_m)
            .count();
        (if station.height_m() < 0.0 { CUT } else { FILL }, steps)
    };
    for ((colour, steps), run) in runs_by(stations, kind) {
        if steps > 0 {
            let width_px = FOCUSED_PX + 3.5 + 3.0 * steps as f32;
            sketch
                .line(run.iter().map(Station::on_ground), colour, width_px)
                .ranked(Rank::Road);
        }
    }
}

fn add_take_off_and_landing(sketch: &mut Sketch, view: &Planning, path: &Shown) {
    let [take_off, landing] = path.take_off_and_landing();
    let ends = [
        (take_off, take_off.first(), START, "take-off"),
        (landing, landing.last(), GOAL, "landing"),
    ];
    for (stations, on_ground, colour, label) in ends {
        let Some(on_ground) = on_ground else { continue };
        sketch
            .line(points(stations), colour, FOCUSED_PX + 7.0)
            .ranked(Rank::Road);
        let radius_m = PAD_SHARE * view.scene.camera.distance * view.scene.stage.size_m;
        let ring = (0..=24).map(|step| {
            towards(
                &view.scene.stage,
                on_ground.at.xy(),
                15.0 * f64::from(step),
                radius_m,
            )
        });
        sketch
            .line(ring.map(|at| view.scene.stage.on_ground(at)), colour, 2.5)
            .showing_through();
        // The view's own plan has the marks of its trip.
        if path.role == Role::Other {
            sketch.mark(on_ground.at, colour, 6.0, label);
        }
    }
}

fn towards(stage: &Stage, from: Point2<f64>, bearing_deg: f64, distance_m: f64) -> Point2<f64> {
    let (east, north) = bearing_deg.to_radians().sin_cos();
    stage
        .terrain
        .frame()
        .moved(from.into(), Vector2::new(east, north) * distance_m)
        .into()
}

/// From each lookout that must see the route, to some of its points.
fn add_sight_lines(sketch: &mut Sketch, path: &Shown, stage: &Stage) {
    let route = &path.report().routes()[0];
    for sight in lookouts(route).iter().filter(|sight| sight.must_see) {
        let eye = stage.adopt(route.terrain().frame(), sight.eye);
        for step in 0..=SIGHT_LINES {
            let seen = path.at_share(f64::from(step) / f64::from(SIGHT_LINES));
            sketch
                .line([eye, seen.at], mix(LOOKOUT, WHITE, 0.5), 1.0)
                .ranked(Rank::Verge);
        }
    }
}

/// Breaches are numbered as they are listed. The chosen one, and the first of each kind, are named too.
fn add_spots(sketch: &mut Sketch, view: &Planning) {
    let mut named = Vec::new();
    for (index, (_, spot)) in view.spots().enumerate() {
        let name = spot.fault.name();
        let is_chosen = view.chosen_spot == Some(index);
        let label = match named.contains(&name) {
            _ if is_chosen => spot.fault.to_string(),
            true => String::new(),
            false => (*named.push_mut(name)).to_owned(),
        };
        let radius_px = if is_chosen { 12.0 } else { 9.0 };
        sketch
            .mark(spot.at, BREACH, radius_px, label)
            .signed((index + 1).to_string())
            .giving_way();
    }
}

fn add_search(sketch: &mut Sketch, view: &Planning) {
    let stage = &view.scene.stage;
    if let Some(answer) = &view.answer {
        if let Some(straight) = answer.straight.as_ref().filter(|_| view.shows_straight) {
            sketch
                .line(straight.line.iter().copied(), INK, 2.0)
                .showing_through();
            if let Some((at, fault)) = straight.stop {
                sketch.mark(at, INK, 6.0, format!("stopped by {}", fault.name()));
            }
        }
        if let Some(failure) = answer.no_route() {
            let at = stage.terrain.frame().point_to_grid(failure.nearest());
            sketch.mark(at, INK, 6.0, "nearest point reached");
        }
    }
    let pointed = view
        .replay
        .as_ref()
        .and_then(|replay| replay.node_at(view.scene.pointed_at()?));
    if let Some((node, _)) = pointed {
        let ends = node.parent.into_iter().chain([node.at]);
        sketch.line(ends.map(|at| stage.on_ground(at)), INK, 2.5);
        sketch.mark(stage.on_ground(node.at), OPEN, 4.0, "");
    }
}

/// The zone that is being drawn, with its next corner under the pointer.
fn add_outline(sketch: &mut Sketch, view: &Planning) {
    let stage = &view.scene.stage;
    let corners = view
        .outline
        .iter()
        .filter_map(|&corner| stage.point_of(corner.into()));
    let mut outline: Vec<_> = corners.map(|corner| corner.xy()).collect();
    let Some(&first) = outline.first() else {
        return;
    };
    for &corner in &outline {
        sketch.mark(stage.on_ground(corner), ZONE, 5.0, "");
    }
    outline.extend(view.scene.pointed_at().map(Point2::from));
    outline.push(first);
    for run in stage.draped(&outline, (stage.size().max() / 500.0).max(0.5)) {
        sketch.line(run, ZONE, 2.5).showing_through();
    }
}

fn add_stops(sketch: &mut Sketch, view: &Planning) {
    let stage = &view.scene.stage;
    let draft = view.draft();
    let is_flown = draft.mission.is_some() && draft.vehicle.flies();
    for (stop, at) in view.stop_points() {
        let (colour, sign, label, heading_deg) = match stop {
            Stop::Start => (
                START,
                "A".to_owned(),
                if is_flown { "take-off" } else { "start" },
                draft.headings_deg[0],
            ),
            Stop::Via(index) => (VIA, (index + 1).to_string(), "", None),
            Stop::Goal(_) => (
                GOAL,
                "B".to_owned(),
                if is_flown { "landing" } else { "goal" },
                draft.headings_deg[1],
            ),
        };
        sketch.line([at, stage.on_ground(at.xy())], colour, 2.0);
        if let Some(heading_deg) = heading_deg {
            let length_m = ARROW_SHARE * view.scene.camera.distance * stage.size_m;
            let level = |place: Point2<f64>| Point3::new(place.x, place.y, at.z);
            let tip = towards(stage, at.xy(), heading_deg, length_m);
            let [left, right] = [-155.0, 155.0]
                .map(|turn_deg| towards(stage, tip, heading_deg + turn_deg, length_m / 3.0));
            for barb in [at.xy(), left, right] {
                sketch
                    .line([level(barb), level(tip)], colour, 3.0)
                    .showing_through();
            }
        }
        let radius_px = if view.chosen_stop == Some(stop) {
            12.5
        } else {
            10.0
        };
        sketch.mark(at, colour, radius_px, label).signed(sign);
    }
}

/// Where each place that was snapped went, and where a route to a line or an area ends.
fn add_moves(sketch: &mut Sketch, view: &Planning) {
    let Some(plan) = view.plan() else { return };
    let stage = &view.scene.stage;
    for snap in plan.snaps() {
        let [from, to] =
            [snap.from(), snap.to()].map(|at| stage.on_ground(stage.terrain.frame().to_grid(at)));
        sketch
            .line([from, to], INK, 2.5)
            .ranked(Rank::Route)
            .showing_through();
        sketch.mark(to, INK, 4.5, format!("moved {:.1} m", snap.distance_m()));
    }
    if let Some(path) = view
        .finished()
        .filter(|_| view.draft().goals.is_empty() && view.draft().survey.is_none())
    {
        sketch.mark(path.last().at, GOAL, 7.0, "goal");
    }
}
