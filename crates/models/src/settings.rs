//! From the user's keys to the instances that may serve an agent.

use flowmcp_flow::ir::Agent;
use flowmcp_tool::{Code, Error, KeyStore, Result};
use serde_json::Value as Json;

use crate::instance::{Custom, Entry, Instance};
use crate::provider::SERVICES;

const INSTANCES: &str = "LLM_INSTANCES";
const OPENAI_URL: &str = "OPENAI_BASE_URL";
const ANTHROPIC_URL: &str = "ANTHROPIC_BASE_URL";
const AZURE_URL: &str = "AZURE_OPENAI_ENDPOINT";

/// The settings that decide where a key is sent.
pub const ADDRESS_SETTINGS: [&str; 4] = [INSTANCES, OPENAI_URL, ANTHROPIC_URL, AZURE_URL];

/// Never none. With `LLM_INSTANCES` set, no other provider is used: the list says where prompts may go.
pub fn instances_for(agent: &Agent, keys: &dyn KeyStore) -> Result<Vec<Instance>> {
    let entries = match keys.get(INSTANCES)? {
        Some(text) => Some(parse(&text)?).filter(|entries| !entries.is_empty()),
        None => None,
    };
    let entries = match entries {
        Some(entries) => chosen(entries, agent)?,
        None if agent.instances.is_empty() => vec![implied(&agent.model, keys)?],
        None => {
            let ids = agent.instances.join(", ");
            let message = format!("the agent asks for {ids}, but {INSTANCES} is not set");
            return Err(Error::new(Code::ModelSettings, message).fix(keys.how_to_set(&[INSTANCES])));
        }
    };
    let ready = |mut entry: Entry| {
        let id = entry.id.clone();
        let unusable = |why| invalid(format!("the instance {id} cannot be used: {why}"));
        if let Some(name) = entry.key.as_deref().and_then(reference) {
            let unset = || unusable(format!("{name} is not set")).fix(keys.how_to_set(&[name]));
            entry.key = Some(keys.get(name)?.ok_or_else(unset)?);
        }
        entry.ready_for(agent).map_err(unusable)
    };
    entries.into_iter().map(ready).collect()
}

/// The name in `${NAME}`.
fn reference(key: &str) -> Option<&str> {
    key.trim().strip_prefix("${")?.strip_suffix('}')
}

fn parse(text: &str) -> Result<Vec<Entry>> {
    let json: Json = flowmcp_tool::json::parse_strict(text).map_err(|cause| {
        invalid(format!("{INSTANCES} is not JSON: {cause}"))
            .fix("In a .env file, put it in single quotes: LLM_INSTANCES='[{\"id\": …}]'.")
    })?;
    // Serde's other messages quote the value, which may be a key.
    let entries: Vec<Entry> = serde_path_to_error::deserialize(json).map_err(|error| {
        let place = error.path().to_string();
        let place = format!("{INSTANCES}{}", place.trim_start_matches('.'));
        match error.inner().to_string() {
            cause if cause.starts_with("missing field") => invalid(format!("{place}: {cause}")),
            _ => invalid(format!("{place} has the wrong type")),
        }
    })?;
    let is_repeated = |at: &usize| entries[..*at].iter().any(|it| it.id == entries[*at].id);
    match (0..entries.len()).find(is_repeated) {
        Some(at) => Err(invalid(format!("{INSTANCES} has the id {} twice", entries[at].id))),
        None => Ok(entries),
    }
}

fn chosen(entries: Vec<Entry>, agent: &Agent) -> Result<Vec<Entry>> {
    let is_enabled = |entry: &Entry| entry.enabled != Some(false);
    let (chosen, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| {
        let is_named = agent.instances.is_empty() || agent.instances.contains(&entry.id);
        is_named && is_enabled(entry) && entry.serves(&agent.model)
    });
    if !chosen.is_empty() {
        return Ok(chosen);
    }
    let offer = |entry: &Entry| match is_enabled(entry) {
        true => format!("{} has {}", entry.id, entry.models.names().join(", ")),
        false => format!("{} is disabled", entry.id),
    };
    let offers: Vec<_> = others.iter().map(offer).collect();
    let among = match agent.instances.as_slice() {
        [] => String::new(),
        ids => format!(" among {}", ids.join(", ")),
    };
    let message = format!("no instance{among} serves the model {}", agent.model);
    let fix = format!("Change the agent or {INSTANCES}, in which {}.", offers.join("; "));
    Err(Error::new(Code::ModelSettings, message).fix(fix))
}

/// The provider that the model's name suggests if its key is set, or else an endpoint that the user named.
fn implied(model: &str, keys: &dyn KeyStore) -> Result<Entry> {
    let entry = |provider: &str, url: String, key| Entry {
        id: provider.to_owned(),
        provider: provider.to_owned(),
        url,
        key,
        ..Entry::default()
    };
    let service = SERVICES.iter().find(|it| it.models.iter().any(|start| model.starts_with(start)));
    let compatible = keys.get(OPENAI_URL)?;
    if let Some(service) = service.filter(|it| it.provider != "openai" || compatible.is_none()) {
        let moved = if service.provider == "anthropic" { keys.get(ANTHROPIC_URL)? } else { None };
        if let Some(key) = service.keys.iter().find_map(|name| keys.get(name).transpose()) {
            let url = moved.unwrap_or_else(|| service.url.to_owned());
            return Ok(entry(service.provider, url, Some(key?)));
        }
    }
    if let Some(url) = compatible {
        // As in OpenAI's own libraries, a base URL with a path already holds the version.
        let has_path = url.trim_end_matches('/').matches('/').count() > 2;
        let path = has_path.then(|| ("chat_completions".into(), "/chat/completions".into()));
        let custom = Some(Custom { endpoints: path.into_iter().collect(), ..Custom::default() });
        return Ok(Entry { custom, ..entry("custom", url, keys.get("OPENAI_API_KEY")?) });
    }
    if let Some(url) = keys.get(AZURE_URL)? {
        return Ok(entry("azure", url, Some("${AZURE_OPENAI_API_KEY}".to_owned())));
    }
    let (lack, setting) = match service {
        Some(service) => ("no key is set for", service.keys[0]),
        None => ("no provider is known for", OPENAI_URL),
    };
    let fix = format!("{} Or list your endpoints in {INSTANCES}.", keys.how_to_set(&[setting]));
    Err(Error::new(Code::ModelSettings, format!("{lack} the model {model}")).fix(fix))
}

fn invalid(message: String) -> Error {
    let shape = r#"[{"id": …, "provider": …, "url": …, "key": …, "models": "a,b"}]"#;
    Error::new(Code::ModelSettings, message)
        .fix(format!("Correct the setting. {INSTANCES} reads {shape}."))
}
