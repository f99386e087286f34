//! Generated terrain and cities.

use switchback::Terrain;
use switchback::sim::Landscape;

#[test]
fn a_seed_fixes_the_bytes_and_the_relief_is_as_asked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hills.tif");
    let [first, again, other] = [1, 1, 2].map(|seed| {
        Landscape::new(seed)
            .size(300, 70)
            .relief_m(123.0)
            .generate()
            .unwrap()
            .terrain()
            .save(&path)
            .unwrap();
        assert_eq!(
            Terrain::open(&path).unwrap().statistics().unwrap().range,
            Some((0.0, 123.0))
        );
        std::fs::read(&path).unwrap()
    });
    assert!(first == again && first != other);
}

#[test]
fn every_street_is_gentle_and_joined_to_the_rest() {
    for (seed, columns, rows) in (0..20).map(|seed| (seed as u64, 14 + 9 * seed, 150 - 7 * seed)) {
        let city = Landscape::new(seed)
            .size(columns, rows)
            .city(true)
            .generate()
            .unwrap();
        let is_street = |&(column, row): &(usize, usize)| {
            city.blocks().unwrap().value(column, row) == Some(0.0)
        };
        let beside = |&(x, y): &(usize, usize)| {
            [
                (x + 1, y),
                (x, y + 1),
                (x.saturating_sub(1), y),
                (x, y.saturating_sub(1)),
            ]
            .into_iter()
            .filter(is_street)
        };
        let streets = (0..columns * rows)
            .map(|cell| (cell % columns, cell / columns))
            .filter(is_street)
            .count();
        assert_eq!(
            pathfinding::prelude::bfs_reach((1, 1), beside).count(),
            streets
        );
        assert!(streets < columns * rows * 3 / 4);
        for &at in city.crossings() {
            assert!((0..9).all(|n| is_street(&(
                at.column as usize + n % 3 - 1,
                at.row as usize + n / 3 - 1
            ))));
            assert!(city.terrain().slope_deg(at).unwrap().to_radians().tan() < 0.0601);
        }
    }
}

#[test]
fn a_bad_value_is_named() {
    let plain = Landscape::new(1);
    for (flag, bad) in [
        ("`size", plain.size(usize::MAX, 9)),
        ("`size", plain.size(13, 99).city(true)),
        ("`cell-size", plain.cell_m(0.0)),
        ("`relief", plain.relief_m(-1.0)),
        ("`roughness", plain.roughness(f64::NAN)),
    ] {
        assert!(bad.generate().unwrap_err().to_string().starts_with(flag));
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_command_writes_both_files_or_neither() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_switchback"));
        command
            .current_dir(folder.path())
            .args(line.split(' '))
            .output()
            .unwrap()
            .status
            .code()
    };
    assert_eq!(
        run("generate --seed 3 --size 60,40 --city -o a.tif"),
        Some(0)
    );
    assert_eq!(
        run("plan a.tif --avoid a-blocks.tif --from cell:1,1 --to cell:58,38 --vehicle tank"),
        Some(0)
    );
    std::fs::create_dir(folder.path().join("b-blocks.tif")).unwrap();
    assert_eq!(
        run("generate --seed 3 --size 60,40 --city -o b.tif"),
        Some(2)
    );
    assert!(!folder.path().join("b.tif").exists());
}
