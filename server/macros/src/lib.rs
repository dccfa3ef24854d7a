//! `message!`, which is written like `format!` and keeps apart what that would join.

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, LitStr, Token};

/// Makes a `Message` of segments. That type must be in scope.
///
/// `{}` takes the next argument and `{name}` a variable, with no options. What stands between backticks is code.
#[proc_macro]
pub fn message(input: TokenStream) -> TokenStream {
    let arguments = syn::parse_macro_input!(input with Punctuated::<Expr, Token![,]>::parse_terminated);
    expand(arguments.into_iter()).unwrap_or_else(|error| error.to_compile_error().into())
}

fn expand(mut arguments: impl Iterator<Item = Expr>) -> syn::Result<TokenStream> {
    let pattern: LitStr = syn::parse2(arguments.next().to_token_stream())?;
    let (written, mut calls) = (pattern.value(), Vec::new());
    let (mut characters, mut text, mut is_code) = (written.chars().peekable(), String::new(), false);
    while let Some(character) = characters.next() {
        let is_escape = matches!(character, '{' | '}') && characters.next_if_eq(&character).is_some();
        if character != '{' || is_escape {
            is_code ^= character == '`';
            text.push(character);
            continue;
        }
        let name: String = characters.by_ref().take_while(|it| *it != '}').collect();
        let argument = if name.is_empty() {
            arguments.next().ok_or_else(|| syn::Error::new(pattern.span(), "an argument is missing"))?.to_token_stream()
        } else {
            Ident::new(&name, pattern.span()).to_token_stream()
        };
        let before = std::mem::take(&mut text);
        calls.push(if is_code {
            quote!(.text(#before).code(&(#argument)))
        } else {
            quote!(.text(#before).then(&(#argument)))
        });
    }
    if let Some(extra) = arguments.next() {
        return Err(syn::Error::new_spanned(extra, "this argument is not used"));
    }
    Ok(quote!(Message::default() #(#calls)* .text(#text)).into())
}
