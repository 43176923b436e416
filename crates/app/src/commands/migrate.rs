//! `migrate`: version 2 and 3 schemas to version 4, in place.

use std::fs;
use std::path::{Path, PathBuf};

use flowmcp_schema::Migration;
use flowmcp_tool::{Code, Error, Result, files};
use rayon::prelude::*;
use serde::Serialize;

use crate::Home;
use crate::schema_files::SchemaFile;

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Migrated {
    pub total: usize,
    pub migrated: usize,
    pub skipped: usize,
    pub failed: usize,
    pub dry_run: bool,
    pub results: Vec<FileResult>,
    #[serde(flatten)]
    pub failure: Option<Error>,
}

#[derive(Serialize)]
pub struct FileResult {
    pub file: PathBuf,
    pub action: Action,
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Migrated,
    Skipped,
    Failed,
}

pub fn migrate(home: &Home, path: &Path, all: bool, dry_run: bool) -> Result<Migrated> {
    let if_absent = if all { Code::MigrateNoFolder } else { Code::MigrateNoPath };
    let files = SchemaFile::find(&home.expand(path), if_absent)?;
    let migrate = |file: SchemaFile| {
        let (action, reason) =
            migrate_file(&file, dry_run).unwrap_or_else(|error| (Action::Failed, error.message));
        FileResult { file: file.path, action, reason }
    };
    // Each write waits for the disk, so more threads than cores keep the cores busy.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads((4 * rayon::current_num_threads()).min(files.len().max(1)))
        .build();
    let pool = pool
        .map_err(|cause| Error::new(Code::Migration, format!("Cannot start threads: {cause}")))?;
    let results: Vec<_> =
        pool.install(|| files.into_par_iter().with_max_len(4).map(migrate).collect());

    let count = |action| results.iter().filter(|result| result.action == action).count();
    let failed = count(Action::Failed);
    let failure = (failed > 0).then(|| {
        Error::new(
            Code::Migration,
            format!("Left unchanged: {} that cannot be migrated", super::count(failed, "file")),
        )
        .fix("Correct each for its reason, and run the command again.")
    });
    Ok(Migrated {
        total: results.len(),
        migrated: count(Action::Migrated),
        skipped: count(Action::Skipped),
        failed,
        dry_run,
        results,
        failure,
    })
}

fn migrate_file(file: &SchemaFile, dry_run: bool) -> Result<(Action, String)> {
    let original = file.read()?;
    let (text, changes) = match flowmcp_schema::migrate(&file.name, &original)? {
        Migration::Skipped(why) => return Ok((Action::Skipped, why.to_owned())),
        Migration::Edited { text, changes } => (text, changes.join(", ")),
    };
    if dry_run {
        return Ok((Action::Migrated, format!("[dry-run] Would apply: {changes}")));
    }
    // Reading drops a byte order mark, which the file should keep.
    let on_disk =
        fs::read_to_string(&file.path).map_err(|cause| files::error("read", &file.path, &cause))?;
    let Some(mark @ ("" | BYTE_ORDER_MARK)) = on_disk.strip_suffix(&original) else {
        return Err(Error::new(Code::Migration, "it changed while it was being migrated"));
    };
    files::rewrite(&file.path, [mark, &text].concat().as_bytes())?;
    Ok((Action::Migrated, format!("Migrated to v4: {changes}")))
}
