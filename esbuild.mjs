import { chmodSync, cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';

const { version } = createRequire(import.meta.url)('./package.json');
const shared = { bundle: true, minify: true, loader: { '.md': 'text' }, logLevel: 'warning' };
// jsonc-parser's CommonJS build cannot be bundled, so ES modules come first.
const node = { ...shared, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };
// What bundled CommonJS packages expect to find. write-file-atomic only hashes __filename.
const commonJsNames =
  "import{createRequire as __require}from'node:module';const require=__require(import.meta.url),__filename=import.meta.url;";
const present = (entries) => Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file)));

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  // Split, so that a command loads only the code that it runs.
  build({
    ...node,
    entryPoints: present({ cli: 'src/cli/main.ts', watcher: 'src/watcher/main.ts', hook: 'src/cli/hook.ts' }),
    format: 'esm',
    splitting: true,
    outdir: 'dist/programs',
    outExtension: { '.js': '.mjs' },
    banner: { js: commonJsNames },
  }),
  build({
    ...node,
    entryPoints: present({ extension: 'src/extension/main.ts' }),
    format: 'cjs',
    external: ['vscode'],
    outdir: 'dist',
  }),
  build({ ...shared, entryPoints: present({ decisions: 'src/webview/main.tsx' }), outdir: 'dist/webview' }),
]);
if (existsSync('skills')) cpSync('skills', 'dist/programs/skills', { recursive: true });
writeFileSync('dist/programs/build.json', JSON.stringify({ version, builtAt: Date.now() }));
chmodSync('dist/programs/cli.mjs', 0o755);
