import type { VNode } from 'preact';
import type { Shares } from '../../../app/reports/report-shares.js';
import type { Saving } from '../../../app/reports/saving.js';
import { claudeShareNote, savingNote, savingRows, shareRows, signedUsd } from '../../../app/reports/share-rows.js';
import { compact, tokensIn } from '../../../app/wording/words.js';
import { Card, NOTHING, Table } from './parts.js';

const TOKENS = 'Tokens in / out';

const Usd = ({ amount }: { readonly amount: number }): VNode => <td>{amount === 0 ? NOTHING : signedUsd(amount)}</td>;

const Headings = ({ names }: { readonly names: readonly string[] }): VNode => (
  <thead>
    <tr>
      {names.map((name) => (
        <th key={name} class={name === TOKENS ? 'wide' : undefined}>
          {name}
        </th>
      ))}
    </tr>
  </thead>
);

const SavingCard = ({ saving }: { readonly saving: Saving }): VNode => (
  <Card title="Saving">
    <Table label="What delegating saved">
      <Headings names={['Part', 'Priced', 'Covered']} />
      <tbody>
        {[...savingRows(saving), ['Saved', saving] as const].map(([name, amounts]) => (
          <tr key={name} class={amounts === saving ? 'sum' : undefined}>
            <th scope="row">{name}</th>
            <Usd amount={amounts.pricedUsd} />
            <Usd amount={amounts.coveredUsd} />
          </tr>
        ))}
      </tbody>
    </Table>
    <p class="faint footnote">{savingNote(saving)}</p>
  </Card>
);

export function SharesCards({ shares }: { readonly shares: Shares }): VNode | null {
  const rows = shareRows(shares);
  if (rows.length === 0) return null;
  return (
    <div class="halves">
      <Card title="Who did the work">
        <Table label="Spend by who did the work">
          <Headings names={['Who', 'Calls', TOKENS, 'Priced', 'Covered', 'Unpriced']} />
          <tbody>
            {rows.map(([name, volume]) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>{volume.requests.toLocaleString('en-US')}</td>
                <td class="wide">{`${compact(tokensIn(volume))} / ${compact(volume.outputTokens)}`}</td>
                <Usd amount={volume.pricedUsd} />
                <Usd amount={volume.coveredUsd} />
                <td>{volume.unpricedTokens > 0 ? compact(volume.unpricedTokens) : NOTHING}</td>
              </tr>
            ))}
          </tbody>
        </Table>
        {shares.claude && <p class="faint footnote">{claudeShareNote(shares.claude.tokenShare)}</p>}
      </Card>
      {shares.saving && <SavingCard saving={shares.saving} />}
    </div>
  );
}
