//! Heights and slopes along the paths, against the vehicle's limits.
//!
//! The paths differ in length and cross different ground, so each is drawn against its own distance, and one that
//! leaves the ground has its own ground drawn too.

use nalgebra::{Point2, Point3};

use super::canvas::{Canvas, FAINT_INK, Lettering, PAPER, Pen, Pixel, pixel};
use super::chart::Chart;
use super::earthwork::{draw_depths, draw_key, draw_mass_haul, stations_of};
use super::legend::Symbol;
use super::map::draw_waypoints;
use super::named_path::NamedPath;
use super::palette::{BREACH, Rgb, mix};
use super::profile_layers::{Airspace, shade_roads};
use super::scale::span;
use super::sections;
use crate::{Limit, Result, Sample, Station, Vehicle};

const HEIGHTS_PX: f64 = 230.0;
const STRIP_PX: f64 = 110.0;
const TITLE_PX: f64 = 40.0;
const AXIS_PX: f64 = 58.0;
pub(super) const GROUND: Rgb = [214, 204, 184];
pub(super) const GROUND_EDGE: Rgb = [132, 118, 96];
const UNDER_CLEARANCE: Rgb = [250, 226, 150];
const ALLOWED: Rgb = [176, 222, 208];

struct Trace<'a> {
    path: &'a NamedPath<'a>,
    samples: Vec<Sample>,
}

pub(super) fn height_px(vehicle: &Vehicle) -> f64 {
    let strips = match (vehicle.flies(), vehicle.is_road()) {
        (true, _) => 1.0,
        (false, false) => 2.0,
        (false, true) => 4.0,
    };
    TITLE_PX
        + HEIGHTS_PX
        + strips * (TITLE_PX + STRIP_PX)
        + AXIS_PX
        + if vehicle.is_road() {
            sections::HEIGHT_PX
        } else {
            0.0
        }
}

/// A breach, in cells and metres.
pub(super) struct Mark {
    pub at: Point3<f64>,
    pub name: &'static str,
}

/// The last path is the route: the ground and the limits are its own.
pub(super) fn draw(page: &mut Canvas, corner: Pixel, paths: &[NamedPath]) -> Result<()> {
    let traces = paths.iter().map(|path| Trace {
        path,
        samples: path.route.profile(),
    });
    let stations = stations_of(paths.last().map(|path| path.route));
    draw_traces(page, corner, &traces.collect::<Vec<_>>(), &[], &stations)
}

/// Draws the parts of one route end to end, with a break between them.
pub(super) fn draw_in_a_row(
    page: &mut Canvas,
    corner: Pixel,
    parts: &[NamedPath],
    marks: &[Mark],
) -> Result<()> {
    let Some(path) = parts.first() else {
        return Ok(());
    };
    let mut samples: Vec<Sample> = Vec::new();
    for part in parts {
        let last = samples.last().copied();
        let before_m = last.map_or(0.0, |last| last.distance_m);
        samples.extend(last.map(|last| Sample {
            altitude_m: f64::NAN,
            ground_m: f64::NAN,
            grade: f64::NAN,
            ..last
        }));
        samples.extend(part.route.profile().into_iter().map(|sample| Sample {
            distance_m: before_m + sample.distance_m,
            // A flight's points are samples of a curve, and no waypoints.
            waypoint: None,
            ..sample
        }));
    }
    let stations = stations_of(parts.iter().map(|part| part.route));
    draw_traces(page, corner, &[Trace { path, samples }], marks, &stations)
}

