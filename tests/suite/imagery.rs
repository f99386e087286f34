//! Imagery, as it appears on the map of a picture.

use std::path::{Path, PathBuf};
use std::process::Command;

use image::{Rgb, RgbImage, Rgba, RgbaImage};
use switchback::{Crs, Frame, LatLon, MapPoint, Planner, Terrain, Vehicle};

use crate::support::mutate;

const NORTH_WEST: [u8; 3] = [200, 30, 30];
const NORTH_EAST: [u8; 3] = [30, 170, 60];
const SOUTH_WEST: [u8; 3] = [40, 60, 210];
const SOUTH_EAST: [u8; 3] = [230, 220, 40];
/// Where the photograph's quarters meet.
const CROSS: LatLon = LatLon::new(47.0, 8.0);
const PIXEL_DEG: f64 = 1e-4;
const SIDE_PX: u32 = 1000;
const MIDDLE_OF_MAP_PX: [u32; 2] = [582, 402];
const WGS84: &str = r#"GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]"#;

/// Level ground in UTM, 6 km square, whose middle is at the cross.
fn plain() -> Terrain {
    let utm = Crs::parse("EPSG:32632").unwrap();
    let somewhere = [420e3, 50.0, 0.0, 5210e3, 0.0, -50.0];
    let somewhere = Frame::new(2, 2, somewhere, Some(utm.clone())).unwrap();
    let MapPoint { x, y } = somewhere.from_lat_lon(CROSS).unwrap();
    let transform = [x - 3000.0, 50.0, 0.0, y + 3000.0, 0.0, -50.0];
    Terrain::from_fn(
        Frame::new(120, 120, transform, Some(utm)).unwrap(),
        |_, _| 500.0,
    )
}

fn quarters() -> RgbImage {
    RgbImage::from_fn(SIDE_PX, SIDE_PX, |x, y| {
        let quarter = usize::from(x >= SIDE_PX / 2) + 2 * usize::from(y >= SIDE_PX / 2);
        Rgb([NORTH_WEST, NORTH_EAST, SOUTH_WEST, SOUTH_EAST][quarter])
    })
}

/// Writes the sidecars that put an image's middle at a place, in degrees.
fn place(image: &Path, middle: LatLon) {
    let reach_deg = PIXEL_DEG * f64::from(SIDE_PX - 1) / 2.0;
    let west = middle.lon - reach_deg;
    let north = middle.lat + reach_deg;
    let world = format!("{PIXEL_DEG}\r\n0\r\n0\r\n-{PIXEL_DEG}\r\n{west}\r\n{north}\r\n");
    std::fs::write(image.with_extension("wld"), world).unwrap();
    std::fs::write(image.with_extension("prj"), WGS84).unwrap();
}

fn photograph(folder: &Path, name: &str) -> PathBuf {
    let path = folder.join(name);
    quarters().save(&path).unwrap();
    place(&path, CROSS);
    path
}

/// The map of a diagonal route whose middle is at the cross.
fn map(terrain: &Terrain) -> switchback::Result<RgbImage> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.png");
    let [from, to] = [-0.01, 0.01].map(|step| LatLon::new(CROSS.lat + step, CROSS.lon + step));
    let plan = Planner::new(terrain, Vehicle::land()).plan(from, to)?;
    plan.save(&path)?;
    Ok(image::open(path).unwrap().into_rgb8())
}

fn colour_at(map: &RgbImage, [right, down]: [i32; 2]) -> [u8; 3] {
    let [x, y] = MIDDLE_OF_MAP_PX;
    map.get_pixel(
        x.saturating_add_signed(right),
        y.saturating_add_signed(down),
    )
    .0
}

/// Looks 4 pixels, which are 18 m, to each side of both borders. `expected` turns a colour into what is shown for it.
fn assert_quarters(terrain: &Terrain, what: &str, expected: impl Fn([u8; 3]) -> [u8; 3]) {
    let map = map(terrain).unwrap_or_else(|error| panic!("{what}: {error}"));
    for (offset, colour) in [
        ([-4, -200], NORTH_WEST),
        ([4, -200], NORTH_EAST),
        ([-300, -5], NORTH_WEST),
        ([-300, 5], SOUTH_WEST),
        ([300, 200], SOUTH_EAST),
    ] {
        let found = colour_at(&map, offset);
        let wanted = expected(colour);
        let is_near = (0..3).all(|part| found[part].abs_diff(wanted[part]) <= 30);
        assert!(is_near, "{what} at {offset:?}: {found:?} for {wanted:?}");
    }
}

