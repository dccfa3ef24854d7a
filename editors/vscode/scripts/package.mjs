// Builds the extension for one platform, with the server inside.
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import process from 'node:process';
import { parseArgs } from 'node:util';

import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

const text = { type: 'string' };
const options = { server: text, notices: text, target: text, out: text };
const { server, notices, target, out } = parseArgs({ options }).values;
// npm runs a script in the package's folder, and paths are meant from where npm was run.
const given = (path) => resolve(process.env.INIT_CWD ?? '.', path);
if (!server || !target || !existsSync(given(server))) {
  process.stderr.write('usage: npm run package -- --server BINARY --target linux-x64 [--notices FILE] [--out FILE]\nBINARY must exist\n');
  process.exit(2);
}

/** The licences of the packages that these files belong to. */
function licences(files) {
  const packages = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const texts = [...packages].sort().map((folder) => {
    const own = readdirSync(folder).filter((name) => /^licen[cs]e|notice/i.test(name));
    return [`======== ${folder}`, ...own.map((name) => readFileSync(join(folder, name), 'utf8'))].join('\n\n');
  });
  return ['The extension contains the following packages.', ...texts].join('\n\n');
}

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const packagePath = out ? given(out) : resolve('dist', `tfeach-${manifest.version}-${target}.vsix`);
const stage = mkdtempSync(join(tmpdir(), 'tfeach-vsix-'));
try {
  const program = join(stage, 'server', target.startsWith('win32') ? 'tfeach.exe' : 'tfeach');
  cpSync(given(server), program, { dereference: true });
  chmodSync(program, 0o755);
  const copied = ['README.md', 'language-configuration.json', 'terraform-configuration.json', 'syntaxes'];
  copied.forEach((name) => cpSync(name, join(stage, name), { recursive: true }));
  cpSync('../../LICENSE', join(stage, 'LICENSE'));
  const files = [...copied, 'LICENSE', 'NOTICES.txt', 'dist', 'server'];
  writeFileSync(join(stage, 'package.json'), JSON.stringify({ ...manifest, files, scripts: undefined }, null, 2));
  const outfile = join(stage, manifest.main);
  const bundling = { bundle: true, platform: 'node', external: ['vscode'], outfile, metafile: true };
  const { metafile } = await build({ entryPoints: ['src/extension.ts'], ...bundling });
  const ofServer = notices ? readFileSync(given(notices), 'utf8') : '';
  writeFileSync(join(stage, 'NOTICES.txt'), `${licences(Object.keys(metafile.inputs))}\n${ofServer}`);
  mkdirSync(dirname(packagePath), { recursive: true });
  await createVSIX({ cwd: stage, target, packagePath, dependencies: false, allowMissingRepository: true });
} finally {
  rmSync(stage, { recursive: true });
}
