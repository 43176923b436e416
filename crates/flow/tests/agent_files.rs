//! Reading agent files, whatever they hold.

use std::path::Path;

use flowmcp_flow::agent::{Folders, Loaded, load};
use flowmcp_flow::ir::PromptPart;
use flowmcp_flow::{Surroundings, Target};
use flowmcp_tool::{Arguments, Code, Error, Result, ToolSpec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

/// Every file has this text.
struct Everywhere<'a>(&'a str);

impl Surroundings for Everywhere<'_> {
    fn read(&self, _: &Path) -> Result<Option<String>> {
        Ok(Some(self.0.to_owned()))
    }

    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn tool(&self, address: &str) -> Result<ToolSpec> {
        Err(Error::new(Code::ToolNotFound, address))
    }
}

fn read(text: &str) -> Loaded {
    load("a", &Folders::default(), &Arguments::new(), &Everywhere(text), Target::Native).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_prompt_is_its_parts(prompt in r#"(<<<var::[ab]>>>|[<>{é"\\\n ]|/\*|//|var::x!){0,20}"#) {
        let loaded = read(&json!({"model": "m", "instructions": prompt}).to_string());
        let Some(agent) = loaded.agent else {
            prop_assert!(prompt.contains("<<<var::x!"));
            return Ok(());
        };
        let written = agent.instructions.into_iter().map(|part| match part {
            PromptPart::Text(text) => text,
            PromptPart::Variable(name) => format!("<<<var::{name}>>>"),
        });
        prop_assert_eq!(written.collect::<String>(), prompt);
    }

    #[test]
    fn a_damaged_file_gets_diagnostics_that_point_into_it(at in 0_usize..90, cut in 0_usize..4, put in r#"[é"/*{},\\\n]{0,3}"#) {
        let sound = "{ // é\n\"model\": \"é\", /* é */ \"instructions\": \"é <<<var::a>>>\", \"functions\": [\"b\"] }";
        let (before, after) = (sound.chars().take(at), sound.chars().skip(at + cut));
        let text: String = before.chain(put.chars()).chain(after).collect();
        let Loaded { diagnostics, .. } = read(&text);
        prop_assert!(!diagnostics.is_empty());
        for found in diagnostics {
            prop_assert!(text.get(found.span).is_some());
        }
    }
}
