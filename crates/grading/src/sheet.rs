//! The answer sheet: what a grader is to fill in, and reading it back.

use flowmcp_tool::{Code, Error, Result, nearest};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::entry::Answer;
use crate::score::{SCALE, is_score};
use crate::{Area, Job, Subject, mean};

/// One thing that is graded in one area.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub area: Area,
    pub schema: Option<&'a Subject>,
    pub tool: Option<&'a str>,
}

pub struct Sheet<'a> {
    pub(crate) areas: IndexMap<Area, Vec<Slot<'a>>>,
}

/// A filled sheet, as it is handed in.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with taskId, scores and areas")]
pub struct Scores {
    pub task_id: Option<String>,
    /// Left from an older protocol. It is counted, and never graded.
    pub scores: Vec<Value>,
    pub areas: Option<Vec<AreaScores>>,
    pub llm_model: Option<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with area and results")]
pub struct AreaScores {
    area: Area,
    #[serde(default)]
    results: Vec<Scored>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with scores")]
struct Scored {
    schema: Option<String>,
    tool: Option<String>,
    scores: Map<String, Value>,
    reasoning: Option<String>,
    improvement_hints: Option<Vec<String>>,
}

/// The checked answers for one entry.
pub struct Answered<'a> {
    pub(crate) slot: Slot<'a>,
    pub(crate) answers: Vec<Answer>,
    pub(crate) hints: Vec<String>,
}

pub(crate) fn refused(why: impl Into<String>) -> Error {
    Error::new(Code::ScoresRefused, why).fix("Nothing was written. Correct the scores, and retry.")
}

impl Slot<'_> {
    pub fn of(area: Area) -> Self {
        Self { area, schema: None, tool: None }
    }

    fn fits(&self, result: &Scored) -> bool {
        let schema = self.schema.map(|schema| &schema.name);
        self.tool == result.tool.as_deref().filter(|tool| !tool.is_empty())
            && result.schema.as_ref().is_none_or(|name| Some(name) == schema)
    }
}

impl Scores {
    pub fn parse(text: &str) -> Result<Self> {
        let json: Value = flowmcp_tool::json::parse(text)
            .map_err(|cause| refused(format!("Invalid JSON: {cause}")))?;
        serde_path_to_error::deserialize(json).map_err(|cause| refused(cause.to_string()))
    }

    /// Reads a model's reply, which may have words or a fence around the JSON.
    pub fn within(reply: &str) -> Result<Self> {
        let at = |(start, _)| {
            serde_json::Deserializer::from_str(&reply[start..]).into_iter::<Value>().next()?.ok()
        };
        let mut objects = reply.match_indices('{').filter_map(at);
        let mut json = (objects.find(|json| json["areas"].is_array()))
            .ok_or_else(|| refused("the reply holds no JSON object with areas"))?;
        json["scores"] = json!([]);
        Self::parse(&json.to_string())
    }

    pub fn area_names(&self) -> Vec<Area> {
        self.areas.iter().flatten().map(|given| given.area).collect()
    }
}

impl<'a> Sheet<'a> {
    pub fn new(job: &'a Job, areas: impl IntoIterator<Item = Area>) -> Self {
        Self { areas: areas.into_iter().map(|area| (area, job.slots(area))).collect() }
    }

