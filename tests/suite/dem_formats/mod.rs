//! DEMs as people download them.

mod fixtures;
mod folders;
mod mutation;

use switchback::{Crs, DemOptions, Frame, MapPoint, Result, Terrain};

use self::fixtures::{Fixture, ascii, cells, height_m, xyz};
use crate::geotiff::writer::Tiff;
use crate::support::{assert_near, cell};

fn opened(fixture: &Fixture) -> Result<Terrain> {
    let folder = tempfile::tempdir().unwrap();
    let terrain = Terrain::open_with(fixture.write(folder.path()), &fixture.options)?;
    terrain.statistics().map(|_| terrain)
}

fn assert_is_the_slope(fixture: &Fixture, [x, y]: [f64; 2], name: &str) -> Terrain {
    let terrain = opened(fixture).unwrap_or_else(|error| panic!("{name}: {error}"));
    for (column, row) in cells() {
        assert_near(
            terrain.height_m(cell(column, row)).unwrap(),
            height_m(column, row),
            1e-3,
            name,
        );
    }
    let first = terrain.frame().to_map(cell(0, 0));
    assert_near((first.x - x).hypot(first.y - y), 0.0, 1e-7, name);
    assert!(
        terrain.warnings().is_empty(),
        "{name}: {:?}",
        terrain.warnings()
    );
    terrain
}

#[test]
fn every_format_gives_the_same_ground_in_its_place() {
    for (name, fixture, first) in fixtures::all() {
        let frame = assert_is_the_slope(&fixture, first, name).frame().clone();
        let lon = frame
            .to_lat_lon(MapPoint::new(first[0], first[1]))
            .unwrap()
            .lon;
        assert_near(lon, if first[0] == 9.0 { 9.0 } else { -123.0 }, 1e-3, name);
    }
}

#[test]
fn text_as_spreadsheets_save_it_reads_the_same() {
    let swapped = |line: &str| line.split(' ').rev().collect::<Vec<_>>().join(",") + "\n";
    let mut texts = vec![
        ascii()
            .replace("xllcorner 500000", "xllcenter 500015")
            .replace("cellsize 30", "dx 30\ndy 30"),
        format!(
            "Elevation (m),Northing,Easting\n{}",
            xyz().lines().rev().map(swapped).collect::<String>()
        ),
    ];
    for clean in [ascii(), xyz()] {
        texts.push(format!(
            "\u{feff}{}",
            clean.replace('\n', "\r\n\r\n").to_uppercase()
        ));
        texts.push(format!(
            "2024 survey of the slope\n{}",
            clean.replace(' ', ";").replace('.', ",")
        ));
        texts.extend([
            clean.replace(' ', ","),
            clean.replace('.', ","),
            clean.replace(' ', "\t"),
        ]);
    }
    for text in texts {
        assert_is_the_slope(
            &Fixture::new("slope.txt", text.clone()),
            [500_015.0, 5_099_985.0],
            &text,
        );
    }
}

#[test]
fn what_cannot_be_trusted_is_refused_with_its_cause() {
    let mut flipped = fixtures::dted();
    flipped[3440] ^= 1;
    let cases = [
        (
            Fixture::new("a.asc", ascii().replace("ncols 5", "ncols 900000")),
            "cannot hold",
        ),
        (Fixture::new("a.asc", ascii() + "1\n"), "21 values"),
        (
            Fixture::new("a.asc", ascii().replace("87.0", "high")),
            "line 8",
        ),
        (
            Fixture::new("a.asc", ascii().replace("87.0", "1,087")),
            "thousands",
        ),
        (
            Fixture::new("a.xyz", xyz() + "500015 5099985 3\n"),
            "second height",
        ),
        (
            Fixture::new("a.xyz", xyz() + "500015.01 5099985.02 3\n"),
            "regular grid",
        ),
        (
            Fixture::new("a.xyz", xyz().replacen("500015", "#REF!", 1)),
            "line 1",
        ),
        (
            Fixture::new("a.csv", "x;y;z\n500 015;5 099 985;3\n"),
            "line 2",
        ),
        (Fixture::new("a.bil", [0; 40]), ".hdr"),
        (
            Fixture::new("a.bil", [0; 40]).with("a.hdr", "nrows 9000\nncols 9000\nnbits 16"),
            "promises",
        ),
        (Fixture::new("a.hgt", fixtures::hgt()), "N46W123.hgt"),
        (Fixture::new("a.dt1", flipped), "checksum"),
        (
            Fixture::new(
                "a.zip",
                fixtures::zipped(&fixtures::bil().with("b.asc", ascii())),
            ),
            "several",
        ),
    ];
    for (fixture, cause) in cases {
        let message = opened(&fixture).unwrap_err().to_string();
        assert!(
            message.contains(fixture.files[0].0) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn untagged_no_data_is_warned_of_but_a_coast_is_not() {
    let warnings = |value, options| {
        let fixture = Fixture {
            options,
            ..Fixture::new("a.tif", Tiff::new(600, 600, value).bytes())
        };
        crate::support::lines_of(opened(&fixture).unwrap().warnings()).concat()
    };
    let marked: fn(usize, usize) -> f64 = |column, _| if column < 9 { -9999.0 } else { 800.0 };
    assert!(warnings(marked, DemOptions::default()).contains("`nodata = -9999`"));
    assert_eq!(warnings(marked, DemOptions::default().nodata(-9999.0)), "");
    assert!(
        warnings(
            |column, _| if column < 99 { 0.0 } else { 800.0 },
            DemOptions::default()
        )
        .contains("`nodata = 0`")
    );
    assert_eq!(
        warnings(
            |column, _| column.saturating_sub(99) as f64,
            DemOptions::default()
        ),
        ""
    );
}

#[test]
fn gdals_sidecars_mark_no_data() {
    let metadata = r#"<PAMDataset><PAMRasterBand band="1"><NoDataValue>87</NoDataValue></PAMRasterBand></PAMDataset>"#;
    let mask = Tiff {
        sample: (1, 8),
        ..Tiff::new(5, 4, |_, row| if row == 3 { 0.0 } else { 255.0 })
    };
    let plain = Fixture::new("a.tif", Tiff::new(5, 4, height_m).bytes());
    let terrain = opened(
        &plain
            .with("a.tif.aux.xml", metadata)
            .with("a.tif.msk", mask.bytes()),
    )
    .unwrap();
    assert_eq!(
        [(1, 1), (1, 2), (1, 3)].map(|(x, y)| terrain.height_m(cell(x, y))),
        [None, Some(187.0), None]
    );
}

#[test]
fn arc_info_parameters_match_the_same_crs_by_code() {
    let albers = "Projection ALBERS\nDatum NAD83\nUnits METERS\nParameters\n29 30 0 /* 1st\n45 30 0\n-96 0 0\n23 0 0\n0\n0";
    let [one, other] = [albers, "EPSG:5070"].map(|text| {
        let frame = Frame::new(
            2,
            2,
            [-2e6, 30.0, 0.0, 2e6, 0.0, -30.0],
            Some(Crs::parse(text).unwrap()),
        )
        .unwrap();
        frame.to_lat_lon(MapPoint::new(-2e6, 2e6)).unwrap()
    });
    assert_near(
        (one.lat - other.lat).hypot(one.lon - other.lon),
        0.0,
        3e-5,
        "degrees apart",
    );
}
