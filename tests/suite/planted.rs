//! A legal path is planted on random ground and walled in. The planner must then find a route, and
//! an independent judge must pass it.

use std::f64::consts::TAU;

use fastrand::Rng;
use switchback::nalgebra::{Vector2, Vector3};
use switchback::{
    GridPoint, Layer, Limit, Objective, Place, Planner, Terrain, Trip, Vehicle, Zone,
};

use crate::support::judge::{Judge, Shelf};
use crate::support::{between, random_layer, varied_frame};

const SIDE: usize = 90;
const MOVES: usize = 9;
/// The wall stands this far from the path, the vehicle's margin aside.
const ROOM_M: f64 = 36.0;
/// The planted path keeps to this share of each slope limit, and turns this much wider than it must.
const IN_HAND: f64 = 0.8;

fn rolling_ground(seed: u64) -> Terrain {
    let mut rng = Rng::with_seed(seed);
    let phases = [6.0 * rng.f32(), 6.0 * rng.f32()];
    let relief_m = 10.0 + 25.0 * rng.f32();
    let heights = (0..SIDE * SIDE).map(|index| {
        let east = ((index % SIDE) as f32 / 9.0 + phases[0]).sin();
        let south = ((index / SIDE) as f32 / 11.0 + phases[1]).cos();
        100.0 + relief_m * east * south + 0.3 * rng.f32()
    });
    Terrain::from_heights(varied_frame(seed, SIDE, SIDE), heights.collect()).unwrap()
}

fn random_vehicle(seed: u64, rng: &mut Rng) -> Vehicle {
    // On a bare route a VTOL is an aeroplane like any other.
    let presets = Vec::from_iter(Vehicle::presets().into_iter().filter(|it| !it.is_vtol()));
    let mut vehicle = presets[seed as usize % presets.len()].clone();
    let extras = [
        (Limit::MaxClimb, 8.0, 30.0),
        (Limit::MaxDescent, 8.0, 30.0),
        (Limit::MaxSideSlope, 15.0, 40.0),
        (Limit::MaxSlope, 20.0, 45.0),
        (Limit::MaxAgl, 90.0, 120.0),
        (Limit::Margin, 2.0, 15.0),
        (Limit::TurnRadius, 3.0, 40.0),
        (Limit::MinLeg, 10.0, 60.0),
    ];
    for (limit, low, high) in extras {
        if limit.applies(vehicle.flies()) && rng.u8(..4) == 0 {
            vehicle = vehicle.with(limit, between(rng, low, high));
        }
    }
    let objectives = [Objective::Distance, Objective::Time, Objective::Energy];
    vehicle.minimizing(rng.choice(objectives).unwrap())
}

/// A random walk of arcs and straights, in cells and metres, with the index at which each move ends.
struct Planted {
    path: Vec<Vector3<f64>>,
    joints: Vec<usize>,
    headings: [f64; 2],
}

impl Planted {
    fn on(terrain: &Terrain, vehicle: &Vehicle, rng: &mut Rng) -> Self {
        let mut stricter = vehicle.clone();
        for &limit in Limit::ALL.iter().filter(|limit| limit.is_angle()) {
            if let Some(degrees) = vehicle.limit(limit) {
                stricter = stricter.with(limit, degrees * IN_HAND);
            }
        }
        let judge = Judge::new(terrain, &stricter);
        std::iter::repeat_with(|| Self::walk(&judge, rng))
            .take(2000)
            .flatten()
            .next()
            .expect("no path could be planted")
    }

    fn walk(judge: &Judge, rng: &mut Rng) -> Option<Self> {
        let vehicle = &judge.vehicle;
        let height_m = if vehicle.flies() {
            vehicle.limit(Limit::Clearance).unwrap_or(0.0) + 20.0
        } else {
            0.0
        };
        let at = Vector2::new(between(rng, 10.0, 80.0), between(rng, 10.0, 80.0));
        let heading = between(rng, 0.0, TAU);
        let mut planted = Self {
            path: vec![at.push(judge.ground(at).0 + height_m)],
            joints: vec![0],
            headings: [heading; 2],
        };
        for _ in 0..MOVES {
            let mut tries =
                std::iter::repeat_with(|| planted.after_a_move(judge, height_m, rng)).take(20);
            planted = tries.find(|longer| longer.is_legal(judge))?;
        }
        Some(planted)
    }

