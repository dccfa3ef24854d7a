//! What the fixes for data files share.

use crate::prelude::*;

impl Context<'_> {
    /// The paths behind the site that are decoded in place of their files.
    pub(crate) fn undecoded_paths(&self) -> Vec<&Expr> {
        let texts =
            self.parts_behind().into_iter().filter_map(|part| DECODERS.iter().find_map(|(_, it)| part.argument_of(it)));
        texts.filter(|text| self.decoder_for(text).is_some()).collect()
    }

    /// The function for the file at this path.
    pub(crate) fn decoder_for(&self, path: &Expr) -> Option<&'static str> {
        let paths = self.values(path);
        let mut texts = paths.iter().filter_map(keys::text).filter(|it| !it.contains(char::is_whitespace));
        texts.find_map(|text| Some(DECODERS.iter().find(|(ending, _)| text.ends_with(ending))?.1))
    }
}

/// Makes one action of the candidate and of whatever else the text needs before it decodes.
pub(crate) fn decoding(candidate: Candidate) -> Candidate {
    let rules = [
        &rules::several_documents::RULE,
        &rules::indented_directive::RULE,
        &rules::strip_marker_joins_lines::RULE,
        &rules::unindented_value::RULE,
        &rules::unquoted_value::RULE,
        &rules::json_trailing_comma::RULE,
        &rules::byte_order_mark::RULE,
    ];
    rules.into_iter().fold(candidate, Candidate::then_fixing)
}

const DECODERS: [(&str, &str); 4] =
    [(".json", "jsondecode"), (".yaml", "yamldecode"), (".yml", "yamldecode"), (".csv", "csvdecode")];
