//! Python's statements. Each logical line is parsed as a group of its own.

mod expressions;
mod imports;
mod targets;

use srcdex_syntax::{Analysis, Kind};

use crate::parser::{Parser, is_compound_assignment};
use crate::tokens::{Dialect, Tag, indentation};
use crate::{Builder, DeclarationId, Flags, Form, Node, NodeId, ScopeId, ScopeKind, Unary};

#[derive(Default)]
struct Python {
    /// The scope of the innermost function, class or module, in which assignments declare.
    scope: ScopeId,
    /// The scope of the innermost class, in which `self.name = ...` declares.
    class: Option<ScopeId>,
    /// The names that `global` and `nonlocal` have named in the innermost function.
    outer_names: foldhash::HashMap<Box<[u8]>, Outer>,
    /// Whether a string is a type that is written in quotes.
    is_in_annotation: bool,
    /// What `case` matches against.
    subject: NodeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outer {
    Global,
    Nonlocal,
}

pub(crate) fn parse(text: &[u8], analysis: &mut Analysis, builder: Builder) -> Builder {
    let mut parser = Parser::<Python>::new(Dialect::Python, text, analysis, builder);
    parser.repeat(";", |parser| _ = parser.statement());
    parser.finish(analysis)
}

impl Parser<'_, Python> {
    fn indentation(&self) -> u32 {
        indentation(self.text, self.offset())
    }

    /// The index of the first token of the next logical line.
    fn line_end(&self) -> usize {
        let mut index = self.after(self.at);
        while !self.starts_line_at(index) {
            index = self.after(index);
        }
        index
    }

