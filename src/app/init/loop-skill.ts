export const SKILL_NAME = 'sonata-loop';

const OWNERSHIP_LINE = `<!-- sonata init generates this skill and overwrites edits. Delete this line to make it your own. -->`;

export const isOwnedSkill = (text: string): boolean => text.includes(OWNERSHIP_LINE);

/** ASCII only, like the guidance. It names no model, and holds for any set of tiers. */
export const LOOP_SKILL = `---
name: ${SKILL_NAME}
description: Builds a feature of several steps with sonata's tier agents. Plans it, then codes and reviews each task, and moves a task up a tier when it keeps failing review. Use when asked to run the sonata loop or to hand a whole feature to sonata's agents.
---

${OWNERSHIP_LINE}

You run the loop and judge the results. The agents do the work.

## Choosing an agent

Agents are named \`<role>-<tier>\`, as in \`code-simple\`. Where a role has one agent, it is named \`<role>\` and counts as
complex. Where a tier is missing, take the next one up. Where a role is missing, do that part yourself.

- simple: the task can be done without asking a question.
- normal: the goal is known, but getting there takes reading the code. This is the default.
- complex: the task needs a design decision, or its goal is unclear.

Size alone does not make a task hard. Never pass a \`model\` argument. An agent sees nothing of this conversation, so
each brief names the goal, the files, the constraints and the command that shows the task is done.

An agent may work in the background. Then end your turn: its report wakes you, and only then is its step over.

## The loop

1. Have a plan agent split the work into tasks that can each be checked alone. Read the plan, and correct it.
2. Give the next task to the code agent of its tier. Run tasks side by side only if they share no file.
3. Run the task's check yourself. Then give a review agent, of the same tier or higher, the task, the files or
   commits to look at and the check's output. It can read git's diff and log, but cannot run commands. Do so
   even if the check failed, and ask for no other form of report: sonata ranks models by its opening verdict.
4. If the check fails or the review finds a real fault, send the findings to a code agent and go back to step 3.
5. After two failed reviews at one tier, move the task up a tier, and say what was tried. After two at complex, stop
   and tell the user what still fails.
6. When every task has passed, run the project's tests and have the whole change reviewed once at complex.

End with what changed, which tier did each task, and what is left. \`sonata usage\` shows what it cost.

An agent or \`sonata dispatch\` may give back a run that is not over. Bash shows that as an error, but do not start the
task again or review it yet. On RUNNING (exit code 4) or STALLED (3), run \`sonata wait <id>\`. On PAUSED (5), put the
request to the user. Only DONE is finished work.

If an agent fails with a spend cap, stop and tell the user. If sonata's agents cannot run in this session, or an agent's
model may not exist, say so in one line and do the steps yourself. For any other error, \`sonata status\` gives the cause.
`;
