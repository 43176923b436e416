//! From what a user typed to a provider or a selection.

use flowmcp_grading::{Flow, Folder};
use flowmcp_tool::{Code, Error, Result, nearest};

use super::Grading;
use crate::selections;

pub(super) struct Target<'a> {
    pub folder: Folder,
    /// How the schema folders know it.
    pub address: &'a str,
    pub schema: Option<&'a str>,
    pub tool: Option<&'a str>,
    /// Counted from 1.
    pub test: Option<usize>,
}

pub(super) fn wrong(message: String) -> Error {
    Error::new(Code::GradingTarget, message)
}

impl Grading {
    /// For commands that take a provider, one of its schemas, or a selection.
    pub(super) fn whole_target<'a>(&self, typed: &'a str) -> Result<Target<'a>> {
        without_tool(self.target(typed, None)?)
    }

    /// For commands that take no selection, so that a bare name is a namespace.
    pub(super) fn provider_target<'a>(&self, typed: &'a str) -> Result<Target<'a>> {
        let target = self.target(typed, Some(Flow::Provider))?;
        if target.folder.flow == Flow::Selection {
            return Err(wrong(format!(
                "{typed} is a selection, but this command takes a provider"
            ))
            .fix("Run it on each of the selection's members."));
        }
        Ok(target)
    }

    fn target<'a>(&self, typed: &'a str, bare: Option<Flow>) -> Result<Target<'a>> {
        let malformed = || {
            wrong(format!("\"{typed}\" is not a grading target")).fix(
                "Write NAMESPACE, NAMESPACE/SCHEMA, NAMESPACE/tool/NAME, \
                 NAMESPACE/tool/NAME/tests/N, providers/NAMESPACE or selections/NAME.",
            )
        };
        let plain = typed.split_once(':').map_or(typed, |(_source, rest)| rest);
        let plain = plain.trim_start_matches("./").trim_end_matches('/');
        let (said, address) = match plain.split_once('/') {
            Some(("providers", rest)) => (Some(Flow::Provider), rest),
            Some(("selections", rest)) => (Some(Flow::Selection), rest),
            _ => (None, plain),
        };
        let parts: Vec<_> = address.split('/').collect();
        if parts.iter().any(|part| ["", ".", ".."].contains(part)) {
            return Err(malformed());
        }
        let (flow, name, schema, tool, test) = match (said, &parts[..]) {
            (Some(Flow::Selection), [name] | [_, name]) | (None, [_, "selection", name]) => {
                (Flow::Selection, *name, None, None, None)
            }
            (Some(Flow::Selection), _) => return Err(malformed()),
            (_, [name]) => {
                (said.or(bare).map_or_else(|| self.flow_of(name), Ok)?, *name, None, None, None)
            }
            (_, [name, schema]) => {
                (Flow::Provider, *name, Some(schema.trim_end_matches(".mjs")), None, None)
            }
            (_, [name, "tool", tool]) => (Flow::Provider, *name, None, Some(*tool), None),
            (_, [name, "tool", tool, "tests", number]) => {
                let number = number.parse().ok().filter(|it| *it > 0).ok_or_else(malformed)?;
                (Flow::Provider, *name, None, Some(*tool), Some(number))
            }
            _ => return Err(malformed()),
        };
        let target = Target { folder: self.island.folder(flow, name), address, schema, tool, test };
        match flow {
            _ if target.folder.path.is_dir() => {}
            Flow::Provider => self.check_namespace(name)?,
            Flow::Selection => drop(selections::load(&self.app).find(address)?),
        }
        Ok(target)
    }

    /// The island decides; for what it does not hold yet, a namespace comes before a selection.
    fn flow_of(&self, name: &str) -> Result<Flow> {
        let is_held = |flow| self.island.folder(flow, name).path.is_dir();
        match (is_held(Flow::Provider), is_held(Flow::Selection)) {
            (true, true) => Err(wrong(format!("\"{name}\" is ambiguous: the island has both a provider and a selection of this name"))
                .fix(format!("Write providers/{name} or selections/{name}."))),
            (true, false) => Ok(Flow::Provider),
            (false, true) => Ok(Flow::Selection),
            (false, false) => match self.check_namespace(name) {
                Err(_) if selections::load(&self.app).find(name).is_ok() => Ok(Flow::Selection),
                checked => checked.map(|()| Flow::Provider),
            },
        }
    }

    pub(super) fn check_namespace(&self, name: &str) -> Result<()> {
        if !self.files_of(name)?.is_empty() {
            return Ok(());
        }
        let known = self.app.schema_facts()?;
        let known = known.iter().filter(|it| it.path.is_some()).map(|it| it.namespace.as_str());
        let add = "the folder that holds it with `flowmcp folder add`.";
        let fix = match nearest(name, known) {
            Some(near) => format!("Did you mean {near}? If not, add {add}"),
            None => format!("Add {add}"),
        };
        Err(Error::new(
            Code::NamespaceUnknown,
            format!("No schema folder has the namespace \"{name}\""),
        )
        .fix(fix))
    }
}

pub(super) fn without_tool(target: Target) -> Result<Target> {
    let Some(tool) = target.tool else { return Ok(target) };
    Err(wrong(format!("{tool} is a tool, and only `grading deterministic` takes one"))
        .fix(format!("Name its schema, as in {}/SCHEMA.", target.folder.name)))
}
