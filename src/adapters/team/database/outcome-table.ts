// This is a migration: once released it never changes.
import type { Knex } from 'knex';
import { LOCKS } from './locks.js';

/** A member writes and deletes only through the function, and so only its own. */
export async function createOutcomeTable(database: Knex): Promise<void> {
  await database.raw(`
    create table sonata.outcomes (
      member text, id text, repository text not null, task text not null, at bigint not null, source text not null,
      project text check (project is null), role text not null, tier text, model text not null, gateway text not null,
      model_id text not null, effort text, duration_ms bigint, passed integer not null, cost_unknown integer not null,
      priced bigint not null, covered bigint not null, unpriced_tokens bigint not null, served text,
      primary key (member, id)
    );

    create function sonata.share_outcomes(who text, client_version integer, added jsonb, forgotten jsonb)
    returns void language sql security definer set search_path = pg_catalog, pg_temp as $$
      select pg_advisory_xact_lock(${LOCKS}, sonata.admit(who, client_version));
      delete from sonata.outcomes where member = who and id in (
        select jsonb_array_elements_text(forgotten) union select value->>'id' from jsonb_array_elements(added));
      insert into sonata.outcomes
        select shared.* from jsonb_array_elements(added),
          jsonb_populate_record(null::sonata.outcomes, value || jsonb_build_object('member', who)) as shared;
    $$`);
}
