import type { VNode } from 'preact';
import type { Failover } from '../../../app/reports/failovers.js';
import type { Now } from '../../../app/reports/report-now.js';
import { ownMeters } from '../../../app/team/team-today.js';
import { projectNames } from '../../../app/wording/projects.js';
import { oldFigures } from '../../../app/wording/team.js';
import { agentName, clockTime, count, duration } from '../../../app/wording/words.js';
import { describeCause } from '../../../domain/routing/causes.js';
import type { PlanQuota } from '../../../ports/index.js';
import { ago, Candidate, Card, Empty, Notice, Tile, TodayTile } from './parts.js';
import { RunRow } from './runs.js';
import { Session } from './session.js';

const REFUSALS_SHOWN = 3;

const untilWhen = (until: number, now: number): string =>
  new Date(until).toDateString() === new Date(now).toDateString() ? clockTime(until) : new Date(until).toLocaleString();

const FailoverRow = ({
  failover: { at, alias, steps, times },
  now,
}: {
  readonly failover: Failover;
  readonly now: number;
}): VNode => (
  <li>
    <div class="line">
      <strong>{agentName(alias)}</strong>
      <span class="faint">
        {times > 1 && `${times} times, last `}
        {ago(at, now)}
      </span>
    </div>
    <ol class="steps">
      {steps.map(({ candidate, outcome, status, gateway, reason, tries }, index) => (
        <li key={index} class={`line ${outcome === undefined || outcome === 'answered' ? 'good' : 'bad'}`}>
          <Candidate name={candidate} />
          <span class="toned">
            {outcome ? describeCause(outcome) : 'in flight'}
            {status && ` (${status})`}
            {tries && `, ${tries} tries`}
          </span>
          {gateway && outcome && outcome !== 'answered' && (
            <p class="faint reason">
              Gateway {gateway}
              {reason && `: ${reason}`}
            </p>
          )}
        </li>
      ))}
    </ol>
  </li>
);

const QuotaRow = ({
  quota: { gateway, at, windows },
  now,
}: {
  readonly quota: PlanQuota;
  readonly now: number;
}): VNode => (
  <li>
    <div class="line">
      <strong>{gateway}</strong>
      <span class="faint">as of {ago(at, now)}</span>
    </div>
    {windows.map(({ name, leftPercent, resetsAt }) => (
      <label key={name} class="line faint">
        <span>
          {name}: {Math.round(leftPercent)}% left
        </span>
        {resetsAt !== undefined && <span>resets in {duration(resetsAt - now)}</span>}
        <progress class="covered" value={leftPercent} max={100} />
      </label>
    ))}
  </li>
);

function Availability({ now: { now, cooling, quotas, failovers, refused } }: { readonly now: Now }): VNode {
  return (
    <div class="stack">
      {quotas.length > 0 && (
        <Card title="Subscriptions">
          <ul class="rows">
            {quotas.map((quota) => (
              <QuotaRow key={quota.gateway} quota={quota} now={now} />
            ))}
          </ul>
        </Card>
      )}
      <Card title="Cooling">
        {cooling.length === 0 && <Empty>Nobody is cooling. A model that fails is listed here for a while.</Empty>}
        <ul class="rows">
          {cooling.map(({ name, until, kind, message }, index) => (
            <li key={index}>
              <div class="line">
                <strong>{name}</strong>
                <span class="pill warn">{describeCause(kind)}</span>
              </div>
              <p>
                Until {untilWhen(until, now)}, in {duration(until - now)}
              </p>
              <p class="faint">{message}</p>
            </li>
          ))}
        </ul>
      </Card>
      {refused.length > 0 && (
        <Card title="Refused" aside="past hour">
          <ul class="rows">
            {refused
              .slice(-REFUSALS_SHOWN)
              .toReversed()
              .map(({ at, alias, status, message }, index) => (
                <li key={index}>
                  <div class="line">
                    <strong>{agentName(alias)}</strong>
                    <span class="faint">
                      {status} · {ago(at, now)}
                    </span>
                  </div>
                  <p class="faint">{message}</p>
                </li>
              ))}
          </ul>
        </Card>
      )}
      <Card title="Failovers" aside="past hour">
        {failovers.length === 0 && (
          <Empty>None. When a request moves on to the next model, the cause shows here.</Empty>
        )}
        <ul class="rows">
          {failovers.map((failover, index) => (
            <FailoverRow key={index} failover={failover} now={now} />
          ))}
        </ul>
      </Card>
    </div>
  );
}

export function NowView({ now: report }: { readonly now: Now }): VNode {
  const { now, config, spend, team, inFlight, pastDay, sessions, runs } = report;
  const running = runs.filter(({ endedAt }) => !endedAt);
  const nameOf = projectNames([...sessions, ...runs].flatMap(({ project }) => project ?? []));
  const needs = Object.entries({ PAUSED: 'waiting for your approval', STALLED: 'stalled' }).flatMap(
    ([state, words]) => {
      const { length } = running.filter((run) => run.state === state);
      return length > 0 ? `${length} ${words}` : [];
    },
  );
  return (
    <>
      {team?.problem !== undefined && <Notice tone="bad">{oldFigures(team.problem)}</Notice>}
      <div class="tiles">
        <Tile label="In flight" value={inFlight}>
          {inFlight > 0
            ? `in ${count(sessions.filter((session) => session.inFlight > 0).length, 'session')}`
            : 'No model is being called'}
        </Tile>
        <Tile label="Agents, past 24 hours" value={pastDay.agents.toLocaleString('en-US')}>
          {count(pastDay.calls, 'call')} in {count(pastDay.sessions, 'session')}
        </Tile>
        <Tile label="Runs under way" value={running.length}>
          {needs.length > 0 ? <span class="warn toned">{needs.join(', ')}</span> : 'None waits for you'}
        </Tile>
        {spend.map((entry) => (
          <TodayTile key={entry.file} spend={entry} now={now} />
        ))}
        {team &&
          ownMeters(team).map((meter) => (
            <TodayTile key={meter.scope} spend={meter} now={now} isOld={team.problem !== undefined} />
          ))}
      </div>
      <div class="split">
        <div class="stack">
          <Card
            title="Sessions"
            aside={sessions.length < pastDay.sessions ? `latest ${sessions.length}` : 'past 24 hours'}
          >
            {sessions.length === 0 && (
              <Empty title="No agents in the past 24 hours">
                {config === null
                  ? 'Run `sonata init` to choose models, then `sonata code` to start Claude Code with them.'
                  : 'Start Claude Code with `sonata code` and ask it to delegate. Each agent appears here as it works.'}
              </Empty>
            )}
            {sessions.map((tree, index) => (
              <Session
                key={tree.session ?? tree.project}
                tree={tree}
                projectName={tree.project === undefined ? 'No project' : nameOf(tree.project)}
                running={running}
                now={now}
                isFirst={index === 0}
              />
            ))}
          </Card>
          <Card title="Dispatch runs">
            {runs.length === 0 && (
              <Empty>No runs. `sonata dispatch --help` tells how to hand a task to another coding CLI.</Empty>
            )}
            {runs.map((run) => (
              <RunRow key={run.id} run={run} projectName={nameOf(run.project)} now={now} />
            ))}
          </Card>
        </div>
        <Availability now={report} />
      </div>
    </>
  );
}
