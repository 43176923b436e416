//! How each grading result reads on a terminal.

use std::io::{self, Write};

use flowmcp_app::commands::grading::Graded;
use flowmcp_tool::as_text;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::report::Report;
use crate::style::{caution, command, count, dim, mark, plain, strong};

/// A result, and the function that makes lines of it.
pub struct Shown(pub fn(&Value) -> Vec<String>, pub Graded);

impl Serialize for Shown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.1.serialize(serializer)
    }
}

impl Report for Shown {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self(lines, Graded { report, failure }) = self;
        lines(report).iter().try_for_each(|line| writeln!(out, "{line}"))?;
        failure.iter().try_for_each(|error| error.render(out))
    }

    fn succeeded(&self) -> bool {
        self.1.failure.is_none()
    }
}

fn text(value: &Value) -> String {
    plain(&as_text(value))
}

fn each(list: &Value, line: impl Fn(&Value) -> String) -> Vec<String> {
    list.as_array().into_iter().flatten().map(line).collect()
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn grade(report: &Value) -> Vec<String> {
    let line = |grade: &str| format!("Grade {} ({})", strong(grade), text(&report["rollupStatus"]));
    report["rollupGrade"].as_str().map(line).into_iter().chain(saving(report)).collect()
}

fn saving(report: &Value) -> Vec<String> {
    let unsaved = (report["saved"] == false).then(|| dim("Nothing was saved."));
    unsaved.into_iter().chain(report["rollupError"].as_str().map(caution)).collect()
}

fn gated(areas: &Value) -> Vec<String> {
    each(areas, |it| {
        caution(&format!("Held back: {} ({})", text(&it["area"]), text(&it["reason"])))
    })
}

/// What `deterministic` says of one schema, beyond whether it passed.
fn findings(schema: &Value) -> Vec<String> {
    let mut lines = each(&schema["hints"], |hint| format!("  {}", text(hint)));
    for (name, view) in fields(&schema["primitives"]).filter(|(_, view)| view["filtered"] == false)
    {
        lines.push(format!("  {name}: {} of {} passed", view["passed"], view["total"]));
        lines.extend(each(&view["errors"], |error| format!("    {}", text(error))));
    }
    lines
}

pub fn tested(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for schema in report["schemas"].as_array().into_iter().flatten() {
        lines.push(format!("{} {}", mark(schema["status"] == true), text(&schema["schema"])));
        lines.extend(findings(schema));
    }
    for (name, tool) in fields(&report["pretest"]["perTool"]) {
        let passes = mark(tool["working"].as_u64() >= tool["bar"].as_u64());
        lines.push(format!(
            "{passes} {}  {} of {} tests work",
            strong(name),
            tool["working"],
            tool["total"]
        ));
    }
    if report["pretest"]["fromCache"] == true {
        let fetched = text(&report["pretest"]["dataAt"]);
        lines.push(dim(&format!("From responses of {fetched}; --force fetches them again.")));
    }
    lines.extend(report["note"].as_str().map(dim));
    // The rollup is left out: before a grader has answered, its B says only that the file is valid.
    [lines, findings(report), saving(report)].concat()
}

pub fn reloaded(report: &Value) -> Vec<String> {
    each(&report["schemas"], |it| {
        let written = it["testsWritten"].as_u64().unwrap_or_default();
        let kept = format!("{} stored", count(written as usize, "response"));
        let outcome = if it["keyGated"] == true { "needs a key and --with-keys" } else { &kept };
        format!("{} {}  {outcome}", mark(it["ok"] == true), text(&it["schema"]))
    })
}

pub fn scored(report: &Value) -> Vec<String> {
    let mut lines = each(&report["blockedMembers"], |it| {
        format!("{} {}: {}", mark(false), text(&it["schemaId"]), text(&it["reason"]))
    });
    if let Some(entries) = report["gradingsWritten"].as_u64() {
        let by =
            report["model"].as_str().map(|it| format!(" by {}", plain(it))).unwrap_or_default();
        lines.push(format!("{} Accepted the scores{by}. New entries: {entries}.", mark(true)));
    }
    lines.extend(each(&report["missingAreas"], |area| {
        caution(&format!("Still open: {}", text(area)))
    }));
    [lines, gated(&report["gatedAreas"]), grade(report)].concat()
}

pub fn state(report: &Value) -> Vec<String> {
    let (mut lines, next) = (grade(report), &report["nextAction"]);
    lines.extend(
        fields(&report["summary"]).map(|(name, value)| format!("  {name}: {}", text(value))),
    );
    lines.extend(report["batonStatus"].as_str().map(|status| format!("Task: {}", plain(status))));
    let progress = &report["schemaProgress"];
    if progress["total"] != 0 {
        lines.push(format!("Schemas scored: {} of {}", progress["scored"], progress["total"]));
    }
    lines.extend(["note", "error"].iter().filter_map(|key| next[key].as_str().map(plain)));
    [lines, gated(&next["gated"])].concat()
}

pub fn defects(report: &Value) -> Vec<String> {
    let lines = each(&report["defects"], |it| {
        format!("{}  {}  {}", strong(&text(&it["schema"])), text(&it["code"]), text(&it["message"]))
    });
    let none = report["defectsNote"].as_str().unwrap_or("No defects.");
    if lines.is_empty() { vec![plain(none)] } else { lines }
}

pub fn doctor(report: &Value) -> Vec<String> {
    let tip = |it: &Value| {
        let of = it["schema"].as_str().map_or_else(|| text(&it["area"]), plain);
        format!("Tip for {of}: {}", each(&it["hints"], text).join("; "))
    };
    [
        defects(report),
        each(&report["conformance"]["sweepOnlySchemas"], |it| {
            format!("Tested, but not graded: {}", text(it))
        }),
        each(&report["about"]["issues"], |it| text(&it["message"])),
        each(&report["tips"], tip),
        vec![format!("Next: {}", command(&text(&report["nextLoop"]["nextAction"])))],
    ]
    .concat()
}

pub fn plan(report: &Value) -> Vec<String> {
    let line = |is_done, it: &Value, field: &str| {
        format!("{} {}  {}", mark(is_done), text(&it["schema"]), text(&it[field]))
    };
    let open = each(&report["worklist"], |it| line(false, it, "reason"));
    [open, each(&report["skip"], |it| line(true, it, "grade"))].concat()
}

pub fn finalized(report: &Value) -> Vec<String> {
    [plan(&report["recommendation"]), grade(report)].concat()
}

pub fn exported(report: &Value) -> Vec<String> {
    vec![format!("Wrote {}.", text(&report["indexExportPath"]))]
}

pub fn config(report: &Value) -> Vec<String> {
    let line = |(name, key): (&str, &str)| format!("{name}  {}", text(&report[key]));
    [("Island ", "resolvedDataRoot"), ("Exports", "resolvedExportRoot")].map(line).into()
}
