/** With git's words after it, a path that the hook turns into their output. */
export const GIT_PATH = '/sonata/git';

export const READING_GIT = `## Reading git

You have no shell, but Read gives the output of \`git status\`, \`diff\`, \`log\` and \`show\`. Pass \`${GIT_PATH}\` and the command's words as \`file_path\`:

- \`${GIT_PATH} diff HEAD\`: all that is uncommitted, new files included
- \`${GIT_PATH} diff --stat main...HEAD\`
- \`${GIT_PATH} log --oneline -10 -- src/app.ts\`
- \`${GIT_PATH} show HEAD\`

If Read finds no such file or may not open it, git cannot be read in this session. Work from the files, and say so.`;
