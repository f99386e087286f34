//! Switchback's own route format: both paths in the DEM's coordinates, at full precision.

use nalgebra::Point3;
use serde_json::{Value, json};

use super::ABOVE_SEA;
use crate::message::{Message, message};
use crate::mission::{Autopilot, Mission, MissionPlan, ParameterChange};
use crate::planner::{Plan, Snap, TripPoint};
use crate::route::{Measures, Report, ReturnStretch, Returns, Route};
use crate::terrain::Frame;

const VERSION: u64 = 1;

pub(crate) fn point(at: Point3<f64>) -> Value {
    json!([at.x, at.y, at.z])
}

pub(crate) fn key(point: TripPoint) -> String {
    match point {
        TripPoint::Start => "start".to_owned(),
        TripPoint::Via(index) => format!("via-{}", index + 1),
        TripPoint::Goal => "goal".to_owned(),
    }
}

pub(crate) fn snap(snap: &Snap) -> Value {
    let [from, to] = [snap.from(), snap.to()].map(|at| [at.x, at.y]);
    json!({"point": key(snap.point()), "from": from, "to": to, "distance_m": snap.distance_m()})
}

fn snaps(snaps: &[Snap]) -> Value {
    snaps.iter().map(snap).collect()
}

/// A route's figures, without its points.
pub(crate) fn figures(measures: &Measures) -> Value {
    let mut figures = json!({
        "length_m": measures.length_m,
        "cost": measures.cost,
        "time_s": measures.time_s,
        "energy_j": measures.energy_j,
        "ascent_m": measures.ascent_m,
        "climb_deg": measures.climb_deg,
        "descent_deg": measures.descent_deg,
        "side_slope_deg": measures.side_slope_deg,
        "pivot_tilt_deg": measures.pivot_tilt_deg,
        "least_clearance_m": measures.least_clearance_m,
        "greatest_clearance_m": measures.greatest_clearance_m,
    });
    if let Some(on_road_m) = measures.on_road_m {
        figures["on_road_m"] = on_road_m.into();
        figures["off_road_m"] = (measures.length_m - on_road_m).into();
    }
    if let Some(cut_m3) = measures.cut_m3 {
        figures["cut_m3"] = cut_m3.into();
        figures["fill_m3"] = measures.fill_m3.into();
        figures["wall_m"] = measures.wall_m.into();
        figures["hairpins"] = measures.hairpins.into();
    }
    figures
}

impl Route {
    /// Its figures and its `points`, as a route file has them.
    pub fn to_json(&self) -> Value {
        path(self)
    }
}

pub(crate) fn path(route: &Route) -> Value {
    let mut path = figures(route.measures());
    path["points"] = route.points().iter().copied().map(point).collect();
    path
}

pub(super) fn route(route: &Route) -> Value {
    let mut document = heading(route);
    document["route"] = path(route);
    document
}

/// What every document about a route starts with.
pub(super) fn heading(route: &Route) -> Value {
    json!({
        "status": "ok",
        "version": VERSION,
        "crs": route.terrain().frame().crs().map(|crs| crs.name()),
        "heights": ABOVE_SEA,
        "vehicle": route.vehicle().name(),
        "minimize": route.vehicle().objective().name(),
    })
}

/// All but the timings, so that the same input writes the same file.
pub(crate) fn plan(plan: &Plan) -> Value {
    let mut document = route(plan.route());
    document["goal"] = plan.goal().into();
    if !plan.snaps().is_empty() {
        document["snapped"] = snaps(plan.snaps());
    }
    if !plan.alternatives().is_empty() {
        document["alternatives"] = plan.alternatives().iter().map(path).collect();
    }
    if let Some(fraction) = plan.next_best_fraction() {
        document["next_best_corridor_percent"] = (100.0 * fraction).into();
    }
    document["raw"] = path(plan.raw());
    document["search"] = json!({"expanded": plan.expanded()});
    document
}

/// As a plan whose route is the flight. The raw path is that of the cruise alone.
pub(super) fn mission_plan(plan: &MissionPlan) -> Value {
    let mut document = route(plan.route());
    document["goal"] = plan.goal().into();
    if !plan.cruise().snaps().is_empty() {
        document["snapped"] = snaps(plan.cruise().snaps());
    }
    document["raw"] = path(plan.cruise().raw());
    document["search"] = json!({"expanded": plan.cruise().expanded()});
    document["mission"] = mission(plan.mission());
    add_mission_figures(&mut document, plan.report());
    document["mission"]["height_allowance_m"] = plan.height_allowance_m().into();
    document["mission"]["side_allowance_m"] = plan.side_allowance_m().into();
    document
}

