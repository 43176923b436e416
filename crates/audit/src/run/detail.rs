//! One run, as the tools that read it give it.

use flowmcp_tool::Result;
use serde_json::{Value as Json, json};

use super::record::{AUDIT_FILE, RESULT_FILE};
use super::report::Report;
use super::{Artefact, History, Record};
use crate::contract::{Stage, slug};
use crate::json;

impl Record {
    pub fn overview(&self) -> Json {
        let directory = self.directory();
        json!({
            "runId": self.run_id,
            "artefactsDir": directory,
            "resultPath": directory.join(RESULT_FILE),
            "contractPath": directory.join("run-contract.json"),
            "auditPath": directory.join(AUDIT_FILE),
            "result": self.result(self.status),
            "contract": self.plan.contract,
        })
    }

    /// The last `limit` events, oldest first.
    pub fn log(&self, limit: usize) -> Json {
        let events = &self.events[self.events.len().saturating_sub(limit)..];
        json!({"runId": self.run_id, "auditPath": self.directory().join(AUDIT_FILE), "events": events})
    }

    fn artefacts(&self) -> Vec<Json> {
        let log_bytes = self.events.iter().map(|event| json!(event).to_string().len() + 1).sum();
        let files = self.files.iter().map(|(path, size)| (path.as_str(), *size));
        let artefact = |(id, size): (&str, usize)| {
            let mut artefact = json!({
                "id": id,
                "title": id.rsplit('/').next(),
                "kind": Artefact::new(id.to_owned()).kind,
                "path": self.directory().join(id),
                "sizeBytes": size,
            });
            if let Some(stage) = self.plan.contract.stages.iter().find(|stage| owns(stage, id)) {
                artefact["phaseId"] = json!(stage.id);
            }
            artefact
        };
        files.chain([(AUDIT_FILE, log_bytes)]).map(artefact).collect()
    }

    fn phases(&self) -> Vec<Json> {
        let results = self.stage_results();
        let phase = |stage: &Stage| {
            let result = results.iter().rfind(|result| result.stage_id == stage.id);
            let status = result.map_or("pending", |result| result.status.listed());
            let mut phase = json!({
                "id": stage.id,
                "label": stage.kind,
                "status": status,
                "summary": result.map_or("The stage has not run", |result| result.summary.as_str()),
                "artefactIds": Vec::from_iter(self.files.keys().filter(|path| owns(stage, path))),
            });
            if ["failed", "blocked"].contains(&status) {
                phase["blockedReason"] = phase["summary"].clone();
            }
            phase
        };
        self.plan.contract.stages.iter().map(phase).collect()
    }

    fn readiness(&self, report: &Report) -> Json {
        json!({
            "source": if self.plan.delegates() { "report" } else { "fallback" },
            "status": report.readiness,
            "reviewerVerdict": report.reviewer_verdict,
            "checksState": report.checks_state,
            "missingEvidenceWarnings": report.missing_evidence,
        })
    }
}

fn owns(stage: &Stage, path: &str) -> bool {
    path.starts_with(&format!("stages/{}/", slug(&stage.id)))
}

impl History {
    pub fn detail(&self, id: &str) -> Result<Json> {
        let record = self.record(id)?;
        let (plan, report) = (&record.plan, Report::of(&record, record.status));
        let mut detail = json!({
            "id": record.run_id,
            "title": plan.contract.goal,
            "goal": plan.contract.goal,
            "status": record.status.listed(),
            "workspaceRoot": plan.contract.workspace,
            "runDir": record.directory(),
            "mode": plan.mode(),
            "provider": plan.stage(0).0.executor,
            "phases": record.phases(),
            "artefacts": record.artefacts(),
            "safeActions": [],
            "reviewerFindings": report.reviewer_findings,
            "warnings": Vec::from_iter(plan.dry_run.then_some(super::list::DRY_RUN)),
            "readiness": record.readiness(&report),
        });
        let model = (0..plan.executors.len()).find_map(|at| plan.model_at(at));
        json::extend(&mut detail, json!(model.map(|model| json!({"model": model}))));
        json::extend(
            &mut detail,
            json!(record.obstacle().map(|why| json!({"blockedReason": why}))),
        );
        Ok(detail)
    }
}
