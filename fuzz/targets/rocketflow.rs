#![no_main]

use flowmcp_flow::graph::{self, Options};
use flowmcp_fuzz::flows;

libfuzzer_sys::fuzz_target!(|text: &str| {
    flows::check("a.rocketflow", text, |file| graph::compile(file.path, &Options::default(), file));
});
