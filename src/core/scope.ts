import picomatch from 'picomatch';

/** An empty scope is the whole repository. An entry is a glob, a file or a folder; `!entry` takes paths out. */
export function inScope(scope: string[], path: string): boolean {
  return scopeMatcher(scope)(path);
}

/** `inScope` with the globs compiled once, for many paths. */
export function scopeMatcher(scope: string[]): (path: string) => boolean {
  const { included, excluded } = splitScope(scope);
  const includes = included.map(entryMatcher);
  const excludes = excluded.map(entryMatcher);
  return (path) => {
    const matches = (matcher: (path: string) => boolean): boolean => matcher(normalise(path));
    return includes.some(matches) && !excludes.some(matches);
  };
}

/** Whether some path could lie in both. Where two globs leave that open, the answer is yes. */
export function scopesOverlap(a: string[], b: string[]): boolean {
  const left = splitScope(a);
  const right = splitScope(b);
  const excludes = [...left.excluded, ...right.excluded].map(entryMatcher);
  // Read as a path, an entry that an exclusion matches lies wholly inside that exclusion.
  const kept = (entry: string): boolean => !excludes.some((matches) => matches(entry));
  return left.included
    .filter(kept)
    .some((one) => right.included.filter(kept).some((other) => segmentsMeet(one.split('/'), other.split('/'))));
}

function normalise(entry: string): string {
  const path = entry
    .trim()
    .replace(/^(\.?\/)+/, '')
    .replace(/\/+$/, '');
  return path === '' || path === '.' ? '**' : path;
}

function splitScope(scope: string[]): { included: string[]; excluded: string[] } {
  const entries = scope.map((entry) => entry.trim()).filter(Boolean);
  const included = entries.filter((entry) => !entry.startsWith('!')).map(normalise);
  const excluded = entries.filter((entry) => entry.startsWith('!')).map((entry) => normalise(entry.slice(1)));
  return { included: included.length > 0 ? included : ['**'], excluded };
}

function entryMatcher(entry: string): (path: string) => boolean {
  // `src/*` names the files of one folder; any other entry also covers what lies below it.
  const glob = picomatch(entry.endsWith('*') ? entry : [entry, `${entry}/**`], { dot: true });
  // Real folders have names such as `app/[id]` and `(auth)`, so the literal reading counts too.
  const literal = entry.replace(/\/\*\*$/, '');
  return (path) => path === literal || path.startsWith(`${literal}/`) || glob(path);
}

function segmentsMeet(a: string[], b: string[]): boolean {
  const [one, ...restOfA] = a;
  const [other, ...restOfB] = b;
  if (one === undefined || other === undefined) return true;
  if (one === '**' || other === '**' || /\{[^}]*$/.test(one) || /\{[^}]*$/.test(other)) {
    const [lastOfA = '', lastOfB = ''] = [a.at(-1), b.at(-1)];
    return !(namesFiles(lastOfA) && namesFiles(lastOfB)) || namesMeet(lastOfA, lastOfB);
  }
  if (!namesMeet(one, other)) return false;
  if (restOfA.length === 0 && restOfB.length > 0) return !namesFiles(one);
  if (restOfB.length === 0 && restOfA.length > 0) return !namesFiles(other);
  return segmentsMeet(restOfA, restOfB);
}

function namesFiles(segment: string): boolean {
  return /.\.\w+$/.test(segment);
}

function namesMeet(a: string, b: string): boolean {
  const isGlob = (name: string): boolean => picomatch.scan(name).isGlob;
  if (a === b) return true;
  if (!isGlob(a)) return picomatch.isMatch(a, b, { dot: true });
  if (!isGlob(b)) return picomatch.isMatch(b, a, { dot: true });
  const [headA = '', headB = ''] = [a, b].map((name) => /^[\w.-]*/.exec(name)?.[0]);
  const [tailA = '', tailB = ''] = [a, b].map((name) => /[\w.-]*$/.exec(name)?.[0]);
  return (headA.startsWith(headB) || headB.startsWith(headA)) && (tailA.endsWith(tailB) || tailB.endsWith(tailA));
}
