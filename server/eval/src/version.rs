//! Version constraints, as written in `required_version` and `required_providers`.
//!
//! Each function takes every constraint that applies, and a version must meet them all. A constraint that does not
//! parse rules nothing out. A prerelease counts as the release that it leads up to.

/// Major, minor and patch.
pub type Version = [u64; 3];

const OLDEST: Version = [0; 3];
const NEWEST: Version = [u64::MAX; 3];

/// From one version up to, but without, another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Range {
    pub from: Version,
    pub until: Version,
}

impl Range {
    pub const ANY: Range = Range { from: OLDEST, until: NEWEST };

    /// The versions of a provider that could be in use. `None` if the constraints contradict each other.
    pub fn of_provider(constraints: &[&str]) -> Option<Range> {
        allowed(constraints, Subject::Provider, OLDEST, NEWEST)
    }

    pub fn only(version: Version) -> Range {
        Range { from: version, until: after(version) }
    }

    /// As a constraint, unless it allows any version.
    pub fn written(self) -> Option<String> {
        let [from, until] = [self.from, self.until].map(|version| version.map(|part| part.to_string()).join("."));
        match (self.from == OLDEST, self.until == NEWEST) {
            (true, true) => None,
            _ if self == Range::only(self.from) => Some(from),
            (false, true) => Some(format!(">= {from}")),
            _ => Some(format!(">= {from}, < {until}")),
        }
    }

    pub fn major(major: u64) -> Range {
        Range { from: [major, 0, 0], until: [major + 1, 0, 0] }
    }

    pub fn intersection(self, other: Range) -> Option<Range> {
        let (from, until) = (self.from.max(other.from), self.until.min(other.until));
        (from < until).then_some(Range { from, until })
    }
}

/// Whether a Terraform older than this one could be in use.
pub fn allows_below(constraints: &[&str], (major, minor): (u64, u64)) -> bool {
    allowed(constraints, Subject::Terraform, OLDEST, [major, minor, 0]).is_some()
}

/// Whether this Terraform, or a newer one, could be in use.
pub fn allows_at_least(constraints: &[&str], (major, minor): (u64, u64)) -> bool {
    allowed(constraints, Subject::Terraform, [major, minor, 0], NEWEST).is_some()
}

pub fn is_constraint(text: &str) -> bool {
    text.split(',').all(|term| parse_term(term, Subject::Terraform).is_some())
}

/// Whether a module's `version` allows this one. A prerelease has to be asked for by name.
pub fn allows_module(constraint: &str, version: &str) -> bool {
    let exact = constraint.trim_start_matches(['=', ' ', 'v']).trim_end();
    let names_prerelease = exact.starts_with(|it: char| it.is_ascii_digit()) && is_prerelease(exact);
    if names_prerelease || is_prerelease(version) {
        return exact == version.trim_start_matches('v');
    }
    match order(version) {
        // A module's `~> 1` has no upper bound either.
        Some(version) => allowed(&[constraint], Subject::Terraform, version, after(version)).is_some(),
        None => constraint.is_empty(),
    }
}

/// What to sort versions by, oldest first.
pub fn order(version: &str) -> Option<Version> {
    match parse_term(version, Subject::Provider)? {
        Term::Between(version, _) | Term::Except(version) => Some(version),
    }
}

fn is_prerelease(version: &str) -> bool {
    version.split('+').next().is_some_and(|release| release.contains('-'))
}

/// What is constrained. `~> 1` keeps a provider below 2, but puts no upper bound on Terraform.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Provider,
    Terraform,
}

enum Term {
    /// From the first version up to, but without, the second.
    Between(Version, Version),
    Except(Version),
}

fn allowed(constraints: &[&str], subject: Subject, mut from: Version, mut until: Version) -> Option<Range> {
    let parse = |text: &&str| text.split(',').map(|term| parse_term(term, subject)).collect::<Option<Vec<_>>>();
    let mut excluded = Vec::new();
    for term in constraints.iter().filter_map(parse).flatten() {
        match term {
            Term::Between(low, high) => (from, until) = (from.max(low), until.min(high)),
            Term::Except(version) => excluded.push(version),
        }
    }
    excluded.sort_unstable();
    let from = excluded.into_iter().fold(from, |first, version| if version == first { after(first) } else { first });
    (from < until).then_some(Range { from, until })
}

