//! A state file, or what `terraform show -json` prints for a state or a plan.

use std::cell::Cell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tfeach_syntax::{FileId, Str};
use tfeach_values::convert::convert;
use tfeach_values::{Field, Marks, Value, decode};

use crate::providers::Schema;
use crate::spelling::is_secret_name;
use crate::{Address, AddressStep, BlockKind, InstanceKey, Module};

/// A larger state is not read.
pub const MAX_STATE_BYTES: u64 = 512 << 20;
/// Of modules, resources and instances together. Each takes far more memory than the `{}` that it may be written as.
const MOST_ENTRIES: usize = 1_000_000;

thread_local!(static ENTRIES: Cell<usize> = const { Cell::new(0) });

/// Stops the parser at the entry that is one too many.
struct Counted<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Counted<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ENTRIES.set(ENTRIES.get() + 1);
        if ENTRIES.get() > MOST_ENTRIES {
            return Err(D::Error::custom("too many entries"));
        }
        T::deserialize(deserializer).map(Counted)
    }
}

#[derive(Default)]
pub struct State {
    /// The instances of resources and data sources.
    pub objects: BTreeMap<Address, Object>,
    /// The variables of a plan.
    pub(crate) variables: Vec<Field>,
}

/// Attributes stay as text until they are asked for, since most never are.
pub struct Object {
    attributes: Box<RawValue>,
    /// The attributes that have a sensitive part.
    sensitive: Vec<String>,
    pub is_tainted: bool,
}

/// All three formats, which share no key that matters here.
#[derive(Deserialize)]
struct Document {
    version: Option<u64>,
    resources: Option<Vec<Counted<Resource>>>,
    format_version: Option<String>,
    values: Option<Values>,
    prior_state: Option<Box<Document>>,
    #[serde(default)]
    variables: BTreeMap<String, Counted<Variable>>,
}

#[derive(Deserialize)]
struct Resource {
    module: Option<String>,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    name: String,
    #[serde(default)]
    instances: Vec<Counted<Instance>>,
}

#[derive(Deserialize)]
struct Instance {
    index_key: Option<Box<RawValue>>,
    attributes: Option<Box<RawValue>>,
    sensitive_attributes: Option<Box<RawValue>>,
    status: Option<String>,
    deposed: Option<String>,
}

#[derive(Deserialize)]
struct Values {
    root_module: Option<ShownModule>,
}

#[derive(Deserialize)]
struct ShownModule {
    #[serde(default)]
    resources: Vec<Counted<ShownInstance>>,
    #[serde(default)]
    child_modules: Vec<Counted<ShownModule>>,
}

#[derive(Deserialize)]
struct ShownInstance {
    address: String,
    values: Option<Box<RawValue>>,
    sensitive_values: Option<BTreeMap<String, Box<RawValue>>>,
    #[serde(default)]
    tainted: bool,
    deposed_key: Option<String>,
}

#[derive(Deserialize)]
struct Variable {
    value: Option<Box<RawValue>>,
}