fn draw_traces(
    page: &mut Canvas,
    corner: Pixel,
    traces: &[Trace],
    marks: &[Mark],
    stations: &[Station],
) -> Result<()> {
    let Some((main, others)) = traces.split_last() else {
        return Ok(());
    };
    let vehicle = main.path.route.vehicle();
    let length_m = traces
        .iter()
        .filter_map(|trace| Some(trace.samples.last()?.distance_m))
        .fold(1.0, f64::max);

    let mut corner = pixel(corner.x, corner.y + TITLE_PX);
    let (mut chart, key) = heights(main, others, length_m)?;
    draw_marks(&mut chart, main, marks);
    let at = chart.place(page, corner, "Altitude (m)");
    draw_key(page, at, key);

    corner.y += HEIGHTS_PX + TITLE_PX;
    let limits = [(Limit::MaxClimb, 1.0), (Limit::MaxDescent, -1.0)];
    let mut chart = slopes(traces, length_m, vehicle, &limits, |sample| sample.grade)?;
    shade_roads(&mut chart, main.path.route, &main.samples);
    chart.place(
        page,
        corner,
        if vehicle.is_road() {
            "Grade (%)"
        } else {
            "Climb and descent (°)"
        },
    );
    if !vehicle.flies() {
        corner.y += STRIP_PX + TITLE_PX;
        chart = slopes(
            traces,
            length_m,
            vehicle,
            &[(Limit::MaxSideSlope, 1.0)],
            |sample| sample.side_grade,
        )?;
        shade_roads(&mut chart, main.path.route, &main.samples);
        chart.place(
            page,
            corner,
            if vehicle.is_road() {
                "Side slope (%)"
            } else {
                "Side slope (°)"
            },
        );
    }
    if vehicle.is_road() {
        for draw in [draw_depths, draw_mass_haul] {
            corner.y += STRIP_PX + TITLE_PX;
            chart = draw(page, corner, [length_m, STRIP_PX], stations)?;
        }
    }
    chart.label_distances(page, corner);
    sections::draw(
        page,
        pixel(corner.x, corner.y + STRIP_PX + AXIS_PX),
        main.path.route,
    )?;
    Ok(())
}

/// Marks each breach where the path passes nearest to it, and names the first of each kind.
fn draw_marks(chart: &mut Chart, trace: &Trace, marks: &[Mark]) {
    let cell_m = trace.path.route.terrain().frame().cell_m()[0];
    let mut named = Vec::new();
    for mark in marks {
        let off_m = |sample: &&Sample| {
            let aside_m = (Point2::from(sample.at) - mark.at.xy()).norm() * cell_m;
            aside_m.hypot(sample.altitude_m - mark.at.z)
        };
        let on_path = trace
            .samples
            .iter()
            .filter(|sample| !sample.altitude_m.is_nan());
        let Some(nearest) = on_path.min_by(|a, b| off_m(a).total_cmp(&off_m(b))) else {
            continue;
        };
        let at = chart.pixel(nearest.distance_m, mark.at.z);
        chart.canvas.disc(at, 6.5, PAPER);
        chart.canvas.disc(at, 5.0, BREACH);
        if !named.contains(&mark.name) {
            named.push(mark.name);
            let lettering = Lettering::new(14.0, BREACH).bold().haloed();
            let y = (at.y - 14.0 * named.len() as f64).max(10.0);
            // The name goes on the side that has room for it.
            let lettering = if at.x > super::chart::WIDTH_PX / 2.0 {
                lettering.right()
            } else {
                lettering
            };
            chart.canvas.text(mark.name, pixel(at.x, y), lettering);
        }
    }
}

fn named(limit: Limit, value: f64) -> String {
    format!("{} {}", limit.name(), limit.show(value))
}

/// The bands that follow the ground: their limit, their edges in metres above it, and their colour.
fn bands(vehicle: &Vehicle) -> Vec<(String, [f64; 2], Rgb)> {
    let clearance_m = vehicle.limit(Limit::Clearance).unwrap_or(0.0);
    let band = |limit: Limit| {
        let limit_m = vehicle
            .limit(limit)
            .filter(|&limit_m| limit_m > 0.0 && limit.applies(vehicle.flies()))?;
        Some(match limit {
            Limit::Clearance => (
                format!("under {}", named(limit, limit_m)),
                [0.0, limit_m],
                UNDER_CLEARANCE,
            ),
            Limit::MaxAgl => (
                format!("within {}", named(limit, limit_m)),
                [clearance_m, limit_m],
                ALLOWED,
            ),
            _ => (
                format!("within {}", named(limit, limit_m)),
                [-limit_m, limit_m],
                ALLOWED,
            ),
        })
    };
    [Limit::Clearance, Limit::MaxAgl, Limit::MaxCutFill]
        .into_iter()
        .filter_map(band)
        .collect()
}

