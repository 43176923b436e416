//! A flow's file, and all that it names: sub-flows, globals, agents and tools.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use flowmcp_tool::{Arguments, Error, Result, ToolSpec, files, nearest};

use super::describe::NodeKind;
use super::parse::{Document, Node, Stripped, parse};
use super::rules::{self, Findings, Rule, Spot};
use super::{EXTENSION, Options};
use crate::agent::{self, Folders};
use crate::ir::Agent;
use crate::limits::SUBFLOWS;
use crate::{Diagnostic, Surroundings, Target};

pub struct Project {
    pub target: Target,
    /// The flow itself is the first.
    pub files: Vec<File>,
    pub globals: Arguments,
    pub agents: Vec<Agent>,
    pub tools: Vec<ToolSpec>,
}

pub struct File {
    pub path: PathBuf,
    pub document: Document,
    /// For each node that names a sub-flow, an agent or a tool, its position in the project.
    pub links: Vec<Option<usize>>,
}

pub struct Loaded {
    pub project: Project,
    /// One for each file.
    pub findings: Vec<Findings>,
    /// What is wrong in files that are no graphs.
    pub elsewhere: Vec<Diagnostic>,
}

struct Loader<'a> {
    surroundings: &'a dyn Surroundings,
    subflows: Option<&'a Path>,
    folders: Folders,
    globals_file: PathBuf,
    has_read_globals: bool,
    paths: HashMap<PathBuf, usize>,
    agents: HashMap<String, Result<Option<usize>>>,
    tools: HashMap<String, Result<usize>>,
    loaded: Loaded,
}

pub fn load(path: &Path, text: &str, options: &Options, surroundings: &dyn Surroundings) -> Loaded {
    let folder = path.parent().unwrap_or(Path::new(""));
    let usual = Folders::within(folder);
    let project = Project {
        target: options.target,
        files: Vec::new(),
        globals: Arguments::new(),
        agents: Vec::new(),
        tools: Vec::new(),
    };
    let mut loader = Loader {
        surroundings,
        subflows: options.subflows.as_deref(),
        folders: Folders {
            agents: options.agents.clone().unwrap_or(usual.agents),
            tools: options.tools.clone().unwrap_or(usual.tools),
        },
        globals_file: folder.join("globals.json"),
        has_read_globals: false,
        paths: HashMap::new(),
        agents: HashMap::new(),
        tools: HashMap::new(),
        loaded: Loaded { project, findings: Vec::new(), elsewhere: Vec::new() },
    };
    loader.add(path.to_owned(), text);
    let mut next = 0;
    while next < loader.loaded.project.files.len() {
        loader.link(next);
        next += 1;
    }
    loader.loaded
}

impl File {
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn name(&self) -> String {
        self.document.name.clone().unwrap_or_else(|| self.stem())
    }
}

