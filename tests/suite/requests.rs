//! Requests: in memory, as files, and as the command makes them; and the typed results that they give.

use std::error::Error as _;
use std::path::Path;
use std::sync::{Arc, Mutex};

use switchback::{
    Answer, Cause, Error, Frame, GridPoint, Input, InputFile, LatLon, Layer, Level, Limit, Mention,
    NoticeKind, Obstacle, Output, Planner, Request, Row, Runner, Setting, Site, Status, Task,
    Terrain, TripPoint, Vehicle, Watcher,
};

use crate::commands::Folder;
use crate::support::{cell, flat, in_repository, shaped};

const WEST: LatLon = LatLon::new(46.2005, -122.2420);
const EAST: LatLon = LatLon::new(46.2005, -122.1350);
const CRATER: &str = r#"{"type":"Feature","properties":{"radius_m":900},"geometry":{"type":"Point","coordinates":[-122.19,46.2]}}"#;

fn crossing() -> Request {
    let mut request = Request::new(Task::Plan);
    request.dem = Some(Input::path(in_repository("dem/st_helens.tif")));
    request.set(Setting::Vehicle, "helicopter").unwrap();
    request.from.push(Site::at(WEST));
    request.to.push(Site::at(EAST));
    request
}

fn on(terrain: Terrain, vehicle: Vehicle, ends: [GridPoint; 2]) -> Request {
    let mut request = Request::new(Task::Plan);
    request.dem = Some(Input::Value(terrain));
    request.vehicle = Some(Input::Value(vehicle));
    request.from.push(Site::at(ends[0]));
    request.to.push(Site::at(ends[1]));
    request
}

fn route_of(request: &Request) -> serde_json::Value {
    match request.run().answer {
        Ok(Answer::Plan(plan)) => plan.route().to_json(),
        other => panic!("no plan: {:?}", other.err()),
    }
}

#[test]
fn paths_bytes_and_values_give_the_planners_own_route() {
    let folder = tempfile::tempdir().unwrap();
    let zone_file = folder.path().join("crater.geojson");
    std::fs::write(&zone_file, CRATER).unwrap();
    let terrain = Terrain::open(in_repository("dem/st_helens.tif")).unwrap();
    let zones = switchback::VectorFile::new(&zone_file)
        .zones(&terrain)
        .unwrap()
        .items;
    let planner = Planner::new(&terrain, Vehicle::helicopter()).avoid_zones(zones.clone());
    let expected = planner.plan(WEST, EAST).unwrap().route().to_json();
    assert_ne!(expected, route_of(&crossing()));

    let mut by_path = crossing();
    by_path.avoid.push(Input::path(zone_file));
    let mut by_bytes = crossing();
    let dem = std::fs::read(in_repository("dem/st_helens.tif")).unwrap();
    by_bytes.dem = Some(Input::File(InputFile::bytes("dem.tif", dem)));
    by_bytes
        .set(
            Setting::Vehicle,
            InputFile::bytes("mine.toml", "base = 'helicopter'"),
        )
        .unwrap();
    by_bytes
        .set(Setting::Avoid, InputFile::bytes("crater.geojson", CRATER))
        .unwrap();
    let mut by_value = crossing();
    by_value.dem = Some(Input::Value(terrain));
    by_value.avoid.push(Input::Value(Obstacle::Zones(zones)));
    for request in [by_path, by_bytes, by_value] {
        assert_eq!(route_of(&request), expected);
    }
}

#[test]
fn an_output_in_memory_has_the_bytes_of_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut reach = on(flat(40, 30), Vehicle::hiker(), [cell(3, 3); 2]).for_task(Task::Reach);
    reach.to.clear();
    for (mut request, name) in [
        (crossing(), "a.gpx"),
        (crossing(), "a.plan"),
        (reach, "a.tif"),
    ] {
        let path = folder.path().join(name);
        request.output = vec![Output::Memory(name.into()), Output::Path(path.clone())];
        let files = request.run().files;
        assert_eq!(files[0].bytes, Some(std::fs::read(path).unwrap()), "{name}");
        assert_eq!(files[1].bytes, None);
    }
}

