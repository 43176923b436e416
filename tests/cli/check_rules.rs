//! Each rule of `schema-check`, as one mistake in a schema that has no other finding.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::User;

pub const SOUND: &str = r#"export const main = {
    namespace: 'demo', name: 'Demo', description: 'A demo', version: '4.0.0',
    root: 'https://api.example.com', docs: ['https://example.com'], termsOfService: 'no-tos-found',
    requiredServerParams: ['API_KEY'], headers: { 'X-Key': '{{API_KEY}}' },
    sharedLists: [{ ref: 'colors', version: '1.0.0' }],
    tools: {
        getItem: {
            method: 'GET', path: '/items/:id', description: 'Gets an item',
            parameters: [
                { position: { key: 'id', value: '{{USER_PARAM}}', location: 'insert' },
                  z: { primitive: 'string()', options: ['min(3)'] } },
                { position: { key: 'color', value: '{{USER_PARAM}}', location: 'query' },
                  z: { primitive: 'enum({{colors:name}})', options: ['optional()'] } },
            ],
            output: { mimeType: 'application/json', schema: { type: 'object' } },
            tests: [
                { _description: 'One', id: 'abc' },
                { _description: 'Two', id: 'def', color: 'red' },
                { _description: 'Three', id: 'ghi' },
            ],
        },
    },
}
export const handlers = () => ({
    getItem: {},
})
"#;

pub const COLORS: &str = "export const list = {
    meta: { name: 'colors', version: '1.0.0', fields: [{ key: 'name', type: 'string' }] },
    entries: [{ name: 'red' }, { name: 'blue' }],
}";

const QUERY: &str = "resources: { db: {
    source: 'sqlite', mode: 'in-memory', origin: 'global', name: 'a.db', description: 'Data',
    queries: { find: {
        sql: `SELECT '?' FROM t WHERE a = ? -- why?`, description: 'Finds',
        parameters: [{ position: { key: 'a', value: '{{USER_PARAM}}' }, z: { primitive: 'number()' } }],
        output: { mimeType: 'application/json', schema: { type: 'array' } },
        tests: [1, 2, 3].map((a) => ({ _description: 'Some', a })),
    } } } },
    tools: {";

/// The text to replace, its replacement, and the findings; a warning's code ends in `?`.
type Case<'a> = (&'a str, &'a str, &'a str);

