import type { Mount } from './mounts';

export const seatbeltRemedy = 'sandbox-exec cannot run inside another sandbox. Start Pair Watch from outside of one.';

/** The words that go before a command to confine it on macOS. Later rules win, and paths travel as parameters. */
export function seatbelt(mounts: Mount[]): string[] {
  const profile = [
    '(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev"))',
    '(deny signal) (allow signal (target same-sandbox)) (deny appleevent-send) (deny lsopen)',
    ...mounts.map(({ access }, index) => rules(access, `(subpath (param "P${index}"))`)),
  ];
  const parameters = mounts.flatMap(({ path }, index) => ['-D', `P${index}=${path}`]);
  return ['/usr/bin/sandbox-exec', '-p', profile.join('\n'), ...parameters];
}

function rules(access: Mount['access'], path: string): string {
  const reach = access === 'hidden' ? 'deny' : 'allow';
  const write = access === 'write' ? 'allow' : 'deny';
  return `(${reach} file-read-data ${path}) (${write} file-write* ${path}) (${reach} network-outbound (remote unix-socket ${path}))`;
}
