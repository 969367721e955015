import type { Mount } from './mounts';

export const seatbeltRemedy = 'sandbox-exec cannot run inside another sandbox. Start Pair Watch from outside of one.';

interface Rule {
  path: string;
  access: Mount['access'] | 'no-sockets';
}

/** The words that go before a command to confine it on macOS. Later rules win, and paths travel as parameters. */
export function seatbelt(mounts: Mount[], sharedTemp: string[]): string[] {
  // Other programs keep sockets in the shared temp folders, such as the SSH agent's and the editor's.
  const shared = sharedTemp.map((path): Rule => ({ path, access: 'no-sockets' }));
  const all = [...mounts, ...shared].sort((a, b) => a.path.length - b.path.length);
  const profile = [
    '(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev"))',
    '(deny signal) (allow signal (target same-sandbox)) (deny appleevent-send) (deny lsopen)',
    // A sandboxed process cannot start a setuid program.
    '(allow process-exec (literal "/bin/ps") (with no-sandbox))',
    ...all.map(({ access }, index) => rules(access, `(subpath (param "P${index}"))`)),
  ];
  const parameters = all.flatMap(({ path }, index) => ['-D', `P${index}=${path}`]);
  return ['/usr/bin/sandbox-exec', '-p', profile.join('\n'), ...parameters];
}

function rules(access: Rule['access'], path: string): string {
  if (access === 'no-sockets') return `(deny network-outbound (remote unix-socket ${path}))`;
  const reach = access === 'hidden' ? 'deny' : 'allow';
  const write = access === 'write' ? 'allow' : 'deny';
  return `(${reach} file-read-data ${path}) (${write} file-write* ${path}) (${reach} network-outbound (remote unix-socket ${path}))`;
}
