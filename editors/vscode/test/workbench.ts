// code-server with only the packaged extension installed, in Chromium.
import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';

import { createVSIX } from '@vscode/vsce';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';

/** Only a failure takes this long. */
const DEADLINE = 240_000;
/** How long to wait for an effect before acting again. The workbench drops keys that come while it is busy. */
const PATIENCE = 5_000;

const USER_SETTINGS = {
  'telemetry.telemetryLevel': 'off',
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.editor.enablePreview': false,
  'security.workspace.trust.startupPrompt': 'never',
  'security.workspace.trust.banner': 'never',
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'explorer.compactFolders': false,
  'files.autoSave': 'off',
};

function required(name: string): string {
  return process.env[name] ?? assert.fail(`${name} is not set; run scripts/test-vscode.sh`);
}

export class Workbench {
  private readonly scratch = mkdtempSync(join(tmpdir(), 'tfeach-vscode-'));
  readonly project = join(this.scratch, 'project');
  private readonly env = { ...process.env, EXTENSIONS_GALLERY: '{}', XDG_CONFIG_HOME: this.scratch, XDG_DATA_HOME: this.scratch };
  private readonly folders = ['--user-data-dir', join(this.scratch, 'data'), '--extensions-dir', join(this.scratch, 'extensions')];
  private server?: ChildProcess;
  private browser?: Browser;
  page!: Page;

  /** `name` is relative to the project. */
  write(name: string, text: string): void {
    mkdirSync(dirname(join(this.project, name)), { recursive: true });
    writeFileSync(join(this.project, name), text);
  }

  read(name: string): string {
    return readFileSync(join(this.project, name), 'utf8');
  }

  /** The project is not trusted, as on first opening it. */
  async start(): Promise<void> {
    this.write('../data/User/settings.json', JSON.stringify(USER_SETTINGS));
    this.write('../data/Machine/settings.json', '{}');
    const { env, folders } = this;
    execFileSync('code-server', [...folders, '--install-extension', required('TFEACH_VSIX')], { env });
    const options = '--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy';
    const server = spawn('code-server', [...folders, ...options.split(' ')], { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
    this.server = server;
    const address = await new Promise<string>((resolve, reject) => {
      server.on('exit', () => reject(new Error('code-server ended')));
      createInterface(server.stdout).on('line', (line) => /listening on (http\S+)/.exec(line)?.slice(1).forEach(resolve));
    });
    const quiet = 'gpu quic background-networking component-update sync'.split(' ').map((name) => `--disable-${name}`);
    this.browser = await chromium.launch({ executablePath: required('CHROMIUM'), args: [...quiet, '--no-first-run'], timeout: DEADLINE });
    this.page = await this.browser.newPage({ viewport: { width: 1280, height: 800 } });
    this.page.setDefaultTimeout(DEADLINE);
    await this.page.goto(`${address}?folder=${encodeURIComponent(this.project)}`);
  }

  /** Adds an extension that has nothing but a manifest, and reloads the window. */
  async install(manifest: object): Promise<void> {
    const [cwd, packagePath] = [join(this.scratch, 'other'), join(this.scratch, 'other.vsix')];
    this.write('../other/package.json', JSON.stringify({ version: '1.0.0', engines: { vscode: '^1.91.0' }, files: ['package.json'], ...manifest }));
    await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
    execFileSync('code-server', [...this.folders, '--install-extension', packagePath], { env: this.env });
    await this.page.reload();
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      process.kill(-this.server.pid, 'SIGKILL');
      await once(this.server, 'exit');
    }
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 10 });
  }

  /** Repeats `act`, which must be harmless to repeat, until it has its effect. */
  async until(act: () => unknown, effect: Locator | (() => boolean)): Promise<void> {
    for (const end = Date.now() + DEADLINE; ; ) {
      this.page.setDefaultTimeout(4 * PATIENCE);
      try {
        await act();
        await (typeof effect === 'function' ? holds(effect) : effect.first().waitFor({ timeout: PATIENCE }));
        return;
      } catch (error) {
        if (Date.now() > end || this.page.isClosed()) {
          throw error;
        }
      } finally {
        this.page.setDefaultTimeout(DEADLINE);
      }
    }
  }

  /** Types into the quick input and picks a row. Any change of focus closes that, so this is for use in `until`. */
  private async choose(query: string, row: string): Promise<void> {
    await this.page.keyboard.press('Escape');
    await this.page.keyboard.press('F1');
    await this.page.locator('.quick-input-widget input').fill(query);
    await this.choice(row).click();
  }

  choice(text: string): Locator {
    return this.page.locator('.quick-input-list .monaco-list-row', { hasText: text }).first();
  }

  async run(command: string): Promise<void> {
    await this.choose(`>${command}`, command);
  }

  /** `place` is a path with a line and column, such as `main.tf:3:1`. */
  async open(place: string): Promise<void> {
    const name = place.replace(/:.*/, '').replace(/.*\//, '');
    const [, line, column] = place.split(':');
    await this.until(
      async () => {
        await this.choose(join(this.project, place), name);
        await this.page.locator('.editor-group-container.active .tab.active', { hasText: name }).waitFor();
      },
      this.status(`Ln ${line}, Col ${column}`),
    );
  }

  status(text: string): Locator {
    return this.page.locator('.statusbar-item', { hasText: text }).first();
  }

  /** A line on show in any editor. */
  line(text: string): Locator {
    return this.page.locator('.view-line', { hasText: text }).first();
  }

  /** Saves a picture if `TFEACH_SCREENSHOTS` names a folder. */
  async screenshot(name: string): Promise<void> {
    if (process.env.TFEACH_SCREENSHOTS) {
      await this.page.screenshot({ path: join(process.env.TFEACH_SCREENSHOTS, `${name}.png`) });
    }
  }
}

async function holds(condition: () => boolean): Promise<void> {
  for (const end = Date.now() + PATIENCE; !condition(); await pause(100)) {
    assert(Date.now() < end, `it never came true that ${condition.toString()}`);
  }
}
