//! Routines as Temporal's schedules, which fire once however many servers keep them.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use flowmcp_flow::ir::Trigger;
use flowmcp_runs::{Order, Summary};
use flowmcp_tool::{Code, Error, Result, digest};
use jiff::tz::{Offset, TimeZone};
use temporalio_client::grpc::WorkflowService;
use temporalio_client::tonic::{self, IntoRequest};
use temporalio_common::protos::temporal::api::common::v1::WorkflowType;
use temporalio_common::protos::temporal::api::enums::v1::ScheduleOverlapPolicy;
use temporalio_common::protos::temporal::api::schedule::v1::schedule_action::Action;
use temporalio_common::protos::temporal::api::schedule::v1::{
    IntervalSpec, Range, Schedule, ScheduleAction, SchedulePatch, SchedulePolicies, ScheduleSpec,
    StructuredCalendarSpec, TriggerImmediatelyRequest,
};
use temporalio_common::protos::temporal::api::workflowservice::v1::{
    CreateScheduleRequest, DeleteScheduleRequest, DescribeScheduleRequest, ListSchedulesRequest,
    UpdateScheduleRequest,
};

use super::listing::may_be_id;
use super::{Client, request_id};
use crate::payload::{pack, unpack};
use crate::wire::{FIRING, MEMO};

/// A firing that Temporal itself missed by more than this is not made up.
const CATCH_UP: Duration = Duration::from_secs(60);
const LONGEST_NAME: usize = 100;
/// The memo that says whose a schedule is, as one queue's name may begin another's.
const QUEUE_MEMO: &str = "flowmcpTaskQueue";

impl Client {
    /// One routine that cannot be scheduled keeps no other from it.
    pub(super) async fn keep_schedules(
        &self,
        routines: Vec<Order>,
        is_ours: &(dyn Fn(&Path) -> bool + Sync),
    ) -> Result<()> {
        let (mut wanted, mut kept) = (HashSet::new(), Ok(()));
        for routine in routines {
            let flow = routine.run.program.name.clone();
            let name = if flow.len() <= LONGEST_NAME && may_be_id(&flow) {
                flow.clone()
            } else {
                digest([&flow])[..16].to_owned()
            };
            let id = format!("flowmcp-{}-{name}", self.cluster.task_queue);
            let this = match wanted.insert(id.clone()) {
                true => self.keep_schedule(id, name, routine).await,
                false => Err(Error::new(Code::FlowInvalid, "another routine has the same name")),
            };
            kept = kept.and(this.map_err(|error| error.within(format!("{flow} is not scheduled"))));
        }
        for (schedule_id, routine) in self.schedules().await? {
            if !wanted.contains(&schedule_id) && is_ours(Path::new(&routine.file)) {
                let request = DeleteScheduleRequest {
                    namespace: self.namespace(),
                    schedule_id,
                    ..Default::default()
                };
                self.found(
                    WorkflowService::delete_schedule(&mut self.service(), request.into_request())
                        .await,
                )?;
            }
        }
        kept
    }

    /// A run's id is `name`, a mark of the task queue, and the firing's time, which Temporal adds.
    async fn keep_schedule(&self, schedule_id: String, name: String, routine: Order) -> Result<()> {
        let spec = spec(routine.run.program.trigger.as_ref())?;
        let mut workflow = self.workflow(routine)?;
        workflow.workflow_type = Some(WorkflowType { name: FIRING.to_owned() });
        workflow.workflow_id =
            format!("{FIRING}-{name}-{}", &digest([&self.cluster.task_queue])[..4]);
        let mut memo = workflow.memo.take().unwrap_or_default();
        memo.fields.insert(QUEUE_MEMO.to_owned(), pack(&self.cluster.task_queue));
        // As on the local engine, a fixed rate's current period is due at once.
        let at_once = (!spec.interval.is_empty()).then(TriggerImmediatelyRequest::default);
        let schedule = Schedule {
            spec: Some(spec),
            action: Some(ScheduleAction { action: Some(Action::StartWorkflow(workflow)) }),
            policies: Some(SchedulePolicies {
                overlap_policy: ScheduleOverlapPolicy::Skip.into(),
                catchup_window: CATCH_UP.try_into().ok(),
                ..Default::default()
            }),
            state: None,
        };
        let request = DescribeScheduleRequest {
            namespace: self.namespace(),
            schedule_id: schedule_id.clone(),
        };
        let known =
            WorkflowService::describe_schedule(&mut self.service(), request.into_request()).await;
        let (namespace, request_id) = (self.namespace(), request_id());
        let answer = match self.found(known)?.and_then(|it| it.schedule) {
            Some(known) if essence(&known) == essence(&schedule) => return Ok(()),
            // An operator may have paused it.
            Some(Schedule { state, .. }) => {
                let schedule = Some(Schedule { state, ..schedule });
                let request = UpdateScheduleRequest {
                    namespace,
                    schedule_id,
                    schedule,
                    request_id,
                    ..Default::default()
                };
                WorkflowService::update_schedule(&mut self.service(), request.into_request())
                    .await
                    .map(drop)
            }
            None => {
                let request = CreateScheduleRequest {
                    namespace,
                    schedule_id,
                    schedule: Some(schedule),
                    initial_patch: Some(SchedulePatch {
                        trigger_immediately: at_once,
                        ..Default::default()
                    }),
                    memo: Some(memo),
                    request_id,
                    ..Default::default()
                };
                WorkflowService::create_schedule(&mut self.service(), request.into_request())
                    .await
                    .map(drop)
            }
        };
        match answer {
            // Otherwise another server was faster.
            Err(status) if status.code() != tonic::Code::AlreadyExists => {
                Err(self.failure(&status))
            }
            _ => Ok(()),
        }
    }

