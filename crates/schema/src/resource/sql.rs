//! What a statement's text suggests. It decides hints and defaults; what may run is up to SQLite.

use indexmap::IndexSet;

/// Stands for a statement that the caller gives.
pub const DYNAMIC: &str = "{{DYNAMIC_SQL}}";

fn starts_as_select(sql: &str) -> bool {
    words(&code(sql)).next().is_some_and(|first| ["SELECT", "WITH"].contains(&first))
}

/// `WITH` can also lead up to a write.
pub fn only_reads(sql: &str) -> bool {
    let code = outermost(&code(sql));
    let verbs = ["SELECT", "VALUES", "INSERT", "REPLACE", "UPDATE", "DELETE"];
    let verb = words(&code).find(|word| verbs.contains(word));
    starts_as_select(sql) && matches!(verb, Some("SELECT" | "VALUES"))
}

pub fn starts_with(sql: &str, word: &str) -> bool {
    words(&code(sql)).next() == Some(word)
}

pub fn creates_table(sql: &str) -> bool {
    starts_with(sql, "CREATE") && words(&code(sql)).take(3).any(|word| word == "TABLE")
}

/// Whether the statement itself, and not just a subquery, says how many rows it wants.
pub fn has_limit(sql: &str) -> bool {
    words(&outermost(&code(sql))).any(|word| word == "LIMIT")
}

/// How many values the statement binds, as `?`, `?2` or `:name`.
pub fn placeholders(sql: &str) -> usize {
    let code = without_quotes_and_comments(sql);
    let (mut highest, mut names) = (0, IndexSet::new());
    for (at, mark) in code.match_indices(['?', ':', '@', '$']) {
        let name = code[at + 1..].split(|c| !is_word_char(c)).next().unwrap_or_default();
        if mark == "?" {
            highest = name.parse().map_or(highest + 1, |number: usize| number.max(highest));
        } else if !code[..at].ends_with(is_word_char) && names.insert((mark, name)) {
            highest += 1;
        }
    }
    highest
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

fn code(sql: &str) -> String {
    without_quotes_and_comments(sql).to_uppercase()
}

fn outermost(code: &str) -> String {
    let mut depth = 0;
    let keep = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        if depth == 0 { c } else { ' ' }
    };
    code.chars().map(keep).collect()
}

fn without_quotes_and_comments(mut sql: &str) -> String {
    const MARKS: [(&str, &str); 6] =
        [("'", "'"), ("\"", "\""), ("`", "`"), ("[", "]"), ("--", "\n"), ("/*", "*/")];
    let mut code = String::new();
    while let Some(next) = sql.chars().next() {
        let quoted = MARKS.iter().find_map(|(open, close)| Some((sql.strip_prefix(open)?, close)));
        code.push(if quoted.is_some() { ' ' } else { next });
        sql = match quoted {
            Some((inside, close)) => inside.split_once(close).map_or("", |(_, rest)| rest),
            None => &sql[next.len_utf8()..],
        };
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_statements_own_limit_counts() {
        assert!(has_limit("select * from t\nlimit 5; -- five"));
        for sql in [
            "SELECT 'LIMIT', \"limit\", [limit], speed_limit FROM t -- LIMIT 1",
            "SELECT * FROM t, (SELECT 1 LIMIT 1)",
        ] {
            assert!(!has_limit(sql), "{sql}");
        }
    }

    #[test]
    fn a_write_behind_with_is_a_write() {
        assert!(only_reads("/* all */ WITH a AS (SELECT 1) SELECT replace(x, 1, 2) FROM a"));
        assert!(!only_reads("WITH a AS (SELECT 1) DELETE FROM t"));
        assert!(!only_reads("INSERT INTO t SELECT 1"));
    }

    #[test]
    fn placeholders_are_numbered_as_sqlite_does() {
        for (sql, count) in [("?, '?', ?", 2), ("?2, ?1, ?", 3), (":a, :b, :a, a$b", 2)] {
            assert_eq!(placeholders(sql), count, "{sql}");
        }
    }
}
