//! What an editor asks about one place. Each query evaluates only what that place needs.