    /// Smaller sheets that ask the same between them: one for each schema, and one for the rest.
    pub fn parts(&self, job: &'a Job) -> Vec<(Option<&'a Subject>, Self)> {
        let part = |schema: Option<&'a Subject>| {
            let is_own = |slot: &&Slot| slot.schema.map(Subject::id) == schema.map(Subject::id);
            let areas = self.areas.iter().map(|(area, slots)| {
                (*area, slots.iter().filter(is_own).copied().collect::<Vec<_>>())
            });
            let areas: IndexMap<_, _> = areas
                .filter(|(area, slots)| !slots.is_empty() && !job.is_deferred(*area))
                .collect();
            (!areas.is_empty()).then_some((schema, Self { areas }))
        };
        job.scope().iter().map(Some).chain([None]).filter_map(part).collect()
    }

    /// How many results an area takes.
    pub(crate) fn asked(&self, area: Area) -> usize {
        if area.is_of_schema() { self.areas[&area].len() } else { area.questions().len() }
    }

    /// The sheet with every score null.
    pub(crate) fn blank(&self, job: &Job, task_id: &str) -> Value {
        let results = |area: Area, slots: &[Slot]| -> Value {
            let nulls = || area.questions().into_iter().map(|(id, _)| (id, Value::Null));
            if !area.is_of_schema() {
                let one = |score| json!({ "scores": Value::from_iter([score]), "reasoning": "" });
                return nulls().map(one).collect();
            }
            let of_slot = |slot: &Slot| {
                let schema = slot.schema.filter(|_| job.only.is_none()).map(|it| it.name.as_str());
                let names = [("schema", schema), ("tool", slot.tool)].into_iter();
                let mut result: Value =
                    names.filter_map(|(key, name)| Some((key, name?))).collect();
                (result["scores"], result["reasoning"]) = (nulls().collect(), "".into());
                result
            };
            slots.iter().map(of_slot).collect()
        };
        let areas = self.areas.iter().filter(|(area, _)| !job.is_deferred(**area));
        let areas =
            areas.map(|(area, slots)| json!({ "area": area, "results": results(*area, slots) }));
        json!({ "taskId": task_id, "scores": [], "areas": areas.collect::<Value>() })
    }

    /// Checks everything before anything is kept. An area without results gives no entry.
    pub fn read(&self, scores: &Scores) -> Result<Vec<Answered<'a>>> {
        let (mut answered, mut seen) = (Vec::new(), Vec::new());
        for AreaScores { area, results } in scores.areas.iter().flatten() {
            let Some(slots) = self.areas.get(area) else {
                let asked: Vec<_> = self.areas.keys().map(|area| area.name()).collect();
                let asked = asked.join(", ");
                return Err(refused(format!("{area} is not in the emitted set ({asked})")));
            };
            if seen.contains(area) {
                return Err(refused(format!("{area} is given twice")));
            }
            seen.push(*area);
            let (given, asked) = (results.len(), self.asked(*area));
            let is_all_in_one =
                !area.is_of_schema() && given == 1 && results[0].scores.len() == asked;
            if given > 0 && given != asked && !is_all_in_one && scores.task_id.is_some() {
                return Err(refused(format!(
                    "{area} has {given} result(s), but {asked} were asked"
                )));
            }
            let read = match (area.is_of_schema(), given) {
                (_, 0) => continue,
                (true, _) => one_each(slots, results),
                (false, _) => pooled(slots[0], results).map(|one| vec![one]),
            };
            answered.extend(read.map_err(|error| error.within(area))?);
        }
        Ok(answered)
    }

    /// Like `read`, for a grader that may leave nothing out.
    pub fn read_whole(&self, scores: &Scores) -> Result<Vec<Answered<'a>>> {
        let answered = self.read(scores)?;
        for (area, slots) in &self.areas {
            for (id, _) in area.questions() {
                let has = |one: &&Answered| one.answers.iter().any(|answer| answer.dimension == id);
                if answered.iter().filter(has).count() < slots.len() {
                    return Err(refused(format!("an answer to {id} is missing")));
                }
            }
        }
        Ok(answered)
    }
}

/// A result that names no schema takes the first free slot that fits it.
fn one_each<'a>(slots: &[Slot<'a>], results: &[Scored]) -> Result<Vec<Answered<'a>>> {
    let (mut free, mut results) = (slots.to_vec(), Vec::from_iter(results));
    results.sort_by_key(|result| result.schema.is_none());
    let answer = |result: &Scored| {
        let names: Vec<_> = result.schema.iter().chain(&result.tool).map(String::as_str).collect();
        let name = names.join("/");
        let Some(position) = free.iter().position(|slot| slot.fits(result)) else {
            return Err(refused(misfit(slots, result, &name)));
        };
        let answered = pooled(free.remove(position), std::slice::from_ref(result));
        answered.map_err(|error| if name.is_empty() { error } else { error.within(name) })
    };
    results.into_iter().map(answer).collect()
}

fn pooled<'a>(slot: Slot<'a>, results: &[Scored]) -> Result<Answered<'a>> {
    let questions = slot.area.questions();
    let ids = || questions.iter().map(|(id, _)| id.as_str());
    let (mut answers, mut hints) = (Vec::new(), Vec::new());
    for result in results {
        for (id, score) in &result.scores {
            if ids().all(|known| known != id) {
                let (first, last) = (&questions[0].0, &questions[questions.len() - 1].0);
                return Err(refused(format!(
                    "unknown question \"{id}\"; they are {first} to {last}"
                )));
            }
            if !is_score(score) {
                return Err(refused(format!("{id} has the score {score}, but takes {SCALE}")));
            }
            let reasoning = result.reasoning.clone().unwrap_or_default();
            answers.push(Answer { dimension: id.clone(), score: score.clone(), reasoning });
        }
        hints.extend(result.improvement_hints.iter().flatten().cloned());
    }
    mean(answers.iter().map(|answer| &answer.score))
        .map(|_| Answered { slot, answers, hints })
        .ok_or_else(|| refused("no answer is scorable"))
}

/// Why a result, which is called `name`, has no slot left.
fn misfit(slots: &[Slot], result: &Scored, name: &str) -> String {
    let unknown = |noun: &str, given: &String, known: Vec<&str>| {
        let near = nearest(given, known.iter().copied()).map(|it| format!(" (did you mean {it}?)"));
        let text = format!("unknown {noun} \"{given}\"{}", near.unwrap_or_default());
        (!known.contains(&given.as_str())).then_some(text)
    };
    let schemas = slots.iter().filter_map(|slot| Some(slot.schema?.name.as_str())).collect();
    let tools = slots.iter().filter_map(|slot| slot.tool).collect();
    let of_schema = result.schema.as_ref().and_then(|given| unknown("schema", given, schemas));
    let of_tool = result.tool.as_ref().and_then(|given| unknown("tool", given, tools));
    of_schema.or(of_tool).unwrap_or_else(|| match &result.tool {
        _ if slots.iter().any(|slot| slot.fits(result)) => format!("\"{name}\" is scored twice"),
        None => "a result names no tool".to_owned(),
        Some(_) => format!("unknown tool \"{name}\""),
    })
}
