//! Classes, and the fields that records get from them.
//!
//! A record is a stack of layers, and the topmost that assigns a field decides. From the top they
//! are: for each `defm` its `let`s and its classes, then the body, its `let`s and its classes.

use std::sync::Arc;

use foldhash::HashSet;

use crate::scope::Scope;
use crate::statements::{Context, Lets};
use crate::syntax::{Assignment, Definition, Expression, Name, Parent};
use crate::value::Value;
use crate::{Ancestor, RecordId, Records};

/// A record with more is cut off there.
const MAX_ANCESTORS: usize = 512;

pub(crate) struct Class {
    definition: Arc<Definition>,
    scope: Scope,
    lets: Option<Arc<Lets>>,
    /// The fields that it declares or inherits.
    fields: HashSet<Name>,
    /// Itself, and all that it derives from.
    lineage: HashSet<Name>,
}

pub(crate) struct Record {
    /// Empty if it is anonymous.
    pub name: Arc<str>,
    pub definition: Arc<Definition>,
    pub scope: Scope,
    pub context: Context,
    /// Kept once a field is read, so that template arguments are computed only once.
    pub layers: Option<Arc<[Layer]>>,
}

pub(crate) enum Layer {
    Body(Arc<Definition>, Scope),
    Lets(Arc<Lets>),
}

impl Layer {
    fn assignments(&self) -> (&[Assignment], &Scope) {
        match self {
            Layer::Body(definition, scope) => (&definition.assignments, scope),
            Layer::Lets(lets) => (&lets.assignments, &lets.scope),
        }
    }
}

fn push_lets(lets: &Option<Arc<Lets>>, layers: &mut Vec<Layer>) {
    layers
        .extend(std::iter::successors(lets.clone(), |inner| inner.outer.clone()).map(Layer::Lets));
}

/// The assignments of `field` in `layers`, the one that decides first.
fn assignments_of(layers: &[Layer], field: Name) -> impl Iterator<Item = (&Assignment, &Scope)> {
    layers.iter().flat_map(move |layer| {
        let (assignments, scope) = layer.assignments();
        let own = assignments.iter().rev().filter(move |assignment| assignment.field == field);
        own.map(move |assignment| (assignment, scope))
    })
}

impl Records {
    pub(crate) fn define_class(
        &mut self,
        name: Name,
        definition: &Arc<Definition>,
        scope: &Scope,
        context: &Context,
    ) {
        let declared = definition.assignments.iter().filter(|assignment| assignment.is_declaration);
        let mut fields: HashSet<Name> = declared.map(|declaration| declaration.field).collect();
        let mut lineage = HashSet::from_iter([name]);
        for parent in definition.parents.iter().filter_map(|parent| self.classes.get(&parent.name))
        {
            fields.extend(&parent.fields);
            lineage.extend(&parent.lineage);
        }
        self.steps = self.steps.saturating_add((fields.len() + lineage.len()) as u32);
        if !self.is_exhausted() {
            let class = Class {
                definition: definition.clone(),
                scope: scope.clone(),
                lets: context.lets.clone(),
                fields,
                lineage,
            };
            self.classes.insert(name, class.into());
        }
    }

    /// The classes that the record and its `defm`s name.
    fn direct_classes(&self, record: RecordId) -> Vec<(Name, &Class)> {
        let record = self.record(record);
        let defms = record.context.instantiations();
        let added = defms.iter().rev().flat_map(|defm| defm.definition.parents.iter().skip(1));
        let parents = record.definition.parents.iter().chain(added);
        parents
            .filter_map(|parent| Some((parent.name, &**self.classes.get(&parent.name)?)))
            .collect()
    }

    pub(crate) fn has_class(&self, record: RecordId, class: Name) -> bool {
        self.direct_classes(record).iter().any(|(_, parent)| parent.lineage.contains(&class))
    }

    pub(crate) fn has_field(&self, record: RecordId, field: Name) -> bool {
        let own = &self.record(record).definition.assignments;
        own.iter().any(|own| own.field == field && own.is_declaration)
            || self.direct_classes(record).iter().any(|(_, parent)| parent.fields.contains(&field))
    }

    /// With `only`, the classes that lack that field are left out.
    fn layers(&self, id: RecordId, only: Option<Name>) -> Vec<Layer> {
        let record = self.record(id);
        let mut layers = Vec::new();
        for defm in record.context.instantiations() {
            push_lets(&defm.context.lets, &mut layers);
            let classes = defm.definition.parents.get(1..).unwrap_or_default();
            self.push_classes(id, classes, &defm.scope.in_record(id), only, &mut layers);
        }
        layers.push(Layer::Body(
            record.definition.clone(),
            record.scope.with_variables(&record.definition),
        ));
        push_lets(&record.context.lets, &mut layers);
        self.push_classes(id, &record.definition.parents, &record.scope, only, &mut layers);
        layers
    }

