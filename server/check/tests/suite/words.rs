use tfeach_check::words::{is_secret, is_unfit_for_key};
#[test]
fn tells_secrets_from_names_that_are_like_them() {
    for name in ["db_password", "adminPassword", "db_pasword", "pw", "db_pass", "api-key", "client_secret"] {
        assert!(is_secret(name), "{name}");
    }
    for name in ["passport", "proxy_pass", "secret_name", "existingSecret", "creation_token", "token_ttl"] {
        assert!(!is_secret(name), "{name}");
    }
}

#[test]
fn no_credential_is_a_key() {
    assert!(["access_key", "private_key", "api_key", "passphrase", "tokens"].into_iter().all(is_unfit_for_key));
    assert!(!["private_ip", "passport", "key"].into_iter().any(is_unfit_for_key));
}
