//! Java identifiers for the names in a flow. Each is ASCII letters and digits, whatever it is made from.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::str::FromStr;

use deunicode::deunicode;
use flowmcp_tool::{Code, Error};
use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToUpperCamelCase};
use serde::{Deserialize, Serialize};

const LONGEST: usize = 60;

const KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const continue \
    default do double else enum extends false final finally float for goto if implements import \
    instanceof int interface long native new null package private protected public return short \
    static strictfp super switch synchronized this throw throws transient true try void volatile while";

/// Legal in some places, but not as a method or a record's component.
const AWKWARD: &str =
    "clone equals finalize getClass hashCode notify notifyAll record toString var wait yield";

/// A Java package, such as `com.example`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Package(String);

impl Package {
    pub(crate) fn folder(&self) -> String {
        format!("src/main/java/{}", self.0.replace('.', "/"))
    }
}

impl Default for Package {
    fn default() -> Self {
        Self("com.example".to_owned())
    }
}

impl FromStr for Package {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_the_jdks = text.split('.').next() == Some("java");
        if is_qualified(text) && !is_the_jdks {
            return Ok(Self(text.to_owned()));
        }
        Err(Error::new(Code::Usage, format!("\"{text}\" cannot be a Java package"))
            .fix("Join words with dots, as in com.example.shop. None may be a Java keyword."))
    }
}

impl TryFrom<String> for Package {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == name)
}

pub fn is_qualified(name: &str) -> bool {
    name.split('.').all(is_identifier)
}

/// `noun` stands in front of a name that starts with no letter.
fn words(name: &str, noun: &str) -> String {
    let mut words = deunicode(name).replace(|c: char| !c.is_ascii_alphanumeric(), " ");
    words = words.trim().chars().take(LONGEST).collect();
    match words.starts_with(|first: char| first.is_ascii_alphabetic()) {
        true => words,
        false => format!("{noun} {words}"),
    }
}

pub fn upper_camel(name: &str, noun: &str) -> String {
    words(name, noun).to_upper_camel_case()
}

pub fn lower_camel(name: &str, noun: &str) -> String {
    words(name, noun).to_lower_camel_case()
}

pub fn shouty(name: &str, noun: &str) -> String {
    words(name, noun).to_shouty_snake_case()
}

/// The names of one scope.
#[derive(Debug, Clone, Default)]
pub struct Names {
    taken: HashSet<String>,
    last_numbers: HashMap<String, usize>,
}

impl Names {
    pub fn with<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        Self { taken: taken.into_iter().map(str::to_owned).collect(), ..Self::default() }
    }

    /// The identifier itself, or with a number if it is taken.
    pub fn claim(&mut self, identifier: String) -> String {
        let mut name = identifier.clone();
        while !self.taken.insert(name.clone()) {
            let number = self.last_numbers.entry(identifier.clone()).or_insert(1);
            *number += 1;
            name = format!("{identifier}{number}");
        }
        name
    }

    /// For a variable, a method or a label.
    pub fn member(&mut self, name: &str) -> String {
        let name = lower_camel(name, "value");
        let is_free = is_identifier(&name) && !AWKWARD.split(' ').any(|awkward| awkward == name);
        self.claim(if is_free { name } else { name + "Value" })
    }
}
