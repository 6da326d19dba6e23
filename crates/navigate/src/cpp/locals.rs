//! Names that a function, a lambda or a template declares for itself, and where they hold.

use std::ops::Range;
use std::rc::Rc;

use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind};

use super::code::Code;
use super::lookup::{Entity, Lookup, Want};
use super::types::{Argument, Instance, Type};
use crate::resolver::Resolver;
use crate::source::{Site, contains};

impl Code<'_> {
    /// Whether the bracket at `open` starts a lambda.
    pub fn opens_lambda(&self, open: usize) -> bool {
        let follows_value = match self.tag_before(open) {
            Tag::Word | Tag::Literal | Tag::Type | Tag::Operator => true,
            Tag::Close => self.tag(self.partner(open - 1)) != Tag::OpenBrace,
            _ => false,
        };
        self.is_cpp() && self.tag(open) == Tag::OpenBracket && !follows_value
    }

    /// The token after the statement that starts at `at`.
    fn statement_end(&self, mut at: usize) -> usize {
        // How many `if`s may still take an `else`.
        let mut open_ifs = 0;
        loop {
            match self.tag(at) {
                Tag::Condition | Tag::For | Tag::Catch => {
                    open_ifs += usize::from(self.word(at) == b"if");
                    at = self.after(self.seek(at, |tag| tag == Tag::OpenParen));
                    continue;
                }
                Tag::Prefix => {
                    at += 1;
                    continue;
                }
                Tag::OpenBrace => at = self.after(at),
                _ => {
                    at = self
                        .after_optional(Tag::Semicolon, self.seek(at, |tag| tag == Tag::Semicolon))
                }
            }
            if open_ifs == 0 || self.word(at) != b"else" {
                return at;
            }
            open_ifs -= 1;
        }
    }

    /// The tokens that can see the local whose name is at `name`.
    fn reach_of_local(&self, name: usize) -> Range<usize> {
        let Some(mut open) = self.opener_around(name) else { return name..self.count() };
        // A structured binding belongs to what is around its brackets.
        if self.tag(open) == Tag::OpenBracket && !self.opens_capture(open) {
            let Some(outer) = self.opener_around(open) else { return name..self.count() };
            open = outer;
        }
        let keyword = open.wrapping_sub(1 + usize::from(self.tag_before(open) == Tag::Storage));
        match (self.tag(open), self.tag(keyword)) {
            (Tag::OpenParen, Tag::Condition | Tag::For | Tag::Catch) => {
                // The range of `for (Item item : item.parts())` cannot see the item.
                let is_range = self.tag(keyword) == Tag::For && self.tag(name + 1) == Tag::Colon;
                (if is_range { self.after(open) } else { name })..self.statement_end(keyword)
            }
            (Tag::OpenBracket, _) => {
                let body = self.seek(open, |tag| matches!(tag, Tag::OpenBrace | Tag::Semicolon));
                body..self.after(body)
            }
            _ => name..self.after(open),
        }
    }

    fn opens_capture(&self, open: usize) -> bool {
        self.opens_lambda(open) && !matches!(self.tag_before(open), Tag::Amp | Tag::AmpAmp)
    }

    /// Whether the token at `at` can see `local`, which is defined in `function`.
    fn sees(&self, at: usize, local: &Definition, function: &Definition) -> bool {
        let offset = self.token(at).start;
        if function.signature.is_some_and(|signature| contains(signature, local.span.start)) {
            return true;
        }
        // The tokens of a directive are apart from those of the function around it.
        let name = self.index_at(local.span.start);
        if self.token(name).start != local.span.start {
            return local.span.start <= offset;
        }
        match self.opener_around(name).filter(|_| local.kind == Kind::Argument) {
            Some(open) => {
                let body = self.seek(open, |tag| matches!(tag, Tag::OpenBrace | Tag::Semicolon));
                (name..self.after(body)).contains(&at)
            }
            None => self.reach_of_local(name).contains(&at),
        }
    }

    /// The names of the parameters in each `template <...>` that starts a definition, beside all
    /// their tokens.
    pub fn template_parameters(&self, start: u32) -> Vec<Vec<(Option<usize>, Range<usize>)>> {
        let mut lists = Vec::new();
        let mut at = self.index_at(start);
        while self.tag(at) == Tag::Template && self.opens_angles(at + 1) {
            let parameter = |tokens: Range<usize>| {
                let assign = self.level(tokens.clone()).find(|&at| self.tag(at) == Tag::Assign);
                let name = assign.unwrap_or(tokens.end) - 1;
                let is_named = name > tokens.start
                    && self.tag(name) == Tag::Word
                    && self.tag_before(name) != Tag::Scope;
                (is_named.then_some(name), tokens)
            };
            lists.push(self.items(at + 1).into_iter().map(parameter).collect());
            at = self.after(at + 1);
        }
        lists
    }
}

