// Members can write only through `enrol` and `exchange`, which run with their owner's rights. The other functions run
// with their caller's. Times are in milliseconds since 1970.
import { LOCKS, TEAM_LOCK } from './locks.js';
import { NAME_TAKEN, NOT_A_MEMBER, NOT_UTF8, SECOND_NAME, STRICT_ISOLATION, TOO_NEW } from './refusals.js';

const LEASE_MS = 8000;
const RENEWAL_MS = 1000;

/** The settings last only as long as the call. An exchange whose client has given up does not stay in line. */
const AS_OWNER = `security definer set search_path = pg_catalog, pg_temp set lock_timeout = '4s'`;

const CLOCK = `
create function sonata.ms(moment timestamptz) returns bigint language sql stable
  as $$ select floor(extract(epoch from moment) * 1000)::bigint $$;

create function sonata.day_of(ms bigint) returns text language sql stable
  as $$ select to_char(to_timestamp(ms / 1000) at time zone 'UTC', 'YYYY-MM-DD') $$;`;

const MEMBERS = `
create function sonata.check_version(client_version integer) returns void language plpgsql as $$
begin
  if exists (select from sonata.migrations where oldest_client > client_version) then
    raise 'the schema is too new for this sonata' using errcode = '${TOO_NEW}';
  end if;
end $$;

-- Gives the member's id, if this client and this role may write under the name.
create function sonata.admit(who text, client_version integer) returns integer language plpgsql as $$
declare
  member sonata.members;
begin
  perform sonata.check_version(client_version);
  -- At any other level, what is read after waiting for a lock is from before the wait.
  if current_setting('transaction_isolation') not in ('read committed', 'read uncommitted') then
    raise 'sonata needs read committed' using errcode = '${STRICT_ISOLATION}';
  end if;
  -- Any other would reject the rows of a project or a model whose name it cannot spell.
  if current_setting('server_encoding') not in ('UTF8', 'SQL_ASCII') then
    raise 'sonata needs UTF8' using errcode = '${NOT_UTF8}';
  end if;
  select * into member from sonata.members where name = who;
  if not found then
    raise 'no such member' using errcode = '${NOT_A_MEMBER}';
  elsif member.role <> session_user then
    raise 'the name is that of another role' using errcode = '${NAME_TAKEN}';
  end if;
  return member.id;
end $$;

create function sonata.enrol(who text, client_version integer) returns text language plpgsql ${AS_OWNER} as $$
declare
  names text[] := array(select name from sonata.members where role = session_user);
begin
  insert into sonata.members (name, role) values (nullif(who, ''), session_user) on conflict do nothing;
  -- A second name would escape the first one's cap. A role with several is shared, and an admin's could lift the cap.
  if found and cardinality(names) = 1 and exists (select from sonata.caps where member = names[1])
    and not has_table_privilege(session_user, 'sonata.caps', 'delete') then
    raise 'the role has a capped name' using errcode = '${SECOND_NAME}';
  end if;
  perform sonata.admit(who, client_version);
  return (select id from sonata.team);
end $$;`;

const calls = (columns: string): string => `
-- Removes a call's hold, or its row if that is less certain than given. Gives the start that it had.
create function sonata.take_back(who text, call_id text, below integer) returns bigint language plpgsql as $$
declare
  began bigint;
  estimate record;
begin
  delete from sonata.holds where member = who and id = call_id returning started_at into began;
  if found then return began; end if;
  if not exists (select from sonata.attempts where member = who and id = call_id and certainty < below) then
    return null;
  end if;
  delete from sonata.attempts where member = who and id = call_id returning started_at, day, amount into estimate;
  update sonata.balances set spent = spent - estimate.amount where member = who and day = estimate.day;
  return estimate.started_at;
end $$;

create function sonata.record(who text, figures jsonb) returns void language plpgsql as $$
declare
  call sonata.attempts := jsonb_populate_record(null::sonata.attempts, figures);
begin
  call.member := who;
  call.started_at := coalesce(
    sonata.take_back(who, call.id, call.certainty), least(call.started_at, sonata.ms(clock_timestamp())));
  call.day := sonata.day_of(call.started_at);
  insert into sonata.attempts (${columns}) select ${columns} from (select (call).*) as given on conflict do nothing;
  if found and call.amount > 0 then
    insert into sonata.balances (day, member, spent) values (call.day, who, call.amount)
      on conflict (day, member) do update set spent = balances.spent + excluded.spent;
  end if;
end $$;`;

const HOLDS = `
-- One statement, or a call that settled between two would be counted twice or not at all.
create function sonata.accounts(today text) returns table (member text, spent bigint, reserved bigint)
language sql stable as $$
  select member, sum(spent)::bigint, sum(held)::bigint from (
    select member, spent, 0 as held from sonata.balances where day = today
    union all select member, 0, held from sonata.holds where day = today
  ) as parts group by member
$$;

create function sonata.hold(who text, holder text, asked jsonb) returns jsonb language plpgsql as $$
declare
  call_id text := asked->>'id';
  needs_room boolean := asked->'needs_room';
  was_held boolean := exists (select from sonata.holds where member = who and id = call_id);
  began bigint := sonata.take_back(who, call_id, 1);
  now_ms bigint := sonata.ms(clock_timestamp());
  met record;
  is_taken boolean;
begin
  if needs_room and not was_held then began := now_ms; end if;
  began := coalesce(began, least((asked->'if_orphaned'->>'started_at')::bigint, now_ms));
  select coalesce(sum(spent), 0) as team_spent, coalesce(sum(reserved), 0) as team_reserved,
      coalesce(sum(spent) filter (where member = who), 0) as own_spent,
      coalesce(sum(reserved) filter (where member = who), 0) as own_reserved
    into met from sonata.accounts(sonata.day_of(began));
  is_taken := not exists (select from sonata.attempts where member = who and id = call_id)
    and (was_held or not needs_room or not exists (
      select from sonata.caps
      where member = '' and met.team_spent + met.team_reserved >= amount
        or member = who and met.own_spent + met.own_reserved >= amount));
  if is_taken then
    insert into sonata.holds (id, member, lease, day, started_at, held, if_orphaned)
      values (call_id, who, holder, sonata.day_of(began), began, (asked->>'held')::bigint, asked->'if_orphaned');
  end if;
  return jsonb_build_object('id', call_id, 'isTaken', is_taken,
    'team', jsonb_build_object('spent', met.team_spent, 'reserved', met.team_reserved),
    'member', jsonb_build_object('spent', met.own_spent, 'reserved', met.own_reserved));
end $$;`;

