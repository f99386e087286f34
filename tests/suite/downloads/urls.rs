//! A GeoTIFF at an address: servers that misbehave, and the cache.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use switchback::{DemOptions, Downloads, Error, Result, Statistics, Stopped, Terrain};

use super::Setup;
use super::server::Behaviour;
use crate::support::{cell, in_repository};

const BLOCK_BYTES: usize = 1 << 18;

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(in_repository("dem").join(name)).unwrap()
}

/// A server with a DEM of five blocks, and its address.
fn serving_a_dem() -> (Setup, String) {
    let setup = Setup::empty();
    let url = setup.server.put("dem.tif", sample("san_gabriel.tif"));
    (setup, url)
}

fn read_whole(url: &str, downloads: &Downloads) -> Result<Statistics> {
    Terrain::open_url(url, &DemOptions::default(), downloads)?.statistics()
}

fn on_disk(name: &str) -> Statistics {
    let terrain = Terrain::open(in_repository("dem").join(name)).unwrap();
    terrain.statistics().unwrap()
}

#[track_caller]
fn assert_reads_whole(url: &str, downloads: &Downloads) {
    assert_eq!(
        read_whole(url, downloads).unwrap(),
        on_disk("san_gabriel.tif")
    );
}

#[track_caller]
fn assert_fails(url: &str, downloads: &Downloads, words: &str) {
    let error = read_whole(url, downloads).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn only_what_is_used_is_downloaded_and_only_once() {
    let (setup, url) = serving_a_dem();
    let size = sample("san_gabriel.tif").len();
    let reported = Arc::new(AtomicU64::new(0));
    let report = reported.clone();
    let downloads = setup
        .downloads()
        .on_progress(move |bytes| report.store(bytes, Ordering::Relaxed));
    let terrain = Terrain::open_url(&url, &DemOptions::default(), &downloads).unwrap();
    let local = Terrain::open(in_repository("dem/san_gabriel.tif")).unwrap();
    assert_eq!(
        terrain.height_m(cell(9, 9)).unwrap(),
        local.height_m(cell(9, 9)).unwrap()
    );
    let (_, first_bytes) = setup.server.traffic();
    assert!(first_bytes < size * 3 / 4, "{first_bytes}");
    assert_eq!(reported.load(Ordering::Relaxed), first_bytes as u64);

    // Each opening asks for one byte, to learn whether the file has changed.
    assert_reads_whole(&url, &downloads);
    assert_eq!(first_bytes + setup.server.traffic().1, size + 2);
    assert_reads_whole(&url, &downloads);
    assert_eq!(setup.server.traffic(), (1, 1));
    assert_reads_whole(&url, &downloads.offline(true));
    assert_eq!(setup.server.traffic(), (0, 0));
}

#[test]
fn passing_faults_are_ridden_out() {
    for fault in [
        Behaviour::Status(503),
        Behaviour::Status(429),
        Behaviour::CutAfter(1000),
        Behaviour::StallAfter(1000),
    ] {
        let (setup, url) = serving_a_dem();
        let mut script = [fault, Behaviour::Sound, fault, fault].into_iter();
        setup
            .server
            .behave(move |_| script.next().unwrap_or(Behaviour::Sound));
        assert_reads_whole(&url, &setup.downloads().timeout(Duration::from_millis(500)));
    }
}

#[test]
fn a_connection_that_is_always_cut_gets_there_block_by_block() {
    let (setup, url) = serving_a_dem();
    setup
        .server
        .behave(|_| Behaviour::CutAfter(BLOCK_BYTES + 1000));
    assert_reads_whole(&url, &setup.downloads());
}

#[test]
fn a_server_that_ignores_ranges_sends_the_file_once() {
    let (setup, url) = serving_a_dem();
    setup.server.behave(|_| Behaviour::IgnoreRanges);
    assert_fails(
        &url,
        &setup.downloads().cache_bytes(1_000_000),
        "--cache-size",
    );
    setup.server.traffic();
    assert_reads_whole(&url, &setup.downloads());
    assert_eq!(setup.server.traffic().0, 2);
}

#[test]
fn lasting_faults_are_named_without_the_address_s_secrets() {
    let (setup, url) = serving_a_dem();
    let downloads = setup.downloads();
    assert_fails(&url, &downloads.clone().offline(true), "not in the cache");
    assert_eq!(setup.server.traffic(), (0, 0));
    let lost = format!("{}/lost.tif", setup.server.address);
    assert_fails(
        &format!("{lost}?signature=secret"),
        &downloads,
        &format!("{lost}: the server has no such file"),
    );
    let page = setup
        .server
        .put("page.tif", b"<html>Sign in</html>".to_vec());
    assert_fails(&page, &downloads, "is not a GeoTIFF");
    assert_fails(&url.replace("http", "ftp"), &downloads, "https://");
    std::fs::write(setup.path("file"), "").unwrap();
    assert_fails(
        &url,
        &downloads.clone().cache_folder(setup.path("file")),
        "--cache",
    );
    let stopped = read_whole(&url, &downloads.clone().stop_when(|| true));
    assert!(matches!(stopped, Err(Error::Stopped(Stopped::Cancelled))));
    setup.server.behave(|_| Behaviour::WrongPart);
    assert_fails(&url, &downloads, "another part");
}

#[test]
fn a_file_that_changes_is_never_mixed_with_what_it_was() {
    let (setup, url) = serving_a_dem();
    let downloads = setup.downloads();
    let opened = Terrain::open_url(&url, &DemOptions::default(), &downloads).unwrap();
    let mut padded = sample("st_helens.tif");
    padded.resize(sample("san_gabriel.tif").len(), 0);
    setup.server.put("dem.tif", padded.clone());
    assert!(
        opened
            .statistics()
            .unwrap_err()
            .to_string()
            .contains("has changed")
    );
    assert_eq!(
        read_whole(&url, &downloads).unwrap(),
        on_disk("st_helens.tif")
    );

    // Nothing but its content tells that it has changed.
    setup.server.behave(|_| Behaviour::NoValidator);
    setup.server.put("dem.tif", sample("san_gabriel.tif"));
    assert_reads_whole(&url, &downloads);
    setup.server.put("dem.tif", padded);
    assert_eq!(
        read_whole(&url, &downloads).unwrap(),
        on_disk("st_helens.tif")
    );
}

#[test]
fn damaged_entries_are_downloaded_again() {
    let (setup, url) = serving_a_dem();
    assert_reads_whole(&url, &setup.downloads());
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes[20] ^= 1,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.fill(0),
        Vec::clear,
    ];
    for damage in damages {
        for entry in setup.entries() {
            let mut bytes = std::fs::read(&entry).unwrap();
            damage(&mut bytes);
            std::fs::write(entry, bytes).unwrap();
        }
        assert_fails(&url, &setup.downloads().offline(true), "not in the cache");
        assert_reads_whole(&url, &setup.downloads());
    }
}

