//! Variables, whose values are computed when they are first needed.

use std::sync::{Arc, OnceLock};

use crate::syntax::{Definition, Expression, Name, Parent};
use crate::value::Value;
use crate::{RecordId, Records};

/// A value, or the expression that will give it.
pub(crate) enum Lazy {
    Ready(Value),
    /// Without a scope, it is evaluated in the frame that holds it.
    Pending {
        expression: Expression,
        scope: Option<Scope>,
        value: OnceLock<Value>,
    },
}

impl Lazy {
    pub fn new(expression: &Expression, scope: Option<&Scope>) -> Lazy {
        Lazy::Pending {
            expression: expression.clone(),
            scope: scope.cloned(),
            value: OnceLock::new(),
        }
    }
}

struct Frame {
    variables: Vec<(Name, Lazy)>,
    outer: Option<Arc<Frame>>,
}

impl Drop for Frame {
    /// A long run of `defvar` must not use the stack up.
    fn drop(&mut self) {
        let mut outer = self.outer.take();
        while let Some(mut frame) = outer.and_then(Arc::into_inner) {
            frame.variables.clear();
            outer = frame.outer.take();
        }
    }
}

/// What the names in an expression mean.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    frame: Option<Arc<Frame>>,
    /// The record whose fields are in scope.
    pub record: Option<RecordId>,
}

impl Scope {
    pub fn with(&self, variables: Vec<(Name, Lazy)>) -> Scope {
        if variables.is_empty() {
            return self.clone();
        }
        let frame = Frame { variables, outer: self.frame.clone() };
        Scope { frame: Some(frame.into()), record: self.record }
    }

    pub fn with_value(&self, name: Name, value: Value) -> Scope {
        self.with(vec![(name, Lazy::Ready(value))])
    }

    pub fn in_record(&self, record: RecordId) -> Scope {
        Scope { frame: self.frame.clone(), record: Some(record) }
    }

    /// This scope, with the parameters of `template` bound as `call` does in the scope `caller`.
    pub fn applied(
        &self,
        template: &Definition,
        call: &Parent,
        caller: &Scope,
        own_name: Arc<str>,
    ) -> Scope {
        let parameters =
            template.parameters.iter().enumerate().map(|(position, (name, default))| {
                let named = call.arguments.iter().find(|(parameter, _)| *parameter == Some(*name));
                let positional =
                    call.arguments.get(position).filter(|(parameter, _)| parameter.is_none());
                match named.or(positional) {
                    Some((_, argument)) => (*name, Lazy::new(argument, Some(caller))),
                    None => (*name, Lazy::new(default, None)),
                }
            });
        self.with(parameters.chain([(Name::OWN, Lazy::Ready(Value::Text(own_name)))]).collect())
    }

    /// This scope, with the `defvar`s of a record's body.
    pub fn with_variables(&self, definition: &Definition) -> Scope {
        let variables = definition.variables.iter();
        self.with(variables.map(|(name, value)| (*name, Lazy::new(value, None))).collect())
    }
}

impl Records {
    /// The value of the variable or template argument `name`, if `scope` has one.
    pub(crate) fn variable(&mut self, name: Name, scope: &Scope) -> Option<Value> {
        let mut frames = std::iter::successors(scope.frame.as_ref(), |frame| frame.outer.as_ref());
        let (frame, lazy) = frames.find_map(|frame| {
            self.steps = self.steps.saturating_add(1);
            Some((frame, &frame.variables.iter().find(|(own, _)| *own == name)?.1))
        })?;
        let (expression, caller, value) = match lazy {
            Lazy::Ready(value) => return Some(value.clone()),
            Lazy::Pending { expression, scope, value } => (expression, scope, value),
        };
        if let Some(value) = value.get() {
            return Some(value.clone());
        }
        let own_scope = Scope { frame: Some(frame.clone()), record: scope.record };
        let computed = self.value_of(expression, caller.as_ref().unwrap_or(&own_scope));
        if computed != Value::Unknown {
            // A recursion may have set it meanwhile.
            let _ = value.set(computed.clone());
        }
        Some(computed)
    }
}