const LEASES = `
-- Records as estimates the holds that nobody keeps. A member who is being written to is left to a later exchange.
create function sonata.lapse(now_ms bigint, watched_from bigint, watched_to bigint) returns void language plpgsql as $$
declare
  -- A lease is missed only in a time when the caller got through: an outage may have kept everybody from renewing.
  due bigint := case when watched_to - watched_from >= ${LEASE_MS} then least(watched_to, now_ms) - ${LEASE_MS} end;
  late record;
  orphan record;
begin
  for late in select id, name from sonata.members where name in (
    select member from sonata.leases where renewed_at < due
    union all select member from sonata.holds where not exists (
      select from sonata.leases where (member, id) = (holds.member, holds.lease))
  ) loop
    continue when not pg_try_advisory_xact_lock(${LOCKS}, late.id);
    -- A lease that a crash forgot starts anew.
    insert into sonata.leases (member, id, renewed_at)
      select distinct member, lease, now_ms from sonata.holds where member = late.name on conflict do nothing;
    for orphan in
      with lapsed as (delete from sonata.leases where member = late.name and renewed_at < due returning id)
      select id, if_orphaned from sonata.holds where member = late.name and lease in (select id from lapsed)
    loop
      begin
        perform sonata.record(late.name, orphan.if_orphaned || jsonb_build_object('id', orphan.id));
      -- One member's faulty estimate must not fail everybody's exchanges.
      exception when data_exception or integrity_constraint_violation then
        delete from sonata.holds where member = late.name and id = orphan.id;
      end;
    end loop;
  end loop;
end $$;`;

const EXCHANGE = `
create function sonata.exchange(request jsonb) returns jsonb language plpgsql ${AS_OWNER} as $$
declare
  who text := request->>'member';
  holder text := request->>'lease';
  member_id integer := sonata.admit(who, (request->>'version')::integer);
  now_ms bigint := sonata.ms(clock_timestamp());
  is_holding boolean := request->'holds' <> '[]'
    or exists (select from sonata.holds where member = who and lease = holder);
  results jsonb;
begin
  if is_holding or request->'rows' <> '[]' or request->'withdrawn' <> '[]' then
    perform pg_advisory_xact_lock(${LOCKS}, member_id);
    now_ms := sonata.ms(clock_timestamp());
  end if;
  if is_holding and not exists (
    select from sonata.leases where member = who and id = holder and abs(now_ms - renewed_at) < ${RENEWAL_MS}
  ) then
    insert into sonata.leases (member, id, renewed_at) values (who, holder, now_ms)
      on conflict (member, id) do update set renewed_at = now_ms;
  end if;
  perform sonata.record(who, figures) from jsonb_array_elements(request->'rows') as figures;
  perform sonata.take_back(who, id, 1) from jsonb_array_elements_text(request->'withdrawn') as id;
  perform sonata.lapse(now_ms, (request#>>'{watched,from}')::bigint, (request#>>'{watched,to}')::bigint);

  if request->'holds' @> '[{"needs_room": true}]' then
    perform pg_advisory_xact_lock(${LOCKS}, ${TEAM_LOCK});
  end if;
  select coalesce(jsonb_agg(sonata.hold(who, holder, asked)), '[]') into results
    from jsonb_array_elements(request->'holds') as asked;

  now_ms := sonata.ms(clock_timestamp());
  return jsonb_strip_nulls((
    with costs as (
      select member, sum(priced) as priced from sonata.day_sums where started_at = now_ms / 86400000 * 86400000 group by member
    ), today as (
      select member, coalesce(spent, 0) as spent, reserved, coalesce(priced, 0) as priced
      from sonata.accounts(sonata.day_of(now_ms)) full join costs using (member)
    )
    select jsonb_build_object(
      'now', now_ms,
      'holds', results,
      'holding', array(select id from sonata.holds where member = who and lease = holder),
      'team', (
        select jsonb_build_object('spent', coalesce(sum(spent), 0), 'reserved', coalesce(sum(reserved), 0),
          'priced', nullif(sum(priced), sum(spent)), 'cap', (select amount from sonata.caps where member = ''))
        from today),
      'members', array(
        select jsonb_build_object('name', name, 'spent', coalesce(spent, 0), 'reserved', coalesce(reserved, 0),
          'priced', nullif(priced, spent), 'cap', amount)
        from sonata.members left join today on today.member = name left join sonata.caps on caps.member = name
        order by name))));
end $$;`;

/** An insert names the attempts' columns, so that one which is added later gets its default. */
export const moneyFunctions = (attemptColumns: readonly string[]): string =>
  [CLOCK, MEMBERS, calls(attemptColumns.map((name) => `"${name}"`).join(', ')), HOLDS, LEASES, EXCHANGE].join('\n');
