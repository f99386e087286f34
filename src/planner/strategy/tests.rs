//! The strategy as a table.

use super::{Method, Motion, Pass, strategy};
use crate::grid::{Direction, Moves, Siting};
use crate::planner::{Planner, Trip};
use crate::terrain::{Frame, GridPoint, Terrain};
use crate::vehicle::Vehicle;

/// A word for each pass: its search, `<` if that runs from the goal, `?` for a probe, and `!` if
/// its exhaustion ends the query.
fn word(pass: &Pass) -> String {
    let mut word = match pass.method {
        Method::Grid(Siting::Centres) => "grid".to_owned(),
        Method::Grid(Siting::Middles) => "middles".to_owned(),
        Method::Design => "design".to_owned(),
        Method::Finer { parts } => format!("finer{parts}"),
        Method::Roads { .. } => "roads".to_owned(),
        Method::OpenSky { stride, .. } => format!("sky{stride}"),
        Method::Poses(poses) => {
            let search = match poses.motion {
                Motion::Lattice { stride, .. } => format!("lattice{}", stride.floor()),
                Motion::Dubins { fineness } => format!("dubins{fineness}"),
            };
            let from_goal = if poses.direction == Direction::Backwards {
                "<"
            } else {
                ""
            };
            let probe = if poses.weight == crate::search::Weight::INFLATED {
                "?"
            } else {
                ""
            };
            format!("{from_goal}{search}{probe}")
        }
    };
    if pass.is_complete {
        word.push('!');
    }
    word
}

fn passes(vehicle: Vehicle, cells: f64, moves: Moves) -> String {
    let terrain = Terrain::from_fn(Frame::local(1000, 10, 10.0).unwrap(), |_, _| 0.0);
    let planner = Planner::new(&terrain, vehicle).moves(moves);
    let (legs, sitings) = (planner.legs().unwrap(), planner.grid().unwrap().sitings());
    let trip = Trip::new(GridPoint::new(0.0, 5.0), GridPoint::new(cells, 5.0));
    let targets = trip.settle(&legs).unwrap().targets(&legs);
    let words: Vec<_> = strategy(&legs, &targets, moves, sitings)
        .iter()
        .map(word)
        .collect();
    words.join(" ")
}

#[test]
fn each_kind_of_vehicle_goes_from_the_quickest_pass_to_the_most_thorough() {
    let probes = "dubins1? dubins3?! <dubins1? <dubins3?!";
    let exploring = "dubins1 <dubins2 dubins3!";
    let lattice = "lattice1? lattice1?! <lattice1? <lattice1?!";
    let table = [
        (Vehicle::tank(), 800.0, "middles grid!".to_owned()),
        (Vehicle::tank(), 30.0, "middles grid finer5".to_owned()),
        (Vehicle::land(), 30.0, "grid!".to_owned()),
        (
            Vehicle::truck(),
            800.0,
            format!(
                "middles grid! {probes} dubins1 dubins2 dubins1 dubins1 dubins1 dubins1 {exploring}"
            ),
        ),
        (
            Vehicle::road(),
            800.0,
            format!("{probes} dubins1 grid! dubins2 dubins1 {exploring}"),
        ),
        (
            Vehicle::helicopter(),
            800.0,
            format!("sky20 grid! sky8 lattice8 {lattice} lattice1 lattice1!"),
        ),
        (
            Vehicle::multirotor(),
            800.0,
            format!("lattice8 grid! <lattice8 {lattice} lattice1 lattice1!"),
        ),
        (
            Vehicle::fixed_wing(),
            800.0,
            format!("sky20 grid! sky8 dubins1 dubins2 dubins1 {exploring}"),
        ),
    ];
    for (vehicle, cells, expected) in table {
        let name = vehicle.name().to_owned();
        assert_eq!(passes(vehicle, cells, Moves::Adaptive), expected, "{name}");
    }
}

#[test]
fn fixed_moves_are_searched_at_every_cell_and_no_others_are_tried() {
    assert_eq!(passes(Vehicle::tank(), 30.0, Moves::Eight), "grid!");
    assert_eq!(
        passes(Vehicle::helicopter(), 800.0, Moves::Eight),
        "sky1 lattice1!"
    );
    assert_eq!(
        passes(Vehicle::multirotor(), 800.0, Moves::Eight),
        "lattice1!"
    );
}
