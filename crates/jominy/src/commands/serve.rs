use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use jominy_report::{Describe, Section, Words, text};
use jominy_study::{Error, RequestError};
use jominy_web::Server;
use serde::Serialize;
use serde_json::json;

use crate::context::Context;
use crate::desktop;

#[derive(Args)]
pub struct Serve {
    #[arg(default_value = ".", hide_default_value = true)]
    folder: PathBuf,
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    port: u16,
    #[arg(long)]
    no_open: bool,
}

/// A server that has stopped has nothing more to say.
#[derive(Serialize)]
pub struct Stopped;

impl Describe for Stopped {
    fn sections(&self, _: &Words) -> Vec<Section> {
        Vec::new()
    }
}

impl Serve {
    pub fn run(self, Context { words, progress, .. }: &Context) -> Result<Stopped, Error> {
        let path = std::path::absolute(&self.folder).unwrap_or(self.folder);
        let (folder, spreadsheet) = match path.extension() {
            _ if !path.is_file() => (path, None),
            Some(ending) if ending == "toml" => (path.with_file_name(""), None),
            _ => (desktop::studies_folder(), Some(path)),
        };
        let name = text::harmless(&folder.display().to_string());
        std::fs::create_dir_all(&folder)
            .and_then(|()| std::fs::read_dir(&folder))
            .map_err(|error| jominy_table::Error::CannotWrite { path: name.clone(), cause: error.to_string() })?;
        let failed = |error: io::Error| RequestError::PortUnavailable { port: self.port, cause: error.to_string() };
        let server = Server::bind(&folder, self.port, words.language).map_err(failed)?;
        let address = spreadsheet.map_or_else(|| Ok(server.address()), |file| server.address_of(&file))?;
        _ = writeln!(io::stdout(), "{}", words.fill("serve.address", json!({ "address": address })));
        _ = writeln!(io::stderr(), "{}", words.fill("serve.running", json!({ "folder": name })));
        if !self.no_open {
            // Without a browser, the printed address still serves.
            _ = open::that_detached(&address);
        }
        server.run(progress).map_err(failed)?;
        Ok(Stopped)
    }
}
