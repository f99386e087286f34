#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // GeoJSON and its kin, KML, GPX, zip files, GeoPackage, OpenAir and fences are told apart by their content.
    for name in ["zones", "zones.fen"] {
        switchback_fuzz::open_shapes(&switchback_fuzz::save(name, bytes));
    }
});
