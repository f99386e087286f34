//! Which proxy a request goes through.
//!
//! ureq's own choice is not used: it takes the first variable that it finds for every scheme, and silently passes over
//! one that it cannot parse.

use std::net::IpAddr;

use ureq::Proxy;

use super::downloads::variable;
use super::url::Url;
use crate::error::{Error, Result};
use crate::message::Setting;

const PROXY_VARIABLES: [&str; 3] = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"];

pub(super) struct ChosenProxy {
    pub proxy: Proxy,
    /// What names it, for messages. Its address may hold a password.
    pub setting: &'static str,
}

/// `None` if the server is to be reached directly.
pub(super) fn proxy_for(url: &Url) -> Result<Option<ChosenProxy>> {
    let (host, port) = (url.host(), url.port());
    let exceptions = in_either_case("NO_PROXY").unwrap_or_default();
    let mut exceptions = exceptions.split([',', ' ']).filter(|it| !it.is_empty());
    if is_loopback(&host) || exceptions.any(|entry| covers(entry, &host, port)) {
        return Ok(None);
    }
    let [https, http, all] = PROXY_VARIABLES.map(|name| Some((name, in_either_case(name)?)));
    if https.is_none() && http.is_none() && all.is_none() {
        // With no variable to read, this gives the proxy in the settings of Windows.
        let proxy = Proxy::try_from_env().filter(|proxy| !proxy.is_no_proxy(url.uri()));
        let setting = "the system's settings";
        return Ok(proxy.map(|proxy| ChosenProxy { proxy, setting }));
    }
    let of_scheme = if url.is_https() { https } else { http };
    let Some((setting, address)) = of_scheme.or(all) else {
        return Ok(None);
    };
    let problem =
        "is not the address of a proxy. Give one such as http://proxy:8080 or socks5h://proxy:1080";
    let proxy = Proxy::new(address.trim())
        .map_err(|_| Error::setting(Setting::Proxy, format!("{setting} {problem}")))?;
    Ok(Some(ChosenProxy { proxy, setting }))
}

/// The name in lower case wins, as it does for curl. An empty variable is not set.
fn in_either_case(name: &str) -> Option<String> {
    let value = |name: &str| variable(name).filter(|value| !value.trim().is_empty());
    value(&name.to_ascii_lowercase()).or_else(|| value(name))
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|it| it.is_loopback())
}

/// Whether an entry of `NO_PROXY` names this server.
fn covers(entry: &str, host: &str, port: u16) -> bool {
    let entry = entry.to_ascii_lowercase();
    let entry = match entry.strip_suffix(&format!(":{port}")) {
        Some(name) if entry.parse::<IpAddr>().is_err() => name,
        _ => &entry,
    };
    if entry == "*" {
        return true;
    }
    if let Ok(address) = host.parse() {
        return is_in_network(address, entry) == Some(true);
    }
    let domain = entry.trim_start_matches('*').trim_matches('.');
    host.strip_suffix(domain)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// `network` is an address, or a range such as `10.0.0.0/8`. `None` if it is neither, or of the other version of IP.
fn is_in_network(address: IpAddr, network: &str) -> Option<bool> {
    let (first, prefix_bits) = match network.split_once('/') {
        Some((first, bits)) => (first, bits.parse().ok()?),
        None => (network, u32::MAX),
    };
    let (shared_bits, all_bits) = match (address, first.trim_matches(['[', ']']).parse().ok()?) {
        (IpAddr::V4(one), IpAddr::V4(other)) => {
            ((one.to_bits() ^ other.to_bits()).leading_zeros(), u32::BITS)
        }
        (IpAddr::V6(one), IpAddr::V6(other)) => (
            (one.to_bits() ^ other.to_bits()).leading_zeros(),
            u128::BITS,
        ),
        _ => return None,
    };
    Some(shared_bits >= prefix_bits.min(all_bits))
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn no_proxy_takes_domains_ports_addresses_and_ranges() {
        for (entry, host, expected) in [
            ("*", "dem.example", true),
            ("Example.org", "example.org", true),
            ("example.org", "dem.example.org", true),
            (".example.org", "example.org", true),
            ("*.example.org", "a.dem.example.org", true),
            ("example.org", "notexample.org", false),
            ("example.org:443", "example.org", true),
            ("example.org:8443", "example.org", false),
            ("192.0.2.7", "192.0.2.7", true),
            ("2.7", "192.0.2.7", false),
            ("192.0.2.0/29", "192.0.2.7", true),
            ("192.0.2.0/29", "192.0.2.8", false),
            ("2001:db8::/32", "2001:db8::1", true),
            ("[2001:db8::1]:443", "2001:db8::1", true),
            ("2001:db8::443", "2001:db8::443", true),
        ] {
            assert_eq!(covers(entry, host, 443), expected, "{entry} for {host}");
        }
    }
}
