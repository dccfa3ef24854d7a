//! The runs of lines that can be folded away.

use crate::prelude::*;

/// Lines count from zero. The first stays in sight.
pub struct Fold {
    pub first_line: usize,
    pub last_line: usize,
    pub is_comment: bool,
}

pub fn folds(source: &Source) -> Vec<Fold> {
    let (mut enclosed, mut folds) = (Vec::new(), Vec::new());
    if source.is_native() {
        in_body(&source.body().tree, &mut enclosed);
        folds = comments(source);
    } else if let Some(template) = super::template_of(source) {
        in_expression(template, &mut enclosed);
    }
    for span in enclosed {
        let [first_line, closing_line] = [span.start, span.end].map(|it| source.lines().line(it as usize));
        // The closing line stays in sight too, since it may open the next fold.
        folds.push(Fold { first_line, last_line: closing_line.saturating_sub(1), is_comment: false });
    }
    folds.retain(|fold| fold.first_line < fold.last_line);
    // An editor has one fold for each line, which should be the widest.
    folds.sort_by_key(|fold| (fold.first_line, std::cmp::Reverse(fold.last_line)));
    folds.dedup_by_key(|fold| fold.first_line);
    folds
}

fn in_body(body: &Body, enclosed: &mut Vec<Span>) {
    body.attributes.iter().for_each(|attribute| in_expression(&attribute.value, enclosed));
    for block in &body.blocks {
        enclosed.push(block.span());
        in_body(&block.body, enclosed);
    }
}

fn in_expression(top: &Expr, enclosed: &mut Vec<Span>) {
    use ExprKind::{Call, For, Object, Paren, Template, Tuple};
    top.walk(&mut |expr| match &expr.kind {
        Call(_) | For(_) | Object(_) | Paren(_) | Tuple(_) => enclosed.push(expr.span),
        Template(template) => {
            if template.form != TemplateForm::File {
                enclosed.push(expr.span);
            }
            for part in template.all_parts() {
                let markers = match part {
                    Part::For(it) => [Some(it.open), it.close, None],
                    Part::If(it) => [Some(it.open), it.else_marker, it.close],
                    Part::Literal { .. } | Part::Interpolation { .. } => continue,
                };
                let spans: Vec<Span> = markers.into_iter().flatten().map(|marker| marker.span).collect();
                enclosed.extend(spans.windows(2).map(|pair| pair[0].to(pair[1])));
            }
        }
        _ => {}
    });
}

/// Comments on lines of their own that follow each other are one fold.
fn comments(source: &Source) -> Vec<Fold> {
    let mut folds: Vec<Fold> = Vec::new();
    for comment in source.comments() {
        let [first_line, last_line] = [comment.start, comment.end].map(|it| source.lines().line(it as usize));
        let before = &source.text[source.lines().line_range(first_line).start..comment.start as usize];
        if !before.trim_start_matches([' ', '\t', '\u{feff}']).is_empty() {
            continue;
        }
        match folds.last_mut() {
            Some(above) if above.last_line + 1 == first_line => above.last_line = last_line,
            _ => folds.push(Fold { first_line, last_line, is_comment: true }),
        }
    }
    folds
}
