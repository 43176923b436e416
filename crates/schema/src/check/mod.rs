//! Checking a schema file against the spec's rules, and against what a call would really do.
//!
//! The file is read by the loader's own functions, so a tool that cannot be called has an error here.

mod agent;
mod code;
mod finding;
mod handlers;
mod header;
mod list_file;
mod lists;
mod output;
mod parameter;
mod prompts;
mod provider;
mod request;
mod resources;
mod samples;
mod shape;
mod skill;
mod spelling;
mod tool;

use flowmcp_tool::{Code, Error, Result, nearest};
use serde_json::Value;

use self::finding::Findings;
pub use self::finding::{Finding, Place, Severity};
pub use self::header::is_name;
pub use self::resources::check_addon;
pub use self::shape::major;
use self::shape::{Shape, entries};
use crate::model::{self, Main};
use crate::module::Module;
use crate::resource::Places;
use crate::schema::{OTHER_EXPORTS, without_main};
use crate::syntax::{Outline, Syntax};
use crate::{Environment, SharedLists};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum FileKind {
    /// It exports `main`, and loads.
    Schema,
    List,
    /// A skill, a prompt, a prompt's content or an agent.
    Prompt,
    /// It exports `main` or `list`, or cannot be parsed, and does not load.
    #[default]
    Broken,
    /// A selection, which is in its right place among schemas.
    Companion,
    /// Any other script.
    Script,
}

#[derive(Default)]
pub struct Checked {
    pub kind: FileKind,
    pub namespace: Option<String>,
    pub tools: usize,
    pub resources: usize,
    pub skills: usize,
    pub findings: Vec<Finding>,
}

/// What the rules for a tool need to know of its schema.
struct Context<'a> {
    main: &'a Main,
    lists: &'a Result<SharedLists>,
}

impl Checked {
    /// For a file whose text is not to be had, or not safe to parse.
    pub fn unreadable(error: &Error) -> Self {
        let outline = Outline::default();
        let mut findings = Findings::new("", &outline);
        load_failure(&mut findings, "", error);
        Self { findings: findings.finish(), ..Self::default() }
    }
}

pub fn check(name: &str, text: &str, environment: &Environment) -> Checked {
    check_with_files(name, text, environment, None)
}

/// Given the user's places, it also warns of a resource whose file is not there.
pub fn check_with_files(
    name: &str,
    text: &str,
    environment: &Environment,
    places: Option<&Places>,
) -> Checked {
    let loaded = Module::evaluate(name, text)
        .and_then(|mut module| module.export_names().map(|exports| (module, exports)));
    let syntax = match &loaded {
        Err(error) if error.code == Code::SandboxLimit => Err(error.clone()),
        _ => Syntax::parse(text),
    };
    let syntax = match syntax {
        Ok(syntax) => syntax,
        Err(error) => return Checked::unreadable(&error),
    };
    let mut findings = Findings::new(text, &syntax.outline);
    let mut checked = Checked::default();
    match (loaded, &syntax.error) {
        (Err(_), Some((span, message))) => {
            findings
                .in_code(Severity::Error, "SCH-003", span.clone(), format!("syntax error: {message}"))
                .fix("Correct the JavaScript here or just before; look for a missing comma, quote or bracket.");
        }
        (Err(error), None) => {
            if ["main", "list"].iter().all(|name| syntax.outline.export(name).is_none()) {
                checked.kind = FileKind::Script;
            }
            code::check(&mut findings, &syntax.uses);
            if syntax.uses.imports.is_empty() || findings.error_count() == 0 {
                load_failure(&mut findings, name, &error);
            }
        }
        (Ok((mut module, exports)), _) => {
            code::check(&mut findings, &syntax.uses);
            let file = File {
                name,
                module: &mut module,
                exports: &exports,
                syntax: &syntax,
                environment,
                places,
            };
            if let Err(error) = file.check(&mut findings, &mut checked) {
                load_failure(&mut findings, name, &error);
            }
        }
    }
    Checked { findings: findings.finish(), ..checked }
}

struct File<'a> {
    name: &'a str,
    module: &'a mut Module,
    exports: &'a [String],
    syntax: &'a Syntax,
    environment: &'a Environment<'a>,
    places: Option<&'a Places>,
}

