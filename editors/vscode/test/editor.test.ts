// The packaged extension in a real workbench. The tests share one, since starting it takes most of the time.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, before, test } from 'node:test';

import { Workbench } from './workbench';

const FILES = {
  // The project is not trusted, so nothing below works unless this is ignored.
  '.vscode/settings.json': JSON.stringify({ 'tfeach.path': '/no/such/tfeach' }),
  'disks/main.tf': `resource "terraform_data" "server" {
  count = 2
}

resource "terraform_data" "volume" {
  for_each = { data = 200, logs = 20 }
  input = {
    server_id = terraform_data.server.id
    size_gb   = each.value
  }
}
`,
  'web/main.tf': `variable "sites" {
  type = map(object({ ports = list(number) }))
}

resource "terraform_data" "site" {
  for_each = var.sites
  input = {
    config = templatefile("\${path.module}/site.yaml.tftpl", {
      ports = each.value.ports
      name  = each.key
    })
    start = templatefile("\${path.module}/start.sh", { name = each.key })
  }
}

resource "terraform_data" "debug" {
  count = 0
}
`,
  'typing/main.tf': 'locals {\n  all_zones = ["a"]\n}\n\nresource "aws_ebs_volume" "disk" {\n\n}\n',
  'daily/main.tf': 'variable "region" {}\noutput "a" {\nvalue=var\n}\n',
  'team/main.tf': 'resource "terraform_data" "user" {\n  count = length(["ann", "ann"])\n}\n',
  'pools/main.tf': `resource "terraform_data" "pool" {
  for_each = { for pool in yamldecode(file("pools.yaml")) : pool.name => pool }
}
`,
  'pools/pools.yaml': '- name: web\n- name: web\n',
  'keys/main.tf': `variable "sizes" {
  default = { web = 1 }
}

resource "terraform_data" "host" {
  for_each = var.sizes
}
`,
  'web/envs/dev.tfvars': 'sites = { shop = { ports = [8080] } }\n',
  'web/envs/prod.tfvars': 'sites = { shop = { ports = [80, 443] }, blog = { ports = [80] } }\n',
  'web/site.yaml.tftpl': 'name: ${upper(name)}\nlisten:\n%{ for port in ports ~}\n  - ${port}\n%{ endfor ~}\n',
  'web/start.sh': 'serve ${name}\n',
};

const editor = new Workbench();

before(async () => {
  Object.entries(FILES).forEach(([name, text]) => editor.write(name, text));
  await editor.start();
  // On a slow machine VS Code gives up looking for Terraform files, and only opening one activates the extension.
  await editor.open('disks/main.tf:1:1');
  await editor.status('All environments').waitFor();
  await editor.status('Restricted Mode').waitFor();
});
after(() => editor.stop());

function check(name: string, steps: () => Promise<void>): void {
  void test(name, () => steps().finally(() => editor.screenshot(`after ${name}`)));
}

const errors = () => editor.page.locator('.editor-group-container.active .squiggly-error');

check('a headline fix repairs an error in configuration', async () => {
  const { page } = editor;
  await editor.open('disks/main.tf:8:24');
  await errors().first().waitFor();
  const fix = page.locator('.action-widget .monaco-list-row.focused', { hasText: 'Convert to composite-key for_each' });
  await editor.until(() => page.keyboard.press('Control+.'), fix);
  await editor.screenshot('fix');
  await page.keyboard.press('Enter');
  await errors().first().waitFor({ state: 'detached' });
  await editor.until(
    () => page.keyboard.press('Control+S'),
    () => editor.read('disks/main.tf').includes('terraform_data.server[each.value.'),
  );
  const listing = execFileSync(process.env.TFEACH ?? 'tfeach', ['instances', 'disks'], { cwd: editor.project, encoding: 'utf8' });
  assert.match(listing, /terraform_data\.volume {2}\(4 instances\)/);
  execFileSync(process.env.TFEACH ?? 'tfeach', ['check', 'disks'], { cwd: editor.project });
});

check('hints and hover show each environment', async () => {
  await editor.open('web/main.tf:9:26');
  await editor.line('dev 1 · prod 2').waitFor();
  const hover = editor.page.locator('.monaco-hover', { hasText: '[80, 443]' });
  await editor.until(() => editor.run('Show or Focus Hover'), hover);
  await editor.screenshot('hover');
});

check('the tree follows the module and the environment, and leads to the source', async () => {
  const { page } = editor;
  const row = (text: string) => page.getByRole('tree', { name: 'Instances' }).getByRole('treeitem').filter({ hasText: text });
  await editor.open('disks/main.tf:1:1');
  await editor.until(() => editor.run('Focus on Instances View'), row('4 × terraform_data.volume'));
  await page.locator('.pane-header', { hasText: 'Instances' }).getByText('disks').waitFor();
  await editor.open('web/main.tf:2:1');
  await row('["shop"]').waitFor();
  await editor.until(async () => {
    await page.locator('.statusbar-item', { has: page.locator('.codicon-layers') }).click();
    await editor.choice('prod').click();
  }, editor.status('prod'));
  await editor.line('2 instances').waitFor();
  await editor.until(() => row('["blog"]').click(), editor.status('Ln 5, Col 33'));
});

check('a template of any name gets errors before it is saved', async () => {
  await editor.open('web/start.sh:2:1');
  await editor.page.keyboard.insertText('echo ${[name]}');
  await errors().first().waitFor();
  assert.equal(editor.read('web/start.sh'), FILES['web/start.sh']);
});

