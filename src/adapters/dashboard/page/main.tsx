import { render, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { alertsInBrief } from '../../../app/wording/alerts.js';
import { Alerts } from './alerts.js';
import { takeKeyFromAddress, useReport, type Link } from './connection.js';
import { ModelsView } from './models.js';
import { NowView } from './now.js';
import { Announced, Empty, Loaded, Notice } from './parts.js';
import { SpendView } from './spend.js';
import { recall, remember } from './storage.js';

const VIEWS = ['Now', 'Spend', 'Models'] as const;
const THEMES = ['auto', 'light', 'dark'] as const;
const LINKS: Readonly<Record<Link, string>> = { live: 'Live', late: 'Delayed', down: 'Router down', locked: 'Locked' };

type View = (typeof VIEWS)[number];

const hashOf = (view: View): string => `#${view.toLowerCase()}`;

function viewInAddress(): View {
  takeKeyFromAddress();
  return VIEWS.find((view) => hashOf(view) === location.hash) ?? 'Now';
}

function useView(): View {
  const [view, setView] = useState(viewInAddress);
  useLayoutEffect(() => {
    addEventListener('hashchange', () => setView(viewInAddress()));
    addEventListener('keydown', ({ key, altKey, ctrlKey, metaKey }) => {
      const wanted = VIEWS[Number(key) - 1];
      if (wanted && !altKey && !ctrlKey && !metaKey) location.hash = hashOf(wanted);
    });
  }, []);
  return view;
}

function ThemeButton(): VNode {
  const [theme, setTheme] = useState(THEMES.find((name) => name === recall('theme')) ?? 'auto');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    remember('theme', theme);
  }, [theme]);
  return (
    <button class="quiet" onClick={() => setTheme(THEMES[THEMES.indexOf(theme) + 1] ?? 'auto')}>
      Theme: {theme}
    </button>
  );
}

function useTitle(news: string, inFlight = 0): void {
  useEffect(() => {
    const name = (): void => {
      // A hidden tab does not keep the calls fresh.
      const calls = !document.hidden && inFlight > 0 && `${inFlight} in flight`;
      document.title = [news, calls, 'sonata'].filter(Boolean).join(' · ');
    };
    name();
    document.addEventListener('visibilitychange', name);
    return () => document.removeEventListener('visibilitychange', name);
  }, [news, inFlight]);
}

function Page(): VNode {
  const view = useView();
  const reading = useReport('now');
  const { report } = reading;
  const { link, report: attention, problem } = useReport('attention');
  const named = attention?.alerts ?? [];
  const messages = named.flatMap((alert) => ('message' in alert ? alert.message : []));
  const others = [...new Set([...(report?.problems ?? []), ...(problem ? [problem.message] : [])])].filter(
    (message) => !messages.includes(message),
  );
  const news = [link !== 'down' && alertsInBrief(named), link && link !== 'live' && LINKS[link]];
  useTitle(news.filter(Boolean).join(' · '), link === 'live' ? report?.inFlight : 0);
  return (
    <>
      <header class="top">
        <span class="brand">
          <img src="icon.svg" alt="" width="22" height="22" />
          sonata
        </span>
        <nav aria-label="Views">
          {VIEWS.map((name, index) => (
            <a
              key={name}
              href={hashOf(name)}
              aria-current={name === view ? 'page' : undefined}
              aria-keyshortcuts={String(index + 1)}
            >
              {name}
            </a>
          ))}
        </nav>
        <span class={`link ${link ?? ''}`} role="status">
          {link ? LINKS[link] : 'Connecting'}
        </span>
        <ThemeButton />
      </header>
      <main class={link}>
        <h1 class="unseen">{view}</h1>
        {link === 'down' && (
          <Notice tone="bad">The router is not answering. Run `sonata restart`, and this page will carry on.</Notice>
        )}
        {link === 'locked' ? (
          <section class="card">
            <Empty title="This page needs its key">
              Run `sonata ui` in a terminal, and use the link that it opens.
            </Empty>
          </section>
        ) : (
          <div class="view">
            <Alerts alerts={[...named, ...others.map((message) => ({ kind: 'problem' as const, message }))]} />
            <Announced.Provider value={[...messages, ...others]}>
              {view === 'Now' && <Loaded reading={reading}>{(now) => <NowView now={now} />}</Loaded>}
              {view === 'Spend' && <SpendView />}
              {view === 'Models' && <ModelsView />}
            </Announced.Provider>
          </div>
        )}
      </main>
    </>
  );
}

render(<Page />, document.body);
