//! Roads and land cover.

use switchback::{
    Classes, Error, Frame, GridPoint, LandCover, Layer, Limit, Objective, Planner, Road, Spec,
    Terrain, Trip, VectorFile, Vehicle, Zone,
};

use super::{feature, plain, saved};
use crate::support::{
    assert_keeps_limits, assert_near, between, cell, faults, flat, hills, point, random_cell,
    shaped,
};

fn line(cells: &[(f64, f64)]) -> Vec<GridPoint> {
    cells
        .iter()
        .map(|&(column, row)| GridPoint::new(column, row))
        .collect()
}

/// Two plains, with a slope of 45 degrees between columns 20 and 40.
fn scarp() -> Terrain {
    shaped(60, 40, |column, _| 10.0 * (column - 20.0).clamp(0.0, 20.0))
}

const HAIRPINS: [(f64, f64); 6] = [
    (10.0, 5.5),
    (21.0, 5.5),
    (26.0, 34.5),
    (31.0, 5.5),
    (41.0, 34.5),
    (50.0, 34.5),
];

#[test]
fn a_truck_follows_hairpins_up_a_slope_that_it_could_not_climb() {
    let terrain = scarp();
    let off_road = Planner::new(&terrain, Vehicle::truck());
    let trip = Trip::new(cell(3, 20), cell(57, 20));
    assert!(matches!(off_road.plan_trip(&trip), Err(Error::NoRoute(_))));
    let planner = off_road.clone().roads([Road::new(line(&HAIRPINS))]);
    let plan = planner.plan_trip(&trip).unwrap();
    assert_keeps_limits(&planner, plan.route());
    assert_eq!(
        faults(&off_road, plan.route().points()),
        ["max-climb", "max-side-slope", "turn-radius"]
    );
    for corner in &HAIRPINS[2..4] {
        let corner = point(terrain.frame(), [corner.0, corner.1, 0.0]);
        assert!(
            plan.route()
                .points()
                .iter()
                .any(|at| (at.xy() - corner.xy()).norm() < 8.0)
        );
    }
    let measures = plan.route().measures();
    assert_near(measures.on_road_m.unwrap(), 905.0, 20.0, "on the road");
    assert_near(
        measures.length_m - measures.on_road_m.unwrap(),
        435.0,
        25.0,
        "off it",
    );
    assert!(
        measures.climb_deg <= 12.0 && plan.route().len() < 12,
        "{measures:?}"
    );
    assert_keeps_limits(
        &planner,
        planner.smooth(plan.route().points()).unwrap().route(),
    );
    let corner_cut = [[21.0, 5.5, 0.0], [31.0, 5.5, 0.0]].map(|at| point(terrain.frame(), at));
    assert_eq!(faults(&planner, &corner_cut), ["max-climb"]);
}

#[test]
fn roads_that_cross_or_nearly_touch_are_joined() {
    let terrain = shaped(40, 40, |column, row| 10.0 * (column + row));
    let roads = [
        [(2.3, 2.1), (30.7, 29.2)],
        [(5.2, 33.0), (31.0, 7.7)],
        [(31.05, 7.7), (37.0, 3.0)],
    ];
    let planner =
        Planner::new(&terrain, Vehicle::rover()).roads(roads.map(|ends| Road::new(line(&ends))));
    let trip = Trip::new(GridPoint::new(2.3, 2.1), GridPoint::new(37.0, 3.0))
        .via(GridPoint::new(5.2, 33.0));
    let plan = planner.plan_trip(&trip).unwrap();
    assert_keeps_limits(&planner, plan.route());
    assert_near(
        plan.route().measures().on_road_m.unwrap(),
        plan.route().length_m(),
        1e-6,
        "on roads",
    );
    assert!(plan.route().len() <= 8, "{}", plan.route().len());
}