    fn after_a_move(&self, judge: &Judge, height_m: f64, rng: &mut Rng) -> Self {
        let metres = |limit| judge.vehicle.limit(limit).unwrap_or(0.0);
        let radius_m = metres(Limit::TurnRadius) / IN_HAND;
        let turn = if self.path.len() == 1 {
            0.0
        } else {
            between(rng, -1.5, 1.5)
        };
        let corners = if radius_m > 0.0 {
            (turn.abs() / 0.15).ceil().max(1.0)
        } else {
            1.0
        };
        let to_cells = judge.metres().try_inverse().unwrap();
        let mut path = self.path.clone();
        let mut heading = self.headings[1];
        for corner in 1..=corners as usize {
            heading += turn / corners;
            let mut run_m = radius_m * turn.abs() / corners;
            if corner == corners as usize {
                run_m += metres(Limit::MinLeg).max(30.0) * between(rng, 1.2, 1.8);
            }
            let at = path[path.len() - 1].xy()
                + to_cells * Vector2::new(heading.sin(), heading.cos()) * run_m;
            path.push(at.push(judge.ground(at).0 + height_m));
        }
        Self {
            joints: [&self.joints[..], &[path.len() - 1]].concat(),
            headings: [self.headings[0], heading],
            path,
        }
    }

    fn is_legal(&self, judge: &Judge) -> bool {
        let last_move = &self.path[self.joints[self.joints.len() - 2]..];
        let is_inland =
            |at: &Vector3<f64>| at.xy().min() > 5.0 && at.xy().max() < SIDE as f64 - 6.0;
        // A land margin also keeps away from steep ground, which the judge does not look for.
        let steepest = judge
            .vehicle
            .limit(Limit::MaxSlope)
            .filter(|_| judge.vehicle.limit(Limit::Margin).is_some());
        let is_clear = |at: &Vector3<f64>| {
            let around =
                (-4..=4).flat_map(|x| (-4..=4).map(move |y| at.xy() + Vector2::new(x, y).cast()));
            steepest.is_none_or(|degrees| {
                around
                    .map(|at| judge.ground(at).1.norm())
                    .all(|grade| grade.atan().to_degrees() < degrees)
            })
        };
        last_move.iter().all(is_inland)
            && samples(last_move).all(|at| is_clear(&at))
            && judge.fault_of_legs(last_move).is_none()
            && !crate::support::judge::crosses_itself(&self.path)
    }

    /// Whether each cell is too far from the path to be open.
    fn wall(&self, judge: &Judge) -> Vec<bool> {
        let room_m = ROOM_M + judge.vehicle.limit(Limit::Margin).unwrap_or(0.0);
        let places: Vec<_> = samples(&self.path)
            .map(|at| judge.metres() * at.xy())
            .collect();
        let cells = (0..SIDE * SIDE)
            .map(|index| judge.metres() * Vector2::new(index % SIDE, index / SIDE).cast());
        cells
            .map(|cell| places.iter().all(|place| (place - cell).norm() > room_m))
            .collect()
    }

    /// A shelf round a joint, just under the path or just over it.
    fn shelf(&self, joint: usize, is_under: bool) -> Shelf {
        let middle = self.path[self.joints[joint]].xy();
        let near = samples(&self.path).filter(|at| (at.xy() - middle).amax() < 8.0);
        let altitudes_m: Vec<f64> = near.map(|at| at.z).collect();
        let floor_m = if is_under {
            altitudes_m.into_iter().fold(f64::MAX, f64::min) - 35.0
        } else {
            altitudes_m.into_iter().fold(f64::MIN, f64::max) + 10.0
        };
        Shelf {
            low: middle.add_scalar(-5.0).push(floor_m),
            high: middle
                .add_scalar(5.0)
                .push(floor_m + if is_under { 27.0 } else { 300.0 }),
        }
    }

    fn trip(&self, judge: &Judge, rng: &mut Rng) -> Trip {
        let place = |joint: usize, has_height: bool| {
            let at = self.path[self.joints[joint]];
            let place = Place::new(GridPoint::new(at.x, at.y));
            let height_m = at.z - judge.ground(at.xy()).0;
            if has_height && judge.vehicle.flies() {
                place.above_ground_m(height_m)
            } else {
                place
            }
        };
        let mut trip = Trip::new(place(0, true), place(MOVES, true));
        for joint in [3, 6] {
            if rng.bool() {
                trip = trip.via(place(joint, rng.bool()));
            }
        }
        if judge.vehicle.limit(Limit::TurnRadius).is_some() && rng.bool() {
            let [leaving_deg, arriving_deg] = self
                .headings
                .map(|heading| heading.to_degrees().rem_euclid(360.0));
            trip = trip.leaving_deg(leaving_deg).arriving_deg(arriving_deg);
        }
        trip
    }
}