impl<'a> Resolver<'a> {
    /// The innermost local or argument of `function` that the word at `at` can see.
    pub(super) fn local(
        &self,
        code: &Code<'a>,
        at: usize,
        want: Want,
        function: &Definition,
    ) -> Lookup<'a> {
        let source = &code.source;
        let offset = code.token(at).start;
        let earlier = source.named(code.word(at)).skip_while(|local| local.span.start > offset);
        let within = earlier.take_while(|local| local.span.start > function.span.start);
        let mut visible = within
            .filter(|local| want.accepts(local.kind) && local.kind != Kind::Macro)
            .filter(|local| {
                match source.parent(local) {
                    // An enumerator holds wherever its enum does.
                    Some(parent) if parent.kind == Kind::Enum => code.sees(at, parent, function),
                    Some(parent) if parent.span != function.span => false,
                    _ if local.kind == Kind::Enumerator => true,
                    _ => local.kind != Kind::Member && code.sees(at, local, function),
                }
            });
        let entity = visible.next().map(|local| Entity {
            owner: code.bindings.clone(),
            ..Entity::from(source.site(local))
        });
        Lookup::of(entity.into_iter().collect())
    }

    /// A local of code that is in no function that we know, such as a lambda that initialises a
    /// global, or the body after a macro.
    pub(super) fn orphan_local(&self, code: &Code<'a>, at: usize) -> Lookup<'a> {
        let source = &code.source;
        let offset = code.token(at).start;
        let earlier = source.named(code.word(at)).skip_while(|local| local.span.start > offset);
        let mut strays = earlier
            .filter(|local| matches!(local.kind, Kind::Local | Kind::Argument))
            .take_while(|local| source.function_at(local.span.start).is_none());
        let nowhere = |local: &Definition| Definition { signature: None, ..local.clone() };
        let visible = strays.find(|local| code.sees(at, local, &nowhere(local)));
        visible.map(|local| Lookup::certain(source.site(local))).unwrap_or_default()
    }

    /// The label after `goto`.
    pub(super) fn label(&self, code: &Code<'a>, at: usize) -> Lookup<'a> {
        let source = &code.source;
        let Some(function) = source.function_at(code.token(at).start) else {
            return Lookup::default();
        };
        let is_own = |label: &&Definition| {
            label.kind == Kind::Label && contains(function.extent, label.span.start)
        };
        let labels = source.named(code.word(at)).filter(is_own);
        Lookup::of(labels.map(|label| source.site(label).into()).collect())
    }

    /// The parameter of the template `owner` that is called `name`, with its argument if known.
    pub(super) fn template_parameter(
        &self,
        code: &Code<'a>,
        name: &[u8],
        owner: &Definition,
    ) -> Lookup<'a> {
        let lists = code.template_parameters(owner.extent.start);
        for (list, parameters) in lists.iter().enumerate().rev() {
            let is_it =
                |(word, _): &(Option<usize>, _)| word.is_some_and(|word| code.word(word) == name);
            let Some(index) = parameters.iter().position(is_it) else { continue };
            let (Some(word), tokens) = &parameters[index] else { continue };
            let site = code.source.implied(
                code.token(*word).span(),
                Kind::Parameter,
                code.span(tokens.clone()),
            );
            let is_owner = |instance: &&Rc<Instance<'a>>| {
                instance.site.key() == (code.source.file, owner.span.start)
            };
            let instance = code.bindings.iter().flat_map(Instance::chain).find(is_owner);
            let value = instance.filter(|_| list + 1 == lists.len()).and_then(|instance| {
                let default = || self.type_written(code, word + 2..tokens.end.max(word + 2));
                let implied = || self.deduce(code, name, instance).or_else(default);
                instance.arguments.get(index).cloned().or_else(|| implied().map(Argument::Known))
            });
            return Lookup::certain(Entity { site, owner: None, value });
        }
        Lookup::default()
    }

    /// The type that a call gives the template parameter `name`, from a parameter of that type.
    fn deduce(&self, code: &Code<'a>, name: &[u8], call: &Instance<'a>) -> Option<Type<'a>> {
        let parameters = code.parameters(&call.site).into_iter().zip(&call.values);
        parameters.into_iter().find_map(|(tokens, value)| {
            let mut words = code.level(tokens.clone()).filter(|&at| code.tag(at) == Tag::Word);
            words.next().filter(|&at| code.word(at) == name)?;
            let stars = code.level(tokens).filter(|&at| code.tag(at) == Tag::Star).count();
            let value = self.argument(value)?;
            Some(Type { pointers: value.pointers.saturating_sub(stars as u8), ..value })
        })
    }
}

impl Code<'_> {
    /// The tokens of each parameter of a function in this code.
    pub fn parameters(&self, function: &Site) -> Vec<Range<usize>> {
        let Some(signature) = function.signature else { return Vec::new() };
        let mut items = self.items(self.index_at(signature.start));
        items.retain(|item| item.len() != 1 || self.word(item.start) != b"void");
        items
    }
}
