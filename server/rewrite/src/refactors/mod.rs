//! The refactorings, one to a file. Each changes how code is written and nothing that Terraform plans.
//!
//! A refactoring says cheaply where it is on offer, and proposes [`Rewrite`]s when asked. The engine evaluates each
//! in every scenario, and takes the first that keeps all instances, arguments and outputs.

mod comments;
pub(crate) mod count_to_for_each;
mod extract_local;
mod fold;
mod infer_type;
mod keys;
pub(crate) mod rekey;
mod rename;
mod repeat;
mod site;
mod template_to_hcl;
mod to_dynamic;

use tfeach_eval::paths;

pub use self::rename::{Renamed, name_at, rename};

pub(crate) use self::site::Site;

use crate::engine::guard::changed_outputs;
use crate::engine::{doubt, losses};
use crate::prelude::*;
use crate::rekey::UnwrittenMove;

static REFACTORINGS: &[&Refactoring] = &[
    &count_to_for_each::REFACTORING,
    &rekey::REFACTORING,
    &repeat::WITH_COUNT,
    &repeat::WITH_FOR_EACH,
    &fold::REFACTORING,
    &extract_local::REFACTORING,
    &to_dynamic::REFACTORING,
    &infer_type::REFACTORING,
    &template_to_hcl::REFACTORING,
];

/// Why something is refused: a clause that starts in lower case and shows no secret.
pub type Reason = String;

pub struct Refactoring {
    pub name: &'static str,
    pub summary: &'static str,
    /// Whether it moves code into a declaration of its own.
    pub extracts: bool,
    /// Whether the user may say which attribute gives the instance keys.
    pub takes_key: bool,
    /// It verifies nothing, since it is asked whenever the cursor moves.
    offer: fn(&Site) -> Vec<Offer>,
    /// Alternatives, the best first.
    propose: fn(&Site, Option<&str>) -> Result<Vec<Rewrite>, Reason>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    pub title: String,
    /// What to pass to [`Analysis::refactor`].
    pub key: Option<String>,
}

/// A change that is yet to be verified.
pub(crate) struct Rewrite {
    title: String,
    edits: Vec<Edit>,
    unwritten: Vec<UnwrittenMove>,
    compared: Compared,
}

pub fn all() -> &'static [&'static Refactoring] {
    REFACTORINGS
}

pub fn named(name: &str) -> Option<&'static Refactoring> {
    REFACTORINGS.iter().copied().find(|refactoring| refactoring.name == name)
}

/// The refactorings that suit the block at a place. Any of them may yet be refused.
pub fn refactorings(analysis: &Analysis, place: Span, cancel: &Cancel) -> Vec<(&'static Refactoring, Offer)> {
    let Ok(site) = Site::at(analysis, place, cancel) else { return Vec::new() };
    REFACTORINGS.iter().flat_map(|it| (it.offer)(&site).into_iter().map(move |offer| (*it, offer))).collect()
}

/// The verified edits of a refactoring for the block at a place.
pub fn refactor(
    analysis: &Analysis,
    refactoring: &Refactoring,
    place: Span,
    key: Option<&str>,
    cancel: &Cancel,
) -> Result<Fix, Reason> {
    let (analysis, mut first_refusal) = (analysis.protected(), None);
    for rewrite in refactoring.rewrites(&Site::at(analysis, place, cancel)?, key)? {
        match rewrite.verify(analysis, cancel) {
            Ok((fix, _)) => return Ok(fix),
            Err(reason) => drop(first_refusal.get_or_insert(reason)),
        }
    }
    Err(first_refusal.unwrap_or_else(|| Refusal::Malformed.to_string()))
}

/// Whether the code at a place may be deployed with inputs that are out of sight. It evaluates nothing.
pub fn has_unseen_inputs(analysis: &Analysis, place: Span, cancel: &Cancel) -> bool {
    let probe = analysis.probe(place, cancel).in_deployments();
    let lacks_input = |scenario: &Arc<Scenario>| {
        let root = analysis.workspace().module(scenario.root);
        root.variables.keys().any(|name| !scenario.is_set(analysis.workspace(), name))
    };
    probe.scenarios.iter().any(lacks_input) || !probe.doubts().is_empty()
}

impl Refactoring {
    /// Whether the assumption can make a difference to it.
    pub fn may_assume(&self, assume: Assume) -> bool {
        let changes_keys = [count_to_for_each::REFACTORING.name, rekey::REFACTORING.name].contains(&self.name);
        match assume {
            Assume::Nothing => true,
            Assume::Defaults => changes_keys || self.name == infer_type::REFACTORING.name,
            Assume::NoState => changes_keys,
        }
    }

    fn rewrites(&self, site: &Site, key: Option<&str>) -> Result<Vec<Rewrite>, Reason> {
        site.require_whole()?;
        (self.propose)(site, key)
    }
}

impl Offer {
    /// The one offer of a refactoring that has no choices, if it suits.
    fn single(title: &str, suits: bool) -> Vec<Offer> {
        suits.then(|| Offer { title: title.into(), key: None }).into_iter().collect()
    }
}

impl Rewrite {
    fn new(title: impl Into<String>, edits: Vec<Edit>) -> Rewrite {
        Rewrite { title: title.into(), edits, unwritten: Vec::new(), compared: Compared::Everything }
    }

    fn moving(self, moves: &KeyMoves) -> Rewrite {
        Rewrite { unwritten: moves.unwritten.clone(), ..self }
    }

    /// Also returns the root outputs that change, where `compared` lets them.
    fn verify(self, analysis: &Analysis, cancel: &Cancel) -> Result<(Fix, Vec<Str>), Reason> {
        let mut candidate = Candidate::new(self.title, comments::kept(analysis.workspace(), self.edits));
        // A name is written in JSON as it is anywhere else.
        if self.compared.is_of_rename() {
            candidate = candidate.writing_json();
        }
        let fix = candidate.verify(analysis, None, cancel).map_err(|it| it.to_string())?;
        let draft = drafted(analysis, fix.edits.clone(), cancel)?;
        let outputs = changed_outputs(&draft, &self.unwritten, self.compared)?;
        if self.compared.is_of_reshaping() {
            // Repeating over a collection is the usual way to read it, so a key heeds weaker signs.
            let sign = if self.compared == Compared::Objects { Sign::OfName } else { Sign::OfPath };
            losses::affected_modules(&draft)
                .iter()
                .try_for_each(|it| doubt::require_no_absent_file(analysis, it, sign))?;
        }
        Ok((Fix { unwritten: self.unwritten, ..fix }, outputs))
    }
}

fn drafted<'a>(analysis: &'a Analysis, edits: Vec<Edit>, cancel: &'a Cancel) -> Result<Draft<'a>, Reason> {
    let mut draft = Draft::new(analysis, cancel);
    draft.apply(edits).ok_or_else(|| Refusal::Malformed.to_string())?;
    Ok(draft)
}

/// Such as `modules/web/main.tf:12`.
pub(crate) fn place_of(analysis: &Analysis, span: Span) -> String {
    let line = analysis.workspace().source(span.file).map_or(0, |it| it.lines().line(span.start as usize));
    format!("{}:{}", paths::relative(&paths::path_of(span.file), analysis.workspace().root()), line + 1)
}
