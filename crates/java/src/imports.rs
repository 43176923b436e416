//! The classes that a file may name, and the imports that its code therefore needs.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use crate::syntax::outside_strings;
use crate::{Package, Place, template};

const LIBRARIES: &[&str] = &[
    "io.github.yannfavinleveque.agentic.agent.model.FunctionCall",
    "jakarta.servlet.http.HttpServletRequest",
    "java.io.IOException",
    "java.lang.Boolean",
    "java.lang.Double",
    "java.lang.Exception",
    "java.lang.Long",
    "java.lang.Math",
    "java.lang.Object",
    "java.lang.Override",
    "java.lang.String",
    "java.util.List",
    "org.springframework.context.ApplicationEventPublisher",
    "org.springframework.context.event.EventListener",
    "org.springframework.http.ResponseEntity",
    "org.springframework.scheduling.annotation.Async",
    "org.springframework.scheduling.annotation.Scheduled",
    "org.springframework.stereotype.Component",
    "org.springframework.stereotype.Service",
    "org.springframework.web.bind.annotation.DeleteMapping",
    "org.springframework.web.bind.annotation.GetMapping",
    "org.springframework.web.bind.annotation.PatchMapping",
    "org.springframework.web.bind.annotation.PostMapping",
    "org.springframework.web.bind.annotation.PutMapping",
    "org.springframework.web.bind.annotation.RestController",
];

/// A tool's body can have no imports of its own, so it gets those of these that it names.
const FOR_TOOLS: &[(&str, &str)] = &[
    ("java.math", "BigDecimal BigInteger"),
    ("java.time", "Duration Instant LocalDate LocalDateTime ZoneId ZonedDateTime"),
    (
        "java.util",
        "ArrayList Arrays Collections HashMap LinkedHashMap Locale Map Objects Optional Set",
    ),
    ("java.util.stream", "Collectors"),
];

pub struct Imports {
    /// By simple name: the qualified name, and the node that asks for the class.
    known: HashMap<String, (String, Option<Rc<Place>>)>,
}

impl Imports {
    pub fn new(package: &Package) -> Self {
        let mut imports = Self { known: HashMap::new() };
        let runtime = template::runtime_classes().map(|class| format!("{package}.runtime.{class}"));
        for class in LIBRARIES.iter().map(|class| class.to_string()).chain(runtime) {
            imports.add(class, None);
        }
        imports
    }

    pub fn for_tools(package: &Package) -> Self {
        let mut imports = Self::new(package);
        for (package, classes) in FOR_TOOLS {
            classes
                .split(' ')
                .for_each(|class| drop(imports.add(format!("{package}.{class}"), None)));
        }
        imports
    }

    pub fn has(&self, simple_name: &str) -> bool {
        self.known.contains_key(simple_name)
    }

    /// How code names the class: by its simple name, unless another class has that.
    pub fn add(&mut self, qualified: String, place: Option<Rc<Place>>) -> String {
        let simple = qualified.rsplit('.').next().unwrap_or_default().to_owned();
        let (known, _) = self.known.entry(simple.clone()).or_insert((qualified.clone(), place));
        if *known == qualified { simple } else { qualified }
    }

    /// The sorted classes that these lines name, but for those that `package` sees anyway.
    pub fn needed<'a>(
        &self,
        lines: impl Iterator<Item = &'a str>,
        package: &str,
    ) -> BTreeMap<&str, Option<Rc<Place>>> {
        let is_implicit = |class: &str| {
            class.rsplit_once('.').is_some_and(|(its, _)| its == package || its == "java.lang")
        };
        lines
            .flat_map(class_names)
            .filter_map(|name| self.known.get(name))
            .filter(|(class, _)| !is_implicit(class))
            .map(|(class, place)| (class.as_str(), place.clone()))
            .collect()
    }
}

fn class_names(line: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    outside_strings(line)
        .filter(|(_, character)| character.is_ascii_uppercase())
        .filter(move |(at, _)| !line[..*at].ends_with(|c| is_in_name(c) || c == '.'))
        .filter_map(move |(at, _)| line[at..].split(|c| !is_in_name(c)).next())
}
