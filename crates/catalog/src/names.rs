//! Giving every tool a name and an ID of its own.

use std::collections::{HashMap, HashSet};

use flowmcp_tool::{ResourceRole, ToolSpec, digest};

const MAX_LENGTH: usize = 63;

pub struct Origin<'a> {
    pub source: &'a str,
    pub file: &'a str,
    pub namespace: &'a str,
    pub route: &'a str,
    /// What `resource_name` gives.
    pub resource_name: Option<String>,
}

/// How much it takes to tell a tool from those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, rkyv::Archive, rkyv::Serialize)]
pub enum IdForm {
    Plain,
    WithSource,
    ByFile,
}

pub struct Assigned {
    pub name: String,
    pub id_form: IdForm,
}

/// `<route>_<namespace>` in snake case, as every FlowMCP runtime spells it.
pub fn wire_name(route: &str, namespace: &str) -> String {
    let joined = format!("{}_{}", snake_case(route), snake_case(namespace));
    plain(joined.chars().take(MAX_LENGTH))
}

/// A resource's tools keep their case: `<query>_<namespace>`, and an add-on's `<namespace>.<method>`.
pub fn resource_name(spec: &ToolSpec) -> Option<String> {
    let ToolSpec { route, namespace, .. } = spec;
    let name = match spec.resource.as_ref()?.role {
        ResourceRole::Generated => format!("{namespace}.{route}"),
        ResourceRole::Query | ResourceRole::Document => format!("{route}_{namespace}"),
    };
    Some(name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_"))
}

fn snake_case(name: &str) -> String {
    let mut snake = String::with_capacity(name.len() + 4);
    let mut after_lowercase = false;
    for letter in name.chars() {
        if after_lowercase && letter.is_ascii_uppercase() {
            snake.push('_');
        }
        after_lowercase = letter.is_ascii_lowercase() || letter.is_ascii_digit();
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

fn plain(name: impl Iterator<Item = char>) -> String {
    name.filter(|c| *c != ':').map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

/// The first tool with a name keeps it. A later one gets a suffix that says where it is from,
/// and that therefore does not depend on how many others there are.
pub fn assign(tools: &[Origin]) -> Vec<Assigned> {
    let by_rule = |tool: &Origin| {
        tool.resource_name.clone().unwrap_or_else(|| wire_name(tool.route, tool.namespace))
    };
    let wire_names: Vec<_> = tools.iter().map(by_rule).collect();
    let mut taken: HashSet<String> = wire_names.iter().cloned().collect();
    let mut owners: HashMap<&str, &Origin> = HashMap::new();
    let (mut ids, mut ids_in_source) = (HashSet::new(), HashSet::new());

    let assign = |(tool, wire_name)| {
        let (tool, wire_name): (&Origin, &String) = (tool, wire_name);
        let owner = *owners.entry(wire_name).or_insert(tool);
        let name = if std::ptr::eq(owner, tool) {
            wire_name.clone()
        } else {
            let mut names = suffixes(tool, owner).map(|suffix| with_suffix(wire_name, &suffix));
            names.find(|name| taken.insert(name.clone())).expect("the suffixes never run out")
        };
        let id_form = match (
            ids.insert((tool.namespace, tool.route)),
            ids_in_source.insert((tool.source, tool.namespace, tool.route)),
        ) {
            (true, _) => IdForm::Plain,
            (false, true) => IdForm::WithSource,
            (false, false) => IdForm::ByFile,
        };
        Assigned { name, id_form }
    };
    tools.iter().zip(&wire_names).map(assign).collect()
}

fn suffixes<'a>(tool: &'a Origin, owner: &Origin) -> impl Iterator<Item = String> + 'a {
    let stem = tool.file.rsplit('/').next().and_then(|name| name.split('.').next());
    let readable = if tool.source == owner.source {
        stem.filter(|_| tool.file != owner.file)
    } else {
        Some(tool.source)
    };
    let readable =
        readable.map(|text| plain(snake_case(text).chars()).trim_matches('_').to_owned());
    let hashed = (0_u32..).map(|round| {
        digest([tool.source, tool.file, tool.route, &round.to_string()])[..6].to_owned()
    });
    readable.into_iter().filter(|text| (1..MAX_LENGTH / 2).contains(&text.len())).chain(hashed)
}

fn with_suffix(name: &str, suffix: &str) -> String {
    format!("{}_{suffix}", &name[..name.len().min(MAX_LENGTH - 1 - suffix.len())])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn wire_names_follow_the_formats_rule() {
        assert_eq!(wire_name("getHTTPStatusV2", "my-api"), "get_httpstatus_v2_my_api");
        assert_eq!(wire_name("/nft/:token_id", "chain"), "_nft_token_id_chain");
    }

    #[test]
    fn a_later_tool_is_named_after_its_file_or_source() {
        let tool = |source, file, route| Origin {
            source,
            file,
            namespace: "sea",
            route,
            resource_name: None,
        };
        let assigned = assign(&[
            tool("a", "x/one.mjs", "getTide"),
            tool("a", "x/waterLevels.mjs", "getTide"),
            tool("b", "x/one.mjs", "getTide"),
        ]);
        let names: Vec<_> =
            assigned.iter().map(|tool| (tool.name.as_str(), tool.id_form)).collect();
        assert_eq!(
            names,
            [
                ("get_tide_sea", IdForm::Plain),
                ("get_tide_sea_water_levels", IdForm::ByFile),
                ("get_tide_sea_b", IdForm::WithSource)
            ]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn names_are_unique_and_plain(parts in prop::collection::vec(("[ab]", "[ab]", "[ab_]{1,3}", "(x{62})?[aA_:é]{1,2}"), 0..40)) {
            let tools: Vec<_> = parts.iter().map(|(source, file, namespace, route)| Origin { source, file, namespace, route, resource_name: None }).collect();
            let names: HashSet<_> = assign(&tools).into_iter().map(|tool| tool.name).collect();
            prop_assert_eq!(names.len(), tools.len());
            for name in names {
                prop_assert!(name.len() <= MAX_LENGTH && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
            }
        }
    }
}
