//! The names that a function, a lambda or a template declares for itself, and their scopes.

use std::ops::Range;

use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind, Span};

use super::CppResolver;
use super::code::Code;
use super::lookup::{Entity, Lookup, Want};
use super::types::{Argument, Instance, Type};
use crate::text::contains;

pub(super) struct TemplateParameter {
    /// The token of its name, if it has one.
    name: Option<usize>,
    pub tokens: Range<usize>,
}

impl<'a> Code<'a> {
    /// Whether the bracket at `open` starts a lambda.
    pub fn opens_lambda(&self, open: usize) -> bool {
        let follows_value = match self.tag_before(open) {
            Tag::Word | Tag::Literal | Tag::Type | Tag::Operator => true,
            Tag::Close => self.tag(self.partner(open - 1)) != Tag::OpenBrace,
            _ => false,
        };
        self.is_cpp() && self.tag(open) == Tag::OpenBracket && !follows_value
    }

    /// Whether the `->` at `arrow` is that of `(...) -> Result {`.
    pub fn starts_result_type(&self, arrow: usize) -> bool {
        let close = match self.tag_before(arrow) {
            Tag::Qualifier | Tag::Storage | Tag::Attribute => return true,
            Tag::Close => arrow - 1,
            _ => return false,
        };
        let open = self.partner(close);
        let ends_captures = |at| self.tag(at) == Tag::Close && self.opens_lambda(self.partner(at));
        let start = self.offset(open);
        let mut signatures = self.source.enclosing(start).filter_map(|scope| scope.signature);
        ends_captures(close)
            || ends_captures(open.wrapping_sub(1))
            || signatures.any(|signature| signature.start == start)
    }

    /// The token after the statement that starts at `at`.
    fn statement_end(&self, mut at: usize) -> usize {
        // How many `if`s may still take an `else`.
        let mut open_ifs = 0;
        // The `if`s of one chain end together, so the chain is read once.
        let mut chain = Vec::new();
        let end = loop {
            let tag = self.tag(at);
            if open_ifs == 0 && tag == Tag::Condition {
                if let Some(known) = self.source.statement_ends.get(&self.offset(at)) {
                    break known;
                }
                chain.push(self.offset(at));
            }
            let is_header = matches!(tag, Tag::Condition | Tag::For | Tag::Catch);
            open_ifs += usize::from(is_header && self.word(at) == b"if");
            at = match tag {
                _ if is_header => self.after(self.seek(at, &[Tag::OpenParen])),
                Tag::Prefix | Tag::OpenBrace => self.after(at),
                _ => self.after_optional(Tag::Semicolon, self.seek(at, &[Tag::Semicolon])),
            };
            if is_header || tag == Tag::Prefix {
                continue;
            }
            if open_ifs == 0 || self.word(at) != b"else" {
                break at;
            }
            open_ifs -= 1;
        };
        chain.into_iter().for_each(|start| _ = self.source.statement_ends.insert(start, end));
        end
    }

    /// The tokens that can see the local whose name is at `name`.
    fn scope_of_local(&self, name: usize) -> Range<usize> {
        // A structured binding belongs to the scope around its brackets.
        let is_binding = |open| self.tag(open) == Tag::OpenBracket && !self.opens_capture(open);
        let open = match self.opener_around(name) {
            Some(open) if is_binding(open) => self.opener_around(open),
            open => open,
        };
        let Some(open) = open else { return name..self.end() };
        let keyword = open.wrapping_sub(1 + usize::from(self.tag_before(open) == Tag::Storage));
        match (self.tag(open), self.tag(keyword)) {
            (Tag::OpenParen, Tag::Condition | Tag::For | Tag::Catch) => {
                // The range of `for (Item item : item.parts())` cannot see the item.
                let is_range = self.tag(keyword) == Tag::For && self.tag(name + 1) == Tag::Colon;
                (if is_range { self.after(open) } else { name })..self.statement_end(keyword)
            }
            (Tag::OpenBracket, _) => self.body_from(open)..self.after(self.body_from(open)),
            _ => name..self.after(open),
        }
    }

    fn opens_capture(&self, open: usize) -> bool {
        self.opens_lambda(open) && !matches!(self.tag_before(open), Tag::Amp | Tag::AmpAmp)
    }

    /// Whether the token at `at` can see `local`, in a function with this `signature`.
    fn sees(&self, at: usize, local: &Definition, signature: Option<Span>) -> bool {
        if signature.is_some_and(|span| contains(span, local.span.start)) {
            return true;
        }
        // A directive's tokens do not include those of the function around it.
        let Some(name) = self.token_at(local.span.start) else {
            return local.span.start <= self.offset(at);
        };
        match self.opener_around(name) {
            Some(open) if local.kind == Kind::Argument => {
                (name..self.after(self.body_from(open))).contains(&at)
            }
            _ => self.scope_of_local(name).contains(&at),
        }
    }

