use crate::prelude::*;
use crate::rules::misspelt_file_name::{respelt, slip};
use crate::rules::support::missing_file::{shown, starts_at_known_place};

rule! {
    /// `fileset` passes over files that a slightly different pattern or folder would find.
    ///
    /// No match is no error, so the block just has fewer instances, or none. The usual causes are `.yml` for `.yaml`, `*`
    /// where the files are in subfolders, a slip in the folder's name, and a folder without `path.module`. Files in subfolders
/// may have been set aside, so missing them is a hint.
    ///
    /// ```diff misleads
    ///  resource "terraform_data" "rule" {
    /// -  for_each = fileset("${path.module}/rules", "*.yaml")
    /// +  for_each = fileset("${path.module}/rules", "*.{yaml,yml}")
    ///  }
    ///  --- rules/disk.yml
    ///  threshold: 90
    /// ```
    "fileset-narrowly-misses",
    Event(check, [Call("fileset")]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Called { expr, call, args: args @ [folder, pattern], result } = event else { return };
    if call.name.name == "fileset"
        && !args.iter().any(Value::is_secret)
        && let (Some(folder), Some(pattern), Some(found)) = (folder.as_str(), pattern.as_str(), result.as_items())
        && let [folder_code, pattern_code] = call.args.as_slice()
        && starts_at_known_place(folder, frame)
    {
        let name = Path::new(folder.as_str()).file_name().and_then(|name| name.to_str());
        let origin = args[0].origin();
        let is_fixed = frame.module().files().any(|file| file == origin.file)
            && name.is_some_and(|name| frame.workspace().text(origin).split(['/', '"']).any(|part| part == name));
        let search = Search { call: expr, folder, pattern, is_empty: found.is_empty(), is_fixed, frame };
        findings
            .extend(search.with_other_pattern(pattern_code.span).or_else(|| search.in_other_folder(folder_code.span)));
    }
}

struct Search<'a> {
    call: &'a Expr,
    folder: &'a str,
    pattern: &'a str,
    is_empty: bool,
    /// The module names the folder itself. One that a caller chooses may well be empty, or hold other things.
    is_fixed: bool,
    frame: &'a Frame<'a>,
}

impl Search<'_> {
    fn with_other_pattern(&self, span: Span) -> Option<Finding> {
        let (stem, extension) = self.pattern.rsplit_once('.').filter(|_| self.pattern.contains('*'))?;
        let twin = match extension {
            // As in `"*.${extension}"`, which a loop may try with each spelling.
            _ if self.frame.workspace().text(span).contains(".${") => None,
            "yaml" => Some("yml"),
            "yml" => Some("yaml"),
            "tpl" | "tmpl" if self.is_empty => Some("tftpl"),
            "tftpl" if self.is_empty => Some("tpl"),
            _ => None,
        };
        // A module that searches for both spellings expects either search to be empty.
        let is_searched = |twin: &&str| self.is_written(&format!("*.{twin}"));
        let mut others: Vec<String> =
            twin.filter(|it| !is_searched(it)).map(|it| format!("{stem}.{it}")).into_iter().collect();
        if self.is_empty {
            // A space in braces is part of the name, `**` crosses folders only by itself, and `.*` is no regular expression.
            let respelt =
                [(", ", ","), ("**.", "**/*."), (".*.", "*.")].map(|(slip, meant)| self.pattern.replace(slip, meant));
            others.extend(respelt.into_iter().filter(|other| other != self.pattern));
            others.push(format!("{stem}.{}", extension.to_uppercase()));
            // Below the module's own directory lie other modules, examples and downloads.
            let is_own =
                self.frame.locate(self.folder).is_ok_and(|it| self.frame.module().path.starts_with(path_of(it)));
            others.extend(
                (self.is_fixed
                    && !is_own
                    && !self.pattern.contains('/')
                    && !self.is_written(&format!("*/{}", self.pattern)))
                .then(|| format!("**/{}", self.pattern)),
            );
        }
        let (other, file) = others.iter().find_map(|other| Some((other, self.first_match(self.folder, other)?)))?;
        let (written, meant) = match twin.filter(|twin| other.ends_with(twin)) {
            Some("yaml" | "yml") => (format!(".{extension}"), ".{yaml,yml}".into()),
            _ => (self.pattern.into(), other.clone()),
        };
        let is_deeper = *other == format!("**/{}", self.pattern);
        let (pattern, other) = (Message::quoted(self.pattern), Message::quoted(other));
        let message = match self.is_empty {
            true => message!("{pattern} matches no file, but {other} would match {file}"),
            false => message!("{pattern} passes over {file}, which {other} would match"),
        };
        Some(
            Finding::warning(&RULE, span, message)
                .help("Change the pattern, or rename the files.")
                .hint_unless(!is_deeper)
                .caused_by(Cause::MisspeltPath { written, meant }),
        )
    }

    fn in_other_folder(&self, span: Span) -> Option<Finding> {
        let located = path_of(self.frame.locate(self.folder).ok().filter(|_| self.is_empty && self.is_fixed)?);
        let in_module = Path::new(self.folder).is_relative().then(|| self.frame.module().path.join(self.folder));
        let finds = |folder: &Path| self.first_match(folder.to_str()?, self.pattern);
        let (file, help, cause) = match in_module.and_then(|folder| finds(&folder)) {
            Some(file) => (
                file,
                "A relative path starts at the root module. Start it with `${path.module}/`.".into(),
                Cause::Code,
            ),
            None => {
                let meant = respelt(&located, self.frame)?;
                let help = message!("The folder is called {}.", shown(meant.to_str()?, self.frame));
                (finds(&meant)?, help, slip(self.folder, &meant))
            }
        };
        let message = message!("{} matches no file in this folder, so it misses {file}", Message::quoted(self.pattern));
        Some(Finding::warning(&RULE, span, message).help(help).caused_by(cause))
    }

    /// Whether a string in the module ends like this.
    fn is_written(&self, ending: &str) -> bool {
        let last_text = |expr: &Expr| match expr.as_template().and_then(|it| it.parts.last()) {
            Some(Part::Literal { text, .. }) => Some(text.clone()),
            _ => expr.as_string().cloned(),
        };
        self.frame.module().has_expression(ending, |expr| last_text(expr).is_some_and(|text| text.ends_with(ending)))
    }

    fn first_match(&self, folder: &str, pattern: &str) -> Option<Message> {
        let args = [Value::string(folder), Value::string(pattern)];
        let found = functions::lookup("fileset")?.call(&args, self.call.span, self.frame).ok()?;
        // Hidden files, such as a linter's settings, are not data. One that the module names has another use.
        let is_data = |name: &&Str| !name.starts_with('.') && !self.is_written(name);
        let name = found.as_items()?.iter().filter_map(Value::as_str).find(is_data)?;
        Some(shown(&format!("{folder}/{name}"), self.frame))
    }
}
