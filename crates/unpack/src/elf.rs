//! The symbols and strings of an ELF file.

use std::collections::HashSet;

use object::read::elf::{ElfFile, FileHeader};
use object::{
    CompressionFormat, Endianness, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind,
    elf,
};
use srcdex_syntax::Kind;

use crate::listing::Listing;

/// Shorter runs of printable characters are mostly chance.
const MIN_STRING_CHARS: usize = 4;
/// Names and sections may overlap, which could have the same bytes read again and again.
const MAX_READS_PER_BYTE: usize = 8;
/// Tables that hold no text, but look as if they did.
const NOISY_SECTIONS: [&str; 5] = [".eh_frame", ".gcc_except_table", ".got", ".debug_", ".zdebug_"];
/// Sections that hold text, whatever their type or prefix says.
const TEXT_SECTIONS: [&str; 4] = [".comment", ".debug_str", ".debug_line_str", ".dynstr"];

pub(crate) fn list(bytes: &[u8], listing: &mut Listing) {
    let read_budget = bytes.len().saturating_mul(MAX_READS_PER_BYTE);
    let mut lister = Lister { listing, listed: HashSet::new(), read_budget };
    let is_64_bit = bytes.get(4) == Some(&2);
    let has_sections = if is_64_bit {
        lister.list_file::<elf::FileHeader64<Endianness>>(bytes)
    } else {
        lister.list_file::<elf::FileHeader32<Endianness>>(bytes)
    };
    if !has_sections {
        lister.list_strings(bytes);
    }
}

struct Lister<'a> {
    listing: &'a mut Listing,
    /// Each name or string, with the label that it was listed under.
    listed: HashSet<(&'a [u8], &'static str)>,
    read_budget: usize,
}

impl<'a> Lister<'a> {
    /// Lists the symbols and sections, and returns whether the file has any sections.
    fn list_file<Header: FileHeader>(&mut self, bytes: &'a [u8]) -> bool {
        let Ok(file) = ElfFile::<Header>::parse(bytes) else {
            self.listing.mark_partial();
            return false;
        };
        for symbol in file.symbols().chain(file.dynamic_symbols()) {
            let Some(name) = self.read(symbol.name_bytes(), bytes) else { break };
            self.list_symbol(name, &symbol);
        }
        for section in file.sections() {
            let Some(name) = self.read(section.name_bytes(), bytes) else { break };
            let is_compressed = section
                .compressed_file_range()
                .is_ok_and(|range| range.format != CompressionFormat::None);
            if holds_strings(name, section.kind()) && !is_compressed {
                let Some(data) = self.read(section.data(), &[]) else { break };
                self.list_strings(data);
            }
        }
        file.sections().next().is_some()
    }

    /// Charges a read to the budget. Returns its bytes, an empty slice on damage, or `None` to
    /// stop. A failed read is charged for all of `searched`, which it may have scanned.
    fn read(&mut self, outcome: object::Result<&'a [u8]>, searched: &[u8]) -> Option<&'a [u8]> {
        self.read_budget = self.read_budget.saturating_sub(outcome.unwrap_or(searched).len());
        let stops = self.read_budget == 0 || self.listing.is_full();
        if stops || outcome.is_err() {
            self.listing.mark_partial();
        }
        (!stops).then(|| outcome.unwrap_or_default())
    }

    fn list_symbol(&mut self, name: &'a [u8], symbol: &impl ObjectSymbol<'a>) {
        // A version may follow the name.
        let name = &name[..memchr::memchr(b'@', name).unwrap_or(name.len())];
        let kind = match symbol.kind() {
            SymbolKind::File | SymbolKind::Section => return,
            // The assembler's own labels, and its marks between code and data.
            _ if matches!(name, [] | [b'.', b'L', ..] | [b'$', ..]) => return,
            _ if symbol.is_undefined() => None,
            SymbolKind::Text => Some(Kind::Function),
            SymbolKind::Data | SymbolKind::Tls => Some(Kind::Variable),
            _ => Some(Kind::Symbol),
        };
        let label = kind.map_or("undefined", Kind::name);
        if self.listed.insert((name, label)) {
            // The table of names is read for strings too.
            self.listed.insert((name, ""));
            self.listing.label(label);
            let span = self.listing.code(&String::from_utf8_lossy(name));
            if let Some(kind) = kind {
                self.listing.define(span, kind, None, None);
            }
            self.listing.end_line();
        }
    }

    fn list_strings(&mut self, data: &'a [u8]) {
        let ends_run = |c: char| c.is_control() && c != '\t';
        for run in data.utf8_chunks().flat_map(|chunk| chunk.valid().split(ends_run)) {
            let run = run.trim();
            let is_long = run.chars().nth(MIN_STRING_CHARS - 1).is_some();
            if is_long && self.listed.insert((run.as_bytes(), "")) {
                self.listing.string_line(run.as_bytes());
                if self.listing.is_full() {
                    return;
                }
            }
        }
    }
}

fn holds_strings(name: &[u8], kind: SectionKind) -> bool {
    let is_data = matches!(
        kind,
        SectionKind::Data
            | SectionKind::ReadOnlyData
            | SectionKind::ReadOnlyDataWithRel
            | SectionKind::ReadOnlyString
            | SectionKind::OtherString
            | SectionKind::Tls
    );
    TEXT_SECTIONS.iter().any(|text| name == text.as_bytes())
        || is_data && !NOISY_SECTIONS.iter().any(|noisy| name.starts_with(noisy.as_bytes()))
}
