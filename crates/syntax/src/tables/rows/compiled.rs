//! Compiled languages without a grammar, and those that describe hardware. Codes 110 to 139.

use super::{LEXED, claim_if};
use crate::DefinitionSource::Ctags;
use crate::language::{Claim, Row};
use crate::tables::definitions::keyworded;
use crate::tables::literals::{self, CHARACTER, DIRECTIVE};
use crate::tables::rule::*;
use crate::tables::{Lexicon, columns, sniff};

const IN_SCALA_STRING: &[Interpolation] = &[Escaped("$$"), Expression("${", b'}'), Variable("$")];
const SCALA_INTERPOLATORS: &[&str] = &["s", "f", "raw"];
const IN_SWIFT_STRING: &[Interpolation] = &[Expression("\\(", b')')];

const VERILOG_RULES: &[Rule] = &[SLASHES, SLASH_STAR, DOUBLE, special("'", literals::based_number)];

macro_rules! verilog_keywords {
    () => {
        "always and assign automatic begin case casex casez default defparam disable else end \
        endcase endfunction endgenerate endmodule endprimitive endspecify endtask for forever fork \
        function generate genvar if initial inout input integer join localparam module nand negedge \
        nor not or output parameter posedge primitive real reg repeat signed specify task tri \
        unsigned wait while wire xnor xor"
    };
}

