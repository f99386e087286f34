#![no_main]

use std::io::{Cursor, Write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Every mission format, which are told apart by their content.
    switchback_fuzz::open_mission("mission", bytes);
    // A zip's checksum would stop nearly every change to DJI's XML, so that is zipped here.
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    archive
        .start_file("wpmz/waylines.wpml", options)
        .expect("a zip in memory");
    archive.write_all(bytes).expect("a zip in memory");
    let kmz = archive.finish().expect("a zip in memory").into_inner();
    switchback_fuzz::open_mission("mission.kmz", &kmz);
});
