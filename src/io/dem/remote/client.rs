//! HTTP requests, with time-outs, and retries with exponential back-off.

use std::fmt::Display;
use std::io::Read;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use ureq::http::Response;
use ureq::tls::{Certificate, TlsConfig};
use ureq::{Agent, Body, BodyReader};

use super::cache::Cache;
use super::downloads::Downloads;
use super::proxy::proxy_for;
use super::url::Url;
use crate::Stopped;
use crate::error::{Error, Result};
use crate::message::{Setting, message};

const MOST_TRIES: u32 = 5;
const MOST_REDIRECTS: usize = 10;
/// The wait before the second try. Each later wait is twice the last.
const FIRST_WAIT: Duration = Duration::from_millis(250);
/// The longest that a server's `Retry-After` is obeyed for.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// How often a wait asks whether to stop.
const WAIT_STEP: Duration = Duration::from_millis(50);
/// For so long after giving up, requests fail at once. A search would otherwise wait again at each tile that it meets.
const REST_AFTER_GIVING_UP: Duration = Duration::from_secs(3);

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
    /// What changes when the file does: its ETag, or else its date. See [`strong_form`].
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
    timeout: Duration,
    /// Made for the first request, since a run from the cache need not read the system's certificates.
    agent: OnceLock<Agent>,
    downloaded_bytes: AtomicU64,
    gave_up: Mutex<Option<(Instant, Error)>>,
}

impl Client {
    pub fn new(downloads: &Downloads) -> Result<Self> {
        let timeout = downloads.chosen_timeout()?;
        let folder = downloads.chosen_cache_folder()?;
        Ok(Self {
            cache: Cache::new(&folder, downloads.chosen_cache_bytes()?),
            is_offline: downloads.is_offline(),
            downloads: downloads.clone(),
            timeout,
            agent: OnceLock::new(),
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
        let response = self.follow_redirects(url, bytes)?;
        let status = response.status();
        match status.as_u16() {
            200 | 206 => Reply::of(response, url).map(Some),
            // A bucket that may not be listed says "forbidden" of a file that it lacks.
            403 | 404 | 410 => Ok(None),
            407 => {
                let problem = "the proxy asks for a name and a password. Give them in its address, as in http://NAME:PASSWORD@proxy:8080";
                Err(url.error(problem).into())
            }
            408 | 429 | 500.. => Err(Failure::Passing {
                cause: format!("the server answers {status}"),
                wait: retry_after(&response).unwrap_or_default().min(LONGEST_WAIT),
            }),
            _ => {
                let problem = format!(
                    "the server answers {status}. Check the address, which may have expired if it is a signed one"
                );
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

    /// Redirects are followed here, and not by ureq, because each address has its own proxy.
    fn follow_redirects(
        &self,
        url: &Url,
        bytes: Option<Range<u64>>,
    ) -> Result<Response<Body>, Failure> {
        let mut target = url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let response = self.send(&target, bytes.as_ref())?;
            let location =
                header(&response, "location").filter(|_| response.status().is_redirection());
            let Some(location) = location else {
                return Ok(response);
            };
            let next = target.join(location)?;
            if target.is_https() && !next.is_https() {
                let problem = format!(
                    "the server redirects to {}, which is not encrypted. If you trust it, give that address",
                    next.name()
                );
                return Err(url.error(problem).into());
            }
            target = next;
        }
        let problem =
            format!("the server redirects more than {MOST_REDIRECTS} times. Check the address");
        Err(url.error(problem).into())
    }

    /// The one place where the network is used.
    fn send(&self, url: &Url, bytes: Option<&Range<u64>>) -> Result<Response<Body>, Failure> {
        if self.is_offline {
            let problem = message!(
                "the part that is needed is not in the cache. Run once without {}",
                Setting::Offline
            );
            return Err(url.error(problem).into());
        }
        self.carry_on()?;
        let agent = self.agent.get_or_init(|| agent(self.timeout));
        let mut request = agent.get(url.uri());
        if let Some(bytes) = bytes {
            request = request.header("range", format!("bytes={}-{}", bytes.start, bytes.end - 1));
        }
        let (proxy, setting) = proxy_for(url)?.map(|it| (it.proxy, it.setting)).unzip();
        let response = request.config().proxy(proxy).build().call();
        response.map_err(|cause| match (certificate_fault(&cause), setting) {
            (Some(fault), _) => Failure::Lasting(url.error(format!(
                "the server's certificate is not trusted ({fault}). If your organisation has its own root certificate, \
                 add that to the system's, or name its PEM file in SSL_CERT_FILE"
            ))),
            (None, Some(setting)) => Failure::passing(format_args!("{cause}, through the proxy in {setting}")),
            (None, None) => Failure::passing(cause),
        })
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
        // A file that was written in this very second may be written again under the same date.
        let modified =
            header(&response, "last-modified").filter(|&it| Some(it) != header(&response, "date"));
        let validator = header(&response, "etag").map(strong_form).or(modified);
        Ok(Self {
            part,
            length,
            validator: validator.map(str::to_owned),
            is_framed,
            body: response.into_body().into_reader(),
        })
    }
}

fn agent(timeout: Duration) -> Agent {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but the provider that has is slow to build"
    )]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    // Mozilla's roots serve a system that has none, as a bare container does.
    let system_roots = rustls_native_certs::load_native_certs().certs;
    let roots = webpki_root_certs::TLS_SERVER_ROOT_CERTS
        .iter()
        .chain(&system_roots);
    let roots = roots.map(|root| Certificate::from_der(root).to_owned());
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(cryptography)
        .root_certs(roots.into());
    let timeout = Some(timeout);
    Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("switchback/", env!("CARGO_PKG_VERSION")))
        .accept_encoding("identity")
        .timeout_resolve(timeout)
        .timeout_connect(timeout)
        .timeout_recv_response(timeout)
        .timeout_per_read(timeout)
        .timeout_per_write(timeout)
        .build()
        .new_agent()
}

fn certificate_fault(error: &ureq::Error) -> Option<&rustls::CertificateError> {
    let of_tls: &rustls::Error = match error {
        ureq::Error::Rustls(error) => error,
        ureq::Error::Io(error) => error.get_ref()?.downcast_ref()?,
        _ => return None,
    };
    match of_tls {
        rustls::Error::InvalidCertificate(fault) => Some(fault),
        _ => None,
    }
}

/// An ETag without its mark of weakness, which some servers put on only some of their answers.
pub(super) fn strong_form(validator: &str) -> &str {
    validator.strip_prefix("W/").unwrap_or(validator)
}

/// The wait that a server asks for, in seconds or until a date by its own clock (RFC 9110, section 10.2.3).
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let date = |name| httpdate::parse_http_date(header(response, name)?).ok();
    if let Ok(seconds) = header(response, "retry-after")?.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let now = date("date").unwrap_or_else(SystemTime::now);
    date("retry-after")?.duration_since(now).ok()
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
