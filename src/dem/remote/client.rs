//! HTTP requests, with time-outs, and retries with exponential back-off.

use std::fmt::Display;
use std::io::Read;
use std::net::IpAddr;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ureq::http::{Response, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body, BodyReader};

use super::cache::Cache;
use super::downloads::Downloads;
use crate::Stopped;
use crate::error::{Error, Result};

const MOST_TRIES: u32 = 5;
/// The wait before the second try. Each later wait is twice the last.
const FIRST_WAIT: Duration = Duration::from_millis(250);
/// The longest that a server's `Retry-After` is obeyed for.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// How often a wait asks whether to stop.
const WAIT_STEP: Duration = Duration::from_millis(50);
/// For so long after giving up, requests fail at once. A search would otherwise wait again at each tile that it meets.
const REST_AFTER_GIVING_UP: Duration = Duration::from_secs(3);

/// Whether a name is meant as the address of a file on a server, and not as a path.
#[cfg(feature = "cli")]
pub(crate) fn is_url(name: &str) -> bool {
    name.split_once("://").is_some_and(|(scheme, _)| {
        scheme.len() > 1 && scheme.bytes().all(|letter| letter.is_ascii_alphanumeric())
    })
}

/// A sound `http` or `https` address.
#[derive(Clone)]
pub(in crate::dem) struct Url(Uri);

impl Url {
    pub(super) fn new(text: &str) -> Result<Self> {
        let is_http = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        let uri = text.trim().replace(' ', "%20").parse().ok().filter(is_http);
        let problem =
            "is not a web address that can be read. Give one that starts with https:// or http://";
        let without_query = text.split('?').next().unwrap_or_default();
        uri.map(Self)
            .ok_or_else(|| Error::file(without_query, problem))
    }

    /// For messages. It has no password and no query, which may hold a signature.
    pub fn name(&self) -> String {
        let scheme = self.0.scheme_str().unwrap_or_default();
        let authority = self.0.authority().map_or("", |it| it.as_str());
        let host = authority.rsplit('@').next().unwrap_or_default();
        format!("{scheme}://{host}{}", self.0.path())
    }

    pub(super) fn error(&self, problem: impl Display) -> Error {
        Error::file(self.name(), problem)
    }

    /// The cache's key for some part of this file.
    pub(super) fn key(&self, part: impl Display) -> String {
        format!("{}\n{part}", self.0)
    }

    fn is_on_this_machine(&self) -> bool {
        let host = self.0.host().unwrap_or_default();
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host == "localhost" || address.is_ok_and(|address| address.is_loopback())
    }
}

/// Why one try failed.
pub(super) enum Failure {
    /// Another try may succeed, after at least this wait.
    Passing {
        cause: String,
        wait: Duration,
    },
    Lasting(Error),
}

impl Failure {
    pub fn passing(cause: impl Display) -> Self {
        Self::Passing {
            cause: cause.to_string(),
            wait: Duration::ZERO,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Lasting(error)
    }
}

/// A server's answer, whose body is yet to be read.
pub(super) struct Reply {
    /// The bytes of the file that the body holds. `None` if it holds them all.
    pub part: Option<Range<u64>>,
    /// Of the whole file.
    pub length: Option<u64>,
    /// What changes when the file does: its ETag, or else its date.
    pub validator: Option<String>,
    /// Whether the body's end is marked, so that a cut connection cannot pass for it.
    pub is_framed: bool,
    body: BodyReader<'static>,
}

/// What the files of one terrain share.
pub(super) struct Client {
    pub cache: Cache,
    pub is_offline: bool,
    downloads: Downloads,
    agent: Agent,
    downloaded_bytes: AtomicU64,
    gave_up: Mutex<Option<(Instant, Error)>>,
}

impl Client {
    pub fn new(downloads: &Downloads) -> Result<Self> {
        let timeout = Some(downloads.chosen_timeout()?);
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but the provider that has is slow to build"
        )]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .user_agent(concat!("switchback/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity")
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_recv_response(timeout)
            .timeout_per_read(timeout)
            .timeout_per_write(timeout);
        let folder = downloads.chosen_cache_folder()?;
        Ok(Self {
            cache: Cache::new(&folder, downloads.chosen_cache_bytes()?),
            is_offline: downloads.is_offline(),
            downloads: downloads.clone(),
            agent: config.build().new_agent(),
            downloaded_bytes: AtomicU64::new(0),
            gave_up: Mutex::new(None),
        })
    }

