//! A small module, drawn at random, and edits to it.

use fastrand::Rng;

const NAMES: [&str; 8] = ["ann", "bob", "cyd", "dev", "eve", "fay", "gus", "hal"];

#[derive(Clone)]
pub struct Case {
    /// It is in every value, so that the cases of one root share nothing.
    tag: String,
    names: Vec<&'static str>,
    separator: char,
    blocks: Vec<Block>,
    /// `moved` and `removed` blocks.
    extra: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Repeat {
    Single,
    Count,
    Set,
    Map,
}

#[derive(Clone)]
struct Block {
    kind: &'static str,
    label: String,
    repeat: Repeat,
    /// In an argument that forces replacement, and in one that does not.
    forcing: u8,
    plain: u8,
    forces_by_name: bool,
    /// The position of an earlier block, whether its `id` is read, and whether that forces replacement.
    reads: Option<(usize, bool, bool)>,
    reads_through_data: bool,
    is_triggered: bool,
    ignores: bool,
    uses_format: bool,
    is_in_module: bool,
    is_gone: bool,
}

impl Case {
    pub fn new(tag: String, rng: &mut Rng) -> Case {
        let mut names = NAMES.to_vec();
        rng.shuffle(&mut names);
        names.truncate(rng.usize(2..4));
        let block = |position: usize| Block {
            kind: ["terraform_data", "terraform_data", "random_id", "null_resource"][rng.usize(..4)],
            label: format!("b{position}"),
            repeat: [Repeat::Single, Repeat::Count, Repeat::Set, Repeat::Map][rng.usize(..4)],
            forcing: position as u8,
            plain: 0,
            forces_by_name: rng.bool(),
            reads: (position > 0 && rng.u8(..4) > 0).then(|| (rng.usize(..position), rng.bool(), rng.bool())),
            reads_through_data: rng.u8(..5) == 0,
            is_triggered: rng.u8(..5) == 0,
            ignores: rng.u8(..6) == 0,
            uses_format: rng.bool(),
            is_in_module: rng.u8(..5) == 0,
            is_gone: false,
        };
        Case { tag, names, separator: '-', blocks: (0..3).map(block).collect(), extra: String::new() }
    }

    pub fn edit(&mut self, rng: &mut Rng) {
        let unused = NAMES.into_iter().find(|it| !self.names.contains(it)).unwrap();
        let (at, position) = (rng.usize(..self.names.len()), rng.usize(..self.blocks.len()));
        let is_read = self.blocks.iter().any(|it| it.reads.is_some_and(|read| read.0 == position));
        let may_declare = self.extra.is_empty() && rng.bool();
        let block = &mut self.blocks[position];
        let old = block.address();
        match rng.u8(..14) {
            0 if self.names.len() > 1 => drop(self.names.remove(at)),
            1 => self.names.insert(at, unused),
            2 => self.names[at] = unused,
            3 => self.names.reverse(),
            4 => self.separator = '/',
            5 => block.forcing += 10,
            6 => block.plain += 1,
            7 => block.uses_format = !block.uses_format,
            8 => block.repeat = [Repeat::Single, Repeat::Count, Repeat::Set, Repeat::Map][rng.usize(..4)],
            9 => block.reads = (position > 0).then(|| (0, rng.bool(), rng.bool())),
            _ if !self.extra.is_empty() || block.is_gone => block.plain += 1,
            10 => block.is_in_module = !block.is_in_module,
            11 if !is_read && position > 0 => {
                block.is_gone = true;
                if may_declare {
                    self.extra = format!("removed {{\n  from = {old}\n  lifecycle {{\n    destroy = false\n  }}\n}}\n");
                }
            }
            _ => {
                block.label.push('x');
                if may_declare {
                    self.extra = format!("moved {{\n  from = {old}\n  to = {}\n}}\n", block.address());
                }
            }
        }
    }

