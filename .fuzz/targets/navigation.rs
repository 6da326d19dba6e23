//! Every position of any text can be asked about.
#![no_main]

use std::sync::LazyLock;

use srcdex_api::navigation::*;
use srcdex_api::{ProjectPath, Scope, Service, collect};
use srcdex_service::Local;

static INDEX: LazyLock<Local> = LazyLock::new(|| Local::open(&srcdex_fuzz::small_index()).unwrap());

const EXTENSIONS: &[&str] =
    &["cpp", "c", "h", "td", "ll", "mir", "mlir", "S", "py", "rs", "go", "java", "ts"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, text)) = input.split_first() else { return };
    let text = String::from_utf8_lossy(text).into_owned();
    let path = format!("a.{}", EXTENSIONS[usize::from(*choice) % EXTENSIONS.len()]);
    let file = ProjectPath::new("p", path.as_bytes());
    let buffers = vec![Buffer { file: file.clone(), text: text.clone().into() }];
    let ask =
        |target| Question { target, scope: Scope::default(), buffers: buffers.clone(), limit: 9 };
    for (line, row) in (1..).zip(text.split('\n').map(str::as_bytes)) {
        let starts_word = |&at: &usize| at == 0 || !row[at - 1].is_ascii_alphanumeric();
        for column in (0..row.len()).filter(starts_word).map(|at| at + 1) {
            let question = ask(Target::Position(Position { file: file.clone(), line, column }));
            let _ = INDEX.definitions(&DefinitionRequest {
                question,
                declarations: false,
                describe: 1,
            });
        }
    }
    let selection = SymbolSelection::File(file);
    let request = SymbolRequest { selection, scope: Scope::default(), buffers: buffers.clone() };
    for symbol in INDEX.symbols(&request).unwrap_or_default().symbols.iter().take(4) {
        let question = ask(symbol.target());
        let _ = INDEX.hierarchy(&question);
        let request = ReferenceRequest { question: question.clone(), roles: Role::ALL.to_vec() };
        let _ = collect(|sink| INDEX.references(&request, sink));
        let _ = INDEX.calls(&CallRequest { question, direction: Direction::Callees, depth: 2 });
    }
});
