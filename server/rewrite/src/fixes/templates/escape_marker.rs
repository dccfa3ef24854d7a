use tfeach_check::rules::unescaped_shell_variable;

use crate::prelude::*;

fix! {
    /// Doubles the `$` or `%` of a marker that is meant for another program, or makes an escaped one print its value.
    ///
    /// ```diff
    ///  output "script" {
    /// -  value = "printf '%s' ${units[@]}"
    /// +  value = "printf '%s' $${units[@]}"
    ///  }
    /// ```
    [unescaped_shell_variable, unescaped_percent_brace, template_name_not_passed] => One(escape_marker),
    [escaped_interpolation] => Several(unescape_marker),
}

fn escape_marker(cx: &Context) -> Option<Candidate> {
    let (shown, source) = (cx.finding.span, cx.workspace().source(cx.finding.span.file).ok()?);
    let around = Span { start: shown.start.saturating_sub(2), end: shown.end + 1, ..shown };
    let is_marker = |span: &Span| matches!(source.slice(*span).as_bytes(), [b'$' | b'%', b'{', .., b'}']);
    // In any other text, a name that is not passed is far likelier to be the template's own.
    let marker =
        Some(shown).filter(is_marker).or(Some(around).filter(|it| is_marker(it) && source.text.starts_with("#!")))?;
    let (sign, content) = source.slice(marker).split_at(1);
    // To escape a slip in Terraform's own code would plan, and leave that code in the text.
    let inside = content.trim_start_matches(['{', '~', '-', ' ']);
    let is_own = match sign {
        "$" => inside.contains(".${") || ["var.", "local.", "each.", "count."].iter().any(|it| inside.starts_with(it)),
        _ => KEYWORDS.contains(&first_word(inside).0),
    };
    if is_own {
        return None;
    }
    // No slip in an expression or a directive looks like these.
    let is_foreign = match sign {
        "$" => ["[@]", "[*]}", ":-", ":=", ":+", ":?", "{#", "{!", "##", "%%"].iter().any(|it| content.contains(it)),
        _ => !content.contains(char::is_whitespace),
    };
    let candidate = Candidate::new(message!("Escape as `{sign}{sign}{{`"), [Edit::before(marker, sign)]);
    Some(candidate.safe_if(is_foreign).then_fixing(&unescaped_shell_variable::RULE))
}

fn unescape_marker(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let dollar = Span { end: cx.site.start + 1, ..cx.site };
    candidates.push(Candidate::new("Print a dollar sign and then the value", [Edit::replace(dollar, "${\"$\"}")]));
    candidates.push(Candidate::new("Print the value", [Edit::delete(dollar)]));
    Some(())
}
