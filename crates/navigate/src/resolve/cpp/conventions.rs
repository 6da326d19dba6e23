//! A model of the standard library, and heuristics for code that imitates it.

use std::ops::Range;

use srcdex_syntax::c_family::Tag;

use super::CppResolver;
use super::code::Code;
use super::declared::Base;
use super::lookup::Entity;
use super::types::{Argument, Instance, Type};
use crate::site::Site;

/// The canonical name of a built-in type, or of a standard alias of one.
pub(super) fn builtin_named(word: &[u8]) -> Option<&'static str> {
    Some(match word {
        b"void" => "void",
        b"bool" | b"_Bool" => "bool",
        b"char" | b"int8_t" | b"uint8_t" => "char",
        b"short" | b"int16_t" | b"uint16_t" => "short",
        b"int" | b"signed" | b"int32_t" => "int",
        b"unsigned" | b"uint32_t" => "unsigned",
        b"long" | b"int64_t" | b"ptrdiff_t" | b"intptr_t" | b"ssize_t" => "int64_t",
        b"uint64_t" | b"size_t" | b"uintptr_t" => "uint64_t",
        b"float" => "float",
        b"double" => "double",
        b"nullptr_t" => "nullptr",
        _ => return None,
    })
}

fn is_map(name: &[u8]) -> bool {
    name.ends_with(b"map") || name.ends_with(b"Map")
}

fn pair<'a>(first: Argument<'a>, second: Argument<'a>) -> Type<'a> {
    Type::named(b"pair", vec![first, second])
}

impl Code<'_> {
    /// Whether the word at `word` follows `std::`.
    pub fn is_standard(&self, word: usize) -> bool {
        self.qualifier_of(word).is_some_and(|qualifier| self.word(qualifier) == b"std")
    }

    /// Whether a function's result type is deduced, or computed by type traits.
    pub fn computes_result(&self, function: &Site) -> bool {
        let name = self.path_start(self.index_at(function.span.start));
        match self.specifiers(self.index_at(function.extent.start)..name).base {
            Base::Auto | Base::TypeOf(_) => true,
            Base::Named(path) => {
                (path.start..path.last).any(|at| self.tag(at) == Tag::Less)
                    || self.is_standard(path.last) && self.word(path.last).ends_with(b"_t")
            }
            _ => false,
        }
    }
}

