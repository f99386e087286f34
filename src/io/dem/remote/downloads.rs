//! The settings of downloads, and the environment variables that stand in for those not given.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt};

use crate::error::{Error, Result};
use crate::message::Setting;
use crate::units;

const DEFAULT_CACHE_BYTES: u64 = 2_000_000_000;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(86_400);

/// How [`Terrain::copernicus`](crate::Terrain::copernicus) and [`Terrain::open_url`](crate::Terrain::open_url)
/// download. What is not set is taken from an environment variable, or else has a default.
///
/// ```
/// let downloads = switchback::Downloads::default().cache_folder("field_trip").offline(true);
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Downloads {
    source: Option<String>,
    cache_folder: Option<PathBuf>,
    cache_bytes: Option<u64>,
    offline: Option<bool>,
    timeout: Option<Duration>,
    should_stop: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
    on_progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
}

impl fmt::Debug for Downloads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Downloads")
            .field("cache_folder", &self.cache_folder)
            .field("cache_bytes", &self.cache_bytes)
            .field("offline", &self.offline)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}

impl Downloads {
    /// A mirror of the Copernicus DEM, which has the folders `copernicus-dem-30m` and `copernicus-dem-90m`.
    /// Unless it or `SWITCHBACK_SOURCE` is set, the public buckets on Amazon S3 are read.
    pub fn source(mut self, url: impl Into<String>) -> Self {
        self.source = Some(url.into());
        self
    }

    /// Where downloads are kept: `SWITCHBACK_CACHE`, or else `switchback` in the user's cache folder.
    pub fn cache_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cache_folder = Some(folder.into());
        self
    }

    /// The most that is kept: `SWITCHBACK_CACHE_SIZE`, or else 2 GB. What was used longest ago goes first.
    pub fn cache_bytes(mut self, cache_bytes: u64) -> Self {
        self.cache_bytes = Some(cache_bytes);
        self
    }

    /// Offline, only the cache is read, and ground that it lacks is an error. Unless this is set, it is whether
    /// `SWITCHBACK_OFFLINE` is set to anything but `0` or nothing.
    pub fn offline(mut self, is_offline: bool) -> Self {
        self.offline = Some(is_offline);
        self
    }

    /// How long a server may be silent before a request is tried again: 30 seconds unless set.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// While this says so, a download ends with [`Error::Stopped`]. It is asked between blocks and between tries.
    pub fn stop_when(mut self, should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        self.should_stop = Some(Arc::new(should_stop));
        self
    }

    /// Is told how many bytes have been downloaded for the terrain so far, by whichever thread is reading.
    pub fn on_progress(mut self, report: impl Fn(u64) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(report));
        self
    }

    pub(super) fn chosen_source(&self) -> Option<String> {
        self.source
            .clone()
            .or_else(|| variable("SWITCHBACK_SOURCE"))
    }

    pub(super) fn chosen_cache_folder(&self) -> Result<PathBuf> {
        let named = env::var_os("SWITCHBACK_CACHE").filter(|folder| !folder.is_empty());
        let chosen = self.cache_folder.clone().or(named.map(PathBuf::from));
        chosen
            .or_else(|| Some(dirs::cache_dir()?.join("switchback")))
            .ok_or_else(|| {
                Error::setting(Setting::Cache, "this user has no cache folder; name one")
            })
    }

    pub(super) fn chosen_cache_bytes(&self) -> Result<u64> {
        const NAME: &str = "SWITCHBACK_CACHE_SIZE";
        match (self.cache_bytes, variable(NAME)) {
            (Some(bytes), _) => Ok(bytes),
            (None, Some(text)) => match units::size_bytes(&text) {
                Ok(bytes) => Ok(bytes as u64),
                Err(fix) => Err(Error::setting(
                    Setting::CacheSize,
                    format!("{NAME} is '{text}'; {fix}"),
                )),
            },
            (None, None) => Ok(DEFAULT_CACHE_BYTES),
        }
    }

    pub(super) fn is_offline(&self) -> bool {
        let is_set = |value: String| !matches!(&*value, "" | "0");
        self.offline
            .unwrap_or_else(|| variable("SWITCHBACK_OFFLINE").is_some_and(is_set))
    }

    pub(super) fn chosen_timeout(&self) -> Result<Duration> {
        let timeout = self.timeout.unwrap_or(DEFAULT_TIMEOUT);
        if timeout.is_zero() || timeout > LONGEST_TIMEOUT {
            return Err(Error::setting(
                Setting::Timeout,
                "give over 0 seconds and at most a day",
            ));
        }
        Ok(timeout)
    }

    pub(super) fn should_stop(&self) -> bool {
        self.should_stop.as_ref().is_some_and(|ask| ask())
    }

    pub(super) fn report_progress(&self, bytes: u64) {
        if let Some(report) = &self.on_progress {
            report(bytes);
        }
    }
}

pub(super) fn variable(name: &str) -> Option<String> {
    env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}
