//! GeoTIFFs of each kind open as the ground that was written, or are refused with a reason.

mod heights;
pub mod writer;

use switchback::{
    Crs, DemOptions, Error, GridPoint, HeightUnit, Layer, MapPoint, Result, Setting, Terrain,
};
use tempfile::NamedTempFile;
use writer::Value::{Floats, Integers, Text};
use writer::{Tiff, Value};

fn hills(column: usize, row: usize) -> f64 {
    if row % 40 > 20 {
        5.0
    } else {
        ((column * 7 + row * 13) % 120) as f64
    }
}

fn small() -> Tiff {
    Tiff::new(20, 18, hills)
}

fn saved(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn open_with(tiff: &Tiff, options: DemOptions) -> Result<Terrain> {
    Terrain::open_with(saved(&tiff.bytes()), &options)
}

fn open(tiff: &Tiff) -> Result<Terrain> {
    open_with(tiff, DemOptions::default())
}

fn height_m(terrain: &Terrain, column: usize, row: usize) -> Option<f64> {
    terrain.height_m(GridPoint::new(column as f64, row as f64))
}

fn blamed(result: Result<Terrain>) -> Setting {
    match result.unwrap_err() {
        Error::Ambiguous {
            setting, problem, ..
        } if problem.settings().any(|it| it == setting) => setting,
        Error::Setting { setting, .. } => setting,
        other => panic!("{other}"),
    }
}

fn assert_reads_back(tiff: &Tiff) {
    let terrain = open(tiff).unwrap();
    let kind = (
        tiff.sample,
        tiff.chunk,
        tiff.compression,
        tiff.predictor,
        tiff.is_big_endian,
    );
    for (column, row) in
        (0..tiff.size[1]).flat_map(|row| (0..tiff.size[0]).map(move |column| (column, row)))
    {
        let expected = Some((tiff.value)(column, row)).filter(|value| !value.is_nan());
        assert_eq!(
            height_m(&terrain, column, row),
            expected,
            "{column},{row} of {kind:?}"
        );
    }
}

#[test]
fn every_sample_codec_and_byte_order_reads_back() {
    for sample in [
        (1, 8),
        (2, 8),
        (1, 12),
        (1, 16),
        (2, 16),
        (1, 32),
        (2, 32),
        (1, 64),
        (2, 64),
        (3, 32),
        (3, 64),
    ] {
        let value = if sample.0 == 1 {
            hills
        } else {
            |column, row| hills(column, row) - 60.0
        };
        for (compression, predictor) in [
            (1, 1),
            (5, 1),
            (5, 2),
            (8, 2),
            (8, 3),
            (32773, 1),
            (50000, 1),
            (50000, 3),
        ] {
            if (predictor == 3 && sample.0 != 3) || (predictor == 2 && sample.1 == 12) {
                continue;
            }
            for (chunk, is_big_endian, is_bigtiff) in [
                ([35, 7], false, false),
                ([16, 32], true, false),
                ([16, 16], false, true),
            ] {
                let plain = Tiff::new(35, 45, value);
                assert_reads_back(&Tiff {
                    sample,
                    compression,
                    predictor,
                    chunk,
                    is_big_endian,
                    is_bigtiff,
                    ..plain
                });
            }
        }
    }
}

#[test]
fn windows_that_cut_through_chunks_read_back() {
    for (chunk, compression) in [
        ([300, 100], 1),
        ([300, 100], 8),
        ([300, 290], 5),
        ([48, 80], 1),
        ([240, 240], 5),
    ] {
        assert_reads_back(&Tiff {
            chunk,
            compression,
            ..Tiff::new(300, 290, hills)
        });
    }
}

#[test]
fn lerc_keeps_its_holes() {
    let holed = Tiff::new(40, 30, |column, row| {
        if column == row {
            f64::NAN
        } else {
            hills(column, row)
        }
    });
    assert_reads_back(&Tiff {
        sample: (3, 32),
        compression: 34887,
        chunk: [32, 16],
        ..holed
    });
}

#[test]
fn each_way_to_mark_no_data_is_kept() {
    let void_cells = |tiff: &Tiff| open(tiff).unwrap().statistics().unwrap().void_cells;
    let pit = Tiff::new(20, 18, |column, _| if column == 3 { -9999.0 } else { 1.0 });
    assert_eq!(void_cells(&pit.clone().tag(42113, Text("-9999"))), 18);
    assert_eq!(
        void_cells(&Tiff {
            omitted_chunk: Some(1),
            ..small()
        }),
        20 * 7
    );
    let mask = Tiff {
        sample: (1, 1),
        compression: 8,
        ..Tiff::new(20, 18, |column, _| f64::from(column > 1))
    };
    assert_eq!(
        void_cells(&Tiff {
            mask: Some(Box::new(mask.tag(254, Integers(vec![4])))),
            ..small()
        }),
        2 * 18
    );
    let filled = open_with(
        &pit,
        DemOptions::default().nodata(-9999.0).void_height_m(-2.0),
    )
    .unwrap();
    assert_eq!(height_m(&filled, 3, 0), Some(-2.0));
}

#[test]
fn scale_offset_and_units_give_metres() {
    let first_m =
        |tiff: &Tiff, options| height_m(&open_with(tiff, options).unwrap(), 10, 0).unwrap();
    let scaled = r#"<M><Item sample="0" role="scale">0.5</Item><Item sample="0" role="offset">-10</Item></M>"#;
    let in_feet = small().keys(&[(1024, 1), (3072, 2927)], &[]);
    let cases: [(Tiff, f64); 5] = [
        (small().tag(42112, Text(scaled)), 25.0),
        (small().tag(262, Integers(vec![0])), 70.0),
        (
            small().tag(
                42112,
                Text(r#"<M><Item sample="0" role="unittype">ft</Item></M>"#),
            ),
            21.336,
        ),
        (
            small().keys(&[(1024, 1), (3072, 26910), (4096, 6360)], &[]),
            21.336,
        ),
        (
            small()
                .keys(&[(1024, 1), (3072, 26910), (4099, 9001)], &[])
                .tag(33550, Floats(vec![30.0, 30.0, 2.0])),
            140.0,
        ),
    ];
    for (tiff, expected_m) in cases {
        assert!(
            (first_m(&tiff, DemOptions::default()) - expected_m).abs() < 1e-3,
            "{expected_m}"
        );
    }
    assert_eq!(blamed(open(&in_feet)), Setting::ZUnit);
    assert!(
        (first_m(&in_feet, DemOptions::default().z_unit(HeightUnit::Foot)) - 21.336).abs() < 1e-3
    );
}

#[test]
fn cells_lie_where_the_tags_put_them() {
    let second_row = |tiff: &Tiff| open(tiff).unwrap().frame().to_map(GridPoint::new(0.0, 1.0));
    assert_eq!(second_row(&small()), MapPoint::new(500_015.0, 5_099_955.0));
    assert_eq!(
        second_row(&small().keys(&[(1024, 1), (1025, 2), (3072, 32610)], &[])),
        MapPoint::new(5e5, 5_099_970.0)
    );
    let matrix = [
        [8.0, -6.0, 0.0, 5e5],
        [6.0, 8.0, 0.0, 5e6],
        [0.0; 4],
        [0.0, 0.0, 0.0, 1.0],
    ];
    let rotated = small()
        .tag(33550, Floats(vec![]))
        .tag(34264, Floats(matrix.concat()));
    assert_eq!(second_row(&rotated), MapPoint::new(499_995.0, 5_000_015.0));
}

#[test]
fn a_crs_by_parameters_agrees_with_its_code() {
    let codes = [
        (1024, 1),
        (2048, 4326),
        (3072, 32767),
        (3075, 1),
        (3076, 9001),
    ];
    let spelled = small().keys(&codes, &[(3080, -123.0), (3082, 5e5), (3092, 0.9996)]);
    let [one, other] = [spelled, small()].map(|tiff| {
        open(&tiff)
            .unwrap()
            .frame()
            .to_lat_lon(MapPoint::new(5.1e5, 5.1e6))
            .unwrap()
    });
    assert!((one.lat - other.lat).hypot(one.lon - other.lon) < 1e-9);
}

#[test]
fn an_unknown_crs_with_a_unit_still_has_metres() {
    let terrain =
        open(&small().keys(&[(1024, 1), (3072, 64000), (3076, 9002), (4099, 9001)], &[])).unwrap();
    assert!((terrain.frame().cell_m()[0] - 9.144).abs() < 1e-9);
    assert!(terrain.warnings()[0].to_string().contains("`crs"));
    assert_eq!(
        blamed(open(&small().keys(&[(1024, 1), (3072, 64000)], &[]))),
        Setting::Crs
    );
}

#[test]
fn ambiguity_and_bad_settings_name_their_flag() {
    let degrees = small().placed([-118.0, 34.0], 0.001).keys(&[], &[]);
    assert_eq!(blamed(open(&degrees)), Setting::Crs);
    let terrain = open_with(
        &degrees,
        DemOptions::default().crs(Crs::parse("EPSG:4326").unwrap()),
    )
    .unwrap();
    assert!((terrain.frame().cell_m()[1] - 110.9).abs() < 0.1);
    assert_eq!(
        blamed(open(&small().tag(33550, Floats(vec![])))),
        Setting::CellSize
    );
    assert_eq!(
        blamed(open_with(
            &small(),
            DemOptions::default().cell_size_m(f64::NAN)
        )),
        Setting::CellSize
    );
    assert_eq!(
        blamed(open_with(
            &small(),
            DemOptions::default().z_range_m(0.0, 9.0)
        )),
        Setting::ZRange
    );
    assert_eq!(
        blamed(open_with(
            &small(),
            DemOptions::default().void_height_m(f64::INFINITY)
        )),
        Setting::VoidHeight
    );
}

#[test]
fn headers_that_promise_too_much_are_refused_at_open() {
    let one = |value| Value::Integers(vec![value]);
    let single_strip = |width, height| {
        Tiff {
            chunk: [20, 18],
            compression: 8,
            ..small()
        }
        .tag(256, one(width))
        .tag(257, one(height))
        .tag(278, one(height))
    };
    let cases = [
        (single_strip(2_000_000, 18), "the most is"),
        (single_strip(20_000, 20_000), "cannot hold"),
        (single_strip(20, 18).tag(279, one(1 << 30)), "cut short"),
        (small().tag(259, one(34925)), "LZMA"),
        (small().tag(262, one(2)), "colour"),
    ];
    for (tiff, cause) in cases {
        let message = open(&tiff).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_damaged_tile_fails_only_when_it_is_read() {
    let mut bytes = Tiff {
        chunk: [256, 256],
        compression: 8,
        ..Tiff::new(600, 30, hills)
    }
    .bytes();
    bytes[100] ^= 0x10;
    let terrain = Terrain::open(switchback::InputFile::bytes("a.tif", bytes)).unwrap();
    assert_eq!(height_m(&terrain, 500, 3), Some(hills(500, 3)));
    assert_eq!(height_m(&terrain, 3, 3), None);
    assert!(
        terrain
            .statistics()
            .unwrap_err()
            .to_string()
            .contains("tile 0")
    );
}

#[test]
fn random_damage_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    for compression in [1, 5, 8, 32773, 34887, 50000] {
        for (chunk, is_bigtiff) in [([20, 7], false), ([16, 16], true)] {
            let whole = Tiff {
                compression,
                chunk,
                is_bigtiff,
                sample: (3, 32),
                ..small()
            }
            .bytes();
            for _ in 0..150 {
                let mut bytes = whole.clone();
                for _ in 0..3 {
                    bytes[random.usize(..whole.len())] = random.u8(..);
                }
                let _ = Terrain::open(switchback::InputFile::bytes("a.tif", bytes))
                    .and_then(|terrain| terrain.statistics());
            }
        }
    }
}

#[test]
fn a_layer_must_overlap_the_terrain() {
    let terrain = open(&small()).unwrap();
    let layer = |tiff: Tiff| Layer::open_factors(saved(&tiff.bytes()), &terrain);
    let sparse = layer(
        Tiff {
            omitted_chunk: Some(1),
            ..small()
        }
        .tag(33550, Floats(vec![])),
    )
    .unwrap();
    assert_eq!(
        [sparse.value(10, 0), sparse.value(10, 8)],
        [Some(70.0), Some(0.0)]
    );
    assert_eq!(
        layer(small().tag(42113, Text("70"))).unwrap().value(10, 0),
        None
    );
    let other_zone = small().keys(&[(1024, 1), (3072, 32611)], &[]);
    assert!(
        layer(other_zone)
            .unwrap_err()
            .to_string()
            .contains("do not overlap")
    );
    assert!(
        layer(Tiff::new(21, 18, hills).tag(33550, Floats(vec![])))
            .unwrap_err()
            .to_string()
            .contains("21 x 18")
    );
}

#[test]
fn a_layer_on_a_finer_grid_blocks_any_cell_it_touches_or_gives_the_mean() {
    let terrain = open(&small()).unwrap();
    let spot = Tiff::new(
        30,
        30,
        |column, row| if (column, row) == (7, 3) { 9.0 } else { 0.0 },
    );
    let spot = spot
        .placed([500_000.0, 5_100_000.0], 10.0)
        .keys(&[(1024, 1), (3072, 32610)], &[]);
    let factors = Layer::open_factors(saved(&spot.bytes()), &terrain).unwrap();
    let mask = Layer::open_mask(saved(&spot.tag(42113, Text("0")).bytes()), &terrain).unwrap();
    let cells = [(2, 1), (2, 0), (1, 1), (10, 1)];
    assert_eq!(
        cells.map(|(column, row)| mask.value(column, row)),
        [1.0, 0.0, 0.0, 0.0].map(Some)
    );
    assert_eq!(
        cells.map(|(column, row)| factors.value(column, row)),
        [Some(1.0), Some(0.0), Some(0.0), None]
    );
}

#[test]
fn a_mask_in_degrees_lands_in_the_right_place() {
    let terrain = open(&small()).unwrap();
    let at = terrain
        .frame()
        .to_lat_lon(terrain.frame().to_map(GridPoint::new(12.0, 5.0)))
        .unwrap();
    let spot = Tiff::new(9, 9, |column, row| f64::from((column, row) == (4, 4)));
    let spot = spot
        .placed([at.lon - 4.5e-4, at.lat + 4.5e-4], 1e-4)
        .keys(&[(1024, 2), (2048, 4326)], &[]);
    let mask = Layer::open_mask(saved(&spot.bytes()), &terrain).unwrap();
    let cells = (0..18).flat_map(|row| (0..20).map(move |column| (column, row)));
    assert_eq!(
        cells
            .filter(|&(column, row)| mask.value(column, row) != Some(0.0))
            .collect::<Vec<_>>(),
        [(12, 5)]
    );
}
