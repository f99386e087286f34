#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    switchback_fuzz::save(
        "tile.asc",
        b"ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3 4",
    );
    switchback_fuzz::open_dem("dem.vrt", bytes);
});