    fn push_classes(
        &self,
        record: RecordId,
        parents: &[Parent],
        caller: &Scope,
        only: Option<Name>,
        layers: &mut Vec<Layer>,
    ) {
        for parent in parents.iter().rev() {
            let Some(class) = self.classes.get(&parent.name) else { continue };
            if layers.len() >= MAX_ANCESTORS
                || only.is_some_and(|field| !class.fields.contains(&field))
            {
                continue;
            }
            let own_name = self.record(record).name.clone();
            let scope =
                class.scope.in_record(record).applied(&class.definition, parent, caller, own_name);
            layers.push(Layer::Body(
                class.definition.clone(),
                scope.with_variables(&class.definition),
            ));
            push_lets(&class.lets, layers);
            self.push_classes(record, &class.definition.parents, &scope, only, layers);
        }
    }

    fn kept_layers(&mut self, record: RecordId) -> Arc<[Layer]> {
        if let Some(layers) = &self.record(record).layers {
            return layers.clone();
        }
        let layers: Arc<[Layer]> = self.layers(record, None).into();
        self.kept_layers += layers.len();
        self.steps = self.steps.saturating_add(layers.len() as u32);
        self.records[record.0 as usize].layers.insert(layers).clone()
    }

    pub(crate) fn field_of(&mut self, record: RecordId, field: Name) -> Value {
        if let Some(value) = self.fields.get(&(record, field)) {
            return value.clone();
        }
        let layers = self.kept_layers(record);
        let Some((assignment, scope)) = assignments_of(&layers, field).next() else {
            return Value::Unknown;
        };
        // A field that needs itself is unknown.
        self.fields.insert((record, field), Value::Unknown);
        let value = self.value_of(&assignment.value, scope);
        match self.is_exhausted() {
            true => self.fields.remove(&(record, field)),
            false => self.fields.insert((record, field), value.clone()),
        };
        value
    }

    /// The classes of `record`, each before those that it derives from, and each only once.
    pub fn ancestors(&self, record: RecordId) -> Vec<Ancestor> {
        let mut pending: Vec<(Name, usize)> =
            self.direct_classes(record).iter().rev().map(|(name, _)| (*name, 1)).collect();
        let mut seen = HashSet::default();
        let mut ancestors = Vec::new();
        while let Some((name, distance)) = pending.pop() {
            let Some(class) = self.classes.get(&name).filter(|_| seen.insert(name)) else {
                continue;
            };
            pending.extend(
                class.definition.parents.iter().rev().map(|parent| (parent.name, distance + 1)),
            );
            let name = self.names.text(name).to_string();
            ancestors.extend(class.definition.place.clone().map(|place| Ancestor {
                name,
                place,
                distance,
            }));
        }
        ancestors
    }

    /// The value of a field that holds a string.
    pub fn text_of(&mut self, record: RecordId, field: &str) -> Option<String> {
        self.steps = 0;
        let field = self.names.find(field).filter(|&field| self.has_field(record, field))?;
        self.field_of(record, field).text().map(str::to_owned)
    }

    /// The value of `field` in `layers`, unless that is the constant that it was declared with.
    fn changed_value(&mut self, layers: &[Layer], field: Name) -> Option<Value> {
        let mut assignments = assignments_of(layers, field);
        let (deciding, scope) = assignments.next()?;
        let declaration = assignments.filter(|(other, _)| other.is_declaration).last();
        let default = constant_of(&declaration.map_or(deciding, |(first, _)| first).value);
        let value = self.value_of(&deciding.value, scope);
        (Some(&value) != default.as_ref() && value != Value::Unset).then_some(value)
    }

    /// The fields of `record` that do not have their defaults, with their values. Those that could
    /// not be computed are left out.
    pub fn changed_fields(&mut self, record: RecordId) -> Vec<(String, String)> {
        self.steps = 0;
        let layers = self.kept_layers(record);
        let mut seen = HashSet::default();
        let declared = layers.iter().rev().flat_map(|layer| layer.assignments().0);
        let declared = declared.filter(|field| field.is_declaration && seen.insert(field.field));
        let changed = declared.filter_map(|&Assignment { field, .. }| {
            let value =
                self.changed_value(&layers, field).filter(|value| *value != Value::Unknown)?;
            Some((self.names.text(field).to_string(), self.show(&value)))
        });
        changed.collect()
    }

    /// The records of `class` that give `field` another value than its default, with that value.
    /// There are at most `limit`.
    pub fn setting(&mut self, class: &str, field: &str, limit: usize) -> Vec<(RecordId, String)> {
        self.steps = 0;
        let Some((class, field)) = self.names.find(class).zip(self.names.find(field)) else {
            return Vec::new();
        };
        let records: Vec<RecordId> =
            self.named().filter(|&record| self.has_class(record, class)).collect();
        let setting = records.into_iter().filter_map(|record| {
            let value = self.changed_value(&self.layers(record, Some(field)), field)?;
            Some((record, self.show(&value)))
        });
        setting.take(limit).collect()
    }
}

/// The value of a default that depends on nothing.
fn constant_of(expression: &Expression) -> Option<Value> {
    match &**expression {
        crate::syntax::Node::Constant(value) => Some(value.clone()),
        crate::syntax::Node::List(items) if items.is_empty() => Some(Value::List(Arc::default())),
        _ => None,
    }
}
