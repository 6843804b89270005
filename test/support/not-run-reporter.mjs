import { relative } from 'node:path';

/** Names the tests that `linuxOnly` left out, which jest itself only counts. */
export default class NotRunReporter {
  onRunComplete(_contexts, { testResults: files }) {
    const lines = files.flatMap(({ testFilePath, testResults }) =>
      testResults
        .filter(({ status }) => status === 'todo')
        .map(({ fullName }) => `  ${relative('.', testFilePath)}: ${fullName}`),
    );
    if (lines.length > 0) console.error(['\nThese tests need Linux, and did not run:', ...lines].join('\n'));
  }
}
