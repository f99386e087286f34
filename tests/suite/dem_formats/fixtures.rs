//! One small slope, written in every format.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb};
use switchback::{DemOptions, Encoding};

use crate::geotiff::writer::Tiff;

pub const WIDTH: usize = 5;
pub const HEIGHT: usize = 4;
pub const ARC_INFO: &str =
    "Projection UTM\nZone 10\nDatum WGS84\nZunits NO\nUnits METERS\nParameters\n";
const WKT: &str = r#"PROJCS["UTM_10N",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000],PARAMETER["Central_Meridian",-123],PARAMETER["Scale_Factor",0.9996],UNIT["Meter",1]]"#;
const WORLD: &str = "30\n0\n0\n-30\n500015\n5099985\n";
const ESRI: &str =
    "ncols 5\nnrows 4\nxllcorner 500000\nyllcorner 5099880\ncellsize 30\nNODATA_value -9999\n";

pub fn height_m(column: usize, row: usize) -> f64 {
    (100 * row + 7 * column) as f64 - 20.0
}

pub fn cells() -> impl Iterator<Item = (usize, usize)> {
    (0..HEIGHT).flat_map(|row| (0..WIDTH).map(move |column| (column, row)))
}

/// A DEM, then its sidecars.
#[derive(Clone)]
pub struct Fixture {
    pub files: Vec<(&'static str, Vec<u8>)>,
    pub options: DemOptions,
}

impl Fixture {
    pub fn new(name: &'static str, content: impl Into<Vec<u8>>) -> Self {
        Self {
            files: vec![(name, content.into())],
            options: DemOptions::default(),
        }
    }

    pub fn with(mut self, name: &'static str, content: impl Into<Vec<u8>>) -> Self {
        self.files.push((name, content.into()));
        self
    }

    pub fn write(&self, folder: &Path) -> PathBuf {
        self.files
            .iter()
            .for_each(|(name, content)| std::fs::write(folder.join(name), content).unwrap());
        folder.join(self.files[0].0)
    }
}

pub fn ascii() -> String {
    let values = cells().map(|(x, y)| {
        format!(
            "{:.1}{}",
            height_m(x, y),
            if x + 1 == WIDTH { '\n' } else { ' ' }
        )
    });
    ESRI.to_owned() + &values.collect::<String>()
}

pub fn xyz() -> String {
    cells()
        .map(|(x, y)| {
            format!(
                "{} {} {:.1}\n",
                500_015 + 30 * x,
                5_099_985 - 30 * y,
                height_m(x, y)
            )
        })
        .collect()
}

/// The slope in the top left of a tile that is otherwise empty.
pub fn hgt() -> Vec<u8> {
    let mut bytes = i16::MIN.to_be_bytes().repeat(1201 * 1201);
    for (x, y) in cells() {
        bytes[2 * (y * 1201 + x)..][..2].copy_from_slice(&(height_m(x, y) as i16).to_be_bytes());
    }
    bytes
}

pub fn dted() -> Vec<u8> {
    let mut bytes = format!(
        "{:3428}",
        format!("UHL11230000W0460000N00600030{:19}00050004", "")
    )
    .into_bytes();
    for x in 0..WIDTH {
        let mut record = vec![0xAA, 0, 0, x as u8, 0, x as u8, 0, 0];
        let stored = |height_m: f64| height_m.abs() as u16 | u16::from(height_m < 0.0) << 15;
        record.extend(
            (0..HEIGHT)
                .rev()
                .flat_map(|y| stored(height_m(x, y)).to_be_bytes()),
        );
        record.extend(
            record
                .iter()
                .map(|&byte| u32::from(byte))
                .sum::<u32>()
                .to_be_bytes(),
        );
        bytes.extend(record);
    }
    bytes
}

/// In decimetres above a base of 5 m.
fn usgs() -> String {
    let floats = |values: &[f64]| {
        values
            .iter()
            .map(|value| format!("{value:24.15E}").replace('E', "D"))
            .collect::<String>()
    };
    let (west, east, south, north) = (500_015.0, 500_135.0, 5_099_910.0, 5_099_970.0 + 30.0);
    let header = format!(
        "{:144}     1     1     1    10{}     2     2     4{}     0{:12.1}{:12.1}{:12.1}     1     5{:26} 3",
        "A SLOPE",
        floats(&[0.0; 15]),
        floats(&[
            west, south, west, north, east, north, east, south, -20.0, 308.0, 0.0
        ]),
        30.0,
        30.0,
        0.1,
        ""
    );
    let profile = |x: usize| {
        let heights: String = (0..HEIGHT)
            .rev()
            .map(|y| format!("{:6}", (height_m(x, y) - 5.0) * 10.0))
            .collect();
        format!(
            "     1{:6}     4     1{}{heights}",
            x + 1,
            floats(&[west + 30.0 * x as f64, south, 5.0, 0.0, 0.0])
        )
    };
    [header]
        .into_iter()
        .chain((0..WIDTH).map(profile))
        .map(|record| format!("{record:1024}"))
        .collect()
}

fn png(image: impl Into<DynamicImage>) -> Fixture {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, ImageFormat::Png).unwrap();
    Fixture::new("slope.png", bytes.into_inner())
        .with("slope.pgw", WORLD)
        .with("slope.prj", WKT)
}

