const LOCK = /(?:^|\/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.(?:work\.)?sum|[^/]+\.lockb?)$/;
const GENERATED_PATH =
  /(?:^|\/)(?:__generated__|generated|__snapshots__|__pycache__)\/|\.(?:snap|map|pyc|tsbuildinfo|min\.\w+|pb\.go|gen\.\w+|generated\.\w+)$|_pb2\.py$|_gen\.go$/;
const GENERATED_HEADER = /@generated\b|\bgenerated\b.{0,80}do not (?:edit|modify)/i;

/** A lock file or a tool's output. A header counts only if the base had it too, since anyone can add one. */
export function isGenerated({ path, before }: { path: string; before: string }): boolean {
  return LOCK.test(path) || GENERATED_PATH.test(path) || GENERATED_HEADER.test(before.slice(0, 400));
}

export function isTestPath(path: string): boolean {
  return /(?:^|[/._-])(?:tests?|specs?|e2e|__tests__|testdata|conftest)(?:[/._-])|Tests?\.\w+$|\.(?:bats|snap|feature)$/.test(
    path,
  );
}

export function isFixture(path: string): boolean {
  return /(?:^|[/._-])(?:_*fixtures?_*|testdata|_*mocks?_*|examples?|samples?|templates?|_*snapshots?_*)(?:[/._-]|$)/i.test(
    path,
  );
}

export function isDocument(path: string): boolean {
  return /\.(?:mdx?|rst|txt|adoc)$|(?:^|\/)(?:LICENSE|CHANGELOG|README)[^/]*$/.test(path);
}

/** Part of what the project ships, as opposed to its tests, samples, documents and generated files. */
export function isProduct(change: { path: string; before: string }): boolean {
  const { path } = change;
  return !isTestPath(path) && !isFixture(path) && !isDocument(path) && !isGenerated(change);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** A file's name without its extensions and its marks as a test. */
export function stemOf(path: string): string {
  return baseName(path).replace(/^test_|(?:_test)?\..*$/g, '');
}
