//! Which terms of the vocabulary a query's term stands for, and how surely.

use super::query::Wanted;
use super::vocabulary::{ArchivedTerm, ArchivedVocabulary, IN_TITLE};

const SHORTEST_PART: usize = 4;
const AS_START: f32 = 0.45;
const INSIDE_NAME: f32 = 0.4;
const AS_LONGER_FORM: f32 = 0.45;
const AS_TOPIC: f32 = 0.5;
const AS_TYPO: f32 = 0.4;

impl ArchivedVocabulary {
    pub fn matches(&self, wanted: &Wanted) -> Vec<(&ArchivedTerm, f32)> {
        let topics = wanted.topics.iter().filter_map(|topic| Some((self.get(topic)?, AS_TOPIC)));
        self.spelt_like(&wanted.term).into_iter().chain(topics).collect()
    }

    pub fn in_titles(&self, wanted: &Wanted) -> Option<&ArchivedTerm> {
        self.get(&format!("{IN_TITLE}{}", wanted.term))
    }

    fn spelt_like(&self, wanted: &str) -> Vec<(&ArchivedTerm, f32)> {
        let mut matches: Vec<_> = self.get(wanted).map(|term| (term, 1.0)).into_iter().collect();
        if wanted.len() < SHORTEST_PART {
            return matches;
        }
        for at in memchr::memmem::find_iter(self.text.as_bytes(), wanted) {
            let term = &self.terms
                [self.terms.partition_point(|term| term.start.to_native() as usize <= at) - 1];
            if term.start.to_native() as usize == at {
                matches.extend((self.spelling(term) != wanted).then_some((term, AS_START)));
            } else if term.is_in_a_name {
                matches.push((term, INSIDE_NAME));
            }
        }
        let shorter =
            (SHORTEST_PART + 1..wanted.len()).filter_map(|length| self.get(wanted.get(..length)?));
        matches.extend(shorter.map(|term| (term, AS_LONGER_FORM)));
        if matches.is_empty() && wanted.len() > SHORTEST_PART {
            matches.extend(self.one_slip_from(wanted).map(|term| (term, AS_TYPO)));
        }
        matches
    }

    fn spelling(&self, term: &ArchivedTerm) -> &str {
        self.text[term.start.to_native() as usize..].split('\n').next().unwrap_or_default()
    }

    fn starting_at(&self, text: &str) -> &[ArchivedTerm] {
        &self.terms[self.terms.partition_point(|term| self.spelling(term) < text)..]
    }

    fn get(&self, wanted: &str) -> Option<&ArchivedTerm> {
        self.starting_at(wanted).first().filter(|term| self.spelling(term) == wanted)
    }

    /// People rarely mistype a first letter, which leaves few terms to compare.
    fn one_slip_from<'a>(&'a self, wanted: &str) -> impl Iterator<Item = &'a ArchivedTerm> {
        let first = wanted.get(..1).unwrap_or(wanted);
        self.starting_at(first)
            .iter()
            .take_while(move |term| self.spelling(term).starts_with(first))
            .filter(move |term| {
                let spelling = self.spelling(term);
                spelling.len().abs_diff(wanted.len()) <= 1
                    && strsim::osa_distance(spelling, wanted) == 1
            })
    }
}
