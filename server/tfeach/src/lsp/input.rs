//! Mends what editors send and the protocol library would refuse.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use serde_json::Value;
use tokio::io::{AsyncRead, ReadBuf};

const ESCAPE_BYTES: usize = r"\ud800".len();

/// Replaces each escaped half of a surrogate pair that stands alone, as in an editor's buffer it may. The replacement
/// has as many bytes and as many UTF-16 units, so lengths and positions hold.
pub struct WithoutLoneSurrogates<R> {
    inner: R,
    waiting: Vec<u8>,
    /// How much of `waiting` is mended.
    mended: usize,
}

impl<R> WithoutLoneSurrogates<R> {
    pub fn new(inner: R) -> Self {
        WithoutLoneSurrogates { inner, waiting: Vec::new(), mended: 0 }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for WithoutLoneSurrogates<R> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, out: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        while self.mended == 0 {
            let mut space = vec![0; out.remaining()];
            let mut read = ReadBuf::new(&mut space);
            ready!(Pin::new(&mut self.inner).poll_read(context, &mut read))?;
            if read.filled().is_empty() {
                return Poll::Ready(Ok(()));
            }
            self.waiting.extend_from_slice(read.filled());
            self.mended = mend(&mut self.waiting);
        }
        let length = self.mended.min(out.remaining());
        out.put_slice(&self.waiting[..length]);
        self.waiting.drain(..length);
        self.mended -= length;
        Poll::Ready(Ok(()))
    }
}

/// Returns how far it got. It stops at an escape that the next read may complete.
fn mend(json: &mut [u8]) -> usize {
    let unit = |escape: &[u8]| u16::from_str_radix(str::from_utf8(escape.strip_prefix(br"\u")?).ok()?, 16).ok();
    let mut at = 0;
    while let Some(offset) = json[at..].iter().position(|byte| *byte == b'\\') {
        at += offset;
        let rest = &json[at..];
        if rest.len() > 1 && rest[1] != b'u' {
            at += 2;
            continue;
        }
        let Some(first) = rest.get(..ESCAPE_BYTES) else { return at };
        let (first, next) = (unit(first).unwrap_or(0), &rest[ESCAPE_BYTES..rest.len().min(2 * ESCAPE_BYTES)]);
        let is_high = (0xD800..0xDC00).contains(&first);
        if is_high && next.len() < ESCAPE_BYTES && next.iter().zip(br"\u").all(|(a, b)| a == b) {
            return at;
        }
        if is_high && unit(next).is_some_and(|it| (0xDC00..0xE000).contains(&it)) {
            at += ESCAPE_BYTES;
        } else if (0xD800..0xE000).contains(&first) {
            json[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd");
        }
        at += ESCAPE_BYTES;
    }
    json.len()
}

/// Helix follows the URL standard of browsers, which leaves characters in a path that RFC 3986 forbids there.
pub fn encode_uris(params: &mut Value) {
    match params {
        Value::Array(items) => items.iter_mut().for_each(encode_uris),
        Value::Object(fields) => {
            for (name, field) in fields {
                let Value::String(uri) = field else {
                    encode_uris(field);
                    continue;
                };
                if name == "uri" || name.ends_with("Uri") {
                    *uri = uri.replace('[', "%5B").replace(']', "%5D").replace('|', "%7C").replace('^', "%5E");
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mended(json: &str) -> String {
        let mut bytes = json.as_bytes().to_vec();
        let length = mend(&mut bytes);
        String::from_utf8(bytes[..length].to_vec()).unwrap()
    }

    #[test]
    fn only_a_lone_half_is_replaced() {
        assert_eq!(mended(r#""\ud83d\ude00 \\ud83d \u00e9""#), r#""\ud83d\ude00 \\ud83d \u00e9""#);
        assert_eq!(mended(r#""\ude00\ud83d\n\ud83d""#), r#""\ufffd\ufffd\n\ufffd""#);
    }

    #[test]
    fn an_escape_that_is_cut_waits_for_the_rest() {
        for cut in [r"a\", r"a\ud8", r"a\ud83d", r"a\ud83d\ud"] {
            assert_eq!(mended(cut), "a");
        }
    }
}
