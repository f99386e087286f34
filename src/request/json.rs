//! An outcome as JSON.

use serde_json::{Map, Value, json};

use super::outcome::{Answer, Outcome, Status};
use super::results::{CostTable, DemInfo, Row, SiteReach, Spot};
use crate::error::Error;
use crate::io::export::json::{self, figures, key, path, point};
use crate::io::export::reach::noting_ignored;
use crate::io::export::{Sorties, Subject};
use crate::message::{Message, Notice, Setting, Spelling};
use crate::{Breach, Corridor, Crs, Diagnosis, NoRoute, Plan, Remedy, Report, Terrain};

const VERSION: u64 = 1;

impl Outcome {
    /// It as one object, with its `status` and any `notices`. Points are the DEM's coordinates and metres.
    pub fn to_json(&self, spelling: Spelling) -> Value {
        let mut document = json!({"status": null});
        merge(
            &mut document,
            match &self.answer {
                Ok(answer) => self.of_answer(answer, spelling),
                Err(error) => of_error(error, spelling),
            },
        );
        document["status"] = self.status().name().into();
        if !self.sites.is_empty() {
            document["sites"] = self.sites.clone().into();
        }
        if !self.notices.is_empty() {
            let entry = |notice: &Notice| json!({"level": notice.level, "kind": notice.kind, "text": notice.message.spelled(spelling)});
            document["notices"] = self.notices.iter().map(entry).collect();
        }
        document
    }

    fn of_answer(&self, answer: &Answer, spelling: Spelling) -> Value {
        match answer {
            Answer::Plan(plan) => with_timings(json::plan(plan), plan, spelling),
            Answer::SmoothedMission(it) => with_timings(json::plan(it.plan()), it.plan(), spelling),
            Answer::Mission(plan) => with_breaches(
                with_timings(Subject::Mission(plan).json(), plan.cruise(), spelling),
                plan.report(),
            ),
            Answer::Sorties {
                sorties,
                photography,
            } => Sorties(sorties, photography.as_deref()).json(),
            Answer::NoRoute(why) => of_diagnosis(why, spelling),
            Answer::Checked { report, .. } => of_report(report, spelling),
            Answer::Lifted {
                mission,
                report,
                items_before,
            } => {
                let mut document = Subject::Lifted(mission, report).json();
                document["mission"]["items_before"] = (*items_before).into();
                document
            }
            Answer::Unmended {
                breaches, labels, ..
            } => of_breaches(breaches, labels),
            Answer::Reach(sites) => noting_ignored(of_reach(sites), &sites.reach.ignored_limits()),
            Answer::Corridor(corridor) => {
                noting_ignored(of_corridor(corridor), &corridor.ignored_limits())
            }
            Answer::Matrix(table) => {
                noting_ignored(of_matrix(table), &table.matrix.ignored_limits())
            }
            Answer::Batch(tally) => {
                json!({"routed": tally.routed, "no_route": tally.no_route, "stopped": tally.stopped, "bad": tally.bad})
            }
            Answer::Info(info) => of_info(info),
            Answer::Fetched {
                terrain,
                sides_deg: [south, west, north, east],
            } => {
                let mut document = of_grid(terrain);
                let file = self.files.first().map(|file| file.name.to_string_lossy());
                merge(
                    &mut document,
                    json!({"file": file, "south": south, "west": west, "north": north, "east": east}),
                );
                #[cfg(feature = "download")]
                merge(&mut document, json!({"credit": crate::COPERNICUS_CREDIT}));
                document
            }
        }
    }
}

impl Row {
    /// Its `id`, and then what [`Outcome::to_json`] gives for a plan, without the timings.
    pub fn to_json(&self, spelling: Spelling) -> Value {
        let mut document = json!({"id": self.id});
        merge(
            &mut document,
            match &self.plan {
                Ok(plan) => json::plan(plan),
                Err(error) => of_error(error, spelling),
            },
        );
        document
    }
}

fn merge(document: &mut Value, more: Value) {
    if let (Value::Object(fields), Value::Object(more)) = (document, more) {
        fields.extend(more);
    }
}

pub(super) fn of_error(error: &Error, spelling: Spelling) -> Value {
    let mut document = json!({"status": Status::of_error(error).name()});
    merge(
        &mut document,
        match error {
            Error::NoRoute(failure) => of_no_route(failure, spelling),
            Error::Breaches(breaches) => of_breaches(breaches, &[]),
            Error::Stopped(why) => json!({"reason": why.message().spelled(spelling)}),
            _ => json!({"reason": error.message().spelled(spelling)}),
        },
    );
    document
}

fn with_timings(mut document: Value, plan: &Plan, spelling: Spelling) -> Value {
    if let Some(why) = plan.stopped() {
        document["search"]["stopped"] = why.message().spelled(spelling).into();
    }
    document["search"]["seconds"] = plan.search_time().as_secs_f64().into();
    document["search"]["smoothing_seconds"] = plan.smoothing_time().as_secs_f64().into();
    document
}

fn with_breaches(mut document: Value, report: &Report) -> Value {
    if !report.breaches().is_empty() {
        merge(
            &mut document,
            of_breaches(report.breaches(), report.labels()),
        );
    }
    document
}

fn of_no_route(failure: &NoRoute, spelling: Spelling) -> Value {
    json!({
        "cause": failure.cause().name(), "cause_at": failure.cause().point().map(key), "proved": failure.proved(), "gave_up": failure.gave_up(),
        "reason": failure.reason().spelled(spelling).replace('\n', " "), "nearest": point(failure.nearest()),
    })
}

