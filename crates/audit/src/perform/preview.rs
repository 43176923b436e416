//! What `flow run --dry-run` shows of a stage: the commands that it would start.

use async_trait::async_trait;
use flowmcp_flow::Effect;
use flowmcp_flow::ir::{Action, Program};
use flowmcp_runs::{Performer, StepContext};
use flowmcp_tool::Result;
use serde_json::{Value as Json, json};

use super::{read_input, task, task_of};
use crate::plan::{Executor, Plan};

struct Preview(Plan);

pub fn previewer(program: &Program) -> Result<Option<Box<dyn Performer>>> {
    Ok(Plan::of(program)?.map(|plan| Box::new(Preview(plan)) as Box<dyn Performer>))
}

#[async_trait]
impl Performer for Preview {
    fn handles(&self, action: &Action) -> bool {
        matches!(action, Action::Stage { .. })
    }

    fn is_write(&self, _: &Effect<'_>) -> bool {
        false
    }

    async fn perform(&self, _: &Effect<'_>, _: &StepContext) -> Result<Json> {
        unreachable!("every task has a preview")
    }

    async fn preview(&self, effect: &Effect<'_>) -> Option<Result<Json>> {
        if ![task::STAGE, task::EXECUTE].contains(&task_of(effect)) {
            return Some(Ok(Json::Null));
        }
        Some(read_input(effect).map(|input| match &self.0.executors[input.stage] {
            Executor::Checks(checks) => json!({"commands": checks}),
            Executor::Agent { launch, .. } => json!({"commands": [launch]}),
            Executor::Flow { file, .. } => json!({"flow": file}),
            _ => Json::Null,
        }))
    }

    fn recorded_input(&self, _: &Effect<'_>) -> Json {
        json!({})
    }
}
