// The last lines of a test run. Failures come last, since a CI service may show only the end of its log.
import { relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const MOST_LINES = 12;
const MOST_COLUMNS = 200;

function excerptOf(message) {
  const lines = stripVTControlCharacters(message ?? '').split('\n');
  return lines
    .filter((line) => line.trim() && !line.includes('/node_modules/'))
    .slice(0, MOST_LINES)
    .map((line) => `    ${line.slice(0, MOST_COLUMNS)}`);
}

const testsOf = ({ suites = [], specs = [] }) => [
  ...specs.flatMap(({ file, title, tests }) => tests.map((test) => ({ ...test, file, title }))),
  ...suites.flatMap(testsOf),
];

function readVitest({ testResults = [], numPassedTests = 0, numPendingTests = 0 }) {
  const failures = testResults.flatMap(({ name, status, message, assertionResults }) => {
    const file = relative('.', name);
    const failed = assertionResults.filter((test) => test.status === 'failed');
    if (failed.length === 0 && status === 'failed') return [{ name: file, message }];
    return failed.map(({ fullName, failureMessages }) => ({
      name: `${file}: ${fullName}`,
      message: failureMessages[0],
    }));
  });
  return { passed: numPassedTests, skipped: numPendingTests, skips: [], retried: [], failures };
}

function readPlaywright(report) {
  const tests = testsOf(report);
  const having = (status) => tests.filter((test) => test.status === status);
  const firstFailureOf = ({ projectName, file, title, results }) => ({
    name: `[${projectName}] ${file}: ${title}`,
    message: results[0].errors[0]?.message,
  });
  // Playwright's own output does not say why it skipped a test.
  const skips = having('skipped').map(
    ({ projectName, title, annotations }) => `[${projectName}] ${title}: ${annotations[0]?.description}`,
  );
  const retried = having('flaky').map(firstFailureOf);
  const outside = (report.errors ?? []).map(({ message }) => ({ name: 'Playwright, outside any test', message }));
  const failures = [...having('unexpected').map(firstFailureOf), ...outside];
  return { passed: having('expected').length + retried.length, skipped: skips.length, skips, retried, failures };
}

/** A runner can fail outside any test, and that must not read as none failed. */
function held(runner, hasSucceeded, outcome) {
  if (hasSucceeded || outcome.failures.length > 0) return outcome;
  return { ...outcome, failures: [{ name: `${runner}, outside any test`, message: 'See its output above.' }] };
}

/** Takes each runner's JSON `report`, and whether its process `hasSucceeded`. */
export function summarise({ vitest, playwright }) {
  const outcomes = [
    held('Vitest', vitest.hasSucceeded, readVitest(vitest.report)),
    held('Playwright', playwright.hasSucceeded, readPlaywright(playwright.report)),
  ];
  const all = (key) => outcomes.flatMap((outcome) => outcome[key]);
  const total = (key) => outcomes.reduce((sum, outcome) => sum + outcome[key], 0);
  const told = (label, key) => all(key).flatMap(({ name, message }) => [`${label}: ${name}`, ...excerptOf(message)]);
  const failed = all('failures').length;
  const lines = [
    ...all('skips').map((skip) => `skipped: ${skip}`),
    `\n${total('skipped')} skipped, each with its reason above`,
    ...told('passed only on a later try', 'retried'),
    ...told('failed', 'failures'),
    `${total('passed')} passed, ${failed} failed`,
  ];
  return { text: lines.join('\n'), failed };
}
