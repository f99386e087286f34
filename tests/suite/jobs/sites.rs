//! Rounds of many sites.

use fastrand::Rng;

use super::*;

const CORNERS: &str = "name,x,y,hold,photo\nnw,500200,5001800,10,yes\nse,501800,5000200,,\nne,501800,5001800,,\nsw,500200,5000200,,\n";

fn round(more: &str) -> String {
    format!(
        "plan {DEM} --from {0} --to {0} --via sites.csv {more}",
        xy(0.0, 0.0)
    )
}

/// The shortest way from a place through all the others and back to the middle, by trying every order.
fn shortest_m(at: [f64; 2], left: &[[f64; 2]]) -> f64 {
    let through = |index: usize| {
        let mut rest = left.to_vec();
        let next = rest.swap_remove(index);
        (next[0] - at[0]).hypot(next[1] - at[1]) + shortest_m(next, &rest)
    };
    (0..left.len())
        .map(through)
        .reduce(f64::min)
        .unwrap_or(at[0].hypot(at[1]))
}

#[test]
fn the_order_is_the_best_of_all() {
    let folder = flat();
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let sites = [(); 8].map(|()| [(); 2].map(|()| 20.0 * f64::from(rng.i32(-45..45))));
        let table = String::from_iter(sites.map(utm).map(|[x, y]| format!("{x},{y}\n")));
        folder.write("sites.csv", &format!("x,y\n{table}"));
        let plan = folder.json(&round("--any-order --vehicle land"), 0);
        assert_near(
            number(&plan["route"]["length_m"]) / shortest_m([0.0; 2], &sites),
            1.0,
            0.005,
            seed,
        );
    }
}

#[test]
fn sites_keep_their_order_their_hold_and_their_photo() {
    let folder = flat();
    folder.write("sites.csv", CORNERS);
    let plan = folder.json(
        &round("--vehicle multirotor --autopilot ardupilot -o m.waypoints"),
        0,
    );
    assert_eq!(plan["sites"], json!(["nw", "se", "ne", "sw"]));
    let rows = rows(&folder, "m.waypoints");
    let held = rows
        .iter()
        .position(|row| row[3] == 16.0 && row[4] == 10.0)
        .unwrap();
    assert!(rows[held][8] > rows[0][8] && rows[held][9] < rows[0][9]);
    assert!([203.0, 2000.0].contains(&rows[held + 1][3]), "{rows:?}");
}

#[test]
fn a_round_that_is_too_long_for_the_battery_is_shared_between_sorties() {
    let (folder, drone) = (flat(), "--vehicle multirotor --battery 80Wh");
    folder.write("sites.csv", CORNERS);
    let job = folder.json(&round(&format!("{drone} --any-order -o m.plan")), 0);
    let sorties = job["sorties"].as_array().unwrap();
    assert_eq!(sorties.len(), 2);
    let points = || {
        sorties
            .iter()
            .flat_map(|it| it["route"]["points"].as_array().unwrap())
    };
    for [x, y] in [
        [-800.0, -800.0],
        [-800.0, 800.0],
        [800.0, -800.0],
        [800.0, 800.0],
    ]
    .map(utm)
    {
        assert!(points().any(|at| (number(&at[0]) - x).hypot(number(&at[1]) - y) < 3.0));
    }
    for number in [1, 2] {
        folder.run(&format!("check {DEM} m-{number}.plan {drone}"), 0);
    }
}

#[test]
fn a_message_says_which_via_point() {
    let line = format!(
        "plan {DEM} --from {} --to {} --via {} --via xy:1,1 --vehicle hiker",
        xy(0.0, 0.0),
        xy(0.0, 200.0),
        xy(100.0, 100.0)
    );
    assert!(flat().run(&line, 2).1.contains("point 2"));
}

#[test]
fn a_matrix_of_flights_feels_the_wind() {
    let folder = flat();
    folder.write(
        "sites.csv",
        "name,x,y\nwest,500200,5001000\neast,501800,5001000\n",
    );
    let (table, _) = folder.run(&format!("matrix {DEM} sites.csv --vehicle air --minimize time --speed 20 --wind 270,10 --max-airspeed 20"), 0);
    // Against the wind, 1,600 m at 10 m/s.
    assert!(table.contains("2.67 min"), "{table}");
}
