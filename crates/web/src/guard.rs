//! Lets in only the page that this server handed out.
//!
//! Any site that the user has open can send requests to the loopback address, under its own name too. So `Host` and
//! `Origin` must name this server, and everything but the app's own scripts and styles needs the token.

use axum::http::{HeaderMap, HeaderValue, header};

use crate::fault::Refusal;

const PAGE_POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; \
                           frame-ancestors 'none'";
/// For a study's own files, which anyone may have written: they run no script and reach nothing.
pub const FILE_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; \
                               frame-ancestors 'self'";

pub struct Guard {
    hosts: [String; 2],
    pub token: String,
}

impl Guard {
    pub fn new(port: u16) -> std::io::Result<Self> {
        let mut random = [0u8; 16];
        getrandom::fill(&mut random).map_err(|error| std::io::Error::other(error.to_string()))?;
        let port = if port == 80 { String::new() } else { format!(":{port}") };
        let hosts = ["127.0.0.1", "localhost"].map(|name| format!("{name}{port}"));
        Ok(Self { hosts, token: random.iter().map(|byte| format!("{byte:02x}")).collect() })
    }

    pub fn check_source(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let host = headers.get(header::HOST).and_then(|host| self.hosts.iter().find(|ours| host == *ours));
        let origin = format!("http://{}", host.ok_or(Refusal::ForeignRequest)?);
        let is_ours = headers.get_all(header::ORIGIN).iter().all(|given| *given == origin);
        if is_ours { Ok(()) } else { Err(Refusal::ForeignRequest) }
    }

    /// Takes as long however much of the token is right.
    pub fn check_token(&self, given: &str) -> Result<(), Refusal> {
        let difference = given.bytes().zip(self.token.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b));
        if difference == 0 && given.len() == self.token.len() { Ok(()) } else { Err(Refusal::WrongToken) }
    }
}

/// What every response carries. The address holds the token, so it is never passed on as a referrer.
pub fn protect(headers: &mut HeaderMap) {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, PAGE_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
}
