//! Ranked search, for keywords and for whole sentences.

mod matching;
mod query;
mod vocabulary;
mod words;

use flowmcp_tool::Result;

use self::vocabulary::ArchivedTerm;
pub use self::vocabulary::Vocabulary;
use crate::{Index, ToolRef};

/// A tool that is named outright comes first.
const NAMED_OUTRIGHT: f32 = 100.0;
/// Of two similar tools, the one that can be called now comes first.
const DISABLED: f32 = 0.8;
/// In a query of this few terms each one is meant, so a tool that lacks one falls behind.
const KEYWORD_QUERY: usize = 3;
/// What a tool gains if the query has all of its title: "create an issue" is not "Create an issue type".
const WHOLE_TITLE: f32 = 0.4;

pub struct Ranking<'a> {
    pub match_count: usize,
    pub best: Vec<Hit<'a>>,
}

pub struct Hit<'a> {
    pub tool: ToolRef<'a>,
    pub score: f32,
}

impl Index {
    pub fn search(
        &self,
        query: &str,
        limit: usize,
        is_disabled: impl Fn(ToolRef) -> bool,
    ) -> Result<Ranking<'_>> {
        let scores = self.scores(&query::parse(query))?;
        let named = self.find(query.trim()).map(ToolRef::name);
        let mut hits = Vec::new();
        for (tool, score) in self.tools().zip(scores) {
            let score = if named == Some(tool.name()) { score + NAMED_OUTRIGHT } else { score };
            if score > 0.0 && tool.is_offered() {
                hits.push(Hit {
                    tool,
                    score: if is_disabled(tool) { score * DISABLED } else { score },
                });
            }
        }
        let match_count = hits.len();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(limit);
        Ok(Ranking { match_count, best: hits })
    }

    /// For each tool, the sum over the wanted terms of its best match for each.
    fn scores(&self, wanted: &[query::Wanted]) -> Result<Vec<f32>> {
        let mut scores = vec![0.0_f32; self.tools().len()];
        let (mut best_for_term, mut covered) = (scores.clone(), scores.clone());
        let mut title_share = scores.clone();
        for term in wanted {
            if let Some(found) = self.tables().vocabulary.in_titles(term) {
                self.postings(found)?.for_each(|(tool, share)| title_share[tool] += share);
            }
            for (found, certainty) in self.tables().vocabulary.matches(term) {
                for (tool, score) in self.postings(found)? {
                    best_for_term[tool] = best_for_term[tool].max(certainty * score);
                }
            }
            for (tool, best) in
                best_for_term.iter_mut().enumerate().filter(|(_, best)| **best > 0.0)
            {
                scores[tool] += term.weight * std::mem::take(best);
                covered[tool] += term.weight;
            }
        }
        if (1..=KEYWORD_QUERY).contains(&wanted.len()) {
            let total: f32 = wanted.iter().map(|term| term.weight).sum();
            scores.iter_mut().zip(covered).for_each(|(score, covered)| *score *= covered / total);
        }
        for (score, share) in scores.iter_mut().zip(title_share) {
            *score *= 1.0 + WHOLE_TITLE * share.powi(3);
        }
        Ok(scores)
    }

    fn postings(&self, term: &ArchivedTerm) -> Result<impl Iterator<Item = (usize, f32)>> {
        let pairs = self.read(&term.postings)?.as_chunks::<4>().0.as_chunks::<2>().0.iter();
        Ok(pairs
            .map(|[tool, score]| (u32::from_le_bytes(*tool) as usize, f32::from_le_bytes(*score))))
    }
}