const SCHEMA: &[Case] = &[
    ("'Demo'", "'Demo'", ""),
    ("const main", "const other", "VAL001"),
    ("const main =", "const main = 5, other =", "VAL002"),
    ("root:", "tagz: [], root:", "VAL003"),
    ("handlers = () =>", "handlers =", "VAL004"),
    ("getItem: {},", "getItme: {},", "VAL005"),
    ("getItem: {},", "getItem: {}, old: {},", "VAL005?"),
    ("namespace: 'demo',", "", "VAL010"),
    ("'demo'", "'De_mo'", "VAL011"),
    ("name: 'Demo',", "", "VAL012"),
    ("'A demo'", "5", "VAL013"),
    ("'4.0.0'", "'1.2.0'", "VAL014"),
    ("'4.0.0'", "'3.0.0'", "VAL014?"),
    ("https://api", "http://api", "VAL015"),
    ("https://api", "api", "VAL015"),
    ("https://api.example.com", "https://?at={place}", "VAL015 VAL084"),
    ("api.example.com", "api.example.com/", "VAL015?"),
    ("root:", "skills: {}, root:", "VAL016"),
    ("root:", "routes: { a: {} }, root:", "VAL017"),
    ("tools:", "routes:", "VAL018"),
    ("root:", "tags: 'a', root:", "VAL021"),
    ("root:", "requiredLibraries: ['moment', 'zlib'], root:", "VAL026?"),
    ("['https://example.com']", "[]", "VAL027?"),
    ("'no-tos-found'", "null", "VAL028?"),
    ("getItem", "get_item", "VAL030?"),
    ("'GET'", "'GTE'", "VAL032"),
    ("'GET'", "'PATCH'", "VAL032?"),
    ("'/items/", "'items/", "VAL033"),
    ("output: {", "outputSchema: {", "VAL036?"),
    ("'query'", "'qeury'", "VAL043"),
    ("string()", "strng()", "VAL044"),
    ("'min(3)'", "3", "VAL045"),
    ("'string()', options: ['min(3)']", "'enum()'", "VAL046"),
    ("string()", "string({{colors:name}})", "VAL047"),
    ("enum({{colors:name}})", "enum({{colors:name}},{{sizes:name}})", "VAL048"),
    ("colors:name", "colors:nmae", "VAL049"),
    ("/:id", "", "VAL050"),
    ("application/json", "text/csv", "VAL060?"),
    ("type: 'object'", "type: 'string'", "VAL062"),
    ("type: 'object'", "type: 'object', items: {}", "VAL065?"),
    ("method:", "preload: { enabled: true, ttl: 0 }, method:", "VAL062"),
    ("colors", "shades", "VAL072"),
    ("'1.0.0'", "'2.0.0'", "VAL073"),
    ("'1.0.0'", "'1.0.0', filter: { key: 'name' }", "VAL074"),
    ("enum({{colors:name}})", "string()", "VAL075?"),
    ("method:", "headers: {}, method:", "VAL076"),
    ("options: ['min", "option: ['min", "VAL077"),
    ("min(3)", "mni(3)", "VAL080"),
    ("'optional()'", "'optional()', 'min(1)'", "VAL081?"),
    ("min(3)", "min(three)", "VAL082"),
    ("'optional()'", "'default(green)'", "VAL083"),
    ("/:id", "/:id/:part", "VAL084"),
    ("/:id", "/:id/{part}", "VAL084"),
    ("/:id", "/:id/{{part}}", "TST003 VAL084"),
    ("/:id", "/:id/claims:search", ""),
    ("'query'", "'body'", "VAL085"),
    ("'{{API_KEY}}'", "'{{API_KEY}} {{SERVER_PARAM:OTHER}}'", "VAL086"),
    ("['API_KEY']", "[]", "TST003 VAL086"),
    ("'{{USER_PARAM}}', location: 'query'", "'{{OTHER_KEY}}', location: 'query'", "VAL086"),
    ("'{{USER_PARAM}}', location: 'query'", "'{{SORT_KEY}}', location: 'query'", ""),
    ("'{{API_KEY}}'", "'none'", "VAL087?"),
    (
        "'color', value: '{{USER_PARAM}}', location: 'query'",
        "'id', value: '{{USER_PARAM}}', location: 'insert'",
        "TST006 VAL088",
    ),
    ("tools: {", "tools: { getItem: {},", "VAL090"),
    ("getItem: {},", "getItem: { postRequst() {} },", "VAL092"),
    ("method:", "meta: { isReadOnly: true }, method:", "VAL102 VAL103 VAL104 VAL105 VAL106"),
    ("enum({{colors:name}})", "enum(red,blue)", "VAL075? VAL107?"),
    ("{ _description: 'One', id: 'abc' },", "", "TST001?"),
    ("_description: 'One',", "", "TST002?"),
    (", id: 'abc'", "", "TST003"),
    ("'abc'", "'ab'", "TST004"),
    ("'abc'", "'abc', colour: 'red'", "TST006"),
    ("optional()", "default(red)", "TST007?"),
    ("'{{API_KEY}}'", "'Bearer ${API_KEY}'", "VAL093"),
    ("'{{API_KEY}}'", "'{{ API_KEY }}'", "VAL093"),
    ("'{{API_KEY}}'", "'{{SERVER_PARAM: API_KEY}}'", "VAL093"),
    ("{{USER_PARAM}}', location: 'query'", "{{USER_PARAM}', location: 'query'", "TST004 VAL093"),
    ("/:id", "/:id?API_KEY={{API_KEY}}", ""),
    ("/:id", "/${id}", "VAL093"),
    ("/:id", "/{{id}", "VAL093"),
    ("/:id", "/:id.:format", "VAL084"),
    ("/:id", "/:id/<part>", "VAL084"),
    ("string()", "string().max(9)", "VAL080"),
    ("'optional()'", "'optional().default(red)'", "VAL080"),
    ("colors:name", "colors.name", "TST004 VAL047"),
    ("X-Key", "X-Key:", "VAL023"),
    ("const handlers", "const handler", "VAL004"),
    (
        "root:",
        "prompts: { about: { contentFile: './absent.mjs' } }, root:",
        "PRM001 PRM002 PRM003 PRM011 PRM013?",
    ),
    ("root:", "meta: { f() {} }, root:", "SEC017"),
    ("() => ({", "() => null.x || ({", "SEC104"),
    ("'Demo',", "'Demo'", "SCH-003"),
    ("export const handlers", "throw new Error('no'); export const handlers", "SCH-003"),
    ("export const main", "import 'node:fs'; export const main", "SEC009"),
];

const CODE: &[(&str, &str)] = &[
    ("const refs = {}, fs = refs; /* process.env */ fs.a = 'require(x)'; refs.process", ""),
    ("typeof window; new URL(Buffer.from(atob('')) + fetch + Intl + arguments)", ""),
    ("import('canvas')", "SEC001"),
    ("import('node:crypto')", "SEC001?"),
    ("require ('x')", "SEC002"),
    ("(0, eval)('1')", "SEC003"),
    ("Function('1')", "SEC004"),
    ("new Function('1')", "SEC005"),
    ("`${process['env']}`", "SEC006"),
    ("fs.readFileSync", "SEC008"),
    ("globalThis['process']", "SEC011"),
    ("globalThis.fetch", "SEC011?"),
    ("__dirname", "SEC013"),
    ("setTimeout(() => {})", "SEC015?"),
    ("respnose.data", "VAL091"),
];

