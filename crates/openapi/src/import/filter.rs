//! Which operations the user wants.

use flowmcp_tool::{Result, nearest};
use globset::{Glob, GlobSet};

use super::{Entry, wrong_option};

/// An operation is kept if it fits one value of each list that has any.
#[derive(Default)]
pub struct Filter {
    pub tags: Vec<String>,
    /// Each fits a path and all below it; `*` stands for any text.
    pub paths: Vec<String>,
    pub methods: Vec<String>,
}

impl Filter {
    /// With `strict`, a value that fits nothing is taken for a mistake.
    pub(super) fn apply(&self, entries: &mut Vec<Entry>, strict: bool) -> Result<()> {
        let globs = self.paths.iter().map(|path| glob(path)).collect::<Result<Vec<_>>>()?;
        let has_tag = |entry: &Entry, at: usize| {
            entry.tags().any(|it| it.eq_ignore_ascii_case(&self.tags[at]))
        };
        let has_path = |entry: &Entry, at: usize| globs[at].is_match(entry.path);
        let has_method =
            |entry: &Entry, at: usize| entry.method.eq_ignore_ascii_case(&self.methods[at]);
        type Test<'a> = &'a dyn Fn(&Entry, usize) -> bool;
        let tests: [(_, _, Test); 3] = [
            ("tag", &self.tags, &has_tag),
            ("path", &self.paths, &has_path),
            ("method", &self.methods, &has_method),
        ];
        for (kind, values, fits) in tests {
            let unused = (0..values.len()).find(|at| !entries.iter().any(|entry| fits(entry, *at)));
            if let Some(value) = unused.filter(|_| strict).map(|at| &values[at]) {
                let known =
                    entries.iter().flat_map(|entry| entry.tags().chain([entry.path, entry.method]));
                let mut error = wrong_option(format!("No operation has the {kind} \"{value}\""));
                error.fix = nearest(value, known).map(|near| format!("Did you mean {near}?"));
                return Err(error);
            }
        }
        for (_, values, fits) in tests.iter().filter(|(_, values, _)| !values.is_empty()) {
            entries.retain(|entry| (0..values.len()).any(|at| fits(entry, at)));
        }
        Ok(())
    }
}

fn glob(path: &str) -> Result<GlobSet> {
    let slash = if path.starts_with(['/', '*']) { "" } else { "/" };
    let pieces: Vec<_> = path.trim_end_matches('/').split('*').map(globset::escape).collect();
    let pattern = format!("{slash}{}", pieces.join("*"));
    let globs = [Glob::new(&pattern), Glob::new(&format!("{pattern}/*"))];
    globs
        .into_iter()
        .collect::<Result<Vec<_>, _>>()
        .and_then(GlobSet::new)
        .map_err(|cause| wrong_option(format!("--path {path} is invalid: {cause}")))
}
