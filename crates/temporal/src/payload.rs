//! Values as Temporal's payloads: JSON, deflated when it is large.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use temporalio_common::data_converters::RawValue;
use temporalio_common::protos::temporal::api::common::v1::{Payload, Payloads};

/// Temporal takes 2 MiB. The rest is for the events that travel with a step.
pub const LIMIT: usize = 1_750_000;
/// Up to here, a payload stays readable in Temporal's own tools.
const PLAIN_BYTES: usize = 32 << 10;
const ENCODING: &str = "encoding";
const PLAIN: &[u8] = b"json/plain";
const DEFLATED: &[u8] = b"json/deflate";

pub fn pack(value: &impl Serialize) -> Payload {
    let json = to_json(value);
    let (encoding, data) =
        if json.len() > PLAIN_BYTES { (DEFLATED, deflate(&json)) } else { (PLAIN, json) };
    Payload {
        metadata: [(ENCODING.to_owned(), encoding.to_vec())].into(),
        data,
        ..Payload::default()
    }
}

/// `what` begins the error's sentence.
pub fn pack_within_limit(value: &impl Serialize, what: &str) -> Result<Payload> {
    let payload = pack(value);
    check(payload.data.len(), what).map(|()| payload)
}

/// Whether `pack_within_limit` would succeed, found out at less cost.
pub fn check_size(value: &impl Serialize, what: &str) -> Result<()> {
    let json = to_json(value);
    if json.len() <= LIMIT { Ok(()) } else { check(deflate(&json).len(), what) }
}

fn check(bytes: usize, what: &str) -> Result<()> {
    if bytes <= LIMIT {
        return Ok(());
    }
    let message =
        format!("{what} is too large for Temporal: {bytes} bytes compressed, of at most {LIMIT}");
    Err(Error::new(Code::Temporal, message).fix("Pass on less of it, or use --engine local."))
}

pub fn unpack<T: DeserializeOwned>(payloads: &[Payload]) -> Result<T> {
    let read = || -> std::io::Result<T> {
        let payload = payloads.first().ok_or(std::io::ErrorKind::NotFound)?;
        let (mut inflated, mut json) = (Vec::new(), &payload.data);
        if payload.metadata.get(ENCODING).is_some_and(|it| it == DEFLATED) {
            DeflateDecoder::new(&json[..]).read_to_end(&mut inflated)?;
            json = &inflated;
        }
        let mut reader = serde_json::Deserializer::from_slice(json);
        // A program nests more deeply than serde_json allows, but within the limits of flows.
        reader.disable_recursion_limit();
        Ok(T::deserialize(&mut reader)?)
    };
    read().map_err(|cause| {
        Error::new(
            Code::Temporal,
            format!("Temporal holds data that this flowmcp cannot read: {cause}"),
        )
        .fix("Use one version of flowmcp on every machine.")
    })
}

pub fn raw(payload: Payload) -> RawValue {
    RawValue::new(vec![payload])
}

pub fn only(payload: Payload) -> Option<Payloads> {
    Some(Payloads { payloads: vec![payload] })
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("it is JSON")
}

fn deflate(json: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(3));
    encoder.write_all(json).and_then(|()| encoder.finish()).expect("memory takes any bytes")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn noise(random: &mut fastrand::Rng, letters: usize) -> String {
        std::iter::repeat_with(|| random.char(..)).take(letters).collect()
    }

    #[test]
    fn a_value_comes_back_the_same_at_any_size() {
        let mut random = fastrand::Rng::with_seed(13);
        let digits: Value = serde_json::from_str("0.10000000000000000000001").unwrap();
        for _ in 0..40 {
            let letters = random.usize(..20_000);
            let value = json!({ "text": noise(&mut random, letters), "digits": digits });
            assert_eq!(unpack::<Value>(&[pack(&value)]).unwrap(), value);
        }
    }

    #[test]
    fn the_limit_counts_compressed_bytes() {
        let (dull, noisy) =
            ("x".repeat(2 * LIMIT), noise(&mut fastrand::Rng::with_seed(1), LIMIT / 2));
        assert!(check_size(&dull, "It").is_ok() && pack_within_limit(&dull, "It").is_ok());
        let error = check_size(&noisy, "It").unwrap_err();
        assert!(error.message.starts_with("It is too large for Temporal"), "{error}");
        assert_eq!(pack_within_limit(&noisy, "It").unwrap_err(), error);
    }
}
