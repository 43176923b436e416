//! Calls that outlast their request, as the tasks extension has them.

use flowmcp_tool::Result;
use rmcp::model::{
    CallToolResult, CreateTaskResult, DetailedTask, GetTaskResult, ServerResult, Task, TaskPayload,
    TaskStatus,
};
use serde_json::Value;

use super::offer::{failure, success};

const POLL_MILLISECONDS: u64 = 500;

pub struct Job {
    pub id: String,
    pub created_at: String,
    pub updated_at: String,
    pub state: JobState,
}

pub enum JobState {
    /// With what it does or waits for.
    Working(String),
    Done(Result<Value>),
    Cancelled,
}

impl Job {
    /// The answer to the call that started it, which is its result if it has one already.
    pub(super) fn into_answer(self) -> ServerResult {
        match self.state {
            JobState::Done(result) => tool_result(result).into(),
            _ => ServerResult::CreateTaskResult(CreateTaskResult::new(self.into_task().task)),
        }
    }

    pub(super) fn into_report(self) -> ServerResult {
        ServerResult::GetTaskResult(GetTaskResult::new(self.into_task()))
    }

    fn into_task(self) -> DetailedTask {
        let mut task = Task::new(self.id, TaskStatus::Working, self.created_at, self.updated_at)
            .with_poll_interval_ms(POLL_MILLISECONDS);
        let payload = match self.state {
            JobState::Working(message) => {
                task.status_message = Some(message);
                TaskPayload::Working
            }
            JobState::Done(result) => match serde_json::json!(tool_result(result)) {
                Value::Object(result) => TaskPayload::Completed { result },
                _ => unreachable!("a tool's result is an object"),
            },
            JobState::Cancelled => TaskPayload::Cancelled,
        };
        DetailedTask::new(task, payload)
    }
}

fn tool_result(result: Result<Value>) -> CallToolResult {
    result.map_or_else(|error| failure(error, false), |content| success(content, false))
}
