//! A search can be watched, sliced, stopped, weighted and shared.

use switchback::{
    Cancel, Error, Frame, Moves, Planner, Result, Source, Stopped, Terrain, Trip, Vehicle, Window,
};

use crate::support::{assert_keeps_limits, assert_near, cell, climber, hills};

fn planner() -> Planner {
    Planner::new(&hills(0, 90, 90), climber()).moves(Moves::Sixteen)
}

fn trip() -> Trip {
    Trip::new(cell(3, 4), cell(85, 70))
}

#[test]
fn each_step_shows_a_node_whose_parent_came_before() {
    let whole = planner().plan_trip(&trip()).unwrap();
    let mut search = planner().search(&trip()).unwrap();
    let steps: Vec<_> = std::iter::from_fn(|| search.step()).collect();
    assert_eq!(
        (steps[0].at, steps[0].parent, steps[0].g),
        (cell(3, 4), None, 0.0)
    );
    for (index, step) in steps.iter().enumerate().skip(1) {
        assert!(
            steps[..index]
                .iter()
                .any(|before| Some(before.at) == step.parent && before.g < step.g),
            "{step:?}"
        );
        assert!(step.f() <= whole.raw().cost() * 1.01, "{step:?}");
    }
    assert_eq!(search.expanded(), steps.len() as u64);
    assert_eq!(
        search.finish().unwrap().route().points(),
        whole.route().points()
    );
}

#[test]
fn slices_give_the_same_route_as_one_run() {
    let mut search = planner().search(&trip()).unwrap();
    assert!(!search.run(50));
    assert_eq!(search.expanded(), 50);
    assert!(search.open().count() > 0);
    assert_keeps_limits(&planner(), &search.partial());
    while !search.run(50) {}
    assert_eq!(
        search.finish().unwrap().route().points(),
        planner().plan_trip(&trip()).unwrap().route().points()
    );
}

#[test]
fn a_budget_or_a_memory_limit_stops_it() {
    for planner in [planner(), planner().with_vehicle(Vehicle::helicopter())] {
        let result = planner.clone().max_expansions(5).plan_trip(&trip());
        assert!(
            matches!(result, Err(Error::Stopped(Stopped::Budget(5)))),
            "{result:?}"
        );
        let result = planner.max_memory_bytes(100).plan_trip(&trip());
        assert!(
            matches!(result, Err(Error::Stopped(Stopped::Memory(100)))),
            "{result:?}"
        );
    }
}

#[test]
fn cancelling_stops_it_midway() {
    let cancel = Cancel::new();
    let mut search = planner().cancel_with(&cancel).search(&trip()).unwrap();
    assert!(!search.run(20));
    cancel.cancel();
    assert_eq!(search.step(), None);
    assert!(matches!(
        search.finish(),
        Err(Error::Stopped(Stopped::Cancelled))
    ));
}

#[test]
fn weight_trades_expansions_for_cost() {
    let [dijkstra, exact, doubled, greedy] = [0.0, 1.0, 2.0, f64::INFINITY].map(|weight| {
        planner()
            .heuristic_weight(weight)
            .plan_trip(&trip())
            .unwrap()
    });
    let best = exact.raw().cost();
    assert_near(dijkstra.raw().cost(), best, 1e-4 * best, "Dijkstra");
    assert!(dijkstra.expanded() > exact.expanded());
    assert!(doubled.raw().cost() <= 2.0 * best);
    for plan in [doubled, greedy] {
        assert!(plan.expanded() < exact.expanded() && plan.raw().cost() >= best * (1.0 - 1e-4));
        assert_keeps_limits(&planner(), plan.route());
    }
    for weight in [-1.0, f64::NAN] {
        assert!(matches!(
            planner().heuristic_weight(weight).plan_trip(&trip()),
            Err(Error::Setting { .. })
        ));
    }
}

#[test]
fn threads_that_share_a_planner_get_the_same_route() {
    for vehicle in [climber(), Vehicle::helicopter()] {
        let fresh = || {
            planner()
                .with_vehicle(vehicle.clone())
                .moves(Moves::Adaptive)
        };
        let (alone, shared) = (fresh().plan_trip(&trip()).unwrap(), fresh());
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    // The second query runs on memory that an earlier one has used.
                    for _ in 0..2 {
                        assert_eq!(
                            shared.plan_trip(&trip()).unwrap().route().points(),
                            alone.route().points()
                        );
                    }
                });
            }
        });
    }
}

/// Flat ground with one column that cannot be read.
struct Damaged;

impl Source for Damaged {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        if (window.column..window.column + window.width).contains(&900) {
            return Err(Error::file("damaged.tif", "bad sector"));
        }
        values.fill(0.0);
        Ok(())
    }
}

#[test]
fn a_failing_source_gives_its_error_only_when_touched() {
    for vehicle in [Vehicle::tank(), Vehicle::helicopter()] {
        let planner = Planner::new(
            &Terrain::from_source(Frame::local(1400, 6, 10.0).unwrap(), Damaged),
            vehicle,
        );
        assert_eq!(
            planner.plan(cell(1, 2), cell(20, 2)).unwrap().route().len(),
            2
        );
        let error = planner.plan(cell(1, 2), cell(1390, 2)).unwrap_err();
        assert_eq!(error.to_string(), "damaged.tif: bad sector");
    }
}
