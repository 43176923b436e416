//! Keeps a program's withheld values out of all that a run records or shows.
//!
//! In a result, each is recorded as a token and put back before the flow sees it. So a setting such
//! as a folder's path, which servers do repeat, does not garble the data that a flow carries.

use std::collections::HashSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use flowmcp_flow::ir::{Program, SecretSource, Withheld};
use flowmcp_flow::{Effect, Fault};
use flowmcp_tool::{Arguments, Error, Result, Secrets, as_text};
use serde_json::Value as Json;

use crate::{Event, Performer};

pub const HIDDEN: &str = "***";
/// No environment holds a longer value, and searching for one would be slow.
const LONGEST_VALUE: usize = 64 << 10;

#[derive(Default)]
pub struct Mask {
    /// Part of every token, so that no file can hold one by design.
    run_id: String,
    values: Vec<String>,
    tokens: Vec<String>,
    /// Of the values, and of the tokens.
    finders: Option<[AhoCorasick; 2]>,
    all: Secrets,
    /// The user's keys, whose other spellings are masked for good. To a setting that would do harm.
    keys: Secrets,
    withheld_steps: HashSet<String>,
}

impl Mask {
    pub fn new(run_id: &str, program: &Program, input: &Arguments) -> Self {
        let mut mask = Self { run_id: run_id.to_owned(), ..Self::default() };
        let Withheld { secrets, inputs, .. } = &program.withheld;
        let keys = secrets.iter().filter_map(|secret| match &secret.source {
            SecretSource::Key(name) => {
                Some((name.clone(), secret.value.as_ref()?.to_text().into()))
            }
            _ => None,
        });
        mask.keys = Secrets::new(keys.collect());
        let secrets = secrets.iter().filter(|it| !matches!(it.source, SecretSource::Repeat { .. }));
        let values = secrets.map(|secret| secret.value.clone().map(Json::from));
        let given = inputs.iter().map(|name| input.get(name).cloned());
        mask.learn_values("secret", values.chain(given).map(Option::unwrap_or_default));
        mask
    }

    /// To be called for each effect in order, live and on replay, before anything about it is recorded.
    pub fn prepare(&mut self, program: &Program, effect: &Effect<'_>, performer: &dyn Performer) {
        if program.withheld.results.contains(effect.at) {
            self.withheld_steps.insert(effect.id.clone());
        }
        let values = performer.withheld(effect).into_iter().enumerate();
        self.learn(values.map(|(at, value)| (format!("{} {at}", effect.id), value)).collect());
    }

    pub fn withholds_result_of(&self, step: &str) -> bool {
        self.withheld_steps.contains(step)
    }

    pub fn learn_values(&mut self, label: &str, values: impl Iterator<Item = Json>) {
        let mut found = Vec::new();
        for (at, mut value) in values.enumerate() {
            let mut texts = Vec::from_iter(value.is_number().then(|| as_text(&value)));
            each_text(&mut value, &mut |text| texts.push(std::mem::take(text)));
            let texts = texts.iter().filter(|text| text.len() <= LONGEST_VALUE);
            let pieces = texts.flat_map(|text| Withheld::values_in(text)).enumerate();
            found.extend(pieces.map(|(piece, it)| (format!("{label} {at}.{piece}"), it.into())));
        }
        self.learn(found);
    }

    fn learn(&mut self, labelled: Vec<(String, String)>) {
        let known = self.values.len();
        for (label, value) in labelled {
            if Withheld::is_worth_hiding(&value) && !self.values.contains(&value) {
                self.values.push(value);
                self.tokens.push(format!("{HIDDEN}({label} of {})", self.run_id));
            }
        }
        if self.values.len() == known {
            return;
        }
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest);
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA));
        let finder = |all| builder.build(all).expect("values are far below the size limit");
        self.finders = Some([&self.values, &self.tokens].map(finder));
        self.all = Secrets::new(self.values.iter().map(|it| (String::new(), it.clone())).collect());
    }

    /// For what a replay does not read.
    pub fn hide(&self, mut json: Json) -> Json {
        self.all.redact_value(&mut json);
        json
    }

    pub fn hide_note(&self, mut note: Event) -> Event {
        if let Some(Ok(data)) = self.finders.as_ref().map(|_| note.read()) {
            note.data = serde_json::value::to_raw_value(&self.hide(data)).expect("it was JSON");
        }
        note
    }

    pub fn hide_fault(&self, fault: Fault) -> Fault {
        let hide = |text: String| self.all.redact(&text).into_owned();
        Fault { message: hide(fault.message), fix: fault.fix.map(hide), ..fault }
    }

    /// A result as it is recorded.
    pub fn conceal(&self, result: Result<Json>) -> Result<Json> {
        let Some([values, _]) = &self.finders else { return result };
        let mut result = replace(result, values, &self.tokens);
        result.iter_mut().for_each(|output| self.keys.redact_value(output));
        result.map_err(|error| self.keys.redact_error(error))
    }

    /// A recorded result as the flow sees it.
    pub fn reveal(&self, result: Result<Json>) -> Result<Json> {
        let Some([_, tokens]) = &self.finders else { return result };
        replace(result, tokens, &self.values)
    }

    /// A run's input as it is recorded.
    pub fn conceal_input(&self, program: &Program, input: &Arguments) -> Arguments {
        let recorded = |name, value: &Json| match (&self.finders, &program.withheld.inputs) {
            (_, withheld) if withheld.contains(name) => HIDDEN.into(),
            (Some([values, _]), _) => replace_in(value.clone(), values, &self.tokens),
            (None, _) => value.clone(),
        };
        input.iter().map(|(name, value)| (name.clone(), recorded(name, value))).collect()
    }

    pub fn reveal_input(&self, input: &Arguments) -> Arguments {
        let reveal = |value: &Json| self.reveal(Ok(value.clone())).unwrap_or_default();
        input.iter().map(|(name, value)| (name.clone(), reveal(value))).collect()
    }
}

fn replace(result: Result<Json>, finder: &AhoCorasick, with: &[String]) -> Result<Json> {
    let swap = |text: String| finder.replace_all(&text, with);
    result.map(|output| replace_in(output, finder, with)).map_err(|error| Error {
        message: swap(error.message),
        code: error.code,
        fix: error.fix.map(swap),
        messages: error.messages.into_iter().map(swap).collect(),
    })
}

fn replace_in(mut json: Json, finder: &AhoCorasick, with: &[String]) -> Json {
    each_text(&mut json, &mut |text| *text = finder.replace_all(text, with));
    json
}

fn each_text(json: &mut Json, visit: &mut impl FnMut(&mut String)) {
    match json {
        Json::String(text) => visit(text),
        Json::Array(items) => items.iter_mut().for_each(|item| each_text(item, visit)),
        Json::Object(fields) => fields.values_mut().for_each(|field| each_text(field, visit)),
        _ => {}
    }
}
