//! Grey images as terrain.

use std::path::PathBuf;

use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, LumaA, Rgb};
use switchback::{DemOptions, Error, GridPoint, MapPoint, Terrain};
use tempfile::{TempDir, tempdir};

fn saved(image: impl Into<DynamicImage>) -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("hill.png");
    image
        .into()
        .save_with_format(&path, ImageFormat::Png)
        .unwrap();
    (folder, path)
}

fn ten_metres() -> DemOptions {
    DemOptions::default().cell_size_m(10.0)
}

fn top_row_m(terrain: &Terrain) -> [Option<f64>; 2] {
    [0.0, 1.0].map(|column| terrain.height_m(GridPoint::new(column, 0.0)))
}

#[test]
fn shades_are_metres_with_a_warning() {
    let (_folder, path) = saved(ImageBuffer::from_fn(2, 3, |x, _| Luma([x as u8 * 200])));
    assert!(matches!(
        Terrain::open(&path),
        Err(Error::Ambiguous {
            setting: switchback::Setting::CellSize,
            ..
        })
    ));
    let terrain = Terrain::open_with(&path, &ten_metres()).unwrap();
    assert_eq!(top_row_m(&terrain), [Some(0.0), Some(200.0)]);
    assert_eq!(
        terrain.frame().to_map(GridPoint::new(0.0, 2.0)),
        MapPoint::new(5.0, 5.0)
    );
    assert!(terrain.warnings()[0].to_string().contains("`z-range"));
}

#[test]
fn a_range_sets_black_and_white() {
    let (_folder, path) = saved(ImageBuffer::from_fn(2, 2, |x, _| {
        Luma([x as u16 * u16::MAX])
    }));
    assert!(matches!(
        Terrain::open_with(&path, &ten_metres()),
        Err(Error::Ambiguous {
            setting: switchback::Setting::ZRange,
            ..
        })
    ));
    let terrain = Terrain::open_with(&path, &ten_metres().z_range_m(-20.0, 4810.0)).unwrap();
    assert_eq!(top_row_m(&terrain), [Some(-20.0), Some(4810.0)]);
    assert!(terrain.warnings().is_empty());
}

#[test]
fn transparency_is_no_data() {
    let (_folder, path) = saved(ImageBuffer::from_fn(2, 2, |x, _| LumaA([9, x as u8 * 255])));
    assert_eq!(
        top_row_m(&Terrain::open_with(path, &ten_metres()).unwrap()),
        [None, Some(9.0)]
    );
}

#[test]
fn colour_is_refused_but_grey_saved_as_rgb_is_not() {
    let (_folder, path) = saved(ImageBuffer::from_pixel(2, 2, Rgb([9_u8, 9, 10])));
    assert!(
        Terrain::open_with(path, &ten_metres())
            .unwrap_err()
            .to_string()
            .contains("colour")
    );
    let (_folder, path) = saved(ImageBuffer::from_pixel(2, 2, Rgb([9_u8; 3])));
    assert_eq!(
        top_row_m(&Terrain::open_with(path, &ten_metres()).unwrap()),
        [Some(9.0); 2]
    );
}

#[test]
fn files_beside_it_place_it() {
    let (_folder, path) = saved(ImageBuffer::from_pixel(2, 2, Luma([9_u8])));
    std::fs::write(
        path.with_extension("pgw"),
        "0,01\r\n0\r\n0\r\n-0,01\r\n7\r\n46\r\n",
    )
    .unwrap();
    assert!(matches!(
        Terrain::open(&path),
        Err(Error::Ambiguous {
            setting: switchback::Setting::Crs,
            ..
        })
    ));
    std::fs::write(path.with_extension("prj"), "+proj=longlat +datum=WGS84").unwrap();
    let frame = Terrain::open(&path).unwrap().frame().clone();
    assert_eq!(
        frame.locate(switchback::LatLon::new(45.99, 7.0)).unwrap(),
        GridPoint::new(0.0, 1.0)
    );
}

#[test]
fn other_content_is_refused_by_name() {
    let (_folder, path) = saved(ImageBuffer::from_fn(64, 64, |x, y| Luma([(x * y) as u8])));
    let whole = std::fs::read(&path).unwrap();
    for (content, cause) in [
        (&whole[..200], "cut short"),
        (b"", "empty"),
        (b"<html>", "web page"),
        (b"1 2", "format"),
    ] {
        std::fs::write(&path, content).unwrap();
        let message = Terrain::open_with(&path, &ten_metres())
            .unwrap_err()
            .to_string();
        assert!(
            message.contains("hill.png") && message.contains(cause),
            "{message}"
        );
    }
}