impl File<'_> {
    fn exports(&self, name: &str) -> bool {
        self.exports.iter().any(|export| export == name)
    }

    fn check(mut self, findings: &mut Findings, checked: &mut Checked) -> Result<()> {
        let folder = self.environment.folder;
        if let Some(main) = self.module.main(self.exports)? {
            checked.kind = FileKind::Schema;
            self.schema(findings, checked, &main);
        } else if self.exports("list") {
            let list = self.module.export("list")?;
            list_file::check(findings, &list, &self.syntax.uses, self.environment);
            checked.kind = FileKind::List;
        } else if self.exports("skill") {
            skill::check(findings, &self.module.export("skill")?, self.name, folder);
            (checked.kind, checked.skills) = (FileKind::Prompt, 1);
        } else if self.exports("prompt") {
            prompts::check_prompt(findings, &self.module.export("prompt")?, folder);
            checked.kind = FileKind::Prompt;
        } else if self.exports("content") {
            prompts::check_content(findings, &self.module.export("content")?, folder);
            checked.kind = FileKind::Prompt;
        } else if self.exports("agent") {
            agent::check(findings, &self.module.export("agent")?, folder);
            checked.kind = FileKind::Prompt;
        } else {
            let is_companion = OTHER_EXPORTS.iter().any(|name| self.exports(name));
            checked.kind = if is_companion { FileKind::Companion } else { FileKind::Script };
            let fix = if is_companion {
                "Check a selection with `flowmcp selection validate`."
            } else {
                "A schema is `export const main = { … }`; `flowmcp schema new` writes one."
            };
            findings
                .in_code(Severity::Error, "VAL001", 0..0, without_main(self.exports("schema")))
                .fix(fix);
        }
        Ok(())
    }

    fn schema(&mut self, findings: &mut Findings, checked: &mut Checked, written: &Value) {
        let at = Place::export("main");
        if !findings.expect("VAL002", &at, written, Shape::Object) {
            return;
        }
        let field = model::tools_field(written);
        let (tools, at_tools) = (&written[field], at.at(field));
        let size = |value: &Value| entries(value).count() + shape::items(value).len();
        checked.namespace = written["namespace"].as_str().map(str::to_owned);
        (checked.tools, checked.resources, checked.skills) =
            (size(tools), size(&written["resources"]), size(&written["skills"]));

        let errors_before = findings.error_count();
        header::check(findings, written, self.environment.folder);
        lists::check_references(findings, written);
        let main = model::read::<Main>("main", written.clone());
        let Some(main) = findings.loaded(&at, errors_before, main) else { return };
        code::check_data(findings, &at);
        header::check_needs(findings, &main, written, self.environment.library_dir);

        prompts::check_in_main(findings, written, self.environment.folder);
        if !self.exports("handlers")
            && let Some(near) = nearest("handlers", self.exports.iter().map(String::as_str))
        {
            findings
                .error("VAL004", &Place::export(near), "is not named handlers, so it never runs")
                .fix("Write `export const handlers`.");
        }

        let lists = lists::resolve(findings, &main, self.environment);
        let context = Context { main: &main, lists: &lists };
        let handlers = self.exports("handlers").then_some(&mut *self.module);
        let hooks = handlers::check(findings, &context, handlers, written);
        findings.at_most("VAL031", &at_tools, checked.tools, tool::MAX_PER_FILE);
        for (name, route) in entries(tools) {
            tool::check(findings, &context, &at_tools.at(name), name, route, hooks.of(name));
        }
        if entries(tools).any(|(name, _)| !hooks.of(name).execute_request) {
            request::check_root(findings, &context, &at.at("root"));
        }
        resources::check(findings, &context, &at.at("resources"), &written["resources"]);
        if let Some(places) = self.places {
            resources::check_files(findings, &main, places, self.environment.folder);
        }
    }
}

/// The sandbox starts its message with `name:line:` where it knows the line.
fn load_failure(findings: &mut Findings, name: &str, error: &Error) {
    let located = error.message.strip_prefix(name).and_then(|rest| {
        let (line, message) = rest.strip_prefix(':')?.split_once(": ")?;
        let line = findings.text.lines().nth(line.parse::<usize>().ok()?.checked_sub(1)?)?.trim();
        let start = line.as_ptr().addr() - findings.text.as_ptr().addr();
        Some((start..start + line.len(), message))
    });
    let (span, message) = located.unwrap_or((0..0, &error.message));
    let fix = "Top-level code must finish quickly, without files, network or packages.";
    findings
        .in_code(Severity::Error, "SCH-003", span, format!("the file does not load: {message}"))
        .fix(error.fix.as_deref().unwrap_or(fix));
}
