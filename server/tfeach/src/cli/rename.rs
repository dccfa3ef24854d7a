//! `tfeach rename`.

use anyhow::{Context, Result};
use clap::Args;
use tfeach_eval::Cancel;
use tfeach_syntax::Span;

use super::output;
use super::refactor::Options;
use crate::Status;

#[derive(Args)]
pub struct Arguments {
    /// Where the name is written. With no column, it is the first on the line
    #[arg(value_name = "FILE:LINE[:COLUMN]")]
    place: String,
    /// The new name, with no type or prefix
    new: String,
    #[command(flatten)]
    options: Options,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let (rest, last) =
        with_number(&arguments.place).context("the place needs the form FILE:LINE[:COLUMN], as in `main.tf:12`")?;
    let (file, line, column) = with_number(rest).map_or((rest, last, None), |(file, line)| (file, line, Some(last)));
    let (analysis, whole) = arguments.options.open(file, line)?;
    let (text, cancel) = (analysis.workspace().text(whole), Cancel::default());
    let at = |offset: usize| Span { start: whole.start + offset as u32, ..whole }.at_start();
    let place = match column {
        Some(column) => {
            let offset = column.checked_sub(1).and_then(|before| text.char_indices().nth(before));
            at(offset.with_context(|| format!("line {line} of `{file}` has no column {column}"))?.0)
        }
        None => {
            let starts_word = |offset: &usize| !text[..*offset].ends_with(char::is_alphanumeric);
            let words = text.match_indices(char::is_alphanumeric).map(|(offset, _)| offset).filter(starts_word);
            let has_name = |place: &Span| tfeach_rewrite::name_at(analysis.protected(), *place, &cancel).is_some();
            words.map(at).find(has_name).unwrap_or(whole.at_start())
        }
    };
    let outcome = tfeach_rewrite::rename(analysis, place, &arguments.new, &cancel);
    let notes = outcome.as_ref().map(|it| it.notes.clone()).unwrap_or_default();
    let status = arguments.options.carry_out(analysis, outcome.map(|it| it.fix))?;
    notes.iter().for_each(|note| output::tell("note", note));
    Ok(status)
}

fn with_number(text: &str) -> Option<(&str, usize)> {
    let (rest, digits) = text.rsplit_once(':')?;
    Some((rest, digits.parse().ok()?))
}
