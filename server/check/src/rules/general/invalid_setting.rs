use crate::findings::suppression;
use crate::prelude::*;

rule! {
    /// `tfeach.toml` has a mistake, or it or an ignore comment names a rule that does not exist.
    ///
    /// A `tfeach.toml` that is not valid TOML, or has an unknown key or value, is not used at all.
    ///
    /// ```diff misleads
    ///  --- tfeach.toml
    ///  [rules]
    /// -repeated-keys = "off"
    /// +repeated-key = "off"
    /// ```
    "invalid-setting",
    Settings(in_settings),
    File(in_comments),
}

fn in_settings(settings: &Settings, findings: &mut Vec<Finding>) {
    findings.extend(settings.mistakes.iter().map(|(span, message)| Finding::warning(&RULE, *span, message)));
    findings.extend(settings.rules.iter().filter_map(|setting| of_name(&setting.rule, setting.span)));
}

fn in_comments(source: &Source, _: Role, findings: &mut Vec<Finding>) {
    let names = suppression::ignore_comments(source).into_iter().flat_map(|comment| comment.rules);
    findings.extend(names.filter_map(|span| of_name(source.slice(span), span)));
}

fn of_name(name: &str, span: Span) -> Option<Finding> {
    crate::rules::named(name).is_none().then(|| {
        let meant = nearest(name, crate::rules::all().iter().map(|rule| rule.name));
        let advice =
            meant.map_or("`tfeach explain` lists them all".into(), |meant| message!("did you mean `{meant}`?"));
        Finding::warning(&RULE, span, message!("there is no rule `{}`; {advice}", name.escape_debug()))
    })
}
