// Finding the server, and saying what to do when it does not run.
import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import * as path from 'node:path';
import { promisify } from 'node:util';

import * as vscode from 'vscode';

export interface Program {
  command: string;
  /** Not the workspace, where Windows would look for a program before it looks on `PATH`. */
  cwd: string;
  isBundled: boolean;
}

export function findProgram(context: vscode.ExtensionContext): Program {
  const given = vscode.workspace.getConfiguration('tfeach').get('path', '').trim();
  const bundled = context.asAbsolutePath(path.join('server', process.platform === 'win32' ? 'tfeach.exe' : 'tfeach'));
  return { command: given ? expand(given) : bundled, cwd: context.extensionPath, isBundled: !given };
}

/** A bare name is left to `PATH`. A relative path starts at the workspace only if that is trusted. */
function expand(given: string): string {
  if (/^~[/\\]/.test(given)) {
    return path.join(homedir(), given.slice(2));
  }
  const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  return folder && path.basename(given) !== given ? path.resolve(folder, given) : given;
}

/** Throws if the program does not run. */
export async function versionOf({ command, cwd }: Program): Promise<string> {
  const { stdout } = await promisify(execFile)(command, ['--version'], { cwd, timeout: 60_000 });
  if (!stdout.startsWith('tfeach ')) {
    throw new Error('it is another program');
  }
  return stdout.trim();
}

export async function explainFailure({ command, isBundled }: Program, error: unknown): Promise<void> {
  const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
  const problem = isMissing ? `There is no tfeach server at ${command}.` : `The tfeach server at ${command} does not start.`;
  const remedy = isBundled
    ? `Install the extension's .vsix for ${process.platform}-${process.arch}, or set tfeach.path to a tfeach program.`
    : 'Correct the setting tfeach.path, or clear it to use the server inside the extension.';
  // A notification turns `[text](target)` into a link.
  const message = `${problem} ${remedy}`.replaceAll('](', '] (');
  const choice = await vscode.window.showErrorMessage(message, 'Open Setting', 'Show Log');
  if (choice === 'Open Setting') {
    await vscode.commands.executeCommand('workbench.action.openSettings', 'tfeach.path');
  } else if (choice) {
    await vscode.commands.executeCommand('tfeach.showLog');
  }
}