fn of_diagnosis(diagnosis: &Diagnosis, spelling: Spelling) -> Value {
    let mut document = of_no_route(diagnosis.failure(), spelling);
    let mut works_with = Map::new();
    for remedy in diagnosis.remedies() {
        match *remedy {
            Remedy::Snap { within_m } => document["works_with_snap_m"] = within_m.into(),
            Remedy::MaxWaypoints(count) => {
                works_with.extend([(Setting::MaxWaypoints.key().to_owned(), count.into())])
            }
            _ => works_with.extend(
                remedy
                    .changes()
                    .into_iter()
                    .map(|(setting, value)| (setting.key().to_owned(), value.into())),
            ),
        }
    }
    document["works_with"] = works_with.into();
    if let Some(why) = diagnosis.explanation() {
        let sides = why.surroundings().iter();
        let sides = sides.map(|side| json!({"point": key(side.point()), "area_m2": side.area_m2(), "whole": side.is_whole()}));
        let more = json!({
            "distance_left_m": why.distance_left_m(), "shut_in": why.shut_in().map(|side| key(side.point())),
            "reachable": Value::from_iter(sides), "works_with_snap_m": document["works_with_snap_m"],
            "nearest_is_certain": why.is_nearest_certain(), "trials_cut_short": why.was_cut_short(),
        });
        merge(&mut document, more);
    }
    document
}

/// Each that has a label gets it as `where`.
fn of_breaches(breaches: &[Breach], labels: &[String]) -> Value {
    let entries = breaches.iter().enumerate().map(|(index, breach)| {
        let (allowed, value) = breach.fault.figures().unzip();
        let mut entry = json!({"limit": breach.fault.name(), "allowed": allowed, "value": value, "at": point(breach.at), "leg": breach.leg});
        if let Some(label) = labels.get(index) {
            entry["where"] = label.as_str().into();
        }
        entry
    });
    json!({"breaches": Value::from_iter(entries)})
}

fn of_report(report: &Report, spelling: Spelling) -> Value {
    let mut document = of_breaches(report.breaches(), &report.labels);
    let spelled = |message: &Message| message.spelled(spelling);
    document["unchecked"] = report.unchecked().iter().map(spelled).collect();
    document["notes"] = report
        .notes()
        .iter()
        .map(|note| note.spelled(spelling))
        .collect();
    document["route"] = figures(&report.measures());
    document["route"]["least_clearance_at"] = report.low_point().map(|low| point(low.at)).into();
    document["route"]["parts"] = report.routes().len().into();
    json::add_mission_figures(&mut document, report);
    document
}

fn of_reach(sites: &SiteReach) -> Value {
    let (reach, coverage) = (&sites.reach, sites.reach.coverage());
    let frame = reach.terrain().frame();
    let mut document = json!({
        "version": VERSION, "crs": frame.crs().map(Crs::name),
        "objective": reach.cost_kind().name(), "unit": reach.unit(), "sites": sites.names,
        "cells": frame.width() as u64 * frame.height() as u64, "reached_cells": coverage.cells,
        "area_m2": coverage.area_m2, "greatest_cost": coverage.greatest_cost,
        "search": {"seconds": sites.search_time.as_secs_f64()},
    });
    if let Some(served) = &sites.served {
        document["count"] = json!({
            "total": served.total(), "levels": served.levels, "by_band": served.by_band(),
            "by_site": served.by_site, "unreached": served.unreached,
        });
    }
    if !sites.snaps.is_empty() {
        let moves = sites.snaps.iter().map(|(index, snap)| {
            let mut entry = json::snap(snap);
            entry["site"] = (index + 1).into();
            entry
        });
        document["snapped"] = moves.collect();
    }
    document
}

fn of_corridor(corridor: &Corridor) -> Value {
    json!({
        "version": VERSION, "crs": corridor.terrain().frame().crs().map(Crs::name),
        "objective": corridor.cost_kind().name(), "unit": corridor.unit(),
        "best_cost": corridor.best_cost(), "within_percent": corridor.within_percent(),
        "area_m2": corridor.region().area_m2(), "raw": path(corridor.best_path()),
    })
}

fn of_matrix(table: &CostTable) -> Value {
    json!({
        "version": VERSION, "objective": table.matrix.cost_kind().name(), "unit": table.matrix.unit(),
        "from": table.starts, "to": table.goals, "costs": Vec::from_iter(table.rows()),
    })
}

fn of_grid(terrain: &Terrain) -> Value {
    let frame = terrain.frame();
    json!({"width": frame.width(), "height": frame.height(), "cell_m": frame.cell_m(), "crs": frame.crs().map(Crs::name)})
}

fn of_info(info: &DemInfo) -> Value {
    let spot = |it: &Spot| {
        let (lat, lon) = it.lat_lon.map(|at| (at.lat, at.lon)).unzip();
        json!({"lat": lat, "lon": lon, "x": it.map.x, "y": it.map.y, "column": it.cell.column, "row": it.cell.row,
               "height_m": it.height_m, "slope_deg": it.slope_deg})
    };
    let (min_m, max_m) = info.statistics.range.unzip();
    let mut document = of_grid(&info.terrain);
    let at = Value::from_iter(info.spots.iter().map(spot));
    merge(
        &mut document,
        json!({"min_m": min_m, "max_m": max_m, "void_cells": info.statistics.void_cells, "at": at}),
    );
    document
}
