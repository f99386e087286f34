//! Via points, goals, zones and custom costs are all inside one search, which keeps what it finds.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use fastrand::Rng;
use switchback::{
    Cancel, Error, Frame, GridPoint, Layer, Limit, Moves, NoRoute, Objective, Place, Planner,
    Result, Route, Source, Step, StepCost, Stopped, Terrain, Trip, Vehicle, Window, Zone,
};

use crate::support::judge::Judge;
use crate::support::{
    assert_keeps_limits, assert_near, cell, faults, flat, hills, pitched, point, shaped,
};

/// A zone across the whole map, between two columns.
fn strip(first: f64, last: f64) -> Zone {
    let corners = [[first, -5.0], [last, -5.0], [last, 500.0], [first, 500.0]];
    Zone::new(corners.map(|[column, row]| GridPoint::new(column, row)))
}

fn altitude_at_m(route: &Route, column: f64) -> f64 {
    let samples = route.profile().into_iter();
    let away = |at: GridPoint| (at.column - column).abs();
    samples
        .min_by(|a, b| away(a.at).total_cmp(&away(b.at)))
        .unwrap()
        .altitude_m
}

#[track_caller]
fn failure(planner: &Planner, trip: &Trip) -> NoRoute {
    match planner.plan_trip(trip) {
        Err(Error::NoRoute(failure)) => *failure,
        other => panic!("expected no route: {other:?}"),
    }
}

#[test]
fn each_zone_is_passed_over_or_under_by_its_own_choice() {
    let low = strip(60.0, 80.0).floor_m(20.0).top_m(80.0);
    let high = strip(170.0, 190.0).floor_m(65.0).top_m(900.0);
    for vehicle in [
        Vehicle::multirotor(),
        Vehicle::helicopter(),
        Vehicle::fixed_wing(),
    ] {
        let planner =
            Planner::new(&flat(250, 40), vehicle).avoid_zones([low.clone(), high.clone()]);
        let plan = planner.plan(cell(5, 20), cell(245, 20)).unwrap();
        assert_keeps_limits(&planner, plan.route());
        assert!(
            altitude_at_m(plan.route(), 70.0) > 79.9 && altitude_at_m(plan.route(), 180.0) < 65.1
        );
        assert_near(
            plan.route().length_m(),
            2404.0,
            10.0,
            planner.vehicle().name(),
        );
    }
}

#[test]
fn a_via_point_with_no_height_may_be_passed_above_a_zone() {
    let trip = Trip::new(cell(5, 20), cell(195, 20)).via(cell(100, 20));
    for vehicle in [
        Vehicle::multirotor(),
        Vehicle::helicopter(),
        Vehicle::fixed_wing(),
    ] {
        let planner =
            Planner::new(&flat(200, 40), vehicle).avoid_zones([strip(90.0, 110.0).top_m(100.0)]);
        let plan = planner.plan_trip(&trip).unwrap();
        assert_near(
            altitude_at_m(plan.route(), 100.0),
            105.0,
            5.1,
            planner.vehicle().name(),
        );
        let inside = Trip::new(cell(5, 20), cell(195, 20))
            .via(Place::new(cell(100, 20)).above_ground_m(60.0));
        assert!(
            failure(&planner, &inside)
                .reason()
                .plain()
                .contains("via point")
        );
    }
}

#[test]
fn a_goal_that_the_turn_radius_rules_out_gives_way_to_the_next() {
    // The nearer goal is round the corner of a passage one cell wide.
    let terrain = flat(80, 60);
    let wall = Layer::from_fn(terrain.frame(), |column, row| {
        let is_passage = row == 30 && column <= 30 || column == 30 && (30..=36).contains(&row);
        f32::from((24..=36).contains(&column) && (24..=40).contains(&row) && !is_passage)
    });
    let trip = Trip::new(cell(10, 30), cell(30, 35)).or_to(cell(70, 5));
    let goal = |vehicle| {
        Planner::new(&terrain, vehicle)
            .avoid(wall.clone())
            .plan_trip(&trip)
            .unwrap()
            .goal()
    };
    assert_eq!(goal(Vehicle::land()), 0);
    assert_eq!(goal(Vehicle::land().with(Limit::TurnRadius, 50.0)), 1);
}

