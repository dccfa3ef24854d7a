// The server's requests beyond LSP. docs/features.md describes them.
import {
  type Location,
  NotificationType0,
  RequestType,
  RequestType0,
  type TextDocumentPositionParams,
} from 'vscode-languageclient/node';

export interface Environments {
  names: string[];
  active: string | null;
  environments: { root: string; name: string | null; kind: string; workspace: string | null; files: string[] }[];
}

export interface InstanceNode {
  kind: 'resource' | 'data' | 'module' | 'instance' | 'unexpanded' | 'unused';
  label: string;
  remark?: string | null;
  change?: 'create' | 'update' | 'replace' | 'destroy' | 'move' | 'forget' | 'import';
  location?: Location | null;
  children: InstanceNode[];
}

export interface Instances {
  /** The module's folder. */
  module: string;
  /** The roots and environments in which the module is used. */
  trees: string[];
  tree: string;
  totals: string;
  nodes: InstanceNode[];
}

export interface RenderingId {
  uri: string;
  id: string;
}

export interface Rendering extends RenderingId {
  label: string;
}

export const analysed = new NotificationType0('tfeach/analysed');
export const environments = new RequestType0<Environments, void>('tfeach/environments');
export const outsideEnvironment = new RequestType<{ uris: string[] }, string[], void>('tfeach/outsideEnvironment');
export const filesRead = new RequestType<{ uris: string[] }, string[], void>('tfeach/filesRead');
export const instances = new RequestType<{ uri: string; tree?: string }, Instances | null, void>('tfeach/instances');
export const renderings = new RequestType<TextDocumentPositionParams, Rendering[], void>('tfeach/renderings');
export const render = new RequestType<RenderingId, string | null, void>('tfeach/render');