const RESOURCE: &[Case] = &[
    ("'Data'", "'Data'", ""),
    ("'sqlite'", "'sqllite'", "RES001"),
    ("a = ?", "a = ? AND b = ?", "RES014"),
    ("a = ?", "a = ?1 AND b = ?1", ""),
    ("key: 'a',", "key: 'a', location: 'query',", "RES015"),
    ("type: 'array'", "type: 'object'", "RES021"),
    ("[1, 2, 3]", "[1, 2, 'x']", "RES022"),
    ("'a.db'", "'a.md'", "RES020? RES027"),
    ("SELECT '?'", "DELETE", "RES029"),
    ("'in-memory'", "'file-based'", "RES037"),
    ("'in-memory'", "'url'", "RES025 RES043"),
    ("SELECT '?'", "WITH a AS (SELECT 1) DELETE", "RES029"),
    ("a = ?", "a = :a OR b = :a", ""),
    ("'a.db'", "'b.db'", "RES020?"),
    ("'a.db'", "'../a.db'", "RES027"),
    ("origin: 'global'", "database: '${FLOWMCP_X}/a.db'", "RES026? RES035"),
    ("'global'", "'inline'", "RES020? RES040?"),
    ("'sqlite'", "'markdown'", "RES027 RES038 RES039"),
    ("'sqlite'", "'http'", "RES024 RES036"),
    ("'sqlite'", "'sqlite-gtfs'", "RES030 RES031 RES041"),
    ("'sqlite'", "'geo-csv'", "RES031 RES043 RES044 RES045"),
];

const LIST: &[Case] = &[
    ("'red'", "'red'", ""),
    ("'1.0.0'", "'1'", "LST003"),
    ("{ name: 'red' }", "{}", "LST007"),
    ("'red'", "5", "LST008"),
    ("'red'", "(() => 'red')()", "SEC019"),
    ("fields:", "dependsOn: [{ ref: 'absent', version: '1.0.0' }], fields:", "LST009"),
];

pub fn codes(result: &Value) -> String {
    let code = |finding: &Value| {
        let code = finding["code"].as_str().unwrap();
        assert!(include_str!("../../docs/check-rules.md").contains(code), "{code} has no docs");
        assert_ne!(finding["fix"], "", "{finding}");
        format!("{code}{}", if finding["severity"] == "warning" { "?" } else { "" })
    };
    let codes: BTreeSet<_> = result["findings"].as_array().unwrap().iter().map(code).collect();
    Vec::from_iter(codes).join(" ")
}

/// Checks all of the cases in one run.
pub fn expect(sound: &str, cases: &[Case]) {
    let user = User::new();
    user.write("_lists/colors.mjs", COLORS);
    user.write(".flowmcp/resources/a.db", "");
    for (number, (from, to, _)) in cases.iter().enumerate() {
        assert!(sound.contains(from), "{from}");
        user.write(&format!("project/{number:03}.mjs"), sound.replace(from, to));
    }
    let report = user.run(&["schema-check", "."]).json();
    assert_eq!(report["total"], cases.len());
    let results = report["results"].as_array().unwrap().iter().zip(cases);
    let wrong: Vec<_> = results
        .filter(|(result, (.., expected))| codes(result) != *expected)
        .map(|(result, case)| format!("{case:?}: {} {}", result["messages"], result["warnings"]))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_mistake_in_a_schema_has_its_rule() {
    expect(SOUND, SCHEMA);
}

#[test]
fn the_security_scan_reads_syntax() {
    let sound = SOUND.replace("getItem: {},", "getItem: { postRequest() { CODE } },");
    expect(&sound, &Vec::from_iter(CODE.iter().map(|(code, rule)| ("CODE", *code, *rule))));
}

#[test]
fn resources_get_the_structural_rules() {
    expect(&SOUND.replace("tools: {", QUERY), RESOURCE);
}

#[test]
fn a_list_is_checked_against_its_fields() {
    expect(COLORS, LIST);
}

#[test]
fn a_tool_that_cannot_be_called_always_has_an_error() {
    let user = User::with_schema(SOUND);
    user.write("catalog/_lists/colors.mjs", COLORS);
    user.write(".flowmcp/.env", "API_KEY=secret-value");
    let harmless = SCHEMA
        .iter()
        .filter(|(.., codes)| codes.split_whitespace().all(|code| code.ends_with('?')));
    for (number, (from, to, _)) in harmless.enumerate() {
        user.write(&format!("catalog/providers/demo/{number}.mjs"), SOUND.replace(from, to));
    }
    let (checked, listed) = (user.ok(&["schema-check"]), user.ok(&["list"]));
    assert_eq!((&listed["toolCount"], &listed["disabledCount"]), (&checked["total"], &0.into()));
}
