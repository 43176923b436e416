//! Giving a run the values that its journal does not hold.

use std::sync::Arc;

use flowmcp_flow::ir::{Program, SecretSource, Withheld};
use flowmcp_fml::Script;
use flowmcp_runs::Run;
use flowmcp_tool::{Code, Error, Result, Secrets};

use crate::App;

/// Fills in the keys that the program names.
pub fn with_keys(app: &App, mut program: Program) -> Result<Program> {
    let keys = Secrets::gather(&program.withheld.key_names(), &app.keys)?;
    for secret in &mut program.withheld.secrets {
        if let SecretSource::Key(name) = &secret.source {
            secret.value = keys.get(name).map(Into::into);
        }
    }
    Ok(program)
}

/// For a run that is taken up again: literals come from its file, and inputs from keys of their names.
pub fn restore(app: &App, run: &mut Run) -> Result<()> {
    if run.is_new || run.program.withheld.is_empty() {
        return Ok(());
    }
    let id = &run.summary.run_id;
    let needs = |what: &str, error: Error| {
        error.within(format!("Run {id} needs {what} that it did not record"))
    };
    let mut program = with_keys(app, Program::clone(&run.program))?;
    read_literals(app, &mut program.withheld).map_err(|error| needs("settings", error))?;

    let mut names = program.withheld.inputs.clone();
    names.retain(|name| run.input.contains_key(name));
    let inputs = Secrets::gather(&names, &app.keys).map_err(|error| needs("inputs", error))?;
    run.input.extend(inputs.iter().map(|(name, value)| (name.to_owned(), value.into())));
    run.program = Arc::new(program);
    Ok(())
}

/// The values may have changed, as when a key is replaced, and so may the rest of the file.
fn read_literals(app: &App, withheld: &mut Withheld) -> Result<()> {
    let is_literal = |source: &SecretSource| !matches!(source, SecretSource::Key(_));
    let mut pinned: Vec<_> =
        withheld.secrets.iter_mut().filter(|it| is_literal(&it.source)).collect();
    if pinned.is_empty() {
        return Ok(());
    }
    let script = Script::read(&withheld.file, app)?;
    let mut current = script.compile(withheld.action.as_deref())?.into_program()?.withheld.secrets;
    current.retain(|secret| is_literal(&secret.source));
    if !pinned.iter().map(|it| &it.source).eq(current.iter().map(|it| &it.source)) {
        let message =
            format!("{} no longer sets the same envVars and headers", withheld.file.display());
        return Err(Error::new(Code::RunState, message)
            .fix("Undo that edit, or cancel the run and start a new one."));
    }
    pinned.iter_mut().zip(current).for_each(|(pinned, current)| pinned.value = current.value);
    Ok(())
}
