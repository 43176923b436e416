//! A schema or list file, evaluated in the sandbox.

use std::path::Path;
use std::sync::Arc;

use flowmcp_sandbox::{Sandbox, Script, Setup};
use flowmcp_tool::{Code, Error, Result};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::SharedLists;
use crate::schema::without_main;
use crate::{model, syntax};

pub struct Module {
    /// The exports that needed no running.
    data: IndexMap<String, Value>,
    /// The rest of the module, if there is any.
    code: Option<Sandbox>,
}

/// Which of a tool's hooks exist.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hooks {
    pub pre_request: bool,
    pub execute_request: bool,
    pub post_request: bool,
}

impl Hooks {
    /// Assumed where only running a library could tell.
    pub const ALL: Self = Self { pre_request: true, execute_request: true, post_request: true };

    pub fn any(self) -> bool {
        self != Self::default()
    }

    /// Whether a hook can change what is sent.
    pub fn shape_request(self) -> bool {
        self.pre_request || self.execute_request
    }
}

/// The first of these exports that a module has, as data; null if it has none.
pub fn export_of(name: &str, text: &str, wanted: &[&str]) -> Result<Value> {
    let mut module = Module::evaluate(name, text)?;
    let mut exports = wanted.iter().map(|export| module.export(export));
    exports.find(|export| !matches!(export, Ok(Value::Null))).unwrap_or(Ok(Value::Null))
}

/// A schema's `main`, in either form.
pub fn main_of(name: &str, text: &str) -> Result<Value> {
    let mut module = Module::evaluate(name, text)?;
    let exports = module.export_names()?;
    let why = without_main(exports.iter().any(|name| name == "schema"));
    module.main(&exports)?.ok_or_else(|| Error::new(Code::SchemaLoad, why))
}

/// Loads one library as a handler would, to learn whether it is installed and can run.
pub fn check_library(library_dir: &Path, name: &str) -> Result<()> {
    let (libraries, library_dir) = (vec![name.to_owned()], Some(library_dir.to_owned()));
    let mut sandbox =
        Sandbox::start(Setup { libraries, library_dir, ..setup("libraries", String::new()) })?;
    sandbox.inspect("library", name.into()).map(drop)
}

fn setup(name: &str, text: String) -> Setup {
    let file = name.to_owned();
    Setup {
        module: Script { name: name.to_owned(), text },
        driver: include_str!("inspect.js"),
        libraries: Vec::new(),
        library_dir: None,
        log: Arc::new(move |line| tracing::info!("{file}: {line}")),
    }
}

impl Module {
    pub fn evaluate(name: &str, text: &str) -> Result<Self> {
        let syntax::Split { data, code } = syntax::split(text);
        Ok(Self { data, code: code.map(|code| Sandbox::start(setup(name, code))).transpose()? })
    }

    fn ask(&mut self, method: &str, input: Value) -> Result<Value> {
        self.code.as_mut().map_or(Ok(Value::Null), |sandbox| sandbox.inspect(method, input))
    }

    pub fn export_names(&mut self) -> Result<Vec<String>> {
        let names: Option<_> = model::read("exports", self.ask("names", Value::Null)?)?;
        Ok(names.unwrap_or_else(|| self.data.keys().cloned().collect()))
    }

    /// Takes an export out as data; null if there is none. Each can be taken once.
    pub fn export(&mut self, name: &str) -> Result<Value> {
        // Asked even for plain data, since a module whose code fails has no exports.
        let computed = self.ask("read", name.into())?;
        Ok(self.data.get_mut(name).map_or(computed, Value::take))
    }

    /// Takes out `main`, or the `schema` that wraps one. `None` if there is neither.
    pub fn main(&mut self, exports: &[String]) -> Result<Option<Value>> {
        let has = |export: &str| exports.iter().any(|name| name == export);
        if has("main") {
            return self.export("main").map(Some);
        }
        let wrapper = has("schema").then(|| self.export("schema").ok()).flatten();
        Ok(wrapper.and_then(model::unwrap_schema))
    }

    /// Runs the `handlers` factory. `None` means that its answer depends on a library.
    pub fn hooks(
        &mut self,
        lists: &SharedLists,
        libraries: &[String],
    ) -> Result<Option<IndexMap<String, Hooks>>> {
        let hooks = self.ask("hooks", json!({ "sharedLists": lists, "libraries": libraries }));
        model::read("handlers", hooks.map_err(|error| error.within("handlers"))?)
    }
}
