//! From starting `serve` on stdio to its answer to the first `tools/list`.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::bench::report::{median, table, timed};
use crate::bench::{Bench, SETTLING_TIME};
use crate::stdio::Client;
use crate::user::User;

pub fn measure(bench: &Bench) -> Result<String> {
    let (user, count) = (bench.user()?, bench.runs(21));
    bench.write_catalog(&user.home().join("catalog"))?;
    user.run(&["folder", "add", "catalog"])?;
    std::thread::sleep(SETTLING_TIME);
    let in_catalog = &user.run(&["list", "--limit", "1"])?["toolCount"];

    let mut rows = vec![format!(
        "First tools/list, {in_catalog} tools in the catalog | Listed | Median of {count} (ms)"
    )];
    for mode in ["search", "all"] {
        let runs = (0..count).map(|_| first_list(&user, mode)).collect::<Result<Vec<_>>>()?;
        let time = median(runs.iter().map(|(time, _)| *time));
        rows.push(format!("serve --tools {mode} | {} | {time:.1}", runs[0].1));
    }
    Ok(table(&rows))
}

/// The milliseconds taken, handshake included, and the number of tools.
fn first_list(user: &User, mode: &str) -> Result<(f64, usize)> {
    let (time, (answer, _still_running)) = timed(|| {
        let mut client = Client::start(user, &["--tools", mode])?;
        client.send("tools/list", json!({}))?;
        Ok((client.receive()?, client))
    })?;
    let tools = serde_json::from_str::<Value>(&answer)?["result"]["tools"].as_array().map(Vec::len);
    Ok((time, tools.context(answer)?))
}
