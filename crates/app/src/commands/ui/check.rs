//! The real checker, on a text that need not be saved yet.

use std::path::{Path, PathBuf};

use flowmcp_flow::agent::{self, Folders};
use flowmcp_flow::graph::{self, Handle, NodeOutline};
use flowmcp_flow::ir::Program;
use flowmcp_flow::{Compiled, Diagnostic, ScriptBody, Surroundings, Target, Type};
use flowmcp_fml::Script;
use flowmcp_tool::{Arguments, Result, ToolSpec};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value as Json;

use super::folder::{Folder, Kind};
use crate::App;
use crate::flows::{self, CompileOptions};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Checked {
    diagnostics: Vec<Diagnostic>,
    /// Each node's handles.
    handles: IndexMap<String, IndexMap<String, Port>>,
    /// What a run is given, if there are no errors.
    input_schema: Option<Json>,
    globals: Vec<String>,
    /// Those that a script can run.
    actions: Vec<String>,
}

#[derive(Serialize)]
struct Port {
    #[serde(flatten)]
    handle: Handle,
    /// Those of this graph's types that may be wired to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepts: Vec<Type>,
}

/// The editor's folder and nothing beyond it, with one file's text as the browser has it.
pub struct Draft<'a> {
    app: &'a App,
    folder: &'a Folder,
    pub path: PathBuf,
    kind: Kind,
    text: Option<String>,
}

impl<'a> Draft<'a> {
    pub fn new(app: &'a App, folder: &'a Folder, name: &str, text: Option<String>) -> Result<Self> {
        let (path, kind) = folder.file(name)?;
        Ok(Self { app, folder, path, kind, text })
    }

    /// `action` names one of a script's.
    pub fn program(&self, action: Option<&str>, target: Target) -> Result<Program> {
        let options = CompileOptions { target, ..CompileOptions::default() };
        flows::runnable_in(self.app, self, &self.path, action, &options)
    }

    pub fn check(&self, action: Option<&str>) -> Result<Checked> {
        let options = CompileOptions::default();
        let mut checked = Checked::default();
        // An agent is two folders below its flows.
        let depth = if self.kind == Kind::Agent { 3 } else { 1 };
        let home = self.path.ancestors().nth(depth).unwrap_or(&self.folder.root);
        let globals = self.globals(home);
        let Compiled { program, diagnostics } = match self.kind {
            Kind::Graph => {
                let text = self.source(&self.path)?;
                let (compiled, outlines) = graph::inspect(&self.path, &text, &options, self);
                checked.handles = outlines.first().map(|it| ports(&it.nodes)).unwrap_or_default();
                compiled
            }
            Kind::Fml => {
                let script = Script::read(&self.path, self)?;
                checked.actions = script.public_actions();
                script.compile(action)?
            }
            Kind::Agent => {
                let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
                let loaded =
                    agent::load(&name, &Folders::within(home), &globals, self, options.target)?;
                Compiled { program: None, diagnostics: loaded.diagnostics }
            }
            // They are checked with the flows and agents that use them.
            Kind::Tool | Kind::Globals => Compiled::default(),
        };
        let renamed = |found: Diagnostic| {
            let real = self.folder.confine(Path::new(&found.file)).ok();
            let path = real.filter(|_| self.path != Path::new(&found.file));
            let name = self.folder.name_of(path.as_ref().unwrap_or(&self.path));
            Diagnostic { file: name.unwrap_or_default(), ..found }
        };
        checked.diagnostics = diagnostics.into_iter().map(renamed).collect();
        checked.input_schema = program.map(|program| flows::input_schema(program.entry()));
        checked.globals = globals.into_iter().map(|(name, _)| name).collect();
        Ok(checked)
    }

    fn globals(&self, folder: &Path) -> Arguments {
        let text = self.read(&folder.join("globals.json")).ok().flatten().unwrap_or_default();
        flowmcp_tool::json::parse(&text).unwrap_or_default()
    }
}

fn ports(nodes: &[NodeOutline]) -> IndexMap<String, IndexMap<String, Port>> {
    let handles = nodes.iter().flat_map(|node| node.handles.values());
    let types: IndexSet<_> = handles.filter_map(|handle| handle.of.as_ref()).collect();
    let port = |(id, handle): (&String, &Handle)| {
        let fitting = types.iter().filter(|of| id.starts_with("data-in-") && handle.accepts(of));
        let accepts = fitting.map(|of| (*of).clone()).collect();
        (id.clone(), Port { handle: handle.clone(), accepts })
    };
    nodes.iter().map(|node| (node.id.clone(), node.handles.iter().map(port).collect())).collect()
}

impl Surroundings for Draft<'_> {
    fn read(&self, path: &Path) -> Result<Option<String>> {
        match &self.text {
            Some(text) if path == self.path => Ok(Some(text.clone())),
            _ => self.app.read(&self.folder.confine(path)?),
        }
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        self.folder.confine(folder).map(|folder| self.app.list(&folder)).unwrap_or_default()
    }

    fn tool(&self, address: &str) -> Result<ToolSpec> {
        self.app.tool(address)
    }

    fn script_faults(&self, scripts: &[ScriptBody]) -> Vec<(usize, String)> {
        self.app.script_faults(scripts)
    }

    fn schema_fault(&self, schema: &Json) -> Option<String> {
        self.app.schema_fault(schema)
    }
}
