//! Routes and vehicles in words and tables.

use nalgebra::Point3;

use super::safety;
use crate::mission::Mission;
use crate::planner::Plan;
use crate::route::{Measures, Report, Route};
use crate::terrain::{Frame, Location, MapPoint};
use crate::units::{duration, energy};
use crate::vehicle::{CrossSection, Limit, Objective, Spec, Vehicle};

pub(super) fn angle(degrees: f64) -> String {
    Limit::MaxClimb.show((degrees * 10.0).round() / 10.0)
}

/// A point as it can be typed: in WGS84 where that is known.
pub(super) fn place(frame: &Frame, at: Point3<f64>) -> String {
    let map = MapPoint::new(at.x, at.y);
    let digits = if frame.crs().is_some_and(|crs| crs.is_geographic()) {
        6
    } else {
        1
    };
    frame.to_lat_lon(map).map_or_else(
        || format!("{:.digits$}", Location::from(map)),
        |at| format!("{:.6}", Location::from(at)),
    )
}

pub(super) fn vehicle(vehicle: &Vehicle) -> String {
    let named = |&limit: &Limit| {
        Some(format!(
            "{} {}",
            limit.name(),
            limit.show(vehicle.limit_in_force(limit)?)
        ))
    };
    let mut limits: Vec<_> = Limit::ALL.iter().filter_map(named).collect();
    limits.extend(
        vehicle
            .usable_energy_j()
            .map(|usable_j| format!("battery {} above its reserve", energy(usable_j))),
    );
    let limits = if limits.is_empty() {
        "no limits".to_owned()
    } else {
        limits.join(", ")
    };
    let wind = vehicle.wind();
    let wind = wind.blows().then(|| {
        format!(
            "; wind {:.1} m/s from {}°",
            wind.speed_m_s(),
            wind.from_deg()
        )
    });
    let mut objective = vehicle.objective().name().to_owned();
    if vehicle.objective() == Objective::Earthwork {
        objective += &format!(" plus {} m³ a metre", vehicle.spec(Spec::LengthPrice));
    }
    let section = CrossSection::of(vehicle).map_or(String::new(), |it| {
        format!(
            "; {} m wide, cut at {} to 1, fill at {} to 1",
            it.width_m, it.cut_slope, it.fill_slope
        )
    });
    format!(
        "{}: {limits}{}{section}; minimising {objective}",
        vehicle.name(),
        wind.unwrap_or_default(),
    )
}

pub(super) fn of_plan(plan: &Plan) -> String {
    let milliseconds = |time: std::time::Duration| time.as_secs_f64() * 1e3;
    let searched = match plan.expanded() {
        0 => "Smoothed".to_owned(),
        nodes => format!(
            "Searched {nodes} nodes in {:.1} ms, and smoothed",
            milliseconds(plan.search_time())
        ),
    };
    let names =
        Vec::from_iter((1..=plan.alternatives().len()).map(|it| format!("alternative {it}")));
    let mut routes = match names.is_empty() && !plan.smoothing_time().is_zero() {
        true => vec![("raw", plan.raw()), ("smoothed", plan.route())],
        false => vec![("route", plan.route())],
    };
    routes.extend(names.iter().map(String::as_str).zip(plan.alternatives()));
    if plan.smoothing_time().is_zero() {
        return comparison(&routes).trim_end().to_owned();
    }
    let has_corridors =
        plan.route().vehicle().objective() == Objective::Earthwork && plan.expanded() > 0;
    let none = has_corridors.then(|| "No road was found in another corridor.\n".to_owned());
    let next_best = plan.next_best_fraction().map(|it| {
        format!(
            "The best road in another corridor costs about {:.0}% more.\n",
            100.0 * it
        )
    });
    format!(
        "{}\n{}{searched} in {:.1} ms.",
        comparison(&routes),
        next_best.or(none).unwrap_or_default(),
        milliseconds(plan.smoothing_time())
    )
}

/// A mission's flight, and the number of its items.
pub(super) fn of_mission(mission: &Mission, report: &Report) -> String {
    let limits = report
        .routes()
        .first()
        .map(|route| vehicle(route.vehicle()));
    format!(
        "{}{}\n\n{}\nThe mission has {} items.",
        safety::of_changes(mission.parameter_changes()),
        limits.unwrap_or_default(),
        of_report(report),
        mission.item_count()
    )
}

