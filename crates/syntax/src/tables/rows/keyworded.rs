//! Languages whose definitions a keyword or a simple shape introduces. Codes 170 to 199.

use super::{LEXED, claim_if};
use crate::language::{Claim, Row};
use crate::tables::definitions::keyworded;
use crate::tables::literals::CHARACTER;
use crate::tables::rule::*;
use crate::tables::{Lexicon, sniff};

const WITH_DOLLARS: &[Interpolation] = &[Expression("${", b'}'), Variable("$")];
const IN_ELIXIR_STRING: &[Interpolation] = &[Expression("#{", b'}')];
const IN_JULIA_STRING: &[Interpolation] = &[Expression("$(", b')'), Variable("$")];

/// To OpenGrok these are plain text.
const KEYWORDED: Row = Row { opengrok_type: Some("plain"), ..LEXED };

pub(crate) const ROWS: &[Row] = &[
    Row {
        code: 170,
        name: "dart",
        extensions: &["dart"],
        analyse: keyworded::dart,
        lexicon: &Lexicon::new(
            &[
                SLASHES,
                NESTED_SLASH_STAR,
                TRIPLE_DOUBLE.with(WITH_DOLLARS),
                TRIPLE_SINGLE.with(WITH_DOLLARS),
                DOUBLE.prefixed(&["r"]).raw(),
                SINGLE.prefixed(&["r"]).raw(),
                DOUBLE.with(WITH_DOLLARS),
                SINGLE.with(WITH_DOLLARS),
            ],
            "abstract assert async await break case catch class const continue default do else enum \
            extends false final finally for if implements import in is new null rethrow return \
            static super switch this throw true try var void while with yield",
        ),
        ..KEYWORDED
    },
    Row {
        code: 171,
        name: "elixir",
        extensions: &["ex", "exs"],
        interpreters: &["elixir"],
        analyse: keyworded::elixir,
        lexicon: &Lexicon::new(
            &[
                code("?\""),
                code("?#"),
                HASH,
                TRIPLE_DOUBLE.with(IN_ELIXIR_STRING),
                DOUBLE.multiline().with(IN_ELIXIR_STRING),
                SINGLE,
            ],
            "after and case catch cond def defguard defimpl defmacro defmacrop defmodule defp \
            defprotocol defstruct do else end false fn for if in nil not or rescue true unless when with",
        ),
        ..KEYWORDED
    },
    Row {
        code: 172,
        name: "zig",
        extensions: &["zig", "zon"],
        analyse: keyworded::zig,
        lexicon: &Lexicon::new(
            &[SLASHES, line("\\\\").of_kind(crate::RegionKind::String), DOUBLE, CHARACTER],
            "and break catch comptime const continue defer else enum errdefer error export extern \
            false fn for if inline null or orelse packed pub return struct switch test true try \
            undefined union unreachable var while",
        ),
        ..KEYWORDED
    },
    Row {
        code: 173,
        name: "groovy",
        aliases: &["gradle"],
        extensions: &["groovy", "gradle", "gvy"],
        file_names: &["Jenkinsfile*"],
        interpreters: &["groovy"],
        analyse: keyworded::groovy,
        lexicon: &Lexicon::new(
            &[
                SLASHES,
                SLASH_STAR,
                TRIPLE_DOUBLE.with(WITH_DOLLARS),
                TRIPLE_SINGLE,
                DOUBLE.with(WITH_DOLLARS),
                SINGLE,
            ],
            "abstract as assert break case catch class continue def default do else enum extends \
            false final finally for if implements import in instanceof interface new null package \
            private protected public return static super switch this throw throws trait true try \
            void while",
        ),
        ..KEYWORDED
    },
    Row {
        code: 174,
        name: "julia",
        extensions: &["jl"],
        interpreters: &["julia"],
        analyse: keyworded::julia,
        lexicon: &Lexicon::new(
            &[
                nested("#=", "=#"),
                HASH,
                TRIPLE_DOUBLE.with(IN_JULIA_STRING),
                DOUBLE.multiline().with(IN_JULIA_STRING),
                CHARACTER,
            ],
            "baremodule begin break catch const continue do else elseif end export false finally for \
            function global if import let local macro module quote return struct true try using while",
        ),
        ..KEYWORDED
    },
    Row {
        code: 175,
        name: "vhdl",
        extensions: &["vhd", "vhdl"],
        analyse: keyworded::vhdl,
        lexicon: &Lexicon::new(
            &[line("--"), SLASH_STAR, DOUBLE.doubled(), CHARACTER],
            "all and architecture array begin body case component constant downto else elsif end \
            entity for function generate generic if in inout is library loop map not of or others \
            out package port procedure process record return signal subtype then to type use \
            variable wait when while with xor",
        ),
        ignores_case: true,
        ..KEYWORDED
    },
    Row {
        code: 176,
        name: "gn",
        extensions: &["gn", "gni"],
        analyse: keyworded::gn,
        lexicon: &Lexicon::new(&[HASH, DOUBLE.with(WITH_DOLLARS)], "else false foreach if true"),
        ..KEYWORDED
    },
    Row {
        code: 177,
        name: "matlab",
        aliases: &["octave"],
        claims: &[Claim {
            extensions: &["m"],
            recognise: |text| claim_if(177, sniff::is_matlab(text)),
        }],
        interpreters: &["octave"],
        analyse: keyworded::matlab,
        lexicon: &Lexicon::new(
            &[
                block("%{", "%}"),
                line("%"),
                DOUBLE.doubled(),
                SINGLE.doubled().at(Placement::AfterSpaceOr(b"([{,;=")),
            ],
            "break case catch classdef continue else elseif end for function global if otherwise \
            parfor persistent return switch try while",
        ),
        ..KEYWORDED
    },
];
