import { everyNamed, type Findings, type Folder, present, readText } from './folder';

export async function detectCargo(folder: Folder): Promise<Findings | undefined> {
  if (!folder.files.has('Cargo.toml')) return undefined;
  const [manifest, lock] = await Promise.all([readText(folder, 'Cargo.toml'), readText(folder, 'Cargo.lock')]);
  return {
    // Else a known failure would keep the later crates' tests from running.
    test: `cargo test${/^\s*\[workspace[\].]/m.test(manifest) ? ' --workspace' : ''} --no-fail-fast`,
    // With no lock file a fetch would write one. Cargo then fetches when it builds.
    setup: /^source = /m.test(lock) ? 'cargo fetch --locked' : undefined,
    run: folder.files.has('src/main.rs') ? 'cargo run' : undefined,
    manifests: [...everyNamed(folder, 'Cargo.toml'), ...present(folder, ['Cargo.lock'])],
  };
}

export async function detectGo(folder: Folder): Promise<Findings | undefined> {
  const { files } = folder;
  if (!files.has('go.mod')) return undefined;
  const commands = [...files].flatMap((file) => /^(cmd\/[\w-]+)\/main\.go$/.exec(file)?.[1] ?? []);
  const onlyCommand = commands.length === 1 ? `go run ./${commands[0]}` : undefined;
  return {
    test: 'go test ./...',
    setup: files.has('go.sum') && !files.has('vendor/modules.txt') ? 'go mod download' : undefined,
    run: files.has('main.go') ? 'go run .' : onlyCommand,
    manifests: present(folder, ['go.mod', 'go.sum', 'go.work']),
  };
}

export async function detectMake(folder: Folder): Promise<Findings | undefined> {
  const [name] = present(folder, ['GNUmakefile', 'makefile', 'Makefile']);
  if (!name) return undefined;
  const rules = (await readText(folder, name)).matchAll(/^(\w[^:=#\n]*):(?!:?=)/gm);
  const targets = new Set([...rules].flatMap(([, names = '']) => names.split(/\s+/)));
  const make = (...choices: string[]): string | undefined => {
    const target = choices.find((choice) => targets.has(choice));
    return target && `make ${target}`;
  };
  return { test: make('test', 'check', 'tests'), run: make('dev', 'run', 'start'), manifests: [] };
}
