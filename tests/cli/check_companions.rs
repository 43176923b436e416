//! `schema-check` on what lies beside schemas: skills, prompts, agents and lists that depend on lists.

use serde_json::json;

use crate::check_rules::{codes, expect};
use crate::support::{User, column};

const SKILL: &str = "export const skill = {
    name: 'plan', version: 'flowmcp/4.0.0', description: 'Plans', output: 'A plan',
    input: [{ key: 'city', type: 'string', description: 'Where', required: true }],
    content: 'Plan a day in {{input:city}}',
}";

const PROMPT: &str = "export const prompt = {
    name: 'tips', version: 'flowmcp-prompt/1.0.0', namespace: 'demo', references: [],
    content: 'Be brief',
}";

const AGENT: &str = "export const agent = {
    name: 'clerk', description: 'Sells', version: 'flowmcp/4.0.0', model: 'acme/small',
    systemPrompt: 'Be kind', tools: { 'demo/tool/getItem': null },
    tests: [
        { input: 'One', expectedTools: ['demo/tool/getItem'] },
        { input: 'Two', expectedTools: ['demo/tool/getItem'] },
        { input: 'Three', expectedTools: ['demo/tool/findItems'] },
    ],
}";

#[test]
fn each_mistake_in_a_skill_or_prompt_has_its_rule() {
    let skills = [
        ("Plans", "Plans", ""),
        ("'plan'", "'My Plan'", "SKL002"),
        ("flowmcp/4.0.0", "4", "SKL004"),
        ("flowmcp/4.0.0", "flowmcp-skill/1.0.0", "SKL004?"),
        ("input:city", "input:ctiy", "SKL008"),
        ("'string'", "'enum'", "SKL009"),
        ("content:", "text:", "SKL010"),
        ("output: 'A plan',", "", "SKL011"),
        ("'string'", "'strng'", "SKL013"),
        ("true", "'yes'", "SKL015"),
        ("city", "the_city", "SKL012"),
        ("a day", "{{tool:getDay}} {{resource:days}}", "SKL020? SKL021?"),
        ("input: [", "requires: { tools: ['a'], resources: ['b'] }, input: [", "SKL024? SKL025?"),
        ("input: [", "requires: { tools: 'a' }, input: [", "SKL005"),
        ("'Plans'", "'x'.repeat(1025)", "SKL007"),
    ];
    expect(SKILL, &skills);
    let prompts = [
        ("tips", "tips", ""),
        ("tips", "Tips", "PRM001"),
        ("1.0.0", "2", "PRM002"),
        ("namespace: 'demo',", "", "PRM003"),
        ("namespace:", "agent:", "PRM004"),
        ("namespace:", "testedWith: 'small', agent:", "PRM005"),
        ("Be brief", "", "PRM010"),
        ("references: [],", "", "PRM013?"),
    ];
    expect(PROMPT, &prompts);
}

#[test]
fn each_mistake_in_an_agent_has_its_rule() {
    let agents = [
        ("clerk", "clerk", ""),
        ("clerk", "Clerk", "AGT001"),
        ("Sells", "", "AGT002"),
        ("acme/", "", "AGT003"),
        ("flowmcp/4.0.0", "4", "AGT004"),
        ("systemPrompt", "prompt", "AGT005"),
        ("'demo/tool/getItem': null", "", "AGT006"),
        ("'demo/tool/getItem': null", "'demo/getItem': null", "AGT007"),
        ("tests:", "samples:", "AGT008"),
        ("input: 'One',", "", "AGT009"),
        ("['demo/tool/findItems']", "[]", "AGT010"),
        ("demo/tool/findItems", "findItems", "AGT011"),
        ("findItems", "getItem", "AGT012?"),
        ("tests:", "prompts: { about: null }, tests:", "AGT013"),
        ("tests:", "skills: { 'demo/skill/plan': null }, tests:", "AGT014"),
        ("tests:", "resources: { notes: null }, tests:", "AGT015"),
        ("tests:", "skills: { plan: { file: 'absent.mjs' } }, tests:", "AGT016"),
        ("tests:", "prompts: { about: { file: '000.mjs' } }, tests:", "AGT017"),
        ("tests:", "skills: { plan: { file: '000.mjs' } }, tests:", "AGT018"),
        ("'demo/tool/getItem': null", "getItem: null", "AGT019"),
        ("': null", "': {}", "AGT020"),
        ("tests:", "elicitation: { maxRounds: 0 }, tests:", "AGT031"),
    ];
    expect(AGENT, &agents);
}

