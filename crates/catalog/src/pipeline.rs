//! The one way in which a tool is called: resolve, add keys, validate, read the cache, execute, redact, write the cache.

use std::sync::OnceLock;
use std::time::Instant;

use flowmcp_tool::{
    Arguments, CacheMode, Call, CallContext, Code, Document, Error, KeyStore, Result, Secrets,
    Tool, ToolSpec, digest,
};
use serde_json::Value;

use crate::{CacheNote, Catalog, ToolRef, resource_name, wire_name};

pub struct Outcome {
    /// The tool's own name, or the address as given if it led to none.
    pub name: String,
    pub content: Result<Value>,
    pub cache: Option<CacheNote>,
    /// Says that the content was cut off, and how to get the rest.
    pub cut: Option<String>,
    /// Whether the content is an MCP `CallToolResult`; see `CallContext::whole_result`.
    pub is_whole_result: bool,
}

/// A tool, copied out of the index.
struct Target {
    name: String,
    source: usize,
    file: String,
    digest: String,
    shared: String,
    plan: String,
    spec: ToolSpec,
}

impl Target {
    fn read(tool: ToolRef) -> Result<Self> {
        let document = tool.document();
        Ok(Self {
            name: tool.name().to_owned(),
            source: document.source_position(),
            file: document.file().to_owned(),
            digest: document.digest()?.to_owned(),
            shared: document.shared()?.to_owned(),
            plan: tool.plan()?.to_owned(),
            spec: tool.spec()?,
        })
    }

    fn unavailable(&self, error: Error) -> Error {
        Error { message: format!("Tool \"{}\" is not available: {error}", self.name), ..error }
    }

    fn secrets(&self, keys: &dyn KeyStore) -> Result<Secrets> {
        if let Some(defect) = &self.spec.defect {
            return Err(self.unavailable(defect.clone().within(&self.file)));
        }
        Secrets::gather(self.spec.keys_to_use(keys), keys).map_err(|error| match error.code {
            Code::MissingKey => self.unavailable(error),
            _ => error,
        })
    }
}

pub fn missing_keys<'a>(
    names: impl IntoIterator<Item = &'a str>,
    keys: &dyn KeyStore,
) -> Result<Vec<&'a str>> {
    names
        .into_iter()
        .filter_map(|name| keys.get(name).map(|value| value.is_none().then_some(name)).transpose())
        .collect()
}

impl Catalog {
    pub async fn call(
        &self,
        address: &str,
        arguments: &Arguments,
        keys: &dyn KeyStore,
        context: &CallContext,
    ) -> Outcome {
        let target = match self.target(address, keys, context).await {
            Ok(target) => target,
            Err(error) => {
                return Outcome {
                    name: address.to_owned(),
                    content: Err(error),
                    cache: None,
                    cut: None,
                    is_whole_result: false,
                };
            }
        };
        self.call_target(target, arguments, keys, context).await
    }

    /// Calls a tool that the first source has just loaded from `file`. No index or cache is touched.
    pub async fn call_unlisted(
        &self,
        file: &str,
        document: &Document,
        tool: &Tool,
        arguments: &Arguments,
        keys: &dyn KeyStore,
        context: &CallContext,
    ) -> Outcome {
        let target = Target {
            name: resource_name(&tool.spec)
                .unwrap_or_else(|| wire_name(&tool.spec.route, &document.namespace)),
            source: 0,
            file: file.to_owned(),
            digest: document.digest.clone(),
            shared: document.shared.clone(),
            plan: tool.plan.clone(),
            spec: ToolSpec { cache_ttl: None, ..tool.spec.clone() },
        };
        self.call_target(target, arguments, keys, context).await
    }

