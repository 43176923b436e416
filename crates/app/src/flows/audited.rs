//! Wiring for audited runs.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use flowmcp_audit::{FILE_ENDING, Host};
use flowmcp_flow::Compiled;
use flowmcp_flow::ir::Program;
use flowmcp_runs::{Drive, Run, Standing};
use flowmcp_tool::{Arguments, KeyStore, Result};

use super::CompileOptions;
use crate::App;

pub(crate) struct Wiring(pub Arc<App>);

pub(crate) fn is_stage_list(file: &Path) -> bool {
    file.to_string_lossy().to_lowercase().ends_with(FILE_ENDING)
}

pub(crate) fn compile(app: &App, file: &Path, overrides: &Arguments) -> Result<Compiled> {
    flowmcp_audit::compile(file, &app.home.cwd, overrides, &|flow| executor(app, flow))
}

fn executor(app: &App, file: &Path) -> Result<Program> {
    super::compile::compile_in(app, file, &CompileOptions::default())?.into_program()
}

#[async_trait]
impl Host for Wiring {
    fn keys(&self) -> &dyn KeyStore {
        &self.0.keys
    }

    fn compile(&self, file: &Path) -> Result<Program> {
        executor(&self.0, file)
    }

    async fn drive(&self, run: Run, drive: Drive) -> Result<Standing> {
        super::drive(&self.0, run, drive).await
    }
}
