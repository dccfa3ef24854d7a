//! Giving a resource or a module call one instance for each document of a list.

use crate::prelude::*;
use crate::rekey::output_of_each;

/// A list of documents that is to stand where an expression for one document does.
pub(crate) struct Documents<'a> {
    pub analysis: &'a tfeach_check::Analysis,
    pub cancel: &'a tfeach_eval::Cancel,
    pub meant: &'a Meant,
    /// The expression that is replaced.
    pub site: &'a Expr,
    /// The code of the list, which may read what the site can.
    pub list: String,
}

/// The edits, and the expression that then gives each instance its document. Nothing where the site is in no block
/// that can be repeated, or reads a name that only it can see.
pub(crate) fn one_instance_each(documents: &Documents) -> Option<(Vec<Edit>, Span)> {
    let Documents { analysis, site, meant, .. } = documents;
    let module = analysis.layout().module_with(site.span.file)?.clone();
    if meant.renderings.iter().any(|it| it.is_secret) {
        return None;
    }
    let item = module.item_at(site.span)?;
    let Item::Local(position) = item else { return documents.in_block(&module, item, site, None) };
    // A local that holds the one document of one block becomes that block's list.
    let [Use { user: reader, expr: read, step: None, .. }] = module.readers(item)[..] else { return None };
    let is_whole = module.locals[position].value().span == site.span && Repeat::of(module.block(reader)).is_none();
    let (mut edits, span) =
        documents.in_block(&module, reader, read, Some(&module.address(item))).filter(|_| is_whole)?;
    edits.push(Edit::replace(site.span, &documents.list));
    Some((edits, span))
}

impl Documents<'_> {
    fn workspace(&self) -> &Workspace {
        self.analysis.workspace()
    }

    /// `local` names the list if it has a name already.
    fn in_block(&self, module: &Module, item: Item, site: &Expr, local: Option<&str>) -> Option<(Vec<Edit>, Span)> {
        let source = self.workspace().source(site.span.file).ok()?;
        let block = module.block(item);
        let around = source.around(site.span);
        let is_nested = around.blocks.iter().any(|it| it.kind.name == "dynamic")
            || around
                .expressions
                .iter()
                .rev()
                .skip(1)
                .any(|it| matches!(it.kind, ExprKind::For(_) | ExprKind::Template(_)));
        let is_repeat = Repeat::of(block).is_some_and(|it| it.attribute().span().contains(site.span));
        if is_nested || is_repeat || !item.has_instances() {
            return None;
        }
        let label = names::identifier(&block.labels.last()?.name);
        let name = Names::of_locals(module).fresh(&[&format!("{label}_documents")]);
        let address = local.map_or_else(|| format!("local.{name}"), String::from);
        let (list, mut edits) = match Repeat::of(block) {
            Some(repeat) => self.for_each_pair(module, item, repeat, &source, &address)?,
            None => {
                let each = match self.meant.key(self.workspace()) {
                    Some(key) => {
                        format!("{{ for document in {address} : {} => document }}", write::key_of("document", &key))
                    }
                    None => format!("{{ for index, document in {address} : index => document }}"),
                };
                let mut edits = place::add_first_argument(&source, &block.body, "for_each", &each);
                edits.push(Edit::replace(site.span, "each.value"));
                let instance = Names::of_locals(module).fresh(&[if matches!(&*label, "key" | "this") {
                    "instance"
                } else {
                    &label
                }]);
                let in_reader = |used: &Use| Some(output_of_each(module, used, "key", &instance).unwrap_or_default());
                edits.extend(Rekey::new(self.analysis, module, item).readers(in_reader).ok()?);
                (self.list.clone(), edits)
            }
        };
        if local.is_none() {
            edits.extend(place::add_local(&source, site.span, &name, &list)?);
        }
        Some((edits, site.span))
    }

    /// For a block that is repeated already: a list with an element for each instance and document.
    fn for_each_pair(
        &self,
        module: &Module,
        item: Item,
        repeat: Repeat,
        source: &Source,
        address: &str,
    ) -> Option<(String, Vec<Edit>)> {
        let (attribute, list) = (repeat.attribute(), tfeach_syntax::parse_expression(source.id, &self.list).tree);
        let mut names = Names::at(source, attribute.value.span);
        names.avoid(&list);
        let values = self.analysis.probe(attribute.value.span, self.cancel).read_all(|it| Some(it.value.kind()));
        let collection = write::code(self.workspace(), &attribute.value, Precedence::Or);
        let (outer, value, clause) = if let Repeat::Count(_) = repeat {
            let index = names.fresh(&["index"]);
            (index.clone(), index.clone(), format!("{index} in range({})", source.slice(attribute.value.span)))
        } else if !values.is_empty() && values.iter().all(|kind| *kind == Kind::Set) {
            let value = names.element_of(&attribute.value);
            (value.clone(), value.clone(), format!("{value} in {collection}"))
        } else {
            let value = names.element_of(&attribute.value);
            let outer = names.suffixed(&value, "key");
            (outer.clone(), value.clone(), format!("{outer}, {value} in {collection}"))
        };
        let variable = |target: Target| match target {
            Target::Each(name) if name.name == "value" => Some(&value),
            Target::Each(_) | Target::Count(_) => Some(&outer),
            _ => None,
        };

        let mut renamed = Vec::new();
        list.walk_scoped(&Bound::NONE, &mut |expr, bound| {
            let is_free = expr.root().as_name().is_some_and(|root| bound.find(root).is_none());
            renamed
                .extend(Target::of(expr).and_then(variable).filter(|_| is_free).map(|it| Edit::replace(expr.span, it)));
            true
        });
        renamed.sort_by_key(|edit| edit.span);
        let mut fields = vec![outer.as_str()];
        let mut edits = vec![Edit::replace(self.site.span, "each.value.document")];
        let in_body = |used: &Use| {
            let Some(name) = variable(used.target).filter(|_| !self.site.span.contains(used.expr.span)) else {
                return Vec::new();
            };
            if !fields.contains(&name.as_str()) {
                fields.push(name);
            }
            vec![Edit::replace(used.expr.span, format!("each.value.{name}"))]
        };
        edits.extend(Rekey::new(self.analysis, module, item).edits(in_body, |_| Some(Vec::new())).ok()?);
        let mut key = Key { parts: vec![vec![outer.as_str().into()]] };
        let inner = match self.meant.key(self.workspace()) {
            Some(own) => {
                key.parts.extend(own.parts.into_iter().map(|path| [vec!["document".into()], path].concat()));
                "document"
            }
            None => {
                key.parts.push(vec!["position".into()]);
                "position, document"
            }
        };
        let element = write::object(fields.into_iter().chain(inner.split(", ")).map(|name| (name, name)), 100);
        let each = format!("{{\nfor item in {address} :\n{} => item\n}}", write::key_of("item", &key));
        edits.push(Edit::replace(attribute.span(), format!("for_each = {each}")));
        let list = edit::apply(&self.list, &renamed)?;
        Some((format!("flatten([\nfor {clause} : [\nfor {inner} in {list} : {element}\n]\n])"), edits))
    }
}
