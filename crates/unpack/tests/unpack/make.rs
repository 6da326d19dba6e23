//! Makes small files of each format.

use std::io::Write;

use rawzip::{CompressionMethod, ZipArchiveWriter};

pub type Compress = fn(&[u8]) -> Vec<u8>;

/// Each compression's name, extension and maker.
pub const COMPRESSIONS: [(&str, &str, Compress); 4] =
    [("gzip", "gz", gzip), ("zstd", "zst", zstd), ("bzip2", "bz2", bzip2), ("xz", "xz", xz)];

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 3).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn xz(bytes: &[u8]) -> Vec<u8> {
    let options = lzma_rust2::XzOptions::with_preset(0);
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), options).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, *content).unwrap();
    }
    archive.into_inner().unwrap()
}

/// Only the header of a member that claims `size` bytes.
pub fn tar_header(name: &str, kind: tar::EntryType, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path(name).unwrap();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = ZipArchiveWriter::new(&mut bytes);
    for (name, content) in members {
        let file = archive.new_file(*name).compression_method(CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().unwrap();
        let level = flate2::Compression::default();
        let mut writer = config.wrap(flate2::write::DeflateEncoder::new(&mut entry, level));
        writer.write_all(content).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

/// `geo.Map.Pin`, with a field, a constructor, a method, a lambda, a call and a string.
pub fn class() -> Vec<u8> {
    let numbers = |numbers: &[u16]| numbers.iter().flat_map(|n| n.to_be_bytes()).collect();
    let entry = |tag: u8, rest: &[u16]| [vec![tag], numbers(rest)].concat();
    let utf8 = |text: &[u8]| [entry(1, &[text.len() as u16]), text.to_vec()].concat();
    let parts: [Vec<u8>; _] = [
        numbers(&[0xcafe, 0xbabe, 0, 61, 20]),
        utf8(b"geo/Map$Pin"),
        entry(7, &[1]),
        utf8(b"geo/Mark"),
        entry(7, &[3]),
        // A long, in places 5 and 6.
        entry(5, &[0, 0, 0, 1]),
        utf8(b"heights"),
        utf8(b"[[D"),
        utf8(b"<init>"),
        utf8(b"()V"),
        utf8(b"moveTo"),
        utf8(b"(ILjava/lang/String;)Z"),
        utf8(b"lambda$0"),
        utf8(b"redraw"),
        entry(12, &[14, 10]),
        entry(10, &[4, 15]),
        // A NUL and a character outside the basic plane, as Java writes them.
        utf8(b"off\nthe\xc0\x80map \xed\xa0\xbd\xed\xb8\x80"),
        entry(8, &[17]),
        utf8(b"Code"),
        // The flags, the class, its superclass and no interfaces.
        numbers(&[0x21, 2, 4, 0]),
        numbers(&[1, 0, 7, 8, 0]),
        numbers(&[3, 0, 9, 10, 0, 0, 11, 12, 1, 19, 0, 2, 0xffff, 0x1000, 13, 10, 0]),
        numbers(&[0]),
    ];
    parts.concat()
}

/// An object file with a function, a variable, an import and strings.
pub fn elf(is_wide: bool, is_big_endian: bool) -> Vec<u8> {
    let word = if is_wide { 8 } else { 4 };
    let fields = |fields: &[(usize, usize)]| -> Vec<u8> {
        let bytes = |&(value, size): &(usize, usize)| match is_big_endian {
            true => (value as u64).to_be_bytes()[8 - size..].to_vec(),
            false => (value as u64).to_le_bytes()[..size].to_vec(),
        };
        fields.iter().flat_map(bytes).collect()
    };
    let names = "\0.text\0.rodata\0.symtab\0.strtab\0pot.c\0brew\0cups\0puts@LIBC_2\0$x\0";
    let name = |name: &str| (names.find(name).unwrap(), 4);
    let symbol = |text, info, section| match is_wide {
        true => fields(&[name(text), (info, 1), (0, 1), (section, 2), (0, 8), (0, 8)]),
        false => fields(&[name(text), (0, 4), (0, 4), (info, 1), (0, 1), (section, 2)]),
    };
    let symbols = [
        symbol("", 0, 0),
        symbol("pot.c", 0x04, 0xfff1),
        symbol("$x", 0, 1),
        symbol("brew", 0x12, 1),
        symbol("cups", 0x11, 2),
        symbol("puts", 0x10, 0),
    ];
    let strings = b"kettle is empty\n\0ab\0\xff\x01caf\xc3\xa9 noir\0kettle is empty\0";
    // Each has a name, a type, flags, a link and its content.
    let sections: [(&str, usize, usize, usize, &[u8]); _] = [
        ("", 0, 0, 0, b""),
        (".text", 1, 6, 0, b"AWAVAUATUSH\0"),
        (".rodata", 1, 2, 0, strings),
        (".symtab", 2, 0, 4, &symbols.concat()),
        (".strtab", 3, 0, 0, names.as_bytes()),
    ];
    let header_size = 40 + 3 * word;
    let mut contents = Vec::new();
    let mut table = Vec::new();
    for (text, kind, flags, link, content) in sections {
        let offset = header_size + contents.len();
        table.extend(fields(&[name(text), (kind, 4), (flags, word), (0, word), (offset, word)]));
        table.extend(fields(&[(content.len(), word), (link, 4), (0, 4), (1, word), (0, word)]));
        contents.extend(content);
    }
    let class_and_order = [1 + u8::from(is_wide), 1 + u8::from(is_big_endian), 1];
    let parts = [
        [b"\x7fELF".as_slice(), &class_and_order, &[0; 9]].concat(),
        fields(&[(1, 2), (0, 2), (1, 4), (0, word), (0, word)]),
        fields(&[(header_size + contents.len(), word), (0, 4), (header_size, 2), (0, 2), (0, 2)]),
        fields(&[(16 + 6 * word, 2), (sections.len(), 2), (4, 2)]),
        contents,
        table,
    ];
    parts.concat()
}