    /// Each file's path in the case's folder, and its text.
    pub fn files(&self) -> Vec<(String, String)> {
        let mut main = format!("locals {{\n  names = {:?}\n}}\n{}", self.names, self.extra);
        let mut files = Vec::new();
        for (position, block) in self.blocks.iter().enumerate().filter(|(_, it)| !it.is_gone) {
            let mut read = block.reads.map_or("\"\"".into(), |(other, is_id, _)| self.blocks[other].joined(is_id));
            if block.reads_through_data {
                main += &format!("data \"null_data_source\" \"d{position}\" {{\n  inputs = {{ read = {read} }}\n}}\n");
                read = format!("data.null_data_source.d{position}.outputs.read");
            }
            if !block.is_in_module {
                main += &self.resource(block, &block.label, "local.names", &read);
                continue;
            }
            main += &format!(
                "module \"{}\" {{\n  source = \"./m{position}\"\n  names = local.names\n  read = {read}\n}}\n",
                block.label
            );
            let inner = self.resource(block, "this", "var.names", "var.read");
            let output = format!("output \"it\" {{\n  value = {}.this\n}}\n", block.kind);
            files.push((
                format!("m{position}/main.tf"),
                format!("variable \"names\" {{}}\nvariable \"read\" {{}}\n{inner}{output}"),
            ));
        }
        files.push(("main.tf".into(), main));
        files
    }

    fn resource(&self, block: &Block, label: &str, names: &str, read: &str) -> String {
        let (repeat, name) = match block.repeat {
            Repeat::Single => (String::new(), "\"one\"".into()),
            Repeat::Count => (format!("count = length({names})"), format!("{names}[count.index]")),
            Repeat::Set => (format!("for_each = toset({names})"), "each.key".into()),
            Repeat::Map => (
                format!("for_each = {{ for it in {names} : \"key{}${{it}}\" => it }}", self.separator),
                "each.value".into(),
            ),
        };
        let text = |number: u8, has_name: bool, has_read: bool| {
            let [name, read] =
                [(has_name, name.as_str()), (has_read, read)].map(|(has, it)| if has { it } else { "\"\"" });
            match block.uses_format {
                true => format!("format(\"{}-{number}-%s-%s\", {name}, {read})", self.tag),
                false => format!("\"{}-{number}-${{{name}}}-${{{read}}}\"", self.tag),
            }
        };
        let read_forces = block.reads.is_some_and(|it| it.2) || block.kind != "terraform_data";
        let (forcing, plain) =
            (text(block.forcing, block.forces_by_name, read_forces), text(block.plain, true, !read_forces));
        let (arguments, ignored) = match block.kind {
            "terraform_data" => (format!("triggers_replace = {forcing}\n  input = {plain}"), "input"),
            "random_id" => (format!("byte_length = 2\n  keepers = {{ text = {forcing} }}"), "keepers"),
            _ => (format!("triggers = {{ text = {forcing}, other = {} }}", block.plain), "triggers[\"other\"]"),
        };
        let mut lifecycle = if block.ignores { format!("    ignore_changes = [{ignored}]\n") } else { String::new() };
        let first = &self.blocks[0];
        if block.is_triggered && block.label != first.label && !block.is_in_module && !first.is_in_module {
            lifecycle += &format!("    replace_triggered_by = [{}]\n", first.address());
        }
        format!(
            "resource \"{}\" \"{label}\" {{\n  {repeat}\n  {arguments}\n  lifecycle {{\n{lifecycle}  }}\n}}\n",
            block.kind
        )
    }
}

impl Block {
    fn address(&self) -> String {
        format!("{}.{}", if self.is_in_module { "module" } else { self.kind }, self.label)
    }

    /// The code for one text that holds an attribute of every instance.
    fn joined(&self, is_id: bool) -> String {
        let all = if self.is_in_module { format!("{}.it", self.address()) } else { self.address() };
        let attribute = match self.kind {
            _ if is_id => "id",
            "terraform_data" => "output",
            "random_id" => "keepers.text",
            _ => "triggers.text",
        };
        match self.repeat {
            Repeat::Single => format!("{all}.{attribute}"),
            Repeat::Count => format!("join(\",\", {all}[*].{attribute})"),
            Repeat::Set | Repeat::Map => format!("join(\",\", [for it in {all} : it.{attribute}])"),
        }
    }
}
