mod copies;
mod family;
mod inner_maps;
mod nested;
mod pairs;
mod parent;

fix! {
    /// Gives a block one instance for each pair of things, under a composite key: each entry with each instance of a
    /// parent, with each element inside it, or with each of its copies.
    ///
    /// ```diff
    ///  locals {
    ///    pools = { web = { size = 2 }, db = { size = 1 } }
    ///  }
    ///
    ///  resource "terraform_data" "node" {
    /// -  for_each = local.pools
    /// -  count    = each.value.size
    /// -  input    = "${each.key}${count.index}"
    /// +  for_each = merge([
    /// +    for pool_key, pool in local.pools : {
    /// +      for index in range(pool.size) :
    /// +      "${pool_key}-${index}" => { pool_key = pool_key, index = index }
    /// +    }
    /// +  ]...)
    /// +  input = "${each.value.pool_key}${each.value.index}"
    ///  }
    /// ```
    [count_and_for_each] => Several(copies::propose),
    [missing_instance_key, iterator_out_of_scope, count_and_for_each] => Several(parent::propose),
    [collection_for_single_value, variable_type, second_for_each, collection_interpolated, wrong_collection, wrong_access, missing_key] => Several(nested::propose),
    [missing_attribute, missing_key] => Several(inner_maps::propose),
}