#[test]
fn a_folder_s_agents_are_checked_with_its_providers() {
    let user = User::with_shop("https://shop.example");
    let skills = "skills: { trip: { file: './skills/plan.mjs' } }, tests:";
    user.write("catalog/agents/clerk/agent.mjs", AGENT.replace("tests:", skills));
    user.write("catalog/agents/clerk/skills/plan.mjs", SKILL);
    for words in [&["schema-check"][..], &["schema-check", "~/catalog"]] {
        let report = user.fails(words, "SCH-005");
        let failed =
            report["results"].as_array().unwrap().iter().filter(|it| it["status"] == false);
        assert_eq!(report["total"], 3);
        assert_eq!(failed.map(codes).collect::<Vec<_>>(), ["SKL003"]);
    }
}

#[test]
fn what_a_skill_or_prompt_names_is_looked_up_in_its_provider() {
    let user = User::with_shop("https://shop.example");
    let folder = "catalog/providers/demo";
    let nested = SKILL.replace("'plan'", "'trip'").replace("a day", "{{skill:plan}}");
    user.write(&format!("{folder}/skills/trip.mjs"), nested);
    let nested = PROMPT.replace("'tips'", "'more'").replace("[]", "['tips']");
    user.write(&format!("{folder}/prompts/more.mjs"), nested);
    let skills = [
        ("a day", "{{tool:getItem:call}} {{tool:other/tool/any}} {{tool:any_other}}", "SKL020?"),
        ("'plan'", "'day'", "SKL003"),
        ("a day", "{{tool:demo/tool/getItme}}", "SKL005 SKL020?"),
        ("input: [", "prefill: [{ tool: 'getItme' }], input: [", "SKL005"),
        ("input: [", "requires: { resources: ['notes'] }, input: [", "SKL006 SKL025?"),
        ("a day", "{{skill:absent}}", "SKL022"),
        ("a day", "{{skill:trip}}", "SKL023"),
    ];
    let prompts = [
        ("brief", "{{tool:getItem}} {{skill:trip}}", ""),
        ("references:", "dependsOn: ['getItme'], references:", "PRM006"),
        ("[]", "['demo/prompt/absent']", "PRM007"),
        ("[]", "['more']", "PRM008"),
        ("brief", "{{tool:getItme}}", "PRM009"),
    ];
    let files = [("skills/plan", SKILL, &skills[..]), ("prompts/tips", PROMPT, &prompts[..])];
    for (file, sound, cases) in files {
        for (from, to, expected) in cases {
            let path = user.write(&format!("{folder}/{file}.mjs"), sound.replace(from, to));
            let report = user.run(&["schema-check", path.to_str().unwrap()]).json();
            assert_eq!(codes(&report["results"][0]), *expected, "{to}");
        }
    }
}

#[test]
fn a_provider_s_skills_and_prompts_are_checked_once_from_any_path() {
    let user = User::with_shop("https://shop.example");
    user.write("catalog/providers/demo/prompts/about.mjs", "export const content = 'About'");
    user.write("catalog/providers/demo/skills/plan.mjs", SKILL);
    for path in ["~/catalog", "~/catalog/providers/demo"] {
        let report = user.ok(&["schema-check", path]);
        assert_eq!(column(&report["results"], "file"), json!(["api.mjs", "about.mjs", "plan.mjs"]));
    }
    user.write("catalog/providers/demo/skills/plan.mjs", "export const skill = {");
    assert_eq!(user.fails(&["schema-check"], "SCH-005")["failed"], 1);
}

#[test]
fn a_list_s_dependencies_resolve_and_end() {
    let user = User::new();
    // A list, its parent, the version and the value that it asks of the parent, and the findings.
    let lists = [
        ("a", "", "", 0, ""),
        ("b", "a", "1.0.0", 1, ""),
        ("c", "b", "1.0.0", 1, ""),
        ("d", "c", "1.0.0", 1, "LST011"),
        ("e", "a", "2.0.0", 1, "LST009"),
        ("f", "a", "1.0.0", 2, "LST009"),
        ("g", "h", "1.0.0", 1, "LST010"),
        ("h", "g", "1.0.0", 1, "LST010"),
    ];
    for (name, parent, version, value, _) in lists {
        let condition = json!({"field": "n", "value": value});
        let parents = (!parent.is_empty())
            .then(|| [json!({"ref": parent, "version": version, "condition": condition})]);
        let fields = json!([{"key": "n", "type": "number"}]);
        let meta =
            json!({"name": name, "version": "1.0.0", "fields": fields, "dependsOn": parents});
        let list = json!({"meta": meta, "entries": [{"n": 1}]});
        user.write_module(&format!("_lists/{name}.mjs"), "list", list);
    }
    let report = user.fails(&["schema-check", "~/_lists"], "SCH-005");
    let found: Vec<_> = report["results"].as_array().unwrap().iter().map(codes).collect();
    assert_eq!(found, lists.map(|(.., expected)| expected));
}
