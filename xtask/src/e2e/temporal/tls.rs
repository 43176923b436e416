//! Temporal behind a proxy that wants TLS, a client certificate and an API key.

use anyhow::{Result, ensure};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use serde_json::{Value, json};

use super::team::Team;
use super::{expect_fields, expect_mention, history, id_of};
use crate::e2e::Stage;
use crate::process::Listening;
use crate::user::User;

const KEY: &str = "temporal-key-52d9c7e0";
const SERVER_NAME: &str = "temporal.test";

pub fn run(stage: &Stage) -> Result<String> {
    let (team, gatekeeper) = (Team::new(stage)?, stage.user()?);
    certify(&gatekeeper)?;
    let gate = Listening::start(|port| {
        let mut node = gatekeeper.command("node");
        node.arg(stage.peers.folder.join("temporal-gate.mjs"));
        node.args([&port.to_string(), &team.server.address(), KEY]);
        node
    })?;
    let file = |name: &str| gatekeeper.home().join(name);
    let tls = json!({"ca": file("ca.pem"), "cert": file("client.pem"), "key": file("client.key"), "serverName": SERVER_NAME});
    let member = |tls: &Value, key: &str| {
        let member = team.outsider()?;
        member.use_temporal(json!({"address": gate.address(), "tls": tls}))?;
        member.set_key("TEMPORAL_API_KEY", key).map(|()| member)
    };

    let admitted = member(&tls, KEY)?;
    let worker = admitted.work(&[])?;
    let ran = admitted.run("scripts", json!({"steps": 2}))?;
    expect_fields(&ran, json!({"content": 2}))?;
    let written = history::as_text(&team.server, &id_of(&ran)?)? + &worker.log()?;
    ensure!(!written.contains(KEY), "the API key is in the history or the log");

    let without = |fields: &[&str]| {
        let kept = tls
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !fields.contains(&name.as_str()));
        kept.map(|(name, value)| (name.clone(), value.clone())).collect::<Value>()
    };
    let refused = [
        (tls.clone(), "another-key-1234", "unauthorized"),
        (without(&["ca"]), KEY, "UnknownIssuer"),
        (without(&["serverName"]), KEY, "not valid for name"),
        (without(&["cert", "key"]), KEY, "with TLS"),
        (json!(false), KEY, "without TLS"),
    ];
    for (tls, key, cause) in &refused {
        let answer = member(tls, key)?.ask(&["runs", "list"])?;
        expect_mention(&answer["error"], cause)?;
        ensure!(
            answer["status"] == false && !answer.to_string().contains(key),
            "{tls} gives {answer}"
        );
    }
    Ok(format!("a run passes the proxy, and {} wrong set-ups do not", refused.len()))
}

/// Saves `ca.pem`, and the `.pem` and `.key` of `server` and `client`.
fn certify(user: &User) -> Result<()> {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
    user.save("ca.pem", authority.pem())?;
    for (file, name) in [("server", SERVER_NAME), ("client", "client.test")] {
        let key = KeyPair::generate()?;
        let certificate = CertificateParams::new([name.to_owned()])?.signed_by(&key, &authority)?;
        user.save(&format!("{file}.pem"), certificate.pem())?;
        user.save(&format!("{file}.key"), key.serialize_pem())?;
    }
    Ok(())
}
