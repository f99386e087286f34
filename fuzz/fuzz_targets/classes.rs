#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = switchback::Classes::open(switchback_fuzz::save("classes.csv", bytes));
});
