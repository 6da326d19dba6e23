//! The C family's rows in the table of languages.

use super::sniff;
use crate::language::{Claim, Row, TEXT};

const C_FAMILY: Row =
    Row { revision: 3, analyse: super::analyse, is_keyword: super::is_keyword, ..TEXT };

pub(crate) const ROWS: &[Row] = &[
    Row {
        code: 2,
        name: "c",
        extensions: &["c", "h", "i", "l", "y", "lex", "yacc", "xs"],
        claims: &[
            Claim { extensions: &["h"], recognise: sniff::header },
            Claim { extensions: &["inc", "def", "inl", "d", "x"], recognise: sniff::fragment },
        ],
        ..C_FAMILY
    },
    Row {
        code: 3,
        name: "cpp",
        aliases: &["c++", "cxx", "cc", "cplusplus"],
        opengrok_type: Some("cxx"),
        extensions: &[
            "C", "H", "cpp", "hpp", "cc", "hh", "c++", "h++", "cxx", "hxx", "txx", "tcc", "ii",
            "cxxm", "ccm", "c++m",
        ],
        claims: &[
            Claim { extensions: &["ipp", "tpp", "cppm", "ixx"], recognise: sniff::cpp_fragment },
            Claim { extensions: &[""], recognise: sniff::bare_header },
        ],
        ..C_FAMILY
    },
    Row {
        code: 4,
        name: "cuda",
        aliases: &["cu"],
        opengrok_type: Some("cxx"),
        extensions: &["cu", "cuh"],
        ..C_FAMILY
    },
    Row { code: 5, name: "hip", opengrok_type: Some("cxx"), extensions: &["hip"], ..C_FAMILY },
    Row {
        code: 6,
        name: "opencl",
        aliases: &["cl", "ocl"],
        opengrok_type: Some("c"),
        extensions: &["clcpp"],
        claims: &[Claim { extensions: &["cl"], recognise: sniff::opencl }],
        ..C_FAMILY
    },
    Row {
        code: 7,
        name: "objc",
        aliases: &["objective-c", "objectivec", "obj-c"],
        opengrok_type: Some("c"),
        claims: &[Claim { extensions: &["m"], recognise: sniff::objc }],
        ..C_FAMILY
    },
    Row {
        code: 8,
        name: "objcpp",
        aliases: &["objective-c++", "objective-cpp", "objc++", "objcxx", "obj-c++"],
        opengrok_type: Some("cxx"),
        claims: &[Claim { extensions: &["mm"], recognise: sniff::objcpp }],
        ..C_FAMILY
    },
    Row {
        code: 9,
        name: "glsl",
        aliases: &["hlsl", "shader"],
        opengrok_type: Some("plain"),
        extensions: &["glsl", "vert", "frag", "geom", "comp", "tesc", "tese", "hlsl", "hlsli"],
        ..C_FAMILY
    },
];
