//! A simulation that a program drives, and the room that its vehicles give each other.

use switchback::sim::{Event, Mode, Scenario, Simulation, Spawn};
use switchback::{Edit, Layer, Planner, Vehicle, Window};

use crate::support::{cell, faults, flat, in_repository};

/// The events, and the least gap between two bodies at any step.
fn run(simulation: &mut Simulation, ticks: u64) -> (Vec<Event>, f64) {
    let (mut events, mut least_m) = (Vec::new(), f64::INFINITY);
    for _ in 0..ticks {
        events.extend(simulation.step());
        let bodies = Vec::from_iter(simulation.vehicles().map(|it| it.body()));
        for (index, one) in bodies.iter().enumerate() {
            for other in &bodies[..index] {
                let apart_m = simulation
                    .scenario()
                    .terrain()
                    .frame()
                    .distance_m(one.at, other.at);
                least_m = least_m.min(apart_m - one.radius_m - other.radius_m);
            }
        }
    }
    (events, least_m)
}

fn count(events: &[Event], name: &str) -> usize {
    events.iter().filter(|event| event.event == name).count()
}

#[test]
fn the_horde_keeps_apart() {
    let mut simulation =
        Simulation::new(Scenario::open(in_repository("examples/scenarios/horde.toml")).unwrap());
    // Some are scattered onto each other.
    run(&mut simulation, 100);
    let (events, gap_m) = run(&mut simulation, 800);
    assert!(gap_m > -1e-6 && count(&events, "engage") > 0, "{gap_m} m");
}

#[test]
fn two_ranks_pass_through_each_other_and_a_crowd_gathers_round_one_goal() {
    let mut simulation = Simulation::new(Scenario::on(&flat(40, 40)));
    for index in 0..16 {
        let (column, row) = (5 + 30 * (index % 2), 15 + index / 2);
        let unit = simulation
            .spawn(Spawn::new(index.to_string(), Vehicle::tank(), cell(column, row)).radius_m(3.0))
            .unwrap();
        simulation.send(unit, cell(40 - column, row)).unwrap();
    }
    for _ in 0..2 {
        let (events, gap_m) = run(&mut simulation, 1200);
        assert!(gap_m > -1e-6, "{gap_m} m");
        assert_eq!(
            [count(&events, "arrived"), events.len()],
            [16; 2],
            "{events:?}"
        );
        for unit in simulation.vehicles() {
            assert!(
                simulation
                    .scenario()
                    .terrain()
                    .frame()
                    .distance_m(unit.body().at, unit.goal().unwrap())
                    < 40.0
            );
            assert_eq!(faults(unit.planner(), &unit.track()), [""; 0]);
        }
        (0..16).for_each(|unit| simulation.send(unit, cell(20, 30)).unwrap());
    }
}

#[test]
fn a_wall_that_is_raised_turns_a_vehicle_and_hides_it() {
    let mut simulation = Simulation::new(Scenario::on(&flat(40, 40)));
    let scout = simulation
        .spawn(Spawn::new("scout", Vehicle::tank(), cell(5, 20)).team("blue"))
        .unwrap();
    let guard = simulation
        .spawn(Spawn::new("guard", Vehicle::tank(), cell(35, 22)).neighbours_m(500.0))
        .unwrap();
    let seen = |simulation: &Simulation| {
        simulation
            .vehicles()
            .nth(guard)
            .unwrap()
            .neighbours()
            .unwrap()
            .len()
    };
    simulation.send(scout, cell(30, 20)).unwrap();
    run(&mut simulation, 50);
    assert_eq!(seen(&simulation), 1);
    simulation
        .edit(&Edit::Mask(Window::new(22, 8, 1, 25), vec![true; 25]))
        .unwrap();
    assert_eq!(seen(&simulation), 0);

    let file = tempfile::NamedTempFile::new().unwrap();
    simulation.save(file.path()).unwrap();
    let (events, _) = run(&mut simulation, 900);
    assert_eq!(
        Vec::from_iter(events.iter().map(|it| it.event)),
        ["blocked", "arrived"]
    );
    let mut resumed = Simulation::resume(simulation.scenario().clone(), file.path()).unwrap();
    run(&mut resumed, 900);
    let unit = simulation.vehicles().nth(scout).unwrap();
    assert_eq!(
        (unit.mode(), faults(unit.planner(), &unit.track())),
        (Mode::Ordered, Vec::new())
    );
    assert_eq!(unit.track(), resumed.vehicles().nth(scout).unwrap().track());

    simulation
        .edit(&Edit::Mask(Window::new(22, 8, 1, 25), vec![false; 25]))
        .unwrap();
    let refusal = Simulation::resume(simulation.scenario().clone(), file.path())
        .unwrap_err()
        .to_string();
    assert!(refusal.contains("after 1 edits"), "{refusal}");
}

#[test]
fn a_search_that_an_edit_overtakes_is_not_followed() {
    let mut simulation = Simulation::new(Scenario::on(&flat(60, 40)).with_search_budget(3));
    simulation
        .spawn(Spawn::new("scout", Vehicle::land(), cell(5, 20)))
        .unwrap();
    simulation.send(0, cell(45, 20)).unwrap();
    run(&mut simulation, 1);
    assert!(simulation.vehicles().all(|it| it.is_searching()));
    simulation
        .edit(&Edit::Mask(Window::new(22, 19, 1, 3), vec![true; 3]))
        .unwrap();
    assert_eq!(count(&run(&mut simulation, 2000).0, "arrived"), 1);
    assert!(
        simulation
            .vehicles()
            .all(|it| faults(it.planner(), &it.track()).is_empty())
    );
}

#[test]
fn a_spawn_or_an_order_that_cannot_be_is_refused() {
    let terrain = flat(20, 20);
    let rock = Layer::from_fn(terrain.frame(), |column, _| f32::from(column == 9));
    let mut simulation = Simulation::new(Scenario::among(
        &Planner::new(&terrain, Vehicle::land()).avoid(rock),
    ));
    let at = |name: &str, column| Spawn::new(name, Vehicle::land(), cell(column, 5));
    simulation.spawn(at("first", 2)).unwrap();
    for (refusal, said) in [
        (simulation.spawn(at("first", 4)).err(), "already"),
        (simulation.spawn(at("second", 9)).err(), "cannot stand"),
        (
            simulation.spawn(at("second", 4).radius_m(f64::NAN)).err(),
            "radius",
        ),
        (
            simulation
                .spawn(Spawn::new("second", Vehicle::road(), cell(4, 5)))
                .err(),
            "road",
        ),
        (simulation.send(1, cell(4, 4)).err(), "index 1"),
        (simulation.send(0, cell(40, 4)).err(), "outside"),
    ] {
        assert!(
            refusal
                .as_ref()
                .is_some_and(|it| it.to_string().contains(said)),
            "{said}: {refusal:?}"
        );
    }
    assert_eq!(simulation.vehicles().len(), 1);
}

#[test]
fn a_version_2_save_resumes() {
    let scenario = Scenario::open(in_repository("tests/fixtures/scenario_v1.toml")).unwrap();
    let mut simulation =
        Simulation::resume(scenario, in_repository("tests/fixtures/simulation_v2.json")).unwrap();
    assert_eq!(simulation.tick(), 40);
    assert!(count(&run(&mut simulation, 400).0, "deliver") > 0);
}
