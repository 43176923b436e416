//! A whole project from one program.

use std::collections::BTreeMap;
use std::rc::Rc;

use flowmcp_flow::ir::{Function, Language, Origin, Program};
use flowmcp_flow::{Diagnostic, Severity};
use serde::Serialize;

use crate::imports::Imports;
use crate::names::upper_camel;
use crate::source::{Class, Source};
use crate::{Package, agents, service, template, trigger};

/// The rule ids, which `docs/java.md` explains.
pub mod rules {
    pub const UNSUPPORTED: &str = "JVM001";
    pub const NAME: &str = "JVM002";
    pub const TRIGGER: &str = "JVM003";
    pub const TOO_LARGE: &str = "JVM004";
    pub const COMPILER: &str = "JVM005";
}

#[derive(Debug)]
pub struct Project {
    /// The flow's name. Several flows can share a folder.
    pub flow: String,
    pub package: Package,
    /// Sorted by path, and none if there is a diagnostic.
    pub files: Vec<File>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct File {
    /// From the project's folder, with `/` between the names.
    pub path: String,
    pub text: String,
    /// What it is made from, such as `event "paid"`. Empty if every project has it.
    #[serde(skip)]
    pub(crate) subject: String,
    /// Whether it has regions for the user's edits.
    #[serde(skip)]
    pub(crate) is_editable: bool,
    /// Where each line comes from.
    #[serde(skip)]
    pub(crate) places: Vec<Option<Rc<Place>>>,
}

impl File {
    /// Whether it is the same for every flow.
    pub fn is_shared(&self) -> bool {
        self.subject.is_empty()
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Place {
    pub file: String,
    pub line: u32,
    /// `None` for a file as a whole.
    pub node: Option<String>,
}

impl Place {
    pub fn file(file: &str) -> Self {
        Self { file: file.to_owned(), line: 1, node: None }
    }

    pub fn node(function: &Function, at: &Origin) -> Self {
        Self { file: function.file.clone(), line: at.line, node: Some(at.node.clone()) }
    }

    pub fn error(&self, rule: &'static str, message: String, fix: &str) -> Diagnostic {
        let (file, line, node, fix) = (self.file.clone(), self.line, self.node.clone(), fix.into());
        Diagnostic { rule, severity: Severity::Error, message, fix, file, line, node, span: 0..0 }
    }
}

/// What the writers of a project's files share.
pub(crate) struct Workshop<'p> {
    pub program: &'p Program,
    pub package: &'p Package,
    pub imports: Imports,
    /// The start of the names of the flow's classes.
    pub stem: String,
    pub calls_tools: bool,
    files: BTreeMap<String, File>,
    diagnostics: Vec<Diagnostic>,
}

/// The Maven project that runs a graph's program.
pub fn generate(program: &Program, package: &Package) -> Project {
    let mut workshop = Workshop::new(program, package);
    if program.language == Language::Graph {
        let result = service::write(&mut workshop);
        trigger::write(&mut workshop, result.as_ref());
        agents::write(&mut workshop);
    } else {
        let message = "Java cannot run this: only a .rocketflow graph becomes Java".to_owned();
        let place = Place::file(&program.entry().file);
        workshop.refuse(&place, rules::UNSUPPORTED, message, "Run it with flow run.");
    }
    let Workshop { files, diagnostics, calls_tools, .. } = workshop;
    let mut all = Vec::new();
    if diagnostics.is_empty() {
        all = template::files(package, !program.agents.is_empty(), calls_tools);
        all.extend(files.into_values());
        all.sort_by(|a, b| a.path.cmp(&b.path));
    }
    Project { flow: program.name.clone(), package: package.clone(), files: all, diagnostics }
}

impl<'p> Workshop<'p> {
    fn new(program: &'p Program, package: &'p Package) -> Self {
        let (mut imports, mut stem) = (Imports::new(package), upper_camel(&program.name, "flow"));
        if ["Controller", "Listener"].iter().any(|role| imports.has(&format!("{stem}{role}"))) {
            stem += "Flow";
        }
        imports.add(format!("{package}.flow.{stem}Service"), None);
        let (files, diagnostics) = Default::default();
        Self { program, package, imports, stem, calls_tools: false, files, diagnostics }
    }

    pub fn entry(&self) -> &'p Function {
        self.program.entry()
    }

    pub fn refuse(&mut self, place: &Place, rule: &'static str, message: String, fix: &str) {
        self.diagnostics.push(place.error(rule, message, fix));
    }

    /// `role` ends the class's name.
    pub fn add_flow_class(&mut self, role: &str, source: Source, is_editable: bool) {
        let class = Class {
            package: self.package,
            subpackage: "flow",
            name: &format!("{}{role}", self.stem),
            subject: format!("flow \"{}\"", self.program.name),
            is_editable,
        };
        self.add(source.into_file(&class, &self.imports), &Place::file(&self.entry().file));
    }

    /// Letter case does not tell two files apart, as on some disks.
    pub fn add(&mut self, file: File, place: &Place) {
        let (subject, path) = (file.subject.clone(), file.path.clone());
        let known = &self.files.entry(path.to_lowercase()).or_insert(file).subject;
        if *known != subject {
            let message = format!("the {known} and the {subject} would both become {path}");
            self.refuse(place, rules::NAME, message, "Rename one of them.");
        }
    }
}
