//! Edits of a live planner.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastrand::Rng;
use switchback::{
    Edit, GridPoint, Layer, Limit, Planner, Step, StepCost, Terrain, Trip, Vehicle, Window, Zone,
};

use crate::support::{
    assert_keeps_limits, assert_near, between, cell, faults, flat, hills, random_cell,
};

/// A world as plain data, which knows nothing of tiles or caches.
struct World {
    terrain: Terrain,
    heights_m: Vec<f32>,
    factors: Option<Vec<f32>>,
    mask: Option<Vec<f32>>,
    zones: Vec<Zone>,
}

impl World {
    fn new(terrain: Terrain) -> Self {
        let (width, height) = (terrain.frame().width(), terrain.frame().height());
        let height_m = |index| {
            terrain
                .height_m(cell(index % width, index / width))
                .unwrap() as f32
        };
        Self {
            heights_m: (0..width * height).map(height_m).collect(),
            terrain,
            factors: None,
            mask: None,
            zones: Vec::new(),
        }
    }

    fn planner(&self, vehicle: &Vehicle) -> Planner {
        let frame = self.terrain.frame();
        let layer = |values: &Vec<f32>| Layer::from_values(frame, values.clone()).unwrap();
        let terrain = Terrain::from_heights(frame.clone(), self.heights_m.clone()).unwrap();
        let planner = Planner::new(&terrain, vehicle.clone()).avoid_zones(self.zones.clone());
        let planner = self
            .factors
            .iter()
            .map(layer)
            .fold(planner, Planner::cost_factors);
        self.mask.iter().map(layer).fold(planner, Planner::avoid)
    }

    fn edit_by_chance(&mut self, rng: &mut Rng) -> Edit {
        let (width, height) = (self.terrain.frame().width(), self.terrain.frame().height());
        let (across, down) = (rng.usize(1..14), rng.usize(1..14));
        let (column, row) = (rng.usize(..=width - across), rng.usize(..=height - down));
        let window = Window::new(column, row, across, down);
        let cells = (row..row + down)
            .flat_map(|row| (column..column + across).map(move |it| row * width + it));
        let change = |layer: &mut Vec<f32>, new: &dyn Fn(f32) -> f32| {
            Vec::from_iter(cells.clone().map(|index| {
                layer[index] = new(layer[index]);
                layer[index]
            }))
        };
        match rng.usize(..6) {
            0 | 1 => {
                let by_m = between(rng, -25.0, 25.0) as f32;
                Edit::Heights(window, change(&mut self.heights_m, &|old| old + by_m))
            }
            2 => {
                let factor = *rng.choice(&[0.5, 1.0, 4.0]).unwrap();
                Edit::CostFactors(
                    window,
                    change(
                        self.factors.get_or_insert(vec![1.0; width * height]),
                        &|_| factor,
                    ),
                )
            }
            3 => {
                let value = f32::from(rng.usize(..4) > 0);
                let values = change(self.mask.get_or_insert(vec![0.0; width * height]), &|_| {
                    value
                });
                Edit::Mask(window, values.iter().map(|&it| it > 0.0).collect())
            }
            4 if !self.zones.is_empty() => Edit::RemoveZone(
                self.zones
                    .remove(rng.usize(..self.zones.len()))
                    .name()
                    .unwrap()
                    .to_owned(),
            ),
            _ => {
                let zone = Zone::circle(cell(column, row), between(rng, 10.0, 90.0))
                    .named(rng.u64(..).to_string());
                Edit::AddZone(self.zones.push_mut(zone).clone())
            }
        }
    }
}

#[test]
fn after_any_edits_the_routes_are_those_of_a_new_planner() {
    let vehicles = [
        Vehicle::tank(),
        Vehicle::hiker(),
        Vehicle::land()
            .with(Limit::MaxClimb, 25.0)
            .with(Limit::Margin, 25.0),
        Vehicle::multirotor(),
        Vehicle::tank().with(Limit::TurnRadius, 20.0),
    ];
    let (mut found, mut broken) = (0, 0);
    for seed in 0..10 {
        let (mut rng, vehicle) = (
            Rng::with_seed(seed),
            &vehicles[seed as usize % vehicles.len()],
        );
        let mut world = World::new(hills(seed, 110, 90));
        let frame = world.terrain.frame().clone();
        let ends = [0; 2].map(|_| [0; 2].map(|_| random_cell(&mut rng, &frame)));
        let points = |planner: &Planner| {
            ends.map(|[from, to]| Some(planner.plan(from, to).ok()?.route().points().to_vec()))
        };
        let mut live = world.planner(vehicle);
        let mut before = points(&live);
        for _ in 0..8 {
            let edit = world.edit_by_chance(&mut rng);
            let (change, new) = (live.edit(&edit).unwrap(), world.planner(vehicle));
            for route in before.iter().flatten() {
                let is_broken = !faults(&new, route).is_empty();
                assert_eq!(
                    live.is_broken_by(&change, route).unwrap(),
                    is_broken,
                    "seed {seed}, {edit:?}"
                );
                broken += usize::from(is_broken);
            }
            before = points(&live);
            assert!(before == points(&new), "seed {seed}, {edit:?}");
            found += before.iter().flatten().count();
        }
    }
    assert!(found > 80 && broken > 0, "{found} found, {broken} broken");
}

