#![no_main]

use flowmcp_fml::Script;
use flowmcp_fuzz::flows;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for name in ["a.fml", "a.fmlscript"] {
        flows::check(name, text, |file| {
            let script = Script::read(file.path, file).expect("the file is there");
            script.compile(None).expect("no action is asked for")
        });
    }
});
