//! The protocol's nearest kind for each of ours.

use gen_lsp_types::SymbolKind;
use srcdex_api::navigation::Symbol;
use srcdex_syntax::Kind::*;

pub fn of(symbol: &Symbol) -> SymbolKind {
    match symbol.kind {
        Method | SingletonMethod | Rpc => SymbolKind::Method,
        Constructor => SymbolKind::Constructor,
        Prototype
        | Subprogspec
        | Entryspec
        | SubroutineDeclaration
        | Entry
        | Paragraph
        | Target
        | Command => SymbolKind::Function,
        kind if kind.opens_scope() => SymbolKind::Function,
        Class | Multiclass | Actor | Exception | Implementation | Category | Extension
        | Typedef | Type | Typealias | Alias | Subtype | Entity => SymbolKind::Class,
        Struct | Union | Record | Message | Table | View => SymbolKind::Struct,
        Interface | Protocol | Trait | Concept | Annotation | Service | Role | Ifclass => {
            SymbolKind::Interface
        }
        Enum => SymbolKind::Enum,
        Enumerator | EnumConstant | Literal => SymbolKind::EnumMember,
        Member | Field | RecordField | Component | Port => SymbolKind::Field,
        Property | Attribute => SymbolKind::Property,
        Macro | Constant | Const | Define | Config | Option => SymbolKind::Constant,
        Namespace | Section | Division | Schema => SymbolKind::Namespace,
        Module | Submodule | Program | Project => SymbolKind::Module,
        Package | Packspec => SymbolKind::Package,
        Object | Def | Defm | Node | Instance | Resource | Operation => SymbolKind::Object,
        Event | Signal => SymbolKind::Event,
        Label | Block | Anchor | Tag => SymbolKind::Key,
        Array | List | Vector => SymbolKind::Array,
        Boolean => SymbolKind::Boolean,
        Number => SymbolKind::Number,
        String => SymbolKind::String,
        Null => SymbolKind::Null,
        _ => SymbolKind::Variable,
    }
}
