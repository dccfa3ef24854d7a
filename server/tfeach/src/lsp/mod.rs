//! The language server.
//!
//! [`server`] routes messages. Notifications change the [`session`], and the [`worker`] publishes what follows from
//! them. A request is a function of a [`snapshot`] with a file of its own, such as [`code_actions`].

mod capabilities;
mod code_actions;
mod completion;
mod diagnostics;
mod dispatch;
mod documents;
mod encoding;
mod environments;
mod extensions;
mod formatting;
mod hints;
mod hover;
mod impact;
mod input;
mod navigation;
mod outline;
mod previews;
mod projects;
mod refactorings;
mod rename;
mod request;
mod server;
mod session;
mod settings;
mod snapshot;
mod uris;
mod watcher;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Status;

/// High enough that slow requests never keep a quick one waiting.
const CONCURRENT_REQUESTS: usize = 256;

/// Serves until the editor says `exit` or closes the input.
pub fn serve() -> anyhow::Result<Status> {
    let runtime = tokio::runtime::Builder::new_current_thread().thread_stack_size(crate::STACK_BYTES).build()?;
    let was_shut_down = Arc::new(AtomicBool::new(false));
    let (service, socket) = server::service(was_shut_down.clone());
    let transport = tower_lsp_server::Server::new(
        input::WithoutLoneSurrogates::new(tokio::io::stdin()),
        tokio::io::stdout(),
        socket,
    );
    runtime.block_on(transport.concurrency_level(CONCURRENT_REQUESTS).serve(dispatch::InOrder(service)));
    // Dropping the runtime would wait for a read of the input that may never end.
    runtime.shutdown_background();
    Ok(if was_shut_down.load(Ordering::Relaxed) { Status::Clean } else { Status::Problems })
}