fn heights(
    main: &Trace,
    others: &[Trace],
    length_m: f64,
) -> Result<(Chart, Vec<(Symbol, String)>)> {
    let vehicle = main.path.route.vehicle();
    let samples = others.iter().chain([main]).flat_map(|trace| &trace.samples);
    let [low_m, high_m] =
        span(samples.flat_map(|sample| [sample.altitude_m, sample.ground_m])).unwrap_or_default();
    // A ceiling far above everything would flatten the rest, so it is only named.
    let ceiling_m = vehicle.limit(Limit::Ceiling).filter(|_| vehicle.flies());
    let near_ceiling_m =
        ceiling_m.filter(|&ceiling_m| ceiling_m <= high_m + (high_m - low_m).max(100.0));
    let airspace = Airspace::along(main.path.route, &main.samples);
    let high_m = airspace
        .raised_top_m([low_m, high_m])
        .max(near_ceiling_m.unwrap_or(high_m));
    let room_m = (0.11 * (high_m - low_m)).max(2.0);
    let range_m = [low_m - room_m, high_m + room_m];
    let mut chart = Chart::new(HEIGHTS_PX, length_m, range_m)?;

    let ground = |chart: &Chart, samples: &[Sample], above_m: f64| -> Vec<Pixel> {
        samples
            .iter()
            .map(|sample| chart.pixel(sample.distance_m, sample.ground_m + above_m))
            .collect()
    };
    let fill = |chart: &mut Chart, edges_m: [f64; 2], colour: Rgb| {
        for run in main.samples.split(|sample| sample.ground_m.is_nan()) {
            let [under, over] = edges_m.map(|above_m| ground(chart, run, above_m));
            chart.canvas.polygon(
                &over
                    .into_iter()
                    .chain(under.into_iter().rev())
                    .collect::<Vec<_>>(),
                colour,
                0.8,
            );
        }
    };
    fill(&mut chart, [low_m - high_m - 2.0 * room_m, 0.0], GROUND);
    let mut key = vec![(
        Symbol::Area(mix(PAPER, GROUND, 0.8)),
        format!("ground under the {}", main.path.name.to_lowercase()),
    )];
    for (name, edges_m, colour) in bands(vehicle) {
        fill(&mut chart, edges_m, colour);
        key.push((Symbol::Area(mix(PAPER, colour, 0.8)), name));
    }
    key.extend(airspace.draw(&mut chart, range_m));
    key.extend(shade_roads(&mut chart, main.path.route, &main.samples));
    chart.canvas.line(
        &ground(&chart, &main.samples, 0.0),
        Pen::new(GROUND_EDGE, 1.0),
    );

    let off_ground = || {
        others
            .iter()
            .filter(|trace| trace.path.route.vehicle().has_own_heights())
    };
    let ground_pen = |trace: &Trace| Pen::new(trace.path.pen.colour, 1.1).dashed().faded(0.7);
    for trace in off_ground() {
        chart
            .canvas
            .line(&ground(&chart, &trace.samples, 0.0), ground_pen(trace));
    }
    key.extend(match off_ground().collect::<Vec<_>>()[..] {
        [] => others.last().map(|raw| {
            (
                Symbol::Line(raw.path.pen),
                if others.len() == 1 {
                    format!("the {}, on its own ground", raw.path.name.to_lowercase())
                } else {
                    "each other path, on its own ground".to_owned()
                },
            )
        }),
        [raw] => Some((
            Symbol::Line(ground_pen(raw)),
            format!("ground under the {}", raw.path.name.to_lowercase()),
        )),
        _ => Some((
            Symbol::Line(Pen::new(FAINT_INK, 1.1).dashed()),
            "ground under each other path".to_owned(),
        )),
    });
    if let Some(ceiling_m) = near_ceiling_m {
        chart.limit(ceiling_m, &named(Limit::Ceiling, ceiling_m), true);
    } else if let Some(ceiling_m) = ceiling_m {
        let note = format!("{} is above this chart", named(Limit::Ceiling, ceiling_m));
        chart.canvas.text(
            &note,
            pixel(super::chart::WIDTH_PX - 8.0, 12.0),
            Lettering::new(14.0, FAINT_INK).right(),
        );
    }

    for trace in others.iter().chain([main]) {
        let place = |sample: &Sample| chart.pixel(sample.distance_m, sample.altitude_m);
        let points: Vec<_> = trace.samples.iter().map(place).collect();
        let waypoints: Vec<_> = trace
            .samples
            .iter()
            .filter(|sample| sample.waypoint.is_some())
            .map(place)
            .collect();
        let pen = Pen {
            width_px: 0.8 * trace.path.pen.width_px,
            ..trace.path.pen
        };
        chart.canvas.line(&points, pen);
        if std::ptr::eq(trace, main) {
            draw_waypoints(&mut chart.canvas, &waypoints, pen);
        }
    }
    airspace.label(&mut chart, range_m);
    Ok((chart, key))
}

