#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["dem.prj", "dem.hdr", "dem.blw", "dem.bil.aux.xml"] {
        switchback_fuzz::save(
            "dem.hdr",
            b"nrows 8\nncols 8\nnbits 16\nulxmap 5e5\nulymap 5e6\nxdim 10\nydim 10\n",
        );
        let sidecar = switchback_fuzz::save(name, bytes);
        switchback_fuzz::open_dem("dem.bil", &[7; 128]);
        std::fs::remove_file(sidecar).expect("the file that was just saved");
    }
});
