//! The commands that a config names, and which of them a check may be.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::redact::{MASK, is_secret_name, mask_words};

const CHECK_SECONDS: u32 = 600;
const SHELLS: &str = "sh bash zsh fish dash ksh csh tcsh pwsh powershell cmd sudo su doas env";
const GIT_WRITES: &str = "add am apply branch checkout cherry-pick clean commit merge mv pull push \
    rebase reset restore revert rm stash switch tag";
/// git's own options whose value is the next word.
const GIT_OPTIONS: &str = "-C -c --git-dir --work-tree --namespace --config-env";

/// A command that is ready to start.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    pub name: String,
    pub command: String,
    pub args: Vec<String>,
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
    /// The user's keys that it gets as variables.
    pub keys: Vec<String>,
    pub timeout_seconds: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub name: String,
    command: String,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    cwd: Folder,
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(default)]
    keys: Vec<String>,
    timeout_seconds: Option<NonZeroU32>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Folder {
    #[default]
    Workspace,
    Orchestrator,
}

impl Launch {
    /// A copy that can be recorded, and the secrets that it lacks.
    pub fn masked(&self) -> (Self, Vec<String>) {
        let mut secrets = Vec::new();
        let mut masked = Self { args: mask_words(&self.args, &mut secrets), ..self.clone() };
        for (name, value) in &mut masked.env {
            if is_secret_name(name) {
                secrets.push(std::mem::replace(value, MASK.to_owned()));
            } else {
                *value = mask_words(std::slice::from_ref(value), &mut secrets).concat();
            }
        }
        (masked, secrets)
    }

    pub fn is_masked(&self) -> bool {
        self.args.iter().chain(self.env.values()).any(|word| word.contains(MASK))
    }
}

/// A bare name is left for `PATH`, and any other starts at `folder`.
pub fn locate(command: &str, folder: &Path) -> String {
    match Path::new(command).components().count() {
        1 => command.to_owned(),
        _ => PathBuf::from_iter(folder.join(command).components()).display().to_string(),
    }
}

impl Check {
    pub fn launch(&self, root: &Path, workspace: &Path) -> Launch {
        let cwd = match self.cwd {
            Folder::Workspace => workspace,
            Folder::Orchestrator => root,
        };
        Launch {
            name: self.name.clone(),
            command: locate(&self.command, cwd),
            args: self.args.clone(),
            cwd: cwd.to_owned(),
            env: self.env.clone(),
            keys: self.keys.clone(),
            timeout_seconds: self.timeout_seconds.map_or(CHECK_SECONDS, NonZeroU32::get),
        }
    }

    /// Why this is no check, as the end of a sentence.
    pub fn problem(&self) -> Option<String> {
        let program = self.command.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        let program = program.trim_end_matches(".exe");
        let has_flag = |letters: &[char], long: &[&str]| {
            self.args.iter().any(|word| match word.strip_prefix("--") {
                Some(name) => long.contains(&name),
                None => word.starts_with('-') && word.contains(letters),
            })
        };
        Some(match program {
            _ if self.name.trim().is_empty() => "has a blank name".to_owned(),
            "" => "has no command".to_owned(),
            _ if self.command.contains(char::is_whitespace) => {
                "has a space in its command; put each argument in args".to_owned()
            }
            _ if is_among(program, SHELLS) => {
                format!("runs {program}; checks run without a shell, so name a program or script")
            }
            "rm" if has_flag(&['r', 'R', 'f'], &["recursive", "force"]) => {
                "runs a recursive or forced rm".to_owned()
            }
            "chmod" | "chown" if has_flag(&['R'], &["recursive"]) => {
                format!("runs a recursive {program}")
            }
            "git" => {
                let verb = self.git_verb().filter(|verb| is_among(verb, GIT_WRITES))?;
                format!("runs git {verb}, which changes the repository")
            }
            _ => return None,
        })
    }

    fn git_verb(&self) -> Option<String> {
        let mut words = self.args.iter();
        loop {
            match words.next()? {
                word if is_among(word, GIT_OPTIONS) => drop(words.next()),
                word if word.starts_with('-') => {}
                word => return Some(word.to_lowercase()),
            }
        }
    }
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn is_refused(line: &str) -> bool {
        let words: Vec<_> = line.split(' ').collect();
        let check = json!({"name": "x", "command": words[0], "args": words[1..]});
        serde_json::from_value::<Check>(check).unwrap().problem().is_some()
    }

    #[test]
    fn shells_and_destructive_commands_are_no_checks() {
        let refused =
            "/bin/BASH -c x|cmd.exe|env x|rm -vrf a|rm --force a|chmod -R 7 a|git -C . push";
        refused.split('|').for_each(|line| assert!(is_refused(line), "{line}"));
        let allowed = "npm run build|rm a|chmod -r a|git log --grep add|git diff --check|./sh-lint";
        allowed.split('|').for_each(|line| assert!(!is_refused(line), "{line}"));
    }
}
