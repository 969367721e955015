import type { Secret } from '../audit/evidence';
import type { FileChange } from '../core/audit';
import { type KnownSecret, TOKEN_PREFIX } from './secrets';

/** What every credential that the scanner knows begins with. Without one, the scanner is not loaded. */
const HINT = new RegExp(
  `${TOKEN_PREFIX}|PRIVATE KEY|secret_?access_?key|_authToken|://[^\\s:/@]{1,99}:[^\\s/@]{1,99}@`,
  'i',
);
const PLACEHOLDER = /example|placeholder|dummy|fake|your|(.)\1{7}|1234567|abcdefg/i;
/** Issuers whose tokens the scanner's rules do not know, or know in one length only. */
const OTHER_ISSUERS = {
  stripe: /\b[sr]k_live_[A-Za-z\d]{24,}/,
  gitlab: /\bglpat-[\w-]{20,}/,
  openai: /\bsk-(?:proj|svcacct)-[\w-]{40,}/,
};
const PRIVATE_KEY_LINES = 120;

/** Credentials on added lines: those that the scanner knows by their form, and the person's own. */
export async function findSecrets(changes: FileChange[], known: KnownSecret[] = []): Promise<Secret[]> {
  const own = changes.flatMap(({ path, addedLines, before, after }) =>
    known
      .filter(({ value }) => after.includes(value) && !before.includes(value))
      .flatMap(({ name, value }) =>
        addedLines
          .filter(({ text }) => text.includes(value.split('\n')[0] ?? value))
          .map(({ line }) => ownSecret({ name, value }, path, line)),
      ),
  );
  const isOther = ({ path, line }: Secret): boolean => !own.some((one) => one.path === path && one.line === line);
  return [...own, ...(await scan(changes)).filter(isOther)];
}

export function ownSecret({ name = 'secret' }: KnownSecret, path: string, line: number): Secret {
  return { path, line, kind: `the person's own ${name}`, generic: false, own: true };
}

async function scan(changes: FileChange[]): Promise<Secret[]> {
  const lines = changes.flatMap(({ path, addedLines, before }) =>
    addedLines
      .flatMap(({ text }, at) =>
        HINT.test(text) && !before.includes(text)
          ? addedLines.slice(at, at + (/BEGIN.{0,20} PRIVATE KEY/.test(text) ? PRIVATE_KEY_LINES : 1))
          : [],
      )
      .map((line) => ({ path, ...line })),
  );
  if (lines.length === 0) return [];
  const [{ lintSource }, { rules }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  const content = lines.map(({ text }) => text).join('\n');
  const { messages } = await lintSource({
    source: { content, filePath: 'added', contentType: 'text' },
    options: {
      maskSecrets: true,
      noPhysicFilePath: true,
      config: {
        // A comment in the candidate must not switch the scan off.
        rules: rules
          .filter(({ meta }) => meta.type === 'scanner')
          .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
      },
    },
  });
  const scanned = messages.flatMap(({ loc, range, ruleId }) => {
    const place = lines[loc.start.line - 1];
    const kind = ruleId.replace('@secretlint/secretlint-rule-', '');
    const generic =
      /basicauth|database/.test(kind) || (kind !== 'privatekey' && PLACEHOLDER.test(content.slice(...range)));
    return place ? [{ path: place.path, line: place.line, kind, generic }] : [];
  });
  const others = lines.flatMap(({ path, line, text }) =>
    Object.entries(OTHER_ISSUERS).flatMap(([kind, pattern]) => {
      const token = pattern.exec(text)?.[0];
      const known = scanned.some((secret) => secret.path === path && secret.line === line);
      return token && !known ? [{ path, line, kind, generic: PLACEHOLDER.test(token) }] : [];
    }),
  );
  return [...scanned, ...others];
}
