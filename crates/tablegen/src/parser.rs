//! Statements and the bodies of records. An error costs the statement that it is in.

use std::sync::Arc;

use foldhash::HashSet;

use crate::lexer::{Defined, Lexer, Tag};
use crate::syntax::{
    Assignment, Definition, Expression, Name, Names, Node, Parent, RecordName, Statement,
};
use crate::value::Value;
use crate::{Files, Place};

/// Bounds the stack. It counts includes, blocks and operators together.
const MAX_NESTING: u32 = 200;
const MAX_INCLUDES: usize = 2000;
const KEYWORDS: [&[u8]; 9] = [
    b"class",
    b"def",
    b"defm",
    b"multiclass",
    b"defset",
    b"defvar",
    b"foreach",
    b"let",
    b"include",
];

pub(crate) struct Parser<'p> {
    pub lexer: Lexer,
    pub names: &'p mut Names,
    files: &'p mut dyn Files,
    file: usize,
    includes: usize,
    defined: Defined,
    nesting: u32,
    is_valid: bool,
    /// `NAME`, and the variables of the current multiclass that are made from it.
    own_names: HashSet<Name>,
    /// Whether the value that is being read uses one of those.
    uses_own_name: bool,
}

/// The statements of `root` with those of its includes, and whether all could be read.
pub(crate) fn parse(
    root: &[u8],
    files: &mut dyn Files,
    names: &mut Names,
) -> (Vec<Statement>, bool) {
    let mut parser = Parser {
        lexer: Lexer::new(Vec::new()),
        names,
        files,
        file: 0,
        includes: 0,
        defined: Defined::default(),
        nesting: 0,
        is_valid: true,
        own_names: HashSet::from_iter([Name::OWN]),
        uses_own_name: false,
    };
    let mut statements = Vec::new();
    parser.whole_file(0, root.to_vec(), &mut statements);
    (statements, parser.is_valid)
}

