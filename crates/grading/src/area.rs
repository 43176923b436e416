//! The eleven areas that are graded, and the questions of each.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Flow;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum Area {
    Tool,
    Schema,
    Namespace,
    Description,
    NamespaceSkills,
    AboutNamespace,
    AboutSelection,
    SkillsL1,
    SkillsL2,
    SkillsL3,
    Selection,
}

/// In the order of `Area`, which is the order in which they are asked.
const AREAS: [(Area, &str, &[&str]); 11] = [
    (
        Area::Tool,
        "single-test",
        &[
            "Does the documentation link lead to a page that answers?",
            "Does the declared output schema describe what the API really sent?",
            "If a key is needed, does its name belong to the API's own domain?",
            "Is the description free of advertising and superlatives?",
            "Is the description written neutrally, in the third person?",
            "Do all parameter names follow one style of casing?",
            "Do the tests use values that someone would really ask for?",
            "Does the tool's name say what it does?",
            "Can a caller learn how the tool fails, and why?",
            "Does the verb that starts the name match what the request does?",
        ],
    ),
    (
        Area::Schema,
        "tools-aggregate-schema",
        &[
            "Can each tool be told from the others by its name?",
            "Do the tools' names follow one pattern?",
            "Do the tags fit the tools and each other?",
            "Are the same server parameters used in the same way throughout?",
            "Are the API's main endpoints on this subject covered?",
            "Do the descriptions read as if one author wrote them?",
        ],
    ),
    (
        Area::Namespace,
        "tools-aggregate-namespace",
        &[
            "Are there enough tools to do real work with this provider?",
            "Are the provider's main uses covered?",
            "Does each tool do something that no other one does?",
            "Are there both lookups of one item and lists or summaries?",
            "Is it said what the provider offers but the schemas leave out?",
        ],
    ),
    (
        Area::Description,
        "namespace-description",
        &[
            "Do the descriptions say briefly and clearly what this provider is?",
            "Do they agree with what the provider really offers?",
            "Do they say where the provider's coverage ends?",
            "Can the namespace's name be understood without knowing an abbreviation?",
        ],
    ),
    (
        Area::NamespaceSkills,
        "namespace-skills",
        &[
            "Are the skills about this provider's subject?",
            "Does each follow a task that its readers really have?",
            "Are the tools used in an order that makes sense?",
            "Is the text free of advertising?",
            "Does it draw on knowledge of the field, and say so?",
            "Does it keep to the tools of its own namespace?",
        ],
    ),
    (
        Area::AboutNamespace,
        "about-namespace",
        &[
            "Is there an About page with real content?",
            "Is it written for the people who will use the provider?",
            "Does it make clear what they gain?",
            "Are its examples ones that they would meet?",
            "Is it free of advertising?",
            "Does it link to the terms of use or the prices?",
            "Could someone decide from it whether to adopt the provider?",
        ],
    ),
    (
        Area::AboutSelection,
        "about-selection",
        &[
            "Is there an About page with real content?",
            "Is the selection's theme clear?",
            "Does it show a concrete use?",
            "Does it say why each namespace is included?",
            "Does it explain the levels of its skills?",
            "Is it free of advertising?",
            "Could someone decide from it whether to adopt the selection?",
        ],
    ),
    (
        Area::SkillsL1,
        "selection-skills-L1",
        &[
            "Does each skill need just one tool call?",
            "Does it use its readers' own words?",
            "Does it ask for as little input as it can?",
            "Does it matter to the selection's theme?",
        ],
    ),
    (
        Area::SkillsL2,
        "selection-skills-L2",
        &[
            "Does each skill make sound use of the level 1 skills?",
            "Does it say what it adds to them?",
            "Does it avoid repeating them?",
            "Does it condense results rather than pass them on?",
            "Does it follow a task that people really have?",
        ],
    ),
    (
        Area::SkillsL3,
        "selection-skills-L3",
        &[
            "Does each skill fit into its readers' daily work?",
            "Does it build on the level 2 skills?",
            "Would a natural request set it off?",
            "Can the reader act on its result?",
            "Does it avoid repeating the field's documentation?",
            "Does it combine several namespaces?",
        ],
    ),
    (
        Area::Selection,
        "selection-aggregate",
        &[
            "Is the selection broad enough? Five namespaces make a group, and seven a full one.",
            "Do its members form one topic?",
            "Do the members deliver what its About page and description promise?",
            "Does it serve the tasks of the people it is meant for?",
        ],
    ),
];

impl Area {
    pub fn all() -> impl Iterator<Item = Self> {
        AREAS.into_iter().map(|(area, ..)| area)
    }

    pub fn name(self) -> &'static str {
        AREAS[self as usize].1
    }

    /// Each question's id and text.
    pub fn questions(self) -> Vec<(String, &'static str)> {
        let numbered = (1..).zip(AREAS[self as usize].2);
        numbered.map(|(number, text)| (format!("Q-{self}-{number:02}"), *text)).collect()
    }

    pub fn flow(self) -> Flow {
        if self as usize >= Self::AboutSelection as usize {
            Flow::Selection
        } else {
            Flow::Provider
        }
    }

    pub fn is_of_schema(self) -> bool {
        matches!(self, Self::Tool | Self::Schema)
    }

    /// Whether it is judged through the eyes of a kind of reader.
    pub(crate) fn needs_persona(self) -> bool {
        self as usize >= Self::NamespaceSkills as usize
    }

    pub(crate) fn is_of_skills(self) -> bool {
        matches!(self, Self::NamespaceSkills | Self::SkillsL1 | Self::SkillsL2 | Self::SkillsL3)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Area {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::all().find(|area| area.name() == name.trim()).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            format!("\"{name}\" is not an area; the areas are {}", names.join(", "))
        })
    }
}

impl TryFrom<String> for Area {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<Area> for &str {
    fn from(area: Area) -> Self {
        area.name()
    }
}
