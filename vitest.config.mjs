import { defineConfig } from 'vitest/config';

const markdownAsText = {
  name: 'markdown-as-text',
  transform: (text, file) => (/\.(md|bash)$/.test(file) ? `export default ${JSON.stringify(text)}` : undefined),
};
const project = (name, options) => ({
  plugins: [markdownAsText],
  test: { name, include: [`test/${name}/**/*.test.ts`], ...options },
});
const realPrograms = { testTimeout: 180_000, hookTimeout: 180_000, expect: { poll: { timeout: 60_000 } } };

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      project('unit', { isolate: false, testTimeout: 60_000 }),
      project('integration', realPrograms),
      project('slow', realPrograms),
      project('projects', { ...realPrograms, testTimeout: 600_000, globalSetup: 'test/projects/toolchains.ts' }),
      project('editor', { ...realPrograms, testTimeout: 300_000 }),
    ],
  },
});
