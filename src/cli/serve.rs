//! Serves the built page on the loopback address, with one analysis and its source.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow};
use sha2::{Digest, Sha256};
use tiny_http::{Header, Response, Server};

use super::{inputs, terminal};
use crate::analysis::bundle::Contents;
use crate::analysis::{Analysis, link};
use crate::trace::Location;
use crate::words::hex;

const VARIABLE: &str = "TRACESIFT_PAGE_DIR";
const INSTALLED: &str = "share/tracesift/page";

/// The folder that `make dist` writes.
pub struct Page(PathBuf);

impl Page {
    pub fn find() -> Result<Self> {
        let beside = std::env::current_exe()
            .ok()
            .and_then(|it| Some(it.parent()?.parent()?.join(INSTALLED)));
        let home = std::env::home_dir().map(|home| home.join(".local").join(INSTALLED));
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("www/dist");
        let places = match std::env::var_os(VARIABLE) {
            Some(chosen) => vec![chosen.into()],
            None => [beside, home, Some(checkout)].into_iter().flatten().collect(),
        };
        let found = places.into_iter().find(|folder| folder.join("index.html").is_file());
        found.map(Self).with_context(|| {
            format!(
                "--open needs the built page; run `make install-page` in tracesift's source, or set \
                 {VARIABLE} to a folder that `make dist` wrote"
            )
        })
    }

    /// Goes on until the process is ended.
    pub fn serve(&self, analysis: &Analysis) -> Result<()> {
        let server =
            Server::http("127.0.0.1:0").map_err(|error| anyhow!("cannot listen: {error}"))?;
        let host = server.server_addr().to_string();
        // Other users of the machine, and other pages in the browser, can reach the port too.
        let random = [(); 2].map(|()| RandomState::new().hash_one(()).to_ne_bytes());
        let secret = format!("/{}", hex(&Sha256::digest(random.as_flattened())[..16]));

        // Only what is listed here is ever served.
        let mut files = BTreeMap::new();
        for path in inputs::files_in(&self.0)? {
            let name = path.strip_prefix(&self.0)?.to_string_lossy().replace('\\', "/");
            files.insert(format!("/{name}"), std::fs::read(&path)?);
        }
        let mut sources = Vec::new();
        for (name, bytes) in source_files(analysis) {
            files.insert(format!("{secret}/source/{}", sources.len()), bytes);
            sources.push(name);
        }
        files.insert(format!("{secret}/source"), serde_json::to_vec(&sources)?);
        let (bundle, at) =
            (analysis.bundle(Contents::ALL)?, format!("{secret}/analysis.tracesift"));
        let url = link::hosted(&format!("http://{host}/?source={secret}/source"), &at, &bundle);
        files.insert(at, bundle);

        terminal::note(&format!("serving the page until Ctrl-C, at\n{url}"));
        browse(&url);
        for request in server.incoming_requests() {
            let path = request.url().split('?').next().unwrap_or_default();
            let path = if path == "/" { "/index.html" } else { path };
            let is_ours =
                request.headers().iter().any(|it| it.field.equiv("Host") && it.value == *host);
            let response = match files.get(path).filter(|_| is_ours) {
                Some(bytes) => Response::from_data(&**bytes).with_header(content_type(path)),
                None => Response::from_data([]).with_status_code(404),
            };
            // A browser may hang up at any time.
            let _ = request.respond(response);
        }
        Ok(())
    }
}

/// The files that the traces' points and failures lie in.
fn source_files(analysis: &Analysis) -> impl Iterator<Item = (String, Vec<u8>)> {
    let trace = analysis.trace();
    let points = trace.names.iter().filter_map(|(_, name)| Location::of_point(name));
    let failures =
        trace.runs.iter().flat_map(|run| &run.failure).flat_map(|it| it.traceback.clone());
    let names: BTreeSet<_> = points.chain(failures).map(|place| place.file).collect();
    names.into_iter().filter_map(|name| std::fs::read(&name).ok().map(|bytes| (name, bytes)))
}

fn content_type(path: &str) -> Header {
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    Header::from_bytes("Content-Type", kind.as_ref()).expect("a media type is ASCII")
}

/// Where no browser starts, the user has the address.
fn browse(url: &str) {
    let chosen = std::env::var("BROWSER").ok().and_then(|command| shlex::split(&command));
    let _ = match chosen.as_deref() {
        Some([program, arguments @ ..]) => {
            Command::new(program).args(arguments).arg(url).stdin(Stdio::null()).spawn().map(drop)
        }
        _ => open::that_detached(url),
    };
}