#[test]
fn a_heading_that_faces_a_cliff_is_refuted_and_named() {
    let cliff = shaped(150, 150, |_, row| if row > 104.0 { 600.0 } else { 0.0 });
    let planner = Planner::new(&cliff, Vehicle::fixed_wing()).max_expansions(20_000);
    let trip = Trip::new(cell(20, 20), cell(100, 100)).arriving_deg(0.0);
    let failure = failure(&planner, &trip);
    assert!(
        !failure.gave_up() && failure.reason().plain().contains("`to-heading"),
        "{failure}"
    );
    let why = planner.explain(&trip, &failure).unwrap();
    let [None, Some(arriving_deg)] = why.working_headings_deg().unwrap() else {
        panic!("{why}")
    };
    assert!(
        why.to_string().contains(&format!(
            "`to-heading` binds: `to-heading = {arriving_deg}` "
        )),
        "{why}"
    );
    planner.plan_trip(&trip.arriving_deg(arriving_deg)).unwrap();
}

#[test]
fn giving_up_is_told_apart_from_exhausting_the_moves() {
    // The two halves are joined only by a passage with a corner, and each is too big to exhaust.
    let terrain = flat(240, 200);
    let wall = Layer::from_fn(terrain.frame(), |column, row| {
        let is_passage = row == 98 && column <= 120
            || column == 120 && (98..=104).contains(&row)
            || row == 104 && column >= 120;
        f32::from((112..=128).contains(&column) && !is_passage)
    });
    let trip = Trip::new(cell(90, 100), cell(150, 100));
    let planner = Planner::new(&terrain, Vehicle::land().with(Limit::TurnRadius, 25.0)).avoid(wall);
    let gave_up = failure(&planner, &trip);
    assert!(
        gave_up.gave_up() && gave_up.reason().plain().contains("gave up"),
        "{gave_up}"
    );

    let exhausted = failure(&planner.avoid_zones([strip(119.0, 121.0)]), &trip);
    assert!(
        !exhausted.gave_up() && !exhausted.reason().plain().contains("gave up"),
        "{exhausted}"
    );
}

/// A wall with a gap of one cell on the straight line, and a wide one far to the side.
fn gap_planner(vehicle: Vehicle) -> (Planner, Trip) {
    let terrain = flat(600, 200);
    let is_wall =
        |column: usize, row: usize| (295..=305).contains(&column) && row != 53 && row < 170;
    let wall = Layer::from_fn(terrain.frame(), move |column, row| {
        f32::from(is_wall(column, row))
    });
    (
        Planner::new(&terrain, vehicle).avoid(wall),
        Trip::new(cell(4, 50), cell(595, 50)),
    )
}

#[test]
fn a_coarse_pass_that_misses_a_gap_is_not_final() {
    for vehicle in [Vehicle::helicopter(), Vehicle::multirotor()] {
        let (planner, trip) = gap_planner(vehicle);
        let plan = planner.plan_trip(&trip).unwrap();
        assert_near(
            plan.route().length_m(),
            5910.0,
            5.0,
            planner.vehicle().name(),
        );
        assert_eq!(plan.stopped(), None);
    }
}

#[test]
fn a_route_is_kept_when_a_later_pass_is_stopped() {
    let (planner, trip) = gap_planner(Vehicle::helicopter());
    let cancel = Cancel::new();
    let mut search = planner.clone().cancel_with(&cancel).search(&trip).unwrap();
    while search.best().is_none() {
        assert!(!search.run(1));
    }
    let budget = search.expanded() + 10;
    let first_m = search.best().unwrap().route().length_m();
    assert!(first_m > 6200.0, "the first pass went through the gap");
    cancel.cancel();
    assert!(search.run(1));
    assert_eq!(search.best().unwrap().route().length_m(), first_m);
    assert!(matches!(
        search.finish(),
        Err(Error::Stopped(Stopped::Cancelled))
    ));

    let plan = planner
        .clone()
        .max_expansions(budget)
        .plan_trip(&trip)
        .unwrap();
    assert_eq!(plan.stopped(), Some(Stopped::Budget(budget)));
    assert_eq!(plan.route().length_m(), first_m);
    assert_keeps_limits(&planner, plan.route());
}