#[test]
fn the_cache_keeps_to_its_cap_and_drops_what_was_used_longest_ago() {
    const CAP_BYTES: u64 = 2_600_000;
    let (setup, first) = serving_a_dem();
    let [second, third] =
        ["2.tif", "3.tif"].map(|name| setup.server.put(name, sample("san_gabriel.tif")));
    let downloads = setup.downloads().cache_bytes(CAP_BYTES);
    assert_reads_whole(&first, &downloads);
    let stranger = setup.path("cache/downloads-v1/notes.txt");
    std::fs::write(&stranger, "not the cache's").unwrap();
    for url in [&second, &first, &third] {
        assert_reads_whole(url, &downloads);
    }
    let sizes = setup
        .entries()
        .into_iter()
        .map(|entry| entry.metadata().unwrap().len());
    assert!(sizes.sum::<u64>() <= CAP_BYTES);
    assert!(stranger.exists());
    let offline = downloads.clone().offline(true);
    assert_reads_whole(&first, &offline);
    assert_fails(&second, &offline, "not in the cache");
    assert_reads_whole(&second, &downloads.cache_bytes(0));
}

/// The entries are written here as the manual describes them, and not by the cache.
#[test]
fn a_cache_of_version_1_still_opens() {
    let setup = Setup::empty();
    let url = format!("{}/dem.tif", setup.server.address);
    let folder = setup.path("cache/downloads-v1");
    std::fs::create_dir_all(&folder).unwrap();
    let put = |key: String, content: &[u8]| {
        let hash = ring::digest::digest(&ring::digest::SHA256, key.as_bytes());
        let digits = hash.as_ref().iter().map(|byte| format!("{byte:02x}"));
        let mut crc = flate2::Crc::new();
        crc.update(content);
        let entry = [content, &crc.sum().to_le_bytes()].concat();
        std::fs::write(folder.join(digits.collect::<String>()), entry).unwrap();
    };
    let file = sample("san_gabriel.tif");
    let length = file.len();
    let edition = format!(r#"{{"length":{length},"validator":"tag","nonce":0}}"#);
    put(format!("{url}\nedition"), edition.as_bytes());
    for (number, block) in file.chunks(BLOCK_BYTES).enumerate() {
        put(format!("{url}\n{length} tag 0\nblock {number}"), block);
    }
    assert_reads_whole(&url, &setup.downloads().offline(true));
    assert_eq!(setup.server.traffic(), (0, 0));
}
