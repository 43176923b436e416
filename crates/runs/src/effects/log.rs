//! A flow's messages. Being in the journal is all that they need.

use async_trait::async_trait;
use flowmcp_flow::Effect;
use flowmcp_flow::ir::Action;
use flowmcp_tool::Result;
use serde_json::Value as Json;

use crate::{Performer, StepContext};

pub struct Log;

#[async_trait]
impl Performer for Log {
    fn handles(&self, action: &Action) -> bool {
        *action == Action::Log
    }

    fn is_write(&self, _: &Effect<'_>) -> bool {
        false
    }

    async fn perform(&self, _: &Effect<'_>, _: &StepContext) -> Result<Json> {
        Ok(Json::Null)
    }

    async fn preview(&self, _: &Effect<'_>) -> Option<Result<Json>> {
        None
    }
}
