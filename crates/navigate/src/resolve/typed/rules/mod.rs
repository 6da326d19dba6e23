//! What differs between languages. The defaults are what most of them do.

mod csharp;
mod ecmascript;
mod ecmascript_globals;
mod ecmascript_modules;
mod go;
mod java;
mod kotlin;
mod packages;
mod python;
mod python_modules;
mod rust;
mod rust_modules;

use std::rc::Rc;

use srcdex_summary::{Flags, Form, ScopeId, Space, Unary};
use srcdex_syntax::Language;

use super::calls::Call;
use super::engine::Engine;
use super::members::Access;
use super::scopes::Use;
use super::types::{Applied, Lookup, Module, Type};
use super::unit::{Expression, Symbol, Unit};

/// The rules of a language, if it has any.
pub(super) fn of(language: Language) -> Option<&'static dyn Rules> {
    Some(match language.name() {
        "go" => &go::Go,
        "rust" => &rust::Rust,
        "java" => &java::Java,
        "kotlin" => &kotlin::Kotlin,
        "csharp" => &csharp::CSharp,
        "python" => &python::Python,
        "javascript" | "typescript" | "tsx" => &ecmascript::EcmaScript,
        _ => return None,
    })
}

/// The traits in which a language's type system and scopes differ.
#[derive(Clone, Copy)]
pub(super) struct Features {
    /// Identifies the rules.
    pub name: &'static str,
    /// The language and the text of the outline of its standard library.
    pub library: (&'static str, &'static str),
    /// The library's names for a list, a whole number and a truth value.
    pub list_type: &'static str,
    pub integer_type: &'static str,
    pub boolean_type: &'static str,
    /// Whether assigning to a name declares it, for its whole scope.
    pub declares_by_assignment: bool,
    /// Whether a second declaration of a local in one scope makes another variable.
    pub redeclares_in_scope: bool,
    /// Whether code in a module can name what the modules around it declare.
    pub sees_outer_modules: bool,
    /// Whether an import stands for what it imports, and is no symbol of its own.
    pub follows_imports: bool,
    /// Whether a value may have one of several unrelated types.
    pub has_unions: bool,
    /// Whether conditions narrow types.
    pub narrows: bool,
    /// Whether a written type may have `_` for what is inferred.
    pub has_type_gaps: bool,
    /// Whether `a[b]` may be an index as well as a type argument.
    pub indexes_with_apply: bool,
    /// Whether the overloads of a method add to those of its bases.
    pub inherits_overloads: bool,
    /// Whether the first overload that fits is taken, and not the best.
    pub takes_first_overload: bool,
    /// Whether a lambda after the brackets goes to the last parameter.
    pub has_trailing_lambdas: bool,
    /// Whether the type of a variadic parameter is written as that of the list.
    pub annotates_rest_as_list: bool,
    /// Whether members are looked for by their depth, and not base by base.
    pub prefers_shallow_members: bool,
    /// Whether all that the first base inherits comes before what the second declares.
    pub prefers_first_base: bool,
    /// Whether a member of an intersection is declared by every part that has it.
    pub merges_intersections: bool,
    /// Whether code from outside the index returns only types from there, unless it is given others.
    pub external_results_are_external: bool,
    /// Whether the type of an index bears on that of the element.
    pub indexes_by_type: bool,
    /// Whether the name in `new Type()` leads to the constructor, and not to the type.
    pub names_constructors: bool,
}

impl Features {
    const USUAL: Features = Features {
        name: "",
        library: ("", ""),
        list_type: "Array$",
        integer_type: "int",
        boolean_type: "boolean",
        declares_by_assignment: false,
        redeclares_in_scope: true,
        sees_outer_modules: true,
        follows_imports: true,
        has_unions: false,
        narrows: false,
        has_type_gaps: false,
        indexes_with_apply: false,
        inherits_overloads: false,
        takes_first_overload: false,
        has_trailing_lambdas: false,
        annotates_rest_as_list: false,
        prefers_shallow_members: false,
        prefers_first_base: false,
        merges_intersections: false,
        external_results_are_external: false,
        indexes_by_type: false,
        names_constructors: false,
    };
}

/// Whether `symbol` is in `space`, in a language that keeps types, values and methods apart.
fn is_in_space(symbol: &Symbol, space: Space) -> bool {
    match space {
        Space::Label | Space::Macro => {
            symbol.form == if space == Space::Label { Form::Label } else { Form::Macro }
        }
        _ if matches!(symbol.form, Form::Label | Form::MacroArgument) => false,
        Space::Any => true,
        Space::Private => symbol.has(Flags::PRIVATE),
        Space::Type => symbol.is_type() || symbol.form == Form::Module,
        Space::Value => !matches!(symbol.form, Form::Interface | Form::Alias | Form::TypeParameter),
        Space::Call => symbol.form == Form::Function || symbol.has(Flags::ACCESSOR),
    }
}

