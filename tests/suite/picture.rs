//! The picture, decoded and measured.

use image::RgbImage;
use switchback::{
    Crs, Frame, GridPoint, LatLon, Layer, MissionOptions, Plan, Planner, Terrain, Trip, Vehicle,
    Zone,
};

use crate::support::{assert_near, cell, climber, flat, point, shaped};

const RAW: [u8; 3] = [0, 114, 178];
const SMOOTHED: [u8; 3] = [213, 94, 0];
const START: [u8; 3] = [0, 158, 115];
const GOAL: [u8; 3] = [204, 121, 167];
/// Left, top, right and bottom. Neither holds the legend, which shows every colour whatever is drawn.
const MAP: [u32; 4] = [72, 92, 1092, 712];
const PROFILE: [u32; 4] = [72, 760, 1360, 990];

fn picture(plan: &Plan) -> RgbImage {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan.png");
    plan.save(&path).unwrap();
    image::open(path).unwrap().into_rgb8()
}

fn pixels(
    picture: &RgbImage,
    [left, top, right, bottom]: [u32; 4],
    colour: [u8; 3],
) -> Vec<[f64; 2]> {
    let within = |x, y| (left..right).contains(&x) && (top..bottom).contains(&y);
    let found = picture
        .enumerate_pixels()
        .filter(|&(x, y, pixel)| within(x, y) && pixel.0 == colour);
    found.map(|(x, y, _)| [x, y].map(f64::from)).collect()
}

fn marker(picture: &RgbImage, colour: [u8; 3]) -> [f64; 2] {
    let found = pixels(picture, MAP, colour);
    assert!(found.len() > 80, "a marker has {} pixels", found.len());
    [0, 1].map(|axis| found.iter().map(|at| at[axis]).sum::<f64>() / found.len() as f64)
}

#[test]
fn both_paths_appear_on_the_map_and_the_profile() {
    let terrain = shaped(620, 200, |_, row| row);
    let zigzag = (0..600).map(|step| [step as f64, 100.0 + 40.0 * (step as f64 / 30.0).sin(), 0.0]);
    let zigzag: Vec<_> = zigzag.map(|at| point(terrain.frame(), at)).collect();
    let picture = picture(&Planner::new(&terrain, climber()).smooth(&zigzag).unwrap());
    for (panel, colour) in [
        (MAP, RAW),
        (MAP, SMOOTHED),
        (PROFILE, RAW),
        (PROFILE, SMOOTHED),
    ] {
        assert!(
            pixels(&picture, panel, colour).len() > 300,
            "{colour:?} in {panel:?}"
        );
    }
}

#[test]
fn north_is_up_and_proportions_are_true() {
    let wgs84 = Some(Crs::parse("EPSG:4326").unwrap());
    // With the metres east and north of 20 columns and 20 rows.
    for (name, transform, crs, [east_m, north_m]) in [
        (
            "oblong",
            [0.0, 30.0, 0.0, 0.0, 0.0, -10.0],
            None,
            [600.0_f64, -200.0],
        ),
        (
            "south up",
            [0.0, 10.0, 0.0, 0.0, 0.0, 20.0],
            None,
            [200.0, 400.0],
        ),
        (
            "rotated",
            [0.0, 8.0, 6.0, 0.0, 6.0, -8.0],
            None,
            [280.0, -40.0],
        ),
        (
            "geographic",
            [10.0, 0.001, 0.0, 60.02, 0.0, -0.001],
            wgs84,
            [1116.0, -2228.0],
        ),
    ] {
        let terrain = Terrain::from_fn(Frame::new(40, 40, transform, crs).unwrap(), |_, _| 0.0);
        let picture = picture(
            &Planner::new(&terrain, climber())
                .plan(cell(10, 10), cell(30, 30))
                .unwrap(),
        );
        let (start, goal) = (marker(&picture, START), marker(&picture, GOAL));
        let bearing_deg = (goal[0] - start[0]).atan2(start[1] - goal[1]).to_degrees();
        assert_near(bearing_deg, east_m.atan2(north_m).to_degrees(), 0.3, name);
    }
}

#[test]
fn the_shortest_routes_on_a_tiny_dem_are_drawn() {
    let terrain = flat(12, 9);
    for vehicle in [climber(), Vehicle::helicopter()] {
        for goal in [cell(0, 0), cell(1, 0), cell(11, 8)] {
            let picture = picture(
                &Planner::new(&terrain, vehicle.clone())
                    .plan(cell(0, 0), goal)
                    .unwrap(),
            );
            assert_eq!(picture.width(), 1400);
            marker(&picture, GOAL);
            assert_eq!(
                pixels(&picture, MAP, SMOOTHED).len() > 30,
                goal != cell(0, 0),
                "to {goal:?}"
            );
        }
    }
}

#[test]
fn blocked_cells_zones_and_missing_data_are_shown_where_they_lie() {
    let frame = Frame::local(60, 40, 10.0).unwrap();
    let in_patch = |column: usize, row: usize| (25..35).contains(&column) && (8..14).contains(&row);
    let patched =
        move |value: f32| move |column, row| if in_patch(column, row) { value } else { 0.0 };
    let open = Planner::new(&Terrain::from_fn(frame.clone(), |_, _| 0.0), climber());
    let corners =
        [(25.0, 8.0), (35.0, 8.0), (35.0, 14.0), (25.0, 14.0)].map(|(x, y)| GridPoint::new(x, y));
    let draw = |planner: &Planner| picture(&planner.plan(cell(5, 20), cell(55, 20)).unwrap());
    let bare = draw(&open);
    let (start, goal) = (marker(&bare, START), marker(&bare, GOAL));
    let cell_px = (goal[0] - start[0]) / 50.0;
    for (name, planner) in [
        (
            "mask",
            open.clone().avoid(Layer::from_fn(&frame, patched(1.0))),
        ),
        ("zone", open.clone().avoid_zones([Zone::new(corners)])),
        (
            "no data",
            Planner::new(
                &Terrain::from_fn(frame.clone(), patched(f32::NAN)),
                climber(),
            ),
        ),
    ] {
        let picture = draw(&planner);
        let differs = |rows: f64| {
            let at = (
                (start[0] + 25.0 * cell_px) as u32,
                (start[1] + rows * cell_px) as u32,
            );
            picture[at] != bare[at]
        };
        assert!(differs(-9.0) && !differs(9.0), "{name}");
    }
}

#[test]
fn a_missions_waypoints_show_over_its_flight() {
    let terrain = Terrain::open(crate::support::in_repository("dem/st_helens.tif")).unwrap();
    let trip = Trip::new(LatLon::new(46.16, -122.22), LatLon::new(46.16, -122.16));
    let planner = Planner::new(&terrain, Vehicle::helicopter());
    let trip = trip.via(LatLon::new(46.175, -122.19));
    let plan = planner.plan_mission(&trip, &MissionOptions::new()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mission.png");
    plan.save(&path).unwrap();
    let picture = image::open(path).unwrap().into_rgb8();
    // The via point is the northernmost of the flight, and its dot has a white middle.
    let top = pixels(&picture, MAP, RAW).into_iter();
    let [x, y] = top
        .min_by(|a, b| a[1].total_cmp(&b[1]))
        .unwrap()
        .map(|along| along as u32);
    let dot = [x, y + 2, x + 4, y + 6];
    assert!(pixels(&picture, dot, [255; 3]).len() > 10);
    assert!(pixels(&picture, dot, SMOOTHED).is_empty());
}
