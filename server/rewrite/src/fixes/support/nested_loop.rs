//! A `for_each` block with a second collection inside it, as the fixes that iterate the inner one see it.

use crate::prelude::*;

const MOST_LEVELS: usize = 8;

pub(crate) struct NestedLoop<'a> {
    pub cx: &'a Context<'a>,
    pub module: &'a Module,
    pub item: Item,
    /// The block's `for_each`.
    pub outer: &'a Expr,
    pub inner: &'a Expr,
    /// The outer collection, the inner one, then those inside that.
    pub levels: Vec<Level>,
    /// What leads from the last level's element to the single value, such as `.name`. Often empty.
    pub last_step: String,
    /// Every single value, in each scenario and then with no inputs.
    pub leaves: Vec<Value>,
    pub is_secret: bool,
    /// The code reads `last_step` from the inner collection itself, as in `each.value.disks.size`.
    is_read_through: bool,
}

/// One loop.
pub(crate) struct Level {
    /// `Any` unless all its collections agree.
    pub kind: Kind,
    pub collections: Vec<Value>,
    /// The loop variables. They are the same for a set.
    pub key: String,
    pub value: String,
}

impl<'a> NestedLoop<'a> {
    /// For an argument that takes one value and is given a collection out of `each`, or reads one as if it were its
    /// own element.
    pub fn of_argument(cx: &'a Context<'a>, module: &'a Module, item: Item) -> Option<NestedLoop<'a>> {
        let argument: &Attribute = cx.around().attribute?;
        if cx.failed_read().is_some() {
            return NestedLoop::of_read(cx, module, item);
        }
        let (given, inner) = match &cx.finding.cause {
            Cause::Interpolated(value) => (value, cx.expr().filter(|it| is_one_name(cx, it))?),
            // A function of one text that is given a collection is meant for each element.
            Cause::Call { args, position: Some(0) } => (
                args.first()?,
                cx.expr()?.as_call().filter(|it| functions::transforms_text(it.plain_name()))?.args.first()?,
            ),
            Cause::Mismatch { given, mismatch, .. } if mismatch.path.is_empty() && mismatch.wanted.is_primitive() => {
                (given, &argument.value)
            }
            _ => return None,
        };
        let (mut nest, mut names) = NestedLoop::of_two(cx, module, item, inner)?;
        let name = argument.name.name.as_str();
        if !nest.is_inside_entry() || nest.is_inner_an_instance() || are_records(&nest.levels[1].collections, name) {
            return None;
        }
        while nest.leaves.iter().any(|leaf| leaf.kind().is_collection()) && nest.levels.len() < MOST_LEVELS {
            let is_nested = !are_records(&nest.leaves, name);
            let step = if is_nested { None } else { Some(wanted_attribute(&nest.leaves, name)?) };
            match step {
                Some(step) => {
                    nest.read_leaves(&step);
                    break;
                }
                None => nest.descend(&mut names, if name == "name" { "item" } else { name }),
            }
        }
        nest.is_secret |= given.has_secret();
        nest.finished(name)
    }

    fn of_read(cx: &'a Context<'a>, module: &'a Module, item: Item) -> Option<NestedLoop<'a>> {
        let read = cx.expr()?.as_attr()?;
        let (mut nest, _) = NestedLoop::of_two(cx, module, item, &read.base)?;
        let is_element_read = nest.leaves.iter().any(|it| access::names(it).contains(&read.name.name));
        // A list that never has a second element, such as a resource's nested block, only lacks `[0]`.
        let inner = &nest.levels[1];
        let sizes: Vec<usize> = inner.collections.iter().filter_map(|it| Some(access::entries(it)?.len())).collect();
        let is_single = inner.kind != Kind::Mapping && sizes.iter().max() == Some(&1);
        let is_of_resource = nest.levels[0].collections.iter().any(|it| is_instance(&shape::element(it)));
        if !nest.is_inside_entry() || !is_element_read || is_single || is_of_resource || nest.is_inner_an_instance() {
            return None;
        }
        nest.read_leaves(&read.name.name);
        nest.is_read_through = true;
        nest.finished(&read.name.name)
    }

    fn is_inside_entry(&self) -> bool {
        self.inner_reads("value") || self.inner_reads("key")
    }

    /// The outputs of a module may all be strings, and still they are no collection.
    fn is_inner_an_instance(&self) -> bool {
        match &self.inner.kind {
            ExprKind::Index(it) => self.cx.repeat_of(&it.base).is_some(),
            _ => is_each(self.inner, "value") && self.cx.repeat_of(self.outer).is_some(),
        }
    }

    fn read_leaves(&mut self, name: &str) {
        self.leaves = self.leaves.iter().filter_map(|it| access::attribute(it, name).ok()).collect();
        self.last_step = write::attribute(name);
    }

    /// `name` is what the code calls one of the single values.
    fn finished(mut self, name: &str) -> Option<NestedLoop<'a>> {
        let noun = names::singular(names::collection_noun(self.inner).unwrap_or_default());
        // A provider with no table does not say which of its arguments are secret.
        self.is_secret |= words::is_unfit_for_key(name) || words::is_unfit_for_key(&noun);
        self.leaves.iter().all(|leaf| !leaf.kind().is_collection()).then_some(self)
    }

    /// The block's `for_each` and one more collection, with the names that are then taken.
    pub fn of_two(
        cx: &'a Context<'a>,
        module: &'a Module,
        item: Item,
        inner: &'a Expr,
    ) -> Option<(NestedLoop<'a>, Names)> {
        let block: &Block = module.block(item);
        let outer = block.body.value("for_each").filter(|it| !it.span.contains(inner.span))?;
        if outer.span.file != inner.span.file || block.body.attribute("count").is_some() {
            return None;
        }
        let mut names = Names::at(&cx.source, inner.span);
        let (levels, last_step, is_secret, is_read_through) = Default::default();
        let leaves = cx.values(outer);
        let mut nest =
            NestedLoop { cx, module, item, outer, inner, levels, last_step, leaves, is_secret, is_read_through };
        nest.descend(&mut names, &names::element_noun(outer).unwrap_or_else(|| "entry".into()));
        nest.leaves = cx.values(inner);
        nest.is_secret = nest.leaves.iter().any(|value| value.has_secret());
        let noun = names::element_noun(inner).unwrap_or_else(|| names::instance_noun(block));
        nest.descend(&mut names, &noun);
        Some((nest, names))
    }

    /// Makes a level of the leaves, and leaves of their elements.
    fn descend(&mut self, names: &mut Names, noun: &str) {
        let collections = std::mem::take(&mut self.leaves);
        for collection in collections.iter().filter(|it| !it.is_null()) {
            match access::entries(collection) {
                Some(entries) => self.leaves.extend(entries.map(|(_, value)| value)),
                None => self.leaves.push(shape::element(collection)),
            }
        }
        let mut kinds = collections.iter().map(Value::kind).filter(|kind| *kind != Kind::Any);
        let kind = kinds.next().filter(|first| kinds.all(|kind| kind == *first)).unwrap_or(Kind::Any);
        let value = names.fresh(&[noun, &format!("{noun}_item")]);
        let key = match kind {
            Kind::Set => value.clone(),
            Kind::Sequence => names.suffixed(&value, "index"),
            _ => names.suffixed(&value, "key"),
        };
        self.levels.push(Level { kind, collections, key, value });
    }

    /// Whether a scenario gives the block instances, so that verifying a fix tries its keys.
    pub fn has_instances(&self) -> bool {
        self.levels[0].collections.iter().filter_map(access::entries).any(|entries| entries.len() > 0)
    }

    pub fn inner_reads(&self, part: &str) -> bool {
        self.inner.any(|it| is_each(it, part))
    }

    /// The inner collection's code, with other code for `each.key` and `each.value`.
    pub fn inner_code(&self, key: &str, value: &str) -> String {
        let code = self
            .cx
            .with_each_as(self.inner, key, value)
            .unwrap_or_else(|| self.cx.source.slice(self.inner.span).into());
        let is_loose = Precedence::of(self.inner) == Precedence::Conditional;
        self.levels[1].or_empty(if is_loose { format!("({code})") } else { code })
    }

    /// The argument, and each other place in the block where the same code fails. Each comes with the step that it
    /// wants of an element.
    pub fn failing_places(&self) -> Vec<(Span, String)> {
        let (source, block) = (&self.cx.source, self.module.block(self.item).span());
        let findings = self.cx.analysis.check_files(&[source.id], self.cx.cancel).unwrap_or_default();
        let is_inner = |span: Span| source.slice(span) == source.slice(self.inner.span);
        let step = |site: Span| match self.is_read_through {
            true => {
                let read = source.expression_at(site)?.as_attr().filter(|it| is_inner(it.base.span))?;
                Some(write::attribute(&read.name.name))
            }
            false => is_inner(site).then(|| self.last_step.clone()),
        };
        let own = if self.is_read_through { self.cx.site } else { self.inner.span };
        let mut sites: Vec<Span> = findings.iter().flat_map(|it| [it.site, it.span]).chain([own]).collect();
        sites.retain(|site| block.contains(*site));
        sites.sort();
        sites.dedup();
        sites.into_iter().filter_map(|site| Some((site, step(site)?))).collect()
    }
}

impl Level {
    /// A loop fails on null, which is what an optional attribute holds where it is left out.
    pub fn or_empty(&self, code: String) -> String {
        match self.kind {
            _ if !self.collections.iter().any(Value::is_null) => code,
            Kind::Mapping => format!("coalesce({code}, {{}})"),
            _ => format!("coalesce({code}, [])"),
        }
    }

