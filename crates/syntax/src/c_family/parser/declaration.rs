//! Declarations, and the bodies that consist of them: files, namespaces and records.

use super::head::{Call, Contents, Declarator, Head, Role, Specifiers};
use super::name::{Name, Style};
use super::{Parser, Scope, ScopeKind};
use crate::c_family::Dialect;
use crate::c_family::token::Tag;
use crate::{Kind, Span};

impl Parser<'_> {
    /// Reads declarations from `at` to the closing bracket.
    pub(super) fn declarations(&mut self, mut at: usize, scope: Scope) {
        let mut are_signals = false;
        while !self.tag(at).closes() {
            let start = at;
            let first = self.definitions.len();
            at = self.declaration(at, scope).max(self.after(at));
            if scope.kind != ScopeKind::Record {
                continue;
            }
            // A label may be read with a macro before it, and stops before or after its colon.
            for label in
                [start, at - 1].into_iter().filter(|&label| self.tag(label + 1) == Tag::Colon)
            {
                are_signals = matches!(self.word(label), b"signals" | b"Q_SIGNALS");
            }
            // Qt generates the code of a signal, so its declaration is all that there is.
            let declared = self.definitions[first..].iter_mut().filter(|_| are_signals);
            declared
                .filter(|signal| signal.kind == Kind::Prototype)
                .for_each(|signal| signal.kind = Kind::Function);
        }
    }

    /// Reads the declarations in the brackets at `open`.
    pub(super) fn declarations_in(&mut self, open: usize, scope: Scope) -> usize {
        self.enter(open, |parser| parser.declarations(open + 1, scope))
    }

    pub(super) fn declaration(&mut self, start: usize, scope: Scope) -> usize {
        let mut at = start;
        while self.tag(at) == Tag::Template {
            let end = self.after_angles(at + 1);
            if end == at + 1 {
                // An explicit instantiation, which defines no name.
                return self.seek(at, |tag| matches!(tag, Tag::Semicolon | Tag::OpenBrace));
            }
            at = self.after_requires(end);
        }
        match self.tag(at) {
            Tag::Semicolon | Tag::ArmEnd | Tag::Access | Tag::Colon => at + 1,
            Tag::Namespace => self.namespace(at, scope),
            Tag::Using | Tag::Concept => self.alias(start, at, scope),
            Tag::Extern
                if self.tag(at + 1) == Tag::Literal && self.tag(at + 2) == Tag::OpenBrace =>
            {
                self.declarations_in(at + 2, scope)
            }
            Tag::Storage if self.tag(at + 1) == Tag::OpenBrace => {
                self.declarations_in(at + 1, scope)
            }
            Tag::Word | Tag::Storage if self.starts_module_line(at) => self.module_line(at, scope),
            Tag::AtWord => self.objc_directive(at, scope),
            Tag::Sign if self.dialect.has(Dialect::OBJC) => self.objc_method(at, scope),
            Tag::OpenBrace if self.holds_statements(at) => self.block(at, scope),
            // Statements can appear here when a macro hides the start of their function.
            Tag::Condition | Tag::For | Tag::Catch => self.after_optional(Tag::OpenParen, at + 1),
            Tag::Jump | Tag::Case | Tag::Assign => self.initialiser(at + 1, scope),
            _ => {
                let head = self.head(at, Role::Leading, scope);
                self.try_declaration(start, &head, scope).unwrap_or(head.end)
            }
        }
    }

    /// Whether `import name;` or `export module name;` is at `at`, and not a variable.
    fn starts_module_line(&self, at: usize) -> bool {
        let keyword = self.after_optional(Tag::Storage, at);
        self.is_cpp()
            && matches!(self.word(keyword), b"module" | b"import")
            && self.tag(keyword + 1) == Tag::Word
            && matches!(self.tag(keyword + 2), Tag::Semicolon | Tag::Colon | Tag::Other)
    }

    /// `export module a.b:c;` defines the last of its names.
    fn module_line(&mut self, at: usize, scope: Scope) -> usize {
        let end = self.seek(at, |tag| tag == Tag::Semicolon);
        if self.word(at) == b"export"
            && self.word(at + 1) == b"module"
            && self.tag(end - 1) == Tag::Word
        {
            self.define(Name::word(end - 1), Kind::Module, self.span(at, end), scope);
        }
        end
    }

    /// Defines what `head` and the declarators after it declare, if anything.
    pub(super) fn try_declaration(
        &mut self,
        start: usize,
        head: &Head,
        scope: Scope,
    ) -> Option<usize> {
        if let Some(open) = head.bindings {
            return Some(self.bindings(open, scope));
        }
        let declarator = head.declarator.filter(|&declarator| {
            scope.kind == ScopeKind::Record || !self.annotates_type(start, head, declarator)
        })?;
        if let Some(Call { open, .. }) = declarator.call {
            if let Some(end) = self.invocation(start, head, declarator, open, scope) {
                return Some(end);
            }
            if !declarator.typed && (scope.kind == ScopeKind::Block || head.is_invocation) {
                return None;
            }
            if let Some(end) = self.function(start, head, declarator, scope) {
                return Some(end);
            }
        }
        self.ends_declarator(head.end, declarator, scope)
            .then(|| self.declarators(start, head, scope))
    }

    /// Whether `declarator` is the macro of `struct name { ... } PACKED_STRUCT;`.
    fn annotates_type(&self, start: usize, head: &Head, declarator: Declarator) -> bool {
        head.after_body.is_some()
            && matches!(self.tag(start), Tag::Struct | Tag::Union | Tag::Class | Tag::Enum)
            && self.tag(start + 1) == Tag::Word
            && self.tag(head.end) == Tag::Semicolon
            && self.tag(declarator.name.end) != Tag::OpenBracket
            && self.tag_before(declarator.name.start) != Tag::Star
            && matches!(self.style(declarator.name), Style::Reserved | Style::MacroCase)
    }

    fn ends_declarator(&self, end: usize, declarator: Declarator, scope: Scope) -> bool {
        let in_block = scope.kind == ScopeKind::Block;
        match self.tag(end) {
            Tag::Semicolon | Tag::Comma | Tag::Assign => true,
            Tag::OpenBrace => self.is_cpp() && !self.is_body(end),
            // A bit-field, unless it stands alone on its line as Qt's `signals:` does.
            Tag::Colon => {
                !in_block
                    && scope.kind != ScopeKind::File
                    && !(self.starts_line(end - 1) && self.starts_line(end + 1))
            }
            Tag::Arrow | Tag::Requires => !in_block && declarator.call.is_some(),
            _ => false,
        }
    }

    /// Whether the braces at `open`, after a name, hold code rather than an initialiser.
    fn is_body(&self, open: usize) -> bool {
        self.holds_statements(open)
            && !matches!(self.tag(self.after(open)), Tag::Semicolon | Tag::Comma)
    }

    /// Defines the declarators of one declaration, which starts at `start` and with `head`.
    pub(super) fn declarators(&mut self, start: usize, head: &Head, scope: Scope) -> usize {
        let mut declarator = head.declarator;
        let mut at = head.end;
        let first = self.definitions.len();
        let start_byte = self.token(start).start;
        loop {
            if let Some(declarator) = declarator {
                at = self.declarator(start_byte, declarator, at, head.specifiers, scope);
            }
            match self.tag(at) {
                Tag::Assign | Tag::Colon => at = self.initialiser(at, scope),
                Tag::OpenBrace if declarator.is_some() => {
                    self.expression_in(at, scope);
                    at = self.after(at);
                }
                _ => {}
            }
            if self.tag(at) != Tag::Comma {
                break;
            }
            let next = self.head(at + 1, Role::Following, scope);
            at = next.end;
            declarator = next.declarator.filter(|&next| self.ends_declarator(at, next, scope));
            if declarator.is_none()
                && scope.kind == ScopeKind::File
                && self.tag(at) != Tag::Semicolon
            {
                // Not a declaration after all, but an instruction or prose: `mov r1, [r2]`.
                self.definitions.truncate(first);
                return at;
            }
        }
        let end = self.after_optional(Tag::Semicolon, at);
        let end_byte = self.token(end - 1).end();
        for definition in &mut self.definitions[first..] {
            if definition.extent.start == start_byte {
                definition.extent.end = definition.extent.end.max(end_byte);
            }
        }
        end
    }

    /// Defines one declarator without a body, whose head ends at `end`.
    fn declarator(
        &mut self,
        start_byte: u32,
        declarator: Declarator,
        mut end: usize,
        specifiers: Specifiers,
        scope: Scope,
    ) -> usize {
        if declarator.call.is_some() {
            end = self.after_function_suffix(end);
        }
        let kind = self.declared_kind(declarator, end, specifiers, scope);
        let open = declarator.call.map(|call| call.open);
        if let Some(kind) = kind {
            let has_signature = matches!(kind, Kind::Prototype | Kind::Function | Kind::Typedef);
            let signature = if has_signature { open.map(|open| self.brackets(open)) } else { None };
            let extent = Span { start: start_byte, end: 0 };
            self.define(declarator.name, kind, extent, scope).signature = signature;
        }
        if let Some(open) = open {
            self.expression_in(open, scope);
        }
        end
    }

    fn declared_kind(
        &mut self,
        declarator: Declarator,
        end: usize,
        specifiers: Specifiers,
        scope: Scope,
    ) -> Option<Kind> {
        let Declarator { name, call, typed, .. } = declarator;
        let is_special = self.tag(name.last) != Tag::Word;
        if specifiers.is_friend || !typed && !is_special && !self.is_constructor(name, scope) {
            return None;
        }
        let is_macro = || matches!(self.style(name), Style::MacroCase | Style::Capitals);
        if specifiers.is_typedef {
            let is_macro_use =
                call.is_some_and(|call| call.contents == Contents::Values) && is_macro();
            return (!is_macro_use).then_some(Kind::Typedef);
        }
        let has_value = self.tag(end) == Tag::Assign;
        if let Some(Call { contents, .. }) = call {
            let is_void = self.word(name.start.wrapping_sub(1)) == b"void";
            let may_construct = self.is_cpp() && typed && !is_special && !has_value && !is_void;
            let constructs = match (contents, scope.kind) {
                (Contents::Values, ScopeKind::File | ScopeKind::Block) => may_construct,
                (Contents::Unclear, ScopeKind::Block) => may_construct && !specifiers.is_extern,
                _ => false,
            };
            if has_value && self.tag(end + 1) == Tag::Default && name.is_qualified() {
                return Some(Kind::Function);
            }
            if !constructs {
                let is_call = !self.is_cpp() && (contents == Contents::Values || has_value)
                    || scope.kind == ScopeKind::Block && (has_value || name.is_qualified());
                return (!is_call).then_some(Kind::Prototype);
            }
        }
        if is_special || scope.kind == ScopeKind::Block && !name.is_word() {
            None
        } else if specifiers.is_extern && !has_value {
            Some(Kind::ExternVar)
        } else if name.is_qualified() && scope.kind == ScopeKind::File {
            let container = self.container_of(name, scope);
            let in_namespace =
                matches!(self.containers.kind(container), None | Some(Kind::Namespace));
            Some(if in_namespace { Kind::Variable } else { Kind::Member })
        } else {
            Some(scope.variable_kind())
        }
    }

    /// Defines the names of the structured binding at `open`.
    pub(super) fn bindings(&mut self, open: usize, scope: Scope) -> usize {
        let end = self.after(open);
        for at in open + 1..self.seek(open + 1, |tag| tag.opens()) {
            if self.tag(at) == Tag::Word {
                self.define(Name::word(at), scope.variable_kind(), self.brackets(open), scope);
            }
        }
        self.initialiser(end, scope)
    }

    fn namespace(&mut self, keyword: usize, mut scope: Scope) -> usize {
        let stop = self.seek(keyword + 1, |tag| {
            matches!(tag, Tag::OpenBrace | Tag::Semicolon | Tag::Assign | Tag::Namespace)
        });
        match self.tag(stop) {
            Tag::Assign => return self.alias(keyword, keyword, scope).max(stop),
            Tag::OpenBrace => {}
            _ => return stop,
        }
        let extent = self.span(keyword, self.after(stop));
        // Attribute macros may appear on either side of the name.
        let is_word = |at: &usize| self.tag(*at) == Tag::Word && self.tag(at + 1) != Tag::OpenParen;
        let words = || {
            std::iter::successors(Some(keyword + 1), |&at| Some(self.after(at)))
                .take_while(|&at| at < stop)
                .filter(is_word)
        };
        let ordinary = words().find(|&at| self.style(Name::word(at)) != Style::MacroCase);
        let mut next = ordinary.or_else(|| words().next());
        while let Some(at) = next.filter(|&at| self.tag(at) == Tag::Word) {
            self.define(Name::word(at), Kind::Namespace, extent, scope);
            scope = self.inside_latest(ScopeKind::File);
            next =
                (self.tag(at + 1) == Tag::Scope).then(|| self.after_optional(Tag::Storage, at + 2));
        }
        self.declarations_in(stop, scope.at(ScopeKind::File))
    }

    /// Reads `using Name = ...;`, or the like with `namespace` or `concept` at `keyword`.
    pub(super) fn alias(&mut self, start: usize, keyword: usize, scope: Scope) -> usize {
        let stop = self.seek(keyword + 1, |tag| matches!(tag, Tag::Assign | Tag::Semicolon));
        let end = self.after_optional(Tag::Semicolon, self.seek(stop, |tag| tag == Tag::Semicolon));
        if self.tag(keyword + 1) == Tag::Word && self.tag(stop) == Tag::Assign {
            let kind = match self.tag(keyword) {
                Tag::Using => Kind::Typedef,
                Tag::Concept => Kind::Concept,
                _ => Kind::Namespace,
            };
            self.define(Name::word(keyword + 1), kind, self.span(start, end), scope);
        }
        end
    }
}
