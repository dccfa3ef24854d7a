//! Which name a user most likely meant.

/// The candidate that `written` is a slip for, if any is close enough to be sure of.
pub fn nearest<T: AsRef<str>>(written: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let fold = |name: &str| name.to_lowercase().replace('-', "_");
    let allowed = match written.chars().count() {
        0..=2 => 0,
        3..=7 => 1,
        _ => 2,
    };
    let own = letters(written);
    let distances = candidates.into_iter().filter_map(|candidate| {
        let name = candidate.as_ref();
        let comparable = name != written && name.len().abs_diff(written.len()) <= 4 * allowed && name.len() < 200;
        // `subnet_a1` and `subnet_a2` are two things, not one thing misspelt.
        let is_in_reach =
            || digits(name).eq(digits(written)) && (letters(name) ^ own).count_ones() as usize <= 2 * allowed;
        let name = (comparable && is_in_reach()).then(|| fold(name))?;
        let folded = fold(written);
        let distance = strsim::osa_distance(&folded, &name);
        (distance <= allowed && !has_other_word(&folded, &name)).then_some((distance, candidate))
    });
    distances.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

fn digits(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_digit)
}

/// A bit for each letter that the name has an odd number of. One slip changes two at most, which rules out most
/// candidates far sooner than their distance does.
fn letters(name: &str) -> u32 {
    name.bytes()
        .filter(u8::is_ascii_alphabetic)
        .fold(0, |bits, letter| bits ^ 1 << (letter.to_ascii_lowercase() - b'a'))
}

/// `min_size` and `max_size`, or `alb_arn` and `nlb_arn`, are close only because the rest of each is the same.
fn has_other_word(a: &str, b: &str) -> bool {
    let is_other = |(a, b): (&str, &str)| {
        let (length, distance) = (a.len().max(b.len()), strsim::osa_distance(a, b));
        let starts_otherwise = a != b && a.get(1..) == b.get(1..);
        length <= 4 && starts_otherwise || length <= 3 && distance > 1 || distance > 1 && a.get(..1) != b.get(..1)
    };
    a.split('_').count() == b.split('_').count() && a.split('_').zip(b.split('_')).any(is_other)
}

/// How the name of a secret ends, in lower case and without `_` or `-`.
const SECRET_ENDINGS: [&str; 17] = [
    "password",
    "credential",
    "credentials",
    "connectionstring",
    "accountkey",
    "encryptionkey",
    "masterkey",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "privatekey",
    "secretkey",
    "accesskey",
    "apikey",
    "secretstring",
    "secretvalue",
];
/// These name a secret that is kept elsewhere, or only keep a request from being made twice.
const PUBLIC_ENDINGS: [&str; 4] = ["existingsecret", "pullsecret", "tlssecret", "creationtoken"];

/// Whether text under this name is to be hidden.
pub fn is_secret_name(name: &str) -> bool {
    let letters = || name.bytes().rev().filter(|it| !matches!(it, b'_' | b'-')).map(|it| it.to_ascii_lowercase());
    let ends_with = |ending: &&str| letters().take(ending.len()).eq(ending.bytes().rev());
    if SECRET_ENDINGS.iter().any(ends_with) {
        return !PUBLIC_ENDINGS.iter().any(ends_with);
    }
    // These are too short to count inside another word.
    let last_word = name.rsplit(['_', '-']).next().unwrap_or(name);
    let is = |word: &str| last_word.eq_ignore_ascii_case(word);
    let is_slip = || last_word.len() > 6 && last_word.ends_with('d') && nearest(last_word, ["password"]).is_some();
    is("pw") || is("pwd") || is("pass") && !name.contains("proxy") || is_slip()
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn finds_slips_only() {
        assert_eq!(nearest("encrpyted", ["encoded", "encrypted"]), Some("encrypted"));
        assert_eq!(nearest("cidr", ["cidrs", "region"]), Some("cidrs"));
        assert_eq!(nearest("Instance-Type", ["instance_type"]), Some("instance_type"));
        assert_eq!(nearest("ipv4_cidr", ["ipv6_cidr"]), None);
        assert_eq!(nearest("id", ["ip"]), None);
        for (one, other) in [("min_size", "max_size"), ("alb_arn", "nlb_arn"), ("ingress_rules", "egress_rules")] {
            assert_eq!(nearest(one, [other]), None);
        }
        assert_eq!(nearest("size_bg", ["size_gb"]), Some("size_gb"));
    }
}