check('a template is highlighted, and its preview follows typing', async () => {
  const { page } = editor;
  await editor.open('web/site.yaml.tftpl:6:1');
  await editor.status('Terraform Template').waitFor();
  await editor.line('endfor').locator('span > span', { hasText: /^endfor$/ }).waitFor();
  await editor.until(async () => {
    await editor.run('tfeach: Preview Template');
    await editor.choice('["shop"]').click();
  }, editor.line('- 443'));
  await editor.open('web/site.yaml.tftpl:6:1');
  await page.keyboard.insertText('count: ${length(ports)}\n');
  await editor.line('count: 2').waitFor();
  await page.locator('.tab', { hasText: '["shop"] in prod · site.yaml' }).waitFor();
  await editor.screenshot('preview');
  await page.keyboard.insertText('all: ${[name]}');
  await errors().first().waitFor();
  await editor.line('all: (fails)').waitFor();
});

check('Enter after `false` starts a new line', async () => {
  const { keyboard } = editor.page;
  await editor.open('typing/main.tf:6:1');
  await keyboard.type('  encrypted = f', { delay: 50 });
  await editor.until(() => keyboard.press('Control+Space'), editor.page.locator('.suggest-widget.visible', { hasText: 'false' }));
  await keyboard.type('alse', { delay: 50 });
  await keyboard.press('Enter');
  await editor.until(
    () => keyboard.press('Control+S'),
    () => editor.read('typing/main.tf').includes('encrypted'),
  );
  assert.match(editor.read('typing/main.tf'), /encrypted = false\n/);
});

check('with no other extension, a file is highlighted, completed, renamed in and formatted', async () => {
  const { page } = editor;
  const saves = (text: string) => editor.until(() => page.keyboard.press('Control+S'), () => editor.read('daily/main.tf').includes(text));
  await editor.open('daily/main.tf:3:10');
  await editor.status('Terraform (tfeach)').waitFor();
  await editor.line('output').locator('span > span:not(.mtk1)', { hasText: /^output$/ }).waitFor();
  await page.keyboard.type('.');
  await page.locator('.suggest-widget.visible', { hasText: 'region' }).waitFor();
  await page.keyboard.press('Enter');
  await saves('value=var.region');
  await editor.open('daily/main.tf:1:12');
  await editor.until(() => page.keyboard.press('F2'), page.locator('.rename-box input:focus'));
  await page.keyboard.type('zone');
  await page.keyboard.press('Enter');
  await saves('var.zone');
  await editor.until(() => editor.run('Format Document'), editor.line('value = var.zone'));
  await saves('value = ');
  assert.equal(editor.read('daily/main.tf'), 'variable "zone" {}\noutput "a" {\n  value = var.zone\n}\n');
});

check('a refused refactoring gives its reason', async () => {
  const { page } = editor;
  await editor.open('team/main.tf:1:3');
  const row = page.locator('.action-widget .monaco-list-row', { hasText: 'refused: keys repeat' });
  await editor.until(() => editor.run('Refactor...'), row);
  await editor.screenshot('refusal');
  await page.keyboard.press('Escape');
});

check('a key that collides is marked in its YAML file', async () => {
  await editor.open('pools/pools.yaml:2:1');
  await errors().first().waitFor();
});

check('a rename asks before it assumes the defaults', async () => {
  const { page } = editor;
  await editor.open('keys/main.tf:2:16');
  await editor.until(() => page.keyboard.press('F2'), page.locator('.rename-box input:focus'));
  await page.keyboard.type('www');
  await page.keyboard.press('Enter');
  const choice = page.locator('.notification-toast .monaco-button', { hasText: 'Rename, assuming' });
  await choice.waitFor();
  await editor.screenshot('question');
  await choice.click();
  await editor.line('terraform_data.host["www"]').waitFor();
});

check('a command opens the impact report', async () => {
  const git = (...words: string[]) => execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@b', ...words], { cwd: editor.project });
  git('init', '--quiet');
  git('add', 'team');
  git('commit', '--quiet', '--message', 'Add a team');
  editor.write('team/main.tf', FILES['team/main.tf'].replace('"user"', '"member"'));
  await editor.until(() => editor.run('tfeach: Show Impact'), editor.line('terraform_data.member'));
  await editor.page.locator('.tab', { hasText: 'impact.txt' }).first().waitFor();
});

check('the server restarts, and its log says so', async () => {
  const starts = editor.page.locator('.view-line', { hasText: 'Starting tfeach' });
  await editor.until(() => editor.run('tfeach: Show Log'), starts);
  await editor.until(() => editor.run('tfeach: Restart Server'), starts.nth(1));
  await editor.status('prod').waitFor();
});

check('an extension that claims the files and has a server gets them, and the everyday features', async () => {
  const { page } = editor;
  // Only a manifest stands in for HashiCorp's extension.
  await editor.install({
    publisher: 'hashicorp',
    name: 'terraform',
    contributes: { languages: [{ id: 'terraform', aliases: ['Claimed'], extensions: ['.tf'] }] },
  });
  editor.write('daily/late.tf', 'locals {\n  a = each.key\n}\n');
  await editor.open('daily/late.tf:2:3');
  await editor.status('Claimed').waitFor();
  await errors().first().waitFor();
  await editor.until(() => page.keyboard.press('Control+Shift+I'), page.getByText("There is no formatter for 'terraform' files"));
  await page.keyboard.press('Escape');
});

check('a missing server is explained', async () => {
  const message = editor.page.locator('.notification-toast', { hasText: 'There is no tfeach server at /missing' });
  let attempt = 0;
  await editor.until(() => editor.write('../data/Machine/settings.json', `{ "tfeach.path": "/missing/${attempt++}" }`), message);
});
