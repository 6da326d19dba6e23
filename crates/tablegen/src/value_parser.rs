//! Parsing values.

use crate::lexer::{Tag, integer};
use crate::parser::Parser;
use crate::syntax::{Definition, Expression, Node};
use crate::value::Value;

/// The most suffixes of one value. Each makes its tree deeper.
const MAX_SUFFIXES: usize = 32;

fn constant(value: Value) -> Expression {
    Node::Constant(value).into()
}

impl Parser<'_> {
    pub(crate) fn value(&mut self) -> Option<Expression> {
        self.nested(|parser| parser.suffixed(false))
    }

    /// The name of a record, which its body may follow.
    pub(crate) fn name_value(&mut self) -> Option<Expression> {
        self.nested(|parser| parser.suffixed(true))
    }

    fn suffixed(&mut self, is_name: bool) -> Option<Expression> {
        let mut value = self.simple_value()?;
        for _ in 0..MAX_SUFFIXES {
            let node = if self.eat(".") {
                Node::Field(value, self.identifier()?)
            } else if self.eat("[") {
                let positions = self.ranges("]")?;
                let is_slice = !matches!(&*positions, Node::Ranges(ranges) if matches!(ranges[..], [(_, None)]));
                Node::Elements { list: value, positions, is_slice }
            } else if !is_name && self.eat("{") {
                Node::BitRange(value, self.ranges("}")?)
            } else if self.eat("#") {
                let is_last = self.is(":") || self.is(";") || self.is("{");
                let right = match is_last {
                    true => constant(Value::Text("".into())),
                    false => self.nested(|parser| parser.suffixed(is_name))?,
                };
                Node::Paste(value, right)
            } else {
                return Some(value);
            };
            value = node.into();
        }
        None
    }

    fn simple_value(&mut self) -> Option<Expression> {
        let tag = self.lexer.tag;
        let node = match tag {
            Tag::Integer => {
                let number = integer(self.lexer.token())?;
                self.advance();
                Node::Constant(Value::Integer(number))
            }
            Tag::Text => {
                let mut text = String::new();
                while self.lexer.tag == Tag::Text {
                    text += &self.lexer.content();
                    self.advance();
                }
                Node::Constant(text.into())
            }
            Tag::Operator => self.operator()?,
            _ if self.eat("true") => Node::Constant(true.into()),
            _ if self.eat("false") => Node::Constant(false.into()),
            _ if self.eat("?") => Node::Constant(Value::Unset),
            _ if self.eat("{") => Node::Bits(self.separated("}", Self::value)?),
            _ if self.eat("(") => self.dag()?,
            _ if self.eat("[") => {
                let items = self.separated("]", Self::value)?;
                self.type_argument()?;
                Node::List(items)
            }
            _ => match self.identifier()? {
                class if self.is("<") => {
                    let parents = vec![self.parent(class)?];
                    Node::Instance(Definition { parents, ..Definition::default() }.into())
                }
                name => Node::Identifier(name),
            },
        };
        Some(node.into())
    }

    /// The `<type>` of a list or an operator, if it has one.
    fn type_argument(&mut self) -> Option<Option<crate::syntax::Name>> {
        if !self.eat("<") {
            return Some(None);
        }
        let name = self.type_name()?;
        self.expect(">")?;
        Some(Some(name))
    }

    fn operator(&mut self) -> Option<Node> {
        let name = String::from_utf8_lossy(&self.lexer.token()[1..]).into();
        self.advance();
        let class = self.type_argument()?;
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.value()?);
            (self.eat(",") || self.eat(":") || self.is(")")).then_some(())?;
        }
        Some(Node::Operator { name, class, arguments })
    }

    fn dag(&mut self) -> Option<Node> {
        let operator = self.nested(Self::dag_operator)?;
        Some(Node::Dag { operator, arguments: self.separated(")", Self::dag_argument)? })
    }

    /// A list or bits after it are the first argument, and no suffix.
    fn dag_operator(&mut self) -> Option<Expression> {
        let mut operator = self.simple_value()?;
        for _ in 0..MAX_SUFFIXES {
            if self.eat(".") {
                operator = Node::Field(operator, self.identifier()?).into();
            } else if self.eat("#") {
                operator = Node::Paste(operator, self.value()?).into();
            } else if self.eat("[") {
                operator = Node::Elements {
                    list: operator,
                    positions: self.ranges("]")?,
                    is_slice: false,
                }
                .into();
            }
        }
        self.skip_label();
        Some(operator)
    }

    fn dag_argument(&mut self) -> Option<Expression> {
        let is_bare = self.lexer.token().starts_with(b"$");
        let value = if is_bare { constant(Value::Unset) } else { self.value()? };
        if is_bare {
            self.advance();
        }
        self.skip_label();
        Some(value)
    }

    /// The `:$name` after an argument.
    fn skip_label(&mut self) {
        if self.eat(":") {
            self.advance();
        }
    }

    /// `0-3, 5`, up to and with `close`.
    pub(crate) fn ranges(&mut self, close: &str) -> Option<Expression> {
        Some(Node::Ranges(self.separated(close, Self::range)?).into())
    }

    /// What `foreach` goes over.
    pub(crate) fn ranges_or_value(&mut self) -> Option<Expression> {
        Some(Node::Ranges(vec![self.range()?]).into())
    }

    fn range(&mut self) -> Option<(Expression, Option<Expression>)> {
        let first = self.value()?;
        if self.eat("...") || self.eat("-") {
            return Some((first, Some(self.value()?)));
        }
        // In `0-3`, the lexer takes the hyphen for a sign.
        let Some(last) = self.lexer.token().strip_prefix(b"-").and_then(integer) else {
            return Some((first, None));
        };
        self.advance();
        Some((first, Some(constant(Value::Integer(last)))))
    }
}