    /// The ids of this task queue's schedules, each with its flow.
    async fn schedules(&self) -> Result<Vec<(String, Summary)>> {
        let mut request =
            ListSchedulesRequest { namespace: self.namespace(), ..Default::default() };
        let (mut found, queue) = (Vec::new(), pack(&self.cluster.task_queue));
        loop {
            let page = WorkflowService::list_schedules(
                &mut self.service(),
                request.clone().into_request(),
            )
            .await;
            let page = page.map_err(|status| self.failure(&status))?.into_inner();
            found.extend(page.schedules.into_iter().filter_map(|entry| {
                let mut memo = entry.memo.filter(|it| it.fields.get(QUEUE_MEMO) == Some(&queue))?;
                Some((entry.schedule_id, unpack(&[memo.fields.remove(MEMO)?]).ok()?))
            }));
            if page.next_page_token.is_empty() {
                return Ok(found);
            }
            request.next_page_token = page.next_page_token;
        }
    }
}

/// What differs when the flow or its trigger does. The server rewrites other parts.
fn essence(schedule: &Schedule) -> Option<impl PartialEq> {
    let Action::StartWorkflow(workflow) = schedule.action.as_ref()?.action.as_ref()?;
    Some((&workflow.input, &schedule.spec.as_ref()?.timezone_name))
}

/// Both engines count a fixed rate's periods from 1970, and need a day to fit both of a cron's day fields.
fn spec(trigger: Option<&Trigger>) -> Result<ScheduleSpec> {
    let unfit = |why: String| Error::new(Code::FlowInvalid, why);
    let pattern = match trigger {
        Some(Trigger::FixedRate(rate)) => {
            let interval = Duration::from_millis(*rate).try_into().ok();
            return Ok(ScheduleSpec {
                interval: vec![IntervalSpec { interval, phase: None }],
                ..Default::default()
            });
        }
        Some(Trigger::Cron(cron)) => {
            flowmcp_flow::cron(cron).map_err(|it| unfit(it.to_string()))?.pattern
        }
        _ => return Err(unfit("it is no routine".to_owned())),
    };
    let ranges = |values: Vec<u16>| {
        values.into_iter().map(|it| Range { start: it.into(), end: it.into(), step: 1 }).collect()
    };
    let calendar = StructuredCalendarSpec {
        second: ranges(pattern.seconds.values()),
        minute: ranges(pattern.minutes.values()),
        hour: ranges(pattern.hours.values()),
        day_of_month: ranges(pattern.days.values()),
        month: ranges(pattern.months.values()),
        // Sunday is 0 or 7.
        day_of_week: ranges(pattern.days_of_week.values().into_iter().map(|day| day % 7).collect()),
        ..Default::default()
    };
    Ok(ScheduleSpec {
        structured_calendar: vec![calendar],
        timezone_name: zone_name()?,
        ..Default::default()
    })
}

fn zone_name() -> Result<String> {
    let zone = TimeZone::system();
    let is_utc = zone.to_offset(jiff::Timestamp::now()) == Offset::UTC;
    let name = zone.iana_name().or(is_utc.then_some("UTC")).map(str::to_owned);
    name.ok_or_else(|| {
        Error::new(Code::Config, "this machine's time zone has no name")
            .fix("Set TZ to one, such as Europe/Oslo.")
    })
}
