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
    ///
    /// ```diff
    ///  resource "terraform_data" "node" {
    ///    count = 2
    ///  }
    ///
    ///  resource "terraform_data" "disk" {
    /// -  for_each = { logs = 10, cache = 50 }
    /// -  input    = "${terraform_data.node.id}: ${each.value} GB"
    /// +  for_each = merge([
    /// +    for node_index in range(2) : {
    /// +      for disk_key, disk in { logs = 10, cache = 50 } :
    /// +      "${node_index}-${disk_key}" => { node_index = node_index, disk = disk }
    /// +    }
    /// +  ]...)
    /// +  input = "${terraform_data.node[each.value.node_index].id}: ${each.value.disk} GB"
    ///  }
    /// ```
    ///
    /// ```diff
    ///  locals {
    ///    teams = { web = { role = "push", repositories = ["site", "api"] } }
    ///  }
    ///
    ///  resource "github_team_repository" "access" {
    /// -  for_each   = local.teams
    /// -  team_id    = each.key
    /// -  repository = each.value.repositories
    /// -  permission = each.value.role
    /// +  for_each = merge([
    /// +    for team_key, team in local.teams : {
    /// +      for repository in team.repositories :
    /// +      "${team_key}-${repository}" => { team_key = team_key, team = team, repository = repository }
    /// +    }
    /// +  ]...)
    /// +  team_id    = each.value.team_key
    /// +  repository = each.value.repository
    /// +  permission = each.value.team.role
    ///  }
    /// ```
    ///
    /// ```diff
    ///  locals {
    ///    networks = { main = ["web", "db"], test = ["web"] }
    ///  }
    ///
    ///  resource "terraform_data" "subnet" {
    /// -  for_each = {
    /// -    for network, names in local.networks : network => {
    /// -      for name in names : name => { label = upper(name) }
    /// +  for_each = merge([
    /// +    for network, names in local.networks : {
    /// +      for name in names : "${network}-${name}" => { label = upper(name) }
    ///      }
    /// -  }
    /// +  ]...)
    ///    input = each.value.label
    ///  }
    /// ```
    [count_and_for_each] => copies::propose,
    [missing_instance_key, iterator_out_of_scope, count_and_for_each] => parent::propose,
    [collection_for_single_value, variable_type, second_for_each, collection_interpolated, wrong_collection, wrong_access, missing_key] => nested::propose,
    [missing_attribute, missing_key] => inner_maps::propose,
}
