//! tar, zip and jar.

use tar::EntryType;

use crate::compiled::CLASS_LISTING;
use crate::make::{COMPRESSIONS, class, tar, tar_header, zip};
use crate::{check, format_of, text_of, unpack};

const MEMBERS: &[(&str, &[u8])] = &[("src/a.c", b"int hidden;"), ("read me", b"")];
const NAMES: &str = "src/a.c\nread me\n";

#[test]
fn names_are_listed() {
    check("a.tar", &tar(MEMBERS), "tar", NAMES);
    check("a.zip", &zip(MEMBERS), "zip", NAMES);
    check("a.zip", &zip(&[]), "zip", "");
    for (format, _, compress) in COMPRESSIONS {
        check("a.tgz", &compress(&tar(MEMBERS)), format, NAMES);
        check("a", &compress(&zip(MEMBERS)), format, NAMES);
    }
}

#[test]
fn odd_names_stay_on_one_line() {
    let long = "folder/".repeat(40) + "end";
    check("a.tar", &tar(&[(&long, b""), ("a\nb\r", b"")]), "tar", &format!("{long}\na b \n"));
    let commit = tar_header("pax_global_header", EntryType::XGlobalHeader, 0);
    check("a.tar", &[commit, tar(MEMBERS)].concat(), "tar", NAMES);
}

#[test]
fn archives_in_archives_are_only_named() {
    check("a.tar", &tar(&[("b.zip", &zip(MEMBERS))]), "tar", "b.zip\n");
    check("a.war", &zip(&[("b.jar", &zip(&[("A.class", &class())]))]), "jar", "b.jar\n");
}

#[test]
fn a_jar_lists_its_classes_after_its_names() {
    let class = class();
    let members: [(_, &[u8]); _] = [("Pin.class", &class), ("META-INF/MANIFEST.MF", b"")];
    check("a.JAR", &zip(&members[..1]), "jar", &format!("Pin.class\n{CLASS_LISTING}"));
    let names = "Pin.class\nMETA-INF/MANIFEST.MF\n";
    check("a.zip", &zip(&members), "jar", &format!("{names}{CLASS_LISTING}"));
    check("a.zip", &zip(&members[..1]), "zip", "Pin.class\n");
}

#[test]
fn a_damaged_class_does_not_hide_the_next() {
    let class = class();
    let jar = zip(&[("A.class", &class[..9]), ("B.class", &class)]);
    check("a.jar", &jar, "jar in part", &format!("A.class\nB.class\n{CLASS_LISTING}"));
}

#[test]
fn a_cut_archive_keeps_the_first_names() {
    for end in [512, 600, 1024, 1100] {
        check("a.tar", &tar(MEMBERS)[..end], "tar in part", "src/a.c\n");
    }
    let bytes = zip(MEMBERS);
    check("a.zip", &bytes[..45], "zip in part", "src/a.c\n");
    check("a.zip", &bytes[..bytes.len() - 30], "zip in part", NAMES);
}

#[test]
fn the_limit_keeps_whole_names() {
    for (bytes, format) in [(tar(MEMBERS), "tar"), (zip(MEMBERS), "zip")] {
        assert_eq!(format_of(&unpack("a", &bytes, NAMES.len()).unwrap()), format);
        let cut = unpack("a", &bytes, NAMES.len() - 1).unwrap();
        assert_eq!((format_of(&cut), text_of(&cut)), (format!("{format} in part"), "src/a.c\n"));
    }
}

#[test]
fn a_jar_may_follow_a_script_or_the_magic_of_a_module() {
    let jar = zip(&[("Pin.class", &class())]);
    let listing = format!("Pin.class\n{CLASS_LISTING}");
    check("a.jar", &[b"#!/bin/sh\nexec java -jar $0\n", &jar[..]].concat(), "jar", &listing);
    check("a.jmod", &[b"JM\x01\0", &jar[..]].concat(), "jar", &listing);
    assert!(unpack("a.sh", b"#!/bin/sh\n\0\0", 100).is_none());
}

#[test]
fn old_archives_are_read() {
    let mut header = tar::Header::new_old();
    header.set_path("old.c").unwrap();
    header.set_size(0);
    header.set_cksum();
    check("a.tar", &[header.as_bytes(), &[0; 1024][..]].concat(), "tar", "old.c\n");

    let mut dos = zip(&[("caf~~", b"")]);
    while let Some(at) = memchr::memmem::find(&dos, b"~~") {
        dos[at..at + 2].copy_from_slice(b"\x82\xe1");
    }
    check("a.zip", &dos, "zip", "caféß\n");
}
