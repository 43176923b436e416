use std::io::{self, Write};
use std::process::ExitCode;

use flowmcp_app::commands::describe::{Description, describe};
use flowmcp_tool::{Result, as_text};
use serde_json::Value;

use crate::report::{Output, Report};
use crate::style::{command, dim, plain, strong, tool_name};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp describe convert_units_local
  flowmcp describe local/tool/convertUnits")]
pub struct Args {
    /// The tool's name or ID
    tool: String,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        Ok(output.show(describe(&super::app()?, &self.tool)?))
    }
}

impl Report for Description {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let effect = match self.annotations {
            hints if hints.read_only_hint => "read-only",
            hints if hints.destructive_hint => "may change or delete data",
            _ => "changes data",
        };
        writeln!(out, "{}", tool_name(&self.name, self.disabled.as_ref()))?;
        writeln!(out, "{}", dim(&format!("{} in {}, {effect}", self.spec_id, self.schema)))?;
        writeln!(out, "\n{}", plain(&self.description))?;

        let required = self.input_schema["required"].as_array();
        let properties = self.input_schema["properties"].as_object().filter(|it| !it.is_empty());
        properties.iter().try_for_each(|_| writeln!(out))?;
        for (name, schema) in properties.into_iter().flatten() {
            let is_required = required.is_some_and(|names| names.iter().any(|other| other == name));
            writeln!(out, "  {} {}", strong(name), dim(&rules(schema, is_required)))?;
            schema["description"]
                .as_str()
                .iter()
                .try_for_each(|text| writeln!(out, "      {}", plain(text)))?;
        }
        for key in &self.keys {
            writeln!(
                out,
                "\nKey {} is {}.",
                strong(&key.name),
                if key.set { "set" } else { "not set" }
            )?;
        }
        self.fix.iter().try_for_each(|fix| writeln!(out, "{}", plain(fix)))?;
        writeln!(out, "\n{}", command(&self.example))
    }
}

fn rules(schema: &Value, is_required: bool) -> String {
    let mut types = Vec::new();
    gather_types(schema, &mut types);
    let start = [types.join(" or "), if is_required { "required" } else { "" }.to_owned()];
    let rules =
        schema.as_object().into_iter().flatten().filter_map(|(keyword, value)| {
            match keyword.as_str() {
                "type" | "title" | "description" | "items" | "anyOf" | "allOf" | "oneOf" => None,
                "properties" => {
                    Some(format!("with {}", as_text(&value.as_object()?.keys().cloned().collect())))
                }
                "required" => Some(format!("needs {}", as_text(value))),
                "enum" => Some(format!("one of {}", as_text(value).replace(',', " | "))),
                _ => Some(format!("{keyword} {}", as_text(value))),
            }
        });
    start.into_iter().filter(|it| !it.is_empty()).chain(rules).collect::<Vec<_>>().join(", ")
}

/// Of a schema and of its alternatives.
fn gather_types(schema: &Value, types: &mut Vec<String>) {
    let own = schema.get("type").or(schema.get("$ref")).map(as_text).unwrap_or_default();
    for name in own.split_terminator(',').filter_map(|it| it.rsplit('/').next()) {
        if types.iter().all(|known| known != name) {
            types.push(name.to_owned());
        }
    }
    let parts = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array());
    parts.flatten().for_each(|part| gather_types(part, types));
}
