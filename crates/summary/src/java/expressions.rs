//! Java's expressions.

use srcdex_syntax::Kind;

use super::Java;
use crate::parser::{Parser, common_operator, is_compound_assignment};
use crate::tokens::Tag;
use crate::{Binary, Flags, Form, Node, NodeId, ScopeKind, Space};

fn is_primitive(word: &[u8]) -> bool {
    matches!(
        word,
        b"int" | b"long" | b"short" | b"byte" | b"char" | b"float" | b"double" | b"boolean"
    )
}

fn number_type(number: &[u8]) -> &'static str {
    let is_hexadecimal = matches!(number, [b'0', b'x' | b'X', ..]);
    match number.last().map(u8::to_ascii_lowercase) {
        Some(b'l') => "long",
        _ if is_hexadecimal => "int",
        Some(b'f') => "float",
        _ if number.iter().any(|byte| b".eEdD".contains(byte)) => "double",
        _ => "int",
    }
}

impl Parser<'_, Java> {
    pub(super) fn expression(&mut self) -> NodeId {
        let first = self.binary(0, Self::operand, Self::operator);
        if self.tag != Tag::Symbol {
            return first;
        }
        if self.is("?") {
            return self.conditional();
        }
        if !self.is("=") && !is_compound_assignment(self.word) {
            return first;
        }
        self.advance();
        let value = self.nested(Self::expression);
        self.out.node(Node::Assign { target: first, value })
    }

    /// The branches of `a ? b : c ? d : e`, from the first `?`.
    fn conditional(&mut self) -> NodeId {
        let branches = self.out.start_list();
        let mut last = NodeId::NONE;
        while self.eat("?") {
            let branch = self.nested(Self::expression);
            self.out.push(branch);
            self.eat(":");
            last = self.binary(0, Self::operand, Self::operator);
        }
        self.out.push(last);
        self.out.end_list_as(branches, Node::Either)
    }

    /// Shifts and `>=` are several tokens. An assignment such as `>>=` counts as its operator.
    #[inline]
    fn operator(&self) -> Option<(Binary, usize)> {
        if self.tag != Tag::Symbol {
            return None;
        }
        let operator = common_operator(self.word)?;
        if operator != Binary::Compare {
            return Some((operator, 1));
        }
        let mut length = 1;
        while length < 4 && matches!(self.word_at(self.at + length), b"<" | b">" | b"=" | b"<=") {
            length += 1;
        }
        let is_shift = length > 1 && self.peek() != b"=";
        Some((if is_shift { Binary::Arithmetic } else { Binary::Compare }, length))
    }

    fn operand(&mut self) -> NodeId {
        while self.tag == Tag::Symbol
            && matches!(self.word, b"!" | b"-" | b"+" | b"~" | b"++" | b"--")
        {
            self.advance();
        }
        let primary = match self.tag {
            Tag::Word => self.word_operand(),
            Tag::Number if !self.out.keeps_nodes() => self.literal(""),
            Tag::Number => self.literal(number_type(self.word)),
            Tag::Text => self.literal(if self.word.starts_with(b"'") { "char" } else { "String" }),
            _ => match self.word {
                b"(" if self.is_arrow_at(self.after(self.at)) => return self.lambda(),
                b"(" if self.is_cast() => {
                    let target = self.group(|parser| {
                        let types = parser.out.start_list();
                        parser.separated("&", Self::type_expression);
                        parser.out.end_list_as(types, Node::Intersection)
                    });
                    let value = self.nested(Self::operand);
                    return self.out.node(Node::Cast { value, target });
                }
                b"(" => self.group(Self::expression),
                b"{" => return self.initialiser(NodeId::NONE),
                b"@" => return self.nested(Self::annotation),
                b"." => NodeId::NONE,
                _ => return NodeId::NONE,
            },
        };
        self.suffixes(primary)
    }

    #[inline]
    fn word_operand(&mut self) -> NodeId {
        let node = match self.word {
            b"new" => return self.creation(None),
            b"switch" => return self.switch(),
            b"true" | b"false" => return self.literal("boolean"),
            b"this" | b"super" if self.peek() == b"(" => {
                let class = self.use_name(Space::Type);
                let arguments = self.list(Self::expression);
                return self.out.node(Node::New { class, arguments });
            }
            b"null" => Node::Null,
            b"this" => Node::This,
            b"super" => Node::Super,
            _ => {
                return match self.peek() {
                    b"->" if self.is_arrow_at(self.at + 1) => self.lambda(),
                    b"(" => self.use_name(Space::Call),
                    b"<" | b"[" if self.is_type_before_suffix() => self.type_expression(),
                    _ => self.use_name(Space::Any),
                };
            }
        };
        self.advance();
        self.out.node(node)
    }

    /// Whether a type such as `List<T>` or `int[]` stands here, before `::` or `.class`.
    fn is_type_before_suffix(&self) -> bool {
        let end = self.type_end(self.at).filter(|&end| end > self.at + 1);
        end.is_some_and(|end| matches!(self.word_at(end), b"::" | b"."))
    }

    fn literal(&mut self, name: &'static str) -> NodeId {
        self.advance();
        self.out.node(Node::Literal(name))
    }

    #[inline]
    fn is_arrow_at(&self, index: usize) -> bool {
        self.word_at(index) == b"->" && self.state.label_group != Some(self.end)
    }

    fn is_cast(&self) -> bool {
        let after = self.after(self.at);
        let mut end = self.type_end(self.at + 1);
        while let Some(next) = end.filter(|&next| self.word_at(next) == b"&") {
            end = self.type_end(next + 1);
        }
        end == Some(after - 1)
            && match self.tag_at(after) {
                Tag::Word => self.word_at(after) != b"instanceof",
                Tag::Number | Tag::Text => true,
                _ => is_primitive(self.peek()) || matches!(self.word_at(after), b"(" | b"!" | b"~"),
            }
    }

    #[inline]
    fn suffixes(&mut self, mut node: NodeId) -> NodeId {
        loop {
            node = match self.word {
                b"." | b"::" => self.selector(node),
                b"(" => {
                    let arguments = self.list(Self::expression);
                    self.out.node(Node::Call { callee: node, arguments })
                }
                b"[" => {
                    let index = self.group(Self::expression);
                    self.out.node(Node::Index { base: node, index })
                }
                b"++" | b"--" => {
                    self.advance();
                    node
                }
                b"instanceof" => {
                    self.advance();
                    let target = self.pattern();
                    return self.out.node(Node::Is { value: node, target });
                }
                _ => return node,
            };
        }
    }

    /// What follows `owner.` or `owner::`.
    fn selector(&mut self, owner: NodeId) -> NodeId {
        let is_reference = self.is("::");
        self.advance();
        let type_arguments = self.is("<").then(|| self.type_arguments());
        let node = match self.word {
            // A fraction such as `.5`, or the suffix of `1.f`.
            _ if self.tag == Tag::Number => return self.literal("double"),
            b"new" if !is_reference => return self.creation(Some(owner)),
            b"new" => Node::Same(owner),
            b"class" => {
                let target = self.out.built_in("Class", &[owner]);
                Node::Cast { value: NodeId::NONE, target }
            }
            b"this" => Node::Cast { value: NodeId::NONE, target: owner },
            b"super" => Node::Unpack { subject: self.out.node(Node::Super), pattern: owner },
            _ => {
                let is_method = is_reference || self.peek() == b"(";
                let base = self.use_member(owner, if is_method { Space::Call } else { Space::Any });
                let Some(arguments) = type_arguments else { return base };
                return self.out.node(Node::Apply { base, arguments });
            }
        };
        self.advance();
        self.out.node(node)
    }

    /// `new` and what it makes, which may be an inner class of the object `outer`.
    fn creation(&mut self, outer: Option<NodeId>) -> NodeId {
        let start = self.offset();
        self.advance();
        if self.is("<") {
            self.type_arguments();
        }
        let mut class = match outer {
            Some(outer) => self.use_member(outer, Space::Type),
            None => self.class_type(),
        };
        if self.is("<") {
            self.type_arguments();
        }
        if !self.is("(") {
            while self.is("[") {
                self.group(Self::expression);
                class = self.out.built_in("Array$", &[class]);
            }
            return match self.is("{") {
                true => self.initialiser(class),
                false => self.out.node(Node::Cast { value: NodeId::NONE, target: class }),
            };
        }
        let arguments = self.list(Self::expression);
        if self.is("{") {
            let subclass = self.out.declare_anonymous(start, Form::Record);
            self.class_body(subclass, class);
            self.out[subclass].extent = self.since(start);
            class = self.out.node(Node::Same(class));
        }
        self.out.node(Node::New { class, arguments })
    }

    fn initialiser(&mut self, class: NodeId) -> NodeId {
        let entries = self.list(Self::expression);
        self.out.node(Node::Composite { class, entries })
    }

    fn lambda(&mut self) -> NodeId {
        let start = self.offset();
        let function = self.out.declare_anonymous(start, Form::Function);
        let outer = self.out.enter_body(function, ScopeKind::Block);
        if self.is("(") {
            self.parameters(Form::Parameter, Kind::Argument, Flags::empty());
        } else {
            let name = self.name();
            self.out.declare(name, Form::Parameter, Some(Kind::Argument));
        }
        self.advance();
        if self.is("{") {
            self.code_of(function);
        } else {
            self.out[function].value = self.nested(Self::expression);
        }
        self.out[function].extent = self.since(start);
        self.out.context = outer;
        self.out.node(Node::Declared(function))
    }
}
