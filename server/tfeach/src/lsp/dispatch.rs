//! What tower-lsp does not promise: that handlers start in the order of their messages, and that a panic costs one message.

use std::panic::AssertUnwindSafe;
use std::task::{Context, Poll};

use futures::future::{self, BoxFuture, FutureExt};
use tower_lsp_server::jsonrpc::{Error, Request, Response};
use tower_service::Service;

/// Runs each handler up to its first await before the next message is read.
pub struct InOrder<S>(pub S);

impl<S> Service<Request> for InOrder<S>
where
    S: Service<Request, Response = Option<Response>, Error: Send + 'static, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let id = request.id().cloned();
        let request = with_valid_uris(request);
        let failure = |_| Ok(id.map(|id| Response::from_error(id, Error::internal_error())));
        let mut reply =
            AssertUnwindSafe(self.0.call(request)).catch_unwind().map(|it| it.unwrap_or_else(failure)).boxed();
        match (&mut reply).now_or_never() {
            Some(done) => future::ready(done).boxed(),
            None => reply,
        }
    }
}

fn with_valid_uris(request: Request) -> Request {
    let (method, id, params) = request.into_parts();
    let mut rebuilt = Request::build(method);
    if let Some(id) = id {
        rebuilt = rebuilt.id(id);
    }
    if let Some(mut params) = params {
        super::input::encode_uris(&mut params);
        rebuilt = rebuilt.params(params);
    }
    rebuilt.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Panics;

    impl Service<Request> for Panics {
        type Response = Option<Response>;
        type Error = ();
        type Future = BoxFuture<'static, Result<Option<Response>, ()>>;

        fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), ()>> {
            Poll::Ready(Ok(()))
        }

        fn call(&mut self, _: Request) -> Self::Future {
            async { panic!("a fault in a handler") }.boxed()
        }
    }

    #[test]
    fn a_panic_becomes_an_error_reply() {
        let reply = InOrder(Panics).call(Request::build("any").id(7).finish()).now_or_never();
        assert_eq!(reply, Some(Ok(Some(Response::from_error(7.into(), Error::internal_error())))));
    }
}