impl Parser<'_> {
    pub fn advance(&mut self) {
        self.lexer.advance(&mut self.defined);
    }

    pub fn is(&self, token: &str) -> bool {
        self.lexer.token() == token.as_bytes()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.is(token);
        if is_next {
            self.advance();
        }
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    pub fn identifier(&mut self) -> Option<Name> {
        (self.lexer.tag == Tag::Word).then_some(())?;
        let name = self.names.intern(str::from_utf8(self.lexer.token()).ok()?);
        self.uses_own_name |= self.own_names.contains(&name);
        self.advance();
        Some(name)
    }

    /// Items with commas between them, up to and with `close`.
    pub fn separated<T>(
        &mut self,
        close: &str,
        item: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            (self.eat(",") || self.is(close)).then_some(())?;
        }
        Some(items)
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        (self.nesting < MAX_NESTING).then_some(())?;
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    fn whole_file(&mut self, file: usize, text: Vec<u8>, statements: &mut Vec<Statement>) {
        let outer_lexer = std::mem::replace(&mut self.lexer, Lexer::new(text));
        let outer_file = std::mem::replace(&mut self.file, file);
        self.advance();
        while self.lexer.tag != Tag::End {
            let start = self.lexer.bytes.start;
            if self.statement(statements).is_none() {
                self.is_valid = false;
                while self.lexer.tag != Tag::End
                    && (self.lexer.bytes.start == start || !KEYWORDS.contains(&self.lexer.token()))
                {
                    self.advance();
                }
            }
        }
        self.lexer = outer_lexer;
        self.file = outer_file;
    }

    /// One statement, or several in braces.
    fn block(&mut self) -> Option<Vec<Statement>> {
        let mut statements = Vec::new();
        if !self.eat("{") {
            self.nested(|parser| parser.statement(&mut statements))?;
            return Some(statements);
        }
        while !self.eat("}") {
            self.nested(|parser| parser.statement(&mut statements))?;
        }
        self.eat(";");
        Some(statements)
    }

    fn statement(&mut self, statements: &mut Vec<Statement>) -> Option<()> {
        let keyword = self.place();
        let name = self.identifier()?;
        let statement = match &*self.names.text(name).clone() {
            "include" => return self.include(statements),
            "assert" | "dump" | "deftype" => return self.skip_statement(),
            "class" => {
                let place = self.place();
                let name = self.identifier()?;
                Statement::Class(name, self.record(place)?)
            }
            "multiclass" => self.multiclass()?,
            "def" => {
                let (name, place) = self.record_name(keyword)?;
                Statement::Def(name, self.record(place)?)
            }
            "defm" => {
                let (name, place) = self.record_name(keyword)?;
                Statement::Defm(name, self.record(place)?)
            }
            "defvar" => {
                let (name, value) = self.variable()?;
                Statement::Defvar(name, value)
            }
            "defset" => {
                self.type_name()?;
                let name = self.identifier()?;
                self.expect("=")?;
                Statement::Defset(name, self.block()?)
            }
            "foreach" => self.foreach()?,
            "if" => {
                let condition = self.value()?;
                self.expect("then")?;
                let if_true = self.block()?;
                let if_false = if self.eat("else") { self.block()? } else { Vec::new() };
                Statement::If(condition, if_true, if_false)
            }
            "let" => Statement::Let(self.separated("in", Self::override_of)?.into(), self.block()?),
            _ => return None,
        };
        statements.push(statement);
        Some(())
    }

    fn place(&self) -> Place {
        Place { file: self.file, bytes: self.lexer.bytes.clone() }
    }

    fn include(&mut self, statements: &mut Vec<Statement>) -> Option<()> {
        let path = self.lexer.content();
        self.includes += 1;
        let included =
            (self.includes <= MAX_INCLUDES).then(|| self.files.include(self.file, path.as_bytes()));
        let read = included.flatten().and_then(|(file, text)| {
            self.nested(|parser| {
                parser.whole_file(file, text, statements);
                Some(())
            })
        });
        self.is_valid &= read.is_some();
        self.advance();
        Some(())
    }

    fn skip_statement(&mut self) -> Option<()> {
        while !self.eat(";") {
            (self.lexer.tag != Tag::End).then_some(())?;
            self.advance();
        }
        Some(())
    }

    fn multiclass(&mut self) -> Option<Statement> {
        let place = self.place();
        let name = self.identifier()?;
        let head = self.head(place)?;
        let body = if self.eat(";") { Some(Vec::new()) } else { self.block() };
        self.own_names.retain(|&name| name == Name::OWN);
        Some(Statement::Multiclass(name, head.into(), body?.into()))
    }

    fn foreach(&mut self) -> Option<Statement> {
        let variable = self.identifier()?;
        self.expect("=")?;
        let values = if self.eat("{") { self.ranges("}")? } else { self.ranges_or_value()? };
        self.expect("in")?;
        Some(Statement::Foreach(variable, values, self.block()?))
    }

    fn variable(&mut self) -> Option<(Name, Expression)> {
        let name = self.identifier()?;
        self.expect("=")?;
        self.uses_own_name = false;
        let value = self.value()?;
        self.own_names.extend(self.uses_own_name.then_some(name));
        self.expect(";")?;
        Some((name, value))
    }

    fn record_name(&mut self, keyword: Place) -> Option<(Option<RecordName>, Place)> {
        if self.is(":") || self.is(";") || self.is("{") {
            return Some((None, keyword));
        }
        let place = self.place();
        self.uses_own_name = false;
        let value = self.name_value()?;
        Some((Some(RecordName { value, is_whole: self.uses_own_name }), place))
    }

    /// The template parameters and the parents.
    fn head(&mut self, place: Place) -> Option<Definition> {
        let line_end = self.lexer.line_end(place.bytes.start);
        let mut head = Definition { place: Some(place), ..Definition::default() };
        if self.eat("<") {
            head.parameters = self.separated(">", Self::declaration)?;
        }
        let mut has_more = self.eat(":");
        while has_more {
            let later_place = Some(self.place()).filter(|place| place.bytes.start > line_end);
            let name = self.identifier()?;
            head.parents.push(Parent { later_place, ..self.parent(name)? });
            has_more = self.eat(",");
        }
        Some(head)
    }

    /// The arguments that follow the class `name`, if any do.
    pub fn parent(&mut self, name: Name) -> Option<Parent> {
        let argument = |parser: &mut Self| {
            let is_named = parser.lexer.tag == Tag::Word && parser.lexer.next_byte() == Some(b'=');
            let parameter = if is_named { parser.identifier() } else { None };
            parser.eat("=");
            Some((parameter, parser.value()?))
        };
        let arguments = if self.eat("<") { self.separated(">", argument)? } else { Vec::new() };
        Some(Parent { name, arguments, later_place: None })
    }

    fn record(&mut self, place: Place) -> Option<Arc<Definition>> {
        let mut record = self.head(place)?;
        if self.eat(";") {
            return Some(record.into());
        }
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat("defvar") {
                record.variables.push(self.variable()?);
                continue;
            }
            if self.eat("let") {
                record.assignments.push(self.override_of()?);
            } else if !self.is("assert") && !self.is("dump") {
                let (field, value) = self.declaration()?;
                record.assignments.push(Assignment { field, value, is_declaration: true });
            }
            self.skip_statement()?;
        }
        self.eat(";");
        Some(record.into())
    }

    /// `type name`, and any `= value`.
    fn declaration(&mut self) -> Option<(Name, Expression)> {
        self.eat("field");
        self.type_name()?;
        let name = self.identifier()?;
        let value = if self.eat("=") { self.value()? } else { Node::Constant(Value::Unset).into() };
        Some((name, value))
    }

    /// What follows `let`. Setting only some bits of a field makes it unknown.
    fn override_of(&mut self) -> Option<Assignment> {
        let field = self.identifier()?;
        let close = [("{", "}"), ("<", ">")].into_iter().find(|(open, _)| self.eat(open));
        if let Some((_, close)) = close {
            self.ranges(close)?;
        }
        self.expect("=")?;
        let value = self.value()?;
        let value = if close.is_some() { Node::Constant(Value::Unknown).into() } else { value };
        Some(Assignment { field, value, is_declaration: false })
    }

    /// Reads a type, and returns its first word.
    pub fn type_name(&mut self) -> Option<Name> {
        let name = self.identifier()?;
        if self.eat("<") {
            match self.lexer.tag {
                Tag::Integer => self.advance(),
                _ => _ = self.nested(Self::type_name)?,
            }
            self.expect(">")?;
        }
        Some(name)
    }
}
