//! `.artifacts/web-settings.json`, of which only the active project has an effect.

use std::mem::discriminant;
use std::time::SystemTime;

use flowmcp_tool::Result;
use serde_json::{Value as Json, json};

use super::Root;
use crate::json;

const CHOICES: [(&str, [&str; 3]); 2] = [
    ("defaultMode", ["preview-first", "read-only", "write-enabled"]),
    ("theme", ["system", "light", "dark"]),
];

impl Root {
    fn saved_settings(&self) -> Result<Json> {
        json::read(&self.path.join(".artifacts/web-settings.json")).map(Option::unwrap_or_default)
    }

    pub(super) fn active_id(&self) -> Result<Option<String>> {
        Ok(self.saved_settings()?["project"]["activeProjectId"].as_str().map(str::to_owned))
    }

    /// A field that is missing or invalid has its default.
    pub fn settings(&self) -> Result<Json> {
        let changed = self.path.metadata().and_then(|root| root.modified());
        let changed = jiff::Timestamp::try_from(changed.unwrap_or(SystemTime::UNIX_EPOCH));
        let mut settings = json!({
            "version": super::VERSION,
            "updatedAt": format!("{:.3}", changed.unwrap_or_default()),
            "project": {
                "activeProjectId": "default",
                "defaultConfigPath": ".artifacts/projects/default/config.json",
                "runsRoot": self.path.join(".artifacts/runs/default"),
                "defaultProvider": "codex",
                "defaultModel": "gpt-5.5",
                "defaultMode": "preview-first",
            },
            "retention": {"evidenceDays": 30, "artifactDays": 30},
            "ui": {"theme": "system", "keyboardShortcuts": true},
        });
        overlay("", &mut settings, &self.saved_settings()?);
        Ok(settings)
    }
}

fn overlay(name: &str, setting: &mut Json, saved: &Json) {
    if let Json::Object(fields) = setting {
        return fields.iter_mut().for_each(|(name, field)| overlay(name, field, &saved[name]));
    }
    let choices = CHOICES.iter().find(|(chosen, _)| *chosen == name);
    let is_valid = match (saved, choices) {
        (Json::String(text), Some((_, choices))) => choices.contains(&text.as_str()),
        (Json::String(text), None) => !text.trim().is_empty(),
        (Json::Number(days), _) => days.as_u64().is_some_and(|days| days > 0),
        _ => true,
    };
    if is_valid && discriminant(setting) == discriminant(saved) {
        *setting = saved.clone();
    }
}
