//! Taking a version 2 or 3 schema to version 4, by editing only the text that must change.

use flowmcp_tool::{Code, Error, Result};
use serde_json::{Map, Value};

use crate::check::major;
use crate::model;
use crate::module::Module;
use crate::schema::without_main;
use crate::syntax::{Member, Span, Syntax, split};

const CURRENT: &str = "4.0.0";

pub enum Migration {
    /// Why there is nothing to do.
    Skipped(&'static str),
    Edited {
        text: String,
        changes: Vec<String>,
    },
}

/// The edited text has been loaded, and its `main` differs by the stated changes alone.
pub fn migrate(name: &str, text: &str) -> Result<Migration> {
    let load = |text: &str| Module::evaluate(name, text)?.export("main");
    // The edited text is loaded in full below, so a literal need not be run twice.
    let before = split(text).data.swap_remove("main").map_or_else(|| load(text), Ok);
    if let Some(error) = before.as_ref().err().filter(|error| error.code == Code::SandboxLimit) {
        return Err(error.clone());
    }
    let syntax = Syntax::parse(text)?;
    let exports = |name| syntax.outline.export(name).is_some();
    if syntax.error.is_none() && !exports("main") && !before.as_ref().is_ok_and(Value::is_object) {
        return if crate::main_of(name, text).is_ok() {
            Ok(Migration::Skipped("It declares an add-on, in a form that is current"))
        } else if exports("schema") {
            Err(refusal(without_main(true))
                .fix("Start from `flowmcp schema new`, and move its routes over."))
        } else {
            Ok(Migration::Skipped("It is not a schema"))
        };
    }
    let before = before.map_err(|error| error.within("it does not load"))?;
    if before["version"].as_str().is_some_and(|version| version.starts_with("flowmcp")) {
        return Ok(Migration::Skipped(
            "It is an agent, skill or prompt, which has its own version",
        ));
    }
    let tools_field = model::tools_field(&before);
    let Value::Object(expected) = before else { return Err(refusal("main is not an object")) };

    let mut plan = Plan { text, syntax: &syntax, expected, edits: Vec::new(), changes: Vec::new() };
    plan.routes(tools_field)?;
    plan.version()?;
    if let Some(skills) = plan.expected.get("skills").cloned() {
        let names =
            skills.as_object().into_iter().flat_map(Map::keys).map(|name| format!(" {name}"));
        plan.remove("skills")?;
        plan.changes
            .push(format!("remove main.skills{} (skill files stay)", names.collect::<String>()));
    }
    if plan.edits.is_empty() {
        return Ok(Migration::Skipped("It is at version 4 already"));
    }

    let edited = apply(text, plan.edits);
    let after = load(&edited).map_err(|error| match load(text) {
        Ok(_) => error.within("the result would not load"),
        Err(error) => error.within("it does not load"),
    })?;
    // A test may hold the current time, and so differ from one load to the next.
    if without_tests(after) != without_tests(plan.expected.into()) {
        return Err(refusal("editing it would change more than its version and layout"));
    }
    Ok(Migration::Edited { text: edited, changes: plan.changes })
}

fn refusal(why: impl Into<String>) -> Error {
    Error::new(Code::Migration, why).fix("Change the file by hand.")
}

fn without_tests(mut main: Value) -> Value {
    let tools = main.get_mut("tools").and_then(Value::as_object_mut);
    for tool in tools.into_iter().flat_map(Map::values_mut).filter_map(Value::as_object_mut) {
        tool.remove("tests");
    }
    main
}

struct Plan<'a> {
    text: &'a str,
    syntax: &'a Syntax,
    /// What `main` must be after the edits.
    expected: Map<String, Value>,
    edits: Vec<(Span, String)>,
    changes: Vec<String>,
}

