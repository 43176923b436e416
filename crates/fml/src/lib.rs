//! FML scripts, lowered to the flow IR. `docs/fml.md` is the language's reference.

mod load;
mod lower;
mod source;
mod syntax;
mod withhold;

use std::path::{Path, PathBuf};

use flowmcp_flow::ir::{Language, Program};
use flowmcp_flow::{Compiled, NAMESPACE, Surroundings};
use flowmcp_tool::{Code, Error, Result, files};

use self::load::Unit;
use self::lower::{Declarations, Lowered};
use self::source::{Rule, suggest};
use self::syntax::tree::Visibility;
use self::withhold::Handover;

/// An `.fml` or `.fmlscript` file, with the files that it loads.
pub struct Script<'s> {
    file: PathBuf,
    /// The file's own comes first.
    units: Vec<Unit>,
    surroundings: &'s dyn Surroundings,
}

pub fn is_script(file: &Path) -> bool {
    files::has_extension(file, &["fml"]) || load::is_driver(file)
}

impl<'s> Script<'s> {
    /// Fails only if the file cannot be read.
    pub fn read(file: &Path, surroundings: &'s dyn Surroundings) -> Result<Self> {
        Ok(Self { file: file.to_owned(), units: load::units(file, surroundings)?, surroundings })
    }

    /// One for each public action that a run can start in. Fails if the file has an error.
    pub fn public_programs(&self) -> Result<Vec<Program>> {
        let programs = self.public_actions().into_iter();
        let programs = programs.map(|action| self.compile(Some(&action))?.into_program());
        self.compile(None)?.into_program().and(programs.collect())
    }

    /// Each as `Model.Concept.action`. Those of loaded files do not count.
    pub fn public_actions(&self) -> Vec<String> {
        let known = Declarations::of(&self.units[..]);
        let own = known.actions().filter(|action| std::ptr::eq(action.unit, &self.units[0]));
        let public = own.filter(|action| action.syntax.visibility == Visibility::Public);
        public
            .filter(|action| known.takes_only_data(action))
            .map(|action| action.path.clone())
            .collect()
    }

    /// A run starts in the action if one is named; else in the top-level statements; else in the only
    /// public action. With none of these, the program's first function is empty.
    pub fn compile(&self, action: Option<&str>) -> Result<Compiled> {
        let known = Declarations::of(&self.units);
        let own = &self.units[0];
        let public = self.public_actions();
        let only = public.first().filter(|_| public.len() == 1 && own.tree.statements.is_empty());
        let entry = action.or(only.map(String::as_str)).map(|name| find(&known, name)).transpose();
        let start = entry.as_ref().ok().copied().flatten();
        let mut lowered = lower::program(&known, own, start, self.surroundings);

        if self.findings().errors().next().is_none() {
            self.check_handovers(&mut lowered);
        }
        let mut compiled = self.findings();
        // An action may seem to be missing because it does not parse.
        if compiled.errors().next().is_some() {
            return Ok(compiled);
        }
        entry?;
        let mut withheld = withhold::lift(&mut lowered);
        withheld.file = std::path::absolute(&self.file).unwrap_or_else(|_| self.file.clone());
        withheld.action = start.map(|action| action.path.clone());
        let stem = || self.file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        compiled.program = Some(Program {
            name: start.map_or_else(stem, |action| action.title.clone()),
            description: start.map(|it| it.syntax.description.clone()).unwrap_or_default(),
            language: Language::Fml,
            functions: lowered.functions,
            withheld,
            ..Program::default()
        });
        Ok(compiled)
    }

    fn findings(&self) -> Compiled {
        let diagnostics = self.units.iter().flat_map(|unit| unit.source.findings()).collect();
        Compiled { program: None, diagnostics }
    }

    /// A flow is a run of its own, which does not know what this one withholds.
    fn check_handovers(&self, lowered: &mut Lowered) {
        for Handover { tool, file, line } in withhold::handovers(lowered) {
            let is_flow = self.surroundings.tool(&tool).is_ok_and(|it| it.namespace == NAMESPACE);
            let unit = self.units.iter().find(|unit| is_flow && unit.source.file == file);
            if let Some(Unit { source, .. }) = unit {
                let message =
                    format!("the flow {tool} would record a key, or a value of envVars or headers");
                let fix = "Leave it out, and let that flow get it with key(\"NAME\").";
                source.error(Rule::Withheld, &source.line_span(line), message, fix);
            }
        }
    }
}

/// Fails if a run of the program would have nothing to do.
pub fn check_start(program: &Program) -> Result<()> {
    if program.language != Language::Fml || !program.entry().body.is_empty() {
        return Ok(());
    }
    let names = program.functions[1..].iter().map(|function| function.name.as_str());
    let actions = names.filter(|name| !name.ends_with(".new") && !name.ends_with(".create"));
    let fix = match actions.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "Write statements outside the model, or an action in it.".into(),
        all => format!("Name an action with --action: {all}."),
    };
    let message = format!("{} has no top-level statements", program.entry().file);
    Err(Error::new(Code::FlowInput, message).fix(fix))
}

/// By any end of `Model.Concept.action` that fits only one.
fn find<'k, 'u>(known: &'k Declarations<'u>, name: &str) -> Result<&'k lower::Behaviour<'u>> {
    let suffix = format!(".{name}");
    let mut found: Vec<_> = known.actions().filter(|it| it.path == name).collect();
    if found.is_empty() {
        found.extend(known.actions().filter(|it| format!(".{}", it.path).ends_with(&suffix)));
    }
    let error = |message, fix| Err(Error::new(Code::FlowInput, message).fix(fix));
    match found[..] {
        [only] if only.syntax.visibility != Visibility::Private => Ok(only),
        [only] => error(format!("{} is not public", only.title), "Mark it public.".to_owned()),
        [] => {
            let titles = known.actions().map(|action| action.title.as_str());
            let fix = suggest(name, titles, "The file has no actions: leave --action out.");
            error(format!("There is no action \"{name}\""), fix)
        }
        _ => {
            let paths: Vec<_> = found.iter().map(|action| action.path.as_str()).collect();
            error(
                format!("Several actions are named {name}"),
                format!("Name one: {}.", paths.join(", ")),
            )
        }
    }
}