#[test]
fn a_photograph_in_another_crs_lies_where_it_says() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["photo.png", "photo.jpg"] {
        let path = photograph(folder.path(), name);
        let draped = plain().with_imagery(path).unwrap();
        assert_quarters(&draped, name, |colour| colour);
    }
}

#[test]
fn the_ground_shows_where_an_image_is_clear() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("half.png");
    let western_half = RgbaImage::from_fn(SIDE_PX, SIDE_PX, |x, _| {
        Rgba([200, 30, 30, if x < SIDE_PX / 2 { 255 } else { 0 }])
    });
    western_half.save(&path).unwrap();
    place(&path, CROSS);
    let bare = map(&plain()).unwrap();
    let draped = map(&plain().with_imagery(path).unwrap()).unwrap();
    assert_eq!(colour_at(&draped, [-200, -200]), NORTH_WEST);
    // Only the bare map has contours.
    let is_same = |&down: &i32| colour_at(&draped, [200, down]) == colour_at(&bare, [200, down]);
    assert!((100..200).filter(is_same).count() > 70);
}

#[test]
fn an_image_that_cannot_be_placed_is_refused_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |path: &Path| plain().with_imagery(path).unwrap_err().to_string();
    let path = folder.path().join("photo.png");
    quarters().save(&path).unwrap();
    assert!(refusal(&path).contains("does not say where it lies"));
    place(&path, LatLon::new(40.0, 8.0));
    assert!(refusal(&path).contains("do not overlap"));
    std::fs::write(&path, "<html>Not found</html>").unwrap();
    assert!(refusal(&path).contains("is not imagery that can be read"));
}

#[test]
fn a_damaged_image_is_an_error_and_no_panic() {
    let folder = tempfile::tempdir().unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let path = folder.path().join("photo.tif");
    plain().save(&path).unwrap();
    let whole = std::fs::read(&path).unwrap();
    let mut refused = 0;
    for _ in 0..12 {
        let mut bytes = whole.clone();
        mutate(&mut rng, &mut bytes);
        std::fs::write(&path, bytes).unwrap();
        let drawn = plain().with_imagery(&path).and_then(|draped| map(&draped));
        refused += usize::from(drawn.is_err());
    }
    assert!(refused > 0);
}

#[test]
#[ignore = "needs GDAL"]
fn geotiffs_that_gdal_writes_are_draped() {
    let folder = tempfile::tempdir().unwrap();
    photograph(folder.path(), "photo.png");
    let same: fn([u8; 3]) -> [u8; 3] = |colour| colour;
    let green_as_grey: fn([u8; 3]) -> [u8; 3] = |[_, green, _]| [green; 3];
    let stretched: fn([u8; 3]) -> [u8; 3] =
        |colour| colour.map(|part| (f64::from(part) * 255.0 / 230.0) as u8);
    let translate = "gdal_translate -a_srs EPSG:4326";
    let warp = "gdalwarp -overwrite -s_srs EPSG:4326";
    for (program, options, expected) in [
        (translate, "", same),
        (
            translate,
            "-co COMPRESS=LZW -co PREDICTOR=2 -co INTERLEAVE=BAND",
            same,
        ),
        (translate, "-co COMPRESS=JPEG -co JPEG_QUALITY=95", same),
        (
            translate,
            "-co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR -co TILED=YES",
            same,
        ),
        (translate, "-b 2 -co COMPRESS=DEFLATE", green_as_grey),
        (translate, "-ot UInt16 -scale 0 255 0 4000", stretched),
        (
            warp,
            "-t_srs EPSG:3857 -dstalpha -tr 2 2 -of COG -co COMPRESS=JPEG",
            same,
        ),
        (
            warp,
            "-t_srs EPSG:2056 -dstalpha -of COG -co COMPRESS=ZSTD",
            same,
        ),
    ] {
        let line = format!("{program} -q {options} photo.png out.tif");
        let words: Vec<_> = line.split_whitespace().collect();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(folder.path());
        assert!(command.status().unwrap().success(), "{line}");
        let draped = plain().with_imagery(folder.path().join("out.tif"));
        assert_quarters(&draped.unwrap(), &line, expected);
    }
}
