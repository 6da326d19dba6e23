//! Imports and exports, of ECMAScript's modules and of CommonJS.

use srcdex_summary::{DeclarationId, Flags, Form, Node as Item, NodeId, ScopeId, ScopeKind, Space};
use tree_sitter::Node;

use super::Script;
use crate::grammar::token;
use crate::summaries::{child, children, field, has_token};

/// What other modules see, and the module itself does not.
const EXPORT: Flags = Flags::EXPORTED.union(Flags::HIDDEN);

impl<'t> Script<'t> {
    pub(super) fn module_named(&mut self, source: Option<Node<'t>>) -> Option<NodeId> {
        let path = self.name(source.filter(|source| source.kind() == "string")?);
        Some(self.out.node(Item::Module(path)))
    }

    fn alias(&mut self, node: Node<'t>, name: Option<Node<'t>>, value: NodeId, flags: Flags) {
        let alias =
            self.declare(node, name, if name.is_some() { Form::Import } else { Form::Glob });
        self.out[alias].value = value;
        self.out[alias].flags = flags;
    }

    pub(super) fn import(&mut self, node: Node<'t>) {
        if let Some(clause) = child(node, "import_require_clause") {
            let module = self.module_named(field(clause, "source")).unwrap_or_default();
            return self.alias(node, child(clause, "identifier"), module, Flags::empty());
        }
        let module = self.module_named(field(node, "source")).unwrap_or_default();
        for part in child(node, "import_clause").into_iter().flat_map(children) {
            match part.kind() {
                "identifier" => {
                    let value = self.out.node(Item::Nth(module, 0));
                    self.alias(node, Some(part), value, Flags::empty());
                }
                "namespace_import" => {
                    self.alias(node, child(part, "identifier"), module, Flags::empty())
                }
                _ => self.specifiers(part, Some(module), Flags::empty()),
            }
        }
    }

    /// The entries of `{ a, b as c }`, which are members of `module` or else local names.
    fn specifiers(&mut self, list: Node<'t>, module: Option<NodeId>, flags: Flags) {
        for specifier in children(list) {
            let Some(name) = field(specifier, "name") else { continue };
            let value = self.use_name(module, name, Space::Any);
            self.alias(specifier, field(specifier, "alias").or(Some(name)), value, flags);
        }
    }

    pub(super) fn export(&mut self, node: Node<'t>) {
        self.value(field(node, "decorator"));
        let module = self.module_named(field(node, "source"));
        let default = token(node, "default");
        let written = field(node, "declaration").or_else(|| field(node, "value"));
        if let Some(clause) = child(node, "export_clause") {
            self.specifiers(clause, module, EXPORT);
        } else if let Some(module) = module {
            let name = child(node, "namespace_export").and_then(|all| children(all).next());
            self.alias(node, name, module, EXPORT);
        } else if default.is_some() {
            let is_name = written.is_some_and(|written| written.kind() == "identifier");
            let value = match written.filter(|_| is_name) {
                Some(name) => self.use_name(None, name, Space::Any),
                None => self.value(written),
            };
            let is_declaration = field(node, "declaration").is_some();
            let form = if is_name || is_declaration { Form::Import } else { Form::Variable };
            let export = self.declare(node, default, form);
            self.out[export].value = value;
            self.out[export].flags = EXPORT;
        } else if has_token(node, "=") {
            let value = self.walk(node);
            self.alias(node, None, value, EXPORT | Flags::EMBEDDED);
        } else {
            self.state.is_exported = true;
            self.value(written);
            self.state.is_exported = false;
        }
    }

    pub(super) fn ambient(&mut self, node: Node<'t>, flags: Flags) {
        for declaration in children(node) {
            let is_block =
                matches!(declaration.kind(), "statement_block" | "module" | "internal_module");
            let outer = std::mem::replace(&mut self.state.is_ambient, is_block);
            self.state.is_exported = flags.contains(Flags::EXPORTED);
            if declaration.kind() == "statement_block" {
                self.module_body(node, token(node, "global"), Some(declaration));
            } else {
                self.value(declaration);
            }
            self.state.is_ambient = outer;
        }
    }

    pub(super) fn namespace(&mut self, node: Node<'t>) -> DeclarationId {
        self.module_body(node, field(node, "name"), field(node, "body"))
    }

    fn module_body(
        &mut self,
        node: Node<'t>,
        name: Option<Node<'t>>,
        body: Option<Node<'t>>,
    ) -> DeclarationId {
        let module = self.declare(node, name, Form::Module);
        // `declare module "name"` describes an import, and is no name of this file.
        self.out[module].flags.set(Flags::HIDDEN, name.is_some_and(|name| name.kind() == "string"));
        let outer = self.out.enter_body(module, ScopeKind::Module);
        let outer_scope = std::mem::replace(&mut self.state.function_scope, self.out.context.scope);
        self.state.is_exported = false;
        self.walk(body);
        self.state.function_scope = outer_scope;
        self.out.context = outer;
        module
    }

    /// Makes a variable that `require` gives its value an import.
    pub(super) fn mark_if_imported(&mut self, variable: DeclarationId) {
        let mut value = self.out.get(self.out[variable].value);
        if let Item::Member { owner, .. } = value {
            value = self.out.get(owner);
        }
        if matches!(value, Item::Module(_)) {
            self.out[variable].form = Form::Import;
        }
    }

    /// Records what an assignment to `left` exports or adds to a class.
    pub(super) fn assigned_member(&mut self, node: Node<'t>, left: Node<'t>, value: NodeId) {
        let name = field(left, "property");
        let is_alias = matches!(self.out.get(value), Item::Name { .. } | Item::Module(_));
        let (scope, form, flags) = match (self.text_of(field(left, "object")), self.state.class) {
            (b"module", _) if self.text_of(name) == b"exports" => {
                let whole = self.declare(node, None, Form::Glob);
                self.out[whole].scope = ScopeId::FILE;
                self.out[whole].value = value;
                self.out[whole].flags = EXPORT | Flags::EMBEDDED;
                return;
            }
            (b"exports" | b"module.exports", _) => {
                (ScopeId::FILE, if is_alias { Form::Import } else { Form::Variable }, EXPORT)
            }
            (b"this", Some(class))
                if self.state.declares_by_assignment && !self.text_of(name).starts_with(b"#") =>
            {
                (class, Form::Variable, Flags::HIDDEN)
            }
            _ => return,
        };
        let member = self.declare(node, name, form);
        self.out[member].scope = scope;
        self.out[member].value = value;
        self.out[member].flags = flags;
    }
}
