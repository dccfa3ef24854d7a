//! A repository drawn from a seed: one module, and roots that give it values in different ways.

use fastrand::Rng;

use crate::support::Project;

const NAMES: [&str; 6] = ["ann", "bo", "cy", "dee", "eli", "fay"];

/// Each works as it is. Some invite a refactoring, and some a fix.
const BLOCKS: [&str; 9] = [
    "resource \"terraform_data\" \"user\" {\n  count = length(var.users)\n  input = \"${count.index}:${var.users[count.index]}\"\n}\n\
     output \"ids\" {\n  value = terraform_data.user[*].input\n}\n",
    "resource \"terraform_data\" \"pool\" {\n  count = length(var.pools)\n  input = var.pools[count.index]\n}\n\
     resource \"terraform_data\" \"first\" {\n  input = terraform_data.pool[0].input\n}\n",
    "resource \"terraform_data\" \"node\" {\n  for_each = { for i, p in var.pools : i => p }\n  input    = [each.key, each.value.size]\n}\n",
    "resource \"terraform_data\" \"disk\" {\n  for_each = { for p in var.pools : \"${p.name}-${p.size}\" => p }\n  input    = each.value.name\n}\n",
    "resource \"terraform_data\" \"site\" {\n  for_each = var.sites\n  input    = try(each.value.zone, \"a\")\n}\n\
     locals {\n  ann = try(terraform_data.site[\"ann\"], null)\n}\n",
    "resource \"terraform_data\" \"text\" {\n  input = jsonencode(yamldecode(<<-END\n    note: \"${var.note}\"\n    users:\n    \
     %{~ for user in var.users ~}\n      - ${user}\n    %{~ endfor ~}\n  END\n  ))\n}\n",
    "resource \"terraform_data\" \"tagged\" {\n  count = var.tags != {} ? 1 : 0\n}\n",
    "resource \"terraform_data\" \"pair\" {\n  for_each = merge([for a in var.users : { for b in [\"1\", \"2\"] : b => a }]...)\n  input    = each.value\n}\n",
    "resource \"terraform_data\" \"list\" {\n  input = templatefile(\"${path.module}/list.json.tftpl\", { users = var.users })\n}\n",
];
const VARIABLES: [(&str, &str); 5] = [
    ("users", "list(string)"),
    ("pools", "list(object({ name = string, size = number }))"),
    ("sites", "any"),
    ("note", "string"),
    ("tags", "map(string)"),
];

pub struct Repository {
    pub project: Project,
    /// The file with the blocks.
    pub main: String,
    pub deployments: Vec<Deployment>,
    pub is_all_in_sight: bool,
    rng: Rng,
    /// Whether every deployment lists its things in one order.
    agrees: bool,
}

pub struct Deployment {
    pub root: String,
    pub arguments: Vec<String>,
    pub variables: Vec<(String, String)>,
}

