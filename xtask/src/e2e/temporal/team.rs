//! A Temporal server, an API, and the machines that use them. No two machines share a home folder.

use anyhow::Result;
use serde_json::json;

use super::api::Api;
use super::flows;
use super::member::Member;
use crate::e2e::Stage;
use crate::temporal::Server;

pub struct Team<'a> {
    pub stage: &'a Stage,
    pub server: Server<'a>,
    pub api: Api,
}

impl<'a> Team<'a> {
    pub fn new(stage: &'a Stage) -> Result<Self> {
        Ok(Self { stage, server: Server::start(&stage.peers)?, api: Api::start() })
    }

    /// Someone on the local engine, who has the API's tools and the usual flows, but no key.
    pub fn outsider(&self) -> Result<Member<'a>> {
        let member = Member::new(self.stage)?;
        member.user.save("catalog/providers/api/api.mjs", self.api.schema())?;
        member.user.run(&["folder", "add", "catalog"])?;
        member.user.run(&["folder", "add", "--starter"])?;
        flows::usual().iter().try_for_each(|flow| member.save_flow(flow).map(drop))?;
        Ok(member)
    }

    /// The same, with Temporal as the engine in the config.
    pub fn client(&self) -> Result<Member<'a>> {
        let member = self.outsider()?;
        member.use_temporal(json!({"address": self.server.address()}))?;
        Ok(member)
    }

    /// A client that has a key for the API, as a worker needs.
    pub fn keyholder(&self, key: &str) -> Result<Member<'a>> {
        let member = self.client()?;
        member.set_key("API_KEY", key)?;
        Ok(member)
    }
}
