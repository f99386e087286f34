//! DEMs that are downloaded. Every test has a server of its own on loopback, and a cache of its own.

mod commands;
mod copernicus;
mod full_size;
#[cfg(unix)]
mod proxies;
mod server;
mod urls;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use switchback::{Downloads, LatLon};
use tempfile::TempDir;

use self::server::Server;
use crate::support::in_repository;

/// The tiles in `tests/fixtures/copernicus`, by their tenths of a second and their squares. GLO-30 lacks the last.
const TILES: [(u32, &str); 4] = [
    (10, "N49_00_E007_00"),
    (10, "N50_00_E007_00"),
    (10, "N50_00_E008_00"),
    (30, "N49_00_E008_00"),
];

/// The height that those tiles have. All round them is sea.
fn plane_m(at: LatLon) -> f64 {
    100.0 + 1800.0 * (at.lon - 7.0) + 900.0 * (at.lat - 49.0)
}

fn bucket(tenths: u32) -> String {
    format!("copernicus-dem-{}m", 3 * tenths)
}

fn tile_name(tenths: u32, square: &str) -> String {
    format!("Copernicus_DSM_COG_{tenths}_{square}_DEM")
}

fn tile_path(tenths: u32, square: &str) -> String {
    let name = tile_name(tenths, square);
    format!("{}/{name}/{name}.tif", bucket(tenths))
}

fn fixture(tenths: u32, square: &str) -> Vec<u8> {
    let name = tile_name(tenths, square);
    std::fs::read(in_repository(&format!(
        "tests/fixtures/copernicus/{name}.tif"
    )))
    .unwrap()
}

/// A server and a folder to work in, which holds the cache.
pub struct Setup {
    server: Server,
    folder: TempDir,
}

impl Setup {
    fn empty() -> Self {
        Self {
            server: Server::start(),
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// A mirror with [`TILES`] and lists of them.
    pub fn mirror() -> Self {
        let setup = Self::empty();
        for (tenths, square) in TILES {
            setup
                .server
                .put(&tile_path(tenths, square), fixture(tenths, square));
        }
        // The lists also name other land, to be as long as the real ones.
        let elsewhere = (10..88).flat_map(|lat| (1..=170).map(move |lon| (lat, lon)));
        let elsewhere = elsewhere
            .flat_map(|(lat, lon)| ['N', 'S'].map(|half| format!("{half}{lat}_00_W{lon:03}_00")));
        for (tenths, own) in [(10, &TILES[..3]), (30, &TILES[..])] {
            let squares = own
                .iter()
                .map(|tile| tile.1.to_owned())
                .chain(elsewhere.clone());
            let list: String = squares
                .map(|square| tile_name(tenths, &square) + "\r\n")
                .collect();
            setup
                .server
                .put(&format!("{}/tileList.txt", bucket(tenths)), list.into());
        }
        setup
    }

    pub fn address(&self) -> &str {
        &self.server.address
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The files in the cache.
    fn entries(&self) -> Vec<PathBuf> {
        let files = std::fs::read_dir(self.path("cache/downloads-v1"))
            .into_iter()
            .flatten();
        files.map(|file| file.unwrap().path()).collect()
    }

    /// Writes an entry of the cache as the manual describes version 1, and not by the cache's own code.
    fn put_entry(&self, key: &str, content: &[u8]) {
        let folder = self.path("cache/downloads-v1");
        std::fs::create_dir_all(&folder).unwrap();
        let hash = ring::digest::digest(&ring::digest::SHA256, key.as_bytes());
        let digits = hash.as_ref().iter().map(|byte| format!("{byte:02x}"));
        let mut crc = flate2::Crc::new();
        crc.update(content);
        let entry = [content, &crc.sum().to_le_bytes()].concat();
        std::fs::write(folder.join(digits.collect::<String>()), entry).unwrap();
    }

    /// With every setting that the environment could otherwise give.
    fn downloads(&self) -> Downloads {
        Downloads::default()
            .source(&self.server.address)
            .cache_folder(self.path("cache"))
            .cache_bytes(1 << 30)
            .offline(false)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_switchback"));
        command
            .args(line.split_whitespace())
            .env("SWITCHBACK_SOURCE", &self.server.address)
            .env("SWITCHBACK_CACHE", self.path("cache"))
            .env_remove("SWITCHBACK_CACHE_SIZE")
            .env_remove("SWITCHBACK_OFFLINE")
            .current_dir(&self.folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// The JSON result and standard error, of a command that must end with this status.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> (serde_json::Value, String) {
        let output = self.command(line).arg("--json").output().unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}\n{err}");
        (serde_json::from_slice(&output.stdout).unwrap(), err)
    }
}