/// The rules of one language. A method that returns an `Option` leaves `None` to the shared core.
#[allow(unused_variables, reason = "the defaults ignore most arguments")]
pub(super) trait Rules {
    fn features(&self) -> &'static Features;

    // Names and scopes.

    /// Whether a name in `space` can mean `symbol`.
    fn accepts(&self, symbol: &Symbol, space: Space) -> bool {
        is_in_space(symbol, space)
    }

    fn accepts_module(&self, space: Space) -> bool {
        matches!(space, Space::Any | Space::Type)
    }

    /// A name that needs no declaration, such as `crate`.
    fn special_name(&self, engine: &Engine<'_>, used: Use<'_>) -> Option<Lookup> {
        None
    }

    /// What an unqualified name means among the members `scope`. It `is_indirect` if a function
    /// or another type lies between them.
    fn member_in_scope(
        &self,
        engine: &Engine<'_>,
        used: Use<'_>,
        scope: ScopeId,
        is_indirect: bool,
    ) -> Lookup {
        Lookup::Unknown
    }

    /// What a block provides without declaring it.
    fn implicit_in_block(&self, engine: &Engine<'_>, used: Use<'_>, scope: ScopeId) -> Lookup {
        Lookup::Unknown
    }

    /// What other files declare in the package that `scope` is a part of.
    fn shared_in_scope(
        &self,
        engine: &Engine<'_>,
        unit: &Rc<Unit>,
        scope: ScopeId,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        Lookup::Unknown
    }

