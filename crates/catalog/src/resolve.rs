//! From what a user typed to one tool.

use flowmcp_tool::{Code, Error, Result, nearest, shell_word};

use crate::names::wire_name;
use crate::{Index, ToolRef};

const BROKEN_FILES_SHOWN: usize = 3;

impl Index {
    /// An address is a name or `<namespace>/tool/<route>`, either with an optional `<source>:` in front,
    /// or else `<source>/<file>::<route>`. A resource's tool is also `<namespace>/resource/<route>`,
    /// and has a name in snake case too.
    pub fn find(&self, address: &str) -> Option<ToolRef<'_>> {
        if let Some((reference, route)) = address.split_once("::")
            && let Some(document) =
                self.documents().find(|document| document.reference() == reference)
        {
            return document.tools().find(|tool| tool.route() == route);
        }
        let prefixed = self.sources().find_map(|source| {
            Some((Some(source), address.strip_prefix(source)?.strip_prefix(':')?))
        });
        let (source, address) = prefixed.unwrap_or((None, address));
        let tools = || {
            self.tools()
                .filter(move |tool| source.is_none_or(|source| tool.document().source() == source))
        };
        if let Some((namespace, route)) = address.split_once("/tool/") {
            return tools().find(|tool| tool.route() == route && tool.namespace() == namespace);
        }
        let of_resources = || tools().filter(|tool| tool.resource().is_some());
        if let Some((namespace, route)) = address.split_once("/resource/") {
            return of_resources()
                .find(|tool| tool.route() == route && tool.namespace() == namespace);
        }
        let in_snake_case =
            || of_resources().find(|tool| wire_name(tool.route(), tool.namespace()) == address);
        let by_shared_name = || tools().find(|tool| tool.wire_name() == address);
        tools()
            .find(|tool| tool.name() == address)
            .or_else(|| source.and_then(|_| by_shared_name()))
            .or_else(in_snake_case)
    }

    /// Like `find`, with an error that offers the nearest name and names the files that might hold the tool.
    pub fn resolve(&self, address: &str) -> Result<ToolRef<'_>> {
        if let Some(tool) = self.find(address) {
            return Ok(tool);
        }
        let mut message = format!("Tool \"{address}\" not found.");
        let mut problems = self.problems()?;
        let words: Vec<_> =
            address.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2).collect();
        problems.sort_by_cached_key(|problem| {
            let place = problem.place().to_lowercase();
            std::cmp::Reverse(words.iter().filter(|word| place.contains(**word)).count())
        });
        for problem in problems.iter().take(BROKEN_FILES_SHOWN) {
            message += &format!(
                " {} did not load: {}.",
                problem.place(),
                problem.error.message.trim_end_matches('.')
            );
        }
        Err(Error::new(Code::ToolNotFound, message).fix(self.advice(address, &words)))
    }

    fn advice(&self, address: &str, words: &[&str]) -> String {
        let unknown_source = address.split_once(':').filter(|(source, _)| {
            !source.contains('/') && self.sources().all(|known| known != *source)
        });
        if let Some((source, _)) = unknown_source {
            return format!(
                "There is no source \"{source}\". The sources are: {}.",
                self.sources().collect::<Vec<_>>().join(", ")
            );
        }
        let as_name = address
            .split_once("/tool/")
            .map_or_else(|| address.to_owned(), |(namespace, route)| wire_name(route, namespace));
        let near = nearest(&as_name, self.tools().map(ToolRef::name))
            .map(|name| format!("Did you mean {name}? "));
        format!(
            "{}To look for it: flowmcp search {}",
            near.unwrap_or_default(),
            shell_word(&words.join(" "))
        )
    }
}
