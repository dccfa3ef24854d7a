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
        let name = (comparable && digits(name) == digits(written)).then(|| fold(name))?;
        let distance = strsim::osa_distance(&folded, &name);
        (distance <= allowed && !has_other_word(&folded, &name)).then_some((distance, candidate))
    });
    distances.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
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
