import { plot, type PlotOptions } from '@observablehq/plot';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

interface ChartProps<Data> {
  readonly label: string;
  readonly data: Data;
  readonly draw: (data: Data, width: number) => PlotOptions;
}

export function Chart<Data>({ label, data, draw }: ChartProps<Data>): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  // By value, since drawing the same chart again would close the tip under the pointer.
  useLayoutEffect(() => {
    if (width === 0) return;
    const chart = plot({ width, className: 'plot', ...draw(data, width) });
    // The content security policy refuses Plot's own style element. chart.css has those rules.
    chart.querySelector('style')?.remove();
    frame.current?.replaceChildren(chart);
  }, [width, JSON.stringify(data)]);
  return <div class="chart" role="img" aria-label={label} ref={frame} />;
}
