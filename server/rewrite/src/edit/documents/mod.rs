//! The YAML documents in a text, and giving a block one instance for each.

mod instances;

use tfeach_values::Text;

use crate::prelude::*;

pub(crate) use instances::{Documents, one_instance_each};

pub(crate) const SPLIT_TITLE: &str = "One instance per YAML document";

/// One value of an expression that gives text.
pub(crate) struct Rendering {
    pub text: Arc<Text>,
    /// Otherwise it is a sample, with a placeholder for each unknown.
    pub is_known: bool,
    pub is_secret: bool,
}

/// What an expression renders once the directives of its templates are aligned.
pub(crate) struct Meant {
    pub renderings: Vec<Rendering>,
    /// The edits that align them, if that makes a difference to the data.
    pub alignment: Vec<Edit>,
}

impl Rendering {
    pub fn of(value: &Value) -> Option<Rendering> {
        let text = match (value.as_text(), value.as_str(), value.as_unknown().map(|it| &it.shape)) {
            (Some(text), ..) | (.., Some(Shape::Sample(text))) => text.clone(),
            (_, Some(string), _) => Arc::new(Text::new(string.clone(), Vec::new())),
            _ => return None,
        };
        Some(Rendering { text, is_known: value.is_known(), is_secret: value.is_secret() })
    }

    pub fn all(analysis: &Analysis, span: Span, cancel: &Cancel) -> Vec<Rendering> {
        let probe = analysis.probe(span, cancel);
        probe.read_all(|reached| Rendering::of(reached.value).filter(|_| !reached.frame.is_skipped()))
    }

    pub fn as_value(&self) -> Value {
        tfeach_values::Data::Text(self.text.clone()).into()
    }

    /// The text between the `---` marks, where it holds more than comments.
    pub fn parts(&self) -> Vec<Text> {
        let string = &self.text.string;
        let mut offset = string.len() - string.trim_start_matches('\u{feff}').len();
        let (mut start, mut ranges) = (offset, Vec::new());
        for line in string[offset..].split_inclusive('\n') {
            if line.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace)) {
                ranges.push(start..offset);
                start = offset + "---".len();
            }
            offset += line.len();
        }
        ranges.push(start..offset);
        let has_data = |line: &str| line.trim_start().chars().next().is_some_and(|first| first != '#');
        ranges.into_iter().filter(|it| string[it.clone()].lines().any(has_data)).map(|it| self.text.slice(it)).collect()
    }

    /// Nothing if any of them is not YAML.
    pub fn documents(&self) -> Option<Vec<Value>> {
        self.parts().into_iter().map(|part| Some(decode::yaml(&Value::text(part)).ok()?.value)).collect()
    }
}

impl Meant {
    pub fn of(analysis: &Analysis, text: &Expr, cancel: &Cancel) -> Meant {
        let written = Rendering::all(analysis, text.span, cancel);
        let (alignment, mut draft) = (alignment(analysis, &written), Draft::new(analysis, cancel));
        if !alignment.is_empty() && draft.apply(alignment.clone()).is_some() {
            let aligned = Rendering::all(draft.after(), draft.forward(text.span), cancel);
            if data(&aligned).is_some_and(|it| Some(it) != data(&written)) {
                return Meant { renderings: aligned, alignment };
            }
        }
        Meant { renderings: written, alignment: Vec::new() }
    }

    pub fn has_several(&self) -> bool {
        self.renderings.iter().any(|it| it.parts().len() > 1)
    }
}

/// Text that two known values share only if their types and contents are equal, leaving aside the types of nulls.
/// It is for comparing, never showing.
pub(crate) fn fingerprint(value: &Value) -> Option<String> {
    let kinds = |value: &Value| format!("{:?}", std::mem::discriminant(value.data()));
    let mut text = show::json(&value.unmarked(Marks::all()))?;
    let mut waiting = vec![value];
    while let Some(value) = waiting.pop() {
        text += &if value.as_str().is_some() { String::new() } else { kinds(value) };
        waiting.extend(value.parts());
    }
    Some(text)
}

fn data(renderings: &[Rendering]) -> Option<Vec<Vec<Option<String>>>> {
    renderings.iter().map(|it| Some(it.documents()?.iter().map(fingerprint).collect())).collect()
}

fn alignment(analysis: &Analysis, renderings: &[Rendering]) -> Vec<Edit> {
    let mut places: Vec<Span> = renderings.iter().filter_map(|it| Some(it.text.pieces.first()?.source)).collect();
    places.sort();
    places.dedup();
    let mut edits = Vec::new();
    for place in places.into_iter().filter(|place| place.file != FileId::NONE) {
        let Ok(source) = analysis.workspace().source(place.file) else { continue };
        // What `file()` reads is no template, whatever it holds.
        if source.kind() == Some(FileKind::Config) || place != source.span() {
            let found = template::around(&source, place);
            edits.extend(found.into_iter().flat_map(|(_, it)| template::align_directives(&source, it)));
        }
    }
    edits
}

impl Meant {
    /// The key that tells apart the documents of every rendering.
    fn key(&self, workspace: &Workspace) -> Option<Key> {
        let has_data = self.renderings.iter().any(|it| it.is_known && it.parts().len() > 1);
        let mut groups = Vec::new();
        for rendering in self.renderings.iter().filter(|it| it.is_known || !has_data) {
            let mut rounds = FxHashMap::default();
            groups.push(rendering.documents()?.iter().map(|it| rendering.varied(it, &mut rounds)).collect());
        }
        Chooser { workspace, module: None, depth: 3, most: 1 }.for_groups(&groups, None).pop()
    }
}

impl Rendering {
    /// A sample gives each round of a loop the same placeholder, where real rounds would differ. This numbers them.
    fn varied(&self, value: &Value, rounds: &mut FxHashMap<Span, usize>) -> Value {
        if self.is_known {
            return value.clone();
        }
        let Some(fields) = value.as_fields() else {
            let is_hole = self.text.pieces.iter().any(|piece| !piece.literal && value.origin().contains(piece.source));
            let round = *rounds.entry(value.origin()).and_modify(|round| *round += 1).or_default();
            return if is_hole && round > 0 { Value::string(format!("round-{round}")) } else { value.clone() };
        };
        Value::object(fields.iter().map(|(name, it)| (name.clone(), self.varied(it, rounds))).collect())
    }
}