#[test]
fn a_road_bridges_a_barrier_and_opens_no_polygon_and_no_mask() {
    let terrain = flat(40, 40);
    let road = || [Road::new(line(&[(15.0, 10.0), (25.0, 10.0)]))];
    let planner =
        || Planner::new(&terrain, Vehicle::land().with(Limit::Margin, 15.0)).roads(road());
    let river = Zone::barrier(line(&[(20.0, -5.0), (20.0, 45.0)]));
    let bridged = planner().avoid_zones([river]);
    let plan = bridged.plan(cell(5, 30), cell(35, 30)).unwrap();
    assert_keeps_limits(&bridged, plan.route());
    assert_near(plan.route().length_m(), 515.0, 10.0, "by the bridge");
    let beside_the_bridge =
        [[15.0, 10.3, 0.0], [25.0, 10.3, 0.0]].map(|at| point(terrain.frame(), at));
    assert_eq!(faults(&bridged, &beside_the_bridge), ["avoid"]);

    let lake = Zone::new(line(&[
        (19.0, -5.0),
        (21.0, -5.0),
        (21.0, 45.0),
        (19.0, 45.0),
    ]));
    let mask = Layer::from_fn(terrain.frame(), |column, _| f32::from(column == 20));
    for closed in [planner().avoid_zones([lake]), planner().avoid(mask)] {
        assert!(matches!(
            closed.plan(cell(5, 30), cell(35, 30)),
            Err(Error::NoRoute(_))
        ));
        assert_eq!(faults(&closed, plan.route().points()), ["avoid"]);
    }
}

#[test]
fn a_fast_road_is_joined_at_the_angle_of_snells_law() {
    let terrain = flat(200, 40);
    let vehicle = Vehicle::land()
        .with_spec(Spec::Speed, 2.0)
        .minimizing(Objective::Time);
    let planner = Planner::new(&terrain, vehicle)
        .roads([Road::new(line(&[(0.0, 5.4), (199.0, 5.4)]))])
        .road_speed_m_s(4.0);
    let plan = planner.plan(cell(10, 30), cell(190, 30)).unwrap();
    let best_s = 1800.0 / 4.0 + 2.0 * 246.0 * (1.0_f64 / 4.0 - 1.0 / 16.0).sqrt();
    assert_near(
        plan.route().measures().time_s,
        best_s,
        0.003 * best_s,
        "time",
    );
    assert_near(
        plan.route().cost(),
        plan.route().measures().time_s,
        1e-6,
        "cost",
    );
}

#[test]
fn roads_never_make_a_route_worse_and_every_route_passes_the_check() {
    let mut routed = 0;
    for seed in 0..24 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let terrain = hills(seed, 40, 40);
        let vehicle = [
            Vehicle::offroad(),
            Vehicle::hiker(),
            Vehicle::truck(),
            Vehicle::tank().minimizing(Objective::Energy),
        ][seed as usize % 4]
            .clone();
        let mut anywhere =
            || GridPoint::new(between(&mut rng, -3.0, 42.0), between(&mut rng, -3.0, 42.0));
        let roads: Vec<_> = (0..4)
            .map(|_| Road::new([anywhere(), anywhere(), anywhere()]))
            .collect();
        let trip = Trip::new(
            random_cell(&mut rng, terrain.frame()),
            random_cell(&mut rng, terrain.frame()),
        );
        let off_road = Planner::new(&terrain, vehicle);
        let planner = off_road.clone().roads(roads);
        let without = off_road
            .plan_trip(&trip)
            .map_or(f64::INFINITY, |plan| plan.route().cost());
        let with = planner.plan_trip(&trip).map_or(f64::INFINITY, |plan| {
            assert_keeps_limits(&planner, plan.route());
            routed += 1;
            plan.route().cost()
        });
        assert!(
            with <= without * 1.02,
            "seed {seed}: {with} with roads, {without} without"
        );
    }
    assert!(routed >= 15, "{routed}");
}

