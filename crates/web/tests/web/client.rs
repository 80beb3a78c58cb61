//! A server of the tests' own on the loopback address, and plain HTTP to reach it with.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use jominy_base::Progress;
use jominy_report::Language;
use jominy_web::Server;
use serde_json::{Value, json};

pub struct Client {
    pub host: String,
    pub token: String,
    pub root: PathBuf,
    stop: Progress,
    thread: Option<JoinHandle<()>>,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn refusal(&self) -> (u16, String) {
        (self.status, self.json()["problem"]["code"].as_str().unwrap_or_default().to_owned())
    }
}

/// Simulated: hardness rises with Mg and falls with Si.
pub fn table() -> String {
    let line = |index: u32| {
        let (si, mg) = (f64::from(40 + index * 7 % 41) / 100.0, f64::from(80 + index * 11 % 41) / 100.0);
        format!("{si},{mg},{}\n", (60.0 + 50.0 * mg - 20.0 * si).round() + f64::from(index % 3))
    };
    "Si (wt%),Mg (wt%),hardness (HV)\n".to_owned() + &(0..20).map(line).collect::<String>()
}

impl Client {
    pub fn start(root: &Path) -> Self {
        let server = Server::bind(root, 0, Language::En).unwrap();
        let address = server.address();
        let (host, token) = address.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        let stop = Progress::new();
        let stopped = stop.clone();
        let thread = Some(std::thread::spawn(move || server.run(&stopped).unwrap()));
        Self { host: host.into(), token: token.into(), root: root.into(), stop, thread }
    }

    /// `line` is the method and the target; each of `headers` ends its line.
    pub fn raw(&self, line: &str, headers: &str, body: &[u8]) -> Reply {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        let head = format!("{line} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n");
        // A server that refuses early may hang up before all is sent.
        _ = stream.write_all(&[head.as_bytes(), body].concat());
        let mut reply = Vec::new();
        _ = stream.read_to_end(&mut reply);
        let end = reply.windows(4).position(|four| four == b"\r\n\r\n").unwrap();
        let head = String::from_utf8_lossy(&reply[..end]).to_lowercase();
        Reply { status: head[9..12].parse().unwrap(), head, body: reply[end + 4..].to_vec() }
    }

    pub fn get(&self, query: &str) -> Reply {
        self.raw(&format!("GET /file?token={}&{query}", self.token), &format!("Host: {}\r\n", self.host), &[])
    }

    pub fn post(&self, action: &str, query: &str, body: impl ToString) -> Reply {
        let body = body.to_string();
        let headers = format!("Host: {0}\r\nOrigin: http://{0}\r\nContent-Length: {1}\r\n", self.host, body.len());
        self.raw(&format!("POST /api/{action}?token={}&{query}", self.token), &headers, body.as_bytes())
    }

    /// An action on the study `heats` that must succeed.
    pub fn ask(&self, action: &str, body: Value) -> Value {
        let reply = self.post(action, "study=heats", body);
        assert_eq!(reply.status, 200, "{action}: {}", reply.json());
        reply.json()
    }

    /// Starts the study `heats`, with a goal and a model that is quick to fit.
    pub fn with_study(root: &Path) -> Self {
        let client = Self::start(root);
        client.post("create", "name=heats.csv", table());
        client.edit(|spec| {
            spec["targets"] = json!({ "hardness (HV)": { "goal": "maximize", "at_least": 95 } });
            spec["model"]["name"] = json!("ridge");
        });
        client
    }

    pub fn edit(&self, change: impl FnOnce(&mut Value)) -> Value {
        let mut view = self.ask("open", json!({}));
        change(&mut view["spec"]);
        self.ask("save", json!({ "spec": view["spec"], "revision": view["revision"] }))
    }

    pub fn begin(&self, action: &str) -> Value {
        self.ask(action, json!({ "count": 3, "revision": self.ask("open", json!({}))["revision"] }))
    }

    pub fn finish(&self, mut job: Value) -> Value {
        while job["running"] == true {
            std::thread::sleep(std::time::Duration::from_millis(10));
            job = self.ask("job", json!({ "id": job["id"] }));
        }
        job
    }

    pub fn work(&self, action: &str) -> Value {
        self.finish(self.begin(action))
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.root.join("heats").join(name)).unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.stop.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}
