//! Definitions in Rust.

use super::resolves;

#[test]
fn modules_and_shadowing() {
    resolves(&[
        (
            "src/net/mod.rs",
            "pub struct ⟦port⟧Port;\nimpl Port {\n    pub fn ⟦new⟧new() -> Self { Port }\n    pub fn ⟦send⟧send(&self) {}\n}\npub fn ⟦open⟧open() {}\n",
        ),
        (
            "src/disk.rs",
            "pub struct Port;\nimpl Port {\n    pub fn new() -> Self { Port }\n    fn send(&self) {}\n}\npub fn ⟦disk⟧open() {}\n",
        ),
        (
            "src/main.rs",
            "mod disk;
mod net;
use crate::net::Port;
fn run(⟦argument⟧n: u8, given: &⟨port⟩Port) {
    let ⟦second⟧n = ⟨argument⟩n + 1;
    {
        let n = 0;
    }
    for ⟦loop⟧n in 0..3 { drop(⟨loop⟩n); }
    drop(⟨second⟩n);
    let port = Port::⟨new⟩new();
    port.⟨send⟩send();
    given.⟨send⟩send();
    net::⟨open⟩open();
    crate::disk::⟨disk⟩open();
}
",
        ),
    ]);
}

#[test]
fn crates_are_found_through_their_manifests() {
    resolves(&[
        ("clay/Cargo.toml", "[package]\nname = \"wet-clay\"\n"),
        ("clay/src/lib.rs", "mod inner;\npub use inner::{Error, Wheel as Lathe};\n"),
        (
            "clay/src/inner.rs",
            "pub struct ⟦wheel⟧Wheel;\npub struct Error;\nimpl Error { pub fn ⟦new⟧new() -> Error { Error } }\n",
        ),
        (
            "kiln/Cargo.toml",
            "[package]\nname = \"kiln\"\n[dependencies]\nmud = { package = \"wet-clay\", path = \"../clay\" }\n",
        ),
        (
            "kiln/src/lib.rs",
            "use std::io;
fn fire(_: mud::⟨wheel⟩Lathe) {
    mud::Error::⟨new⟩new();
    io::Error::⟨⟩new(1, 2);
}
",
        ),
    ]);
}

#[test]
fn receivers_pass_through_pointers_iterators_and_traits() {
    resolves(&[(
        "src/lib.rs",
        "struct Cup { ⟦field⟧level: u8 }
impl Cup { fn ⟦method⟧level(&self) -> u8 { self.⟨field⟩level } }
struct Tank;
impl Tank { fn level(&self) {} fn rinse(&self) {} }
trait Washable { fn ⟦provided⟧rinse(&self) {} }
impl Washable for Cup {}
enum Tray { Empty, Full(Vec<Box<Cup>>) }
fn fetch() -> Result<Option<std::rc::Rc<Cup>>, ()> { Err(()) }
fn wash<T: Washable>(tray: Tray, thing: T) -> Result<(), ()> {
    if let Tray::Full(cups) = &tray {
        cups.iter().map(|cup| cup.⟨method⟩level());
    }
    let Some(cup) = fetch()? else { return Ok(()) };
    cup.⟨provided⟩rinse();
    thing.⟨provided⟩rinse();
    println!(\"{}\", cup.⟨field⟩level);
    Ok(())
}
",
    )]);
}

#[test]
fn macros_are_imported_and_give_values() {
    resolves(&[
        ("a/Cargo.toml", "[package]\nname = \"a\"\n"),
        (
            "a/src/lib.rs",
            "mod macros;\npub mod jar {}\npub struct Jar;\nimpl Jar { pub fn ⟦seal⟧seal(self) {} }\nstruct Tin;\nimpl Tin { fn seal(self) {} }\n",
        ),
        ("a/src/macros.rs", "#[macro_export]\nmacro_rules! ⟦macro⟧jar { () => { $crate::Jar } }\n"),
        (
            "a/tests/t.rs",
            "use a::jar;\nfn f(n: Result<u8, u8>) -> u8 {\n    ⟨macro⟩jar!().⟨seal?⟩seal();\n    match n { Ok(⟦first⟧n) | Err(n) => ⟨first⟩n }\n}\n",
        ),
    ]);
}

#[test]
fn a_function_is_exported_under_the_name_of_its_module() {
    let marked = resolves(&[
        ("src/lib.rs", "mod brew;\nmod shop;\npub use brew::brew;\n"),
        ("src/brew.rs", "pub fn ⟦brew⟧brew() {}\npub fn ⟦grind⟧grind() {}\n"),
        (
            "src/shop.rs",
            "use crate::brew::grind;\nfn open() {\n    ⟨grind⟩grind();\n    crate::⟨brew⟩brew();\n}\n",
        ),
    ]);
    assert_eq!(
        marked.fields(&["refs", marked.at("brew")], &["role", "path", "line"]),
        ["definition src/brew.rs 1", "call src/shop.rs 4", "use src/lib.rs 3"]
    );
}