impl Loader<'_> {
    fn add(&mut self, path: PathBuf, text: &str) -> usize {
        let mut findings = Findings::new(path.display().to_string(), text);
        let document = parse(text, &mut findings);
        let Loaded { project, findings: all, .. } = &mut self.loaded;
        self.paths.insert(tidy(&path), project.files.len());
        project.files.push(File { path, links: vec![None; document.nodes.len()], document });
        all.push(findings);
        project.files.len() - 1
    }

    fn link(&mut self, file: usize) {
        for at in 0..self.loaded.project.files[file].links.len() {
            let (rule, field) = match self.node(file, at).kind {
                Some(NodeKind::Subflow) => (rules::SUBFLOW, "selectedSubflow"),
                Some(NodeKind::Agent) => (rules::AGENT, "agent"),
                Some(NodeKind::Tool) => (rules::TOOL, "tool"),
                Some(NodeKind::Global) => (rules::GLOBAL, "name"),
                _ => continue,
            };
            let Some(name) = self.node(file, at).text(field).map(str::to_owned) else { continue };
            let found = match field {
                "selectedSubflow" => self.subflow(file, &name),
                "agent" => self.agent(&name),
                "tool" => self.tool(&name).map(Some),
                _ => self.global(file, &name).map(|()| None),
            };
            match found {
                Ok(link) => self.loaded.project.files[file].links[at] = link,
                Err(error) => {
                    let spot = self.node(file, at).spot_of(field);
                    report(&mut self.loaded.findings[file], rule, spot, error);
                }
            }
        }
    }

    fn node(&self, file: usize, at: usize) -> &Node {
        &self.loaded.project.files[file].document.nodes[at]
    }

    fn subflow(&mut self, caller: usize, name: &str) -> Result<Option<usize>> {
        let has_extension = files::has_extension(Path::new(name), &[EXTENSION]);
        let name = if has_extension { name.to_owned() } else { format!("{name}.{EXTENSION}") };
        let beside = self.loaded.project.files[caller].path.parent().unwrap_or(Path::new(""));
        let folders: Vec<_> =
            self.subflows.into_iter().chain([beside]).map(Path::to_owned).collect();
        for path in folders.iter().map(|folder| folder.join(&name)) {
            let found = match self.paths.get(&tidy(&path)) {
                Some(known) => *known,
                None if self.paths.len() > SUBFLOWS => {
                    let message = format!("the flow calls more than {SUBFLOWS} files");
                    return Err(invalid(message, "Split it into flows that events connect."));
                }
                None => match self.surroundings.read(&path)? {
                    Some(text) => self.add(path, &text),
                    None => continue,
                },
            };
            let document = &self.loaded.project.files[found].document;
            if document.is_readable && !document.is_sub {
                let fix = "Give it \"type\": \"sub\", an inputNode and an outputNode.";
                return Err(invalid(format!("{name} is a main flow, not a sub-flow"), fix));
            }
            return Ok(document.is_readable.then_some(found));
        }
        let names: Vec<_> = folders.iter().flat_map(|it| self.surroundings.list(it)).collect();
        let stems = names.iter().filter_map(|it| it.strip_suffix(EXTENSION)?.strip_suffix('.'));
        let fix = match nearest(&name[..name.len() - EXTENSION.len() - 1], stems) {
            Some(near) => format!("Did you mean \"{near}.{EXTENSION}\"?"),
            None => "Put it beside the flow, or name its folder with --subflows.".to_owned(),
        };
        Err(invalid(format!("there is no sub-flow {name}"), fix))
    }

    /// `None` if its own file has errors.
    fn agent(&mut self, name: &str) -> Result<Option<usize>> {
        self.read_globals();
        let Loaded { project, elsewhere, .. } = &mut self.loaded;
        let load = || {
            let (folders, globals) = (&self.folders, &project.globals);
            let loaded = agent::load(name, folders, globals, self.surroundings, project.target)?;
            elsewhere.extend(loaded.diagnostics);
            Ok(loaded.agent.map(|agent| push(&mut project.agents, agent)))
        };
        let key = name.strip_suffix(".json").unwrap_or(name).to_owned();
        self.agents.entry(key).or_insert_with(load).clone()
    }

    fn tool(&mut self, address: &str) -> Result<usize> {
        let tools = &mut self.loaded.project.tools;
        let load = || {
            let mut spec = self.surroundings.tool(address)?;
            spec.defect.take().map_or_else(|| Ok(push(tools, spec)), Err)
        };
        self.tools.entry(address.to_owned()).or_insert_with(load).clone()
    }

    fn global(&mut self, file: usize, name: &str) -> Result<()> {
        self.read_globals();
        let globals = &self.loaded.project.globals;
        if globals.contains_key(name) {
            return Ok(());
        }
        let fix = match globals.is_empty() {
            true => format!("Write {{\"{name}\": VALUE}} in that file."),
            false => self.loaded.findings[file].choices(name, globals.keys().map(String::as_str)),
        };
        Err(invalid(format!("{} has no \"{name}\"", self.globals_file.display()), fix))
    }

    fn read_globals(&mut self) {
        if std::mem::replace(&mut self.has_read_globals, true) {
            return;
        }
        let read = self.surroundings.read(&self.globals_file);
        let text = read.clone().ok().flatten().unwrap_or_else(|| "{}".to_owned());
        let mut findings = Findings::new(self.globals_file.display().to_string(), &text);
        if let Err(error) = read {
            report(&mut findings, rules::SYNTAX, Spot::default(), error);
        }
        match Stripped::new(&text).root(&mut findings).map(|root| root.read()) {
            Some(Some(globals)) => self.loaded.project.globals = globals,
            Some(None) => {
                let message = "the globals must be one object of names and values";
                findings.add(rules::GLOBAL, Spot::default(), message, "Write {\"NAME\": VALUE}.");
            }
            None => {}
        }
        self.loaded.elsewhere.extend(findings.found);
    }
}

pub fn report(findings: &mut Findings, rule: Rule, at: Spot, error: Error) {
    let fix = error.fix.unwrap_or_else(|| "Correct the name, or what it names.".to_owned());
    findings.add(rule, at, error.message, fix);
}

fn invalid(message: String, fix: impl Into<String>) -> Error {
    Error::new(flowmcp_tool::Code::FlowInvalid, message).fix(fix)
}

fn push<T>(all: &mut Vec<T>, one: T) -> usize {
    all.push(one);
    all.len() - 1
}

/// The same path without `.` and `folder/..`, so that a file is one function however it is named.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}
