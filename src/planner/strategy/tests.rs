//! The strategy as a table.

use super::{Method, Motion, Pass, strategy};
use crate::grid::{Direction, Moves};
use crate::planner::{Planner, Trip};
use crate::terrain::{Frame, GridPoint, Terrain};
use crate::vehicle::Vehicle;

/// A word for each pass: its search, `<` if that runs from the goal, `?` for a probe, and `!` if
/// its exhaustion ends the query.
fn word(pass: &Pass) -> String {
    let mut word = match pass.method {
        Method::Grid => "grid".to_owned(),
        Method::Roads { .. } => "roads".to_owned(),
        Method::OpenSky { stride, .. } => format!("sky{stride}"),
        Method::Poses(poses) => {
            let search = match poses.motion {
                Motion::Tacks { stride, .. } => format!("tacks{}", stride.floor()),
                Motion::Curves { fineness } => format!("curves{fineness}"),
            };
            let from_goal = if poses.direction == Direction::Backwards {
                "<"
            } else {
                ""
            };
            let probe = if poses.weight == crate::search::Weight::HASTY {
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
    let legs = Planner::new(&terrain, vehicle).legs().unwrap();
    let trip = Trip::new(GridPoint::new(0.0, 5.0), GridPoint::new(cells, 5.0));
    let course = trip.settle(&legs).unwrap().course(&legs);
    let words: Vec<_> = strategy(&legs, &course, moves).iter().map(word).collect();
    words.join(" ")
}

#[test]
fn each_kind_of_vehicle_goes_from_the_quickest_pass_to_the_most_thorough() {
    let probes = "curves1? curves3?! <curves1? <curves3?!";
    let roving = "curves1 <curves2 curves3!";
    let tacks = "tacks1? tacks1?! <tacks1? <tacks1?!";
    let table = [
        (Vehicle::tank(), 800.0, "grid!".to_owned()),
        (Vehicle::tank(), 30.0, "grid! tacks0".to_owned()),
        (Vehicle::land(), 30.0, "grid!".to_owned()),
        (
            Vehicle::truck(),
            800.0,
            format!("grid! {probes} curves1 curves2 curves1 curves1 curves1 curves1 {roving}"),
        ),
        (
            Vehicle::road(),
            800.0,
            format!("{probes} curves1 grid! curves2 curves1 {roving}"),
        ),
        (
            Vehicle::helicopter(),
            800.0,
            format!("sky20 grid! sky8 tacks8 {tacks} tacks3 tacks1 tacks1!"),
        ),
        (
            Vehicle::multirotor(),
            800.0,
            format!("tacks8 grid! <tacks8 {tacks} tacks3 tacks1 tacks1!"),
        ),
        (
            Vehicle::fixed_wing(),
            800.0,
            format!("sky20 grid! sky8 curves1 curves2 curves1 {roving}"),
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
        "sky1 tacks1!"
    );
    assert_eq!(
        passes(Vehicle::multirotor(), 800.0, Moves::Eight),
        "tacks1!"
    );
}