#[test]
fn smoothing_runs_in_slices_and_can_be_cancelled_between_them() {
    let trip = Trip::new(cell(3, 4), cell(85, 70));
    for vehicle in [
        Vehicle::tank(),
        Vehicle::multirotor(),
        Vehicle::fixed_wing(),
    ] {
        let planner = Planner::new(&hills(0, 90, 90), vehicle);
        let whole = planner.plan_trip(&trip).unwrap();
        let mut search = planner.search(&trip).unwrap();
        // The slices in a row that expand nothing and give no route yet are those of smoothing.
        let mut expanded = Vec::new();
        while search.best().is_none() {
            search.run_for(Duration::ZERO);
            expanded.push(search.expanded());
        }
        let smoothing_slices = expanded
            .iter()
            .filter(|&&count| count == search.expanded())
            .count();
        assert!(
            smoothing_slices > 4,
            "{}: {expanded:?}",
            planner.vehicle().name()
        );
        assert_eq!(
            search.finish().unwrap().route().points(),
            whole.route().points()
        );

        let cancel = Cancel::new();
        let mut search = planner.cancel_with(&cancel).search(&trip).unwrap();
        for _ in 0..expanded.len() - 2 {
            assert!(!search.run_for(Duration::ZERO));
        }
        cancel.cancel();
        assert!(search.run_for(Duration::ZERO) && search.best().is_none());
    }
}

/// Closes the air between two altitudes over columns 90 to 110.
struct ClosedBetween(f64, f64);

impl StepCost for ClosedBetween {
    fn cost(&self, step: &Step) -> f64 {
        let is_closed =
            (90.0..110.0).contains(&step.at.column) && (self.0..self.1).contains(&step.altitude_m);
        if is_closed {
            f64::INFINITY
        } else {
            step.length_m()
        }
    }

    fn least_per_m(&self) -> f64 {
        1.0
    }
}

#[test]
fn a_custom_cost_holds_at_the_altitude_that_is_flown() {
    let terrain = flat(200, 40);
    let at = |column, height_m| Place::new(cell(column, 20)).above_ground_m(height_m);
    for vehicle in [
        Vehicle::helicopter(),
        Vehicle::multirotor(),
        Vehicle::fixed_wing(),
    ] {
        let name = vehicle.name().to_owned();
        let planner = Planner::new(&terrain, vehicle);

        let roofed = planner
            .clone()
            .custom_cost(ClosedBetween(70.0, f64::INFINITY));
        let under = roofed.plan(at(5, 115.0), at(195, 115.0)).unwrap();
        assert!(altitude_at_m(under.route(), 100.0) < 70.0, "{name}");
        assert_near(under.route().cost(), under.route().length_m(), 1e-6, &name);
        assert_near(under.route().length_m(), 1910.0, 35.0, &name);
        let straight = [5.0, 195.0].map(|column| point(terrain.frame(), [column, 20.0, 115.0]));
        assert_eq!(faults(&roofed, &straight), ["avoid"], "{name}");
        assert_eq!(
            roofed.route(&straight).unwrap().cost(),
            f64::INFINITY,
            "{name}"
        );

        let fenced = planner.custom_cost(ClosedBetween(0.0, 95.0));
        let over = fenced.plan(at(5, 50.0), at(195, 50.0)).unwrap();
        assert!(altitude_at_m(over.route(), 100.0) >= 95.0, "{name}");
        assert_near(over.route().length_m(), 1910.0, 35.0, &name);
    }
}

#[test]
fn a_flight_climbs_to_where_a_custom_cost_is_lower() {
    struct Noise;
    impl StepCost for Noise {
        fn cost(&self, step: &Step) -> f64 {
            step.length_m() * if step.altitude_m < 150.0 { 3.0 } else { 1.0 }
        }
    }
    let planner = Planner::new(&flat(400, 20), Vehicle::helicopter()).custom_cost(Noise);
    let plan = planner.plan(cell(5, 10), cell(395, 10)).unwrap();
    // 100 m up and down again at 25 degrees is 473 m at three times the cost, over 429 m of the 3,900.
    assert_near(plan.route().cost(), 3.0 * 473.0 + 3471.0, 150.0, "cost");
}

fn reversals(judge: &Judge, route: &Route) -> usize {
    let path = judge.in_cells(route.points());
    let corners = path.windows(3).map(|three| {
        (three[1] - three[0])
            .xy()
            .angle(&(three[2] - three[1]).xy())
    });
    corners.filter(|turn| turn.to_degrees() > 120.0).count()
}

