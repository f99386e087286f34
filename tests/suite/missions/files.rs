//! DJI's, Litchi's and QGroundControl's files, in and out.

use std::io::{Cursor, Read, Write};

use serde_json::json;
use switchback::{Altitude, Autopilot, MissionOptions, Parameters, Trip, Vehicle};

use super::*;
use crate::support::{assert_near, in_repository, mutate};

fn returning_at(altitude_m: f64) -> Parameters {
    Parameters::new().with_return_altitude_m(altitude_m)
}

fn planned_for(autopilot: Autopilot, altitude: Altitude) -> Mission {
    let options = MissionOptions::new()
        .autopilot(autopilot)
        .altitude(altitude)
        .parameters(returning_at(if autopilot == Autopilot::Litchi {
            140.0
        } else {
            20.0
        }));
    drone(&ridge())
        .plan_mission(&Trip::new(at(-2500.0, 0.0), at(2500.0, 0.0)), &options)
        .unwrap()
        .mission()
        .clone()
}

fn unzipped(kmz: &[u8], name: &str) -> String {
    let mut text = String::new();
    zip::ZipArchive::new(Cursor::new(kmz))
        .unwrap()
        .by_name(name)
        .unwrap()
        .read_to_string(&mut text)
        .unwrap();
    text
}

fn texts(xml: &str, name: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let named = document
        .descendants()
        .filter(|node| node.tag_name().name() == name);
    named
        .map(|node| node.text().unwrap_or_default().to_owned())
        .collect()
}

