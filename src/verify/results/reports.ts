import { XMLParser } from 'fast-xml-parser';
import * as z from 'zod';
import type { TestResult } from '../../core/verification';

const jestSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string().optional(),
      assertionResults: z.array(
        z.object({ ancestorTitles: z.array(z.string()), title: z.string(), status: z.string() }),
      ),
    }),
  ),
});
const testCaseSchema = z.object({
  name: z.string(),
  classname: z.string(),
  file: z.string().optional(),
  failure: z.unknown().optional(),
  error: z.unknown().optional(),
  skipped: z.unknown().optional(),
});
const junitSchema = z.object({
  testsuites: z.object({ testsuite: z.object({ testcase: z.array(testCaseSchema).default([]) }) }),
});

/** Jest's JSON report, which Vitest writes too. */
export function readJestReport(text: string): TestResult[] {
  return jestSchema.parse(JSON.parse(text)).testResults.flatMap(({ name: file, assertionResults }) =>
    assertionResults.map(({ ancestorTitles, title, status }) => ({
      name: [...ancestorTitles.filter(Boolean), title].join(' > '),
      file,
      status: status === 'passed' || status === 'failed' ? status : 'skipped',
    })),
  );
}

/** pytest's JUnit XML. */
export function readPytestReport(text: string): TestResult[] {
  const options = { ignoreAttributes: false, attributeNamePrefix: '', htmlEntities: true };
  const parser = new XMLParser({ ...options, isArray: (name) => name === 'testcase' });
  return junitSchema.parse(parser.parse(text)).testsuites.testsuite.testcase.map((test) => {
    // The class name begins with the module's, which `file` already gives.
    const classes = test.classname.split('.').filter((part) => /^[A-Z]/.test(part));
    const hasFailed = test.failure !== undefined || test.error !== undefined;
    return {
      name: [...classes, test.name].join(' > '),
      file: test.file,
      status: hasFailed ? 'failed' : test.skipped !== undefined ? 'skipped' : 'passed',
    };
  });
}
