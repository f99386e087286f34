#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    switchback::parses_as_server_text(bytes);
});
