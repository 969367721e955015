// Packs the built extension: node scripts/package.mjs [FILE]
import { createVSIX } from '@vscode/vsce';

await createVSIX({
  packagePath: process.argv[2],
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