#[test]
fn a_saved_job_is_repeated_after_its_folder_has_moved() {
    let folder = Folder::with_dem();
    let root = folder.0.path();
    std::fs::create_dir_all(root.join("site/jobs")).unwrap();
    std::fs::rename(root.join("dem.tif"), root.join("site/dem.tif")).unwrap();
    std::fs::write(root.join("site/crater.geojson"), CRATER).unwrap();
    let first = folder.json(
        "plan site/dem.tif --from 46.2005,-122.242@300ft --to 46.2005,-122.135 --vehicle helicopter --max-climb 30% \
         --avoid site/crater.geojson::radius_m=900 --wind 270,12kt --no-smooth -o site/flight.gpx --save-request site/jobs/job.toml",
        0,
    );
    let gpx = std::fs::read(root.join("site/flight.gpx")).unwrap();
    std::fs::remove_file(root.join("site/flight.gpx")).unwrap();
    std::fs::rename(root.join("site"), root.join("moved")).unwrap();

    let again = folder.json("run moved/jobs/job.toml", 0);
    assert_eq!(again["route"], first["route"]);
    assert_eq!(std::fs::read(root.join("moved/flight.gpx")).unwrap(), gpx);
    let text = std::fs::read_to_string(root.join("moved/jobs/job.toml")).unwrap();
    for line in [
        "version = 1",
        "dem = \"../dem.tif\"",
        "max-climb = \"30%\"",
        "smooth = false",
    ] {
        assert!(
            text.lines().any(|it| it == line),
            "{line} is not in\n{text}"
        );
    }
}

#[test]
fn a_version_1_request_file_opens_whole() {
    let request = Request::open(in_repository("tests/fixtures/request_v1.toml")).unwrap();
    let vehicle = request.read_vehicle().unwrap();
    assert_eq!(vehicle.limit(Limit::Ceiling), Some(2600.0));
    assert_eq!(vehicle.limit(Limit::Clearance), Some(60.96));
    assert_eq!(vehicle.wind().speed_m_s(), 5.0);
    assert_eq!(
        (request.via.len(), request.avoid.len(), request.explain),
        (1, 2, Some(false))
    );

    let mut same = crossing();
    same.vehicle = Some(Input::Value(vehicle));
    same.set(Setting::Via, "46.23,-122.19").unwrap();
    same.avoid
        .push(Input::path(in_repository("examples/airspace.geojson")));
    same.set(Setting::Avoid, InputFile::bytes("crater.geojson", CRATER))
        .unwrap();
    assert_eq!(route_of(&request), route_of(&same));

    let through_json: Request =
        serde_json::from_value(serde_json::to_value(&request).unwrap()).unwrap();
    assert_eq!(route_of(&through_json), route_of(&same));
}

#[test]
fn a_faulty_request_file_is_refused_by_its_line_and_key() {
    let folder = Folder::with_dem();
    let sound = "task = 'plan'\ndem = 'dem.tif'\nvehicle = 'air'\nfrom = [46.2, -122.24]\nto = 'cell:9,9'\n";
    for (more, said) in [
        (
            "max_clim = 3",
            "line 6: max-clim: is not a setting. Did you mean 'max-climb'?",
        ),
        ("snap = 'far'", "line 6: snap: is 'far'; give a length"),
        (
            "version = 2\nnew = 1",
            "line 6: version: 2 is not 1; use a newer Switchback",
        ),
        ("Vehicle = 'tank'", "vehicle is given twice"),
        ("within = 5", "--within: means nothing for `plan`"),
        ("output = 'dem.tif'", "dem.tif"),
    ] {
        std::fs::write(folder.0.path().join("job.toml"), format!("{sound}{more}")).unwrap();
        let (_, error) = folder.run("run job.toml", 2);
        assert!(error.contains(said), "{more}: {error}");
    }
    std::fs::write(folder.0.path().join("job.toml"), sound).unwrap();
    folder.run("run job.toml", 0);
}

