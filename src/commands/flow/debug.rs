use std::io::{self, Write};
use std::process::ExitCode;

use flowmcp_app::commands::flow::check::{Outline, Stages, debug};
use flowmcp_tool::Result;

use super::check::Targeted;
use crate::report::{Output, Report};
use crate::style::{count, dim, plain, strong};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowmcp flow debug trip.rocketflow
  flowmcp flow debug trip.rocketflow --json")]
pub struct Args {
    #[command(flatten)]
    flow: Targeted,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let app = crate::commands::app()?;
        Ok(output.show(debug(&app, &self.flow.flow.file, &self.flow.options())?))
    }
}

impl Report for Stages {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.graphs.iter().try_for_each(|outline| graph(out, outline))?;
        writeln!(out, "{}", strong("Check"))?;
        self.checked.render(out)?;
        if let Some(program) = &self.program {
            write!(out, "\n{}\n{}", strong("Program"), plain(&program.to_string()))?;
        }
        super::java::stage(out, &self.java)
    }

    fn succeeded(&self) -> bool {
        self.checked.succeeded()
    }
}

fn graph(out: &mut dyn Write, Outline { file, nodes, edges }: &Outline) -> io::Result<()> {
    let size = format!("{}, {}", count(nodes.len(), "node"), count(*edges, "edge"));
    writeln!(out, "{} {}", strong(&format!("Graph {file}")), dim(&size))?;
    let width = nodes.iter().map(|node| node.id.chars().count()).max().unwrap_or(0).min(30);
    for node in nodes {
        let handles = node.handles.iter().map(|(id, handle)| match &handle.of {
            Some(of) => format!("{id}: {of}"),
            None => id.clone(),
        });
        let (id, of, handles) =
            (plain(&node.id), node.of.unwrap_or("?"), handles.collect::<Vec<_>>());
        writeln!(out, "{:>5}  {id:width$}  {of}  {}", node.line, dim(&handles.join(", ")))?;
    }
    writeln!(out)
}