/// The figures of all that was checked, and where it is nearest to the ground.
pub(super) fn of_report(report: &Report) -> String {
    let Some(first) = report.routes().first() else {
        return String::new();
    };
    let whole = Column {
        title: "route",
        points: report.routes().iter().map(Route::len).sum(),
        measures: report.measures(),
        objective: first.vehicle().objective(),
    };
    let mut text = columns(&[whole]);
    if let Some(low) = report.low_point() {
        text += &format!(
            "Nearest to the ground at {}.\n",
            place(first.terrain().frame(), low.at)
        );
    }
    text + &safety::of_report(report)
}

struct Column<'a> {
    title: &'a str,
    points: usize,
    measures: Measures,
    objective: Objective,
}

/// The vehicle of the first of some routes, and then their figures side by side, each under its title.
pub fn comparison(routes: &[(&str, &Route)]) -> String {
    let limits = routes.first().map(|(_, route)| vehicle(route.vehicle()));
    format!("{}\n\n{}", limits.unwrap_or_default(), table(routes))
}

fn table(routes: &[(&str, &Route)]) -> String {
    let column = |&(title, route): &(_, &Route)| Column {
        title,
        points: route.len(),
        measures: *route.measures(),
        objective: route.vehicle().objective(),
    };
    columns(&routes.iter().map(column).collect::<Vec<_>>())
}

fn columns(routes: &[Column]) -> String {
    let metres = |length_m: f64| format!("{length_m:.0} m");
    let volume = |volume_m3: f64| format!("{volume_m3:.0} m³");
    let tenths = |length_m: f64| format!("{length_m:.1} m");
    let is_plain = |route: &Column| {
        let Measures {
            length_m,
            time_s,
            energy_j,
            cost,
            ..
        } = route.measures;
        let plain = match route.objective {
            Objective::Distance => length_m,
            Objective::Time => time_s,
            Objective::Energy => energy_j,
            Objective::Earthwork => return false,
        };
        (cost - plain).abs() <= 1e-6 * plain
    };
    let shows_cost = !routes.iter().all(is_plain);
    type Cell<'a> = &'a dyn Fn(&Column) -> Option<String>;
    let rows: [(&str, Cell); 18] = [
        ("points", &|route| Some(route.points.to_string())),
        ("length", &|route| Some(metres(route.measures.length_m))),
        ("  on roads", &|route| route.measures.on_road_m.map(metres)),
        ("  off roads", &|route| {
            Some(metres(route.measures.length_m - route.measures.on_road_m?))
        }),
        ("cost", &|route| {
            shows_cost.then(|| format!("{:.1}", route.measures.cost))
        }),
        ("height gained", &|route| {
            Some(metres(route.measures.ascent_m))
        }),
        ("steepest climb", &|route| {
            Some(angle(route.measures.climb_deg))
        }),
        ("steepest descent", &|route| {
            Some(angle(route.measures.descent_deg))
        }),
        ("side slope", &|route| {
            route.measures.side_slope_deg.map(angle)
        }),
        ("tilt at a pivot", &|route| {
            route.measures.pivot_tilt_deg.map(angle)
        }),
        ("least above ground", &|route| {
            route.measures.least_clearance_m.map(tenths)
        }),
        ("most above ground", &|route| {
            route.measures.greatest_clearance_m.map(tenths)
        }),
        ("cut", &|route| route.measures.cut_m3.map(volume)),
        ("fill", &|route| route.measures.fill_m3.map(volume)),
        ("retaining wall", &|route| route.measures.wall_m.map(metres)),
        ("hairpins", &|route| {
            Some(route.measures.hairpins?.to_string())
        }),
        ("time", &|route| Some(duration(route.measures.time_s))),
        ("energy", &|route| Some(energy(route.measures.energy_j))),
    ];
    let line = |label: &str, cells: Vec<String>| {
        let cells = cells
            .iter()
            .zip(routes)
            .map(|(cell, Column { title, .. })| format!("{cell:>0$}", title.len().max(13) + 3));
        format!("{label:<18}{}\n", cells.collect::<String>())
    };
    let mut text = line(
        "",
        routes.iter().map(|route| route.title.to_owned()).collect(),
    );
    for (label, cell) in rows {
        let cells: Vec<_> = routes.iter().map(cell).collect();
        if cells.iter().any(Option::is_some) {
            text += &line(
                label,
                cells
                    .into_iter()
                    .map(|cell| cell.unwrap_or("-".into()))
                    .collect(),
            );
        }
    }
    text
}