    /// The start of a loop, up to `in`.
    pub fn head(&self, needs_key: bool) -> String {
        match needs_key && self.key != self.value {
            true => format!("for {}, {} in", self.key, self.value),
            false => format!("for {} in", self.value),
        }
    }
}

/// Whether a string is a name, a path or an address, which holds one element. A sentence or a setting may list all.
pub(crate) fn is_name_like(expr: &Expr) -> bool {
    let ExprKind::Template(template) = &expr.kind else { return false };
    let fits = |part: &Part| match part {
        Part::Literal { text, .. } => is_name_text(text),
        Part::Interpolation { .. } => true,
        _ => false,
    };
    template.form == TemplateForm::Quoted && template.parts.iter().all(fits)
}

pub(crate) fn is_name_text(text: &str) -> bool {
    text.chars().all(|it| it.is_alphanumeric() || "-_./:@*".contains(it))
}

/// Whether a value is put into a name that is the argument, or an attribute of it. In a list, several would fit.
fn is_one_name(cx: &Context, value: &Expr) -> bool {
    let around = cx.source.around(value.span).expressions;
    let mut inner = around.into_iter().skip_while(|it| matches!(it.kind, ExprKind::Object(_)));
    inner.next().is_some_and(is_name_like)
}

/// Whether the values are objects whose attributes mean different things. A literal map is an object too.
fn are_records(values: &[Value], argument: &str) -> bool {
    values.iter().any(|value| match value.data() {
        Data::Unknown(unknown) => matches!(unknown.ty, Type::Object(_)) || is_instance(value),
        Data::Object(fields) => {
            let mut kinds = fields.values().map(Value::kind).filter(|kind| *kind != Kind::Any);
            let is_mixed = kinds.next().is_some_and(|first| kinds.any(|kind| kind != first));
            is_mixed || fields.get(argument).is_some() || fields.get("name").is_some()
        }
        _ => false,
    })
}

/// The attribute of each object that the argument is after: its namesake, or the only string.
fn wanted_attribute(objects: &[Value], argument: &str) -> Option<String> {
    let object = objects.iter().find(|it| it.kind() == Kind::Mapping && !it.is_null())?;
    let mut names = access::names(object);
    if !names.iter().any(|name| name == argument) {
        names.retain(|name| access::attribute(object, name).is_ok_and(|it| it.kind() == Kind::String));
        return if let [only] = &names[..] { Some(only.to_string()) } else { None };
    }
    Some(argument.into())
}
