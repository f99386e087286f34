//! Wind, battery, sight, water and the geoid.

use switchback::{DemOptions, Error, HeightDatum, Limit, Objective, Place, Spec, Trip, Vehicle};

use super::*;
use crate::support::{assert_near, in_repository};

fn reason(planner: &Planner, trip: &Trip) -> String {
    match planner.plan_trip(trip) {
        Err(Error::NoRoute(failure)) => failure.reason().plain(),
        other => panic!("{:?}", other.map(|plan| plan.route().points().to_vec())),
    }
}

fn eastwards() -> Trip {
    Trip::new(at(-1200.0, 0.0), at(1200.0, 0.0))
}

#[test]
fn time_and_energy_follow_the_wind_triangle() {
    let in_wind = |wind: &str| {
        Planner::new(
            &plain(),
            Vehicle::multirotor().in_wind(wind.parse().unwrap()),
        )
    };
    // At 12 m/s, a cross wind of 7.2 leaves 9.6: a triangle of 3, 4 and 5.
    for (wind, ground_speed_m_s) in [("90,4", 8.0), ("270,4", 16.0), ("0,7.2", 9.6)] {
        let route = in_wind(wind)
            .plan_trip(&eastwards())
            .unwrap()
            .route()
            .clone();
        let time_s = route.length_m() / ground_speed_m_s;
        assert_near(route.measures().time_s, time_s, 0.1, wind);
        assert_near(route.cost(), time_s, 0.1, wind);
        assert_near(route.measures().energy_j, 450.0 * time_s, 50.0, wind);
    }
    assert!(reason(&in_wind("270,12"), &eastwards()).contains("wind"));
    assert_eq!(
        crate::support::faults(
            &in_wind("270,24kt"),
            &[above(0.0, 0.0, 50.0), above(9.0, 0.0, 50.0)]
        ),
        ["wind"]
    );
}

#[test]
fn a_tail_wind_flattens_a_climb_and_widens_a_turn() {
    let in_wind = |wind: &str| {
        Planner::new(
            &ridge(),
            Vehicle::fixed_wing().in_wind(wind.parse().unwrap()),
        )
    };
    let climb = [above(-2000.0, 0.0, 60.0), above(-1000.0, 0.0, 200.0)];
    assert_eq!(crate::support::faults(&in_wind("90,8"), &climb), NONE);
    assert_eq!(
        crate::support::faults(&in_wind("270,8"), &climb),
        ["max-climb"]
    );
    let eastward_arc: Vec<_> = (-8..=8)
        .map(|step| (f64::from(step) * 5.0).to_radians())
        .map(|angle| above(90.0 * angle.sin() - 2000.0, 90.0 * angle.cos(), 60.0))
        .collect();
    assert_eq!(
        crate::support::faults(&in_wind("90,8"), &eastward_arc),
        NONE
    );
    assert_eq!(
        crate::support::faults(&in_wind("270,8"), &eastward_arc),
        ["turn-radius"]
    );
    let route = in_wind("270,8")
        .plan_trip(&eastwards().leaving_deg(0.0))
        .unwrap()
        .route()
        .clone();
    assert_eq!(in_wind("270,8").check(route.points()).unwrap(), []);
    assert!(route.measures().climb_deg < 6.2);
}

#[test]
fn a_battery_less_its_reserve_is_a_limit() {
    // 200 s at 450 W is 25 Wh.
    let drone = |battery, reserve| {
        let vehicle = Vehicle::multirotor()
            .with_setting("battery", battery)
            .unwrap()
            .with_setting("reserve", reserve)
            .unwrap();
        Planner::new(&plain(), vehicle)
    };
    let route = drone("26Wh", "0%")
        .plan_trip(&eastwards())
        .unwrap()
        .route()
        .clone();
    assert!(reason(&drone("26Wh", "10%"), &eastwards()).contains("battery"));
    assert_eq!(
        crate::support::faults(&drone("26Wh", "10%"), route.points()),
        ["battery"]
    );
    // The take-off and the landing take their share too.
    assert!(
        drone("26Wh", "0%")
            .plan_mission(&eastwards(), &Default::default())
            .is_err()
    );
}

#[test]
fn a_longer_way_is_taken_if_only_that_is_within_the_battery() {
    let hill = ground(|east_m, north_m| (300.0 - east_m.hypot(north_m / 2.0) / 2.0).max(0.0));
    let plan = |vehicle: Vehicle| {
        Planner::new(&hill, vehicle)
            .plan_trip(&eastwards())
            .unwrap()
            .route()
            .measures()
            .energy_j
    };
    let shortest_j = plan(Vehicle::land());
    let least_j = plan(Vehicle::land().minimizing(Objective::Energy));
    assert!(least_j < 0.95 * shortest_j);
    let battery_j = (least_j + shortest_j) / 2.0;
    assert!(
        plan(
            Vehicle::land()
                .with_battery_wh(battery_j / 3600.0)
                .with_reserve(0.0)
        ) <= battery_j
    );
}

/// Whether each of many places along a route, and at least 2 m above the ground, sees the eye.
fn sees(route: &switchback::Route, eye: (GridPoint, f64)) -> Vec<bool> {
    let samples = route.profile();
    samples
        .iter()
        .map(|sample| {
            route.terrain().can_see(
                eye,
                (sample.at, sample.altitude_m.max(sample.ground_m + 2.0)),
            )
        })
        .collect()
}

