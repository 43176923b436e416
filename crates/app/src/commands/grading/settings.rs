//! Where the island is and whether keys are used, and `grading config`.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flowmcp_grading::{Commands, Island};
use flowmcp_tool::{Result, shell_word};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Graded, Grading, Options};
use crate::config::{Config, read_json};
use crate::{App, Home};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    grading_data_dir: Option<PathBuf>,
    grading_export_dir: Option<PathBuf>,
    grading: Value,
}

impl Settings {
    fn read(home: &Home) -> Result<Self> {
        read_json(&Config::path(home))
    }

    fn island(&self, home: &Home, options: &Options) -> Island {
        let is_set = |path: &PathBuf| !path.as_os_str().is_empty();
        let in_global = Home { cwd: home.global(), ..home.clone() };
        let choose = |flag: &Option<PathBuf>, variable: &str, setting: &Option<PathBuf>| {
            let given = flag.clone().or(env::var_os(variable).map(PathBuf::from).filter(is_set));
            let stored = || setting.clone().filter(is_set).map(|path| in_global.expand(path));
            given.map(|path| home.expand(path)).or_else(stored)
        };
        let root = choose(&options.grading_data, "FLOWMCP_GRADING_DATA", &self.grading_data_dir)
            .unwrap_or_else(|| home.global().join("grading"));
        let exports =
            choose(&options.export_dir, "FLOWMCP_GRADING_EXPORT", &self.grading_export_dir);
        Island { export_root: exports.unwrap_or_else(|| root.join("_exports")), root }
    }
}

impl Grading {
    pub fn new(app: Arc<App>, options: Options) -> Result<Self> {
        let settings = Settings::read(&app.home)?;
        let variable = env::var("FLOWMCP_GRADING_USE_KEYS").unwrap_or_default().to_lowercase();
        let use_keys = options.with_keys
            || ["1", "true", "yes", "on"].contains(&variable.as_str())
            || settings.grading["useKeys"] == true;
        Ok(Self { island: settings.island(&app.home, &options), app, options, use_keys })
    }

    /// The flags of this command that later ones must repeat.
    pub(super) fn commands(&self) -> Commands {
        let flag = |name: &str, path: &Option<PathBuf>| {
            let word = |path: &Path| shell_word(&self.app.home.expand(path).to_string_lossy());
            path.as_deref().map(|path| format!(" --{name} {}", word(path))).unwrap_or_default()
        };
        let Options { grading_data, export_dir, member_source, with_keys, with_writes, .. } =
            &self.options;
        Commands {
            island: flag("grading-data", grading_data) + &flag("export-dir", export_dir),
            emit: flag("member-source", member_source)
                + if *with_keys { " --with-keys" } else { "" }
                + if *with_writes { " --with-writes" } else { "" },
        }
    }
}

pub fn config(home: &Home, data_dir: Option<&str>, export_dir: Option<&str>) -> Result<Graded> {
    let changes = [("gradingDataDir", data_dir), ("gradingExportDir", export_dir)];
    let changes =
        changes.into_iter().filter_map(|(key, path)| Some((key.to_owned(), path?.into())));
    let is_update = data_dir.or(export_dir).is_some();
    if is_update {
        Config::edit(home, |_, settings| {
            settings.extend(changes);
            Ok(())
        })?;
    }
    let settings = Settings::read(home)?;
    let island = settings.island(home, &Options::default());
    Ok(Graded::from(json!({
        "configPath": Config::path(home),
        "updated": is_update,
        "gradingDataDir": settings.grading_data_dir,
        "resolvedDataRoot": island.root,
        "gradingExportDir": settings.grading_export_dir,
        "resolvedExportRoot": island.export_root,
    })))
}
