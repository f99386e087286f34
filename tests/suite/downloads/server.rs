//! A web server on loopback that serves files by ranges, and misbehaves on request.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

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
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State {
            files: HashMap::new(),
            script: Box::new(|_| Behaviour::Sound),
            requests: Vec::new(),
            body_bytes: 0,
        }));
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                std::thread::spawn(move || while answer(&stream, &state).is_some() {});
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
fn answer(mut stream: &TcpStream, state: &Mutex<State>) -> Option<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let lines: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = lines.first()?.split([' ', '?']).nth(1)?;
    let range = lines.iter().find_map(|line| {
        let (first, last) = line.strip_prefix("range: bytes=")?.split_once('-')?;
        Some(first.parse::<usize>().ok()?..last.parse::<usize>().ok()? + 1)
    });
    let (behaviour, file) = {
        let mut state = state.lock().unwrap();
        state.requests.push(path.to_owned());
        ((state.script)(path), state.files.get(path).cloned())
    };
    let (file, tag) = match (behaviour, file) {
        (Behaviour::Status(status), _) => return refuse(stream, status),
        (_, None) => return refuse(stream, 404),
        (_, Some(file)) => file,
    };

    let range = range.filter(|_| behaviour != Behaviour::IgnoreRanges);
    let (mut head, body) = match range {
        Some(mut range) => {
            range.end = range.end.min(file.len());
            if behaviour == Behaviour::WrongPart {
                range = 0..range.len();
            }
            let part = format!("{}-{}/{}", range.start, range.end - 1, file.len());
            (
                format!("HTTP/1.1 206 Partial Content\r\nContent-Range: bytes {part}\r\n"),
                &file[range],
            )
        }
        None => ("HTTP/1.1 200 OK\r\n".to_owned(), &file[..]),
    };
    if behaviour != Behaviour::NoValidator {
        head += &format!("ETag: \"{tag:x}\"\r\n");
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

fn refuse(mut stream: &TcpStream, status: u16) -> Option<()> {
    let head = format!("HTTP/1.1 {status} No\r\nContent-Length: 0\r\n\r\n");
    stream.write_all(head.as_bytes()).ok()
}
