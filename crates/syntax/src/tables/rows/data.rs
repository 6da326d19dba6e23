//! Data, markup and configuration. Codes 140 to 169.

use super::{LEXED, claim_if};
use crate::DefinitionSource::Ctags;
use crate::language::{Claim, Row, TEXT};
use crate::tables::heredoc::heredoc;
use crate::tables::rule::*;
use crate::tables::{Lexicon, sniff};

const SPACED_HASH: Rule = HASH.at(Placement::AfterSpaceOr(b""));
const AS_SCALAR: Placement = Placement::FirstOrAfter(b":-[{,");
const AS_ATTRIBUTE: Placement = Placement::FirstOrAfter(b"=");

const IN_HCL_STRING: &[Interpolation] =
    &[Escaped("$${"), Escaped("%%{"), Expression("${", b'}'), Expression("%{", b'}')];

const HCL: Row = Row {
    lexicon: &Lexicon::new(
        &[
            HASH,
            SLASHES,
            SLASH_STAR,
            DOUBLE.with(IN_HCL_STRING),
            special("<<", heredoc).raw().with(IN_HCL_STRING),
        ],
        "else endfor endif false for if in null true",
    ),
    joiners: b"-",
    ..LEXED
};

const TROFF: Row = Row {
    lexicon: &Lexicon::new(
        &[code("\\\\"), line(".\\\""), line("'\\\""), line("\\\""), line("\\#")],
        "",
    ),
    ..LEXED
};

/// Configuration files of many syntaxes, which share only `#` comments.
const SETTINGS: Row =
    Row { opengrok_type: Some("sh"), lexicon: &Lexicon::new(&[SPACED_HASH], ""), ..LEXED };

pub(crate) const ROWS: &[Row] = &[
    Row {
        code: 140,
        name: "json",
        extensions: &["json", "jsonc", "jsonl"],
        lexicon: &Lexicon::new(&[DOUBLE, SLASHES, SLASH_STAR], "false null true"),
        ..LEXED
    },
    Row {
        code: 141,
        name: "yaml",
        aliases: &["yml"],
        extensions: &["yaml", "yml"],
        file_names: &[".clang-format", ".clang-tidy"],
        lexicon: &Lexicon::new(
            &[SPACED_HASH, DOUBLE.at(AS_SCALAR), SINGLE.doubled().at(AS_SCALAR)],
            "false null true",
        ),
        joiners: b"-",
        ..LEXED
    },
    Row { code: 142, name: "hcl", extensions: &["hcl"], ..HCL },
    Row {
        code: 143,
        name: "terraform",
        aliases: &["tf"],
        extensions: &["tf", "tfvars"],
        definitions: Ctags("Terraform"),
        ..HCL
    },
    Row {
        code: 144,
        name: "xml",
        aliases: &["html", "nxml"],
        extensions: &[
            "xml", "html", "htm", "xhtml", "xaml", "aspx", "ascx", "asax", "xsl", "xslt", "xsd",
            "svg",
        ],
        claims: &[Claim {
            extensions: &["master"],
            recognise: |text| claim_if(144, text.iter().take(8).any(|&byte| byte == b'<')),
        }],
        lexicon: &Lexicon::new(
            &[
                block("<!--", "-->"),
                quoted("<![CDATA[", "]]>").raw().multiline(),
                DOUBLE.raw().at(AS_ATTRIBUTE),
                SINGLE.raw().at(AS_ATTRIBUTE),
            ],
            "",
        ),
        has_references: false,
        ..LEXED
    },
    Row {
        code: 145,
        name: "troff",
        aliases: &["man", "nroff", "groff", "roff"],
        extensions: &["roff", "tmac"],
        ..TROFF
    },
    Row { code: 146, name: "mandoc", aliases: &["mdoc"], extensions: &["mdoc"], ..TROFF },
    Row {
        code: 147,
        name: "uuencode",
        extensions: &["uu", "uue", "base64"],
        has_references: false,
        ..TEXT
    },
    Row {
        code: 148,
        name: "conf",
        extensions: &["conf", "com", "spec", "flg", "xcl", "p5"],
        ..SETTINGS
    },
    Row {
        code: 149,
        name: "rpmspec",
        aliases: &["rpm-spec"],
        claims: &[Claim {
            extensions: &["spec"],
            recognise: |text| claim_if(149, sniff::is_rpm_spec(text)),
        }],
        definitions: Ctags("RpmSpec"),
        ..SETTINGS
    },
];
