#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A PBF file and the tags of any other are told apart by their content.
    let path = switchback_fuzz::save("roads", bytes);
    switchback_fuzz::open_shapes(&path);
    let _ = switchback::RoadKinds::open(path);
});
