import { chmodSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build, transform } from 'esbuild';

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

/** Split, so that a command loads only the code that it runs. Built apart, as each further file delays a start. */
function buildProgram([name, entry]) {
  return build({
    ...node,
    entryPoints: { [name]: entry },
    format: 'esm',
    splitting: true,
    chunkNames: `${name}-[name]-[hash]`,
    outdir: 'dist/programs',
    outExtension: { '.js': '.mjs' },
    banner: { js: commonJsNames },
    define: { BUNDLED: 'true' },
  });
}

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  ...Object.entries(programs).map(buildProgram),
  buildExtension(),
  build({
    ...shared,
    entryPoints: { decisions: 'src/webview/decisions/main.tsx', review: 'src/webview/review/main.tsx' },
    outdir: 'dist/webview',
  }),
]);
for (const [name, file] of Object.entries(require('./src/audit/wasm-files.json')))
  cpSync(require.resolve(file), `dist/programs/grammars/${name}.wasm`);
cpSync('skills', 'dist/programs/skills', { recursive: true, filter: (path) => !path.includes('.claude-plugin') });
writeFileSync('dist/programs/build.json', JSON.stringify({ version, builtAt: Date.now() }));
chmodSync('dist/programs/cli.mjs', 0o755);