#[test]
fn smoothing_adds_no_reversals_to_a_climb_and_a_road_never_crosses_itself() {
    let cone = shaped(160, 160, |column, row| {
        240.0 - 3.0 * (column - 80.0).hypot(row - 80.0)
            + 2.0 * (column / 3.0).sin() * (row / 4.0).cos()
    });
    let trip = Trip::new(cell(80, 155), cell(80, 84));
    let tacker = pitched(Vehicle::land(), 6.0, 6.0);
    for (vehicle, most) in [
        (Vehicle::road(), 8),
        (Vehicle::road().with(Limit::TurnRadius, 12.0), 0),
        (tacker, usize::MAX),
    ] {
        let judge = Judge::new(&cone, &vehicle);
        let plan = Planner::new(&cone, vehicle).plan_trip(&trip).unwrap();
        assert_eq!(judge.fault(&judge.in_cells(plan.route().points())), None);
        let [raw, smoothed] = [plan.raw(), plan.route()].map(|route| reversals(&judge, route));
        assert!(
            smoothed <= raw.min(most),
            "{raw} reversals became {smoothed}"
        );
    }
}

fn random_ends(seed: u64) -> [GridPoint; 2] {
    let mut rng = Rng::with_seed(seed);
    [
        cell(rng.usize(2..12), rng.usize(2..48)),
        cell(rng.usize(38..48), rng.usize(2..48)),
    ]
}

#[test]
fn the_way_back_costs_the_same_within_two_percent() {
    let vehicles = [
        pitched(Vehicle::land(), 18.0, 28.0).with(Limit::MaxSideSlope, 28.0),
        pitched(Vehicle::helicopter(), 6.0, 15.0),
        pitched(Vehicle::helicopter(), 12.0, 20.0).with(Limit::MaxAgl, 75.0),
        pitched(Vehicle::land(), 22.0, 28.0).with(Limit::TurnRadius, 12.0),
    ];
    let mut shut_in = Vec::new();
    for seed in 0..32 {
        let terrain = hills(seed, 50, 50);
        let [from, to] = random_ends(seed);
        let there = vehicles[seed as usize % vehicles.len()].clone();
        let [climb_deg, descent_deg] =
            [Limit::MaxClimb, Limit::MaxDescent].map(|limit| there.limit(limit).unwrap());
        let back = pitched(there.clone(), descent_deg, climb_deg);
        let length_m = |vehicle, from, to| match Planner::new(&terrain, vehicle).plan(from, to) {
            Ok(plan) => Some(plan.route().length_m()),
            Err(Error::NoRoute(_)) => None,
            Err(other) => panic!("seed {seed}: {other}"),
        };
        match (length_m(there, from, to), length_m(back, to, from)) {
            (Some(there_m), Some(back_m)) => {
                assert_near(back_m / there_m, 1.0, 0.02, format!("seed {seed}"))
            }
            (None, None) => shut_in.push(seed),
            one_way => panic!("seed {seed}: {one_way:?}"),
        }
    }
    assert!(
        shut_in.len() <= 2,
        "no route either way for seeds {shut_in:?}"
    );
}

#[test]
fn each_objective_wins_by_its_own_measure_within_two_percent() {
    for seed in 0..24 {
        let terrain = hills(seed, 50, 50);
        let [from, to] = random_ends(seed);
        let vehicle = [
            Vehicle::tank(),
            Vehicle::hiker(),
            Vehicle::multirotor(),
            Vehicle::helicopter(),
        ][seed as usize % 4]
            .clone();
        let measures = [Objective::Distance, Objective::Time, Objective::Energy].map(|objective| {
            let plan = Planner::new(&terrain, vehicle.clone().minimizing(objective))
                .plan(from, to)
                .unwrap();
            let measures = plan.route().measures();
            [measures.length_m, measures.time_s, measures.energy_j]
        });
        for own in 0..3 {
            // The grid's few directions can make the second best way round a hill seem the best.
            let is_beaten = measures
                .iter()
                .any(|other| other[own] * 1.02 < measures[own][own]);
            assert!(!is_beaten, "seed {seed}, objective {own}: {measures:?}");
        }
    }
}

/// Flat ground that counts its reads, and fails them while it is down.
#[derive(Clone, Default)]
struct Disk {
    is_down: Arc<AtomicBool>,
    reads: Arc<AtomicUsize>,
}

impl Source for Disk {
    fn read(&self, _: Window, values: &mut [f32]) -> Result<()> {
        self.reads.fetch_add(1, Ordering::Relaxed);
        values.fill(0.0);
        if self.is_down.load(Ordering::Relaxed) {
            Err(Error::file("dem.tif", "offline"))
        } else {
            Ok(())
        }
    }
}

