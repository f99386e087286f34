//! A folder of tiles as one terrain.

use std::fs::write;
use std::path::Path;

use switchback::{DemOptions, LatLon, MapPoint, Terrain};
use tempfile::tempdir;

use super::fixtures::{self, height_m};
use crate::support::{assert_near, cell};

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
        (other(0, 15).replace("980", "970"), "the same ground"),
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

/// An ESRI ASCII tile with its lower left corner at `corner`, whose heights are a function of map coordinates.
fn sampled(path: &Path, corner: [f64; 2], cell: f64, side: usize, height_m: fn(f64, f64) -> f64) {
    let [x, y] = corner;
    let mut text =
        format!("ncols {side}\nnrows {side}\nxllcorner {x}\nyllcorner {y}\ncellsize {cell}\n");
    for row in (0..side).rev() {
        for column in 0..side {
            let centre = [column, row].map(|index| (index as f64 + 0.5) * cell);
            text += &format!("{} ", height_m(x + centre[0], y + centre[1]));
        }
    }
    write(path, text).unwrap();
}

fn height_at(terrain: &Terrain, x: f64, y: f64) -> Option<f64> {
    terrain.height_m(terrain.frame().to_grid(MapPoint::new(x, y)))
}

#[test]
fn the_finer_tile_wins_and_coarse_ones_join_without_a_seam() {
    let folder = tempdir().unwrap();
    let plane = |x, y| 0.25 * x + 0.5 * y;
    sampled(
        &folder.path().join("a_west.asc"),
        [1000.0, 0.0],
        20.0,
        5,
        plane,
    );
    sampled(
        &folder.path().join("b_east.asc"),
        [1100.0, 0.0],
        20.0,
        5,
        plane,
    );
    sampled(
        &folder.path().join("c_survey.asc"),
        [1020.0, 20.0],
        2.0,
        10,
        |_, _| 7.0,
    );
    let terrain = Terrain::open(folder.path()).unwrap();
    assert_eq!(terrain.frame().cell_m(), [2.0, 2.0]);
    assert_eq!(
        [terrain.frame().width(), terrain.frame().height()],
        [100, 50]
    );
    assert_eq!(height_at(&terrain, 1030.0, 30.0), Some(7.0));
    for x in (1051..1189).map(f64::from) {
        assert_near(
            height_at(&terrain, x, 33.0).unwrap(),
            plane(x, 33.0),
            1e-3,
            x,
        );
    }
}

#[test]
fn a_given_mark_is_not_blended_into_its_neighbours() {
    let folder = tempdir().unwrap();
    let with_hole = |x, y| {
        if x == 1050.0 && y == 50.0 {
            -9999.0
        } else {
            10.0
        }
    };
    sampled(
        &folder.path().join("coarse.asc"),
        [1000.0, 0.0],
        20.0,
        5,
        with_hole,
    );
    sampled(
        &folder.path().join("fine.asc"),
        [1000.0, 0.0],
        5.0,
        2,
        |_, _| 10.0,
    );
    let terrain =
        Terrain::open_with(folder.path(), &DemOptions::default().nodata(-9999.0)).unwrap();
    let statistics = terrain.statistics().unwrap();
    assert_eq!(
        (statistics.range, statistics.void_cells),
        (Some((10.0, 10.0)), 16)
    );
}

#[test]
fn tiles_on_both_sides_of_180_degrees_are_neighbours() {
    let folder = tempdir().unwrap();
    for (name, lon) in [("east", 179.0), ("west", -180.0)] {
        sampled(
            &folder.path().join(format!("{name}.asc")),
            [lon, -17.0],
            0.25,
            4,
            |x, _| x.signum(),
        );
        write(folder.path().join(format!("{name}.prj")), "EPSG:4326").unwrap();
    }
    let terrain = Terrain::open(folder.path()).unwrap();
    assert_eq!(terrain.frame().width(), 8);
    for lon in [179.5, -179.5] {
        let at = terrain.frame().locate(LatLon::new(-16.5, lon)).unwrap();
        assert_eq!(terrain.height_m(at), Some(lon.signum()));
    }
}

fn vrt(sources: &str) -> String {
    format!(
        r#"<VRTDataset rasterXSize="6" rasterYSize="3"><GeoTransform>0,10,0,1000,0,-10</GeoTransform>
        <VRTRasterBand band="1"><NoDataValue>-1</NoDataValue>{sources}</VRTRasterBand></VRTDataset>"#
    )
}