    async fn call_target(
        &self,
        target: Target,
        arguments: &Arguments,
        keys: &dyn KeyStore,
        context: &CallContext,
    ) -> Outcome {
        let cut = OnceLock::new();
        let result = match target.secrets(keys) {
            Ok(secrets) => self
                .run(&target, arguments, &secrets, context, &cut)
                .await
                .map_err(|error| secrets.redact_error(error)),
            Err(error) => Err(error),
        };
        let (content, cache) =
            result.map_or_else(|error| (Err(error), None), |(content, cache)| (Ok(content), cache));
        // A flow gets the content alone.
        if let Some(cut) = cut.get().filter(|_| context.depth > 0) {
            tracing::warn!("{}: {cut}", target.name);
        }
        let is_whole_result = context.whole_result && target.spec.is_mcp && !context.dry_run;
        Outcome { name: target.name, content, cache, cut: cut.into_inner(), is_whole_result }
    }

    /// A source may have a tool that the index does not know of yet.
    async fn target(
        &self,
        address: &str,
        keys: &dyn KeyStore,
        context: &CallContext,
    ) -> Result<Target> {
        let unknown = match self.read_tool(address, Target::read) {
            Err(error) if error.code == Code::ToolNotFound && !context.dry_run => error,
            result => return result,
        };
        for source in &self.sources {
            let looking = tokio::time::timeout(context.timeout, source.look_for(address, keys));
            if looking.await.map_err(|_| timed_out(context))?? {
                return self.read_tool(address, Target::read);
            }
        }
        Err(unknown)
    }

    /// Stops the servers that calls have started.
    pub async fn close(&self) {
        for source in &self.sources {
            source.close().await;
        }
    }

    async fn run(
        &self,
        target: &Target,
        arguments: &Arguments,
        secrets: &Secrets,
        context: &CallContext,
        cut: &OnceLock<String>,
    ) -> Result<(Value, Option<CacheNote>)> {
        let Target { spec, .. } = target;
        let source = &self.sources[target.source];
        let arguments = source.check(spec, arguments).map_err(|error| {
            error.fix(format!("See the parameters with: flowmcp describe {}", target.name))
        })?;

        let ttl = spec.cache_ttl.filter(|_| context.cache != CacheMode::Bypass && !context.dry_run);
        let slot = ttl.map(|ttl| {
            let mut sorted = Value::from(arguments.clone());
            sorted.sort_all_objects();
            let (identity, sorted) = (source.identity(), sorted.to_string());
            let parts =
                [&identity, &target.file, &target.digest, &spec.route, &sorted].map(String::as_str);
            (
                self.responses.path(
                    spec,
                    &digest(parts.into_iter().chain(secrets.iter().map(|(_, key)| key))),
                ),
                ttl,
            )
        });
        if let Some((path, _)) = slot.as_ref().filter(|_| context.cache == CacheMode::Use)
            && let Some((content, was_cut, note)) = self.responses.get(path)
        {
            if let Some(hint) = was_cut {
                cut.get_or_init(|| hint);
            }
            return Ok((content, Some(note)));
        }

        let call = Call {
            document: &target.file,
            shared: &target.shared,
            plan: &target.plan,
            spec,
            arguments: &arguments,
            secrets,
            deadline: Instant::now() + context.timeout,
            context,
            cut,
        };
        let mut content = tokio::time::timeout(context.timeout, source.execute(call))
            .await
            .map_err(|_| timed_out(context))??;
        secrets.redact_value(&mut content);

        let note =
            slot.map(|(path, ttl)| self.responses.put(&path, &content, cut.get().cloned(), ttl));
        let is_add_ons = spec.resource.is_some() && spec.cache_ttl.is_some();
        let note = note.or(is_add_ons.then_some(CacheNote::UNUSED));
        Ok((content, note))
    }
}

fn timed_out(context: &CallContext) -> Error {
    let seconds = context.timeout.as_secs_f64();
    Error::new(Code::Timeout, format!("The call timed out after {seconds} s")).fix(
        "Allow more time with --timeout SECONDS. A request that was sent may still take effect.",
    )
}
