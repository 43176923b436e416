//! The inverted index: for each term, the tools that have it and their BM25F scores.

use std::collections::BTreeMap;

use flowmcp_tool::{Document, Tool};
use rkyv::{Archive, Serialize};

use super::words::{is_filler, term, words};
use crate::index::{Heap, Span};

/// How quickly repeats of a term stop counting.
const SATURATION: f32 = 2.0;
/// How much a long field is discounted.
const LENGTH_EFFECT: f32 = 0.5;
/// In front of a term, marks the entry that gives its share of each tool's title. It sorts last.
pub const IN_TITLE: char = '\u{80}';
const FIELDS: usize = 7;

/// A tool's texts, each with the weight of a word in it.
fn fields<'a>(document: &'a Document, tool: &'a Tool) -> [(f32, Vec<&'a String>); FIELDS] {
    let spec = &tool.spec;
    let details = spec
        .inputs()
        .flat_map(|input| [&input.name, &input.description].into_iter().chain(&input.values));
    [
        (2.5, [&spec.route].into_iter().chain(&tool.keywords).collect()),
        (2.0, vec![&spec.namespace, &document.title]),
        (1.0, vec![&spec.description]),
        (1.0, spec.tags.iter().filter(|tag| !tag.starts_with("cacheTtl")).collect()),
        (0.5, tool.uses.iter().collect()),
        (0.3, vec![&document.description]),
        (0.2, details.collect()),
    ]
}

#[derive(Default, Archive, Serialize)]
pub struct Vocabulary {
    /// Every term in order, each followed by a line break, so that one scan finds parts of terms.
    pub text: String,
    pub terms: Vec<Term>,
}

#[derive(Archive, Serialize)]
pub struct Term {
    pub start: u32,
    /// Names run words together (`openmeteo`), so a match inside one counts.
    pub is_in_a_name: bool,
    /// Pairs of a tool's position (`u32`) and its score (`f32`).
    pub postings: Span,
}

/// Numbers the terms. Most stretches between spaces recur, so each is split and stemmed only once.
#[derive(Default)]
struct Terms<'a> {
    by_chunk: foldhash::HashMap<&'a str, Vec<usize>>,
    by_term: BTreeMap<String, usize>,
}

impl<'a> Terms<'a> {
    fn of(&mut self, texts: &[&'a String]) -> Vec<usize> {
        let mut numbers = Vec::new();
        for chunk in texts.iter().flat_map(|text| text.split_whitespace()) {
            numbers.extend_from_slice(self.by_chunk.entry(chunk).or_insert_with(|| {
                let number = |term| {
                    let next = self.by_term.len();
                    *self.by_term.entry(term).or_insert(next)
                };
                terms_in(chunk).map(number).collect()
            }));
        }
        numbers
    }
}

/// A word such as `CoinGecko` is also known whole, as people type it.
fn terms_in(chunk: &str) -> impl Iterator<Item = String> {
    let parts = words(chunk);
    let whole = (parts.len() == 2).then(|| parts.concat());
    parts.into_iter().chain(whole).filter(|word| !is_filler(word)).map(|word| term(&word))
}

impl Vocabulary {
    pub fn build<'a>(tools: &[(&'a Document, &'a Tool)], heap: &mut Heap) -> Self {
        let mut terms = Terms::default();
        let title = |(_, tool): &(_, &'a Tool)| terms.of(&Vec::from_iter(&tool.spec.title));
        let titles: Vec<_> = tools.iter().map(title).collect();
        let tools: Vec<_> = tools
            .iter()
            .map(|(document, tool)| {
                fields(document, tool).map(|(weight, texts)| (weight, terms.of(&texts)))
            })
            .collect();
        let mean_length: [f32; FIELDS] = std::array::from_fn(|field| {
            tools.iter().map(|fields| fields[field].1.len()).sum::<usize>() as f32
                / tools.len() as f32
        });

        let mut frequencies: Vec<(bool, Vec<(u32, f32)>)> =
            vec![Default::default(); terms.by_term.len()];
        for (tool, fields) in (0..).zip(&tools) {
            for (field, (weight, numbers)) in fields.iter().enumerate() {
                let share = weight
                    / (1.0 - LENGTH_EFFECT
                        + LENGTH_EFFECT * numbers.len() as f32 / mean_length[field]);
                for &number in numbers {
                    let (is_in_a_name, by_tool) = &mut frequencies[number];
                    *is_in_a_name |= field < 2;
                    match by_tool.last_mut() {
                        Some((last, frequency)) if *last == tool => *frequency += share,
                        _ => by_tool.push((tool, share)),
                    }
                }
            }
        }

        let mut shares = vec![Vec::new(); terms.by_term.len()];
        for (tool, mut numbers) in (0..).zip(titles) {
            numbers.sort_unstable();
            numbers.dedup();
            numbers.iter().for_each(|at| shares[*at].push((tool, 1.0 / numbers.len() as f32)));
        }

        let mut vocabulary = Self::default();
        for (text, &number) in &terms.by_term {
            let (is_in_a_name, by_tool) = &frequencies[number];
            // A tool that mentions a term only in passing does little to make it common.
            let spread: f32 = by_tool.iter().map(|(_, frequency)| frequency.min(1.0)).sum();
            let rarity = (1.0 + (tools.len() as f32 - spread + 0.5) / (spread + 0.5)).ln();
            let score =
                |frequency: f32| rarity * frequency * (SATURATION + 1.0) / (frequency + SATURATION);
            let scores = by_tool.iter().map(|(tool, frequency)| (*tool, score(*frequency)));
            vocabulary.push(text, *is_in_a_name, scores, heap);
        }
        for (text, &number) in terms.by_term.iter().filter(|(_, at)| !shares[**at].is_empty()) {
            vocabulary.push(
                &format!("{IN_TITLE}{text}"),
                false,
                shares[number].iter().copied(),
                heap,
            );
        }
        vocabulary
    }

    fn push(
        &mut self,
        text: &str,
        is_in_a_name: bool,
        postings: impl Iterator<Item = (u32, f32)>,
        heap: &mut Heap,
    ) {
        let bytes = postings.flat_map(|(tool, score)| [tool.to_le_bytes(), score.to_le_bytes()]);
        let postings = heap.push(bytes.flatten().collect::<Vec<_>>());
        self.terms.push(Term { start: self.text.len() as u32, is_in_a_name, postings });
        self.text.extend([text, "\n"]);
    }
}
