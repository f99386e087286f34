#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let _ = text.parse::<switchback::Place>();
    let _ = switchback::Limit::MaxClimb.parse(&text);
    let _ = switchback::Limit::Clearance.parse(&text);
    let _ = text.parse::<switchback::Wind>();
    let _ = switchback::Vehicle::road().with_setting("fill-slope", &text);
    let _ = switchback::Vehicle::open(switchback_fuzz::save("vehicle.toml", bytes));
});
