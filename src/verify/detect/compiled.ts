import {
  anyLineMatches,
  type Findings,
  type Folder,
  findings,
  hasFile,
  hideOutput,
  present,
  readText,
  subfolders,
  upwards,
} from './folder';

export async function detectCargo(folder: Folder): Promise<Findings | undefined> {
  if (!folder.files.has('Cargo.toml')) return undefined;
  const [manifest, lock] = await Promise.all([readText(folder, 'Cargo.toml'), readText(folder, 'Cargo.lock')]);
  const isWorkspace = /^\s*\[workspace[\].]/m.test(manifest);
  const found = findings(folder, /^cargo$/, {
    // Else a known failure would keep the later crates' tests from running.
    tests: [`cargo test${isWorkspace ? ' --workspace' : ''} --no-fail-fast`],
    // With no lock file a fetch would write one. Cargo then fetches when it builds.
    setup: /^source = /m.test(lock) ? 'cargo fetch --locked' : undefined,
    run: folder.files.has('src/main.rs') ? 'cargo run' : undefined,
  });
  return { ...found, includesSubfolders: isWorkspace };
}

export async function detectGo(folder: Folder): Promise<Findings | undefined> {
  const { files } = folder;
  if (!files.has('go.mod')) return undefined;
  const commands = [...files].flatMap((file) => /^(cmd\/[\w-]+)\/main\.go$/.exec(file)?.[1] ?? []);
  const onlyCommand = commands.length === 1 ? `go run ./${commands[0]}` : undefined;
  return findings(folder, /^go$/, {
    tests: ['go test ./...'],
    setup: files.has('go.sum') && !files.has('vendor/modules.txt') ? 'go mod download' : undefined,
    run: files.has('main.go') ? 'go run .' : onlyCommand,
  });
}

export async function detectCMake(folder: Folder): Promise<Findings | undefined> {
  if (!isOutermost(folder, ['CMakeLists.txt'])) return undefined;
  const testing = '^[[:space:]]*(enable_testing|include *\\( *CTest)';
  if (!(await anyLineMatches(folder, testing, ['**/CMakeLists.txt', '**/*.cmake']))) return undefined;
  const options = (await readText(folder, 'CMakeLists.txt')).matchAll(/^\s*option\s*\(\s*(\w+)\s+"[^"]*"\s*(\w*)/gim);
  const switches = [...options]
    .filter(([, name = '', value]) => /(^|_)(BUILD|ENABLE|WITH)_(UNIT_?)?TEST(S|ING)?$/i.test(name) && value !== 'ON')
    .map(([, name]) => ` -D${name}=ON`);
  const out = subfolders(folder).has('build') ? 'cmake-build' : 'build';
  const build = `cmake -S . -B ${out}${switches.join('')} && cmake --build ${out} --parallel 4`;
  return findings(folder, /^(cmake|ctest)$/, {
    tests: [`${build} && ctest --test-dir ${out} --output-on-failure`],
    setup: await hideOutput(folder, out),
  });
}

export async function detectGradle(folder: Folder): Promise<Findings | undefined> {
  const names = ['settings.gradle', 'settings.gradle.kts', 'build.gradle', 'build.gradle.kts'];
  if (!isOutermost(folder, names)) return undefined;
  // A daemon would outlive the check.
  const flags = 'test --continue --no-daemon --console=plain';
  const tests = [...present(folder, ['gradlew']).map(() => `./gradlew ${flags}`), `gradle ${flags}`];
  return findings(folder, /^(\.\/gradlew|gradle)$/, { tests });
}

export async function detectMaven(folder: Folder): Promise<Findings | undefined> {
  if (!isOutermost(folder, ['pom.xml'])) return undefined;
  const flags = '--batch-mode --fail-at-end test';
  const tests = [...present(folder, ['mvnw']).map(() => `./mvnw ${flags}`), `mvn ${flags}`];
  return findings(folder, /^(\.\/mvnw|mvn)$/, { tests });
}

export async function detectDotnet(folder: Folder): Promise<Findings | undefined> {
  const [solution] = [...folder.files].filter((file) => /^\w[\w.-]*\.slnx?$/.test(file));
  if (!solution && !hasFile(folder, /^[^/]+\.(cs|fs|vb)proj$/)) return undefined;
  const target = solution ? ` ${solution}` : '';
  const frameworks = 'Microsoft\\.NET\\.Test\\.Sdk|xunit|nunit|mstest|tunit';
  if (!solution && !(await anyLineMatches(folder, frameworks, ['*proj']))) return undefined;
  const found = findings(folder, /^dotnet$/, { tests: [`dotnet test${target}`], setup: `dotnet restore${target}` });
  return { ...found, includesSubfolders: true };
}

/** These build tools reach a subproject from the top of its build. */
function isOutermost(folder: Folder, names: string[]): boolean {
  return upwards(folder).findLast((each) => present(each, names).length > 0) === folder;
}
