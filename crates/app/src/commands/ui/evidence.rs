//! An audited run's logs and diffs. They come from the journal, of which the run's folder is a copy.

use flowmcp_audit::run::FILE_WRITTEN;
use flowmcp_runs::Journal;
use flowmcp_tool::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
pub struct Evidence {
    files: Vec<File>,
}

#[derive(Serialize, Deserialize)]
struct File {
    path: String,
    text: String,
}

pub fn evidence(journal: &Journal, run_id: &str) -> Result<Evidence> {
    let mut files = IndexMap::new();
    journal.events(&journal.find(run_id)?, 0, |event| {
        if event.kind == FILE_WRITTEN {
            let file: File = event.read()?;
            files.insert(file.path.clone(), file);
        }
        Ok(())
    })?;
    Ok(Evidence { files: files.into_values().collect() })
}