fn vrt_source(column: usize, more: &str) -> String {
    format!(
        r#"<ComplexSource><SourceFilename relativeToVRT="1">99_0.asc</SourceFilename>{more}
        <SrcRect xOff="0" yOff="0" xSize="3" ySize="3"/><DstRect xOff="{column}" yOff="0" xSize="3" ySize="3"/>
        </ComplexSource>"#
    )
}

#[test]
fn a_vrts_mask_band_hides_cells() {
    let folder = tempdir().unwrap();
    tile(folder.path(), 0, 0, 3);
    let header = "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 10\nNODATA_value -1\n";
    write(
        folder.path().join("zero.asc"),
        header.to_owned() + &"255 0 255\n".repeat(3),
    )
    .unwrap();
    write(
        folder.path().join("void.asc"),
        header.to_owned() + &"0 -1 7\n".repeat(3),
    )
    .unwrap();
    let path = folder.path().join("all.vrt");
    for (file, band) in [("zero", "1"), ("void", "mask,1")] {
        let source =
            vrt_source(0, &format!("<SourceBand>{band}</SourceBand>")).replace("99_0", file);
        let mask = format!("<MaskBand><VRTRasterBand>{source}</VRTRasterBand></MaskBand>");
        let of_dataset =
            vrt(&vrt_source(0, "")).replace("</VRTDataset>", &format!("{mask}</VRTDataset>"));
        for text in [of_dataset, vrt(&(vrt_source(0, "") + &mask))] {
            write(&path, &text).unwrap();
            let terrain = Terrain::open(&path).unwrap();
            let heights = [0, 1, 2].map(|column| terrain.height_m(cell(column, 1)));
            assert_eq!(
                heights,
                [Some(height_m(0, 1)), None, Some(height_m(2, 1))],
                "{text}"
            );
        }
    }
}

#[test]
fn a_vrt_paints_later_sources_over_earlier_ones() {
    let folder = tempdir().unwrap();
    tile(folder.path(), 0, 0, 3);
    let path = folder.path().join("all.vrt");
    write(
        &path,
        vrt(&(vrt_source(0, "") + &vrt_source(2, "<ScaleOffset>100</ScaleOffset>"))),
    )
    .unwrap();
    let terrain = Terrain::open(&path).unwrap();
    let heights = [1, 2, 4, 5].map(|column| terrain.height_m(cell(column, 1)));
    let expected = [
        Some(height_m(1, 1)),
        Some(height_m(0, 1) + 100.0),
        Some(height_m(2, 1) + 100.0),
        None,
    ];
    assert_eq!(heights, expected);

    for (source, cause) in [
        (vrt_source(0, "<LUT>0:0,9:1</LUT>"), "gdal_translate"),
        (
            vrt_source(0, "").replace("99_0", "gone"),
            "gone.asc, which is missing",
        ),
        (
            vrt_source(0, "").replace("99_0.asc", "all.vrt"),
            "not a plain raster",
        ),
    ] {
        write(&path, vrt(&source)).unwrap();
        let message = Terrain::open(&path).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_mark_that_the_sample_misses_is_reported_once_it_is_read() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("large.asc");
    sampled(&path, [1000.0, 0.0], 1.0, 600, |x, y| {
        if x == 1150.5 && y == 300.5 {
            -9999.0
        } else {
            5.0
        }
    });
    let terrain = Terrain::open(&path).unwrap();
    assert!(terrain.warnings().is_empty() && terrain.late_warning().is_none());
    assert_eq!(height_at(&terrain, 1150.5, 300.5), Some(-9999.0));
    assert!(
        terrain
            .late_warning()
            .unwrap()
            .to_string()
            .contains("`nodata = -9999`")
    );
}

#[test]
fn a_file_of_another_kind_is_named_as_what_it_is() {
    let folder = tempdir().unwrap();
    for (content, words) in [
        (
            &b"\0\0\x27\x0a\0\0\0\0"[..],
            "a shapefile, which holds shapes",
        ),
        (b"LASF\0\0", "point cloud"),
        (
            b"CDF\x01\0",
            "netCDF file, which is not read. Convert it: gdal_translate",
        ),
        (b"<?xml version='1.0'?><kml>", "a KML file"),
        (b"<!DOCTYPE html><html>", "a web page"),
    ] {
        write(folder.path().join("download"), content).unwrap();
        let message = Terrain::open(folder.path().join("download"))
            .unwrap_err()
            .to_string();
        assert!(message.contains(words), "{message}");
    }
}
