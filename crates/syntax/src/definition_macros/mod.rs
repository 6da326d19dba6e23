//! Rules for macros that define names, such as `DEFINE_MUTEX(lock)`, in any language.

mod built_in;

use std::sync::LazyLock;

use crate::Kind;

/// Which of a macro's arguments give the parameters of the function that it defines.
/// Arguments count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MacroParameters {
    /// None of them.
    None,
    /// From this argument on, a type and a name in turn: `int, fd, char *, buffer`.
    Pairs(usize),
    /// From this argument on, one declaration each: `int fd, char *buffer`.
    Declarations(usize),
    /// This argument is a bracketed list: `(int fd, char *buffer)`.
    List(usize),
}

/// A rule that an invocation of a macro defines a name. Arguments count from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MacroRule {
    /// The macro's name. `?` stands for any one character, and a final `*` for any ending.
    pub pattern: String,
    /// The argument that holds the defined name. The rule applies only if that is a single word.
    pub argument: usize,
    /// The defined name, in which `{}` stands for that word: `sys_{}`.
    pub template: String,
    /// What is defined. A variable is a member inside a type and a local inside a function.
    pub kind: Kind,
    /// The argument that names the container, as a test's suite does.
    pub container: Option<usize>,
    /// Where a function's parameters are.
    pub parameters: MacroParameters,
}

impl MacroRule {
    /// The rule that macros matching `pattern` define their first argument as a `kind`.
    pub fn new(pattern: &str, kind: Kind) -> MacroRule {
        MacroRule {
            pattern: pattern.to_owned(),
            argument: 0,
            template: "{}".to_owned(),
            kind,
            container: None,
            parameters: MacroParameters::None,
        }
    }

    /// The name defined when the argument is `word`, unless that is `word` itself.
    pub fn spelling(&self, word: &[u8]) -> Option<Box<str>> {
        (self.template != "{}")
            .then(|| self.template.replace("{}", &String::from_utf8_lossy(word)).into())
    }

    fn matches(&self, name: &[u8]) -> bool {
        let prefix = self.pattern.strip_suffix('*');
        let pattern = prefix.unwrap_or(&self.pattern);
        let fits = name.len() == pattern.len() || prefix.is_some() && name.len() > pattern.len();
        fits && pattern.bytes().zip(name).all(|(wanted, &byte)| wanted == byte || wanted == b'?')
    }
}

/// A set of [`MacroRule`]s. To add a project's own, extend a clone of [`MacroRules::built_in`].
#[derive(Clone, Debug)]
pub struct MacroRules {
    rules: Vec<MacroRule>,
    /// For each byte, the rules that a name starting with it may match.
    by_initial: Vec<Vec<usize>>,
}

impl Default for MacroRules {
    fn default() -> MacroRules {
        MacroRules { rules: Vec::new(), by_initial: vec![Vec::new(); 256] }
    }
}

impl MacroRules {
    /// The rules for widely used kernels, compilers and test frameworks.
    pub fn built_in() -> &'static MacroRules {
        static RULES: LazyLock<MacroRules> = LazyLock::new(built_in::rules);
        &RULES
    }

    /// The rule for the macro `name`. Of several, the one added last wins.
    pub fn find(&self, name: &[u8]) -> Option<&MacroRule> {
        let candidates = &self.by_initial[usize::from(*name.first()?)];
        candidates.iter().rev().map(|&index| &self.rules[index]).find(|rule| rule.matches(name))
    }

    /// As [`MacroRules::find`], falling back on the rules that hold in assembly alone.
    pub(crate) fn find_in_assembly(&self, name: &[u8]) -> Option<&MacroRule> {
        static RULES: LazyLock<MacroRules> = LazyLock::new(built_in::assembly_rules);
        self.find(name).or_else(|| RULES.find(name))
    }
}

impl Extend<MacroRule> for MacroRules {
    fn extend<I: IntoIterator<Item = MacroRule>>(&mut self, rules: I) {
        for rule in rules {
            let initials = match rule.pattern.bytes().next().map(usize::from) {
                Some(initial) if !rule.pattern.starts_with(['?', '*']) => initial..initial + 1,
                _ => 0..256,
            };
            for candidates in &mut self.by_initial[initials] {
                candidates.push(self.rules.len());
            }
            self.rules.push(rule);
        }
    }
}
