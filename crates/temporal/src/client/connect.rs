//! From the settings to a connection.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use flowmcp_runs::{Cluster, Tls};
use flowmcp_tool::{Code, Error, Result, files};
use temporalio_client::errors::ClientConnectError;
use temporalio_client::grpc::WorkflowService;
use temporalio_client::tonic::IntoRequest;
use temporalio_client::{
    ClientOptions, ClientTlsOptions, ConnectionOptions, GrpcCompression, TlsOptions, Url,
};
use temporalio_common::protos::temporal::api::workflowservice::v1::DescribeNamespaceRequest;

use super::{Client, reason, root_cause};

const USUAL_PORT: u16 = 7233;
const CONNECT_TIME: Duration = Duration::from_secs(5);

impl Client {
    pub async fn connect(cluster: Cluster) -> Result<Self> {
        let options = ConnectionOptions::new(url(&cluster)?)
            .identity(format!("flowmcp-{}", flowmcp_runs::random_id()))
            .maybe_tls_options(cluster.tls.as_ref().map(tls).transpose()?)
            .maybe_api_key(cluster.api_key.clone())
            .connect_timeout(CONNECT_TIME)
            // It would also try `localhost`'s IPv6 address, on which a server may not listen.
            .dns_load_balancing(None)
            // Payloads that are worth it are compressed already.
            .grpc_compression(GrpcCompression::None);
        let namespace = ClientOptions::new(&cluster.namespace).build();
        let service = temporalio_client::Client::connect(options.build(), namespace).await;
        let service = service.map_err(|cause| {
            let why = match &cause {
                ClientConnectError::SystemInfoCallError(status) => reason(status),
                other => root_cause(other),
            };
            let (address, tls) = (&cluster.address, if cluster.tls.is_some() { "with" } else { "without" });
            Error::new(Code::Temporal, format!("Cannot connect to Temporal at {address} {tls} TLS: {why}"))
                .fix("Check the address, TLS and TEMPORAL_API_KEY. To try it out: temporal server start-dev")
        })?;
        let client = Self { service, cluster, mirrors: Mutex::default() };
        // Later, a namespace that is not found would pass for a run that is not.
        let request =
            DescribeNamespaceRequest { namespace: client.namespace(), ..Default::default() };
        let described = client.service().describe_namespace(request.into_request()).await;
        described.map_err(|status| client.failure(&status))?;
        Ok(client)
    }
}

fn url(Cluster { address, tls, .. }: &Cluster) -> Result<Url> {
    let has_port = address.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let port = if has_port { String::new() } else { format!(":{USUAL_PORT}") };
    let scheme = if tls.is_some() { "https" } else { "http" };
    let url = Url::parse(&format!("{scheme}://{address}{port}")).ok();
    url.filter(|_| !address.contains(['/', '@', '?', '#'])).ok_or_else(|| {
        Error::new(Code::Config, format!("\"{address}\" is not an address of Temporal"))
            .fix("Write HOST:PORT. TLS is a setting of its own.")
    })
}

fn tls(Tls { ca, cert, key, server_name }: &Tls) -> Result<TlsOptions> {
    let read = |file: &Option<PathBuf>| {
        file.as_deref().map(|it| files::read(it).map(String::into_bytes)).transpose()
    };
    let identity = match (read(cert)?, read(key)?) {
        (Some(cert), Some(key)) => {
            Some(ClientTlsOptions::builder().client_cert(cert).client_private_key(key).build())
        }
        (None, None) => None,
        _ => {
            return Err(Error::new(
                Code::Config,
                "temporal.tls needs both cert and key, or neither",
            ));
        }
    };
    let options = TlsOptions::builder()
        .maybe_server_root_ca_cert(read(ca)?)
        .maybe_domain(server_name.clone());
    Ok(options.maybe_client_tls_options(identity).build())
}
