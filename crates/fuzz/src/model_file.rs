//! Any text is refused, or is a model that reads back the same once written.

#![no_main]

#[expect(dead_code, reason = "only parsing and writing are fuzzed")]
#[path = "../../trueskill-cli/src/model_file.rs"]
mod model_file;

use model_file::ModelFile;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(file) = ModelFile::parse(text) else { return };
    let mut written = Vec::new();
    file.write(&mut written).unwrap();
    let again = ModelFile::parse(str::from_utf8(&written).unwrap()).unwrap();
    assert_eq!(again.context, file.context);
    assert!(again.model.parameters().in_use().eq(file.model.parameters().in_use()));
});
