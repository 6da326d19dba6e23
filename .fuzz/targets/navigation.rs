//! Every position of any text can be asked about.
#![no_main]

use std::sync::LazyLock;

use srcdex_engine::Index;
use srcdex_navigate::{Buffers, Navigator, Position, Target};

static INDEX: LazyLock<Index> = LazyLock::new(|| Index::open(&srcdex_fuzz::small_index()).unwrap());

const EXTENSIONS: &[&str] =
    &["cpp", "c", "h", "td", "ll", "mir", "mlir", "S", "py", "rs", "go", "java", "ts"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, text)) = input.split_first() else { return };
    let path = format!("a.{}", EXTENSIONS[usize::from(*choice) % EXTENSIONS.len()]).into_bytes();
    let project = INDEX.projects().next().unwrap();
    let mut buffers = Buffers::default();
    buffers.set(project, &path, text).unwrap();
    let navigator = Navigator::new(&INDEX).with_buffers(&buffers);
    for (line, row) in (1..).zip(text.split(|&byte| byte == b'\n')) {
        let starts_word = |&at: &usize| at == 0 || !row[at - 1].is_ascii_alphanumeric();
        for column in (0..row.len()).filter(starts_word).map(|at| at + 1) {
            let target = Target::Position(Position { project, path: path.clone(), line, column });
            let _ = navigator.definitions(&target, 2);
        }
    }
    for symbol in navigator.outline(project, &path).unwrap_or_default().iter().take(4) {
        let target = symbol.target();
        let _ = navigator.describe(symbol);
        let _ = navigator.references(&target, 9);
        let _ = navigator.callees(&target, 2, 9);
        let _ = navigator.hierarchy(&target, 9);
    }
});
