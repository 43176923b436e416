//! The catalog that a new user gets.

use serde_json::json;

use crate::support::{Mock, Ran, Reply, User, get, mentions, names, param, schema};

#[test]
fn a_tool_runs_with_no_set_up() {
    let called = User::new().ok(&["call", "convert_units_local", "value=26.2", "from=mi", "to=km"]);
    assert_eq!(called["content"]["value"], json!(42.1648128));
}

#[test]
fn a_folder_takes_the_starters_place() {
    let api = Mock::always(Reply::json(json!({"id": 7})));
    let user = User::new();
    let tools =
        json!({"tools": {"getItem": get("/items/:id", &[param("id", "insert", "number()", &[])])}});
    user.write("mine/providers/demo/api.mjs", schema(&api.url, tools));

    let added = user.ok(&["folder", "add", "../mine"]);
    assert_eq!(added["toolCount"], 1);
    mentions(&added["hints"], &["flowmcp folder add --starter"]);
    assert_eq!(user.ok(&["call", "get_item_demo", "id=7"])["content"], json!({"id": 7}));
    assert_eq!(api.last().target, "/items/7");
    user.fails(&["call", "convert_units_local"], "CAL-002");
}

#[test]
fn the_starter_can_be_kept_beside_a_folder() {
    let user = User::with_shop("https://shop.example");
    let added = user.ok(&["folder", "add", "--starter"]);
    assert_eq!(added["toolCount"], User::new().ok(&["list"])["toolCount"]);
    user.ok(&["call", "convert_units_local", "value=1", "from=mi", "to=km"]);
    user.ok(&["describe", "get_item_demo"]);

    let edited = user.write(".flowmcp/starter/providers/local/hash.mjs", "// mine");
    user.ok(&["folder", "add", "--starter"]);
    assert_eq!(std::fs::read_to_string(edited).unwrap(), "// mine");
    assert_eq!(user.ok(&["folder", "list"])["count"], 2);
}

#[test]
fn every_example_passes_a_dry_run() {
    let (user, proxy) = (User::new(), Mock::ok());
    let listing = user.ok(&["list"]);
    assert!(names(&listing).len() >= 5);
    assert_eq!((&listing["disabledCount"], &listing["problems"]), (&json!(0), &json!([])));
    for name in names(&listing) {
        let example = user.ok(&["describe", name])["example"].as_str().unwrap().to_owned();
        let mut shell = user.shell(&format!("{example} --dry-run"));
        let shown = Ran::from(shell.env("ALL_PROXY", &proxy.url).output().unwrap()).ok();
        match shown["request"]["url"].as_str() {
            Some(url) => assert!(url.starts_with("https://") && !url.contains("%7B"), "{url}"),
            None => assert!(name.ends_with("_local"), "{shown}"),
        }
    }
    assert_eq!(proxy.count(), 0);
}

#[test]
fn everyday_questions_find_a_starter_tool() {
    let user = User::new();
    for (query, best) in [
        ("bitcoin price", "get_crypto_price_coinbase"),
        ("what is the weather in berlin", "get_current_weather_openmeteo"),
        ("what time is it in tokyo", "convert_time_local"),
        ("miles to km", "convert_units_local"),
        ("sha256", "hash_text_local"),
    ] {
        assert_eq!(names(&user.ok(&["search", query]))[0], best, "{query}");
    }
}

#[test]
fn units_convert_by_their_definitions() {
    let user = User::new();
    for (value, from, to, expected) in [
        (98.6, "fahrenheit", "celsius", 37.0),
        (-40.0, "C", "F", -40.0),
        (0.0, "K", "C", -273.15),
        (1.0, "lb", "g", 453.59237),
        (1.0, "gal", "Litres", 3.785411784),
        (36.0, "km/h", "m/s", 10.0),
        (1.0, "GiB", "MB", 1073.741824),
    ] {
        let arguments = json!({"value": value, "from": from, "to": to}).to_string();
        let called = user.ok(&["call", "convert_units_local", &arguments]);
        assert_eq!(called["content"]["value"].as_f64(), Some(expected), "{arguments}");
    }
    let failure =
        user.fails(&["call", "convert_units_local", "value=1", "from=kg", "to=m"], "HND-001");
    mentions(&failure["error"], &["mass", "length"]);
}

#[test]
fn hashes_match_their_published_vectors() {
    let user = User::new();
    for (algorithm, hash) in [
        ("sha256", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
        ("sha1", "a9993e364706816aba3e25717850c26c9cd0d89d"),
        ("md5", "900150983cd24fb0d6963f7d28e17f72"),
    ] {
        let called =
            user.ok(&["call", "hash_text_local", "text=abc", &format!("algorithm={algorithm}")]);
        assert_eq!(called["content"]["hash"], hash);
    }
}

#[test]
fn times_convert_across_clock_changes() {
    let user = User::new();
    let convert = |time: &str, zone: &str| {
        let arguments = json!({"time": time, "from": "Europe/Berlin", "zone": zone});
        user.run(&["call", "convert_time_local", &arguments.to_string()])
    };
    for (time, zone, expected) in [
        ("2024-01-15T20:00:00Z", "Asia/Kolkata", "2024-01-16T01:30:00+05:30"),
        ("2024-03-20T15:00", "America/New_York", "2024-03-20T10:00:00-04:00"),
        ("2024-10-27T02:30", "UTC", "2024-10-27T00:30:00+00:00"),
    ] {
        assert_eq!(convert(time, zone).ok()["content"]["time"], expected);
    }
    mentions(convert("2024-03-31T02:30", "UTC").fails("HND-001"), &["does not exist"]);
    mentions(convert("now", "Mars/Olympus").fails("HND-001"), &["Mars/Olympus"]);
}
