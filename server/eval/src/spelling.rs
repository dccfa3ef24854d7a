//! Which name a user most likely meant.

/// The candidate that `written` is a slip for, if any is close enough to be sure of.
pub fn nearest<T: AsRef<str>>(written: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let fold = |name: &str| name.to_lowercase().replace('-', "_");
    let folded = fold(written);
    let allowed = match folded.chars().count() {
        0..=2 => 0,
        3..=7 => 1,
        _ => 2,
    };
    let distances = candidates.into_iter().filter_map(|candidate| {
        let name = candidate.as_ref();
        let comparable = name != written && name.len().abs_diff(written.len()) <= 4 * allowed && name.len() < 200;
        // `subnet_a1` and `subnet_a2` are two things, not one thing misspelt.
        let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
        let distance =
            (comparable && digits(name) == digits(written)).then(|| strsim::osa_distance(&folded, &fold(name)))?;
        (distance <= allowed).then_some((distance, candidate))
    });
    distances.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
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
    }
}
