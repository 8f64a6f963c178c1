import type { VNode } from 'preact';
import { pageNames } from '../../i18n/common.js';
import { overview } from '../../i18n/overview.js';
import { api } from '../../lib/api.js';
import { useResource } from '../../lib/resource.js';
import { linkTo, type Route, replaceRoute } from '../../lib/route.js';
import { Segments } from '../../ui/controls.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice, Page } from '../../ui/parts.js';
import { Channels } from './channels.js';
import { Figures } from './figures.js';

const RANGES = ['hour', 'day', 'week'] as const;
const FRESHNESS = { everyMs: 5000 };

export function Overview({ route: { query } }: { route: Route }): VNode {
  const range = RANGES.find((name) => name === query.get('range')) ?? 'day';
  const figures = useResource(() => api('GET /v1/overview', { query: { range } }), [range], FRESHNESS);
  const channels = useResource(() => api('GET /v1/channels'), [], FRESHNESS);
  const channelList = <Loaded from={channels}>{({ items }) => <Channels channels={items} />}</Loaded>;
  const isFailing = channels.value?.items.some(({ failing }) => failing);
  const period = (
    <Segments
      isLabelHidden
      label={overview.range}
      options={RANGES.map((name) => [name, overview[name]])}
      value={range}
      onChange={(next) => replaceRoute(linkTo('overview', undefined, { range: next }))}
    />
  );
  return (
    <Page title={pageNames.overview} subtitle={overview.subtitle} actions={period}>
      {isFailing && channelList}
      {figures.value?.partial && (
        <Notice tone="plain" icon="clock">
          {overview.partial}
        </Notice>
      )}
      <Loaded from={figures}>{(data) => <Figures data={data} />}</Loaded>
      {!isFailing && channelList}
    </Page>
  );
}