impl<'a> CppResolver<'a> {
    /// The type `std::name`, with the name at `word`.
    pub(super) fn standard_type(&self, code: &Code<'a>, word: usize) -> Option<Type<'a>> {
        let trait_name = code.word(word).strip_suffix(b"_t");
        let standard =
            Type::named(trait_name.unwrap_or(code.word(word)), code.template_arguments(word));
        if trait_name.is_some() && !standard.arguments().is_empty() {
            return self.external_member_type(&standard, b"type");
        }
        Some(standard)
    }

    /// The element of an external container, or the target of an external smart pointer.
    fn external_element(&self, container: &Type<'a>) -> Option<Type<'a>> {
        let element = match (&container.external()?.name[..], container.arguments()) {
            (name, [key, value, ..]) if is_map(name) => {
                pair(key.clone(), value.clone()).guessed_if(container.is_guess)
            }
            (name, _) if name.ends_with(b"_ptr") => return self.argument_at(container, 0),
            (b"string", _) => Type::builtin("char"),
            _ => self.argument_at(container, 0)?,
        };
        Some(element.const_if(container.is_const))
    }

    /// The type `owner::name`, where `owner` is external.
    pub(super) fn external_member_type(&self, owner: &Type<'a>, name: &[u8]) -> Option<Type<'a>> {
        let first = || self.argument_at(owner, 0);
        match (&owner.external()?.name[..], name) {
            (b"conditional" | b"enable_if", b"type") => {
                self.argument_at(owner, owner.arguments().len().checked_sub(1)?)
            }
            (b"remove_pointer", b"type") => first().map(Type::pointee),
            (_, b"type") => first(),
            (b"iterator_traits", _) => container_type(self.dereferenced(&first()?)?, name),
            _ => container_type(self.external_element(owner)?, name),
        }
    }

    /// Guesses a member typedef that could not be followed, as if its template were a container.
    pub(super) fn conventional_member_type(&self, typedef: &Entity<'a>) -> Option<Type<'a>> {
        let owner = typedef.owner.as_ref()?.chain().find(|outer| !outer.arguments.is_empty())?;
        let element =
            self.external_element(&Type::named(&owner.site.name, owner.arguments.clone()))?;
        Some(container_type(element, &typedef.site.name)?.guessed_if(true))
    }

    /// The type of a field, or of a method's result, that `object` has from an external type.
    pub(super) fn external_member(&self, object: &Type<'a>, name: &[u8]) -> Option<Type<'a>> {
        let owner = &self.external_base(object)?;
        let owner_name = &owner.external()?.name;
        let element = || self.external_element(owner);
        let pointer = || Some(element()?.with_pointers(1));
        match name {
            b"first" => Some(self.argument_at(owner, 0)?.const_if(owner.is_const)),
            b"second" => Some(self.argument_at(owner, 1)?.const_if(owner.is_const)),
            b"at" if is_map(owner_name) => self.argument_at(owner, 1),
            b"front" | b"back" | b"top" | b"at" | b"value" | b"value_or" | b"emplace_back" => {
                element()
            }
            b"get" if owner_name == b"reference_wrapper" => element(),
            b"get" | b"release" | b"data" | b"begin" | b"end" | b"rbegin" | b"rend" | b"cbegin"
            | b"cend" | b"find" | b"lower_bound" | b"upper_bound" => pointer(),
            b"insert" | b"emplace" | b"try_emplace" => {
                Some(pair(Argument::Known(pointer()?), Argument::Known(Type::builtin("bool"))))
            }
            b"size" | b"count" | b"length" => Some(Type::builtin("uint64_t")),
            b"empty" | b"contains" | b"has_value" => Some(Type::builtin("bool")),
            b"c_str" => Some(Type::builtin("char").const_if(true).with_pointers(1)),
            _ => None,
        }
    }

    /// The type of `std::name(...)`, with the name at `word`.
    pub(super) fn standard_call(&self, code: &Code<'a>, word: usize) -> Option<Type<'a>> {
        let values = code.values(code.call_of(word)?);
        let arguments = code.template_arguments(word);
        let first = || self.argument(values.first()?);
        match code.word(word) {
            b"make_unique" | b"make_shared" => Some(Type::named(b"unique_ptr", arguments)),
            b"make_pair" | b"make_tuple" | b"tie" => Some(Type::named(b"pair", values.clone())),
            b"declval" => self.argument(arguments.first()?),
            b"get" => match str::from_utf8(code.word(word + 2)).ok()?.parse() {
                Ok(index) => self.argument_at(&self.external_base(&first()?)?, index),
                Err(_) => self.argument(arguments.first()?),
            },
            b"begin" | b"end" => Some(self.element(&first()?)?.with_pointers(1)),
            b"move" | b"forward" | b"next" | b"prev" | b"min" | b"max" | b"abs" | b"exchange"
            | b"as_const" | b"find" | b"find_if" | b"find_if_not" | b"lower_bound"
            | b"upper_bound" | b"min_element" | b"max_element" => first(),
            _ => self.type_named(code, word),
        }
    }

    /// What a template that computes its result most likely returns: its first template argument,
    /// as casts do, or else something like its first value, as range adaptors do.
    pub(super) fn conventional_result(&self, call: &Instance<'a>) -> Option<Type<'a>> {
        let value = || self.argument(call.values.first()?);
        let Some(target) = call.arguments.first().and_then(|first| self.argument(first)) else {
            return Some(value()?.guessed_if(true));
        };
        if target.pointers > 0 {
            return Some(target);
        }
        let Some(value) = value() else { return Some(target.with_pointers(1)) };
        Some(target.const_if(value.is_const).with_pointers(usize::from(value.pointers > 0)))
    }

    /// The type of a macro's invocation: by a type among its arguments, as in `container_of`, or
    /// else by its body.
    pub(super) fn expansion_type(
        &self,
        code: &Code<'a>,
        site: &Site,
        open: usize,
    ) -> Option<Type<'a>> {
        let items = code.items(open);
        let is_record =
            |item: &&Range<usize>| matches!(code.tag(item.start), Tag::Struct | Tag::Union);
        if let Some(record) = items.iter().find(is_record) {
            return Some(self.parse_type(code, record.clone())?.with_pointers(1));
        }
        let body = self.code_in(&Instance::new(site.clone(), code.values(open), None))?;
        let expanded = self.type_of(&body, body.index_at(site.signature?.end)..body.end());
        // Wrappers such as `READ_ONCE(p)` have the type of their argument.
        expanded.or_else(|| Some(self.type_of(code, items.first()?.clone())?.guessed_if(true)))
    }

    /// The type of `*value`.
    pub(super) fn dereferenced(&self, value: &Type<'a>) -> Option<Type<'a>> {
        if value.pointers > 0 {
            return Some(Type { pointers: value.pointers - 1, ..value.clone() });
        }
        let by_operator = || self.method_result(value, b"operator *").filter(Type::is_known);
        let external = || self.external_element(&self.external_base(value)?);
        // `conventional_result` gives a range where the real result is its iterator.
        let range = || self.element(value).filter(|_| value.is_guess);
        self.recurse(|| by_operator().or_else(external).or_else(range))
    }

    /// The type of `value[index]`.
    pub(super) fn indexed(&self, value: &Type<'a>) -> Option<Type<'a>> {
        if value.pointers > 0 {
            return self.dereferenced(value);
        }
        self.method_result(value, b"operator []").or_else(|| self.external_member(value, b"at"))
    }

    /// The type of the variable of a loop over `range`.
    pub(super) fn element(&self, range: &Type<'a>) -> Option<Type<'a>> {
        if range.pointers > 0 {
            return self.dereferenced(range);
        }
        let by_iterator = || {
            let iterator = self.method_result(range, b"begin")?;
            let element = self.dereferenced(&Type { is_guess: false, ..iterator.clone() })?;
            Some(element.guessed_if(iterator.is_guess)).filter(Type::is_known)
        };
        let external = || self.external_element(&self.external_base(range)?);
        let first_argument = || Some(self.argument_at(range, 0)?.guessed_if(true));
        self.recurse(|| by_iterator().or_else(external).or_else(first_argument))
    }
}

/// The member typedef `name` of a container of `element`.
fn container_type<'a>(element: Type<'a>, name: &[u8]) -> Option<Type<'a>> {
    let element = element.const_if(name.starts_with(b"const_"));
    match name {
        _ if name.ends_with(b"iterator") || name.ends_with(b"pointer") => {
            Some(element.with_pointers(1))
        }
        _ if name.ends_with(b"reference") || name == b"value_type" => Some(element),
        _ => None,
    }
}
