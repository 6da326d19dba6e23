//! gzip, bzip2 and xz.

use srcdex_syntax::Language;
use srcdex_unpack::{Content, Unpacked};

use crate::make::{COMPRESSIONS, bzip2, gzip, xz};
use crate::{LIMIT, check, format_of, text_of, unpack};

fn inner_path(unpacked: Unpacked) -> String {
    let Content::Inner { path, .. } = unpacked.content else { panic!("not a text") };
    String::from_utf8(path).unwrap()
}

#[test]
fn text_comes_with_its_own_name() {
    for (format, extension, compress) in COMPRESSIONS {
        let path = format!("src/a.c.{extension}");
        assert_eq!(inner_path(check(&path, &compress(b"int a;\n"), format, "int a;\n")), "src/a.c");
        check(&path, &compress(b""), format, "");
        check(&path, &[compress(b"one\n"), compress(b"two\n")].concat(), format, "one\ntwo\n");
    }
    for (outer, inner) in [("A.C.GZ", "A.C"), ("a.svgz", "a.svg"), ("notes", "notes")] {
        assert_eq!(inner_path(check(outer, &gzip(b"x"), "gzip", "x")), inner);
    }
}

#[test]
fn text_is_decoded() {
    check("a.gz", &gzip(b"\xff\xfea\0\xe9\0"), "gzip", "aé");
    check("a.gz", &gzip(b"un caf\xe9 tr\xe8s fort"), "gzip", "un café très fort");
}

#[test]
fn only_the_first_bytes_decide() {
    let universal_binary = b"\xca\xfe\xba\xbe\0\0\0\x02";
    for bytes in [b"".as_slice(), b"\x89PNG\r\n\x1a\n\0", b"BZh9 is a word", universal_binary] {
        assert_eq!(unpack("a.gz", bytes, LIMIT), None);
    }
    for name in ["a.gz", "a.bz2", "a.xz", "a.zip", "a.tar", "a.jar", "a.class", "a.elf"] {
        assert_eq!(Language::detect(name.as_bytes(), b"some words"), Language::PLAIN);
    }
}

#[test]
fn unknown_binary_data_has_no_text() {
    check("a.png.gz", &gzip(b"\x89PNG\r\n\x1a\n\0"), "gzip", "");
}

#[test]
fn the_limit_cuts_at_a_line_or_a_character() {
    let cases: [(&[u8], _, _, _); _] = [
        (b"one\ntwo\n", 8, "gzip", "one\ntwo\n"),
        (b"one\ntwo\n", 7, "gzip in part", "one\n"),
        ("ééé".as_bytes(), 5, "gzip in part", "éé"),
        (b"\xff\xfea\0b\0c\0d\0", 4, "gzip", "abcd"),
        (b"un caf\xe9 tr\xe8s fort", 17, "gzip in part", "un café très fo"),
        (b"one", 0, "gzip in part", ""),
    ];
    for (text, limit, format, kept) in cases {
        let unpacked = unpack("a.gz", &gzip(text), limit).unwrap();
        assert_eq!((format_of(&unpacked).as_str(), text_of(&unpacked)), (format, kept));
    }
}

#[test]
fn late_binary_data_ends_the_text_and_a_stray_nul_does_not() {
    let lines = "line\n".repeat(20_000);
    let data = "\0".repeat(20_000);
    check("a.gz", &gzip(format!("{lines}{data}more").as_bytes()), "gzip in part", &lines);
    let text = format!("{lines}\0more");
    check("a.gz", &gzip(text.as_bytes()), "gzip", &text);
}

#[test]
fn damage_keeps_the_start() {
    let mut random = fastrand::Rng::with_seed(1);
    let text: String = (0..30_000).map(|_| format!("{}\n", random.u32(..))).collect();
    for (format, _, compress) in COMPRESSIONS {
        let bytes = compress(text.as_bytes());
        let unpacked = unpack("a", &bytes[..bytes.len() * 3 / 4], LIMIT).unwrap();
        assert_eq!(format_of(&unpacked), format!("{format} in part"));
        assert!(text.starts_with(text_of(&unpacked)), "{format}");
        assert!(text_of(&unpacked).len() > text.len() / 4, "{format}");
    }
}

#[test]
fn a_short_file_that_is_cut_anywhere_says_so() {
    for (format, _, compress) in COMPRESSIONS {
        let bytes = compress(b"one\ntwo\n");
        for end in 10..bytes.len() {
            let unpacked = unpack("a", &bytes[..end], LIMIT).unwrap();
            assert_eq!(format_of(&unpacked), format!("{format} in part"), "cut at {end}");
        }
    }
}

#[test]
fn layers_are_followed_three_deep() {
    let three = gzip(&bzip2(&xz(b"core\n")));
    assert_eq!(inner_path(check("a.c.xz.bz2.gz", &three, "gzip", "core\n")), "a.c");
    check("a.gz", &gzip(&three), "gzip in part", "");
}
