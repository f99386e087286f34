//! Proxies and certificates. They are set by variables, so these tests run the real binary.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Setup;
use super::server::{Behaviour, CERTIFICATE, Server};
use crate::support::in_repository;

/// A server at `127.0.0.1` gets no proxy. This address does, and on Unix it too leads to the loopback interface. So a
/// request that passes the proxy by still goes only to the test's own server.
const HOST: &str = "0.0.0.0";
const SOCKS_VERSION: u8 = 5;

/// An HTTP and SOCKS 5 proxy that leads to one server, whatever is asked for.
struct Proxy {
    address: String,
    connections: Arc<AtomicUsize>,
}

impl Proxy {
    fn to(server: &Server, scheme: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("{scheme}://{}", listener.local_addr().unwrap());
        let target = server.address.split_once("://").unwrap().1.to_owned();
        let connections = Arc::new(AtomicUsize::new(0));
        let count = connections.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                count.fetch_add(1, Ordering::SeqCst);
                let server = TcpStream::connect(&target).unwrap();
                std::thread::spawn(move || relay(&client, &server));
            }
        });
        Self {
            address,
            connections,
        }
    }

    /// Since it was last asked.
    fn was_used(&self) -> bool {
        self.connections.swap(0, Ordering::SeqCst) > 0
    }
}

fn take(mut stream: &TcpStream, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count];
    stream.read_exact(&mut bytes).map(|()| bytes)
}

fn relay(mut client: &TcpStream, mut server: &TcpStream) -> io::Result<()> {
    let mut head = take(client, 2)?;
    if head[0] == SOCKS_VERSION {
        // RFC 1928: the methods, and then a request with an IPv4 address or a name, and a port.
        take(client, head[1].into())?;
        client.write_all(&[SOCKS_VERSION, 0])?;
        let is_ipv4 = take(client, 4)?[3] == 1;
        let address_bytes = if is_ipv4 { 4 } else { take(client, 1)?[0] };
        take(client, usize::from(address_bytes) + 2)?;
        client.write_all(&[SOCKS_VERSION, 0, 0, 1, 127, 0, 0, 1, 0, 0])?;
    } else {
        while !head.ends_with(b"\r\n\r\n") {
            head.extend(take(client, 1)?);
        }
        if head.starts_with(b"CONNECT") {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        } else {
            server.write_all(&head)?;
        }
    }
    std::thread::scope(|scope| {
        scope.spawn(move || io::copy(&mut server, &mut client));
        let _ = io::copy(&mut client, &mut server);
        server.shutdown(Shutdown::Both)
    })
}

/// A server with a DEM, and the DEM's address at [`HOST`].
fn with_a_dem(server: Server) -> (Server, String) {
    let dem = std::fs::read(in_repository("dem/st_helens.tif")).unwrap();
    let url = server.put("dem.tif", dem).replace("127.0.0.1", HOST);
    (server, url)
}

/// Runs `info` with no variables but these, trusting [`CERTIFICATE`] unless they say otherwise. Gives any error.
fn info(url: &str, variables: &[(&str, &str)]) -> Result<(), String> {
    let setup = Setup::empty();
    let mut command = setup.command(&format!("info {url} --cache cache"));
    command
        .env_clear()
        .env("SSL_CERT_FILE", in_repository(CERTIFICATE));
    let output = command.envs(variables.iter().copied()).output().unwrap();
    match output.status.code() {
        Some(0) => Ok(()),
        Some(2) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{output:?}"),
    }
}

#[test]
fn each_scheme_has_its_own_proxy_and_all_proxy_is_for_the_rest() {
    for (server, own, other) in [
        (Server::start(), "HTTP_PROXY", "HTTPS_PROXY"),
        (Server::start_with_tls(), "HTTPS_PROXY", "HTTP_PROXY"),
    ] {
        let (server, url) = with_a_dem(server);
        let proxies = ["http", "socks5h", "socks5"].map(|scheme| Proxy::to(&server, scheme));
        let [web, socks, resolving] = proxies.each_ref().map(|it| it.address.as_str());
        let used = |variables: &[(&str, &str)]| {
            info(&url, variables).unwrap();
            proxies.each_ref().map(Proxy::was_used)
        };
        assert_eq!(
            used(&[(own, web), ("ALL_PROXY", socks)]),
            [true, false, false]
        );
        assert_eq!(
            used(&[(other, web), ("ALL_PROXY", socks)]),
            [false, true, false]
        );
        assert_eq!(
            used(&[(own, ""), ("all_proxy", resolving)]),
            [false, false, true]
        );
        assert_eq!(
            used(&[(own, web), (&own.to_lowercase(), socks)]),
            [false, true, false]
        );
        assert_eq!(used(&[(other, web)]), [false; 3]);
    }
}

#[test]
fn no_proxy_and_this_machine_are_reached_directly() {
    let (server, url) = with_a_dem(Server::start());
    let proxy = Proxy::to(&server, "http");
    let is_used = |url: &str, exceptions: &str| {
        info(
            url,
            &[("ALL_PROXY", &proxy.address), ("NO_PROXY", exceptions)],
        )
        .unwrap();
        proxy.was_used()
    };
    assert!(is_used(&url, &format!("dem.example, 0.0,{HOST}:1")));
    assert!(!is_used(&url, &format!("dem.example, {HOST}")));
    assert!(!is_used(&url, "*"));
    assert!(!is_used(&url.replace(HOST, "127.0.0.1"), ""));
}

#[test]
fn a_redirect_takes_the_proxy_of_its_target_and_keeps_the_encryption() {
    let (plain, plain_url) = with_a_dem(Server::start());
    let (secure, secure_url) = with_a_dem(Server::start_with_tls());
    let redirect = |server: &Server, url: &str| {
        let header: &str = format!("Location: {url}\r\n").leak();
        server.behave(move |_| Behaviour::Headers(302, header));
    };
    let proxy = Proxy::to(&secure, "http");
    redirect(&plain, &secure_url);
    info(&plain_url, &[("HTTPS_PROXY", &proxy.address)]).unwrap();
    assert!(proxy.was_used());

    redirect(&secure, &plain_url);
    plain.traffic();
    assert!(
        info(&secure_url, &[])
            .unwrap_err()
            .contains("not encrypted")
    );
    assert_eq!(plain.traffic().0, 0);
}

#[test]
fn a_proxy_that_cannot_be_used_is_not_passed_by() {
    let (server, url) = with_a_dem(Server::start());
    let error = info(&url, &[("HTTP_PROXY", "ftp://me:secret@127.0.0.1")]).unwrap_err();
    assert!(
        error.contains("HTTP_PROXY") && !error.contains("secret"),
        "{error}"
    );
    assert_eq!(server.traffic().0, 0);
}

#[test]
fn a_certificate_needs_a_trusted_root_and_is_tried_once() {
    let (server, url) = with_a_dem(Server::start_with_tls());
    let proxy = Proxy::to(&server, "http");
    let variables = [
        ("HTTPS_PROXY", &*proxy.address),
        ("SSL_CERT_FILE", "none.pem"),
    ];
    let error = info(&url, &variables).unwrap_err();
    assert!(
        error.contains("not trusted") && error.contains("SSL_CERT_FILE"),
        "{error}"
    );
    assert_eq!(proxy.connections.load(Ordering::SeqCst), 1);
    info(&url, &variables[..1]).unwrap();
}
