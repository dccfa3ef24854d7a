//! `tfeach eval`: a console that needs no `init`.

use std::io::{self, BufRead, BufReader, IsTerminal, Read};

use anyhow::{Context, Result};
use clap::Args;
use tfeach_values::{Marks, Type, Value, show};

use super::inputs::InputArguments;
use super::{Format, output, working_directory};
use crate::Status;

#[derive(Args)]
pub struct Arguments {
    /// Without it, each line of standard input is an expression and gets one line of output
    #[arg(allow_hyphen_values = true)]
    expression: Option<String>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    inputs: InputArguments,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let (analysis, scenario) = arguments.inputs.plan(&working_directory()?)?;
    let may_wrap = arguments.expression.is_some() || io::stdin().is_terminal();
    let mut status = Status::Clean;
    let mut answer = |expressions: &[&str]| {
        let mut lines = String::new();
        for result in analysis.evaluate(&scenario, expressions) {
            let shown = result.and_then(|value| match arguments.format {
                Format::Json => json(&value),
                Format::Text if may_wrap => Ok(show::pretty(&value, None)),
                Format::Text => Ok(show::one_line(&value)),
            });
            lines += &shown.unwrap_or_else(|message| {
                status = Status::Problems;
                failure(&message, arguments.format)
            });
            lines.push('\n');
        }
        output::print(&lines)
    };
    if let Some(expression) = &arguments.expression {
        answer(&[expression])?;
    } else {
        let mut input = BufReader::new(io::stdin());
        while let Some(lines) = arrived(&mut input).context("cannot read standard input")?
            && answer(&lines.lines().collect::<Vec<_>>())?
        {}
    }
    Ok(status)
}

/// Waits for one line, and takes along those that came with it so that they share one evaluation of the module.
fn arrived(input: &mut BufReader<impl Read>) -> io::Result<Option<String>> {
    let mut lines = String::new();
    while input.read_line(&mut lines)? > 0 && input.buffer().contains(&b'\n') {}
    Ok(Some(lines).filter(|lines| !lines.is_empty()))
}

fn json(value: &Value) -> Result<String, String> {
    let marks = value.all_marks();
    let state = if value.has_unseen() || marks.contains(Marks::LOOSE) {
        r#""unknown":"unseen""#.into()
    } else if value.has_pending() {
        r#""unknown":"pending""#.into()
    } else if marks.intersects(Marks::SECRET) {
        r#""sensitive":true"#.into()
    } else {
        format!(r#""value":{}"#, show::json(value).ok_or("this value is infinite or too long for JSON")?)
    };
    let ty = if has_secret_keys(value) || marks.contains(Marks::LOOSE) { Type::Dynamic } else { value.ty() };
    Ok(format!(r#"{{{state},"type":{}}}"#, show::type_json(&ty)))
}

/// An object's type spells out its keys.
fn has_secret_keys(value: &Value) -> bool {
    fn has_object(value: &Value) -> bool {
        value.ty().as_object().is_some() || value.parts().any(has_object)
    }
    if value.marks().intersects(Marks::SECRET) { has_object(value) } else { value.parts().any(has_secret_keys) }
}

fn failure(message: &str, format: Format) -> String {
    match format {
        Format::Json => show::escape_controls(serde_json::json!({ "error": message }).to_string()),
        Format::Text => format!("error: {}", output::printable(&message.replace('\n', " "))),
    }
}
