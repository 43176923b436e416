//! Where an operation is sent.

use flowmcp_tool::{Result, as_text};
use url::Url;

use super::documents::{Node, Reason};
use super::{Options, wrong_option};
use crate::tool::placeholders;

/// The base URL that the first of the `servers` gives; one without any is the document's own host.
pub fn choose(servers: Node, document: &Url, options: &Options) -> Result<Url, Reason> {
    if let Some(url) = &options.base_url {
        return Ok(url.clone());
    }
    let mut urls = servers.items().map(|server| resolve(server, document, options));
    let first = urls.next().unwrap_or_else(|| absolute("/", document))?;
    let secure = first.as_str().replacen("http:", "https:", 1);
    Ok(urls.flatten().find(|other| other.as_str() == secure).unwrap_or(first))
}

fn resolve(server: Node, document: &Url, options: &Options) -> Result<Url, Reason> {
    let template = server.text("url").ok_or("its server has no URL; give --base-url")?;
    let mut url = template.to_owned();
    for name in placeholders(template) {
        let variable = server.get("variables").get(name);
        let choices: Vec<_> = variable.get("enum").items().map(|it| as_text(it.value)).collect();
        // Some defaults are placeholders themselves.
        let default = variable.value.get("default").map(as_text);
        let value = match options.variables.iter().rfind(|(given, _)| given == name) {
            Some((_, value)) if !choices.is_empty() && !choices.contains(value) => {
                return Err(format!(
                    "server variable {name} must be one of {}",
                    choices.join(", ")
                ));
            }
            Some((_, value)) => value.clone(),
            None => default.filter(|it| !it.contains(['{', '<'])).ok_or_else(|| {
                format!("server variable {name} has no default; give --server-var {name}=VALUE")
            })?,
        };
        url = url.replace(&format!("{{{name}}}"), &value);
    }
    absolute(&url, document)
}

fn absolute(server: &str, document: &Url) -> Result<Url, Reason> {
    let url = match server.strip_prefix("//") {
        Some(rest) if document.scheme() == "file" => Url::parse(&format!("https://{rest}")),
        _ => document.join(server),
    };
    match url {
        Ok(url) if url.scheme() == "file" => {
            Err("the document does not say which host serves it; give --base-url".to_owned())
        }
        Ok(mut url) => {
            // An empty reference inherits the document's query.
            url.set_query(url.clone().query().filter(|_| server.contains('?')));
            check(&url).map(|()| url).map_err(|why| format!("its server {why}; give --base-url"))
        }
        Err(cause) => Err(format!("its server \"{server}\" is no URL ({cause}); give --base-url")),
    }
}

/// What is stored must hold no key.
pub fn check(url: &Url) -> Result<(), &'static str> {
    match url.scheme() {
        "http" | "https" if !url.username().is_empty() || url.password().is_some() => {
            Err("must not hold a user name or password")
        }
        "http" | "https" => Ok(()),
        _ => Err("must start with http:// or https://"),
    }
}

pub fn check_options(options: &Options) -> Result<()> {
    for (flag, url) in [("--base-url", &options.base_url), ("--token-url", &options.token_url)] {
        let Some(url) = url else { continue };
        check(url).map_err(|why| wrong_option(format!("{flag} {why}")))?;
        if url.query().or(url.fragment()).is_some() {
            return Err(wrong_option(format!("{flag} must not have a query or fragment"))
                .fix("For a key in the query, use --auth query:NAME."));
        }
    }
    Ok(())
}
