//! What the standard library does, and what code that imitates it may be taken to do.

use srcdex_syntax::c_family::Tag;

use super::code::Code;
use super::declared::Base;
use super::lookup::Entity;
use super::types::{Argument, Instance, Shape, Type};
use crate::resolver::Resolver;
use crate::source::Site;

/// The usual name of a built-in type, or of a standard alias of one.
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
    Type::external(b"pair", vec![first, second])
}

impl Code<'_> {
    /// Whether the word at `word` follows `std::`.
    pub fn is_standard(&self, word: usize) -> bool {
        self.qualifier_of(word).is_some_and(|qualifier| self.word(qualifier) == b"std")
    }

    /// Whether a function leaves its result to deduction or to traits.
    pub fn computes_result(&self, function: &Site) -> bool {
        let head = self.index_at(function.extent.start)
            ..self.path_start(self.index_at(function.span.start));
        match self.specifiers(head).base {
            Base::Auto | Base::TypeOf(_) => true,
            Base::Named(path) => {
                (path.start..path.last).any(|at| self.tag(at) == Tag::Less)
                    || self.is_standard(path.last) && self.word(path.last).ends_with(b"_t")
            }
            _ => false,
        }
    }
}

impl<'a> Resolver<'a> {
    /// The type that the word at `word` names, if it is the standard's to say.
    pub(super) fn standard_type(&self, code: &Code<'a>, word: usize) -> Option<Option<Type<'a>>> {
        let name = code.word(word);
        if let Some(builtin) = builtin_named(name) {
            return Some(Some(Type::builtin(builtin)));
        }
        code.is_standard(word).then(|| {
            let standard = Type::external(
                name.strip_suffix(b"_t").unwrap_or(name),
                code.template_arguments(word),
            );
            if name.ends_with(b"_t") && !standard.arguments().is_empty() {
                return self.external_member_type(&standard, b"type");
            }
            Some(standard)
        })
    }

    /// What a foreign container holds, or a foreign pointer points to.
    fn external_element(&self, container: &Type<'a>) -> Option<Type<'a>> {
        let element = match (&container.shape, container.arguments()) {
            (Shape::External(external), [key, value, ..]) if is_map(&external.name) => {
                pair(key.clone(), value.clone()).guessed_if(container.is_guess)
            }
            (Shape::External(external), _) if external.name.ends_with(b"_ptr") => {
                return self.argument_at(container, 0);
            }
            (Shape::External(external), _) if external.name == b"string" => Type::builtin("char"),
            _ => self.argument_at(container, 0)?,
        };
        Some(element.const_if(container.is_const))
    }

    /// `of::name`, for a foreign type.
    pub(super) fn external_member_type(&self, owner: &Type<'a>, name: &[u8]) -> Option<Type<'a>> {
        let Shape::External(external) = &owner.shape else { return None };
        let element = match (&external.name[..], name) {
            (b"conditional" | b"enable_if", b"type") => {
                return self.argument_at(owner, owner.arguments().len().checked_sub(1)?);
            }
            (b"remove_pointer", b"type") => return self.argument_at(owner, 0).map(Type::pointee),
            (_, b"type") => return self.argument_at(owner, 0),
            (b"iterator_traits", _) => self.dereferenced(&self.argument_at(owner, 0)?)?,
            _ => self.external_element(owner)?,
        };
        container_type(element, name)
    }

    /// A member typedef that could not be followed, in a template that may be a container.
    pub(super) fn conventional_member_type(&self, typedef: &Entity<'a>) -> Option<Type<'a>> {
        let owner =
            typedef.owner.as_ref()?.chain().find(|instance| !instance.arguments.is_empty())?;
        let like = Type::external(&owner.site.name, owner.arguments.clone());
        Some(container_type(self.external_element(&like)?, &typedef.site.name)?.guessed_if(true))
    }

    /// The type of a foreign type's field, or what its method returns.
    pub(super) fn external_member(&self, owner: &Type<'a>, name: &[u8]) -> Option<Type<'a>> {
        let Shape::External(external) = &owner.shape else { return None };
        let element = || self.external_element(owner);
        let pointer = || Some(element()?.with_pointers(1));
        match name {
            b"first" | b"second" => Some(
                self.argument_at(owner, usize::from(name == b"second"))?.const_if(owner.is_const),
            ),
            b"at" if is_map(&external.name) => self.argument_at(owner, 1),
            b"front" | b"back" | b"top" | b"at" | b"value" | b"value_or" | b"emplace_back" => {
                element()
            }
            b"get" if external.name == b"reference_wrapper" => element(),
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

    /// The type of `std::name(...)`, with the name at `word` and the arguments at `open`.
    pub(super) fn standard_call(
        &self,
        code: &Code<'a>,
        word: usize,
        open: usize,
    ) -> Option<Type<'a>> {
        let values = code.written(open, true);
        let arguments = code.template_arguments(word);
        let first = || self.argument(values.first()?);
        match code.word(word) {
            b"make_unique" | b"make_shared" => Some(Type::external(b"unique_ptr", arguments)),
            b"make_pair" | b"make_tuple" | b"tie" => Some(Type::external(b"pair", values.clone())),
            b"declval" => self.argument(arguments.first()?),
            b"get" => match str::from_utf8(code.word(word + 2)).ok()?.parse() {
                Ok(index) => self.argument_at(&self.external_part(&first()?)?, index),
                Err(_) => self.argument(arguments.first()?),
            },
            b"begin" | b"end" => Some(self.element(&first()?)?.with_pointers(1)),
            b"move" | b"forward" | b"next" | b"prev" | b"min" | b"max" | b"abs" | b"exchange"
            | b"as_const" | b"find" | b"find_if" | b"find_if_not" | b"lower_bound"
            | b"upper_bound" | b"min_element" | b"max_element" => first(),
            _ => self.type_named(code, word),
        }
    }

    /// What a template that computes its result most likely returns: the type that it is given, as
    /// casts do, or else something like its first value, as adaptors of ranges do.
    pub(super) fn conventional_result(&self, call: &Instance<'a>) -> Option<Type<'a>> {
        let value = || self.argument(call.values.first()?);
        let Some(given) = call.arguments.first().and_then(|argument| self.argument(argument))
        else {
            return Some(value()?.guessed_if(true));
        };
        if given.pointers > 0 {
            return Some(given);
        }
        let (is_const, pointers) =
            value().map_or((false, 1), |value| (value.is_const, value.pointers.min(1)));
        Some(given.const_if(is_const).with_pointers(pointers.into()))
    }

    /// The type of a macro's use, by a type among its arguments as in `container_of`, or else by
    /// its body.
    pub(super) fn expansion_type(
        &self,
        code: &Code<'a>,
        entity: &Entity<'a>,
        open: usize,
    ) -> Option<Type<'a>> {
        let mut items = code.items(open).into_iter();
        if let Some(named) =
            items.find(|item| matches!(code.tag(item.start), Tag::Struct | Tag::Union))
        {
            return Some(self.type_written(code, named)?.with_pointers(1));
        }
        let site = &entity.site;
        let instance = Instance::new(site.clone(), code.written(open, true), None);
        let body = self.code_of(site, Some(instance))?;
        let expanded = self.type_of(&body, body.index_at(site.signature?.end)..body.count());
        // Wrappers such as `READ_ONCE(p)` give what they are given.
        expanded.or_else(|| {
            Some(self.type_of(code, code.items(open).first()?.clone())?.guessed_if(true))
        })
    }

    /// The type of `*value`.
    pub(super) fn dereferenced(&self, value: &Type<'a>) -> Option<Type<'a>> {
        if value.pointers > 0 {
            return Some(Type { pointers: value.pointers - 1, ..value.clone() });
        }
        let external = || self.external_element(&self.external_part(value)?);
        // A range that stands for its iterator, after `conventional_result`.
        let range = || self.element(value).filter(|_| value.is_guess);
        self.recurse(|| {
            self.method_result(value, b"operator *")
                .filter(Type::is_known)
                .or_else(external)
                .or_else(range)
        })
    }

    /// The type of `value[index]`.
    pub(super) fn indexed(&self, value: &Type<'a>) -> Option<Type<'a>> {
        if value.pointers > 0 {
            return self.dereferenced(value);
        }
        self.method_result(value, b"operator []").or_else(|| {
            let external = self.external_part(value)?;
            self.external_member(&external, b"at")
        })
    }

    /// The type of what a loop over `range` goes through.
    pub(super) fn element(&self, range: &Type<'a>) -> Option<Type<'a>> {
        if range.pointers > 0 {
            return self.dereferenced(range);
        }
        self.recurse(|| {
            let iterator = self.method_result(range, b"begin");
            let element = iterator.and_then(|iterator| {
                self.dereferenced(&Type { is_guess: false, ..iterator.clone() })
                    .map(|element| element.guessed_if(iterator.is_guess))
            });
            let external = || self.external_element(&self.external_part(range)?);
            element
                .filter(Type::is_known)
                .or_else(external)
                .or_else(|| Some(self.argument_at(range, 0)?.guessed_if(true)))
        })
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