    /// Runs `attempt`, which makes requests for `url`, until it succeeds or has failed too often.
    pub fn retrying<Done>(
        &self,
        url: &Url,
        mut attempt: impl FnMut() -> Result<Done, Failure>,
    ) -> Result<Done> {
        if let Some((when, error)) = &*self.gave_up()
            && when.elapsed() < REST_AFTER_GIVING_UP
        {
            return Err(error.clone());
        }
        let mut tries = 1;
        let cause = loop {
            match attempt() {
                Ok(done) => return Ok(done),
                Err(Failure::Lasting(error)) => return Err(error),
                Err(Failure::Passing { cause, .. }) if tries == MOST_TRIES => break cause,
                Err(Failure::Passing { wait, .. }) => {
                    self.wait(wait.max(FIRST_WAIT * 2_u32.pow(tries - 1)))?;
                }
            }
            tries += 1;
        };
        let error = url.error(format!(
            "cannot be downloaded in {MOST_TRIES} tries: {cause}. Check the connection and try again; what has arrived is kept"
        ));
        *self.gave_up() = Some((Instant::now(), error.clone()));
        Err(error)
    }

    /// Asks for some bytes of a file, or for all. `None` if the server has no such file.
    pub fn get(&self, url: &Url, bytes: Option<Range<u64>>) -> Result<Option<Reply>, Failure> {
        let response = self.send(url, bytes)?;
        let status = response.status();
        match status.as_u16() {
            200 | 206 => Reply::of(response, url).map(Some),
            // A bucket that may not be listed says "forbidden" of a file that it lacks.
            403 | 404 | 410 => Ok(None),
            408 | 429 | 500.. => {
                let seconds = header(&response, "retry-after").and_then(|it| it.parse().ok());
                Err(Failure::Passing {
                    cause: format!("the server answers {status}"),
                    wait: Duration::from_secs(seconds.unwrap_or(0)).min(LONGEST_WAIT),
                })
            }
            _ => {
                let problem = format!("the server answers {status}. Check the address");
                Err(url.error(problem).into())
            }
        }
    }

    /// The next bytes of a reply's body. They are fewer than `most` only at its end.
    pub fn receive(&self, reply: &mut Reply, most: u64) -> Result<Vec<u8>, Failure> {
        self.carry_on()?;
        let mut bytes = Vec::new();
        let read = reply.body.by_ref().take(most).read_to_end(&mut bytes);
        let count = bytes.len() as u64;
        let before = self.downloaded_bytes.fetch_add(count, Ordering::Relaxed);
        self.downloads.report_progress(before + count);
        read.map(|_| bytes).map_err(Failure::passing)
    }

    /// The one place where the network is used.
    fn send(&self, url: &Url, bytes: Option<Range<u64>>) -> Result<Response<Body>, Failure> {
        if self.is_offline {
            let problem = "the part that is needed is not in the cache. Run once without --offline";
            return Err(url.error(problem).into());
        }
        self.carry_on()?;
        let mut request = self.agent.get(&url.0);
        if let Some(bytes) = bytes {
            request = request.header("range", format!("bytes={}-{}", bytes.start, bytes.end - 1));
        }
        // No redirection may drop the encryption.
        let mut config = request
            .config()
            .https_only(url.0.scheme_str() == Some("https"));
        if url.is_on_this_machine() {
            config = config.proxy(None);
        }
        config.build().call().map_err(Failure::passing)
    }

    fn carry_on(&self) -> Result<()> {
        if self.downloads.should_stop() {
            return Err(Error::Stopped(Stopped::Cancelled));
        }
        Ok(())
    }

    fn wait(&self, wait: Duration) -> Result<()> {
        let began = Instant::now();
        while began.elapsed() < wait {
            self.carry_on()?;
            std::thread::sleep(WAIT_STEP);
        }
        Ok(())
    }

    fn gave_up(&self) -> MutexGuard<'_, Option<(Instant, Error)>> {
        self.gave_up.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reply {
    fn of(response: Response<Body>, url: &Url) -> Result<Self, Failure> {
        let fix = "Download the file, and give its path";
        if header(&response, "content-encoding").is_some_and(|coding| coding != "identity") {
            let problem = format!("the server compresses it, so no part can be read alone. {fix}");
            return Err(url.error(problem).into());
        }
        let mut length = response.body().content_length();
        let is_framed = length.is_some() || header(&response, "transfer-encoding").is_some();
        let mut part = None;
        if response.status() == 206 {
            let problem = format!("the server does not say which part it sends. {fix}");
            let range = header(&response, "content-range").and_then(content_range);
            let (bytes, whole) = range.ok_or_else(|| url.error(problem))?;
            part = Some(bytes);
            length = Some(whole);
        }
        let validator = header(&response, "etag").or(header(&response, "last-modified"));
        Ok(Self {
            part,
            length,
            validator: validator.map(str::to_owned),
            is_framed,
            body: response.into_body().into_reader(),
        })
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// The part and the whole length, from text such as `bytes 0-499/1234` (RFC 9110, section 14.4).
pub(super) fn content_range(text: &str) -> Option<(Range<u64>, u64)> {
    let (part, length) = text.strip_prefix("bytes ")?.split_once('/')?;
    let (first, last) = part.split_once('-')?;
    let [first, last, length] = [first, last, length].map(|number| number.parse::<u64>().ok());
    let (first, last, length) = (first?, last?, length?);
    (first <= last && last < length).then(|| (first..last + 1, length))
}
