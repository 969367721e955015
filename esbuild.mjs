import { createHash } from 'node:crypto';
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { brotliCompressSync, constants } from 'node:zlib';
import { build, transform } from 'esbuild';
import writeFileAtomic from 'write-file-atomic';

const require = createRequire(import.meta.url);
const { version } = require('./package.json');
const shared = { bundle: true, minify: true, loader: { '.md': 'text', '.bash': 'text' }, logLevel: 'warning' };
// jsonc-parser's CommonJS build cannot be bundled, so ES modules come first.
const node = { ...shared, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };
// What bundled CommonJS packages expect to find. write-file-atomic only hashes __filename.
const commonJsNames =
  "import{createRequire as __require}from'node:module';const require=__require(import.meta.url),__filename=import.meta.url;";
const programs = { cli: 'src/cli/main.ts', watcher: 'src/watcher/main.ts', hook: 'src/cli/hook.ts' };

/** The editor makes each `require('vscode')` cost a look at the disk, so all files share one. */
const vscodeOnce = {
  name: 'vscode-once',
  setup({ onResolve, onLoad }) {
    const namespace = 'vscode-once';
    onResolve({ filter: /^vscode$/ }, (from) => ({
      path: 'vscode',
      namespace,
      external: from.namespace === namespace,
    }));
    onLoad({ filter: /./, namespace }, () => ({ contents: "export * from 'vscode'" }));
  },
};

/** Split, so that activation loads little. The editor wants CommonJS, and esbuild splits only ES modules. */
async function buildExtension() {
  const { outputFiles } = await build({
    ...node,
    entryPoints: { extension: 'src/extension/main.ts' },
    format: 'esm',
    splitting: true,
    chunkNames: 'extension-parts/[name]-[hash]',
    plugins: [vscodeOnce],
    outdir: 'dist',
    write: false,
  });
  mkdirSync('dist/extension-parts', { recursive: true });
  const commonJs = { format: 'cjs', target: 'node20', minify: true, supported: { 'dynamic-import': false } };
  await Promise.all(
    outputFiles.map(async ({ path, text }) => writeFileSync(path, (await transform(text, commonJs)).code)),
  );
}

/** Split, so that a command loads only the code that it runs, and what the programs share is shipped once. */
function buildPrograms(wasmRanges) {
  return build({
    ...node,
    entryPoints: programs,
    format: 'esm',
    splitting: true,
    chunkNames: '[name]-[hash]',
    outdir: 'dist/programs',
    outExtension: { '.js': '.mjs' },
    banner: { js: commonJsNames },
    define: { PACKED_WASM: JSON.stringify(wasmRanges) },
  });
}

/** The grammars are much alike, so they pack best as one. That takes seconds, and is kept for the next build. */
function packGrammars() {
  const files = Object.entries(require('./src/grammars/wasm-files.json'));
  const contents = files.map(([, file]) => readFileSync(require.resolve(file)));
  const whole = Buffer.concat(contents);
  const kept = `node_modules/.cache/grammars-${createHash('sha256').update(whole).digest('hex')}.br`;
  if (!existsSync(kept)) {
    const params = { [constants.BROTLI_PARAM_QUALITY]: 11, [constants.BROTLI_PARAM_LGWIN]: 24 };
    mkdirSync('node_modules/.cache', { recursive: true });
    writeFileAtomic.sync(kept, brotliCompressSync(whole, { params }));
  }
  cpSync(kept, 'dist/programs/grammars.br');
  const endOf = (count) => contents.slice(0, count).reduce((sum, { length }) => sum + length, 0);
  return Object.fromEntries(files.map(([name], index) => [name, [endOf(index), endOf(index + 1)]]));
}

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  buildPrograms(packGrammars()),
  buildExtension(),
  build({
    ...shared,
    entryPoints: { decisions: 'src/webview/decisions/main.tsx', review: 'src/webview/review/main.tsx' },
    outdir: 'dist/webview',
  }),
]);
cpSync('skills', 'dist/programs/skills', { recursive: true, filter: (path) => !path.includes('.claude-plugin') });
writeFileSync('dist/programs/build.json', JSON.stringify({ version, builtAt: Date.now() }));
chmodSync('dist/programs/cli.mjs', 0o755);