#[test]
fn a_road_has_the_speed_of_its_attribute() {
    let vehicle = Vehicle::land().with_spec(Spec::Speed, 20.0);
    let ends =
        [8.01, 8.04].map(|lon| super::placed(&plain(), switchback::LatLon::new(47.02, lon), 0.0));
    for (properties, named, expected_m_s, warnings) in [
        (r#""maxspeed":"36""#, None, 10.0, 0),
        (r#""maxspeed":"10 mph""#, None, 4.4704, 0),
        (r#""speed_kmh":18,"maxspeed":50"#, None, 5.0, 0),
        (r#""maxspeed":130"#, None, 20.0, 0),
        (r#""v":18"#, Some("v:km/h"), 5.0, 0),
        (r#""speed":3"#, None, 20.0, 1),
    ] {
        let (_folder, path) = saved(
            "road.geojson",
            feature(properties, "LineString", "[[8.0,47.02],[8.1,47.02]]"),
        );
        let file = named
            .into_iter()
            .fold(VectorFile::new(path), VectorFile::speed_attribute);
        let roads = file.roads(&plain()).unwrap();
        assert_eq!(roads.warnings.len(), warnings, "{properties}");
        let route = Planner::new(&plain(), vehicle.clone())
            .roads(roads.items)
            .route(&ends)
            .unwrap();
        assert_near(
            route.length_m() / route.measures().time_s,
            expected_m_s,
            1e-6,
            properties,
        );
    }
}

/// Classes on the grid of `flat(30, 20)`: 1, but for a band of `band` in columns 10 to 19 of the top 15 rows.
fn cover(terrain: &Terrain, band: u32, table: &str) -> Result<LandCover, Error> {
    let class = |index: u32| {
        if (10..20).contains(&(index % 30)) && index / 30 < 15 {
            band
        } else {
            1
        }
    };
    let cells: Vec<_> = (0..600).map(|index| class(index).to_string()).collect();
    let (folder, raster) = saved(
        "cover.asc",
        format!(
            "ncols 30\nnrows 20\nxllcorner 0\nyllcorner 0\ncellsize 10\n{}",
            cells.join(" ")
        ),
    );
    std::fs::write(folder.path().join("classes.csv"), table).unwrap();
    LandCover::open(
        raster,
        &Classes::open(folder.path().join("classes.csv"))?,
        terrain,
    )
}

#[test]
fn land_cover_slows_closes_and_is_bridged() {
    let terrain = flat(30, 20);
    let table = "Class;Speed;Name\n1;1;field\n2;0,25;bog\n3;0;lake\n";
    let plan = |band: u32, objective: Objective, roads: Vec<Road>| {
        let planner = Planner::new(&terrain, Vehicle::land().minimizing(objective))
            .land_cover(cover(&terrain, band, table).unwrap())
            .roads(roads);
        let plan = planner.plan(cell(2, 5), cell(27, 5)).unwrap();
        assert_keeps_limits(&planner, plan.route());
        *plan.route().measures()
    };
    let open = plan(1, Objective::Distance, vec![]);
    let through = plan(2, Objective::Distance, vec![]);
    assert_near(through.length_m, 250.0, 1e-6, "length");
    assert_near(
        through.time_s / open.time_s,
        (150.0 + 400.0) / 250.0,
        1e-6,
        "time",
    );
    assert_near(
        through.energy_j / open.energy_j,
        (150.0 + 400.0) / 250.0,
        1e-6,
        "energy",
    );
    for round in [
        plan(2, Objective::Time, vec![]),
        plan(3, Objective::Distance, vec![]),
    ] {
        assert_near(round.length_m, 342.5, 2.0, "round the band");
    }
    let bridged = plan(
        3,
        Objective::Time,
        vec![Road::new(line(&[(8.0, 5.0), (22.0, 5.0)]))],
    );
    assert_near(bridged.time_s, open.time_s, 1e-3, "over the bridge");
}

#[test]
fn a_class_or_a_row_that_is_wrong_is_named() {
    for (table, words) in [
        ("class,speed\n1,1\n", "class 42, which"),
        ("class,speed\n1,1\n42,0,5\n", "line 3: has more fields"),
        (
            "class,speed\n1,1\n42,50\n",
            "line 3: class 42 has the speed 50",
        ),
        ("class,speed\n1,1\n1,0.5\n", "listed twice"),
        ("1,1\n", "no header"),
    ] {
        let message = cover(&flat(30, 20), 42, table).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(Classes::preset("worldcover").unwrap().speed(80), Some(0.0));
    assert_eq!(Classes::preset("NLCD").unwrap().speed(21), Some(1.0));
}

#[test]
fn a_climb_on_the_moon_takes_a_sixth_of_the_work() {
    let energy_j = |radius_m: f64| {
        let crs = format!("+proj=eqc +R={radius_m}").parse().ok();
        let frame = Frame::new(20, 20, [0.0, 10.0, 0.0, 200.0, 0.0, -10.0], crs).unwrap();
        let terrain = Terrain::from_fn(frame, |column, _| column as f32);
        let ends = [2.0, 18.0].map(|column| point(terrain.frame(), [column, 5.0, 0.0]));
        // So feeble that it never reaches its top speed, and all its energy follows from its weight.
        let vehicle = Vehicle::land().with_spec(Spec::Power, 1.0);
        Planner::new(&terrain, vehicle)
            .route(&ends)
            .unwrap()
            .measures()
            .energy_j
    };
    assert_near(
        energy_j(1_737_400.0) / energy_j(6_371_000.0),
        1.62 / 9.80665,
        1e-4,
        "share",
    );
}
