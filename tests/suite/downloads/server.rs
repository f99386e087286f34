//! A web server on loopback that serves files by ranges, and misbehaves on request.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex, MutexGuard};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::support::in_repository;

/// Self-signed, for `127.0.0.1` and `0.0.0.0`. Its Ed25519 key is 32 bytes of 7.
pub const CERTIFICATE: &str = "tests/fixtures/loopback.pem";

#[derive(Clone, Copy, PartialEq)]
pub enum Behaviour {
    Sound,
    Status(u16),
    /// Closes the connection after so many bytes of the body.
    CutAfter(usize),
    /// Sends so many bytes of the body, and then nothing.
    StallAfter(usize),
    IgnoreRanges,
    /// Sends the start of the file, whatever part is asked for.
    WrongPart,
    NoValidator,
    WeakValidator,
    /// Sends at most so many bytes of a range, and says so.
    ShortRanges(usize),
    /// Flips a bit of the byte at this place in the file.
    Damage(usize),
    /// Answers with this status and these headers.
    Headers(u16, &'static str),
}

type Script = Box<dyn FnMut(&str) -> Behaviour + Send>;

pub struct State {
    files: HashMap<String, (Arc<Vec<u8>>, u64)>,
    script: Script,
    pub requests: Vec<String>,
    pub body_bytes: usize,
}

pub struct Server {
    pub address: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start() -> Self {
        Self::listen(None)
    }

    pub fn start_with_tls() -> Self {
        const PKCS8_START: &[u8] =
            b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
        let key = PrivatePkcs8KeyDer::from([PKCS8_START, &[7; 32]].concat());
        let certificate = CertificateDer::from_pem_file(in_repository(CERTIFICATE)).unwrap();
        #[allow(deprecated, reason = "the product uses ring too")]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let config = ServerConfig::builder_with_provider(cryptography)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate], key.into());
        Self::listen(Some(Arc::new(config.unwrap())))
    }

    fn listen(tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let address = format!("{scheme}://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State {
            files: HashMap::new(),
            script: Box::new(|_| Behaviour::Sound),
            requests: Vec::new(),
            body_bytes: 0,
        }));
        let shared = state.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (state, tls) = (shared.clone(), tls.clone());
                std::thread::spawn(move || match tls {
                    None => while answer(&mut stream, &state).is_some() {},
                    Some(config) => {
                        let mut stream =
                            StreamOwned::new(ServerConnection::new(config).unwrap(), stream);
                        while answer(&mut stream, &state).is_some() {}
                    }
                });
            }
        });
        Self { address, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Gives the file's address.
    pub fn put(&self, path: &str, bytes: Vec<u8>) -> String {
        let mut tag = DefaultHasher::new();
        bytes.hash(&mut tag);
        let file = (Arc::new(bytes), tag.finish());
        self.state().files.insert(format!("/{path}"), file);
        format!("{}/{path}", self.address)
    }

    /// `script` is given the path of each request.
    pub fn behave(&self, script: impl FnMut(&str) -> Behaviour + Send + 'static) {
        self.state().script = Box::new(script);
    }

    /// The numbers of requests and of bytes since it was last asked.
    pub fn traffic(&self) -> (usize, usize) {
        let mut state = self.state();
        let requests = std::mem::take(&mut state.requests).len();
        (requests, std::mem::take(&mut state.body_bytes))
    }
}

/// Answers one request. `None` closes the connection.
fn answer(stream: &mut (impl Read + Write), state: &Mutex<State>) -> Option<()> {
    let lines = BufReader::new(&mut *stream).lines().map_while(Result::ok);
    let lines: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let target = lines.first()?.split([' ', '?']).nth(1)?;
    // A proxy passes on the whole address.
    let target = target.trim_start_matches("http://");
    let path = &target[target.find('/')?..];
    let range = lines.iter().find_map(|line| {
        let (first, last) = line.strip_prefix("range: bytes=")?.split_once('-')?;
        Some(first.parse::<usize>().ok()?..last.parse::<usize>().ok()? + 1)
    });
    let (behaviour, file) = {
        let mut state = state.lock().unwrap();
        state.requests.push(path.to_owned());
        ((state.script)(path), state.files.get(path).cloned())
    };
    let (mut file, tag) = match (behaviour, file) {
        (Behaviour::Status(status), _) => return refuse(stream, status, ""),
        (Behaviour::Headers(status, headers), _) => return refuse(stream, status, headers),
        (_, None) => return refuse(stream, 404, ""),
        (_, Some(file)) => file,
    };

    if let Behaviour::Damage(place) = behaviour {
        Arc::make_mut(&mut file)[place] ^= 0x10;
    }
    let range = range.filter(|_| behaviour != Behaviour::IgnoreRanges);
    let (mut head, body) = match range {
        Some(mut range) => {
            range.end = range.end.min(file.len());
            if behaviour == Behaviour::WrongPart {
                range = 0..range.len();
            }
            if let Behaviour::ShortRanges(most) = behaviour {
                range.end = range.end.min(range.start + most);
            }
            let part = format!("{}-{}/{}", range.start, range.end - 1, file.len());
            (
                format!("HTTP/1.1 206 Partial Content\r\nContent-Range: bytes {part}\r\n"),
                &file[range],
            )
        }
        None => ("HTTP/1.1 200 OK\r\n".to_owned(), &file[..]),
    };
    match behaviour {
        Behaviour::NoValidator => {}
        Behaviour::WeakValidator => head += &format!("ETag: W/\"{tag:x}\"\r\n"),
        _ => head += &format!("ETag: \"{tag:x}\"\r\n"),
    }
    head += &format!("Content-Length: {}\r\n\r\n", body.len());
    let sent = match behaviour {
        Behaviour::CutAfter(bytes) | Behaviour::StallAfter(bytes) => &body[..bytes.min(body.len())],
        _ => body,
    };
    state.lock().unwrap().body_bytes += sent.len();
    stream.write_all(&[head.as_bytes(), sent].concat()).ok()?;
    if sent.len() < body.len() && matches!(behaviour, Behaviour::StallAfter(_)) {
        // Until the client hangs up.
        stream.read_to_end(&mut Vec::new()).ok()?;
    }
    (sent.len() == body.len()).then_some(())
}

fn refuse(stream: &mut impl Write, status: u16, headers: &str) -> Option<()> {
    let head = format!("HTTP/1.1 {status} No\r\n{headers}Content-Length: 0\r\n\r\n");
    stream.write_all(head.as_bytes()).ok()
}
