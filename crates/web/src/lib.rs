//! The web app: one page, and the requests behind it, served on the loopback address.
//!
//! `routes` lets a request in and hands it to `api`, which calls the same study and report code as the command line.
//! The page itself is the plain modules in `assets/`, compiled into the program.

mod api;
mod fault;
mod folder;
mod guard;
mod jobs;
mod memo;
mod mentions;
mod routes;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jominy_base::Progress;
use jominy_campaign::status;
use jominy_model::Pipeline;
use jominy_report::Language;
use jominy_study::{FitCache, Study};
use rayon::{ThreadPool, ThreadPoolBuilder};

use folder::Library;
use guard::Guard;
use jobs::Jobs;
use memo::Memo;

pub use fault::Refusal;

pub struct Server {
    listener: TcpListener,
    port: u16,
    app: Arc<App>,
}

struct App {
    library: Library,
    guard: Guard,
    /// For a page that names none.
    language: Language,
    jobs: Jobs,
    /// Threads that no job uses, so that sliders and checks never queue behind one.
    quick: ThreadPool,
    /// Held from checking a study file's revision until it is written.
    editing: Mutex<()>,
    model: Memo<Pipeline>,
    fits: Arc<FitCache>,
    /// The profiler's, so that a slider's every move does not read the table again.
    profiled: Memo<Study>,
    rounds: Memo<status::Outcome>,
}

impl Server {
    /// Serves the studies in `folder`, which must exist. Port 0 is any that is free.
    pub fn bind(folder: &Path, port: u16, language: Language) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let port = listener.local_addr()?.port();
        let pool = || ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        let app = App {
            library: Library::new(folder, language.code())?,
            guard: Guard::new(port)?,
            language,
            jobs: Jobs::new(pool().map_err(io::Error::other)?),
            quick: pool().map_err(io::Error::other)?,
            editing: Mutex::default(),
            model: Memo::default(),
            fits: Arc::default(),
            profiled: Memo::default(),
            rounds: Memo::default(),
        };
        Ok(Self { listener, port, app: Arc::new(app) })
    }

    /// With the token that this start of the server made.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.app.guard.token)
    }

    /// Makes a study of a spreadsheet, unless there is one, and gives the address of its page.
    pub fn address_of(&self, spreadsheet: &Path) -> Result<String, jominy_study::Error> {
        let name = self.app.library.adopt(spreadsheet)?.name;
        let escaped: String = name.bytes().map(|byte| format!("%{byte:02X}")).collect();
        Ok(format!("{}#{escaped}", self.address()))
    }

    /// Serves until `stop` is cancelled, and then lets what is being written finish.
    pub fn run(self, stop: &Progress) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        self.listener.set_nonblocking(true)?;
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            let listener = axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true));
            tokio::spawn(axum::serve(listener, routes::router(self.app.clone())).into_future());
            while stop.check().is_ok() {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            self.app.jobs.stop();
            Ok(())
        })
    }
}
