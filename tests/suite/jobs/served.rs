//! Who is served: counts by band of cost and by nearest site.

use super::*;

/// Cells of 150 m that each hold 9 people, and that do not line up with the DEM's. They cover 1,800 m each way.
fn with_people() -> Folder {
    let folder = flat();
    let rows = vec![["9"; 12].join(" "); 12].join("\n");
    folder.write(
        "people.asc",
        &format!("ncols 12\nnrows 12\nxllcorner 500103\nyllcorner 5000107\ncellsize 150\n{rows}"),
    );
    folder.write(
        "sites.csv",
        "name,x,y\n=West,500500,5001000\nEast,501500,5001000\n",
    );
    folder
}

#[test]
fn counts_keep_their_total_and_go_to_the_nearest_site() {
    let folder = with_people();
    let outputs = "-o table.csv -o bands.gpkg -o bands.geojson -o map.png --nearest areas.geojson";
    let count = &folder.json(&format!("reach {DEM} --to sites.csv --vehicle land --count people.asc --isochrones 300 {outputs}"), 0)["count"];
    assert_near(number(&count["total"]), 1296.0, 1e-3, "total");
    let in_a_disc = std::f64::consts::PI * 300.0 * 300.0 * 9.0 / (150.0 * 150.0);
    for site in 0..2 {
        assert_near(
            number(&count["by_site"][site][0]),
            in_a_disc,
            0.04 * in_a_disc,
            "within 300 m",
        );
        assert_near(
            number(&folder.read("areas.geojson")["features"][site]["properties"]["count"]),
            648.0,
            12.0,
            "a catchment",
        );
    }
    assert_eq!(
        folder.read("bands.geojson")["features"][0]["properties"]["count"],
        count["by_band"][0]
    );
    let table = text(&folder, "table.csv");
    let counts = table
        .lines()
        .skip(1)
        .map(|row| row.rsplit(',').next().unwrap().parse::<f64>().unwrap());
    assert_near(counts.sum(), 1296.0, 0.01, "the table");
    assert!(!table.contains(",=West"), "{table}");
    // The polygons are read back as zones, and hold the first site.
    folder.run(
        &format!(
            "plan {DEM} --from {} --to {} --vehicle land --avoid bands.gpkg",
            xy(-400.0, 0.0),
            xy(0.0, 0.0)
        ),
        1,
    );
    folder.run(
        &format!(
            "plan {DEM} --from {} --to {} --vehicle land --avoid bands.gpkg -o route.gpkg",
            xy(0.0, 500.0),
            xy(0.0, -500.0)
        ),
        0,
    );
    folder.run(
        &format!("check {DEM} route.gpkg --vehicle land --avoid bands.gpkg"),
        0,
    );
}

#[test]
fn a_road_takes_people_to_the_further_site() {
    let folder = with_people();
    folder.write(
        "roads.geojson",
        &lines(&[(
            &[[-300.0, 800.0], [500.0, 800.0], [500.0, 0.0]],
            json!({"highway": "primary"}),
        )]),
    );
    let east_count = |more: &str| {
        let reach = folder.json(&format!("reach {DEM} --to sites.csv --vehicle hiker --count people.asc --roads roads.geojson {more}"), 0);
        reach["count"]["by_site"][1]
            .as_array()
            .unwrap()
            .iter()
            .map(number)
            .sum::<f64>()
    };
    assert_near(east_count(""), 648.0, 12.0, "on foot");
    assert!(east_count("--ride") > 800.0);
}

#[test]
fn land_cover_may_be_in_km_h_and_a_diagonal_bridge_is_noticed() {
    let folder = flat();
    let class = |column: i32, row: i32| {
        if (48..53).contains(&column) && column != row {
            "2"
        } else {
            "1"
        }
    };
    let rows = Vec::from_iter(
        (0..101).map(|row| Vec::from_iter((0..101).map(|column| class(column, row))).join(" ")),
    )
    .join("\n");
    folder.write(
        "cover.asc",
        &format!("ncols 101\nnrows 101\nxllcenter 500000\nyllcenter 5000000\ncellsize 20\n{rows}"),
    );
    for table in [
        "class,speed_kmh\n1,3.6\n2,0\n",
        "class,speed\n1,3.6 km/h\n2,0\n",
    ] {
        folder.write("classes.csv", table);
        let line = format!(
            "plan {DEM} --from {} --to {} --vehicle hiker --land-cover cover.asc --classes classes.csv --json",
            xy(-500.0, 0.0),
            xy(-500.0, 500.0)
        );
        let (out, err) = folder.run(&line, 0);
        assert_near(
            number(&serde_json::from_str::<Value>(&out).unwrap()["route"]["time_s"]),
            500.0,
            0.5,
            table,
        );
        assert!(format!("{out}{err}").contains("diagonal bridge"), "{err}");
    }
}
