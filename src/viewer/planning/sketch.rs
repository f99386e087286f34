//! The paths and marks that the planning view draws over the ground.

use nalgebra::{Point2, Point3};

use super::Planning;
use super::job::{Shown, point};
use crate::picture::palette::{GOAL, Rgb, START, mix};
use crate::viewer::scene::Sketch;
use crate::viewer::skin::OPEN;
use crate::{Error, Place};

const WHITE: Rgb = [255; 3];
const INK: Rgb = [30, 30, 35];
const DROP_LINES: u8 = 40;
/// More waypoints than this are marked smaller.
const FEW_WAYPOINTS: usize = 30;

pub(super) fn of(view: &Planning) -> Sketch {
    let (mut sketch, stage) = (Sketch::default(), &view.scene.stage);
    // While the search is replayed, its result would hide it.
    let paths: Vec<&Shown> = view
        .visible_paths()
        .filter(|_| view.replay.as_ref().is_none_or(|replay| replay.is_over))
        .collect();
    if let Some(flight) = paths.last().filter(|path| path.route.vehicle().flies()) {
        sketch.line(
            flight
                .profile
                .iter()
                .map(|sample| stage.on_ground(sample.at)),
            mix(flight.colour, INK, 0.55),
            1.5,
        );
        for step in 0..=DROP_LINES {
            let at = flight.at(flight.run_m() * f64::from(step) / f64::from(DROP_LINES));
            sketch.line(
                [at, stage.on_ground(at.xy())],
                mix(flight.colour, INK, 0.3),
                1.0,
            );
        }
    }
    let width_px = |path: &Shown| if path.name == "raw" { 6.5 } else { 3.2 };
    paths
        .iter()
        .for_each(|path| sketch.line(path.profile.iter().map(point), WHITE, width_px(path) + 2.0));
    for path in &paths {
        sketch.line(path.profile.iter().map(point), path.colour, width_px(path));
        let is_few = path.route.len() <= FEW_WAYPOINTS;
        let waypoints = path
            .route
            .in_cells()
            .iter()
            .filter(|_| is_few || path.name != "raw" || paths.len() == 1);
        waypoints.for_each(|&at| sketch.mark(at, path.colour, if is_few { 4.2 } else { 2.8 }, ""));
    }
    if let Some(answer) = &view.answer {
        if let Some(straight) = answer.straight.as_ref().filter(|_| view.shows_straight) {
            sketch.line(straight.line.iter().copied(), INK, 2.0);
            straight.stop.inspect(|(at, fault)| {
                sketch.mark(*at, INK, 6.0, format!("stopped by {}", fault.name()))
            });
        }
        if let Err(Error::NoRoute(failure)) = &answer.plan {
            sketch.mark(
                stage.terrain.frame().point_to_grid(failure.nearest()),
                INK,
                6.0,
                "nearest point reached",
            );
        }
    }
    let mut mark_place = |place: Place, colour: Rgb, label: &str| {
        let on_path = |at: Point2<f64>| {
            paths
                .last()?
                .route
                .in_cells()
                .iter()
                .find(|point| (point.xy() - at).norm() < 1e-6)
                .copied()
        };
        view.locate(place).inspect(|&at| {
            sketch.mark(
                on_path(at).unwrap_or_else(|| stage.on_ground(at)),
                colour,
                7.0,
                label,
            )
        });
    };
    view.given
        .iter()
        .flat_map(|trip| trip.vias())
        .for_each(|&via| mark_place(via, INK, "via"));
    view.start
        .inspect(|&start| mark_place(start, START, "start"));
    view.goals
        .iter()
        .for_each(|&goal| mark_place(goal, GOAL, "goal"));
    if let Some((path, share)) = view.ridden().zip(view.ride.share) {
        sketch.mark(
            path.at(share * path.run_m()),
            INK,
            8.0,
            path.route.vehicle().name(),
        );
    }
    view.profile_mark
        .inspect(|at: &Point3<f64>| sketch.mark(*at, INK, 6.0, format!("{:.0} m", at.z)));
    if let Some((node, _)) = view
        .replay
        .as_ref()
        .and_then(|replay| replay.node_at(view.scene.pointed_at()?))
    {
        sketch.line(
            node.parent
                .into_iter()
                .chain([node.at])
                .map(|at| stage.on_ground(at)),
            INK,
            2.5,
        );
        sketch.mark(stage.on_ground(node.at), OPEN, 4.0, "");
    }
    sketch
}
