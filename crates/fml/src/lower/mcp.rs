//! `MCP::Action(…) in receiver`

use flowmcp_flow::ir::{Action, Expr, Mcp};
use flowmcp_flow::{Op, Value};
use flowmcp_tool::Code;

use super::body::{Body, Typed};
use super::declarations::report_repeats;
use super::types::{Record, Ty};
use crate::source::{Rule, suggest};
use crate::syntax::tree::{self, Name};

struct Signature {
    name: &'static str,
    /// `None` calls a tool of the catalog.
    action: Option<Mcp>,
    /// What follows `in`.
    receiver: Option<Record>,
    /// Exactly one of these must be given, unless there are none.
    one_of: &'static [&'static str],
    optional: &'static [&'static str],
    gives: Ty,
}

fn signatures() -> [Signature; 14] {
    use Record::{Notification, Prompt, Resource, Server, Stream, Subscription, Tool};
    let on_server = |name, action, one_of, optional, gives| Signature {
        name,
        action: Some(action),
        receiver: Some(Server),
        one_of,
        optional,
        gives,
    };
    let on_subscription = |name, action, optional, gives| Signature {
        receiver: Some(Subscription),
        ..on_server(name, action, &[], optional, gives)
    };
    let (one, list) = (Ty::Record, |record| Ty::list(Ty::Record(record)));
    let call: &[_] = &["arguments", "timeout"];
    [
        Signature {
            receiver: None,
            ..on_server(
                "ConnectMCPServer",
                Mcp::Connect,
                &["command", "url", "name"],
                &["args", "envVars", "headers"],
                one(Server),
            )
        },
        on_server("ListMCPTools", Mcp::ListTools, &[], &[], list(Tool)),
        on_server("SelectMCPTool", Mcp::SelectTool, &["toolName"], &[], one(Tool)),
        on_server("CallMCPTool", Mcp::CallTool, &["tool"], call, Ty::Text),
        on_server("StreamMCPTool", Mcp::StreamTool, &["tool"], call, one(Stream)),
        on_server("ListMCPResources", Mcp::ListResources, &[], &[], list(Resource)),
        on_server("ListMCPResourceTemplates", Mcp::ListResourceTemplates, &[], &[], list(Resource)),
        on_server("ReadMCPResource", Mcp::ReadResource, &["uri"], &[], Ty::Text),
        on_server("ListMCPPrompts", Mcp::ListPrompts, &[], &[], list(Prompt)),
        on_server("GetMCPPrompt", Mcp::GetPrompt, &["name"], &["arguments"], Ty::Text),
        on_server("SubscribeMCP", Mcp::Subscribe, &["uri", "to"], &[], one(Subscription)),
        on_subscription(
            "AwaitMCPNotification",
            Mcp::AwaitNotification,
            &["timeout"],
            one(Notification),
        ),
        on_subscription("UnsubscribeMCP", Mcp::Unsubscribe, &[], Ty::Void),
        Signature {
            name: "CallCatalogTool",
            action: None,
            receiver: None,
            one_of: &["toolName"],
            optional: &["arguments"],
            gives: Ty::Json,
        },
    ]
}

/// Arguments that mean something only beside another.
const COMPANIONS: [(&str, &str); 3] =
    [("args", "command"), ("envVars", "command"), ("headers", "url")];

