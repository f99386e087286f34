//! Files that a rover or a person can follow.

use super::*;

#[test]
fn a_rovers_mission_takes_a_footprint_and_keeps_three_metres_from_zones() {
    let folder = flat();
    for footprint_m in [0.0, 2.0] {
        let trip = format!("--from {} --to {}", xy(-300.0, 100.0), xy(300.0, 100.0));
        folder.run(&format!("plan {DEM} {trip} --vehicle rover --footprint {footprint_m} --avoid block.geojson -o m.waypoints"), 0);
        let check = |margin_m: f64| {
            format!(
                "check {DEM} m.waypoints --vehicle land --avoid block.geojson --margin {}",
                margin_m + footprint_m / 2.0
            )
        };
        folder.run(&check(3.0), 0);
        folder.run(&check(6.0), 1);
    }
}

#[test]
fn a_rovers_mission_has_no_leg_under_two_metres() {
    let folder = flat();
    folder.write(
        "post.geojson",
        &shape("Point", json!(utm([0.0, 0.0])), json!({"radius_m": 1})),
    );
    folder.run(
        &format!(
            "plan {DEM} --from {} --to {} --vehicle rover --avoid post.geojson -o m.waypoints",
            xy(-4.3, 0.0),
            xy(4.3, 0.0)
        ),
        0,
    );
    folder.run(
        &format!(
            "check {DEM} m.waypoints --vehicle land --avoid post.geojson --margin 3 --min-leg 2"
        ),
        0,
    );
}

#[test]
fn a_gpx_names_its_stops_and_a_recorded_track_has_no_tolerance() {
    let folder = flat();
    folder.write("hut.csv", "name,x,y\nHut & <well>,501000,5001300\n");
    let trip = format!(
        "--from {} --via hut.csv --via {} --to {}",
        xy(-300.0, 151.0),
        xy(100.0, 151.0),
        xy(300.0, 151.0)
    );
    folder.run(&format!("plan {DEM} {trip} --vehicle hiker -o walk.gpx"), 0);
    let gpx = text(&folder, "walk.gpx");
    let names = gpx
        .lines()
        .filter(|line| line.contains("<wpt"))
        .map(|line| line.split(['>', '<']).nth(8).unwrap());
    assert_eq!(
        Vec::from_iter(names),
        ["Start", "Hut &amp; &lt;well&gt;", "Via 2", "Goal"]
    );

    // It passes 1 m from the block.
    let check = format!("check {DEM} walk.gpx --vehicle hiker --avoid block.geojson");
    folder.run(&check, 1);
    folder.write(
        "walk.gpx",
        &gpx.replace("</trkpt>", "<time>2020-01-01T00:00:00Z</time></trkpt>"),
    );
    folder.run(&check, 0);
}