/// Adds the battery that is left, the returns and the temperatures, as far as a check has them.
pub(crate) fn add_mission_figures(document: &mut Value, report: &Report) {
    if let Some(percent) = report.battery_left_percent() {
        document["route"]["battery_left_percent"] = percent.into();
    }
    if let Some(found) = report.returns() {
        document["returns"] = returns(found);
    }
    if let Some(range) = report.temperatures() {
        document["temperature"] = json!({"assumed_c": range.assumed_c, "coldest_c": range.coldest_c, "warmest_c": range.warmest_c});
    }
}

fn returns(returns: &Returns) -> Value {
    let stretch = |it: &ReturnStretch| {
        let [from, to] = [0, it.flight.len() - 1].map(|end| point(it.flight[end]));
        json!({
            "hazard": it.hazard.name(), "autopilot": it.autopilot, "from_m": it.along_m[0], "to_m": it.along_m[1],
            "from": from, "to": to, "least_clearance_m": it.least_clearance_m,
            "lowest_at": point(it.lowest_return[0]), "lowest_at_s": it.lowest_at_s,
        })
    };
    let others = returns.stretches.iter().filter(|it| !it.hazard.is_unsafe());
    let no_return = returns
        .point_of_no_return()
        .map(|it| json!({"along_m": it.along_m[0], "at": point(it.flight[0])}));
    json!({
        "parameters": if returns.has_parameters { "given" } else { "defaults" },
        "altitude_m": returns.altitude_m,
        "least_safe_altitude_m": returns.least_safe_altitude_m,
        "goes_on_without_link": returns.goes_on_without_link,
        "least_clearance_m": returns.least_clearance_m,
        "greatest_height_m": returns.greatest_height_m,
        "unsafe": Value::from_iter(returns.unsafe_stretches().map(stretch)),
        "other_hazards": Value::from_iter(others.map(stretch)),
        "zones_crossed": returns.zones_crossed,
        "point_of_no_return": no_return,
    })
}

pub(super) fn mission(mission: &Mission) -> Value {
    let change = |it: &ParameterChange| json!({"autopilot": it.autopilot.name(), "name": it.name, "value": it.value, "reason": it.reason});
    json!({
        "autopilot": mission.autopilot().map(Autopilot::name),
        "items": mission.item_count(),
        "fences": mission.fences.len(),
        "rally_points": mission.rally_points.len(),
        "parameters": Value::from_iter(mission.changes.iter().map(change)),
        "notes": Vec::from_iter(mission.notes.iter().map(ToString::to_string)),
    })
}

pub(super) fn read(document: &Value, frame: &Frame) -> Result<Vec<Point3<f64>>, Message> {
    if document["version"]
        .as_u64()
        .is_some_and(|version| version > VERSION)
    {
        return Err(message!(
            "is a route of version {}; this Switchback reads up to {VERSION}. Upgrade it",
            document["version"]
        ));
    }
    if let (Some(theirs), Some(ours)) = (document["crs"].as_str(), frame.crs())
        && theirs != ours.name()
    {
        return Err(message!(
            "is in {theirs} and the DEM in {}. Save the route as .geojson to use it on both",
            ours.name()
        ));
    }
    let points = [&document["route"]["points"], &document["points"], document]
        .into_iter()
        .find_map(Value::as_array);
    let points =
        points.ok_or("holds no route. Expected {\"route\": {\"points\": [[x, y, z], ...]}}")?;
    points
        .iter()
        .enumerate()
        .map(|(index, point)| numbers(point, index))
        .collect()
}

/// Two or three numbers. A missing height is NaN.
fn numbers(point: &Value, index: usize) -> Result<Point3<f64>, Message> {
    match (point[0].as_f64(), point[1].as_f64(), &point[2]) {
        (Some(x), Some(y), z @ (Value::Null | Value::Number(_))) => {
            Ok(Point3::new(x, y, z.as_f64().unwrap_or(f64::NAN)))
        }
        _ => Err(message!(
            "point {} is {point}; expected two or three numbers",
            index + 1
        )),
    }
}
