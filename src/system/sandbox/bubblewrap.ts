import type { Mount } from './mounts';

const ISOLATION = '--unshare-user --unshare-pid --unshare-ipc --die-with-parent --new-session --cap-drop ALL';
const SYSTEM = '--ro-bind / / --dev /dev --proc /proc';

/** The words that go before a command to confine it on Linux. The network stays the host's. */
export function bubblewrap(mounts: Mount[], cwd: string): string[] {
  // Sealed last, as inner mounts need their mount points made first. Many programs write to /tmp whatever TMPDIR says.
  const sealed = mounts.filter(({ access, isFolder, path }) => access === 'hidden' && isFolder && path !== '/tmp');
  return [
    'bwrap',
    ...`${ISOLATION} ${SYSTEM}`.split(' '),
    ...mounts.flatMap(mountArguments),
    ...sealed.flatMap(({ path }) => ['--remount-ro', path]),
    ...['--chdir', cwd, '--'],
  ];
}

function mountArguments({ path, access, isFolder }: Mount): string[] {
  if (access === 'write') return ['--bind', path, path];
  if (access === 'read') return ['--ro-bind', path, path];
  // A hidden file reads as empty. Many programs would stop at one that they cannot open.
  return isFolder ? ['--tmpfs', path] : ['--dev-bind', '/dev/null', path];
}

export function bubblewrapRemedy(failure: string): string {
  if (/was not found/.test(failure)) return 'Install bubblewrap, for example with "sudo apt install bubblewrap".';
  if (/uid map|RTM_NEWADDR/.test(failure))
    return 'AppArmor restricts user namespaces here, as on Ubuntu 24.04. Load an AppArmor profile that allows "userns" for /usr/bin/bwrap.';
  return 'Allow unprivileged user namespaces. A container needs seccomp and AppArmor profiles that permit them; WSL needs version 2.';
}
