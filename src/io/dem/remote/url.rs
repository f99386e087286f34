//! The address of a file on a server.

use std::fmt::Display;

use ureq::http::Uri;

use crate::error::{Error, Result};
use crate::message::Message;

/// A sound `http` or `https` address.
#[derive(Clone)]
pub(in crate::io::dem) struct Url(Uri);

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

    /// The address that a redirect's `Location` means (RFC 3986, section 5.2).
    pub(super) fn join(&self, location: &str) -> Result<Self> {
        let (path, query) = location.split_at(location.find('?').unwrap_or(location.len()));
        let (scheme, authority) = (self.scheme(), self.authority());
        if path.starts_with("//") {
            return Self::new(&format!("{scheme}:{location}"));
        }
        if path.split('/').next().is_some_and(|it| it.contains(':')) {
            return Self::new(location);
        }
        let mut segments: Vec<_> = self.0.path().split('/').skip(1).collect();
        if path.starts_with('/') {
            segments.clear();
        } else if !path.is_empty() {
            segments.pop();
        }
        for segment in path.strip_prefix('/').unwrap_or(path).split_terminator('/') {
            match segment {
                "." => {}
                ".." => drop(segments.pop()),
                name => segments.push(name),
            }
        }
        segments.extend(path.ends_with('/').then_some(""));
        let path = segments.join("/");
        Self::new(&format!("{scheme}://{authority}/{path}{query}"))
    }

    /// For messages. It has no password and no query, which may hold a signature.
    pub fn name(&self) -> String {
        let host = self.authority().rsplit('@').next().unwrap_or_default();
        format!("{}://{host}{}", self.scheme(), self.0.path())
    }

    pub(super) fn error(&self, problem: impl Into<Message>) -> Error {
        Error::file(self.name(), problem)
    }

    /// The cache's key for some part of this file.
    pub(super) fn key(&self, part: impl Display) -> String {
        format!("{}\n{part}", self.0)
    }

    pub(super) fn uri(&self) -> &Uri {
        &self.0
    }

    pub(super) fn is_https(&self) -> bool {
        self.scheme() == "https"
    }

    /// In lower case, without the brackets of an IPv6 address or a name's final dot.
    pub(super) fn host(&self) -> String {
        let host = self.0.host().unwrap_or_default();
        host.trim_matches(['[', ']', '.']).to_ascii_lowercase()
    }

    pub(super) fn port(&self) -> u16 {
        let default = if self.is_https() { 443 } else { 80 };
        self.0.port_u16().unwrap_or(default)
    }

    fn scheme(&self) -> &str {
        self.0.scheme_str().unwrap_or_default()
    }

    fn authority(&self) -> &str {
        self.0.authority().map_or("", |it| it.as_str())
    }
}
