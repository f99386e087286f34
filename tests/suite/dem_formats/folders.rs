//! A folder of tiles as one terrain.

use std::fs::write;
use std::path::Path;

use switchback::{MapPoint, Terrain};
use tempfile::tempdir;

use super::fixtures::{self, height_m};
use crate::support::cell;

/// A square of the slope, from this column and row.
fn tile(folder: &Path, left: usize, top: usize, side: usize) {
    let values: String = (0..side * side)
        .map(|i| format!("{} ", height_m(left + i % side, top + i / side)))
        .collect();
    let (x, y) = (10 * left, 1000 - 10 * (top + side));
    let text =
        format!("ncols {side}\nnrows {side}\nxllcorner {x}\nyllcorner {y}\ncellsize 10\n{values}");
    write(folder.join(format!("{}_{top}.asc", 99 - left)), text).unwrap();
}

#[test]
fn tiles_join_with_or_without_a_shared_edge() {
    for side in [3, 4] {
        let folder = tempdir().unwrap();
        (0..24).for_each(|index| tile(folder.path(), index % 5 * 3, index / 5 * 3, side));
        write(folder.path().join("readme.txt"), "Tiles of a slope").unwrap();
        let terrain = Terrain::open(folder.path()).unwrap();
        assert_eq!(
            (terrain.frame().width(), terrain.frame().height()),
            (12 + side, 12 + side)
        );
        assert_eq!(
            terrain.frame().to_map(cell(0, 0)),
            MapPoint::new(5.0, 995.0)
        );
        assert_eq!(terrain.statistics().unwrap().void_cells, 9);
        for (column, row) in (0..15 * 12).map(|index| (index % 15, index / 15)) {
            assert_eq!(
                terrain.height_m(cell(column, row)),
                Some(height_m(column, row))
            );
        }
    }
}

#[test]
fn packed_srtm_tiles_are_read_when_needed() {
    let folder = tempdir().unwrap();
    for name in ["N46W123.hgt.gz", "N46W122.hgt.gz", "N46W110.hgt.gz"] {
        write(
            folder.path().join(name),
            fixtures::gzipped(&fixtures::hgt()),
        )
        .unwrap();
    }
    let terrain = Terrain::open(folder.path()).unwrap();
    std::fs::remove_file(folder.path().join("N46W122.hgt.gz")).unwrap();
    assert_eq!(
        terrain.height_m(cell(13 * 1200 + 1, 1)),
        Some(height_m(1, 1))
    );
    assert!(
        terrain
            .statistics()
            .unwrap_err()
            .to_string()
            .contains("N46W122")
    );
}

#[test]
fn a_tile_that_is_damaged_or_does_not_fit_is_named() {
    let other = |x, size| {
        format!("ncols 2\nnrows 2\nxllcorner {x}\nyllcorner 980\ncellsize {size}\n1 2 3 4")
    };
    for (content, cause) in [
        (other(34, 10), "of a cell off"),
        (other(30, 20), "cells differ"),
        (String::new(), "empty"),
    ] {
        let folder = tempdir().unwrap();
        tile(folder.path(), 0, 0, 3);
        write(folder.path().join("odd.asc"), content).unwrap();
        let message = Terrain::open(folder.path()).unwrap_err().to_string();
        assert!(
            message.contains("odd.asc") && message.contains(cause),
            "{message}"
        );
    }
}