#[test]
fn a_flight_stays_in_sight_or_out_of_it() {
    let pilot = Place::new(at(-1200.0, 0.0)).above_ground_m(2.0);
    let eye = (cell_at(-1200.0, 0.0), PLAIN_M + 2.0);
    let watched = Planner::new(&ridge(), Vehicle::helicopter()).stay_visible(pilot);
    // The crest is 98 m over the eye, and half way to the goal.
    let to = |height_m| {
        Trip::new(
            at(-1200.0, 0.0),
            Place::new(at(1200.0, 0.0)).above_ground_m(height_m),
        )
    };
    assert!(
        sees(watched.plan_trip(&to(205.0)).unwrap().route(), eye)
            .into_iter()
            .all(|is_seen| is_seen)
    );
    assert!(reason(&watched, &to(190.0)).contains("sight"));
    assert_eq!(
        crate::support::faults(
            &watched,
            &[above(0.0, 0.0, 160.0), above(1200.0, 0.0, 160.0)]
        ),
        ["stay-visible"]
    );

    let gap = ground(|east_m, north_m| {
        (100.0 - east_m.abs() / 4.0).max(0.0) * (0.2 + (north_m.abs() / 400.0).min(0.8))
    });
    let behind = Trip::new(at(400.0, -1200.0), at(400.0, 1200.0));
    let free = Planner::new(&gap, Vehicle::helicopter());
    assert!(sees(free.plan_trip(&behind).unwrap().route(), eye).contains(&true));
    assert!(
        !sees(
            free.stay_hidden(pilot).plan_trip(&behind).unwrap().route(),
            eye
        )
        .contains(&true)
    );
}

#[test]
fn a_land_route_stays_in_sight_or_out_of_it() {
    let knoll = ground(|east_m, north_m| (15.0 - east_m.hypot(north_m) / 8.0).max(0.0));
    let mast = Place::new(at(-800.0, 0.0)).above_ground_m(40.0);
    let eye = (cell_at(-800.0, 0.0), PLAIN_M + 40.0);
    let past = Trip::new(at(200.0, -600.0), at(200.0, 600.0));
    let free = Planner::new(&knoll, Vehicle::land());
    assert!(sees(free.plan_trip(&past).unwrap().route(), eye).contains(&false));
    assert!(
        !sees(
            free.clone()
                .stay_visible(mast)
                .plan_trip(&past)
                .unwrap()
                .route(),
            eye
        )
        .contains(&false)
    );
    assert_eq!(
        crate::support::faults(
            &free.stay_hidden(mast),
            &[above(200.0, -600.0, 0.0), above(200.0, 600.0, 0.0)]
        ),
        ["stay-hidden"]
    );
}

#[test]
fn water_is_cleared_by_aircraft_and_closed_to_land_vehicles() {
    let lake = ground(|east_m, north_m| (east_m.hypot(north_m) / 4.0 - 200.0).min(0.0));
    let surface = lake.flooded_to(PLAIN_M - 10.0).unwrap();
    let flight = Planner::new(&surface, Vehicle::multirotor())
        .plan_trip(&eastwards())
        .unwrap();
    assert!(
        flight
            .route()
            .points()
            .iter()
            .all(|point| point.z >= PLAIN_M + 20.0)
    );
    let drive = Planner::new(&lake, Vehicle::land())
        .avoid(lake.under_water(PLAIN_M - 10.0).unwrap())
        .plan_trip(&eastwards())
        .unwrap();
    assert!(
        drive
            .route()
            .profile()
            .iter()
            .all(|sample| sample.ground_m >= PLAIN_M - 10.0)
    );
}

#[test]
fn heights_above_the_ellipsoid_are_brought_to_sea_level() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gps.asc");
    std::fs::write(
        &path,
        "ncols 2\nnrows 2\nxllcenter 8.025\nyllcenter 47.02\ncellsize 0.001\n548 548\n548 548\n",
    )
    .unwrap();
    let height_m = |crs, datum: Option<HeightDatum>| {
        let options = datum.into_iter().fold(
            DemOptions::default().crs(Crs::parse(crs).unwrap()),
            DemOptions::heights,
        );
        Terrain::open_with(&path, &options)
            .unwrap()
            .height_m(GridPoint::new(0.0, 1.0))
            .unwrap()
    };
    // PROJ's 15-minute grid of EGM96 has the geoid 48.34 m above the ellipsoid here.
    assert_near(
        height_m("EPSG:4979", None),
        548.0 - 48.34,
        0.3,
        "by its CRS",
    );
    assert_near(
        height_m("EPSG:4326", Some(HeightDatum::Ellipsoid)),
        548.0 - 48.34,
        0.3,
        "by the setting",
    );
    assert_eq!(height_m("EPSG:4979", Some(HeightDatum::Sea)), 548.0);
    assert!(
        Terrain::open(in_repository("dem/st_helens.tif"))
            .unwrap()
            .warnings()
            .iter()
            .all(|warning| !warning.to_string().contains("geoid"))
    );
}

#[test]
fn lengths_speeds_and_heights_take_units() {
    let vehicle = Vehicle::air()
        .with_setting("max-agl", "400ft")
        .unwrap()
        .with_setting("speed", "110kt")
        .unwrap();
    assert_near(vehicle.limit(Limit::MaxAgl).unwrap(), 121.92, 1e-9, "feet");
    assert_near(vehicle.spec(Spec::Speed), 56.589, 1e-3, "knots");
    let planner = Planner::new(&plain(), Vehicle::air());
    for (height, altitude_m) in [
        ("100", 500.0),
        ("100m", 500.0),
        ("100ft", 430.48),
        ("1500msl", 1500.0),
        ("5000 ft AMSL", 1524.0),
        ("50agl", 450.0),
    ] {
        let place: Place = format!("cell:5,5@{height}").parse().unwrap();
        assert_near(
            planner.resting_altitude_m(place).unwrap().unwrap(),
            altitude_m,
            1e-6,
            height,
        );
    }
    assert!("cell:5,5@100kt".parse::<Place>().is_err());
}
