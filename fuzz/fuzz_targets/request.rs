#![no_main]

// It is only read and written out again. Running it could open any file, or any server.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = switchback_fuzz::save("job.toml", bytes);
    if let Ok(request) = switchback::Request::open(&path) {
        let _ = serde_json::to_string(&request);
    }
});
