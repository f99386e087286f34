#![no_main]

use switchback::{Camera, InputFile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Camera::open(InputFile::bytes("camera.toml", bytes.to_vec()));
});
