//! The lines of an input are a root, a path, and the arguments for its slots in turn.

#![no_main]

use flowmcp_fuzz::schemas;
use flowmcp_schema::{Endpoint, Piece, Template};
use flowmcp_sources::http::Filler;
use flowmcp_tool::{Arguments, Secrets, as_text};
use percent_encoding::percent_decode_str;
use url::Url;

/// Starts each harmless argument, with which a URL has the shape that its author meant.
const MARK: &str = "zq";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lines: Vec<_> = text.split('\n').collect();
    let [root, path, values @ ..] = &lines[..] else { return };
    check_no_text_is_lost(path);

    let after_marks = path.split([':', '{']).skip(1);
    let slots = after_marks.filter_map(|rest| rest.split(|it: char| !it.is_alphanumeric()).next());
    let slots = slots.filter(|slot| !slot.is_empty() && !schemas::KEY.starts_with(slot)).take(4);
    let declared: Vec<_> =
        slots.map(|slot| schemas::parameter(slot, "insert", "string()", &[])).collect();
    let Some(tool) = schemas::tool(root, path, &declared) else { return };
    let names = tool.spec.parameters.iter().map(|parameter| parameter.name.clone());
    let given: Arguments = names.zip(values.iter().cycle().map(|it| (*it).into())).collect();
    let marks =
        given.keys().enumerate().map(|(at, name)| (name.clone(), format!("{MARK}{at}q").into()));
    let marks: Arguments = marks.collect();

    let (Some(plain), Some(filled)) = (fill(&tool.endpoint, &marks), fill(&tool.endpoint, &given))
    else {
        return;
    };
    let Ok(meant) = Url::parse(&plain) else { return };
    // An author's own escapes, and whatever parsing rewrites, hide what was meant.
    let is_plain = meant.as_str() == plain && !text.contains(MARK) && !plain.contains('%');
    if !is_plain || !matches!(meant.scheme(), "http" | "https") {
        return;
    }
    let Ok(sent) = Url::parse(&filled) else { return };
    let expected = |part: &str| {
        let pairs = marks.values().zip(given.values());
        pairs.fold(part.to_owned(), |part, (mark, value)| {
            part.replace(&as_text(mark), &as_text(value))
        })
    };
    if !meant.authority().contains(MARK) {
        assert_eq!(sent.origin(), meant.origin(), "{filled}");
    }
    assert_eq!(percent_decode_str(sent.path()).decode_utf8_lossy(), expected(meant.path()));
    let pairs = meant.query_pairs().map(|(name, value)| (expected(&name), expected(&value)));
    let is_said = |(name, value): &(String, String)| !name.is_empty() || !value.is_empty();
    assert!(sent.query_pairs().into_owned().filter(is_said).eq(pairs.filter(is_said)), "{filled}");
    assert_eq!(sent.fragment().is_some(), meant.fragment().is_some(), "{filled}");
});

fn fill(endpoint: &Endpoint, arguments: &Arguments) -> Option<String> {
    let secrets = Secrets::new(vec![(schemas::KEY.into(), "secret".into())]);
    let filler = Filler { arguments, secrets: &secrets };
    filler.root(endpoint);
    Some(filler.draft(endpoint).ok()?.into_request().ok()?.url)
}

fn check_no_text_is_lost(text: &str) {
    let pieces = Template::parse(text, &[]).0.into_iter().map(|piece| match piece {
        Piece::Text(text) => text,
        Piece::Key(name) => format!("{{{{SERVER_PARAM:{name}}}}}"),
        Piece::Input(name) => format!("{{{{{name}}}}}"),
    });
    assert_eq!(pieces.collect::<String>(), text);
}