impl State {
    /// The error completes "this is not a state:". It quotes nothing, since a state is full of secrets.
    pub fn parse(bytes: &[u8]) -> Result<State, String> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        ENTRIES.set(0);
        let document: Document = serde_json::from_slice(bytes).map_err(|error| match bytes {
            _ if ENTRIES.get() > MOST_ENTRIES => {
                format!("it is past the limit of {MOST_ENTRIES} modules, resources and instances")
            }
            [b'P', b'K', ..] => "it is a saved plan; give the output of `terraform show -json` for it".into(),
            [0xff, 0xfe, ..] => "it is UTF-16 text; save it as UTF-8".into(),
            _ if error.is_data() => format!("line {} has a value that no state has there", error.line()),
            _ => format!("it is not valid JSON at line {}, column {}", error.line(), error.column()),
        })?;
        match (document.version, &document.format_version) {
            (Some(4), _) if document.resources.is_some() => {}
            (Some(version @ (1..=3 | 5..)), _) => return Err(format!("its format is version {version}, not 4")),
            (_, Some(_)) => {}
            _ => return Err("it has neither `resources` nor the `format_version` of `terraform show -json`".into()),
        }
        let mut state = State::default();
        state.add(document).ok_or("it has an address that is not valid")?;
        Ok(state)
    }

    fn add(&mut self, document: Document) -> Option<()> {
        let mut modules = FxHashMap::default();
        for Counted(Resource { module, mode, kind, name, instances }) in document.resources.unwrap_or_default() {
            let module =
                modules.entry(module).or_insert_with_key(|it| it.as_deref().map_or(Some(Address::default()), address));
            let mut block = module.clone()?;
            block.steps.push(match mode.as_str() {
                "data" => AddressStep { kind: BlockKind::Data, name: format!("data.{kind}.{name}").into(), key: None },
                _ => AddressStep { kind: BlockKind::Managed, name: format!("{kind}.{name}").into(), key: None },
            });
            for Counted(instance) in instances.into_iter().filter(|it| it.0.deposed.is_none()) {
                let key = instance.index_key.and_then(|key| match key.get().parse() {
                    Ok(index) => Some(InstanceKey::Index(index)),
                    Err(_) => Some(InstanceKey::Key(serde_json::from_str::<String>(key.get()).ok()?.into())),
                });
                let paths: Option<serde_json::Value> =
                    instance.sensitive_attributes.and_then(|it| serde_json::from_str(it.get()).ok());
                let paths = paths.iter().filter_map(|it| it.as_array()).flatten();
                let object = Object {
                    attributes: instance.attributes.unwrap_or_default(),
                    sensitive: paths.filter_map(|path| Some(path[0]["value"].as_str()?.into())).collect(),
                    is_tainted: instance.status.is_some_and(|it| it == "tainted"),
                };
                self.objects.insert(block.clone().with_key(key), object);
            }
        }
        let mut waiting = Vec::from_iter(document.values.and_then(|it| it.root_module));
        while let Some(module) = waiting.pop() {
            waiting.extend(module.child_modules.into_iter().map(|it| it.0));
            for Counted(instance) in module.resources.into_iter().filter(|it| it.0.deposed_key.is_none()) {
                let marks = instance.sensitive_values.into_iter().flatten();
                let object = Object {
                    attributes: instance.values.unwrap_or_default(),
                    sensitive: marks.filter(|(_, mark)| mark.get().contains("true")).map(|(name, _)| name).collect(),
                    is_tainted: instance.tainted,
                };
                self.objects.insert(address(&instance.address)?, object);
            }
        }
        let variable = |(name, Counted(it)): (String, Counted<Variable>)| Some((name.into(), decoded(&it.value?)?));
        self.variables.extend(document.variables.into_iter().filter_map(variable));
        document.prior_state.map_or(Some(()), |prior| self.add(*prior))
    }

    /// How many of the root's resources and module calls have objects here.
    pub fn count_shared(&self, root: &Module) -> usize {
        let has_objects = |item: &crate::Item| {
            let block = Address::default().child(root, *item);
            self.objects.range(&block..).next().is_some_and(|(first, _)| first.steps[0].name == block.steps[0].name)
        };
        root.items().filter(|item| item.has_instances()).filter(has_objects).count()
    }
}

impl Object {
    /// The attributes that `is_wanted` picks, in the schema's types where there is one.
    pub fn attributes(&self, schema: Option<&Schema>, is_wanted: impl Fn(&str) -> bool) -> Vec<Field> {
        let all: BTreeMap<String, &RawValue> = serde_json::from_str(self.attributes.get()).unwrap_or_default();
        let attribute = |(name, text): (String, &RawValue)| {
            let described = schema.and_then(|it| it.body.attribute(&name));
            let mut value = decoded(text)?;
            // A state file keeps a value of no fixed type together with its type.
            if let Some(fields) = value.as_fields().filter(|it| it.keys().eq(["type", "value"].iter()))
                && described.is_none_or(|it| it.ty.is_dynamic())
            {
                value = fields[1].1.clone();
            }
            let typed = described.filter(|it| !it.ty.has_dynamic()).and_then(|it| convert(&value, &it.ty).ok());
            // JSON does not tell a set from a list.
            let is_loose = typed.is_none() && value.depth() > 0;
            let is_secret = self.sensitive.contains(&name) || described.is_some_and(|it| it.sensitive);
            let mut marks = Marks::empty();
            marks.set(Marks::LOOSE, is_loose);
            marks.set(Marks::MASKED, is_secret);
            Some((Str::from(name.as_str()), with_named_secrets(&name, &typed.unwrap_or(value)).marked(marks)))
        };
        all.into_iter().filter(|(name, _)| is_wanted(name)).filter_map(attribute).collect()
    }
}

/// These values have no place in a file, by which a secret is otherwise known.
fn with_named_secrets(name: &str, value: &Value) -> Value {
    if is_secret_name(name) && value.as_str().is_some() {
        return value.clone().marked(Marks::MASKED);
    }
    let mut names = value.as_fields().into_iter().flat_map(|it| it.keys());
    value.map_parts(|part| with_named_secrets(names.next().map_or(name, Str::as_str), part))
}

fn decoded(text: &RawValue) -> Option<Value> {
    decode::json(&Value::string(tfeach_syntax::nfc(text.get()).as_ref())).ok().map(|it| it.value)
}

fn address(text: &str) -> Option<Address> {
    let parsed = tfeach_syntax::parse_expression(FileId::NONE, text);
    Address::default().resolve(&parsed.tree, InstanceKey::written).filter(|_| parsed.errors.is_empty())
}