#[test]
fn a_failed_read_is_tried_again_by_the_next_query() {
    let disk = Disk::default();
    let terrain = Terrain::from_source(Frame::local(900, 20, 10.0).unwrap(), disk.clone());
    let planner = Planner::new(&terrain, Vehicle::tank());
    planner.plan(cell(1, 5), cell(30, 5)).unwrap();
    disk.is_down.store(true, Ordering::Relaxed);
    assert_eq!(
        planner
            .plan(cell(1, 5), cell(890, 5))
            .unwrap_err()
            .to_string(),
        "dem.tif: offline"
    );
    disk.is_down.store(false, Ordering::Relaxed);
    for planner in [planner, Planner::new(&terrain, Vehicle::helicopter())] {
        let plan = planner.plan(cell(1, 5), cell(890, 5)).unwrap();
        assert_near(plan.route().length_m(), 8890.0, 1e-6, "length");
        assert!(
            plan.route()
                .profile()
                .iter()
                .all(|sample| sample.ground_m == 0.0)
        );
    }
}

#[test]
fn a_long_lived_planner_evicts_tiles_to_stay_under_its_memory_limit() {
    let disk = Disk::default();
    let terrain = Terrain::from_source(Frame::local(40_000, 200, 10.0).unwrap(), disk.clone());
    // The terrain takes 41 MB, and each query reads a quarter of a megabyte more of it.
    let planner = Planner::new(&terrain, Vehicle::tank()).max_memory_bytes(6_000_000);
    let plan_at = |column: usize| {
        planner
            .plan(cell(column + 100, 100), cell(column + 130, 110))
            .unwrap()
    };
    let kept: Vec<_> = (0..150).map(|tile| plan_at(256 * tile)).collect();
    let reads = disk.reads.load(Ordering::Relaxed);
    assert_eq!(plan_at(0).route().points(), kept[0].route().points());
    assert_eq!(
        disk.reads.load(Ordering::Relaxed),
        reads + 1,
        "the first tile was still held"
    );
}

#[test]
fn a_prepared_planner_stays_prepared_when_it_is_given_other_settings() {
    let terrain = hills(2, 120, 120);
    let wall = || {
        Layer::from_fn(terrain.frame(), |column, row| {
            f32::from(column == 60 && row > 8)
        })
    };
    let expanded = |planner: Planner| {
        planner
            .plan(cell(40, 110), cell(80, 110))
            .unwrap()
            .expanded()
    };
    // With a weight it counts single nodes, and not whole tiles.
    let planner = || Planner::new(&terrain, Vehicle::land()).heuristic_weight(1.001);
    let prepared_last = expanded(
        planner()
            .moves(Moves::Sixteen)
            .avoid(wall())
            .prepared()
            .unwrap(),
    );
    let prepared_first = expanded(
        planner()
            .prepared()
            .unwrap()
            .moves(Moves::Sixteen)
            .avoid(wall()),
    );
    assert_eq!(prepared_first, prepared_last);
    assert!(2 * prepared_first < expanded(planner().moves(Moves::Sixteen).avoid(wall())));
}

#[test]
fn headings_hold_where_the_straight_line_would_keep_every_limit() {
    // Beyond the wall there is no room to turn, so the corner cannot simply be rounded.
    let terrain = shaped(50, 50, |column, _| 10.0 * (column - 33.0).max(0.0));
    let truck = Planner::new(&terrain, Vehicle::truck());
    let mut routed = 0;
    for heading_deg in (0..360).step_by(30).map(f64::from) {
        for column in [29, 31, 32] {
            let near_wall = cell(column, 25);
            let leaving = Trip::new(near_wall, cell(5, 25)).leaving_deg(heading_deg);
            let arriving = Trip::new(cell(5, 25), near_wall).arriving_deg(heading_deg);
            for (trip, is_leaving) in [(leaving, true), (arriving, false)] {
                let Ok(plan) = truck.plan_trip(&trip) else {
                    continue;
                };
                let points = plan.route().points();
                let first = if is_leaving { 0 } else { points.len() - 2 };
                let leg = points[first + 1] - points[first];
                let off_deg = (leg.x.atan2(leg.y).to_degrees() - heading_deg + 540.0) % 360.0;
                assert_near(off_deg, 180.0, 10.0, format!("{trip:?}"));
                routed += 1;
            }
        }
    }
    assert!((40..72).contains(&routed), "{routed}");
}
