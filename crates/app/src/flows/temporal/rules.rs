//! What a flow may do on the local engine, and not on Temporal.

use flowmcp_flow::ir::{Action, Function, Kind, Program, Trigger};
use flowmcp_flow::{Diagnostic, Severity};

const STAY_LOCAL: &str = "Run it with --engine local.";

pub fn refusals(program: &Program) -> Vec<Diagnostic> {
    let whole = || (program.entry(), 1);
    let first = |is_it: fn(&Action) -> bool| {
        program.functions.iter().find_map(|function| {
            let mut statements = function.statements();
            let found = statements
                .find(|it| matches!(&it.kind, Kind::Perform { action, .. } if is_it(action)));
            Some((function, found?.at.line))
        })
    };
    let connection = first(|action| matches!(action, Action::Mcp(_)));
    let has_withheld = connection.is_none() && !program.withheld.is_empty();
    let is_unschedulable = match &program.trigger {
        Some(Trigger::FixedRate(rate)) => rate % 1000 != 0,
        Some(Trigger::Cron(cron)) => flowmcp_flow::cron(cron).is_ok_and(|it| {
            it.pattern.days.has_modifiers() || it.pattern.days_of_week.has_modifiers()
        }),
        _ => false,
    };
    let rules = [
        (
            "TMP001",
            connection,
            "a connection to an MCP server lives in one process, and Temporal gives each step to any worker",
            "Call an added server's tools from a toolNode, or use --engine local.",
        ),
        (
            "TMP002",
            first(|action| matches!(action, Action::Stage { .. })),
            "an audited run works in one machine's git workspace, and Temporal gives each step to any worker",
            STAY_LOCAL,
        ),
        (
            "TMP003",
            has_withheld.then(whole),
            "a key that the flow itself reads would enter Temporal's history",
            STAY_LOCAL,
        ),
        (
            "TMP004",
            is_unschedulable.then(whole),
            "Temporal's schedules have whole seconds, and no L, W or #",
            "Change the routine's fixedRate or cron.",
        ),
    ];
    let diagnostic = |(rule, place, message, fix): (_, Option<(&Function, u32)>, &str, &str)| {
        let (function, line) = place?;
        Some(Diagnostic {
            rule,
            severity: Severity::Error,
            message: message.to_owned(),
            fix: fix.to_owned(),
            file: function.file.clone(),
            line,
            node: None,
            span: 0..0,
        })
    };
    rules.into_iter().filter_map(diagnostic).collect()
}
