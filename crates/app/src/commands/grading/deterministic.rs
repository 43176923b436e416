//! `grading deterministic` and `grading reload`: the check and the pretest, without a model.

use flowmcp_catalog::missing_keys;
use flowmcp_grading::pretest::{Pretest, Run, Trial};
use flowmcp_grading::{Job, Subject};
use flowmcp_schema::{Environment, ListStore};
use flowmcp_tool::{Arguments, CacheMode, CallContext, Code, Error, Result};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::target::{Target, without_tool, wrong};
use super::{Graded, Grading, Primitive, Testing};
use crate::commands::count;
use crate::commands::schema_check::{FileResult, check_file};
use crate::config::Config;
use crate::schema_files::SchemaFile;

pub(super) struct Tested<'a> {
    pub schema: &'a Subject,
    pub check: FileResult,
    pub pretest: Pretest,
}

impl Tested<'_> {
    fn passes(&self) -> bool {
        self.check.status && self.pretest.ok
    }

    fn hints(&self) -> Vec<String> {
        let structural = self.check.messages.iter().map(|it| format!("structural: {it}"));
        let errors = self.pretest.errors.iter().filter(|_| !self.pretest.ok);
        structural.chain(errors.map(|it| format!("pretest: {it}"))).collect()
    }
}

impl Grading {
    /// Checks and tests the schemas in a job's scope, or one tool of them.
    pub(super) async fn test<'a>(
        &self,
        job: &'a Job,
        only: Option<&str>,
        testing: &Testing<'_>,
    ) -> Result<Vec<Tested<'a>>> {
        let app = &*self.app;
        let trial = |schema: &'a Subject| {
            let needed = schema.origin.keys.iter().map(String::as_str);
            let missing_keys =
                if self.use_keys { missing_keys(needed, &app.keys)? } else { needed.collect() };
            let faults = if only.is_some() { Vec::new() } else { self.faults(schema)? };
            Ok(Trial { schema, missing_keys, faults })
        };
        let trials = job.scope().iter().map(trial).collect::<Result<Vec<_>>>()?;
        let context = CallContext { cache: CacheMode::Bypass, ..CallContext::default() };
        let run = Run {
            folder: &job.folder,
            call: async |address: &str, arguments: &Arguments| {
                app.catalog.call(address, arguments, &app.keys, &context).await.content
            },
            only,
            pace: testing.pace,
            with_writes: self.options.with_writes,
            reuse: !testing.force,
            save: self.saves(),
            progress: testing.progress,
        };
        let pretests = run.all(&trials).await?;

        let (lists, places) = (ListStore::default(), app.home.places());
        let library_dir = Config::read(&app.home)?.library_dir(&app.home);
        let finish = |(schema, pretest): (&'a Subject, Pretest)| {
            let file = SchemaFile::new(schema.path.clone());
            let environment = Environment {
                folder: Some(file.folder()),
                lists: &lists,
                library_dir: &library_dir,
            };
            let check = check_file(&file, &environment, Some(&places));
            if self.saves() && only.is_none() {
                pretest.write_summary(&job.folder, schema, check.status)?;
            }
            Ok(Tested { schema, check, pretest })
        };
        job.scope().par_iter().zip(pretests).map(finish).collect()
    }

    pub async fn deterministic(
        &self,
        typed: &str,
        primitives: &[Primitive],
        testing: &Testing<'_>,
    ) -> Result<Graded> {
        let target = self.provider_target(typed)?;
        let job = self.job(&target)?;
        check_test_number(&job, &target)?;
        let tested = self.test(&job, target.tool, testing).await?;
        let mut report = json!({ "mode": "deterministic", "target": typed, "saved": self.saves() });

        let lock = self.saves().then(|| job.folder.lock()).transpose()?;
        let mut rows = Vec::new();
        for one in &tested {
            let Tested { schema, check, pretest } = one;
            let is_valid = target.tool.is_none().then_some(check.status);
            let recorded = lock.as_ref().map(|_| pretest.record(&job.folder, schema, is_valid));
            let (written, skipped) = recorded.transpose()?.unwrap_or_default();
            let mut row =
                json!({ "schema": schema.name, "status": one.passes(), "pretestOk": pretest.ok });
            let own = if job.only.is_some() { &mut report } else { &mut row };
            if job.only.is_some() {
                (own["validate"], own["pretest"]) = (json!(check), json!(pretest));
                add_tool_notes(own, &job, &target, pretest);
            }
            own["hints"] = one.hints().into();
            if !primitives.is_empty() {
                own["primitives"] = self.primitives(schema, pretest, primitives)?;
            }
            if self.saves() || job.only.is_none() {
                own["gradingsWritten"] = written.into();
            }
            if !skipped.is_empty() {
                own["gradingsSkipped"] = skipped.into();
            }
            rows.push(row);
        }
        if job.only.is_none() {
            (report["schemaCount"], report["schemas"]) = (rows.len().into(), rows.into());
        }
        match lock.map(|_lock| job.rebuild(&self.island)) {
            Some(Ok(rollup)) => self.add_rollup(&mut report, &rollup),
            Some(Err(error)) => report["rollupError"] = error.message.into(),
            None => {}
        }
        let failed = tested.iter().filter(|it| !it.passes()).count();
        let message = format!("{failed} of {} did not pass", count(tested.len(), "schema"));
        let failure = Error::new(Code::PretestFailed, message).fix("The hints name each cause.");
        Ok(Graded { report, failure: (failed > 0).then_some(failure) })
    }

    /// Fetches the responses again, and grades nothing.
    pub async fn reload(&self, typed: &str, testing: &Testing<'_>) -> Result<Graded> {
        let job = self.job(&without_tool(self.provider_target(typed)?)?)?;
        let tested = self.test(&job, None, &Testing { force: true, ..*testing }).await?;
        let row = |Tested { schema, pretest, .. }: &Tested| {
            let kept = pretest.results.iter().filter(|it| it.was_answered && self.saves());
            json!({
                "schema": schema.name,
                "reloaded": !pretest.key_gated,
                "testsWritten": kept.count(),
                "ok": pretest.ok,
                "keyGated": pretest.key_gated,
                "dataAt": pretest.data_at,
            })
        };
        let rows: Vec<_> = tested.iter().map(row).collect();
        Ok(json!({ "mode": "reload", "target": typed, "schemaCount": rows.len(), "schemas": rows })
            .into())
    }
}

fn check_test_number(job: &Job, target: &Target) -> Result<()> {
    let Some((tool, number)) = target.tool.zip(target.test) else { return Ok(()) };
    let tests = job.scope()[0].test_count(tool).unwrap_or_default();
    if number > tests {
        return Err(wrong(format!(
            "Test {number} is out of range: {tool} has {}",
            count(tests, "test")
        )));
    }
    Ok(())
}

fn add_tool_notes(report: &mut Value, job: &Job, target: &Target, pretest: &Pretest) {
    let Some(tool) = target.tool else { return };
    let holders = job.schemas.iter().filter(|it| it.test_count(tool).is_some());
    let holders: Vec<_> = holders.map(|it| it.name.as_str()).collect();
    if holders.len() > 1 {
        report["note"] =
            format!("{tool} is in {}; the first was tested", holders.join(", ")).into();
    }
    if let Some(result) = target.test.and_then(|number| pretest.results.get(number - 1)) {
        report["testScope"] = json!({
            "tool": tool,
            "testIndex": target.test,
            "working": result.working,
            "status": result.status,
            "responseBytes": result.response_bytes,
            "large": result.large,
            "extreme": result.extreme,
        });
    }
}