pub(crate) const ROWS: &[Row] = &[
    Row {
        code: 110,
        name: "scala",
        extensions: &["scala", "sbt"],
        interpreters: &["scala"],
        revision: 2,
        analyse: keyworded::scala,
        lexicon: &Lexicon::new(
            &[
                SLASHES,
                NESTED_SLASH_STAR,
                TRIPLE_DOUBLE.raw().prefixed(SCALA_INTERPOLATORS).with(IN_SCALA_STRING),
                TRIPLE_DOUBLE.raw(),
                DOUBLE.prefixed(SCALA_INTERPOLATORS).with(IN_SCALA_STRING),
                DOUBLE,
                CHARACTER,
                special("`", literals::quoted_name),
            ],
            "abstract case catch class def do else enum extends false final finally for given if \
            implicit import lazy match new null object override package private protected return \
            sealed super then this throw trait true try type val var while with yield",
        ),
        ..LEXED
    },
    Row {
        code: 111,
        name: "swift",
        extensions: &["swift"],
        interpreters: &["swift"],
        revision: 2,
        analyse: keyworded::swift,
        lexicon: &Lexicon::new(
            &[
                SLASHES,
                NESTED_SLASH_STAR,
                special("\"", literals::fenced_string),
                TRIPLE_DOUBLE.with(IN_SWIFT_STRING),
                DOUBLE.with(IN_SWIFT_STRING),
            ],
            "Self as associatedtype async await break case catch class continue default defer \
            deinit do else enum extension fallthrough false fileprivate for func guard if import in \
            inout internal is let nil operator override private protocol public repeat rethrows \
            return self static struct subscript super switch throw throws true try typealias var \
            where while",
        ),
        ..LEXED
    },
    Row {
        code: 112,
        name: "ada",
        extensions: &["ada", "adb", "ads"],
        lexicon: &Lexicon::new(
            &[line("--"), DOUBLE.doubled(), CHARACTER],
            "abort abs abstract accept access aliased all and array at begin body case constant \
            declare delay delta digits do else elsif end entry exception exit for function generic \
            goto if in interface is limited loop mod new not null of or others out overriding \
            package pragma private procedure protected raise range record rem renames requeue \
            return reverse select separate subtype synchronized tagged task terminate then type \
            until use when while with xor",
        ),
        ignores_case: true,
        definitions: Ctags("Ada"),
        ..LEXED
    },
    Row {
        code: 113,
        name: "pascal",
        aliases: &["delphi"],
        extensions: &["pas", "dpr"],
        lexicon: &Lexicon::new(
            &[SLASHES, block("{", "}"), block("(*", "*)"), SINGLE.doubled()],
            "and array as begin case class const constructor destructor div do downto else end \
            except false file finally for function goto if implementation in inherited interface is \
            label mod nil not object of or packed procedure program property raise record repeat \
            set shl shr then to true try type unit until uses var while with xor",
        ),
        ignores_case: true,
        definitions: Ctags("Pascal"),
        ..LEXED
    },
    Row {
        code: 114,
        name: "eiffel",
        claims: &[Claim {
            extensions: &["e"],
            recognise: |text| claim_if(114, sniff::is_eiffel(text)),
        }],
        lexicon: &Lexicon::new(
            &[
                line("--"),
                quoted("\"[\n", "]\"").raw().multiline(),
                quoted("\"[\r", "]\"").raw().multiline(),
                DOUBLE.escaped_by(b'%'),
                SINGLE.escaped_by(b'%'),
            ],
            "across agent alias and as attached check class create current debug deferred \
            detachable do else elseif end ensure expanded export external false feature from frozen \
            if implies inherit inspect invariant like local loop not note obsolete old once or \
            precursor redefine rename require rescue result retry select then true undefine until \
            variant void when xor",
        ),
        ignores_case: true,
        definitions: Ctags("Eiffel"),
        ..LEXED
    },
    Row {
        code: 115,
        name: "cobol",
        extensions: &["cob", "cbl", "cpy"],
        analyse: columns::cobol,
        lexicon: &Lexicon::new(
            &[line("*>"), DOUBLE.doubled(), SINGLE.doubled()],
            "accept add and at by call close compute copy data delete display divide division else \
            end environment evaluate exit fd filler from giving go goback identification if \
            initialize inspect into is linkage move multiply not occurs of open or perform pic \
            picture procedure read redefines rewrite run search section select set spaces stop \
            string subtract then through thru times to unstring until usage using value varying \
            when with write zero zeros",
        ),
        joiners: b"-",
        ignores_case: true,
        definitions: Ctags("Cobol"),
        ..LEXED
    },
    Row {
        code: 116,
        name: "fortran",
        aliases: &["f90", "f77"],
        extensions: &["f", "for", "f77", "f90", "f95", "f03", "f08", "f15", "f18", "cuf"],
        revision: 2,
        analyse: columns::fortran,
        // Fortran reserves nothing, so these are the words that hardly ever name anything.
        lexicon: &Lexicon::new(
            &[line("!"), DIRECTIVE, DOUBLE.doubled(), SINGLE.doubled()],
            "allocatable allocate and call case character class common complex contains continue \
            cycle deallocate dimension do double elemental else elseif end enddo endif eq \
            equivalence exit external false function ge goto gt if implicit in inout integer intent \
            interface intrinsic le logical lt module ne none not only optional or parameter pointer \
            precision print private procedure program public pure real recursive return save select \
            stop subroutine then true type use where while",
        ),
        ignores_case: true,
        definitions: Ctags("Fortran"),
        ..LEXED
    },
    Row {
        code: 117,
        name: "verilog",
        extensions: &["vh"],
        claims: &[Claim {
            extensions: &["v"],
            recognise: |text| claim_if(117, sniff::is_verilog(text)),
        }],
        lexicon: &Lexicon::new(VERILOG_RULES, verilog_keywords!()),
        definitions: Ctags("Verilog"),
        ..LEXED
    },
    Row {
        code: 118,
        name: "systemverilog",
        aliases: &["sv"],
        opengrok_type: Some("verilog"),
        extensions: &["sv", "svh"],
        lexicon: &Lexicon::new(
            VERILOG_RULES,
            concat!(
                verilog_keywords!(),
                " always_comb always_ff always_latch assert bit break byte class const constraint \
                continue do endclass endinterface endpackage endproperty enum extends extern \
                foreach import int interface local logic longint modport null package packed \
                property protected rand return shortint static string struct super this typedef \
                union unique virtual void"
            ),
        ),
        definitions: Ctags("SystemVerilog"),
        ..LEXED
    },
];
