//! The `.rocketflow` front end: parse, check and lower.

mod boundary;
mod control;
mod describe;
mod details;
mod handles;
mod lower;
mod model;
mod parse;
mod project;
mod rules;
mod search;
mod tools;
mod typing;
mod wiring;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;

use self::control::Structure;
pub use self::describe::{
    Carries, Family, Field, HandleRule, NODE_TYPES, NodeKind, NodeType, OPERATORS, Operator, Shape,
    Slot, When, json_schema,
};
use self::model::Graph;
pub use self::model::Handle;
use self::project::{File, Loaded, Project};
pub use self::rules::{ALL as RULES, Rule};
use self::rules::{Findings, Spot};
use crate::ir::{Language, Program, Trigger};
use crate::{Compiled, Severity, Surroundings, Target, agent};

pub const EXTENSION: &str = "rocketflow";

/// Each folder is looked for beside the flow unless it is given.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub subflows: Option<PathBuf>,
    pub agents: Option<PathBuf>,
    pub tools: Option<PathBuf>,
    pub target: Target,
}

/// One graph file as the check understood it, whatever errors it has.
#[derive(Debug, Serialize)]
pub struct Outline {
    pub file: String,
    pub nodes: Vec<NodeOutline>,
    /// How many edges it has.
    pub edges: usize,
}

#[derive(Debug, Serialize)]
pub struct NodeOutline {
    pub id: String,
    /// `None` if it is unknown.
    #[serde(rename = "type")]
    pub of: Option<&'static str>,
    pub line: u32,
    /// By id, with the types that follow from the node's data and wires.
    pub handles: IndexMap<String, Handle>,
}

struct Checked<'a> {
    graph: Graph<'a>,
    structure: Structure,
    trigger: Option<Trigger>,
}

pub fn compile(file: &Path, options: &Options, surroundings: &dyn Surroundings) -> Compiled {
    match surroundings.source(file) {
        Ok(text) => inspect(file, &text, options, surroundings).0,
        Err(error) => {
            let mut findings = Findings::new(file.display().to_string(), "");
            project::report(&mut findings, rules::SYNTAX, Spot::default(), error);
            Compiled { program: None, diagnostics: findings.found }
        }
    }
}

/// Compiles a text that need not be saved yet. Also outlines it, and then each of its sub-flows.
pub fn inspect(
    file: &Path,
    text: &str,
    options: &Options,
    surroundings: &dyn Surroundings,
) -> (Compiled, Vec<Outline>) {
    let Loaded { project, mut findings, elsewhere } =
        project::load(file, text, options, surroundings);
    let files = project.files.iter().zip(&mut findings);
    let checked: Vec<_> =
        files.map(|(file, findings)| check(&project, file, surroundings, findings)).collect();
    findings.iter_mut().for_each(Findings::sort);
    let diagnostics: Vec<_> =
        findings.into_iter().flat_map(|file| file.found).chain(elsewhere).collect();
    let is_sound = diagnostics.iter().all(|found| found.severity != Severity::Error);
    let program = is_sound.then(|| program(&project, &checked));
    (Compiled { program, diagnostics }, checked.into_iter().map(outline).collect())
}

fn check<'a>(
    project: &'a Project,
    file: &'a File,
    surroundings: &dyn Surroundings,
    findings: &mut Findings,
) -> Checked<'a> {
    let mut graph = Graph {
        project,
        file,
        nodes: &file.document.nodes,
        faces: Vec::new(),
        entry: None,
        returns: None,
        variables: IndexMap::new(),
        data_order: Vec::new(),
    };
    if file.document.is_readable {
        boundary::find(&mut graph, findings);
    }
    handles::build(&mut graph, findings);
    wiring::connect(&mut graph, findings);
    typing::check(&mut graph, findings);
    boundary::check_ends(&graph, findings);
    details::check(&graph, findings);
    details::check_syntax(&graph, surroundings, findings);
    let (structure, trigger) =
        (control::check(&graph, findings), boundary::trigger(&graph, findings));
    Checked { graph, structure, trigger }
}

fn program(project: &Project, checked: &[Checked]) -> Program {
    let flows = checked.iter().map(|file| lower::function(&file.graph, &file.structure));
    let agents = project.agents.iter().enumerate().map(|(at, it)| agent::function(it, at));
    Program {
        withheld: Default::default(),
        name: project.files[0].name(),
        description: project.files[0].document.description.clone(),
        language: Language::Graph,
        trigger: checked[0].trigger.clone(),
        functions: flows.chain(agents).collect(),
        agents: project.agents.clone(),
    }
}

fn outline(Checked { graph, .. }: Checked) -> Outline {
    let edges = graph.document().edges.len();
    let nodes = graph.nodes.iter().zip(graph.faces).map(|(node, face)| NodeOutline {
        id: node.id.clone(),
        of: node.kind.map(|kind| kind.describe().name),
        line: node.line,
        handles: face.handles,
    });
    Outline { file: graph.file.path.display().to_string(), nodes: nodes.collect(), edges }
}