    /// A name that no scope has.
    fn global(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8], space: Space) -> Lookup {
        engine.in_library(from, name, space).or_else(|| Lookup::External)
    }

    // Modules.

    /// The first name of an absolute path.
    fn root_member(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8]) -> Lookup {
        Lookup::Unknown
    }

    /// The module that a quoted or relative path names.
    fn module_at(&self, engine: &Engine<'_>, from: &Rc<Unit>, path: &[u8]) -> Lookup {
        Lookup::Unknown
    }

    /// The module that a declaration without a body stands for.
    fn module_elsewhere(&self, engine: &Engine<'_>, declaration: &Symbol) -> Type {
        declaration.value().map(|path| engine.type_of(&path)).unwrap_or_default()
    }

    fn module_member(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        module: &Module,
        name: &[u8],
        space: Space,
    ) -> Lookup;

    fn library_member(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        engine.in_library(from, name, space).or_else(|| Lookup::External)
    }

    /// What `glob` brings in as `name`.
    fn glob_member(&self, engine: &Engine<'_>, glob: &Symbol, name: &[u8], space: Space) -> Lookup {
        let owner = glob.value().map(|path| engine.type_of(&path)).unwrap_or_default();
        engine.member(&glob.unit, &owner, name, space)
    }

    fn is_exported(&self, symbol: &Symbol) -> bool {
        symbol.has(Flags::EXPORTED)
    }

    // Members.

    /// A member of `receiver`, which is no module and no union.
    fn member(&self, engine: &Engine<'_>, receiver: &Type, access: Access<'_>) -> Lookup {
        engine.inherited_member(receiver, access)
    }

    fn accepts_member(&self, member: &Symbol, access: Access<'_>) -> bool {
        self.accepts(member, access.space)
    }

    /// The members that are declared outside the body of a type.
    fn added_members(
        &self,
        engine: &Engine<'_>,
        instance: &Applied,
        access: Access<'_>,
    ) -> Vec<Applied> {
        Vec::new()
    }

    /// The types that `class` inherits from directly.
    fn bases(&self, engine: &Engine<'_>, class: &Symbol) -> Vec<Type> {
        engine.written_bases(class)
    }

    /// Whether a base from the library has no members but those of its outline.
    fn is_marker_base(&self, base: &Symbol) -> bool {
        false
    }

    /// Whether `this` in the code of `owner` refers to it.
    fn is_self_type(&self, owner: &Symbol) -> bool {
        matches!(owner.form, Form::Record | Form::Interface | Form::Impl)
    }

    /// What a key means in a literal of the type `literal`.
    fn key(&self, engine: &Engine<'_>, key: &Expression, literal: &Type) -> Lookup {
        engine.member(&key.unit, literal, key.name(), Space::Value)
    }

    // Types.

    fn type_parameters(&self, engine: &Engine<'_>, generic: &Symbol) -> Vec<Symbol> {
        generic.written_type_parameters()
    }

    /// What `symbol` denotes, if its declaration does not say all.
    fn special_type(
        &self,
        engine: &Engine<'_>,
        symbol: &Symbol,
        arguments: &[Type],
    ) -> Option<Type> {
        None
    }

    /// What the written `name` denotes, if that depends on how or where it is written.
    fn special_annotation(
        &self,
        engine: &Engine<'_>,
        name: &Expression,
        meaning: &Lookup,
        arguments: &[Type],
    ) -> Option<Type> {
        None
    }

    /// The type that `argument` of `generic` names, if it is a string that stands for one.
    fn quoted_type(
        &self,
        engine: &Engine<'_>,
        generic: &Expression,
        argument: &Expression,
    ) -> Option<Type> {
        None
    }

    /// The bounds of a variable that is a type parameter.
    fn variable_bounds(&self, engine: &Engine<'_>, variable: &Symbol) -> Vec<Type> {
        Vec::new()
    }

    /// What a [`Type::Projection`] is, once its base is known.
    fn projection(&self, engine: &Engine<'_>, from: &Rc<Unit>, base: &Type, name: &[u8]) -> Type {
        engine.associated_type(from, base, name)
    }

    // Values.

    fn this(&self, engine: &Engine<'_>, at: &Expression) -> Type {
        engine.self_type(at)
    }

    fn special_variable(&self, engine: &Engine<'_>, variable: &Symbol) -> Option<Type> {
        None
    }

    /// The type of a variadic parameter whose annotation is `written`.
    fn variadic(&self, engine: &Engine<'_>, parameter: &Symbol, written: Type) -> Type {
        engine.library_type(&parameter.unit, self.features().list_type, &[written])
    }

    /// What an asynchronous function returns if its code returns `result`.
    fn asynchronous(&self, engine: &Engine<'_>, function: &Symbol, result: Type) -> Type {
        result
    }

    fn arithmetic(&self, left: Type, right: &dyn Fn() -> Type) -> Type {
        left.or_else(right)
    }

    /// The operators that only this language has.
    fn unary(&self, engine: &Engine<'_>, from: &Rc<Unit>, operator: Unary, operand: &Type) -> Type {
        Type::Unknown
    }

    /// What a loop yields. An outline gives that as the method `element$`.
    fn element(&self, engine: &Engine<'_>, from: &Rc<Unit>, iterable: &Type) -> Type {
        engine.invoke(from, iterable, "element$")
    }

    /// What awaiting gives, if that is not the value itself.
    fn awaited(&self, engine: &Engine<'_>, from: &Rc<Unit>, awaitable: &Type) -> Type {
        engine.invoke(from, awaitable, "awaited$")
    }

    fn indexed(&self, engine: &Engine<'_>, from: &Rc<Unit>, base: &Type, index: &Type) -> Type {
        engine.invoke(from, base, "get")
    }

    /// The part at `position` of what is no tuple.
    fn nth(&self, engine: &Engine<'_>, from: &Rc<Unit>, whole: &Type, position: usize) -> Type {
        engine.field_at(whole, position)
    }

    // Calls.

    fn special_call(&self, engine: &Engine<'_>, call: &Call) -> Option<Type> {
        None
    }

    /// The type that an argument counts as, for inference.
    fn argument(&self, given: Type) -> Type {
        given
    }

    /// Whether calling `name`, which is from outside the index, makes a value of that type.
    fn is_external_type(&self, name: &Expression) -> bool {
        false
    }

    /// The functions that calling an object runs.
    fn call_signatures(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        object: &Applied,
    ) -> Vec<Applied> {
        Vec::new()
    }

    fn constructors(&self, engine: &Engine<'_>, from: &Rc<Unit>, class: &Applied) -> Vec<Applied> {
        let own = class
            .symbol
            .parts_named(b"")
            .into_iter()
            .filter(|member| member.form == Form::Constructor);
        Engine::found(own, &class.bindings).symbols().cloned().collect()
    }

    /// What else is shown for a name that means `found`, or shown in its place.
    fn presented(&self, engine: &Engine<'_>, found: &Applied) -> Option<Lookup> {
        None
    }

    // Relatives.

    /// The interfaces that `class` implements without naming them in its declaration.
    fn implicit_bases(&self, engine: &Engine<'_>, class: &Symbol) -> Vec<Symbol> {
        Vec::new()
    }

    /// The types that derive from `base` and may not name it in their heads. `None` if all do.
    fn derived_types(&self, engine: &Engine<'_>, base: &Symbol) -> Option<Vec<Symbol>> {
        None
    }
}
