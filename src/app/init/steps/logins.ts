// Finds or makes each subscription's login, and checks it by asking for its models.
import { isLeft, isRight, left, map, right } from 'fp-ts/lib/Either.js';
import { describeLogin, loginOf, usesLogin, type LoginGateway } from '../../../domain/config/logins.js';
import { didYouMean } from '../../../domain/config/suggest.js';
import { SUBSCRIPTION_BY_AUTH } from '../../../domain/known/subscriptions.js';
import type { Choice, CredentialSource, Result } from '../../../ports/index.js';
import { fail, WENT_BACK } from '../../../ports/problem.js';
import { codeInWords } from '../../auth/log-in.js';
import { fieldEdits } from '../offers.js';
import { configOf, editConfig, inOrder, withListing, withNotes, type Plan, type Session, type Step } from '../plan.js';

export const setSource = (plan: Plan, session: Session, gateway: string, source: string): Result<Plan> =>
  editConfig(plan, session, fieldEdits(['native', 'gateways', gateway], { credential_source: source }));

const givenSource =
  (pair: string): Step =>
  (plan, session) => {
    const [, name, source] = /^([^=]+)=(sonata|codex|opencode)$/.exec(pair.trim()) ?? [];
    if (!name || !source) return fail('bad-input', '--credential-source takes gateway=sonata, codex or opencode.');
    const { gateways } = configOf(plan);
    if (gateways.has(name)) return setSource(plan, session, name, source);
    return fail('bad-input', `--credential-source: there is no gateway "${name}".${didYouMean(name, gateways.keys())}`);
  };

export const setGivenSources: Step = (plan, session) =>
  inOrder((session.request.credentialSources ?? []).map(givenSource))(plan, session);

/** Gives the source that the user chose, if any. A new login is kept at once, since listing models needs it. */
async function askForLogin(
  { logins, prompts, once }: Session,
  gateway: LoginGateway,
): Promise<Result<CredentialSource | undefined>> {
  const { name, auth, credentialSource } = gateway;
  const sources = credentialSource ? [credentialSource] : SUBSCRIPTION_BY_AUTH[auth].sources;
  const held = sources.flatMap((source): Choice<CredentialSource>[] => {
    const login = loginOf({ ...gateway, credentialSource: source }, logins);
    return isRight(login)
      ? [{ value: source, label: `Use ${describeLogin(login.right)}`, detail: login.right.email }]
      : [];
  });
  if (!sources.includes('sonata') || (credentialSource && held.length > 0)) return right(undefined);
  const picked = await prompts.pickOne<CredentialSource | 'new' | 'later'>(
    `Which ${SUBSCRIPTION_BY_AUTH[auth].plan} login should ${name} use?`,
    [
      ...held,
      { value: 'new', label: 'Log in now', detail: 'with a code, in your browser; it is saved at once' },
      { value: 'later', label: 'Decide later' },
    ],
  );
  if (isLeft(picked)) return picked;
  if (picked.right !== 'new') return right(picked.right === 'later' ? undefined : picked.right);
  const logIn = () => logins.logIn(auth, name, (code) => prompts.say(codeInWords(code)));
  const done = await once(['login', name], logIn, isRight);
  if (isRight(done) || done.left.kind === 'interrupted') return map(() => 'sonata' as const)(done);
  // Back to the question, to try again or choose otherwise.
  prompts.say(done.left.message);
  return left(WENT_BACK);
}

const connect =
  (gateway: LoginGateway): Step =>
  async (start, session) => {
    const { name } = gateway;
    const isNamed = start.providers.some((provider) => provider.name === name);
    const isOpen = session.mayAsk && (isNamed || isLeft(loginOf(gateway, session.logins)));
    const chosen = isOpen ? await askForLogin(session, gateway) : right(undefined);
    if (isLeft(chosen)) return chosen;
    const edited = chosen.right ? setSource(start, session, name, chosen.right) : right(start);
    if (isLeft(edited)) return edited;

    const plan = edited.right;
    const login = loginOf({ ...gateway, credentialSource: chosen.right ?? gateway.credentialSource }, session.logins);
    if (isLeft(login)) return right(withNotes(plan, `${name}: ${login.left.message}`));
    const listing = await session.once(['models', name, login.right.source], () => session.logins.models(login.right));
    if (listing.outcome !== 'listed')
      return right(
        withNotes(
          plan,
          `${name} did not list its models: ${listing.reason}${listing.outcome === 'refused' ? '' : '.'}`,
        ),
      );
    return right(withListing(plan, name, listing));
  };

export const connectLogins: Step = (plan, session) =>
  inOrder([...configOf(plan).gateways.values()].filter(usesLogin).map(connect))(plan, session);
