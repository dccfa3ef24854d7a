import * as vscode from 'vscode';

import { isTerraform } from './documents';
import { pickEnvironment, selectEnvironment, showEnvironment } from './environment';
import { InstancesView } from './instances';
import { highlightUnclaimed } from './neighbours';
import { Previews } from './preview';
import type { Rendering } from './protocol';
import { Server } from './server';

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server: Server = new Server(context, {
    // Nothing highlights `terraform` code unless HashiCorp's extension is there.
    async provideHover(document, position, token, next) {
      const hover = await next(document, position, token);
      for (const content of hover?.contents.filter((it) => it instanceof vscode.MarkdownString) ?? []) {
        content.value = content.value.replace(/(?<=(?:^|\n\n)`{3,})terraform$/gm, 'tfeach-value');
      }
      return hover;
    },
    // The server's own commands work in any editor. VS Code has better ways to do two of their jobs.
    executeCommand(command, args: unknown[], next): unknown {
      const [argument] = args;
      if (command === 'tfeach.selectEnvironment') {
        return typeof argument === 'string' ? selectEnvironment(argument) : pickEnvironment(server);
      }
      const isTemplate = (argument as { of?: string } | undefined)?.of === 'template';
      return isTemplate ? previews.open(argument as Rendering) : next(command, args);
    },
  });
  const previews = new Previews(server);
  const instances = new InstancesView(server);
  const commands = {
    'tfeach.pickEnvironment': () => pickEnvironment(server),
    'tfeach.previewTemplate': () => previews.pick(),
    'tfeach.pickTree': () => instances.pickTree(),
    'tfeach.restart': () => server.restart(),
    'tfeach.showLog': () => server.log.show(),
  };
  context.subscriptions.push(
    previews,
    instances,
    showEnvironment(server),
    highlightUnclaimed(),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
  );
  running = server;
  void firstTerraformFile(context).then(() => server.restart());
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

/** Without another extension a `.tf` file is plain text, so any plain text activates this one. The server waits. */
function firstTerraformFile(context: vscode.ExtensionContext): Promise<void> {
  return new Promise((found) => {
    const check = (document: vscode.TextDocument) => isTerraform(document) && found();
    context.subscriptions.push(vscode.workspace.onDidOpenTextDocument(check));
    vscode.workspace.textDocuments.forEach(check);
    void vscode.workspace.findFiles('**/*.{tf,tofu,tf.json}', '**/node_modules', 1).then((files) => files.length > 0 && found());
  });
}
