//! A GeoTIFF at an address: servers that misbehave, and the cache.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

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
        "`cache-size",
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
        "`cache",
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

#[test]
fn a_cache_of_version_1_still_opens() {
    let file = sample("san_gabriel.tif");
    let length = file.len();
    for (validator, nonce) in [(Some(r#""tag""#), 0), (Some(r#"W/"tag""#), 0), (None, 77)] {
        let setup = Setup::empty();
        let url = format!("{}/dem.tif", setup.server.address);
        let edition = serde_json::json!({"length": length, "validator": validator, "nonce": nonce});
        setup.put_entry(&format!("{url}\nedition"), edition.to_string().as_bytes());
        let validator = validator.unwrap_or_default();
        for (number, block) in file.chunks(BLOCK_BYTES).enumerate() {
            setup.put_entry(
                &format!("{url}\n{length} {validator} {nonce}\nblock {number}"),
                block,
            );
        }
        assert_reads_whole(&url, &setup.downloads().offline(true));
        assert_eq!(setup.server.traffic(), (0, 0));
    }
}

#[test]
fn a_body_that_arrives_damaged_is_refused_and_is_not_kept() {
    let size = sample("san_gabriel.tif").len();
    for place in (1..12).map(|part| size * part / 12).chain([0]) {
        let (setup, url) = serving_a_dem();
        setup.server.behave(move |_| Behaviour::Damage(place));
        assert!(read_whole(&url, &setup.downloads()).is_err(), "{place}");
        // The ETag stays the same.
        setup.server.behave(|_| Behaviour::Sound);
        assert_reads_whole(&url, &setup.downloads());
    }
}

#[test]
fn without_a_validator_a_file_is_read_from_one_answer() {
    let mut padded = sample("st_helens.tif");
    padded.resize(sample("san_gabriel.tif").len(), 0);
    for loses_its_cache in [false, true] {
        let (setup, url) = serving_a_dem();
        setup.server.behave(|_| Behaviour::NoValidator);
        let downloads = setup.downloads();
        let opened = Terrain::open_url(&url, &DemOptions::default(), &downloads).unwrap();
        setup.server.put("dem.tif", padded.clone());
        if loses_its_cache {
            std::fs::remove_dir_all(setup.path("cache")).unwrap();
            let error = opened.statistics().unwrap_err().to_string();
            assert!(error.contains("has changed"), "{error}");
        } else {
            assert_eq!(opened.statistics().unwrap(), on_disk("san_gabriel.tif"));
        }
        assert_fails(&url, &downloads.cache_bytes(1000), "`cache-size");
    }
}

#[test]
fn short_ranges_and_an_etag_that_is_sometimes_weak_do_no_harm() {
    for habit in [Behaviour::ShortRanges(100_000), Behaviour::WeakValidator] {
        for script in [
            [habit, habit],
            [habit, Behaviour::Sound],
            [Behaviour::Sound, habit],
        ] {
            let (setup, url) = serving_a_dem();
            let mut script = script.into_iter().cycle();
            setup.server.behave(move |_| script.next().unwrap());
            assert_reads_whole(&url, &setup.downloads());
        }
    }
}

#[test]
fn an_address_that_expires_is_not_said_to_have_changed() {
    let (setup, url) = serving_a_dem();
    let opened = Terrain::open_url(&url, &DemOptions::default(), &setup.downloads()).unwrap();
    let entries = setup.entries().len();
    setup.server.behave(|_| Behaviour::Status(403));
    let error = opened.statistics().unwrap_err().to_string();
    assert!(
        error.contains("expired") && !error.contains("changed"),
        "{error}"
    );
    assert_eq!(setup.entries().len(), entries);
}

#[test]
fn retry_after_may_be_a_date() {
    let (setup, url) = serving_a_dem();
    let headers =
        "Date: Sun, 06 Nov 1994 08:49:37 GMT\r\nRetry-After: Sun, 06 Nov 1994 08:49:38 GMT\r\n";
    let mut ready_at = None;
    setup.server.behave(move |_| match ready_at {
        None => {
            ready_at = Some(Instant::now() + Duration::from_secs(1));
            Behaviour::Headers(429, headers)
        }
        Some(ready_at) if Instant::now() < ready_at => Behaviour::Status(400),
        Some(_) => Behaviour::Sound,
    });
    assert_reads_whole(&url, &setup.downloads());
}

#[test]
fn redirects_are_followed_but_not_for_ever() {
    let (setup, url) = serving_a_dem();
    let absolute: &str = format!("Location: {url}\r\n").leak();
    setup.server.behave(move |path| match path {
        "/a/b/start.tif" => Behaviour::Headers(302, "Location: ../c/./next.tif?to=http://x/\r\n"),
        "/a/c/next.tif" => Behaviour::Headers(307, "Location: /last.tif\r\n"),
        "/last.tif" => Behaviour::Headers(301, absolute),
        "/loop.tif" => Behaviour::Headers(302, "Location: loop.tif\r\n"),
        _ => Behaviour::Sound,
    });
    let address = &setup.server.address;
    assert_reads_whole(&format!("{address}/a/b/start.tif"), &setup.downloads());
    assert_fails(
        &format!("{address}/loop.tif"),
        &setup.downloads(),
        "redirects",
    );
}
