//! The one way to answer a request.

use tfeach_eval::Cancel;
use tokio::sync::Semaphore;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::MessageType;

/// A burst of requests waits here, where it would otherwise start hundreds of threads.
static THREADS: Semaphore = Semaphore::const_new(12);

/// The protocol's code for a valid request that could not be carried out. Editors show its message.
const REQUEST_FAILED: i64 = -32803;

pub fn failure(message: String) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: message.into(), data: None }
}

/// Shows a message, without waiting for the editor.
pub fn warn(client: &Client, message: &str) {
    // VS Code would make a link of `[text](command:…)` in a key or in a file's name.
    let (client, message) = (client.clone(), message.replace("](", "] ("));
    tokio::spawn(async move { client.show_message(MessageType::WARNING, message).await });
}

/// Runs `work` on a thread of its own, where a panic is caught. tower-lsp drops the future when the editor
/// cancels the request, and that cancels the work.
pub async fn run<T: Send + 'static>(work: impl FnOnce(&Cancel) -> T + Send + 'static) -> Result<T> {
    let guard = CancelOnDrop(Cancel::default());
    let cancel = guard.0.clone();
    let turn = THREADS.acquire().await.map_err(|_| Error::internal_error())?;
    let work = move || {
        let _turn = turn;
        work(&cancel)
    };
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::internal_error())
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_panic_costs_one_request() {
        assert_eq!(run(|_| -> u8 { panic!("a fault in a request") }).await, Err(Error::internal_error()));
        assert_eq!(run(|_| 1).await, Ok(1));
    }

    #[tokio::test]
    async fn dropping_a_request_cancels_its_work() {
        let (sender, receiver) = std::sync::mpsc::channel();
        let _ = run(move |cancel| sender.send(cancel.clone())).now_or_never();
        assert!(receiver.recv().unwrap().is_cancelled());
    }
}