type Values = Vec<(&'static str, String)>;

fn assignments(values: &Values) -> String {
    values.iter().map(|(name, code)| format!("{name} = {code}\n")).collect()
}

fn declarations(defaults: Option<&Values>) -> String {
    let declaration = |(position, (name, ty)): (usize, &(&str, &str))| {
        let default = defaults.map(|it| format!("  default = {}\n", it[position].1)).unwrap_or_default();
        format!("variable \"{name}\" {{\n  type = {ty}\n{default}}}\n")
    };
    VARIABLES.iter().enumerate().map(declaration).collect()
}

impl Repository {
    pub fn new(seed: u64) -> Repository {
        let mut rng = Rng::with_seed(seed);
        let (is_module, agrees) = (rng.bool(), rng.u8(..4) > 0);
        let home = if is_module { "modules/app" } else { "stacks/app" };
        let (project, main) = (Project::new(&[(".git/HEAD", "")]), format!("{home}/main.tf"));
        let mut repository = Repository { project, main, deployments: Vec::new(), is_all_in_sight: true, rng, agrees };
        let chosen = repository.rng.choose_multiple(BLOCKS, 5).concat();
        repository
            .project
            .write(&format!("{home}/list.json.tftpl"), "[%{ for user in users }\"${user}\",%{ endfor }]\n");
        if !is_module {
            repository.add_root(home, &chosen);
            return repository;
        }
        repository.project.write(&repository.main, declarations(None) + &chosen);
        for number in 0..repository.rng.usize(1..=2) {
            repository.add_caller(number);
        }
        repository
    }

    fn values(&mut self) -> Values {
        let mut names = NAMES.to_vec();
        if !self.agrees {
            self.rng.shuffle(&mut names);
        }
        names.truncate(self.rng.usize(2..=4));
        let each = |item: &dyn Fn(&str) -> String| names.iter().map(|it| item(it)).collect::<Vec<_>>().join(", ");
        let zone = if self.agrees { "" } else { self.rng.choice(["", ", zone = \"b\""]).unwrap() };
        let note = self.rng.choice([r#""plain""#, r#""two\n words""#, r#""tab\\t""#]).unwrap();
        vec![
            ("users", format!("[{}]", each(&|it| format!("\"{it}\"")))),
            ("pools", format!("[{}]", each(&|it| format!("{{ name = \"{it}\", size = {} }}", it.len())))),
            ("sites", format!("{{ {} }}", each(&|it| format!("{it} = {{ size = 1{zone} }}")))),
            ("note", note.into()),
            ("tags", "{}".into()),
        ]
    }

    fn add_caller(&mut self, number: usize) {
        let parent = self.rng.choice(["stacks", "stacks", ".hidden", "ignored"]).unwrap();
        self.project.write(".gitignore", "ignored/\n");
        let root = format!("{parent}/site{number}");
        let source = self.rng.choice(["../../modules/app", "${local.modules}/app"]).unwrap();
        let call = |arguments: String| {
            format!(
                "locals {{\n  modules = \"../../modules\"\n}}\nmodule \"app\" {{\nsource = \"{source}\"\n{arguments}}}\n"
            )
        };
        if self.rng.bool() {
            let arguments = assignments(&self.values());
            self.project.write(&format!("{root}/main.tf"), call(arguments));
            return self.deploy(&root, Vec::new(), Vec::new());
        }
        self.add_root(&root, &call(VARIABLES.map(|(name, _)| format!("{name} = var.{name}\n")).concat()));
    }

    /// A root with the variables, and one way to set them.
    fn add_root(&mut self, root: &str, code: &str) {
        let defaults = self.rng.bool().then(|| self.values());
        self.project.write(&format!("{root}/main.tf"), declarations(defaults.as_ref()) + code);
        let way = self.rng.u8(..8);
        for environment in ["dev", "prod"] {
            let values = self.values();
            let mut from_file = |file: String| {
                self.project.write(&file, assignments(&values));
                self.deploy(root, vec![format!("-var-file={}", self.project.path(&file).display())], Vec::new());
            };
            // Terraform takes a string from the command line as it stands.
            let texts = values.iter().map(|(name, code)| (name, if *name == "note" { "two\n words" } else { code }));
            match way {
                0 | 1 => return from_file(format!("{root}/terraform.tfvars")),
                2 | 3 => from_file(format!("{root}/envs/{environment}.tfvars")),
                4 => from_file(format!("values/{}/{environment}.tfvars", root.rsplit('/').next().unwrap())),
                5 => from_file(format!("../vault/{root}/{environment}.tfvars")),
                6 => self.deploy(root, texts.map(|(name, it)| format!("-var={name}={it}")).collect(), Vec::new()),
                _ => self.deploy(
                    root,
                    Vec::new(),
                    texts.map(|(name, it)| (format!("TF_VAR_{name}"), it.into())).collect(),
                ),
            }
            self.is_all_in_sight &= way < 5;
        }
    }

    fn deploy(&mut self, root: &str, mut arguments: Vec<String>, variables: Vec<(String, String)>) {
        let state = self.project.path(&format!("../{}.tfstate", self.deployments.len()));
        arguments.push(format!("-state={}", state.display()));
        self.deployments.push(Deployment { root: root.into(), arguments, variables });
    }
}