#[test]
fn a_request_is_not_saved_over_its_vehicle_or_with_a_value_in_it() {
    let folder = Folder::with_dem();
    std::fs::write(folder.0.path().join("mine.toml"), "base = 'air'").unwrap();
    let (_, error) = folder.run(
        "plan dem.tif --from cell:9,9 --to cell:20,20 --vehicle mine.toml --save-request mine.toml",
        2,
    );
    assert!(error.contains("would destroy it"), "{error}");

    let request = on(flat(9, 9), Vehicle::land(), [cell(1, 1), cell(5, 5)]);
    let error = request.save(folder.0.path().join("job.toml")).unwrap_err();
    assert_eq!(error.blamed_setting(), Some(Setting::Dem));
}

#[test]
fn no_route_has_a_cause() {
    let cause = |request: Request| match request.run().answer {
        Ok(Answer::NoRoute(why)) => why.failure().cause(),
        _ => panic!("a failure was expected"),
    };
    let ends = [cell(5, 20), cell(50, 20)];
    let masked = |is_blocked: fn(usize, usize) -> bool| {
        let mut request = on(flat(60, 40), Vehicle::land(), ends);
        let frame = Frame::local(60, 40, 10.0).unwrap();
        let mask = Layer::from_fn(&frame, move |column, row| {
            f32::from(is_blocked(column, row))
        });
        request.avoid.push(Input::Value(Obstacle::Mask(mask)));
        request
    };
    assert_eq!(
        cause(masked(|column, row| (column, row) == (5, 20))),
        Cause::Blocked(TripPoint::Start)
    );
    let ring = masked(|column, row| column.abs_diff(50).max(row.abs_diff(20)) == 3);
    assert_eq!(cause(ring), Cause::WalledIn(TripPoint::Goal));

    let cliff = || shaped(60, 40, |column, _| if column > 30.0 { 200.0 } else { 0.0 });
    assert_eq!(cause(on(cliff(), Vehicle::rover(), ends)), Cause::TooSteep);
    let ridge = shaped(60, 40, |column, _| {
        if (28.0..32.0).contains(&column) {
            200.0
        } else {
            0.0
        }
    });
    assert_eq!(
        cause(on(ridge, Vehicle::air().with(Limit::Ceiling, 100.0), ends)),
        Cause::TooHigh
    );
    assert_eq!(
        cause(on(
            flat(60, 40),
            Vehicle::multirotor().with_battery_wh(0.01),
            ends
        )),
        Cause::Battery
    );
}

#[test]
fn an_error_names_its_setting_and_keeps_its_source() {
    let mut request = crossing();
    request.set(Setting::MaxAgl, "20").unwrap();
    let error = request.run().answer.err().unwrap();
    assert_eq!(error.blamed_setting(), Some(Setting::MaxAgl));
    assert_eq!(
        Vec::from_iter(error.message().settings()),
        [Setting::MaxAgl, Setting::Clearance]
    );
    assert!(
        error
            .to_string()
            .starts_with("`max-agl`: 20 m leaves no room above `clearance"),
        "{error}"
    );
    let shouted = error
        .message()
        .spelled(&|mention: &Mention| mention.plain().to_uppercase());
    assert!(shouted.starts_with("`MAX-AGL`: 20 m leaves"), "{shouted}");

    let error = Terrain::open("no such file.tif").unwrap_err();
    let cause = error
        .source()
        .and_then(|it| it.downcast_ref::<std::io::Error>());
    assert_eq!(
        cause.map(std::io::Error::kind),
        Some(std::io::ErrorKind::NotFound)
    );
}

#[test]
fn a_notice_has_a_level_and_a_kind() {
    let mut request = on(flat(60, 40), Vehicle::land(), [cell(5, 20), cell(50, 20)]);
    let frame = Frame::local(60, 40, 10.0).unwrap();
    let rock = Layer::from_fn(&frame, |column, row| f32::from((column, row) == (5, 20)));
    request.avoid.push(Input::Value(Obstacle::Mask(rock)));
    request.snap_m = Some(30.0);
    let notices = request.run().notices;
    assert_eq!(
        Vec::from_iter(notices.iter().map(|it| (it.level, it.kind))),
        [(Level::Note, NoticeKind::Snapped)]
    );
}

