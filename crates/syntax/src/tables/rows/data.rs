//! Data, markup and configuration. Codes 140 to 169.

use super::{LEXED, claim_if};
use crate::DefinitionSource::{Ctags, Embedded};
use crate::embedded::as_markup;
use crate::language::{Claim, Row, TEXT};
use crate::tables::heredoc::heredoc;
use crate::tables::rule::*;
use crate::tables::{Lexicon, lexer, sniff};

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

const MARKUP: &[Rule] = &[
    block("<!--", "-->"),
    quoted("<![CDATA[", "]]>").raw().multiline(),
    DOUBLE.raw().at(AS_ATTRIBUTE),
    SINGLE.raw().at(AS_ATTRIBUTE),
];

/// The keywords of the scripts in a page or a component.
const SCRIPT_KEYWORDS: &str = "async await break case catch class const continue default delete do \
    else export extends false finally for function if import in instanceof interface let new null \
    return static super switch this throw true try typeof undefined var void while yield";

/// A template's attributes and text hold expressions, so its words are references.
const COMPONENT: Row = Row {
    opengrok_type: Some("plain"),
    lexicon: &Lexicon::new(&[block("<!--", "-->")], SCRIPT_KEYWORDS),
    definitions: Embedded,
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
        aliases: &["nxml"],
        extensions: &["xml", "xaml", "aspx", "ascx", "asax", "xsl", "xslt", "xsd", "svg"],
        claims: &[Claim {
            extensions: &["master"],
            recognise: |text| claim_if(144, text.iter().take(8).any(|&byte| byte == b'<')),
        }],
        lexicon: &Lexicon::new(MARKUP, ""),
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
    Row {
        code: 150,
        name: "markdown",
        aliases: &["md"],
        opengrok_type: Some("plain"),
        extensions: &["md", "markdown", "mdx"],
        ..TEXT
    },
    Row {
        code: 151,
        name: "toml",
        opengrok_type: Some("plain"),
        extensions: &["toml"],
        file_names: &["Cargo.lock", "Pipfile", "poetry.lock", "uv.lock"],
        lexicon: &Lexicon::new(
            &[HASH, TRIPLE_DOUBLE, TRIPLE_SINGLE.raw(), DOUBLE, SINGLE.raw()],
            "false true",
        ),
        joiners: b"-",
        ..LEXED
    },
    Row {
        code: 152,
        name: "dockerfile",
        aliases: &["docker", "containerfile"],
        opengrok_type: Some("plain"),
        extensions: &["dockerfile"],
        file_names: &["Dockerfile*", "Containerfile*"],
        lexicon: &Lexicon::new(
            &[HASH.at(Placement::FirstOrAfter(b"")), DOUBLE],
            "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL ONBUILD RUN SHELL \
            STOPSIGNAL USER VOLUME WORKDIR",
        ),
        ..LEXED
    },
    Row {
        code: 153,
        name: "html",
        opengrok_type: Some("xml"),
        extensions: &["html", "htm", "xhtml"],
        analyse: |language, text, rules| {
            as_markup(lexer::analyse(language, text, rules), text.len())
        },
        lexicon: &Lexicon::new(MARKUP, SCRIPT_KEYWORDS),
        ..COMPONENT
    },
    Row { code: 154, name: "vue", extensions: &["vue"], ..COMPONENT },
    Row { code: 155, name: "svelte", extensions: &["svelte"], ..COMPONENT },
    Row {
        code: 156,
        name: "jupyter",
        aliases: &["notebook", "ipynb"],
        extensions: &["ipynb"],
        lexicon: &Lexicon::new(
            &[DOUBLE],
            "False None True and as assert async await break class continue def del elif else except \
            false finally for from global if import in is lambda nonlocal not null or pass raise \
            return true try while with yield",
        ),
        ..COMPONENT
    },
];
