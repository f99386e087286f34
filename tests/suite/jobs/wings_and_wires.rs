//! VTOLs, and wires that hang between towers.

use super::*;

fn valley() -> Folder {
    ground(|_, north_m| 100.0 + 0.2 * north_m.abs().min(300.0))
}

/// Its towers stand at 160 m, on the rims.
fn wire(is_spanned: bool) -> String {
    shape(
        "LineString",
        json!([
            utm([0.0, -980.0]),
            utm([0.0, -300.0]),
            utm([0.0, 300.0]),
            utm([0.0, 980.0])
        ]),
        json!({"top": "20 m AGL", "spans": is_spanned}),
    )
}

#[test]
fn a_route_goes_over_a_span_and_not_under_it() {
    let folder = valley();
    folder.write("wire.geojson", &wire(true));
    folder.write("fence.geojson", &wire(false));
    let trip = format!(
        "plan {DEM} --from {} --to {} --vehicle multirotor",
        xy(-300.0, 0.0),
        xy(300.0, 0.0)
    );
    let highest_m = |more: &str| {
        let plan = folder.json(&format!("{trip} {more}"), 0);
        plan["route"]["points"]
            .as_array()
            .unwrap()
            .iter()
            .map(|at| number(&at[2]))
            .fold(0.0, f64::max)
    };
    assert!(highest_m("--avoid fence.geojson -o low.json") < 170.0);
    assert!(highest_m("--avoid wire.geojson") >= 180.0);
    folder.run(
        &format!("check {DEM} low.json --vehicle multirotor --avoid wire.geojson"),
        1,
    );
}

#[test]
fn a_corridor_along_a_wire_takes_its_height_from_the_spans() {
    let folder = valley();
    folder.write("wire.geojson", &wire(true));
    let job = folder.json(&survey("wire.geojson", "--height 50 --width 30"), 0);
    let points = job["sorties"][0]["route"]["points"].as_array().unwrap();
    let along = Vec::from_iter(
        points
            .iter()
            .filter(|at| (number(&at[0]) - MIDDLE[0]).abs() < 30.0),
    );
    assert!(
        along.len() >= 2 && along.iter().all(|at| number(&at[2]) > 200.0),
        "{along:?}"
    );
}

#[test]
fn a_vtol_rises_and_lands_on_its_rotors_and_pays_for_it() {
    let folder = flat();
    let trip = format!(
        "plan {DEM} --from {} --to {} --vehicle vtol",
        xy(-700.0, 0.0),
        xy(700.0, 0.0)
    );
    for autopilot in ["ardupilot", "px4"] {
        folder.run(&format!("{trip} --autopilot {autopilot} -o m.plan"), 0);
        let items = folder.read("m.plan")["mission"]["items"].clone();
        let commands = Vec::from_iter(
            items
                .as_array()
                .unwrap()
                .iter()
                .map(|it| number(&it["command"])),
        );
        assert!(
            commands.contains(&84.0) && commands.last() == Some(&85.0),
            "{commands:?}"
        );
        folder.run(&format!("check {DEM} m.plan --vehicle vtol"), 0);
    }
    let energy_j = |watts: u32| {
        number(
            &folder.json(&format!("{trip} --mission --hover-power {watts}"), 0)["route"]["energy_j"],
        )
    };
    assert!(energy_j(4000) > energy_j(2000) + 2000.0 * 30.0);
}