/// Two waypoints across the ridge. The second has an action of its own.
fn dji(mode: &str, height_m: f64, finish: &str) -> Vec<u8> {
    let placemark = |index, east_m, more: &str| {
        let LatLon { lat, lon } = at(east_m, 0.0);
        format!(
            "<Placemark><Point><coordinates>{lon},{lat}</coordinates></Point><wpml:index>{index}</wpml:index><wpml:executeHeight>{height_m}</wpml:executeHeight>{more}</Placemark>"
        )
    };
    let action = "<wpml:actionGroup><wpml:actionGroupStartIndex>1</wpml:actionGroupStartIndex><wpml:actionActuatorFunc>takePhoto</wpml:actionActuatorFunc></wpml:actionGroup>";
    let waylines = format!(
        "<kml xmlns:wpml='http://www.dji.com/wpmz/1.0.6'><Document><wpml:missionConfig><wpml:finishAction>{finish}</wpml:finishAction>\
         <wpml:globalRTHHeight>150</wpml:globalRTHHeight></wpml:missionConfig>\
         <Folder><wpml:executeHeightMode>{mode}</wpml:executeHeightMode>{}{}</Folder></Document></kml>",
        placemark(0, -1000.0, ""),
        placemark(1, 1000.0, action)
    );
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file(
            "wpmz/waylines.wpml",
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
    archive.write_all(waylines.as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}

fn litchi(unit: &str, altitude: f64, mode: u8) -> String {
    let row = |east_m, action| {
        format!(
            "{},{},{altitude},0,-90,{action},0,{mode}\n",
            at(east_m, 0.0).lat,
            at(east_m, 0.0).lon
        )
    };
    format!(
        "latitude,longitude,altitude({unit}),curvesize({unit}),gimbalpitchangle,actiontype1,actionparam1,altitudemode\n{}{}",
        row(-1000.0, 1),
        row(1000.0, 1)
    )
}

#[track_caller]
fn faults_of(terrain: &Terrain, content: impl AsRef<[u8]>) -> Vec<&'static str> {
    flight_faults(
        &drone(terrain)
            .check_mission(&open(content).unwrap())
            .unwrap(),
    )
}

#[test]
fn dji_files_are_read_in_their_own_height_modes() {
    assert_eq!(
        faults_of(&plain(), dji("relativeToStartPoint", 60.0, "noAction")),
        NONE
    );
    assert_eq!(
        faults_of(&ridge(), dji("relativeToStartPoint", 60.0, "noAction")),
        ["clearance"]
    );
    assert_eq!(
        faults_of(&ridge(), dji("realTimeFollowSurface", 60.0, "autoLand")),
        NONE
    );
    assert_eq!(
        faults_of(&plain(), dji("relativeToStartPoint", 60.0, "goHome")),
        ["max-agl"]
    );
    // Sea level is about 49 m above the ellipsoid here.
    assert_eq!(
        faults_of(&plain(), dji("WGS84", PLAIN_M + 60.0, "noAction")),
        ["clearance"]
    );
    assert_eq!(
        faults_of(&plain(), dji("WGS84", PLAIN_M + 160.0, "noAction")),
        NONE
    );
}

#[test]
fn litchi_files_are_read_in_their_own_height_modes() {
    assert_eq!(faults_of(&plain(), litchi("m", 60.0, 0)), NONE);
    assert_eq!(faults_of(&plain(), litchi("ft", 60.0, 0)), ["clearance"]);
    assert_eq!(
        faults_of(
            &plain(),
            litchi("m", 60.0, 0).replace(',', ";").replace('.', ",")
        ),
        NONE
    );
    // Above the ground at its waypoints, and straight between them.
    assert_eq!(faults_of(&ridge(), litchi("m", 60.0, 1)), ["clearance"]);
    let from_a_knoll = ground(|_, north_m| if north_m > 500.0 { 70.0 } else { 0.0 });
    let moved = open(litchi("m", 60.0, 0))
        .unwrap()
        .launched_from(at(-1000.0, 1000.0));
    assert_eq!(
        names(&drone(&from_a_knoll).check_mission(&moved).unwrap()),
        ["max-agl"]
    );
}

#[test]
fn a_dji_mission_has_what_wpml_requires_and_passes_its_check() {
    for (altitude, mode) in [
        (Altitude::Home, "relativeToStartPoint"),
        (Altitude::Sea, "WGS84"),
        (Altitude::Terrain, "realTimeFollowSurface"),
    ] {
        let mission = planned_for(Autopilot::Dji, altitude);
        let kmz = saved(&mission, "kmz");
        assert_eq!(kmz, saved(&mission, "kmz"));
        assert_eq!(faults_of(&ridge(), &kmz), NONE);
        let waylines = unzipped(&kmz, "wpmz/waylines.wpml");
        assert_eq!(texts(&waylines, "executeHeightMode"), [mode]);
        assert_eq!(texts(&waylines, "finishAction"), ["autoLand"]);
        let indices: Vec<_> = (0..mission.item_count())
            .map(|index| index.to_string())
            .collect();
        assert_eq!(texts(&waylines, "index"), indices);
        assert_eq!(texts(&waylines, "waypointSpeed"), vec!["12"; indices.len()]);
        let first_m: f64 = texts(&unzipped(&kmz, "wpmz/template.kml"), "height")[0]
            .parse()
            .unwrap();
        assert_near(
            first_m,
            if altitude == Altitude::Sea {
                PLAIN_M + 32.0
            } else {
                32.0
            },
            0.5,
            "the first height",
        );
    }
}

#[test]
fn a_litchi_mission_has_46_columns_and_no_leg_over_2_km() {
    let text = String::from_utf8(saved(
        &planned_for(Autopilot::Litchi, Altitude::Home),
        "csv",
    ))
    .unwrap();
    assert!(text.lines().all(|line| line.split(',').count() == 46));
    assert_eq!(faults_of(&ridge(), &text), NONE);
    let place = |line: &str| {
        let mut degrees = line.split(',').map(|field| field.parse().unwrap());
        Row {
            at: LatLon::new(degrees.next().unwrap(), degrees.next().unwrap()),
            ..here(WAYPOINT, 0.0)
        }
        .east_north_m()
    };
    let places: Vec<_> = text.lines().skip(1).map(place).collect();
    assert!(
        places
            .array_windows()
            .all(|[a, b]| (b[0] - a[0]).hypot(b[1] - a[1]) <= 2000.0)
    );
}

#[test]
fn a_litchi_mission_faces_along_its_course() {
    let corners = [(0.0, 0.0), (500.0, 0.0), (500.0, -500.0), (0.0, 0.0)];
    let route =
        drone(&plain()).route(&corners.map(|(east_m, north_m)| above(east_m, north_m, 60.0)));
    let options = MissionOptions::new().autopilot(Autopilot::Litchi);
    let plan = route.unwrap().to_mission(&options).unwrap();
    let text = String::from_utf8(saved(plan.mission(), "csv")).unwrap();
    let headings: Vec<_> = text
        .lines()
        .map(|line| line.split(',').nth(3).unwrap())
        .collect();
    assert_eq!(headings, ["heading(deg)", "90", "180", "315", "315"]);
}

#[test]
fn lifting_keeps_the_actions_of_dji_and_litchi() {
    let lifted = |content: &[u8], extension| {
        saved(
            &drone(&ridge())
                .lift(
                    &open(content)
                        .unwrap()
                        .with_parameters(returning_at(150.0))
                        .unwrap(),
                )
                .unwrap(),
            extension,
        )
    };
    let kmz = lifted(&dji("relativeToStartPoint", 60.0, "noAction"), "kmz");
    assert_eq!(faults_of(&ridge(), &kmz), NONE);
    let waylines = unzipped(&kmz, "wpmz/waylines.wpml");
    assert_eq!(texts(&waylines, "actionActuatorFunc"), ["takePhoto"]);
    assert_eq!(
        texts(&waylines, "actionGroupStartIndex").last(),
        texts(&waylines, "index").last()
    );

    let table = String::from_utf8(lifted(litchi("ft", 200.0, 0).as_bytes(), "csv")).unwrap();
    assert_eq!(faults_of(&ridge(), &table), NONE);
    let column = |index| {
        table
            .lines()
            .skip(1)
            .map(|line| line.split(',').nth(index).unwrap())
            .collect::<Vec<_>>()
    };
    assert!(column(4).iter().all(|&pitch| pitch == "-90"), "{table}");
    assert!(
        matches!(&column(5)[..], ["1", added @ .., "1"] if !added.is_empty() && added.iter().all(|&action| action == "-1")),
        "{table}"
    );
}

fn qgc_plan(vehicle_type: u8, last: serde_json::Value, geo_fence: serde_json::Value) -> String {
    let simple = |command, east_m| json!({"command": command, "frame": 3, "params": [0, 0, 0, null, at(east_m, 0.0).lat, at(east_m, 0.0).lon, 70]});
    let home = at(-2000.0, 0.0);
    let items = [simple(TAKE_OFF, -1500.0), simple(WAYPOINT, -1000.0), last];
    let items: Vec<_> = items.into_iter().filter(|item| !item.is_null()).collect();
    json!({"fileType": "Plan", "geoFence": geo_fence, "mission": {"vehicleType": vehicle_type, "plannedHomePosition": [home.lat, home.lon, 0], "items": items}}).to_string()
}

#[test]
fn a_plan_is_held_to_its_own_fences() {
    let pair = |east_m, north_m| json!([at(east_m, north_m).lat, at(east_m, north_m).lon]);
    let circle = |inclusion, radius_m| json!({"circles": [{"inclusion": inclusion, "circle": {"center": pair(-1400.0, 100.0), "radius": radius_m}}]});
    let triangle = |inclusion, north_m| json!({"polygons": [{"inclusion": inclusion, "polygon": [pair(-1300.0, north_m), pair(-1400.0, 500.0), pair(-1200.0, 500.0)]}]});
    let fences = [
        (circle(false, 90), true),
        (circle(false, 110), false),
        (circle(true, 700), true),
        (circle(true, 500), false),
        (triangle(false, 10.0), true),
        (triangle(false, -10.0), false),
        (triangle(true, 10.0), false),
    ];
    for (fence, is_kept) in fences {
        let expected = if is_kept { vec![] } else { vec!["fence"] };
        assert_eq!(
            faults_of(&plain(), qgc_plan(2, json!(null), fence.clone())),
            expected,
            "{fence}"
        );
    }
}

#[test]
fn a_landing_pattern_is_flown_and_an_unlisted_one_is_named() {
    let place = |east_m, altitude_m: f64| {
        json!([at(east_m, 1000.0).lat, at(east_m, 1000.0).lon, altitude_m])
    };
    let pattern = json!({
        "type": "ComplexItem", "complexItemType": "fwLandingPattern", "altitudesAreRelative": true, "loiterRadius": 100,
        "landingApproachCoordinate": place(-600.0, 65.0), "landCoordinate": place(600.0, 0.0),
    });
    let check = |terrain, last| {
        Planner::new(terrain, Vehicle::fixed_wing())
            .check_mission(&open(qgc_plan(1, last, json!({}))).unwrap())
            .unwrap()
    };
    let (flat, hilly) = (plain(), ridge());
    assert!(check(&flat, pattern.clone()).keeps_every_limit());
    assert_eq!(flight_faults(&check(&hilly, pattern)), ["clearance"]);
    let report = check(
        &flat,
        json!({"type": "ComplexItem", "complexItemType": "StructureScan"}),
    );
    assert!(report.unchecked()[0].plain().contains("StructureScan"));
}

#[test]
fn stored_missions_still_open() {
    let terrain = Terrain::open(in_repository("dem/st_helens.tif")).unwrap();
    let stored = [
        ("route_v1.plan", Vehicle::helicopter()),
        ("route_v1.waypoints", Vehicle::helicopter()),
        ("mission_v1.plan", Vehicle::fixed_wing()),
        ("mission_v1.kmz", Vehicle::multirotor()),
        ("mission_v1.csv", Vehicle::multirotor()),
    ];
    for (name, vehicle) in stored {
        let mission = Mission::open(in_repository(&format!("tests/fixtures/{name}"))).unwrap();
        let report = Planner::new(&terrain, vehicle)
            .check_mission(&mission)
            .unwrap();
        assert_eq!(report.unchecked(), [], "{name}");
        // They were planned with no thought for cold air or for the way home.
        assert!(
            names(&report)
                .iter()
                .all(|it| ["return", "temperature"].contains(it)),
            "{name}: {:?}",
            report.breaches()
        );
    }
}

#[test]
fn damaged_missions_cause_no_panic() {
    let circuit = [
        go(TAKE_OFF, -1500.0, 0.0, 70.0),
        go(LOITER_TURNS, -900.0, 0.0, 70.0).with([1.0, 0.0, 90.0, 0.0]),
        go(SPLINE, -900.0, 500.0, 70.0),
        here(JUMP, 0.0).with([2.0, 1.0, 0.0, 0.0]),
        here(RETURN, 0.0),
    ];
    let sound = [
        waypoints_text(&circuit).into_bytes(),
        litchi("m", 60.0, 1).into_bytes(),
        qgc_plan(1, json!(null), json!({})).into_bytes(),
        dji("WGS84", 500.0, "goHome"),
    ];
    let planners = [
        drone(&ridge()),
        Planner::new(&ridge(), Vehicle::fixed_wing()),
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for bytes in sound {
        let mut refused = 0;
        for round in 0..100 {
            let mut bytes = bytes.clone();
            mutate(&mut rng, &mut bytes);
            refused += usize::from(
                open(bytes)
                    .and_then(|mission| planners[round % 2].check_mission(&mission))
                    .is_err(),
            );
        }
        assert!((1..100).contains(&refused), "{refused} were refused");
    }
}
