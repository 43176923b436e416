//! The Node CLI's flags that do nothing there, and the commands that it has dropped.

use crate::support::User;

#[test]
fn a_documented_global_flag_is_ignored_with_a_warning() {
    let user = User::new();
    for words in [
        &["version", "--route", "getItem"][..],
        &["--route=getItem", "version"],
        &["version", "--basis", "other", "-y"],
        &["call", "convert_units_local", "--route", "x", "value=1", "from=mi", "to=km", "--yes"],
    ] {
        let ran = user.run(words);
        ran.ok();
        assert!(ran.stderr.contains("has no effect on this command"), "{ran:?}");
    }
}

#[test]
fn other_idle_flags_and_dropped_commands_are_refused() {
    let user = User::new();
    let flags = ["--branch", "--tools", "--output"].map(|flag| vec!["migrate", ".", flag, "x"]);
    let dropped = "run add remove reload group import import-registry update validate test";
    let others = [
        vec!["migrate", ".", "--route", "--dry-run"],
        vec!["catalog", "link"],
        vec!["catalog", "unlink"],
    ];
    for words in dropped.split(' ').map(|name| vec![name]).chain(flags).chain(others) {
        let ran = user.run(&words);
        assert!(ran.code == Some(2) && ran.json()["code"] == "CLI-001", "{words:?}: {ran:?}");
    }
}

#[test]
fn a_dropped_command_or_a_forgotten_separator_gets_the_way_forward() {
    let user = User::new();
    for (words, way) in [
        ("run", "flowmcp serve"),
        ("dev test", "flowmcp grading deterministic"),
        ("server add files npx server", "Put -- before"),
    ] {
        let ran = user.run(&Vec::from_iter(words.split(' ')));
        assert!(ran.json()["fix"].as_str().unwrap().contains(way), "{ran:?}");
    }
}
