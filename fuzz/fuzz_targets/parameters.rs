#![no_main]

use switchback::{InputFile, Parameters};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Parameters::open(InputFile::bytes("aircraft.param", bytes.to_vec()));
});
