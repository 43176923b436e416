use flowmcp_tool::Code;
use serde_json::{Value, json};

use crate::support::{Files, drive, program, result, run};

#[test]
fn expressions_mean_what_they_do_in_java() {
    for (expression, wanted) in [
        ("1 + 2 * 3 - 8 / 3 % 2", json!(7)),
        ("10 - 1 - 2 - 3 - 4 - 5", json!(-5)),
        ("7 / 2.0", json!(3.5)),
        ("-7 / 2 + -7 % 2", json!(-4)),
        ("1 + 2 + \"a\" + 1 + 2", json!("3a12")),
        ("\"a\" + (1 + 2) + null + true + 1.0", json!("a3nulltrue1.0")),
        ("1 < 2 == true && !(2 <= 1) || 1 / 0 == 0", json!(true)),
        ("false ? 1 : true ? 2.5 : 3", json!(2.5)),
        ("(int) -2.9 + (long) 1.5f + 0x1F + 010 + 1_000L", json!(1038)),
        ("(double) 1 / 4 + 1e-1 * 0 + .25", json!(0.5)),
        ("-9223372036854775808", json!(i64::MIN)),
        (r#""\101\u00e9\ud83d\ude00\t\'\"\\" + 'c'"#, json!("Aé😀\t'\"\\c")),
        ("\"ab\" == \"a\" + \"b\" && \"a\".equals(\"a\")", json!(true)),
        ("\" Grüße \".trim().substring(2, 4).toUpperCase()", json!("ÜSS")),
        ("\"a,,b,,\".split(\",\")", json!(["a", "", "b"])),
        ("\"\".split(\",\").size + \",\".split(\",\").size()", json!(1)),
        ("\"abc\".length + \"abc\".indexOf(\"c\")", json!(5)),
        ("String.join(\"-\", List.of(\"a\", \"b\")).replace(\"-\", \"+\")", json!("a+b")),
        ("Math.max(1, 2) + Math.abs(-3) + Math.round(2.5) + Integer.parseInt(\"4\")", json!(12)),
        ("[Math.round(-2.5), Math.round(-2.6), Math.round(-0.5)]", json!([-2, -3, 0])),
        (r#"[Integer.parseInt("08"), Long.parseLong("+7")]"#, json!([8, 7])),
        (r#"Double.parseDouble(".5") + Double.parseDouble("01") / 4"#, json!(0.75)),
        (r#"parseJson("{\"a/b\": [1, {\"c\": 2}]}")["a/b"][1].c + 1"#, json!(3)),
        (r#"parseJson("\"a\"") + parseJson("1") + 2"#, json!("a12")),
        ("json([1, 2]) + json(\"x\") + [[1], [2]]", json!("[1,2]\"x\"[[1],[2]]")),
    ] {
        assert_eq!(result(&format!("return {expression};")), wanted, "{expression}");
    }
}

#[test]
fn text_that_is_no_number_is_quoted_in_the_error() {
    for (call, wanted) in [
        (r#"Integer.parseInt("1e3")"#, r#"expected a whole number, not "1e3""#),
        (r#"Double.parseDouble("NaN")"#, r#"expected a number, not "NaN""#),
    ] {
        assert_eq!(run(&format!("return {call};")).outcome.unwrap_err().message, wanted);
    }
}

#[test]
fn loops_and_exits() {
    let script = r#"
        String seen = "";
        for (int i = 0, j = 9; i < j; i++, j -= 2) { if (i == 1) continue; seen += i; }
        int n = 0;
        do { n++; } while (n < 0);
        while (true) { try { if (++n > 3) break; } finally { seen += "f"; } }
        for (var word : ["a", "b"]) { String fresh; seen = seen + word + fresh; fresh = "x"; }
        return seen + n;"#;
    assert_eq!(result(script), "02fffanullbnull4");
}

const COUNTER: &str = "model Counter {
    int count;
    int next() { log count; return ++count; }
    int factorial(int n) { return n < 2 ? 1 : n * this.factorial(n - 1); }
    action maybe(boolean gives) { if (gives) return 1; }
}
Counter c = new Counter();";

#[test]
fn operands_are_evaluated_from_left_to_right_and_only_if_needed() {
    let result = |script| result(&format!("{COUNTER} {script}"));
    assert_eq!(result("return c.count + c.next() * 10 + c.count * 100;"), 110);
    assert_eq!(result("c.count += c.next(); return c.count;"), 1);
    assert_eq!(result("int i = 1; return [i, i++, i, i = 7, i];"), json!([1, 1, 2, 7, 7]));
    assert_eq!(result("boolean b = false && c.next() > 0 || c.next() > 0; return c.count;"), 1);
    assert_eq!(result("while (c.next() < 3) {} return c.factorial(5) + c.count;"), 123);
    assert_eq!(
        result("var s = \"\"; for (var b : [true, false]) s += c.maybe(b); return s;"),
        "1null"
    );
}

#[test]
fn instances_and_lists_are_shared() {
    let script = r#"
        model Library {
            List<Book> books = new ArrayList<Book>();
            void shelve(Book book) { books.add(book); }
            concept Book {
                String title; String[] tags = [];
                create(String title) { this.title = title; shelve(this); }
                Book sequel() { return new Book(title + " 2"); }
            }
        }
        Library library = new Library();
        Book first = library.new Book("Dune");
        List<String> tags = first.sequel().tags;
        tags.add("sand");
        tags[0] += "y";
        assert library.books.get(0) == first;
        return library.books;"#;
    let books = json!([{"title": "Dune", "tags": []}, {"title": "Dune 2", "tags": ["sandy"]}]);
    assert_eq!(result(script), books);
}

#[test]
fn errors_are_caught_by_kind_and_keep_their_place() {
    let ran = run(r#"try {
            try { int x = 1 / 0; } catch (MCPError e) { log "no"; } finally { log "finally"; }
        } catch (ArithmeticException e) { log e.getMessage() + " " + e.file + ":" + e.line; }
        try { throw new FMLError("mine"); } catch (Exception e) { log e.code;
            throw e; }"#);
    assert_eq!(ran.logs, ["finally", "division by zero test.fml:2", "FLW-006"]);
    let fault = ran.outcome.unwrap_err();
    assert_eq!((fault.message.as_str(), fault.line), ("mine", 4));

    let fault = run(&format!("{COUNTER}\nc = null;\nc.factorial(1);")).outcome.unwrap_err();
    assert_eq!((fault.code, fault.line), (Code::FlowType, 9));
    assert_eq!(run("assert 1 >  2;").outcome.unwrap_err().message, "assertion failed: 1 >  2");
}

#[test]
fn each_step_has_a_readable_id_of_its_own() {
    let ran = run(r#"model M { void go(MCPServer s) { s.disconnect(); s.disconnect(); } }
        MCPServer s = MCP::ConnectMCPServer(name = "x");
        for (int i = 0; i < 2; i++) new M().go(s);"#);
    let ids: Vec<_> = ran.effects.iter().map(|(id, _)| id.as_str()).collect();
    let first =
        ["ConnectMCPServer@2", "for@3[0]/go@3/disconnect@1", "for@3[0]/go@3/disconnect@1.2"];
    assert_eq!((&ids[..3], ids.len()), (&first[..], 5));
}

#[test]
fn appending_to_a_variable_does_not_copy_it() {
    // Copying would move 200 GB.
    let script = format!(
        "String s = \"\"; String piece = \"{}\";
        for (int i = 0; i < 20000; i++) {{ s += piece; s = s + (i < 0 ? \"\" : piece) + \"\"; }}
        return s.length();",
        "x".repeat(250)
    );
    assert_eq!(result(&script), 10_000_000);
}

const OPENFLEXO: &str = r#"
    use org.openflexo.ta.mcp.MCPModelSlot as AI;
    import org.openflexo.ta.mcp.model.MCPServer;
    import ["http://example.org/other.fml"] as OTHER;

    @URI("http://example.org/Greeter.fml")
    @Version("0.1")
    public model Greeter {
        MCPModelSlot Slot;
        String greeting;
        create(String greeting = "Hello") { this.greeting = parameters.greeting; }
        @Author(name = "someone")
        public concept Guest {
            public String greet(required String name, List<int> marks = [1]) {
                return greeting + ", " + parameters.name + marks;
            }
            private void connect() { AI::ConnectMCPServer(name = "a"); Slot::ConnectMCPServer(name = "b"); }
        }
    }"#;

#[test]
fn an_action_takes_its_own_parameters_and_those_of_each_create() {
    let files = Files(&[("greeter.fml", OPENFLEXO)]);
    for action in [None, Some("Guest.greet"), Some("greet"), Some("Greeter.Guest.greet")] {
        let program = files.compile(action).unwrap().into_program().unwrap();
        let ran = |input| drive(&program, input, &Value::Null).outcome.unwrap();
        assert_eq!(ran(json!({"name": "Ada"})), "Hello, Ada[1]");
        assert_eq!(ran(json!({"name": "Ada", "greeting": "Hi", "marks": [2, 3]})), "Hi, Ada[2,3]");
    }
    let refusal = |action| files.compile(Some(action)).unwrap_err();
    assert_eq!(refusal("Guest.gret").fix.unwrap(), "Did you mean Guest.greet?");
    assert_eq!(refusal("connect").message, "Guest.connect is not public");
}

#[test]
fn a_driver_loads_models_by_uri_or_path() {
    for load in [
        r#"load -r ["http://example.org/Greeter.fml"];"#,
        "load FML/Greeter.fml;",
        r#"load -f "FML/Greeter.fml/Greeter.fml";"#,
    ] {
        let driver = format!(
            r#"{load} service ResourceCenterService add_temp_rc;
            m = new Greeter("Hey") with (name="m");
            g = m.new Guest();
            said = g.greet("Bo");
            assert said == "Hey, Bo[1]";
            said = 5;
            log said + 1;"#
        );
        let files = Files(&[("t.fmlscript", &driver), ("FML/Greeter.fml/Greeter.fml", OPENFLEXO)]);
        let program = files.compile(None).unwrap().into_program().unwrap();
        assert_eq!(drive(&program, json!({}), &Value::Null).logs, ["6"], "{load}");
    }
}

#[test]
fn the_adapter_may_be_named_in_any_way_or_not_at_all() {
    let script = r#"use org.openflexo.ta.mcp.MCPModelSlot ;
        model MyModel { MCPModelSlot MCP; }
        // A `use` may follow a model.
        use org.openflexo.ta.mcp.MCPModelSlot as MCP;
        use ta MCP;
        MCPServer server = MCP :: ConnectMCPServer(command = "npx", args = "-y,x,C:/my/dir");
        MCPTool tool = MCP :: SelectMCPTool(toolName = "read_file") in server;
        String content = MCP :: CallMCPTool(tool = tool, arguments = "{\"path\": \"C:/a.txt\"}") in server;
        log("File content: " + content);"#;
    let ran = drive(&program(script), json!({}), &json!("text"));
    assert_eq!(ran.effects[2].1["arguments"], json!({"path": "C:/a.txt"}));
    assert_eq!(ran.logs, ["File content: text"]);
}