fn encoded(encoding: Encoding, pack: fn(f64) -> f64) -> Fixture {
    let image = ImageBuffer::from_fn(5, 4, |x, y| {
        let [_, colour @ ..] = (pack(height_m(x as usize, y as usize)) as u32).to_be_bytes();
        Rgb(colour)
    });
    Fixture {
        options: DemOptions::default().encoding(encoding),
        ..png(image)
    }
}

pub fn gzipped(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

pub fn zipped(fixture: &Fixture) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in &fixture.files {
        archive
            .start_file(
                format!("data/{name}"),
                zip::write::SimpleFileOptions::default(),
            )
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn bil() -> Fixture {
    let header = "BYTEORDER M\nNROWS 4\nNCOLS 5\nNBITS 16\nULXMAP 500015\nULYMAP 5099985\nXDIM 30\nYDIM 30\n";
    let values: Vec<u8> = cells()
        .flat_map(|(x, y)| (height_m(x, y) as i16).to_be_bytes())
        .collect();
    Fixture::new("slope.bil", values)
        .with("slope.hdr", header)
        .with("slope.prj", WKT)
}

/// Each fixture's name, and where the centre of its first cell lies.
pub fn all() -> Vec<(&'static str, Fixture, [f64; 2])> {
    let utm = [500_015.0, 5_099_985.0];
    let floats: Vec<u8> = cells()
        .flat_map(|(x, y)| (height_m(x, y) as f32).to_le_bytes())
        .collect();
    let flt =
        Fixture::new("slope.flt", floats).with("slope.hdr", format!("{ESRI}byteorder LSBFIRST\n"));
    let grey = png(ImageBuffer::from_fn(5, 4, |x, y| {
        Luma([(height_m(x as usize, y as usize) + 20.0) as u16])
    }));
    let tiff = Tiff::new(WIDTH, HEIGHT, height_m);
    let metadata = "<PAMDataset><SRS>EPSG:32610</SRS><GeoTransform>500000, 30, 0, 5100000, 0, -30</GeoTransform></PAMDataset>";
    vec![
        ("geotiff", Fixture::new("slope.tif", tiff.bytes()), utm),
        (
            "geotiff-deflate",
            Fixture::new(
                "slope.tif",
                Tiff {
                    compression: 8,
                    predictor: 2,
                    ..tiff
                }
                .bytes(),
            ),
            utm,
        ),
        (
            "png",
            Fixture {
                options: DemOptions::default().z_range_m(-20.0, 65_515.0),
                ..grey
            },
            utm,
        ),
        (
            "terrarium",
            encoded(Encoding::Terrarium, |height_m| {
                (height_m + 32_768.0) * 256.0
            }),
            utm,
        ),
        (
            "terrain-rgb",
            encoded(Encoding::TerrainRgb, |height_m| {
                (height_m + 10_000.0) * 10.0
            }),
            utm,
        ),
        (
            "ascii",
            Fixture::new("slope.asc", ascii()).with("slope.prj", ARC_INFO),
            utm,
        ),
        (
            "xyz",
            Fixture::new("slope.xyz", xyz()).with("slope.xyz.aux.xml", metadata),
            utm,
        ),
        ("zip", Fixture::new("slope.zip", zipped(&bil())), utm),
        ("bil", bil(), utm),
        ("flt", flt.with("slope.prj", ARC_INFO), utm),
        (
            "usgs",
            Fixture::new("slope.dem", usgs()),
            [500_015.0, 5_100_000.0],
        ),
        ("dted", Fixture::new("slope.dt1", dted()), [-123.0, 46.0025]),
        ("hgt", Fixture::new("N46W123.hgt", hgt()), [-123.0, 47.0]),
        (
            "hgt-gz",
            Fixture::new("S02E009.hgt.gz", gzipped(&hgt())),
            [9.0, -1.0],
        ),
    ]
}
