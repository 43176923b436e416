//! A home folder with one source of each kind, and a history of runs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::bench::flow::graphs;
use crate::bench::mock::Mock;
use crate::bench::{PUBLIC_SCHEMAS, SETTLING_TIME, catalog, generate};
use crate::stdio::Client;
use crate::user::User;

/// The editor's API needs no web app, so a binary without one will do.
pub const EDITOR_PAGES: &str = "pages";

/// All grow together, so that a large catalog or history also weighs on the other features.
pub struct Sizes {
    pub schemas: usize,
    pub rows: usize,
    pub kilobytes: usize,
    pub steps: usize,
    pub runs: usize,
    operations: usize,
    flows: usize,
}

impl Sizes {
    pub fn new(tenths: usize) -> Self {
        let scaled = |usual| usual * tenths / 10;
        Self {
            schemas: scaled(PUBLIC_SCHEMAS),
            rows: scaled(1000),
            kilobytes: scaled(100),
            steps: scaled(100),
            runs: scaled(300),
            operations: scaled(300),
            flows: scaled(20),
        }
    }
}

/// Gives the id of the first run, which has `sizes.steps` steps.
pub fn fill(user: &User, sizes: &Sizes, mock: &Mock, fixture: &Path) -> Result<String> {
    let [folder, flows, pages] =
        ["catalog", ".flowmcp/flows", EDITOR_PAGES].map(|name| user.home().join(name));
    generate::catalog(&folder, sizes.schemas, 2)?;
    catalog::write_schema(&folder, "mock/rows.mjs", &mock.schema())?;
    catalog::write_schema(&folder, "atlas/towns.mjs", &atlas())?;
    user.run(&["folder", "add", "catalog"])?;
    user.run(&["server", "add", "fixture", "--", &fixture.to_string_lossy()])?;
    fs::write(user.home().join("shop.json"), shop(sizes.operations).to_string())?;
    user.run(&["openapi", "add", "shop.json", "--namespace", "shop", "--base-url", &mock.url()])?;
    fs::create_dir(&flows)?;
    for number in 0..sizes.flows {
        fs::write(flows.join(format!("count{number}.rocketflow")), graphs::looping(None, false))?;
    }
    fs::create_dir(&pages)?;
    fs::write(pages.join("index.html"), "")?;
    std::thread::sleep(SETTLING_TIME);

    let towns = format!(
        "sql=CREATE TABLE towns AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) \
         SELECT format('row-%06d', i) AS id, 'Town ' || i AS name, i * 37 AS people FROM n",
        sizes.rows
    );
    user.run(&["call", "runSql_atlas", &towns])?;
    let steps = format!("steps={}", sizes.steps);
    let first = user.run(&["flow", "run", ".flowmcp/flows/count0.rocketflow", &steps])?;
    let mut client = Client::start(user, &[])?;
    for _ in 1..sizes.runs {
        let answer = client.call("count0_flows", json!({"steps": 1}))?;
        ensure!(answer.contains(r#""text":"1""#), "a run gave {answer}");
    }
    Ok(first["runId"].as_str().context("the run has no id")?.to_owned())
}

fn atlas() -> String {
    let all = json!({"sql": "SELECT * FROM towns", "description": "Every town", "parameters": []});
    let towns = json!({
        "source": "sqlite", "mode": "file-based", "origin": "global", "name": "atlas-towns.db",
        "description": "Towns", "queries": {"all": all},
    });
    let main = json!({
        "namespace": "atlas", "name": "Atlas", "description": "Towns", "version": "4.0.0",
        "resources": {"towns": towns},
    });
    format!("export const main = {main}")
}

/// An OpenAPI document, each of whose operations the mock answers.
fn shop(operations: usize) -> Value {
    let path = |number| {
        let get = json!({
            "operationId": format!("getRows{number}"),
            "summary": format!("List the stock of shelf {number}"),
            "parameters": [{"name": "count", "in": "path", "required": true, "schema": {"type": "integer"}}],
            "responses": {"200": {"description": "The rows"}},
        });
        (format!("/rows/{{count}}/shelf{number}"), json!({"get": get}))
    };
    let paths: Value = (0..operations).map(path).collect();
    json!({"openapi": "3.1.0", "info": {"title": "Shop", "version": "1"}, "paths": paths})
}
