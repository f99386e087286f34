//! The Copernicus DEM as one terrain: seams, the sea, and tiles that cannot be had.

use std::collections::HashMap;

use switchback::{Area, DemOptions, LatLon, Planner, Result, Terrain, Vehicle};

use super::server::Behaviour;
use super::{Setup, TILES, fixture, plane_m, tile_path};
use crate::support::{assert_near, cell};

/// The ground within 3 km of a place.
fn terrain_at(setup: &Setup, lat: f64, lon: f64) -> Terrain {
    let area = Area::bounding(&[LatLon::new(lat, lon)]).unwrap();
    let area = area.widened(3000.0).unwrap();
    Terrain::copernicus(area, &DemOptions::default(), &setup.downloads()).unwrap()
}

fn highest_m(terrain: &Terrain) -> Result<f32> {
    Ok(terrain.statistics()?.range.unwrap().1)
}

#[track_caller]
fn assert_every_cell(terrain: &Terrain, expected_m: impl Fn(LatLon) -> f64) {
    let frame = terrain.frame();
    assert_eq!(terrain.statistics().unwrap().void_cells, 0);
    for index in 0..frame.width() * frame.height() {
        let at = cell(index % frame.width(), index / frame.width());
        let place = frame.to_map(at);
        let expected_m = expected_m(LatLon::new(place.y, place.x));
        assert_near(
            terrain.height_m(at).unwrap(),
            expected_m,
            1e-3,
            format_args!("{place:?}"),
        );
    }
}

#[test]
fn a_plane_stays_one_across_blocks_widths_and_products() {
    let setup = Setup::mirror();
    // Within one tile where four blocks meet; then where tiles of 3600, 2400 and 1200 columns meet.
    let inland = terrain_at(&setup, 51.0 - 1024.0 / 3600.0, 7.0 + 1024.0 / 2400.0);
    assert_every_cell(&inland, plane_m);
    assert_near(
        inland.frame().transform()[1],
        1.0 / 2400.0,
        1e-12,
        "the cells' width",
    );
    assert_eq!(inland.late_warning(), None);
    assert!(!setup.server.state().requests.concat().contains("tileList"));

    let corner = terrain_at(&setup, 50.0, 8.0);
    assert_every_cell(&corner, plane_m);
    assert_near(
        corner.frame().transform()[1],
        1.0 / 3600.0,
        1e-12,
        "the cells' width",
    );
    assert!(
        corner
            .late_warning()
            .unwrap()
            .to_string()
            .contains("GLO-90")
    );
}

/// The coast is at 7 degrees east.
fn with_sea_m(at: LatLon) -> f64 {
    if at.lon < 7.0 - 1e-9 {
        0.0
    } else {
        plane_m(at)
    }
}

#[test]
fn the_sea_is_at_0_beside_a_coast_and_is_remembered() {
    let setup = Setup::mirror();
    let coast = terrain_at(&setup, 49.5, 7.0);
    assert_every_cell(&coast, with_sea_m);
    assert_eq!(coast.late_warning(), None);
    setup.server.traffic();
    assert_every_cell(&terrain_at(&setup, 49.5, 7.0), with_sea_m);
    assert_eq!(setup.server.traffic(), (0, 0));
}

#[test]
fn tiles_are_named_for_their_south_west_corners_all_round_the_earth() {
    let setup = Setup::mirror();
    for (lat, lon, square) in [
        (-0.5, -0.5, "S01_00_W001_00"),
        (0.5, 0.5, "N00_00_E000_00"),
        (-16.5, -179.5, "S17_00_W180_00"),
        (-16.5, 179.5, "S17_00_E179_00"),
    ] {
        let own = Setup::empty();
        let error = terrain_at(&own, lat, lon)
            .statistics()
            .unwrap_err()
            .to_string();
        assert!(error.contains("cannot be told from the sea"), "{error}");
        assert!(
            own.server
                .state()
                .requests
                .contains(&format!("/{}", tile_path(10, square))),
            "{square}"
        );
    }
    let ends = [LatLon::new(-16.5, 179.99), LatLon::new(-16.5, -179.99)];
    let terrain = Terrain::copernicus(
        Area::around(&ends).unwrap(),
        &DemOptions::default(),
        &setup.downloads(),
    );
    let plan = Planner::new(&terrain.unwrap(), Vehicle::helicopter()).plan(ends[0], ends[1]);
    assert_near(
        plan.unwrap().route().length_m(),
        2135.0,
        2.0,
        "the crossing",
    );
}

#[test]
fn land_that_cannot_be_had_is_never_sea() {
    let list = "copernicus-dem-90m/tileList.txt";
    let wrong_place = fixture(10, TILES[1].1);
    type Spoil<'a> = &'a dyn Fn(&Setup);
    let faults: [(Spoil, f64, &str); 6] = [
        (
            &|it| it.server.behave(|path| tiles_get(path, 404)),
            7.5,
            "It is land",
        ),
        (
            &|it| it.server.behave(|path| tiles_get(path, 403)),
            7.5,
            "It is land",
        ),
        (
            &|it| it.server.behave(|path| tiles_get(path, 404)),
            8.5,
            "COG_30_N49_00_E008",
        ),
        (
            &|it| {
                drop(
                    it.server
                        .put(&tile_path(10, TILES[0].1), wrong_place.clone()),
                )
            },
            7.5,
            "its name says",
        ),
        (
            &|it| drop(it.server.put(list, b"<html>Sign in</html>".to_vec())),
            6.5,
            "not a list",
        ),
        (
            &|it| drop(it.server.put(list, Vec::new())),
            6.5,
            "cannot be told from the sea",
        ),
    ];
    for (spoil, lon, words) in faults {
        let setup = Setup::mirror();
        spoil(&setup);
        let error = highest_m(&terrain_at(&setup, 49.5, lon))
            .unwrap_err()
            .to_string();
        assert!(error.contains(words), "{error}");
    }
}

