rule! {
    /// An edit since the last commit destroys or replaces objects that a move would keep, or that `prevent_destroy`
    /// protects.
    ///
    /// Terraform knows an object by its address alone. If a block, a key or an index changes, it destroys the object at the
    /// old address and makes one at the new. `tfeach impact` and editors report this rule, and `tfeach check` does not. The
    /// quick fix "Keep the existing instances", or `tfeach impact --fix`, writes the `moved` blocks.
    ///
    /// ```diff loses
    /// -resource "random_id" "id" {
    /// +resource "random_id" "suffix" {
    ///    byte_length = 4
    ///  }
    /// ```
    "avoidable-loss",
}
