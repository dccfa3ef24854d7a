//! Where decoded values come from, the notes taken on the way, and what is refused.

use tfeach_syntax::{FileId, Span};
use tfeach_values::decode::{self, DecodeError, DecodeErrorKind, Decoded, Note};
use tfeach_values::{Marks, Piece, Text, Value, show};

type Decoder = fn(&Value) -> Result<Decoded, DecodeError>;

fn file(content: &str) -> Value {
    let piece = Piece { offset: 0, source: Span::new(FileId(1), 0, content.len()), literal: true };
    Value::text(Text::new(content.into(), vec![piece]))
}

fn first(content: &str, written: &str) -> Span {
    let start = content.find(written).unwrap();
    Span::new(FileId(1), start, start + written.len())
}

/// The source of the value at a path such as `hosts.0.name`.
fn source<'a>(decoder: Decoder, content: &'a str, path: &str) -> &'a str {
    let step = |value: Value, step: &str| match step.parse::<usize>() {
        Ok(index) => value.as_items().unwrap()[index].clone(),
        Err(_) => value.as_fields().unwrap().get(step).unwrap().clone(),
    };
    &content[path.split('.').fold(decoder(&file(content)).unwrap().value, step).origin().range()]
}

#[test]
fn an_entry_spans_from_its_key_to_the_end_of_its_value() {
    let yaml = "\u{feff}# é日本\r\nhosts:\r\n  - &web\r\n    name: wéb # why\r\n    ports: [80, 443]\r\n\r\n# next\r\n\
                copy: *web\r\nempty:\r\nscript: |\r\n  run";
    let json = r#"{"é": 1, "hosts": [ {"name" : "wéb"} ]}"#;
    let csv = "name,port\r\nwéb,80\r\n\r\n\"d,b\",5432\r\n";
    for (decoder, content, path, wanted) in [
        (decode::yaml as Decoder, yaml, "hosts", "hosts:\r\n  - &web\r\n    name: wéb # why\r\n    ports: [80, 443]"),
        (decode::yaml, yaml, "hosts.0.name", "name: wéb"),
        (decode::yaml, yaml, "hosts.0.ports.1", "443"),
        (decode::yaml, yaml, "copy", "copy: *web"),
        (decode::yaml, yaml, "copy.name", "name: wéb"),
        (decode::yaml, yaml, "empty", "empty:"),
        (decode::yaml, yaml, "script", "script: |\r\n  run"),
        (decode::json, json, "hosts.0", r#"{"name" : "wéb"}"#),
        (decode::json, json, "hosts.0.name", r#""name" : "wéb""#),
        (decode::csv, csv, "0.port", "80"),
        (decode::csv, csv, "1", "\"d,b\",5432"),
    ] {
        assert_eq!(source(decoder, content, path), wanted, "{path}");
    }
}

#[test]
fn a_slice_of_a_file_keeps_its_place() {
    let content = "a: 1\n---\nb: 2\n";
    let second = Value::text(file(content).as_text().unwrap().slice(8..content.len()));
    let value = decode::yaml(&second).unwrap().value;
    assert_eq!(value.as_fields().unwrap().get("b").unwrap().origin(), first(content, "b: 2"));
}

#[test]
fn silent_mistakes_are_noted() {
    let notes = |decoder: Decoder, content: &str| decoder(&file(content)).unwrap().notes;
    let content = "web: 1\n'web': 2\n";
    let (earlier, later) = (first(content, "web"), first(content, "'web'"));
    assert_eq!(notes(decode::yaml, content), [Note::RepeatedKey { key: "web".into(), earlier, later }]);

    let content = r#"{"a": 1, "\u0061": 2}"#;
    let (earlier, later) = (first(content, r#""a""#), first(content, r#""\u0061""#));
    assert_eq!(notes(decode::json, content), [Note::RepeatedKey { key: "a".into(), earlier, later }]);

    let content = "no: 1\n1.10: 2\n'yes': 3\n80: 4\n";
    let changed = |written: &str, key: &str| Note::ChangedKey {
        written: written.into(),
        key: key.into(),
        span: first(content, written),
    };
    assert_eq!(notes(decode::yaml, content), [changed("no", "false"), changed("1.10", "1.1")]);

    let content = "size: 2\nsame: 1\n<<: {size: 1, same: 1, later: 1}\nlater: 2\n";
    let (own, merge) = (first(content, "size"), first(content, "<<"));
    assert_eq!(notes(decode::yaml, content), [Note::MergeOverwrites { key: "size".into(), own, merge }]);

    let content = "\u{feff}name,port\n";
    let span = first(content, "\u{feff}name");
    assert_eq!(notes(decode::csv, content), [Note::ByteOrderMark { column: "name".into(), span }]);
}

#[test]
fn a_secret_text_gives_a_secret_value_and_no_notes() {
    let text = file("no: 1");
    let secret = decode::yaml(&text.clone().marked(Marks::SENSITIVE)).unwrap();
    assert_eq!((show::brief(&secret.value).as_str(), secret.notes.len()), ("(sensitive value)", 0));
    let open = decode::yaml(&text).unwrap();
    assert_eq!((show::brief(&open.value).as_str(), open.notes.len()), ("{ false = 1 }", 1));
}

#[test]
fn a_file_is_decoded_once_for_each_format() {
    let text = file(r#"{"a": 1}"#);
    let fields = |decoder: Decoder| decoder(&text).unwrap().value.as_fields().unwrap().clone();
    assert!(std::sync::Arc::ptr_eq(&fields(decode::yaml), &fields(decode::yaml)));
    assert!(decode::csv(&text).is_err());
}

#[test]
fn an_error_has_a_kind_and_a_place() {
    use DecodeErrorKind::{ByteOrderMark, SeveralDocuments, Syntax, TrailingComma};
    // A `§` marks the place.
    for (decoder, marked, kind) in [
        (decode::yaml as Decoder, "é: 1\n§---\nb: 2", SeveralDocuments),
        (decode::yaml, "a: 1\n§---\n", SeveralDocuments),
        (decode::yaml, "§# nothing\n", Syntax),
        (decode::yaml, "\u{feff}é: b§: c", Syntax),
        (decode::yaml, "a: 1\n§b\nc: 2", Syntax),
        (decode::yaml, "a:\n§\tb: 1", Syntax),
        (decode::yaml, "a: §\"open\\", Syntax),
        (decode::yaml, "a: §*missing", Syntax),
        (decode::yaml, "a: &a [§*a]", Syntax),
        (decode::yaml, "a: §!Ref b", Syntax),
        (decode::yaml, "a: §\u{1b}", Syntax),
        (decode::yaml, "§<<: [{a: 1}, {b: 2}]", Syntax),
        (decode::json, "§\u{feff}{}", ByteOrderMark),
        (decode::json, "[1§, ]", TrailingComma),
        (decode::json, "{\"a\": 1§,\n}", TrailingComma),
        (decode::json, "{}\n§{}", SeveralDocuments),
        (decode::json, "[1 §// why\n]", Syntax),
        (decode::json, r#"{"a": 1, §"a": "b"}"#, Syntax),
        (decode::csv, "§\u{feff}\"a\"\n1", ByteOrderMark),
        (decode::csv, "a,b\n§1\n", Syntax),
        (decode::csv, "a,§a\n", Syntax),
        (decode::csv, "a\n5§\" disk", Syntax),
    ] {
        let error = decoder(&file(&marked.replace('§', ""))).unwrap_err();
        assert_eq!((error.kind, Some(error.offset)), (kind, marked.find('§')), "{marked:?}");
    }
}

#[test]
fn what_the_parsers_differ_on_is_unseen() {
    for content in ["[a:]", r#""\'""#, "[!!null, a]"] {
        assert!(decode::yaml(&file(content)).unwrap().value.is_unseen(), "{content}");
    }
    let like_a_tag = decode::yaml(&file("- x && !f(a, b)")).unwrap().value;
    assert_eq!(show::brief(&like_a_tag), r#"["x && !f(a, b)"]"#);
    assert!(decode::json(&file(r#""\ud83d""#)).unwrap().value.is_unseen());
}

#[test]
fn data_past_the_limits_is_refused() {
    let doubling: String = (0..40).map(|n| format!("a{}: &a{0} [*a{n}, *a{n}]\n", n + 1)).collect();
    let deepening: String = (0..300).map(|n| format!("a{}: &a{0} [*a{n}]\n", n + 1)).collect();
    for (decoder, content) in [
        (decode::yaml as Decoder, format!("a0: &a0 x\n{doubling}")),
        (decode::yaml, format!("a0: &a0 x\n{deepening}")),
        (decode::yaml, "[".repeat(100_000)),
        (decode::yaml, "- ".repeat(100_000)),
        (decode::json, "[".repeat(100_000)),
        (decode::json, "1e999999".to_owned()),
    ] {
        assert_eq!(decoder(&file(&content)).unwrap_err().kind, DecodeErrorKind::Limit, "{content:.20}");
    }
}