#[test]
fn a_table_and_a_list_of_requests_give_the_same_plans_in_order() {
    #[derive(Default)]
    struct Rows(Mutex<Vec<(String, Option<f64>)>>);
    impl Watcher for Rows {
        fn row(&self, row: &Row) -> std::ops::ControlFlow<()> {
            let length_m = row.plan.as_ref().ok().map(|plan| plan.route().length_m());
            self.0.lock().unwrap().push((row.id.clone(), length_m));
            std::ops::ControlFlow::Continue(())
        }
    }
    let first = on(flat(60, 40), Vehicle::land(), [cell(0, 0); 2]);
    let runner = Runner::new().with_planner_of(&first).unwrap();
    let mut batch = first.clone().for_task(Task::Batch);
    let table = "id,from_x,from_y,to_x,to_y\na,50,50,80,90\nb,50,50,9999,50\nc,50,50,450,50\n";
    batch.trips = Some(InputFile::bytes("trips.csv", table));
    let rows = Arc::new(Rows::default());
    assert_eq!(
        runner.clone().watched_by(rows.clone()).run(&batch).status(),
        Status::Done
    );
    let rows = rows.0.lock().unwrap().clone();
    let rounded = Vec::from_iter(
        rows.iter()
            .map(|(id, length_m)| (id.as_str(), length_m.map(f64::round))),
    );
    assert_eq!(
        rounded,
        [("a", Some(50.0)), ("b", None), ("c", Some(400.0))]
    );

    let requests = ["xy:80,90", "xy:9999,50", "xy:450,50"].map(|goal| {
        let mut request = first.clone();
        (request.from, request.to) = (Vec::new(), Vec::new());
        request.set(Setting::From, "xy:50,50").unwrap();
        request.set(Setting::To, goal).unwrap();
        request
    });
    for (outcome, (_, length_m)) in runner.run_all(&requests, Some(2)).unwrap().iter().zip(rows) {
        match &outcome.answer {
            Ok(answer) => assert_eq!(Some(answer.routes()[0].length_m()), length_m),
            Err(error) => assert!(
                matches!(
                    error,
                    Error::Setting {
                        setting: Setting::To,
                        ..
                    }
                ) && length_m.is_none()
            ),
        }
    }
}

#[test]
fn short_help_has_about_a_dozen_flags_and_long_help_has_all() {
    let flags = |line: &str| {
        let (help, _) = Folder::empty().run(line, 0);
        help.lines()
            .filter(|it| it.starts_with("  ") && it.trim_start().starts_with('-'))
            .count()
    };
    assert!((10..=15).contains(&flags("plan -h")));
    assert!(flags("plan --help") >= Task::Plan.settings().count());
}

#[test]
fn only_the_command_names_flags() {
    fn flags_in(path: &Path, found: &mut Vec<String>) {
        let name = path.file_name().unwrap().to_str().unwrap();
        if name == "cli" || name.starts_with("tests") {
            return;
        }
        let Ok(entries) = path.read_dir() else {
            let text = std::fs::read_to_string(path).unwrap_or_default();
            let named = Setting::ALL
                .iter()
                .filter(|it| text.contains(&format!("--{}", it.key())));
            return found.extend(named.map(|it| format!("{}: {}", path.display(), it.key())));
        };
        entries.for_each(|entry| flags_in(&entry.unwrap().path(), found));
    }
    let mut found = Vec::new();
    for folder in [
        "src",
        "python/src",
        "python/switchback",
        "python/qgis_plugin",
    ] {
        flags_in(&in_repository(folder), &mut found);
    }
    assert_eq!(found, [""; 0]);
    flags_in(&in_repository("src/cli/flags.rs"), &mut found);
    assert!(
        !found.is_empty(),
        "the search finds no flag even where there are some"
    );
}