fn parse_term(text: &str, subject: Subject) -> Option<Term> {
    let text = text.trim();
    let rest = text.trim_start_matches(['<', '>', '=', '!', '~']);
    let operator = text.strip_suffix(rest)?;
    let rest = rest.trim_start();
    let rest = rest.strip_prefix('v').unwrap_or(rest);
    let rest = rest.split_once('+').map_or(rest, |(version, _build)| version);
    let (release, is_prerelease) = rest.split_once('-').map_or((rest, false), |(release, _)| (release, true));

    let mut version = OLDEST;
    let mut parts = 0;
    for part in release.split('.') {
        *version.get_mut(parts)? = part.parse::<u32>().ok()?.into();
        parts += 1;
    }
    let [major, minor, _] = version;
    let first_newer = if is_prerelease { version } else { after(version) };
    Some(match operator {
        "" | "=" => Term::Between(version, after(version)),
        "!=" if is_prerelease => Term::Between(OLDEST, NEWEST),
        "!=" => Term::Except(version),
        ">" => Term::Between(first_newer, NEWEST),
        ">=" => Term::Between(version, NEWEST),
        "<" => Term::Between(OLDEST, version),
        "<=" => Term::Between(OLDEST, first_newer),
        "~>" if parts == 3 => Term::Between(version, [major, minor + 1, 0]),
        "~>" if parts == 1 && subject == Subject::Terraform => Term::Between(version, NEWEST),
        "~>" => Term::Between(version, [major + 1, 0, 0]),
        _ => return None,
    })
}

fn after([major, minor, patch]: Version) -> Version {
    [major, minor, patch + 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn majors(constraints: &[&str]) -> Vec<u64> {
        let range = Range::of_provider(constraints);
        (4..=7).filter(|major| range.and_then(|it| it.intersection(Range::major(*major))).is_some()).collect()
    }

    #[test]
    fn each_operator_bounds_the_major_version() {
        let cases: &[(&str, &[u64])] = &[
            ("5.1.0", &[5]),
            ("= v5.1.0+build-7", &[5]),
            (">= 5.0, < 7", &[5, 6]),
            ("  >5.99.0,<=6 ", &[5, 6]),
            ("< 6.0.1", &[4, 5, 6]),
            ("~> 5", &[5]),
            ("~> 5.1", &[5]),
            ("~>5.1.2", &[5]),
            ("!= 5.0.0", &[4, 5, 6, 7]),
            (">= 5.9.9, <= 5.9.10, != 5.9.10, != 5.9.9", &[]),
            ("6.0.0-beta1", &[6]),
            ("<= 6.0.0-beta1", &[4, 5]),
            ("> 6.0.0-beta1, <= 6.0.0, != 6.0.0-rc1", &[6]),
            ("> 6.0.0, <= 6.0.0", &[]),
        ];
        for (constraint, expected) in cases {
            assert_eq!(majors(&[constraint]), *expected, "{constraint}");
        }
    }

    #[test]
    fn a_module_is_allowed_by_its_whole_version() {
        let cases = [
            ("", "1.2.3", true),
            ("1.2.3", "1.2.4", false),
            ("~> 1.2.0, != 1.2.1", "v1.2.2", true),
            ("~> 1.2", "2.0.0", false),
            (">= 1.0", "2.0.0-rc1", false),
            ("= 2.0.0-rc1", "2.0.0-rc1", true),
            ("2.0.0-rc1", "2.0.0", false),
            ("1.0.0", "", false),
        ];
        for (constraint, version, expected) in cases {
            assert_eq!(allows_module(constraint, version), expected, "{constraint} {version}");
        }
    }

    #[test]
    fn all_constraints_apply() {
        assert_eq!(majors(&[]), [4, 5, 6, 7]);
        assert_eq!(majors(&[">= 5", "< 7", "nonsense"]), [5, 6]);
    }

    #[test]
    fn unparseable_constraints_rule_nothing_out() {
        for constraint in ["", "latest", "^5.0", "=> 5", "5.x", "5.1.2.3", "< 5, é", "~>", "99999999999999999999"] {
            assert_eq!(majors(&[constraint]), [4, 5, 6, 7], "{constraint}");
        }
    }

    #[test]
    fn terraform_may_be_older_or_newer() {
        let cases = [
            (">= 1.0", true, true),
            (">= 1.3", false, true),
            ("> 1.2", true, true),
            ("~> 1.2", true, true),
            ("~> 1.2.0", true, false),
            ("~> 0.15", true, false),
            ("~> 0", true, true),
            ("< 1.3", true, false),
            ("1.3.0", false, true),
            ("nonsense", true, true),
        ];
        for (constraint, below, at_least) in cases {
            assert_eq!(allows_below(&[constraint], (1, 3)), below, "{constraint}");
            assert_eq!(allows_at_least(&[constraint], (1, 3)), at_least, "{constraint}");
        }
    }
}
