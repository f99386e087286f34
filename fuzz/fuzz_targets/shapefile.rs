#![no_main]

const PARTS: [(&str, &[u8]); 4] = [
    (
        "lake.shp",
        include_bytes!("../../tests/fixtures/layers/lake.shp"),
    ),
    (
        "lake.shx",
        include_bytes!("../../tests/fixtures/layers/lake.shx"),
    ),
    (
        "lake.dbf",
        include_bytes!("../../tests/fixtures/layers/lake.dbf"),
    ),
    (
        "lake.prj",
        include_bytes!("../../tests/fixtures/layers/lake.prj"),
    ),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for (replaced, _) in PARTS {
        let paths = PARTS.map(|(name, sound)| {
            switchback_fuzz::save(name, if name == replaced { bytes } else { sound })
        });
        switchback_fuzz::open_shapes(&paths[0]);
    }
});
