//! How projects and their runs read on a terminal.

use std::io::{self, Write};

use flowmcp_app::commands::project::{
    Checked, Comparison, Created, Listed, Proved, Reported, Runs, Shown,
};
use flowmcp_tool::{as_text, shell_word};
use serde_json::Value;

use crate::report::Report;
use crate::style::{bad, command, count, dim, mark, plain, short_path, strong, summary, warnings};

fn bullets(out: &mut dyn Write, lines: &[String]) -> io::Result<()> {
    lines.iter().try_for_each(|line| writeln!(out, "  - {}", plain(line)))
}

fn fields(out: &mut dyn Write, object: &Value) -> io::Result<()> {
    let mut fields = object.as_object().into_iter().flatten();
    fields.try_for_each(|(name, value)| {
        writeln!(out, "  {} {}", dim(&format!("{name:<26}")), plain(&as_text(value)))
    })
}

impl Report for Created {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let (config, checks) = (short_path(&self.config_path), count(self.checks.len(), "check"));
        writeln!(out, "Created the project {}, with {checks}: {config}", strong(&self.project_id))?;
        if !self.writes_enabled {
            writeln!(out, "No stage may write until writeSafety.enabled is true there.")?;
        }
        let run = format!("flowmcp flow run {}", shell_word(&short_path(&self.stages_file)));
        writeln!(out, "Try a dry run, then a real one:\n  {}", command(&run))?;
        writeln!(out, "  {}", command(&format!("{run} goal='…' dryRun=false")))
    }
}

impl Report for Listed {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.projects.is_empty() {
            return writeln!(out, "No projects. Create one with: flowmcp project init WORKSPACE");
        }
        self.projects.iter().try_for_each(|project| {
            let about = project["error"].as_str().map(bad);
            let about = about.unwrap_or_else(|| plain(&as_text(&project["workspaceRoot"])));
            writeln!(out, "{}  {about}", strong(&as_text(&project["id"])))
        })
    }
}

impl Report for Shown {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", strong("Project"))?;
        fields(out, &self.project)?;
        writeln!(out, "{}", strong("Executors"))?;
        for provider in self.provider_inventory["providers"].as_array().into_iter().flatten() {
            let [id, kind, program, roles] =
                ["id", "type", "command", "usedByRoles"].map(|name| as_text(&provider[name]));
            writeln!(out, "  {}  {}", plain(&format!("{id:<26} {kind} {program}")), dim(&roles))?;
        }
        writeln!(out, "{}", strong("Rules"))?;
        fields(out, &self.policy)
    }
}

impl Report for Checked {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let may = if self.result.ok { "may" } else { "may not" };
        writeln!(out, "{} A stage {may} write in the workspace", mark(self.result.ok))?;
        bullets(out, &self.result.failures)?;
        warnings(out, &self.result.warnings)
    }

    fn succeeded(&self) -> bool {
        self.result.ok
    }
}

impl Report for Runs {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.runs.is_empty() {
            return writeln!(out, "No runs.");
        }
        self.runs.iter().try_for_each(|run| {
            let [id, status, mode, goal] =
                ["id", "status", "mode", "title"].map(|name| as_text(&run[name]));
            let mode = dim(&format!("{mode:<13}"));
            writeln!(out, "{}  {status:<9}  {mode}  {}", strong(&id), summary(&goal))
        })
    }
}

impl Report for Proved {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let report = &self.proof.report;
        writeln!(out, "{} {}", mark(self.proof.ready), report.summary)?;
        bullets(out, &report.blockers)?;
        writeln!(out, "{}", dim(self.proof.next_action))
    }

    fn succeeded(&self) -> bool {
        self.proof.ready
    }
}

impl Report for Reported {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.report.summary)?;
        bullets(out, &self.report.blockers)?;
        self.artifacts.iter().try_for_each(|file| writeln!(out, "Wrote {}", short_path(file)))
    }
}

impl Report for Comparison {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.summary)?;
        for (run, files) in [("A", &self.only_in_a), ("B", &self.only_in_b)] {
            if !files.is_empty() {
                writeln!(out, "Only {run} changed:")?;
                bullets(out, files)?;
            }
        }
        Ok(())
    }
}

/// A finished audited run's content. False if the value is anything else.
pub fn stages(out: &mut dyn Write, result: &Value) -> io::Result<bool> {
    let Some((stages, folder)) =
        result["stageResults"].as_array().zip(result["artefactsDir"].as_str())
    else {
        return Ok(false);
    };
    for stage in stages {
        let sign =
            if stage["status"] == "skipped" { dim("-") } else { mark(stage["status"] == "passed") };
        let [id, about] = ["stageId", "summary"].map(|name| as_text(&stage[name]));
        writeln!(out, "{sign} {}  {}", strong(&id), plain(&about))?;
    }
    if result["dryRun"] == true {
        writeln!(out, "This was a dry run. For a real one, add dryRun=false.")?;
    }
    writeln!(out, "{}", dim(&format!("Evidence: {}", short_path(folder.as_ref())))).map(|()| true)
}