/// Places along a path, no more than a cell apart.
fn samples(path: &[Vector3<f64>]) -> impl Iterator<Item = Vector3<f64>> {
    path.windows(2).flat_map(|leg| {
        let count = (leg[1] - leg[0]).xy().norm().ceil().max(1.0);
        (0..=count as usize).map(move |index| leg[0].lerp(&leg[1], index as f64 / count))
    })
}

fn zone_of(shelf: &Shelf) -> Zone {
    let Shelf { low, high } = shelf;
    let corners = [
        [low.x, low.y],
        [high.x, low.y],
        [high.x, high.y],
        [low.x, high.y],
    ];
    let outline = corners.map(|[column, row]| GridPoint::new(column, row));
    Zone::new(outline).floor_m(low.z).top_m(high.z)
}

/// What goes wrong with the case of this seed, if anything does.
fn fault_of_case(seed: u64) -> Result<(), String> {
    let mut rng = Rng::with_seed(seed);
    let terrain = rolling_ground(seed);
    let vehicle = random_vehicle(seed, &mut rng);
    let planted = Planted::on(&terrain, &vehicle, &mut rng);
    let mut judge = Judge::new(&terrain, &vehicle);
    judge.blocked = planted.wall(&judge);
    if vehicle.flies() {
        judge.shelves = vec![planted.shelf(3, true), planted.shelf(6, false)];
    }
    assert_eq!(
        judge.fault(&planted.path),
        None,
        "the planted path of seed {seed}"
    );

    let wall = judge
        .blocked
        .iter()
        .map(|&is_blocked| f32::from(is_blocked));
    let mut planner = Planner::new(&terrain, vehicle.clone())
        .avoid(Layer::from_values(terrain.frame(), wall.collect()).unwrap())
        .avoid_zones(judge.shelves.iter().map(zone_of));
    if seed.is_multiple_of(5) {
        planner = planner.cost_factors(random_layer(terrain.frame(), || 0.5 + rng.f32()));
    }
    let trip = planted.trip(&judge, &mut rng);
    let blame = |fault: &dyn std::fmt::Display| format!("seed {seed}: {fault}, for {vehicle:?}");
    let plan = planner.plan_trip(&trip).map_err(|error| blame(&error))?;

    let route = judge.in_cells(plan.route().points());
    let raw_fault = judge.fault_of_legs(&judge.in_cells(plan.raw().points()));
    if let Some(fault) = judge.fault(&route).or(raw_fault) {
        return Err(blame(&fault));
    }
    let mut points = route.iter();
    for place in [&[trip.start()], trip.vias(), trip.goals()].concat() {
        let wanted = terrain.frame().locate(place.location()).unwrap();
        let is_there = |at: &&Vector3<f64>| {
            let height_m = at.z - judge.ground(at.xy()).0;
            (at.xy() - Vector2::new(wanted.column, wanted.row)).norm() < 1e-6
                && place
                    .height_m()
                    .is_none_or(|wanted_m| (height_m - wanted_m).abs() < 0.01)
        };
        points
            .find(is_there)
            .ok_or_else(|| blame(&"a place of the trip is missed"))?;
    }
    let is_shaped = vehicle
        .limit(Limit::TurnRadius)
        .or(vehicle.limit(Limit::MinLeg))
        .is_some();
    if !is_shaped && plan.route().cost() > plan.raw().cost() * (1.0 + 1e-6) {
        return Err(blame(&"the route costs more than the raw path"));
    }
    Ok(())
}

#[test]
fn a_planted_path_that_is_walled_in_is_always_found_and_keeps_the_limits() {
    let faults: Vec<String> = (0..132)
        .filter_map(|seed| fault_of_case(seed).err())
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_judge_sees_what_is_wrong() {
    let ramp = crate::support::shaped(20, 20, |column, _| 3.0 * column);
    let fault = |vehicle: Vehicle, path: &[[f64; 3]]| {
        let path: Vec<_> = path.iter().copied().map(Vector3::from).collect();
        Judge::new(&ramp, &vehicle).fault(&path)
    };
    let uphill = [[1.5, 1.5, 60.0], [9.5, 1.5, 60.0], [9.5, 9.5, 60.0]];
    assert_eq!(fault(Vehicle::tank(), &uphill), None);
    assert_eq!(fault(Vehicle::truck(), &uphill), Some("max-climb"));
    assert_eq!(fault(Vehicle::helicopter(), &uphill), Some("too low"));
    assert_eq!(
        fault(Vehicle::land().with(Limit::TurnRadius, 5.0), &uphill),
        Some("tight turn")
    );
    assert_eq!(
        fault(Vehicle::land().with(Limit::MinLeg, 90.0), &uphill),
        Some("short leg")
    );
}
