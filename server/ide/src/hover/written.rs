//! Hover in a values file or a variable's default.

use tfeach_values::convert::assign;

use super::page::Hover;
use super::subject::Entry;
use super::values;
use crate::prelude::*;

pub(super) fn describe(
    analysis: &Analysis,
    source: &Source,
    entry: Entry,
    expr: &Expr,
    page: &mut Hover,
    cancel: &Cancel,
) {
    let Ok(mut value) = constant(expr) else { return };
    let layout = analysis.layout();
    let (name, whole, owners): (_, _, Vec<Arc<Module>>) = match entry {
        Entry::Default(block) => {
            (block.label(0), block.body.value("default"), layout.modules_with(source.id).cloned().collect())
        }
        Entry::Values(attribute) => {
            let users = layout.scenarios.iter().filter(|it| it.files().any(|file| file == source.id));
            let roots = users.map(|it| analysis.workspace().module(it.root)).collect();
            (Some(attribute.name.name.as_str()), Some(&attribute.value), roots)
        }
    };
    let Some((name, whole)) = name.zip(whole) else { return };
    let declared = owners.first().and_then(|owner| owner.variables.get(name)).map(|it| it.declared());
    if let Some(declared) = declared.filter(|_| whole.span == expr.span) {
        value = assign(&value, &declared.ty).unwrap_or(value);
    }
    // A file that no root takes may be meant for any module.
    let suspects = if owners.is_empty() { &layout.modules } else { &owners };
    let mut variables = suspects.iter().flat_map(|module| module.variables.values());
    let is_secret = variables.any(|variable| {
        let entries = || tfeach_check::secrets::given_in(source, &|entry| entry == variable.name);
        let holds_it = || variable.name == name || entries().iter().any(|entry| entry.contains(expr.span));
        // A damaged block may have lost its `sensitive`.
        (variable.declared().marks.intersects(Marks::SECRET) || variable.block.body.damaged) && holds_it()
    });
    let secrets = Secrets::at_hand(analysis, &[], Default::default(), cancel);
    let is_secret = is_secret || secrets.covers(expr.span);
    values::show_one(&if is_secret { value.marked(Marks::MASKED) } else { secrets.mask(&value) }, page);
}
