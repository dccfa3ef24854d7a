// The status bar item that shows and picks the environment. The setting is the only record of the choice.
import * as vscode from 'vscode';

import { coalesce } from './coalesce';
import { environments } from './protocol';
import type { Server } from './server';

const ALL = 'All environments';

export function showEnvironment(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('tfeach.environment', vscode.StatusBarAlignment.Left);
  item.name = 'tfeach Environment';
  item.command = 'tfeach.pickEnvironment';
  const update = coalesce(async () => {
    const { names = [], active = null } = (await server.ask((client) => client.sendRequest(environments))) ?? {};
    const isMissing = active !== null && !names.includes(active);
    item.text = `$(${isMissing ? 'warning' : 'layers'}) ${active?.replaceAll('$(', '\\$(') ?? ALL}`;
    item.tooltip = isMissing ? 'tfeach: there is no such environment, so all are shown' : 'tfeach: select the environment';
    item[names.length > 0 || isMissing ? 'show' : 'hide']();
  });
  return vscode.Disposable.from(item, server.onDidChange(update));
}

export async function pickEnvironment(server: Server): Promise<void> {
  const { names = [], active = null } = (await server.ask((client) => client.sendRequest(environments))) ?? {};
  if (names.length === 0 && active === null) {
    void vscode.window.showInformationMessage(
      'tfeach found no environments. Each values file such as envs/prod.tfvars is one, and tfeach.toml can name them.',
    );
    return;
  }
  const items = ['', ...names].map((name) => ({
    name,
    label: name || ALL,
    description: name === (active ?? '') ? 'active' : undefined,
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: 'The environment that tfeach evaluates' });
  if (picked) {
    await selectEnvironment(picked.name);
  }
}

export async function selectEnvironment(name: string): Promise<void> {
  const section = vscode.workspace.getConfiguration('tfeach');
  const hasFolder = vscode.workspace.workspaceFolders !== undefined;
  // An empty name needs writing only to override the user's own setting.
  const isNeeded = name !== '' || (hasFolder && Boolean(section.inspect('environment')?.globalValue));
  const target = hasFolder ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global;
  await section.update('environment', isNeeded ? name : undefined, target);
}
