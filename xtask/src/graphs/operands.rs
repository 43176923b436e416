//! Random expressions, rich in the values at which two implementations come apart.

use serde_json::Value;

use super::Output;
use super::random::Maker;

/// Each type's name, and its values as JSON.
#[rustfmt::skip]
pub const TYPES: [(&str, &[&str]); 7] = [
    ("Int", &["0", "1", "1", "2", "2", "3", "-1", "-7", "1000", "4294967296", "9007199254740993",
        "9223372036854775807", "-9223372036854775808"]),
    ("Double", &["0.0", "-0.0", "0.1", "0.5", "-2.5", "3.0", "2e23", "1e-7", "0.00001", "1e15", "1e16",
        "1e308", "5e-324", "9223372036854775808.0", "0.49999999999999994"]),
    ("Boolean", &["true", "false"]),
    ("String", &[r#""""#, r#""a""#, r#"",""#, r#""a,b,,c""#, r#""Straße İǅ ΟΔΟΣ""#, r#""😀a\uffff😀""#,
        r#""\u00a0 x\u001f\u0085""#, r#""\\u000a\"*/\n""#, r#""\uff5e""#, r#""[1, 2.50, \"é\"]""#,
        r#""1E3""#, r#""/a/1""#, r#""/b/-""#, r#""/x~1y/z""#, r#""/0""#]),
    ("List<Int>", &["[]", "[5]", "[3, -1, 0]", "[9223372036854775807, 1]"]),
    ("List<String>", &["[]", r#"["😀", "", "a"]"#, r#"["b"]"#]),
    ("Json", &["null", "1", "2", "2.0", "1.50", "-0", "1e400", "123456789012345678901234567890", "true",
        r#""a""#, "[]", r#"[1, "a", null]"#, "[[1.0], [2]]", r#"{"a": [1, 2.5], "b": []}"#,
        r#"{"x/y": {"z": null}}"#]),
];

/// The type that each gives, its name, and its operands' types.
const OPERATORS: &str = "\
    Int math.add Int Int; Int math.subtract Int Int; Int math.multiply Int Int; Int math.divide Int Int;
    Int math.modulo Int Int; Int math.min Int Int; Int math.max Int Int; Int math.abs Int;
    Int math.round Double; Int math.truncate Double; Int string.length String; Int list.length List<Int>;
    Int string.indexOf String String; Int list.indexOf List<Int> Double; Int list.get List<Int> Int;
    Int json.length Json; Double math.add Double Double; Double math.subtract Int Double;
    Double math.multiply Double Double; Double math.divide Double Int; Double math.modulo Double Double;
    Double math.min Double Int; Double math.max Double Double; Double math.abs Double;
    Boolean comparison.eq Int Int; Boolean comparison.eq Json Json; Boolean comparison.ne String String;
    Boolean comparison.ne Double Int; Boolean comparison.eq List<Int> List<Int>;
    Boolean comparison.eq Boolean Boolean; Boolean comparison.lt Int Double; Boolean comparison.le Int Int;
    Boolean comparison.gt String String; Boolean comparison.ge Json Json; Boolean logical.not Boolean;
    Boolean logical.and Boolean Boolean; Boolean logical.or Boolean Boolean; Boolean string.isEmpty String;
    Boolean string.contains String String; Boolean string.startsWith String String;
    Boolean string.endsWith String String; Boolean list.isEmpty List<String>;
    Boolean list.contains List<String> Json; Boolean json.has Json String;
    String string.concat String Double; String string.concat Json Int Boolean; String string.upper String;
    String string.lower String; String string.trim String; String string.join List<Int> String;
    String string.replace String String String; String string.substring String Int;
    String string.substring String Int Int; String json.stringify Json; String json.stringify String;
    String list.get List<String> Int; List<Int> list.append List<Int> Int; List<Int> list.range Int Int;
    List<Int> list.set List<Int> Int Int; List<Int> list.remove List<Int> Int;
    List<String> string.split String String; List<String> list.append List<String> String;
    List<String> json.keys Json; Json json.get Json String; Json json.set Json String Json;
    Json json.parse String; Json math.add Json Json; Json math.divide Json Int; Json math.max Json Json;
    Json math.abs Json; Json list.get Json Int";

impl Maker {
    pub fn constant(&mut self, of: &str) -> Value {
        let (_, values) = TYPES.iter().find(|(name, _)| *name == of).expect("it is a type");
        serde_json::from_str(values[self.random.usize(..values.len())]).expect("it is JSON")
    }

    /// Something that fits `of`, if only after a check.
    pub fn operand(&mut self, of: &'static str, depth: usize) -> Output {
        if of != "Json" && self.random.u8(..25) == 0 {
            return self.graph.read(&variable("Json"), "Json");
        }
        let known = self.known.iter().filter(|(its, _)| *its == of).map(|(_, it)| it.clone());
        let known = self.random.choice(known.collect::<Vec<_>>());
        match (self.random.u8(..if depth == 0 { 4 } else { 9 }), known) {
            (0, Some(known)) => known,
            (1, _) => self.graph.read(&variable(of), of),
            (..4, _) => {
                let value = self.constant(of);
                let constant = self.graph.value(of, value);
                if of != "Json" {
                    return constant;
                }
                // The check would refuse a constant that does not fit, so an operator hides it.
                let whole = self.graph.value("String", "");
                self.graph.operator("json.get", [constant, whole])
            }
            _ => self.operation(of, depth - 1),
        }
    }

    fn operation(&mut self, of: &'static str, depth: usize) -> Output {
        let all = OPERATORS.split(';').map(|line| line.split_whitespace().collect::<Vec<_>>());
        let fitting: Vec<_> = all.filter(|words| words[0] == of).collect();
        let words = &fitting[self.random.usize(..fitting.len())];
        let operands: Vec<_> = words[2..].iter().map(|of| self.operand(of, depth)).collect();
        let result = match (words[1], &operands[..]) {
            // A long list would only cost time.
            ("list.range", [from, to]) => {
                let four = self.graph.value("Int", 4);
                let ends = [from, to]
                    .map(|end| self.graph.operator("math.modulo", [end.clone(), four.clone()]));
                self.graph.operator(words[1], ends)
            }
            _ => self.graph.operator(words[1], operands),
        };
        self.known.push((of, result.clone()));
        result
    }
}

/// The flow's variable of this type.
pub fn variable(of: &str) -> String {
    format!("some {of}")
}