impl<'a> Plan<'a> {
    fn field(&self, name: &str) -> Result<&'a Member> {
        let outline = &self.syntax.outline;
        let written = outline.export("main").and_then(|main| outline.member(main, name));
        written.ok_or_else(|| refusal(format!("main.{name} is computed, not written in main")))
    }

    fn version(&mut self) -> Result<()> {
        let version = self.expected.get("version").and_then(Value::as_str).unwrap_or_default();
        match major(version) {
            Some(4) => return Ok(()),
            Some(2 | 3) => self.changes.push(format!("version {version} -> {CURRENT}")),
            _ => return Err(refusal(format!("its version \"{version}\" is not 2.x.y or 3.x.y"))),
        }
        let Member { key, value, .. } = self.field("version")?;
        let quote =
            self.text[value.clone()].chars().next().filter(|c| "\"`".contains(*c)).unwrap_or('\'');
        let label = if key == value { "version: " } else { "" };
        self.edits.push((value.clone(), format!("{label}{quote}{CURRENT}{quote}")));
        self.expected.insert("version".to_owned(), CURRENT.into());
        Ok(())
    }

    /// `in_use` is the one of `routes` and `tools` that the loader reads.
    fn routes(&mut self, in_use: &str) -> Result<()> {
        let Some(routes) = self.expected.get("routes").cloned() else { return Ok(()) };
        if in_use == "tools" && self.expected.contains_key("tools") {
            if routes.as_object().is_some_and(|routes| !routes.is_empty()) {
                return Err(refusal("it has both routes and tools"));
            }
            self.changes.push("remove the empty main.routes".to_owned());
            return self.remove("routes");
        }
        if self.expected.contains_key("tools") {
            self.remove("tools")?;
        }
        let Member { key, value, .. } = self.field("routes")?;
        let renamed =
            |span: &Span| (span.clone(), self.text[span.clone()].replace("routes", "tools"));
        self.edits.push(if key == value {
            (key.clone(), "tools: routes".to_owned())
        } else {
            renamed(key)
        });
        // Handlers may read the routes back.
        let reads = self.syntax.uses.properties.iter();
        let reads = reads.filter(|(object, read)| object == "main" && read.name == "routes");
        self.edits.extend(reads.map(|(_, read)| renamed(&read.span)));
        self.expected.remove("routes");
        self.expected.insert("tools".to_owned(), routes);
        self.changes.push("routes -> tools".to_owned());
        Ok(())
    }

    /// Removes a field with its comma, and its line if nothing else is on it. Comments stay.
    fn remove(&mut self, name: &str) -> Result<()> {
        let (text, member) = (self.text, self.field(name)?);
        let (start, mut end) = (member.key.start, member.value.end);
        let comment_at = |at| self.syntax.comments.iter().find(|comment| comment.start == at);
        let mut next = end;
        loop {
            next = text.len() - text[next..].trim_start().len();
            let Some(comment) = comment_at(next) else { break };
            next = comment.end;
        }
        if text[next..].starts_with(',') {
            end = next + 1;
        }

        let before = text[..start].trim_end_matches([' ', '\t']);
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let line_break = format!("{newline}{}", &text[before.len()..start]);
        let comments =
            self.syntax.comments.iter().filter(|comment| (start..end).contains(&comment.start));
        let mut kept: String =
            comments.flat_map(|comment| [&text[comment.clone()], &line_break]).collect();
        let after = text[end..].trim_start_matches([' ', '\t']);
        let span = match after.strip_prefix(newline) {
            Some(rest) if kept.is_empty() && before.ends_with('\n') => {
                before.len()..text.len() - rest.len()
            }
            Some(_) => {
                kept.truncate(kept.trim_end().len());
                start..text.len() - after.len()
            }
            None => start..text.len() - after.len(),
        };
        self.edits.push((span, kept));
        self.expected.remove(name);
        Ok(())
    }
}

fn apply(text: &str, mut edits: Vec<(Span, String)>) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut edited, mut copied) = (String::new(), 0);
    for (span, replacement) in edits {
        // An edit inside a removed field goes with it.
        if span.start >= copied {
            edited.extend([&text[copied..span.start], &replacement]);
            copied = span.end;
        }
    }
    edited + &text[copied..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_layout_migrates_once_and_keeps_its_comments(
            fields in Just(vec!["version~:~'2.1.0'", "'routes'~:~{~a: {}~}", "skills~:~{~s: '}'~}", "tools: {}"]).prop_shuffle(),
            gaps in prop::collection::vec(prop::sample::select(vec!["", " ", "\n  ", "/* é, */", " // é,\n"]), 24),
        ) {
            let template = format!("export const main = {{~{}~}}", fields.join("~,~"));
            let text: String = template.split('~').zip(&gaps).flat_map(|(code, gap)| [code, gap]).collect();
            let Ok(Migration::Edited { text: edited, .. }) = migrate("a.mjs", &text) else { panic!("{text}") };
            prop_assert_eq!(edited.matches('é').count(), text.matches('é').count());
            prop_assert!(matches!(migrate("a.mjs", &edited), Ok(Migration::Skipped(_))));
        }
    }
}
