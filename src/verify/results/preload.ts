/**
 * Node loads this before each program of a check. In Jest and Vitest it asks for their JSON report, and in Mocha it
 * listens to the runner. That works however many scripts lie between the check and its runner.
 */
export const PRELOAD = String.raw`const { argv, env, pid } = process;
const runner = /\/node_modules\/(?:.*\/)?_?(jest|vitest|mocha)(?:\.[cm]?js)?$/.exec(argv[1] || '')?.[1];
const report = __dirname + '/' + Date.now() + '-' + pid + '.json';
const has = (pattern) => argv.some((word) => pattern.test(word));
// The tests themselves run as they would without this file.
const leave = () => {
  env.NODE_OPTIONS = (env.NODE_OPTIONS || '').replace('--require ' + JSON.stringify(__filename), '').trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
};
if (runner === 'jest' || runner === 'vitest') {
  leave();
  const reporters = [...(has(/^--reporter/) ? [] : ['--reporter=default']), '--reporter=json'];
  const flags = runner === 'jest' ? ['--json', '--outputFile=' + report] : [...reporters, '--outputFile.json=' + report];
  if (!has(/^--(outputFile|json|$)|^(checkouts|list|json)$|=json$/)) argv.push(...flags);
} else if (runner === 'mocha') {
  const { EventEmitter } = require('node:events');
  const { writeFileSync } = require('node:fs');
  const { emit } = EventEmitter.prototype;
  const states = { pass: 'passed', fail: 'failed', pending: 'skipped' };
  const testResults = [];
  EventEmitter.prototype.emit = function (event, test) {
    if (typeof this.runSuite === 'function' && typeof this.grepTotal === 'function') {
      if (event === 'start') leave();
      if (event === 'end') writeFileSync(report, JSON.stringify({ testResults }));
      if (Object.hasOwn(states, event)) {
        const ancestorTitles = test.parent?.titlePath() ?? [];
        const result = { ancestorTitles, title: test.title, status: states[event] };
        testResults.push({ name: test.file, assertionResults: [result] });
      }
    }
    return emit.apply(this, arguments);
  };
}
`;