    /// Parses the head of a compound statement with `parse`, and stops after its colon.
    fn head<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let line_end = self.line_end();
        let mut colon = self.at;
        let mut lambdas = 0;
        while colon < line_end && (self.word_at(colon) != b":" || lambdas > 0) {
            lambdas += i32::from(self.word_at(colon) == b"lambda")
                - i32::from(self.word_at(colon) == b":");
            colon = self.after(colon);
        }
        let result = self.until(colon, |parser| {
            parser.advance();
            parse(parser)
        });
        if !self.eat(":") {
            self.fail();
        }
        result
    }

    /// The block of a statement that is indented by `outer`. Returns whether it ends in a jump.
    fn block(&mut self, outer: u32) -> bool {
        let context = self.out.context;
        let mut exits = false;
        if !self.starts_line() {
            exits = self.simple_statements();
        }
        while self.tag != Tag::End && self.indentation() > outer {
            exits = self.nested(Self::statement);
        }
        self.out.context = context;
        exits
    }

    /// Reads at least one token, and returns whether the statement jumps away.
    fn statement(&mut self) -> bool {
        let start = self.offset();
        let indentation = self.indentation();
        let flags = self.decorators();
        let is_async = self.eat("async");
        match self.word {
            b"def" => self.function(
                start,
                indentation,
                if is_async { flags | Flags::ASYNC } else { flags },
            ),
            b"class" => self.class(start, indentation),
            b"if" | b"elif" => return self.if_chain(indentation),
            b"while" | b"else" | b"try" | b"finally" => {
                let outer = self.out.context;
                let condition = self.head(Self::expression);
                self.out.assume(condition, true);
                self.block(indentation);
                self.out.context = outer;
            }
            b"for" => {
                self.head(|parser| parser.loop_clause(start, Kind::Variable));
                self.block(indentation);
            }
            b"with" => {
                self.head(Self::with_items);
                return self.block(indentation);
            }
            b"except" => {
                self.head(Self::except_clause);
                self.block(indentation);
            }
            b"match" if self.is_soft_keyword() => {
                let subject = self.head(Self::expressions);
                let outer = std::mem::replace(&mut self.state.subject, subject);
                self.block(indentation);
                self.state.subject = outer;
            }
            b"case" if self.is_case() => {
                let outer = self.out.context;
                self.head(Self::case_clause);
                self.block(indentation);
                self.out.context = outer;
            }
            _ => return self.simple_statements(),
        }
        false
    }

    /// Whether the line ends in a colon, which no line that uses `match` as a name does.
    fn is_soft_keyword(&self) -> bool {
        self.word_at(self.line_end() - 1) == b":"
    }

    fn is_case(&self) -> bool {
        let starts_pattern =
            matches!(self.tag_at(self.at + 1), Tag::Word | Tag::Text | Tag::Number);
        let after_group = self.word_at(self.after(self.at + 1));
        self.is_soft_keyword()
            || starts_pattern && !matches!(self.peek(), b"in" | b"is" | b"if" | b"and" | b"or")
            || self.tag_at(self.at + 1) == Tag::Open && after_group == b":"
    }

    fn decorators(&mut self) -> Flags {
        let mut flags = Flags::empty();
        while self.is("@") {
            let line_end = self.line_end();
            flags |= match self.word_at(line_end - 1) {
                b"staticmethod" => Flags::STATIC,
                b"classmethod" => Flags::CLASS_METHOD,
                b"overload" => Flags::OVERLOAD,
                b"setter" | b"deleter" => Flags::ACCESSOR,
                name if name.ends_with(b"property") => Flags::ACCESSOR,
                _ => Flags::empty(),
            };
            self.until(line_end, |parser| {
                parser.advance();
                parser.expression();
            });
        }
        flags
    }

    fn if_chain(&mut self, indentation: u32) -> bool {
        // The conditions that hold after the chain: those of the branches that jump away failed.
        let mut after = self.out.context;
        let mut all_exit = true;
        loop {
            let is_else = self.is("else");
            let condition = self.head(Self::expression);
            let before = self.out.context;
            self.out.assume(condition, true);
            all_exit &= self.block(indentation);
            self.out.context = before;
            self.out.assume(condition, false);
            if all_exit {
                after = self.out.context;
            }
            let continues =
                matches!(self.word, b"elif" | b"else") && self.indentation() == indentation;
            if is_else || !continues {
                self.out.context = after;
                return is_else && all_exit;
            }
        }
    }

    fn function(&mut self, start: u32, indentation: u32, flags: Flags) {
        let outer = self.out.context;
        let is_method = self.out.scope().kind == ScopeKind::Members;
        let function = self.head(|parser| {
            let name = parser.name();
            let function = parser.out.declare(name, Form::Function, Some(Kind::Function));
            parser.out[function].flags = flags;
            parser.out.enter_header(function);
            parser.type_parameters();
            let header = parser.out.enter_body(function, ScopeKind::Block);
            let body = std::mem::replace(&mut parser.out.context, header);
            let open = parser.offset();
            let has_receiver = is_method && !flags.contains(Flags::STATIC);
            parser.group(|parser| parser.parameters(body.scope, has_receiver));
            parser.out[function].signature = parser.since(open);
            if parser.eat("->") {
                parser.out[function].annotation = parser.annotation();
            }
            parser.out.context = body;
            function
        });
        let results = self.out.start_results();
        self.body(function, start, indentation);
        self.out.end_results(results, function);
        self.out.context = outer;
    }

    fn class(&mut self, start: u32, indentation: u32) {
        let outer = self.out.context;
        let class = self.head(|parser| {
            let name = parser.name();
            let class = parser.out.declare(name, Form::Record, Some(Kind::Class));
            parser.out.enter_header(class);
            parser.type_parameters();
            parser.out[class].bases = parser.arguments();
            class
        });
        self.out.enter_body(class, ScopeKind::Members);
        let outer_class = self.state.class.replace(self.out.context.scope);
        self.body(class, start, indentation);
        self.state.class = outer_class;
        self.out.context = outer;
    }

    /// The block of a function or a class, whose scope has been entered.
    fn body(&mut self, owner: DeclarationId, start: u32, indentation: u32) {
        let outer_scope = std::mem::replace(&mut self.state.scope, self.out.context.scope);
        let outer_names = std::mem::take(&mut self.state.outer_names);
        self.block(indentation);
        self.state.scope = outer_scope;
        self.state.outer_names = outer_names;
        self.out[owner].extent = self.since(start);
    }

    fn type_parameters(&mut self) {
        if !self.is("[") {
            return;
        }
        self.list(|parser| {
            _ = parser.eat("*") || parser.eat("**");
            let name = parser.name();
            let parameter = parser.out.declare(name, Form::TypeParameter, None);
            if parser.eat(":") {
                let bound = parser.annotation();
                parser.out[parameter].bases = parser.out.list(&[bound]);
            }
            if parser.eat("=") {
                parser.out[parameter].value = parser.annotation();
            }
            NodeId::NONE
        });
    }

    /// Declares parameters in `scope`. Their types and defaults belong to the current one.
    fn parameters(&mut self, scope: ScopeId, mut is_receiver: bool) {
        let is_lambda = self.word_at(self.at.wrapping_sub(1)) == b"lambda";
        while self.tag != Tag::End && !self.is(":") {
            let start = self.offset();
            let takes_keywords = self.eat("**");
            let is_variadic = takes_keywords || self.eat("*");
            if self.tag == Tag::Word {
                let name = self.name();
                let parameter = self.out.declare(name, Form::Parameter, Some(Kind::Argument));
                self.out[parameter].scope = scope;
                self.out[parameter].flags.set(Flags::VARIADIC, is_variadic);
                self.out[parameter].flags.set(Flags::OPTIONAL, takes_keywords);
                self.out[parameter].flags.set(Flags::RECEIVER, is_receiver && !is_variadic);
                if !is_lambda && self.eat(":") {
                    self.out[parameter].annotation = self.annotation();
                }
                if self.eat("=") {
                    self.out[parameter].value = self.expression();
                    self.out[parameter].flags |= Flags::OPTIONAL;
                }
                self.out[parameter].extent = self.since(start);
            }
            is_receiver = false;
            // The marker of positional parameters, or Python 2's tuple.
            _ = self.eat("/") || self.eat("(");
            if !self.eat(",") {
                return;
            }
        }
    }

    fn with_items(&mut self) {
        let is_bracketed = self.is("(") && self.after(self.at) == self.end;
        let items = |parser: &mut Self| {
            parser.repeat(",", |parser| {
                let start = parser.offset();
                let manager = parser.expression();
                if parser.eat("as") {
                    let value = parser.out.node(Node::Unary(Unary::Enter, manager));
                    parser.assign(start, |parser| parser.target(value, Kind::Variable));
                }
            });
        };
        if is_bracketed { self.group(items) } else { items(self) }
    }

    fn except_clause(&mut self) {
        self.eat("*");
        let start = self.offset();
        let pattern = self.expressions();
        if self.eat("as") {
            let value = self.out.node(Node::Unpack { subject: NodeId::NONE, pattern });
            self.assign(start, |parser| parser.target(value, Kind::Variable));
        }
    }

    /// The statements up to the end of the line. Returns whether the last one jumps away.
    fn simple_statements(&mut self) -> bool {
        let mut exits = false;
        self.until(self.line_end(), |parser| {
            parser.repeat(";", |parser| exits = parser.simple_statement())
        });
        exits
    }

    fn simple_statement(&mut self) -> bool {
        match self.word {
            b"return" | b"raise" | b"break" | b"continue" => {
                let is_return = self.is("return");
                self.advance();
                let value = self.expressions();
                if is_return {
                    self.out.add_result(value);
                } else if self.eat("from") {
                    self.expression();
                }
                return true;
            }
            b"assert" => {
                self.advance();
                let condition = self.expression();
                if self.eat(",") {
                    self.expression();
                }
                self.out.assume(condition, true);
            }
            b"pass" | b"del" => self.advance(),
            b"global" | b"nonlocal" => {
                let outer = if self.is("global") { Outer::Global } else { Outer::Nonlocal };
                self.advance();
                while self.tag == Tag::Word {
                    self.state.outer_names.insert(self.word.into(), outer);
                    self.expression();
                    self.eat(",");
                }
            }
            b"import" => self.import(),
            b"from" => self.import_from(),
            b"type"
                if self.tag_at(self.at + 1) == Tag::Word
                    && matches!(self.word_at(self.at + 2), b"=" | b"[") =>
            {
                self.type_alias();
            }
            _ => self.assignment_or_expression(),
        }
        false
    }

    fn type_alias(&mut self) {
        let start = self.offset();
        self.advance();
        let name = self.name();
        let alias = self.out.declare(name, Form::Alias, Some(Kind::Alias));
        let outer = self.out.enter_header(alias);
        self.type_parameters();
        self.eat("=");
        self.out[alias].annotation = self.annotation();
        self.out[alias].extent = self.since(start);
        self.out.context = outer;
    }

    /// Whether a list of targets starts here, and ends in `=` or in the colon of an annotation.
    fn is_at_targets(&self) -> bool {
        let mut index = self.at;
        loop {
            match (self.tag_at(index), self.word_at(index)) {
                (Tag::Symbol, b"=" | b":") => return index > self.at,
                (Tag::Word, b"lambda") => return false,
                (Tag::Symbol, b"." | b"," | b"*") | (Tag::Word | Tag::Open, _) => {}
                _ => return false,
            }
            index = self.after(index);
        }
    }

    fn assignment_or_expression(&mut self) {
        let start = self.offset();
        if !self.is_at_targets() {
            self.expressions();
            if is_compound_assignment(self.word) {
                self.advance();
                self.expressions();
            }
            return;
        }
        if self.tag == Tag::Word && self.peek() == b"=" && self.word_at(self.at + 2) == b"lambda" {
            let name = self.name();
            self.advance();
            let function = self.lambda(Some(name));
            self.out[function].extent = self.since(start);
            return;
        }
        self.assign(start, |parser| {
            let value = parser.out.placeholder();
            let first = parser.targets(value, Kind::Variable);
            if parser.eat(":") {
                let annotation = parser.annotation();
                if let Some(variable) = first {
                    parser.out[variable].annotation = annotation;
                }
            }
            while parser.eat("=") {
                if !parser.is_at_targets() {
                    let written = parser.expressions();
                    return parser.out.fill(value, written);
                }
                parser.targets(value, Kind::Variable);
            }
        });
    }

    /// Runs `parse`, and makes the variables that it assigns current from where it stops.
    fn assign<T>(&mut self, start: u32, parse: impl FnOnce(&mut Self) -> T) {
        let pattern = self.out.start_pattern();
        parse(self);
        self.out.reveal(pattern, self.since(start));
    }
}