/// Each limit comes with the sign of the slopes that it bounds.
fn slopes(
    traces: &[Trace],
    length_m: f64,
    vehicle: &Vehicle,
    limits: &[(Limit, f64)],
    grade: fn(&Sample) -> f64,
) -> Result<Chart> {
    let is_signed = limits.iter().any(|&(_, sign)| sign < 0.0);
    let set = |&(limit, sign): &(Limit, f64)| {
        Some((limit, sign, vehicle.limit(limit).filter(|&deg| deg < 90.0)?))
    };
    let limits: Vec<_> = limits.iter().filter_map(set).collect();
    // A road's engineer thinks in percent.
    let in_unit = |deg: f64| {
        if vehicle.is_road() {
            100.0 * deg.to_radians().tan()
        } else {
            deg
        }
    };
    let shown = |sample: &Sample| in_unit(grade(sample).atan().to_degrees());
    let values = traces.iter().flat_map(|trace| &trace.samples).map(shown);
    let values = values
        .chain(limits.iter().map(|&(_, sign, deg)| sign * in_unit(deg)))
        .chain([0.0, 1.0]);
    let [low, high] = span(values).unwrap_or_default();
    // Room for the limits' names.
    let room = (high - low) * if is_signed { 0.32 } else { 0.25 };
    let range = [
        if is_signed { low - room } else { -0.1 * room },
        high + room,
    ];
    let mut chart = Chart::new(STRIP_PX, length_m, range)?;
    for (index, trace) in traces.iter().enumerate() {
        let steps = trace.samples.array_windows().flat_map(|[from, to]| {
            [from.distance_m, to.distance_m].map(|distance_m| chart.pixel(distance_m, shown(from)))
        });
        let (points, colour) = (steps.collect::<Vec<_>>(), trace.path.pen.colour);
        let width_px = if trace.path.route.len() > 30 {
            1.2
        } else {
            2.0
        };
        let pen = if index + 1 == traces.len() {
            Pen::new(colour, width_px)
        } else {
            Pen::new(colour, 1.0).faded(0.45)
        };
        chart.canvas.line(&points, pen);
    }
    for (limit, sign, deg) in limits {
        chart.limit(sign * in_unit(deg), &named(limit, deg), sign > 0.0);
    }
    Ok(chart)
}