    /// The definitions of the word at `at` that come before it, the last first.
    fn earlier(&self, at: usize) -> impl Iterator<Item = &Definition> {
        self.source.named_before(self.word(at), self.offset(at))
    }

    /// The innermost local or argument of `function` that the word at `at` can see.
    pub fn local(&self, at: usize, want: Want, function: &Definition) -> Lookup<'a> {
        let within = self.earlier(at).take_while(|local| local.span.start > function.span.start);
        let mut wanted =
            within.filter(|local| want.accepts(local.kind) && local.kind != Kind::Macro);
        let visible = wanted.find(|local| match self.source.parent(local) {
            // An enumerator has the scope of its enum.
            Some(parent) if parent.kind == Kind::Enum => self.sees(at, parent, function.signature),
            Some(parent) if parent.span != function.span => false,
            _ if local.kind == Kind::Enumerator => true,
            _ => local.kind != Kind::Member && self.sees(at, local, function.signature),
        });
        let site = visible.map(|local| self.source.site(local));
        Lookup::of(site.map(|site| Entity { site, owner: self.bindings.clone(), value: None }))
    }

    /// A local outside every known function: in a lambda that initialises a global, say, or in the
    /// body after a macro.
    pub fn orphan_local(&self, at: usize) -> Lookup<'a> {
        let locals =
            self.earlier(at).filter(|local| matches!(local.kind, Kind::Local | Kind::Argument));
        let mut orphans =
            locals.take_while(|local| self.source.function_at(local.span.start).is_none());
        let visible = orphans.find(|local| self.sees(at, local, None));
        Lookup::of(visible.map(|local| self.source.site(local)))
    }

    /// The label after `goto`.
    pub fn label(&self, at: usize) -> Lookup<'a> {
        let Some(function) = self.source.function_at(self.offset(at)) else {
            return Lookup::default();
        };
        let labels = self.source.named_of_kind(self.word(at), Kind::Label);
        let within = labels.filter(|label| contains(function.extent, label.span.start));
        Lookup::of(within.map(|label| self.source.site(label)))
    }

    /// The parameters of each `template <...>` before the definition that starts at `start`.
    pub fn template_parameters(&self, start: u32) -> Vec<Vec<TemplateParameter>> {
        let parameter = |tokens: Range<usize>| {
            let last = self.tagged(tokens.clone(), Tag::Assign).next().unwrap_or(tokens.end) - 1;
            let is_named = last > tokens.start
                && self.tag(last) == Tag::Word
                && self.tag_before(last) != Tag::Scope;
            TemplateParameter { name: is_named.then_some(last), tokens }
        };
        let mut lists = Vec::new();
        let mut at = self.index_at(start);
        while self.tag(at) == Tag::Template && self.opens_angles(at + 1) {
            lists.push(self.items(at + 1).into_iter().map(parameter).collect());
            at = self.after(at + 1);
        }
        lists
    }

    pub fn position_of(&self, name: &[u8], list: &[TemplateParameter]) -> Option<usize> {
        list.iter().position(|parameter| parameter.name.is_some_and(|at| self.word(at) == name))
    }
}

impl<'a> CppResolver<'a> {
    /// The parameter of the template `owner` that is called `name`, with its argument if known.
    pub(super) fn template_parameter(
        &self,
        code: &Code<'a>,
        name: &[u8],
        owner: &Definition,
    ) -> Option<Entity<'a>> {
        let lists = code.template_parameters(owner.extent.start);
        lists.iter().rev().enumerate().find_map(|(level, parameters)| {
            let index = code.position_of(name, parameters)?;
            let tokens = &parameters[index].tokens;
            let word = parameters[index].name?;
            let extent = code.span(tokens.clone());
            let site = code.source.implied(code.token(word).span(), Kind::Parameter, extent);
            let instance = if level == 0 { code.binding_of(owner) } else { None };
            let value = instance.and_then(|instance| {
                let default = || self.parse_type(code, word + 2..tokens.end.max(word + 2));
                let implied = || self.deduce(code, name, instance).or_else(default);
                instance.arguments.get(index).cloned().or_else(|| implied().map(Argument::Known))
            });
            Some(Entity { site, owner: None, value })
        })
    }

    /// The type that a call gives the template parameter `name`, from a parameter of that type.
    fn deduce(&self, code: &Code<'a>, name: &[u8], call: &Instance<'a>) -> Option<Type<'a>> {
        code.parameters(&call.site).into_iter().zip(&call.values).find_map(|(tokens, value)| {
            code.tagged(tokens.clone(), Tag::Word).next().filter(|&at| code.word(at) == name)?;
            let stars = code.tagged(tokens, Tag::Star).count();
            let value = self.argument(value)?;
            Some(Type { pointers: value.pointers.saturating_sub(stars as u8), ..value })
        })
    }
}
