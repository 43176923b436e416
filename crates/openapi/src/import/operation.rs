//! One operation, with what it inherits from its path and from the document.

use super::documents::{Documents, Reason};
use super::schemas::Schemas;
use super::security::{Security, is_authorization};
use super::{Entry, Options, parameters, servers};
use crate::model::{Credential, Operation, Parameter};
use crate::shortened;

const LONGEST_DESCRIPTION: usize = 1000;

pub struct Reducer<'a> {
    pub documents: &'a Documents,
    pub options: &'a Options,
    pub schemas: Schemas<'a>,
    pub security: Security<'a>,
}

impl<'a> Reducer<'a> {
    pub fn operation(&mut self, entry: &Entry<'a>) -> Result<Operation, Reason> {
        let (documents, top) = (self.documents, self.documents.top());
        let (node, item) = entry.nodes.clone()?;
        if !node.value.is_object() {
            return Err("it is not an object".to_owned());
        }
        // A fragment only tells apart operations that share a path.
        let path = entry.path.split('#').next().unwrap_or_default();
        if path.split(['/', '\\']).any(|segment| segment == "." || segment == "..") {
            return Err("its path has a . or .. segment".to_owned());
        }
        let declared = [item, node].into_iter().flat_map(|it| it.get("parameters").items());
        let parameters = parameters::parameters(documents, &mut self.schemas, declared, path);
        let body = parameters::body(documents, &mut self.schemas, node.get("requestBody"));
        let accept = parameters::accept(documents, node.get("responses"));

        let servers = [node, item].map(|it| it.get("servers"));
        let servers = servers.into_iter().find(|it| it.items().next().is_some());
        let server =
            servers::choose(servers.unwrap_or(top.get("servers")), &documents.root, self.options)?;
        let security = if node.value["security"].is_array() { node } else { top }.get("security");
        let mut security = self.security.ways(security, &server)?;
        let authorizes = |it: &Parameter| is_authorization(it.location, &it.name);
        if parameters.iter().flatten().any(|it| it.required && authorizes(it)) {
            self.security.require_authorization(&mut security, &server)?;
        }

        let is_a_key = |parameter: &Parameter| {
            security.iter().flatten().any(|credential| {
                matches!(credential, Credential::ApiKey { location, name, .. }
                    if *location == parameter.location && location.equates(name, &parameter.name))
            })
        };
        let text = |key| node.text(key).or(item.text(key)).unwrap_or_default();
        Ok(Operation {
            name: entry.name.clone(),
            method: entry.method.to_uppercase(),
            server: server
                .as_str()
                .split('#')
                .next()
                .unwrap_or_default()
                .trim_end_matches('/')
                .to_owned(),
            path: path.to_owned(),
            summary: shortened(text("summary"), LONGEST_DESCRIPTION),
            description: shortened(text("description"), LONGEST_DESCRIPTION),
            tags: entry.tags().map(str::to_owned).collect(),
            deprecated: node.is("deprecated"),
            parameters: parameters?
                .into_iter()
                .filter(|it| !is_a_key(it) && !authorizes(it))
                .collect(),
            body: body?,
            accept,
            security,
        })
    }
}
