// Packs the built extension: node scripts/package.mjs [FILE]
import { createVSIX } from '@vscode/vsce';

// What goes in is package.json's `files`, as for npm.
await createVSIX({
  packagePath: process.argv[2],
  dependencies: false,
  allowMissingRepository: true,
  allowUnusedFilesPattern: true,
  rewriteRelativeLinks: false,
});