impl Body<'_> {
    pub fn action(&mut self, written: &tree::Action) -> Typed {
        let tree::Action { alias, name, arguments, .. } = written;
        if alias.text != "MCP" && !self.aliases.contains(&alias.text) {
            let fix = format!("Write MCP::, or declare MCPModelSlot {};", alias.text);
            self.error(
                Rule::Name,
                &alias.span,
                format!("{} is not the MCP adapter", alias.text),
                fix,
            );
        }
        let all = signatures();
        let Some(signature) = all.iter().find(|signature| signature.name == name.text) else {
            let fix = suggest(&name.text, all.iter().map(|signature| signature.name), "");
            return self.error(
                Rule::Name,
                &name.span,
                format!("there is no action {}", name.text),
                fix,
            );
        };
        self.check_argument_names(signature, name, arguments);
        self.move_to(&name.span);

        let (mut names, mut values) =
            self.receiver(signature, written).into_iter().unzip::<_, _, Vec<_>, Vec<_>>();
        for (argument, value) in arguments {
            let value = self.after(&mut values, |body| body.argument(&argument.text, value));
            names.push(&argument.text);
            values.push(value);
        }
        let mut fields: Vec<_> =
            names.into_iter().zip(values.into_iter().map(|it| it.expr)).collect();
        let (action, input) = match signature.action {
            Some(action) => (Action::Mcp(action), Expr::object(fields)),
            None => {
                fields.retain(|(name, _)| *name == "arguments");
                (self.catalog_tool(arguments), fields.pop().map_or(Expr::object([]), |it| it.1))
            }
        };
        self.perform(signature.name, action, input, signature.gives.clone())
    }

    fn check_argument_names(
        &self,
        signature: &Signature,
        name: &Name,
        given: &[(Name, tree::Expr)],
    ) {
        let Signature { name: action, one_of, optional, .. } = signature;
        let names = || given.iter().map(|(name, _)| name);
        let has = |wanted: &str| names().any(|name| name.text == wanted);
        let known = || one_of.iter().chain(*optional).copied();
        report_repeats(self.source, names());
        for Name { text, span } in names() {
            let lacks = COMPANIONS.iter().find(|(companion, main)| companion == text && !has(main));
            if !known().any(|known| known == text) {
                let fix = suggest(text, known(), "It takes no arguments.");
                self.error(Rule::Argument, span, format!("{action} takes no {text}"), fix);
            } else if let Some((_, main)) = lacks {
                let fix = format!("Give {main}, or leave {text} out.");
                self.error(Rule::Argument, span, format!("{text} belongs with {main}"), fix);
            }
        }
        let chosen = one_of.iter().filter(|name| has(name)).count();
        let is_misspelt = names().any(|name| !known().any(|known| known == name.text));
        if !one_of.is_empty() && (chosen > 1 || chosen == 0 && !is_misspelt) {
            let which = if one_of.len() > 1 { "exactly one of " } else { "" };
            let message = format!("{action} needs {which}{}", one_of.join(", "));
            self.error(
                Rule::Argument,
                &name.span,
                message,
                format!("Write {action}({} = …).", one_of[0]),
            );
        }
    }

    fn receiver<'n>(
        &mut self,
        signature: &Signature,
        written: &tree::Action,
    ) -> Option<(&'n str, Typed)> {
        let Name { text: name, span } = &written.name;
        let Some(record) = signature.receiver else {
            let extra = written.receiver.as_ref()?;
            self.error(
                Rule::Argument,
                &extra.span,
                format!("{name} has no receiver"),
                "Remove `in` and what follows it.",
            );
            return None;
        };
        let (of, handle) =
            (Ty::Record(record), if record == Record::Server { "server" } else { "subscription" });
        let Some(receiver) = &written.receiver else {
            let fix = format!("Write {name}(…) in {handle}.");
            self.error(Rule::Argument, span, format!("{name} needs an {of} after `in`"), fix);
            return None;
        };
        Some((handle, Typed { expr: self.expression_as(receiver, &of), of }))
    }

    fn argument(&mut self, name: &str, written: &tree::Expr) -> Typed {
        let value = self.value(written);
        let wanted = match (name, &value.of) {
            ("arguments", _) => return self.tool_arguments(value, written),
            ("timeout", _) => Ty::Double,
            ("tool", Ty::Text) => Ty::Text,
            ("tool", _) => Ty::Record(Record::Tool),
            ("args" | "envVars" | "headers", Ty::List(_)) => Ty::list(Ty::Text),
            ("args", _) => return self.split(Op::Words, value, written),
            ("envVars" | "headers", _) => return self.split(Op::Settings, value, written),
            _ => Ty::Text,
        };
        self.convert(value, &wanted, &written.span)
    }

    fn split(&mut self, op: Op, value: Typed, written: &tree::Expr) -> Typed {
        let wanted = if value.of == Ty::Json { Ty::Json } else { Ty::Text };
        let value = self.convert(value, &wanted, &written.span);
        Ty::Json.value(self.apply(op, [value.expr]))
    }

    fn tool_arguments(&mut self, value: Typed, written: &tree::Expr) -> Typed {
        let spliced = |literal: &str| Op::Splice.apply("".into(), &[Value::from(literal)]);
        let read = written.literal_text().map(|it| Op::Arguments.apply(spliced(it)?, &[]));
        if let Some(Err(error)) = read {
            self.source.warn(Rule::Argument, &written.span, error, "Write one JSON object.");
        }
        let wanted =
            if matches!(value.of, Ty::Instance(..) | Ty::Json) { Ty::Json } else { Ty::Text };
        let value = self.convert(value, &wanted, &written.span);
        Ty::Json.value(self.apply(Op::Arguments, [value.expr]))
    }

    /// A tool that is unknown now is only a warning, since its server may not have been asked yet.
    fn catalog_tool(&self, arguments: &[(Name, tree::Expr)]) -> Action {
        let written = arguments.iter().find(|(name, _)| name.text == "toolName").map(|it| &it.1);
        let tool = written.and_then(tree::Expr::literal_text);
        match (written, tool.map(|tool| self.shared.surroundings.tool(tool))) {
            (Some(written), None) => {
                let fix = "Write the tool's name in quotes.";
                self.error(Rule::Argument, &written.span, "toolName must be a literal here", fix);
            }
            (Some(written), Some(Err(error))) if error.code != Code::ServerUnlisted => {
                let fix = error.fix.as_deref().unwrap_or("Look for it with: flowmcp search WORDS");
                self.source.warn(Rule::Tool, &written.span, &error.message, fix);
            }
            _ => {}
        }
        Action::Tool { tool: tool.unwrap_or_default().to_owned(), retries: 0 }
    }
}