fn tiles_get(path: &str, status: u16) -> Behaviour {
    if path.ends_with(".tif") {
        Behaviour::Status(status)
    } else {
        Behaviour::Sound
    }
}

#[test]
fn a_server_that_stays_down_fails_the_plan_after_five_tries() {
    let setup = Setup::mirror();
    setup.server.behave(|_| Behaviour::Status(503));
    let planner = Planner::new(&terrain_at(&setup, 49.5, 7.5), Vehicle::helicopter());
    let error = planner
        .plan(LatLon::new(49.49, 7.48), LatLon::new(49.51, 7.52))
        .unwrap_err();
    assert!(error.to_string().contains("503"), "{error}");
    assert_eq!(setup.server.traffic().0, 5);
}

#[test]
fn a_coast_is_the_same_from_a_server_that_stumbles_or_ignores_ranges() {
    for (fault, times) in [
        (Behaviour::Status(503), 2),
        (Behaviour::CutAfter(1000), 2),
        (Behaviour::IgnoreRanges, usize::MAX),
    ] {
        let setup = Setup::mirror();
        // The first requests for each tile and each list meet the fault.
        let mut requests = HashMap::<String, usize>::new();
        setup.server.behave(move |path| {
            let count = requests.entry(path.to_owned()).or_default();
            *count += 1;
            if *count <= times {
                fault
            } else {
                Behaviour::Sound
            }
        });
        assert_every_cell(&terrain_at(&setup, 49.5, 7.0), with_sea_m);
    }
}

#[test]
fn a_list_that_is_cut_short_is_not_believed() {
    let setup = Setup::mirror();
    // At the end of its first line, so that what has arrived is a sound list.
    let mut cuts = [Behaviour::CutAfter(42); 2].into_iter();
    setup.server.behave(move |path| {
        let cut = path
            .ends_with("90m/tileList.txt")
            .then(|| cuts.next())
            .flatten();
        cut.unwrap_or(tiles_get(path, 404))
    });
    let error = highest_m(&terrain_at(&setup, 49.5, 8.5))
        .unwrap_err()
        .to_string();
    assert!(error.contains("It is land"), "{error}");
}

#[test]
fn a_page_in_place_of_a_tile_is_not_kept() {
    let setup = Setup::mirror();
    let path = tile_path(10, TILES[0].1);
    setup.server.put(&path, b"<html>Sign in</html>".to_vec());
    assert!(highest_m(&terrain_at(&setup, 49.5, 7.5)).is_err());
    setup.server.put(&path, fixture(10, TILES[0].1));
    assert_every_cell(&terrain_at(&setup, 49.5, 7.5), plane_m);
}

/// A list of so many squares that are far from the tiles.
fn short_list(tenths: u32, count: usize) -> Vec<u8> {
    let square = |index| format!("S{:02}_00_W{:03}_00", 1 + index % 90, 1 + index / 90);
    let lines = (0..count).map(|index| super::tile_name(tenths, &square(index)) + "\r\n");
    lines.collect::<String>().into()
}

#[test]
fn a_list_that_was_copied_in_part_makes_no_sea_and_is_not_kept() {
    for (tenths, count) in [(10, 1), (30, 1), (10, 26_000), (30, 26_000)] {
        let setup = Setup::mirror();
        let list = format!("{}/tileList.txt", super::bucket(tenths));
        setup.server.put(&list, short_list(tenths, count));
        let error = highest_m(&terrain_at(&setup, 46.5, 7.5))
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(&list) && error.contains("too short"),
            "{error}"
        );
        // A tile that the mirror has needs no list.
        assert_every_cell(&terrain_at(&setup, 49.5, 7.5), plane_m);

        setup.server.put(&list, short_list(tenths, 26_450));
        assert_eq!(highest_m(&terrain_at(&setup, 49.5, 6.5)).unwrap(), 0.0);
    }
}

#[test]
fn a_short_list_that_an_earlier_release_kept_is_dropped() {
    let setup = Setup::mirror();
    for tenths in [10, 30] {
        let key = format!(
            "{}/{}/tileList.txt\nwhole",
            setup.server.address,
            super::bucket(tenths)
        );
        setup.put_entry(&key, &short_list(tenths, 100));
    }
    assert_every_cell(&terrain_at(&setup, 49.5, 7.0), with_sea_m);
}

#[test]
fn a_damaged_tile_gives_no_wrong_height_and_is_not_kept() {
    let size = fixture(10, TILES[0].1).len();
    let mut refusals = 0;
    // Only the blocks round one place are read, so most of the damage goes unseen.
    for place in (size / 2..size).step_by(size / 64) {
        let setup = Setup::empty();
        setup
            .server
            .put(&tile_path(10, TILES[0].1), fixture(10, TILES[0].1));
        setup.server.behave(move |_| Behaviour::Damage(place));
        if let Err(error) = highest_m(&terrain_at(&setup, 49.3, 7.4)) {
            assert!(error.to_string().contains("damaged"), "{error}");
            assert_eq!(setup.entries().len(), 0);
            refusals += 1;
        }
        setup.server.behave(|_| Behaviour::Sound);
        assert_every_cell(&terrain_at(&setup, 49.3, 7.4), plane_m);
    }
    assert!(refusals > 0);
}