#[test]
fn landmarks_stay_true_through_edits() {
    for seed in 0..4 {
        let (mut rng, vehicle) = (
            Rng::with_seed(seed),
            Vehicle::land().with(Limit::MaxClimb, 14.0),
        );
        let mut world = World::new(hills(seed, 110, 90));
        let mut live = world.planner(&vehicle).prepared().unwrap();
        for _ in 0..10 {
            live.edit(&world.edit_by_chance(&mut rng)).unwrap();
            let [from, to] = [0; 2].map(|_| random_cell(&mut rng, world.terrain.frame()));
            let [cost, new_cost] = [&live, &world.planner(&vehicle)]
                .map(|it| it.plan(from, to).map_or(-1.0, |it| it.raw().cost()));
            assert_near(
                cost,
                new_cost,
                1e-4 * new_cost.abs(),
                format!("seed {seed}"),
            );
        }
    }
}

#[test]
fn a_prepared_planner_finds_a_gate_that_has_opened() {
    let terrain = flat(100, 100);
    let wall = Layer::from_fn(terrain.frame(), |column, _| f32::from(column == 50));
    let mut planner = Planner::new(&terrain, Vehicle::land())
        .avoid(wall)
        .prepared()
        .unwrap();
    assert!(planner.plan(cell(5, 50), cell(95, 50)).is_err());
    planner
        .edit(&Edit::Mask(Window::new(50, 45, 1, 11), vec![false; 11]))
        .unwrap();
    assert_near(
        planner
            .plan(cell(5, 50), cell(95, 50))
            .unwrap()
            .route()
            .length_m(),
        900.0,
        1e-6,
        "metres",
    );
}

#[test]
fn a_search_that_is_under_way_keeps_its_world() {
    let mut planner = Planner::new(&flat(100, 100), Vehicle::land());
    let mut search = planner
        .search(&Trip::new(cell(5, 50), cell(95, 50)))
        .unwrap();
    search.step();
    let change = planner
        .edit(&Edit::Mask(Window::new(70, 10, 2, 80), vec![true; 160]))
        .unwrap();
    let old = search.finish().unwrap();
    assert_near(old.route().length_m(), 900.0, 1e-6, "metres");
    assert!(planner.is_broken_by(&change, old.route().points()).unwrap());
    assert_keeps_limits(
        &planner,
        planner.plan(cell(5, 50), cell(95, 50)).unwrap().route(),
    );
}

#[test]
fn a_cost_that_moves_is_never_stale() {
    let is_muddy = Arc::new(AtomicBool::new(true));
    let shared = is_muddy.clone();
    let cost = move |step: &Step| {
        step.length_m()
            * if shared.load(Relaxed) && step.at.column > 40.0 {
                3.0
            } else {
                1.0
            }
    };
    let plain = Planner::new(&flat(100, 30), Vehicle::land());
    let (asking, mut fixed) = (
        plain.clone().custom_cost(cost.clone()),
        plain.custom_cost(cost.fixed()),
    );
    let raw_cost = |planner: &Planner| {
        planner
            .plan(cell(10, 15), cell(90, 15))
            .unwrap()
            .raw()
            .cost()
    };
    for planner in [&asking, &fixed] {
        assert_near(raw_cost(planner), 1800.0, 1.0, "in mud");
    }
    is_muddy.store(false, Relaxed);
    fixed
        .edit(&Edit::CustomCost(Window::new(40, 0, 60, 30)))
        .unwrap();
    for planner in [&asking, &fixed] {
        assert_near(raw_cost(planner), 800.0, 0.01, "when dry");
        assert_near(
            planner
                .reach(cell(10, 15))
                .unwrap()
                .cost_at(cell(90, 15))
                .unwrap(),
            800.0,
            0.01,
            "by reach",
        );
    }
}

#[test]
fn a_refused_edit_names_its_fault_and_changes_nothing() {
    let mut planner = Planner::new(&flat(20, 20), Vehicle::tank());
    for (edit, said) in [
        (
            Edit::Heights(Window::new(18, 0, 3, 1), vec![9.0; 3]),
            "outside",
        ),
        (
            Edit::Heights(Window::new(usize::MAX, 0, 3, 1), vec![9.0; 3]),
            "outside",
        ),
        (Edit::Mask(Window::new(0, 0, 0, 0), Vec::new()), "empty"),
        (
            Edit::CostFactors(Window::new(5, 5, 2, 2), vec![2.0]),
            "1 were given",
        ),
        (Edit::RemoveZone("fire".into()), "no zone is named 'fire'"),
    ] {
        let message = planner.edit(&edit).unwrap_err().to_string();
        assert!(message.contains(said), "{message}");
    }
    assert_eq!(
        planner.terrain().height_m(GridPoint::new(19.0, 0.0)),
        flat(20, 20).height_m(cell(19, 0))
    );
}
