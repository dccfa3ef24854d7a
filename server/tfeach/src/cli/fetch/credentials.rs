//! Keeping what a source holds for logging in out of the output.

const MASK: &str = "***";
/// Any other parameter may be a key, a token or a signature.
const PUBLIC_PARAMETERS: [&str; 4] = ["ref", "depth", "version", "archive"];
/// Hiding every occurrence of a shorter piece would garble a message and protect nothing.
const SHORTEST_SECRET: usize = 3;

/// The source without its user, its password and its private parameters.
pub fn hidden(source: &str) -> String {
    secrets(source).iter().rev().fold(source.into(), |mut shown: String, secret| {
        shown.replace_range(secret.clone(), MASK);
        shown
    })
}

/// Programs quote the source, whole, escaped or in pieces, and also the URLs that it has led them to.
pub fn hidden_in_output(output: &str, source: &str) -> String {
    let words: Vec<String> = output.split(' ').map(hidden).collect();
    let secrets = secrets(source).into_iter().map(|secret| &source[secret]);
    let decoded = |secret| percent_encoding::percent_decode_str(secret).decode_utf8_lossy().into_owned();
    let spellings: Vec<String> = secrets.flat_map(|secret| [secret.into(), decoded(secret)]).collect();
    let pieces = spellings.iter().flat_map(|it| it.split([':', '/', '?', '#', '@', '%', ' ', '\n', '"', '\\']));
    pieces.filter(|piece| piece.len() >= SHORTEST_SECRET).fold(words.join(" "), |text, piece| text.replace(piece, MASK))
}

/// In order, and apart.
fn secrets(source: &str) -> Vec<std::ops::Range<usize>> {
    let mut found = Vec::new();
    let after = |mark: &str| source.find(mark).map(|at| at + mark.len());
    let start = after("://").or(after("::")).unwrap_or_default();
    // A password that is not escaped may hold any character, so all up to the last `@` counts.
    let login = source[start..].rfind('@').map(|length| start..start + length);
    let mut at = login.as_ref().map_or(start, |login| login.end);
    found.extend(login.filter(|login| source[login.clone()] != *"git"));
    // That `@` may have been in a parameter, whose name is then hidden with the rest.
    let has_query = source[..at].contains('?');
    for (position, part) in source[at..].split(['?', '&']).enumerate() {
        let name = part.split_once('=').map(|(name, _)| name);
        if (position > 0 || has_query) && !name.is_some_and(|name| PUBLIC_PARAMETERS.contains(&name)) {
            found.push(at + name.map_or(0, |name| name.len() + 1)..at + part.len());
        }
        at += part.len() + 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logins_and_private_parameters_are_hidden() {
        let cases = [
            ("git::https://me:s3cret@example.com/a.git?ref=v1", "git::https://***@example.com/a.git?ref=v1"),
            ("https://me:s3/c?r@t@example.com/a.zip", "https://******"),
            ("git::git@example.com:a.git?sshkey=czNjcmV0==&depth=1", "git::git@example.com:a.git?sshkey=***&depth=1"),
            ("https://example.com/a.zip?key=s3@cret&s3cret", "https://******&***"),
            ("acme/net/aws//a", "acme/net/aws//a"),
        ];
        for (source, expected) in cases {
            assert_eq!(hidden(source), expected);
        }
    }

    #[test]
    fn pieces_of_a_secret_are_hidden_in_what_a_program_says() {
        let said = r#"invalid port ":s3c" after host, and then https://other:token@example.com/b failed"#;
        let expected = r#"invalid port ":***" after host, and then https://***@example.com/b failed"#;
        assert_eq!(hidden_in_output(said, "https://me:s3c/ret@example.com/a"), expected);
    }
}
