//! The flows in the `flows/` folders, which are tools and may have triggers.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use flowmcp_flow::Surroundings;
use flowmcp_flow::ir::{Program, Role};
use flowmcp_runs::{NewRun, Terms};
use flowmcp_tool::{Arguments, Result, ToolSpec, Watch, files};
use serde::{Deserialize, Serialize};
use serde_json::json;
use walkdir::WalkDir;

use super::compile::{CompileOptions, compile_in, file_names, read_limited};
use super::runnable;
use crate::App;

const EXTENSIONS: [&str; 2] = ["rocketflow", "fml"];

pub(crate) struct Shelf {
    pub folders: Vec<PathBuf>,
    known: Mutex<Option<(Watch, Arc<Vec<Shelved>>)>>,
}

/// Which flow to compile.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Address {
    pub file: PathBuf,
    /// Of a script.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
}

/// A flow's outline: its program, compiled without the catalog, which is not there yet while it is
/// being indexed. It tells the name, inputs and trigger; a run compiles the file again.
pub(crate) struct Shelved {
    pub address: Address,
    pub outline: Program,
}

impl Shelf {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders, known: Mutex::default() }
    }

    pub fn files(&self, watch: &mut Watch) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for folder in &self.folders {
            if !watch.add(folder) {
                continue;
            }
            let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
            let is_shown = |name: &std::ffi::OsStr| !name.as_encoded_bytes().starts_with(b".");
            for entry in
                walk.into_iter().filter_entry(|entry| is_shown(entry.file_name())).flatten()
            {
                if entry.file_type().is_dir() {
                    watch.add(entry.path());
                } else if files::has_extension(entry.path(), &EXTENSIONS) {
                    found.push(entry.into_path());
                }
            }
        }
        found
    }

    /// As the files are now. One that does not compile is logged, once for each change.
    pub fn flows(&self) -> Arc<Vec<Shelved>> {
        let mut known = self.known.lock().expect("no holder panics");
        if let Some((_, flows)) = known.as_ref().filter(|(watch, _)| watch.is_current()) {
            return flows.clone();
        }
        let (mut watch, mut flows) = (Watch::default(), Vec::new());
        for file in self.files(&mut watch) {
            match outlines(&file, &mut watch) {
                Ok(found) => flows.extend(found),
                Err(error) => {
                    tracing::warn!(code = error.code.as_str(), "A flow is left out: {error}")
                }
            }
        }
        known.insert((watch, Arc::new(flows))).1.clone()
    }
}

/// A sub-flow has none, and a script one for each public action.
pub(crate) fn outlines(file: &Path, watch: &mut Watch) -> Result<Vec<Shelved>> {
    let disk = WatchedDisk(RefCell::new(watch));
    let shelved =
        |action, outline| Shelved { address: Address { file: file.to_owned(), action }, outline };
    if flowmcp_fml::is_script(file) {
        let script = flowmcp_fml::Script::read(file, &disk)?;
        let outlines = script.public_programs()?.into_iter();
        return Ok(outlines
            .map(|outline| shelved(outline.withheld.action.clone(), outline))
            .collect());
    }
    let outline = compile_in(&disk, file, &CompileOptions::default())?.into_program()?;
    let is_main = outline.entry().role == Role::Main;
    Ok(Vec::from_iter(is_main.then(|| shelved(None, outline))))
}

impl Address {
    /// `trigger` says what started the run. A flow from a folder never starts commands of its own.
    pub fn new_run(
        &self,
        app: &App,
        input: Arguments,
        terms: Terms,
        trigger: &str,
    ) -> Result<NewRun> {
        let (action, options) = (self.action.as_deref(), CompileOptions::default());
        let program = Arc::new(runnable(app, &self.file, action, &options)?);
        let terms = Terms { cwd: app.home.cwd.clone(), may_spawn: false, ..terms };
        let labels = Arguments::from_iter([("trigger".to_owned(), trigger.into())]);
        Ok(NewRun { program, input, terms, labels, ..NewRun::default() })
    }

    /// An id that is the same for the same occasion, so that it starts at most one run.
    pub fn run_id(&self, app: &App, occasion: &[&str]) -> String {
        // Temporal's workers may keep the same flows in different places.
        let mut folders = app.shelf.folders.iter().enumerate().filter(|_| app.temporal.is_some());
        let inside = folders.find_map(|(at, it)| Some((at, self.file.strip_prefix(it).ok()?)));
        let address =
            inside.map_or_else(|| json!(self), |it| json!((it, &self.action))).to_string();
        flowmcp_tool::digest([address.as_str()].iter().chain(occasion))[..16].to_owned()
    }
}

struct WatchedDisk<'w>(RefCell<&'w mut Watch>);

impl Surroundings for WatchedDisk<'_> {
    fn read(&self, path: &Path) -> Result<Option<String>> {
        self.0.borrow_mut().add(path);
        read_limited(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        self.0.borrow_mut().add(folder);
        file_names(folder)
    }

    /// Any name is a tool that takes any arguments.
    fn tool(&self, address: &str) -> Result<ToolSpec> {
        let raw_input_schema = Some(json!({ "type": "object" }));
        Ok(ToolSpec { route: address.to_owned(), raw_input_schema, ..ToolSpec::default() })
    }
}
