//! `stay_visible` and `stay_hidden` at the eye itself, and for a vehicle with a footprint.

use switchback::{Frame, GridPoint, Limit, Place, Planner, Terrain, Vehicle};

use crate::support::{faults, flat, point};

#[test]
fn an_eye_sees_the_ground_beneath_it() {
    let terrain = flat(140, 40);
    // A centre, a side, a corner, the corner of a tile, the DEM's own corner, and none of these.
    let places = [
        [20.0, 20.0],
        [20.5, 20.0],
        [20.5, 20.5],
        [63.5, 31.5],
        [0.0, 0.0],
        [20.3, 20.1],
    ];
    for [column, row] in places {
        for height_m in [1.0, 3.0, 80.0] {
            let eye = Place::new(GridPoint::new(column, row)).above_ground_m(height_m);
            let path = [[column, row, 0.0], [30.0, 25.0, 0.0]].map(|at| point(terrain.frame(), at));
            let planner = Planner::new(&terrain, Vehicle::land());
            let seen = faults(&planner.clone().stay_visible(eye), &path);
            assert_eq!(seen, [""; 0], "{eye:?}");
            assert_eq!(faults(&planner.stay_hidden(eye), &path), ["stay-hidden"]);
        }
    }
}

#[test]
fn a_footprint_is_seen_or_hidden_by_the_dems_own_ground() {
    // The wall is one cell thick and 6 m high. Smoothed over the footprint it would be under 1 m, and hide nothing.
    let wall = |column, row| {
        if column == 60 && (40..80).contains(&row) {
            6.0
        } else {
            0.0
        }
    };
    let terrain = Terrain::from_fn(Frame::local(180, 150, 0.5).unwrap(), wall);
    let frame = terrain.frame();
    let on_map = |column: f64, row: f64| frame.to_map(GridPoint::new(column, row));
    let rover = Vehicle::land().with(Limit::Footprint, 4.5);
    let planner = Planner::new(&terrain.for_vehicle(&rover).unwrap(), rover);
    let eye = Place::new(on_map(10.0, 60.0));
    let visible = planner.clone().stay_visible(eye);
    let hidden = planner.stay_hidden(eye);

    let behind = [[90.0, 50.0, 0.0], [130.0, 70.0, 0.0]].map(|at| point(frame, at));
    assert_eq!(faults(&visible, &behind), ["stay-visible"]);
    assert_eq!(faults(&hidden, &behind), [""; 0]);

    // From one side of the shadow to the other, the only way in sight is in front of the wall.
    let plan = visible
        .plan(on_map(80.0, 15.0), on_map(80.0, 105.0))
        .unwrap();
    let on_own_cells = Planner::new(&terrain, Vehicle::land()).stay_visible(eye);
    assert_eq!(faults(&on_own_cells, plan.route().points()), [""; 0]);
    let wall_x = on_map(60.0, 60.0).x;
    assert!(plan.route().points().iter().any(|at| at.x < wall_x));
    assert!(faults(&hidden, plan.route().points()).contains(&"stay-hidden"));
}
