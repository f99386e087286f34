//! A DEM is read as it is needed, so its file may be written to between two reads.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use switchback::Terrain;

use crate::support::{cell, in_repository};

/// An SRTM tile of level ground. It has no checksum, and the same size at any height.
fn tile(height_m: i16) -> Vec<u8> {
    height_m.to_be_bytes().repeat(1201 * 1201)
}

/// With an old date, so that the next write changes it however coarse the file system's clock is.
fn write_long_ago(path: &Path, bytes: &[u8]) {
    fs::write(path, bytes).unwrap();
    let file = File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

#[track_caller]
fn assert_has_changed(terrain: &Terrain) {
    let error = terrain.statistics().unwrap_err().to_string();
    assert!(error.contains("has changed since it was opened"), "{error}");
}

#[test]
fn a_file_that_is_written_over_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let sample = |name| fs::read(in_repository(name)).unwrap();
    for (name, old, new) in [
        ("N46E007.hgt", tile(3000), tile(100)),
        (
            "dem.tif",
            sample("dem/san_gabriel.tif"),
            sample("dem/st_helens.tif"),
        ),
    ] {
        let path = folder.path().join(name);
        write_long_ago(&path, &old);
        let terrain = Terrain::open(&path).unwrap();
        fs::write(&path, new).unwrap();
        assert_has_changed(&terrain);
    }
}

#[test]
fn a_tile_of_a_folder_that_is_written_over_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["N46E007.hgt", "N46E008.hgt"] {
        write_long_ago(&folder.path().join(name), &tile(3000));
    }
    let terrain = Terrain::open(folder.path()).unwrap();
    assert_eq!(terrain.height_m(cell(0, 0)).unwrap(), 3000.0);
    fs::write(folder.path().join("N46E008.hgt"), tile(100)).unwrap();
    assert_has_changed(&terrain);
}

#[test]
#[cfg(unix)]
fn a_file_that_another_takes_the_place_of_is_still_read_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let [path, new] = ["N46E007.hgt", "new"].map(|name| folder.path().join(name));
    write_long_ago(&path, &tile(3000));
    let terrain = Terrain::open(&path).unwrap();
    fs::write(&new, tile(100)).unwrap();
    fs::rename(new, path).unwrap();
    assert_eq!(terrain.statistics().unwrap().range, Some((3000.0, 3000.0)));
}
