//! ELF and class files.

use srcdex_syntax::words::{TokenKind, tokens};
use srcdex_unpack::{Content, Unpacked};

use crate::make::{class, elf, xz};
use crate::{LIMIT, check, format_of, text_of, unpack};

pub const CLASS_LISTING: &str = "\
class geo.Map$Pin extends geo.Mark
  double[][] heights
  Pin()
  boolean moveTo(int, java.lang.String)
  uses geo.Mark
  uses geo.Mark.redraw
  \"off the map 😀\"
";

const ELF_LISTING: &str =
    "function brew\nvariable cups\nundefined puts\nkettle is empty\ncafé noir\n";

/// The definitions, and the words that are references.
fn symbols(unpacked: &Unpacked) -> (String, String) {
    let Content::Listing { analysis, .. } = &unpacked.content else { panic!("not a listing") };
    let text = text_of(unpacked);
    let definitions = analysis.definitions.iter().map(|definition| {
        let container = definition.container.map(|at| &analysis.containers[at as usize].name);
        format!(
            "{} {}{}{}",
            definition.kind.name(),
            container.map(|name| format!("{name}.")).unwrap_or_default(),
            &text[definition.span.range()],
            definition.signature.map_or("", |signature| &text[signature.range()]),
        )
    });
    let references = tokens(text.as_bytes())
        .filter(|token| token.kind == TokenKind::Word)
        .filter(|word| !analysis.regions.iter().any(|r| r.span.range().contains(&word.start)))
        .map(|word| &text[word.range()]);
    (definitions.collect::<Vec<_>>().join("; "), references.collect::<Vec<_>>().join(" "))
}

#[test]
fn a_class_defines_and_uses() {
    let (definitions, references) = symbols(&check("a", &class(), "javaclass", CLASS_LISTING));
    assert_eq!(
        definitions,
        "class geo.Map.Pin; field geo.Map.Pin.heights; method geo.Map.Pin.Pin(); \
         method geo.Map.Pin.moveTo(int, java.lang.String)"
    );
    assert_eq!(
        references,
        "geo Map Pin geo Mark heights Pin moveTo java lang String geo Mark geo Mark redraw"
    );
}

#[test]
fn elf_of_either_width_and_order() {
    for (is_wide, is_big_endian) in [(true, false), (true, true), (false, false), (false, true)] {
        let unpacked = check("a.o", &elf(is_wide, is_big_endian), "elf", ELF_LISTING);
        let (definitions, references) = symbols(&unpacked);
        assert_eq!(definitions, "function brew; variable cups");
        assert_eq!(references, "brew cups puts");
    }
    check("a.ko.xz", &xz(&elf(true, false)), "xz", ELF_LISTING);
}

#[test]
fn cut_files_keep_their_strings() {
    let class = class();
    let elf = elf(true, false);
    for (bytes, format, string) in [(class, "javaclass", "off the map"), (elf, "elf", "kettle")] {
        let unpacked = unpack("a", &bytes[..bytes.len() - 50], LIMIT).unwrap();
        assert_eq!(format_of(&unpacked), format!("{format} in part"));
        assert!(text_of(&unpacked).contains(string));
    }
}

#[test]
fn every_limit_keeps_whole_lines() {
    for (bytes, listing) in [(class(), CLASS_LISTING), (elf(true, false), ELF_LISTING)] {
        for limit in 0..=listing.len() {
            let unpacked = unpack("a", &bytes, limit).unwrap();
            assert!(listing.starts_with(text_of(&unpacked)));
            assert_eq!(unpacked.shortfall.is_none(), limit == listing.len());
        }
    }
}
