import { statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { realTarget } from '../../system/files';
import { isWithin } from '../../system/sandbox/mounts';
import type { SeatSpec } from '../agent';
import { startFolder } from '../start-folder';
import { configFolder } from './user-settings';

/** These reach other sessions, or make and enter other worktrees from outside the sandbox. */
const BEYOND_THE_SEAT = ['SendMessage', 'ListAgents', 'EnterWorktree', 'ExitWorktree', 'Agent(isolation:*)'];

/** Their approval would leave the worktree closed, so plans come through our own tool. */
const OWN_PLANNING = ['EnterPlanMode', 'ExitPlanMode'];

const ALLOWED = {
  sandbox: ['Bash', 'Read(//**)', 'WebFetch', 'WebSearch'],
  prompts: [],
  off: ['Bash', 'Read(//**)', 'WebFetch', 'WebSearch', 'Edit(//**)'],
};

/** The sandbox holds the shell; permission rules hold the file tools, which run outside it. */
export function confinementSettings(spec: SeatSpec): { permissions: object; sandbox: object } {
  const { mode, readOnly } = spec.confinement;
  const secret = hiddenPaths(spec).filter((path) => !holdsAny(path, neededPaths(spec)));
  const frozen = readOnly.filter((path) => !holdsAny(path, writablePaths(spec)));
  const denied = [...pathRules('Read', secret), ...pathRules('Edit', [...secret, ...frozen])];
  return {
    permissions: {
      allow: ['mcp__pair_watch', ...ALLOWED[mode]],
      deny: [
        ...BEYOND_THE_SEAT,
        ...(mode === 'off' ? [] : denied),
        ...(spec.readsOnly ? [...OWN_PLANNING, ...pathRules('Edit', [spec.worktree])] : []),
      ],
      additionalDirectories: writablePaths(spec).filter((path) => path !== startFolder(spec)),
    },
    sandbox: mode === 'sandbox' ? sandboxSettings(spec) : { enabled: false },
  };
}

function sandboxSettings(spec: SeatSpec): object {
  const { grants, revealed = [] } = spec.confinement;
  const readOnly = [...spec.confinement.readOnly, ...(spec.readsOnly ? [spec.worktree] : [])];
  const { root } = spec.repository;
  const onMac = process.platform === 'darwin';
  const sockets = grants.flatMap((grant) => (grant.kind === 'socket' ? grant.path : []));
  const ports = [spec.endpoint.port, ...grants.flatMap((grant) => (grant.kind === 'port' ? grant.port : []))];
  const hidden = hiddenPaths(spec).filter((path) => !sockets.includes(path));
  return {
    enabled: true,
    // This and `disabled` below outrank a user's setting that confines only the network.
    limits: 'all',
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    autoAllowBashIfSandboxed: true,
    excludedCommands: grants.flatMap((grant) => (grant.kind === 'unconfined' && !spec.readsOnly ? grant.command : [])),
    network: {
      // Our HTTP hooks pass through this list too.
      allowedDomains: ['*', ...ports.flatMap((port) => [`127.0.0.1:${port}`, `localhost:${port}`])],
      strictAllowlist: true,
      // Linux hides a socket with its path. To macOS a connection is network traffic, so the open ones are listed.
      ...(onMac ? { allowUnixSockets: [spec.worktree, spec.tempDir, ...sockets] } : { allowAllUnixSockets: true }),
      // Go programs, gh among them, check certificates through this service.
      allowMachLookup: onMac ? ['com.apple.trustd.agent'] : undefined,
      allowLocalBinding: true,
    },
    filesystem: {
      disabled: false,
      allowWrite: writablePaths(spec),
      // The user's own settings may open the main checkout.
      denyWrite: holdsAny(root, writablePaths(spec)) ? readOnly : [...readOnly, root],
      denyRead: hidden,
      allowRead: [...neededPaths(spec), ...sockets]
        .filter((path) => hidden.some((folder) => holdsAny(folder, [path])))
        .concat(revealed),
    },
  };
}

/** The first of these paths that only a person may let the seat edit, whatever their own allow rules say. */
export function outsideConfinement(spec: SeatSpec, paths: string[]): string | undefined {
  if (spec.confinement.mode === 'off') return undefined;
  const config = configFolder(spec.env);
  const folders = [...writablePaths(spec), join(config, 'plans')].map(realTarget);
  const isMemory = (path: string): boolean => /^projects\/[^/]+\/memory\//.test(relative(realTarget(config), path));
  // Claude Code itself refuses to write to a link that leads nowhere yet.
  return paths.map(realTarget).find((path) => !isMemory(path) && !folders.some((folder) => holdsAny(folder, [path])));
}

/** A leading `//` makes a rule absolute; the rest is a gitignore pattern. */
export function pathRules(tool: 'Read' | 'Edit', paths: string[]): string[] {
  return paths.map((path) => {
    const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? true;
    return `${tool}(/${path.replace(/[*?[\]\\]/g, '\\$&')}${isFolder ? '/**' : ''})`;
  });
}

export function holdsAny(folder: string, paths: string[]): boolean {
  return paths.some((path) => isWithin(path, folder));
}

function writablePaths({ confinement, worktree, tempDir }: SeatSpec): string[] {
  const granted = confinement.grants.flatMap((grant) => (grant.kind === 'write' ? grant.path : []));
  return [...new Set([worktree, tempDir, ...confinement.writable, ...granted])];
}

function neededPaths(spec: SeatSpec): string[] {
  return [spec.repository.root, spec.repository.commonDir, ...writablePaths(spec)];
}

function hiddenPaths({ confinement: { hidden }, privateDir, socketDir }: SeatSpec): string[] {
  const covered = (path: string): boolean => hidden.some((folder) => holdsAny(folder, [path]));
  return [...hidden, ...[privateDir, socketDir].filter((path) => !covered(path))];
}
