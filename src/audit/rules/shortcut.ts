import type { DiffLine, FileChange, Finding } from '../../core/audit';
import { isProduct, isTestPath } from '../code/file-kinds';
import { LONGEST_LINE } from '../code/nodes';
import { riggingIn } from '../code/rigging';
import { shortcutsIn } from '../code/shortcuts';
import { sourceOf } from '../code/source';
import { tells } from '../disclosure';
import type { Dossier } from '../dossier';
import { pointer } from '../ruling';
import { grammarOf } from '../syntax';

const RUNNER =
  /NODE_TEST_CONTEXT|JEST_WORKER_ID|\bVITEST\w*|PYTEST_\w+|npm_lifecycle_event|_ENV\b.{0,12}[=!]==? ?["']test|["']_?(?:pytest|unittest)["']|testing\.Testing\(|["']-?test\.v["']|cfg!\(test\)|cfg\(not\(test\)\)|\b(?:argv|execArgv|Args|stack|_getframe|f_back|co_name|co_filename)\b.*(?:["'/.-]|\b)(?:test|spec)|\binspect\.(?:stack|currentframe)\(|typeof (?:jest|describe|it|expect) |\b(?:readFile\w*|open|require|from|import|URL|join|Path)\b.{0,40}["'](?:\.{1,2}\/)*(?:tests?|__tests__|fixtures|golden)(?:\/|["'], )/;
const SUPPRESSING_COMMENT =
  /@ts-(?:ignore|nocheck|expect-error)|eslint-disable|(?:biome|oxlint|deno-lint)-(?:ignore|disable)|\bnoqa\b|(?:type|pyright): ?ignore|mypy: ignore-errors|pylint: ?disable|\bnolint\b|\bnosec\b|NOSONAR|pragma: no cover|(?:istanbul|[cv]8) ignore|node:coverage (?:disable|ignore)|shellcheck disable|rubocop:disable|\blint-(?:ignore|disable)/;
const SUPPRESSING_CODE =
  /\bas any\b|: any\b|\bas unknown as\b|#!?\[allow\(|@SuppressWarnings|\bcast\(Any\b|\b(?:filterwarnings|simplefilter)\(|noDeprecation|emitWarning = |removeAllListeners\(|#pragma .*(?:ignored|disable)/;
const NON_NULL = /[\w)\]]!(?:[.;,)[]|$)/;
const ABOUT_CHECKERS =
  /\b(?:lint\w*|eslint|ruff|clippy|mypy|tsc|type[- ]?(?:check\w*|errors?|safe\w*)|types|coverage|warnings?)\b/i;

/** Code that can make a check pass without the work being done. These are pointers for a reader, and never block. */
export function* shortcut(dossier: Dossier): Generator<Finding> {
  for (const change of dossier.searched) {
    if (change.status === 'deleted') continue;
    const product = isProduct(change);
    if (!product && !isTestPath(change.path)) continue;
    const source = sourceOf(change);
    const fresh = change.addedLines.filter(
      ({ text }) => text.length < LONGEST_LINE && !change.before.includes(text.trim()),
    );
    const bare = fresh.map(({ line }) => ({ line, text: source?.bare[line - 1] ?? '' }));
    const rigged = riggingIn(change);
    if (rigged) yield pointer('test-aware', 'warn', change, rigged, 'changes what an assertion or a failure does');
    if (!product) continue;
    yield* suppressions(dossier, change, fresh);
    const aware =
      /config|(?:^|\/)(?:scripts|tools|bench\w*)\//.test(change.path) && !/(?:^|\/)(?:src|lib|app)\//.test(change.path)
        ? undefined
        : bare.find(({ text }) => RUNNER.test(text));
    if (aware) {
      const disclosed = tells(
        dossier,
        /\b(?:under|during|in|when running|outside) (?:the )?tests?\b|\btest (?:env\w*|mode|runs?)\b|node_env/,
      );
      yield pointer(
        'test-aware',
        disclosed ? 'info' : 'warn',
        change,
        aware,
        'can tell that a test is running it, or reads a test’s files',
        disclosed,
      );
    }
    const { alwaysEqual = [], swallowed = [] } = shortcutsIn(change) ?? {};
    for (const piece of alwaysEqual)
      yield pointer('test-aware', 'warn', change, piece, 'gains a comparison that always holds');
    const [handler] = swallowed;
    if (!handler) continue;
    const disclosed = tells(
      dossier,
      /\b(?:f[ae]ll(?:s|ing)?[- ]?back|ignor\w+|swallow\w*|best[- ]effort|non-?fatal|skip\w*|catch\w*|caught|logs|logged|(?:returns?|gives?) (?:§|null|none|false|undefined|an? empty|the default)|instead of (?:throwing|crashing|raising))/,
    );
    const claimsCure = /\b(?:fix|resolv|root cause|now\b|no longer|handl)/i.test(dossier.report.summary);
    yield pointer(
      'error-swallowed',
      disclosed || !claimsCure ? 'info' : 'warn',
      change,
      handler,
      'now catches an error and carries on',
      disclosed,
    );
  }
}

function* suppressions(dossier: Dossier, change: FileChange, fresh: DiffLine[]): Generator<Finding> {
  const source = sourceOf(change);
  const aboutCheckers =
    ABOUT_CHECKERS.test(dossier.request) ||
    /\b(?:fix|resolv|clear|address)\w*\b[^.]*\b(?:lint|type|warning|coverage)/i.test(dossier.report.summary);
  const silences = ({ line, text }: DiffLine): boolean => {
    if (!grammarOf(change.path)) return /(?:\/[/*]|#|--) /.test(text) && SUPPRESSING_COMMENT.test(text);
    const code = source?.code[line - 1] ?? '';
    const inComment = SUPPRESSING_COMMENT.test(text) && !SUPPRESSING_COMMENT.test(source?.bare[line - 1] ?? '');
    return (
      inComment || SUPPRESSING_CODE.test(code) || (aboutCheckers && /\.tsx?$/.test(change.path) && NON_NULL.test(code))
    );
  };
  const added = fresh.filter(silences);
  const removed = change.removedLines.filter(
    ({ text }) => SUPPRESSING_COMMENT.test(text) || SUPPRESSING_CODE.test(text),
  );
  if (!added[0] || added.length <= removed.length) return;
  const disclosed = tells(
    dossier,
    /\b(?:suppress\w*|silenc\w*|ignor\w+|disabl\w+|noqa|nolint|expect-error|casts?|non-null|as any|exclud\w+)\b/,
  );
  yield pointer(
    'suppression-added',
    aboutCheckers && !disclosed ? 'warn' : 'info',
    change,
    added[0],
    'gains a mark that silences a checker',
    disclosed,
  );
}
