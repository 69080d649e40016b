// Lays a folded graph out, and lets a person move about it by mouse, touch or keyboard.

import * as dagre from '@dagrejs/dagre';
import { select } from 'd3-selection';
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from 'd3-zoom';
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { LABELS, SIGNS } from '../statuses.js';
import type { Box, fold } from './folding.js';

const [CHARACTER_WIDTH, HEIGHT, PADDING, LONGEST_LABEL] = [7.8, 30, 20, 44];
/** Text that is any smaller cannot be read. */
const SMALLEST_FIT = 0.6;
/** The frame's width over its height. A graph runs in the direction in which it fits that better. */
const FRAME_RATIO = 2.2;
const [ZOOM_STEP, PAN_STEP] = [1.3, 80];

interface Point {
  x: number;
  y: number;
}

interface Layout {
  setGraph(options: object): Layout;
  setNode(id: string, place: object): void;
  setEdge(from: string, to: string, route: object): void;
  graph(): { width?: number; height?: number };
}

/** Its own typings do not resolve under Node's rules for modules. */
const { Graph, layout } = dagre as unknown as { Graph: new () => Layout; layout: (graph: Layout) => void };

interface Props {
  graph: ReturnType<typeof fold>;
  /** The id of the box that is to be in view. */
  current: string;
  onActivate: (box: Box) => void;
  children: ComponentChildren;
}

function textOf({ status, label }: Box): string {
  return `${SIGNS[status]} ${label.length > LONGEST_LABEL ? `…${label.slice(-LONGEST_LABEL)}` : label}`;
}

function laidOut(
  { boxes, edges }: Props['graph'],
  rankdir: 'LR' | 'TB',
): {
  places: Map<string, Point & { width: number }>;
  lines: Point[][];
  width: number;
  height: number;
} {
  const graph = new Graph().setGraph({ rankdir, nodesep: 12, ranksep: 28, marginx: 16, marginy: 16 });
  const places = new Map(
    boxes.map((box) => [box.id, { x: 0, y: 0, width: textOf(box).length * CHARACTER_WIDTH + PADDING, height: HEIGHT }]),
  );
  const routes = edges.map((edge) => ({ edge, route: { points: [] as Point[] } }));
  for (const [id, place] of places) graph.setNode(id, place);
  for (const { edge, route } of routes) graph.setEdge(...edge, route);
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return { places, lines: routes.map(({ route }) => route.points), width, height };
}

export function Diagram({ graph, current, onActivate, children }: Props): JSX.Element {
  const [svg, scene] = [useRef<SVGSVGElement>(null), useRef<SVGGElement>(null)];
  const isActivated = useRef(false);
  const { places, lines, width, height } = useMemo(() => {
    const [across, down] = [laidOut(graph, 'LR'), laidOut(graph, 'TB')];
    const sizeOf = (each: typeof down): number => Math.max(each.width, each.height * FRAME_RATIO);
    return sizeOf(across) < sizeOf(down) ? across : down;
  }, [graph]);
  const behaviour = useMemo(
    () =>
      zoom<SVGSVGElement, unknown>()
        .scaleExtent([0.02, 3])
        .on('zoom', ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) =>
          scene.current?.setAttribute('transform', transform.toString()),
        ),
    [],
  );
  const view = (): ReturnType<typeof select<SVGSVGElement, unknown>> => select(svg.current as SVGSVGElement);
  const fit = (smallest = 0): void => {
    const { clientWidth = 0, clientHeight = 0 } = svg.current ?? {};
    const scale = Math.max(smallest, Math.min(1.2, clientWidth / width, clientHeight / height));
    const [x = 0, y = 0] = [clientWidth - width * scale, clientHeight - height * scale].map((room) =>
      Math.max(0, room / 2),
    );
    behaviour.transform(view(), zoomIdentity.translate(x, y).scale(scale));
  };
  const bringIntoView = (id: string): void => {
    const [place, frame] = [places.get(id), svg.current];
    if (!place || !frame) return;
    const [x, y] = zoomTransform(frame).apply([place.x, place.y]);
    if (x < 0 || x > frame.clientWidth || y < 0 || y > frame.clientHeight)
      behaviour.translateTo(view(), place.x, place.y);
  };
  useLayoutEffect(() => void view().call(behaviour).on('dblclick.zoom', null), []);
  useLayoutEffect(() => fit(SMALLEST_FIT), [graph]);
  useLayoutEffect(() => {
    bringIntoView(current);
    // The box that had the focus may have been unfolded.
    if (isActivated.current) svg.current?.querySelector<SVGElement>('.current')?.focus({ preventScroll: true });
    isActivated.current = false;
  }, [graph, current]);

  const pan = (x: number, y: number) => (): void => behaviour.translateBy(view(), x * PAN_STEP, y * PAN_STEP);
  const scale = (factor: number) => (): void => behaviour.scaleBy(view(), factor);
  const keys: Record<string, () => void> = {
    ...{ '+': scale(ZOOM_STEP), '=': scale(ZOOM_STEP), '-': scale(1 / ZOOM_STEP), '0': () => fit() },
    ...{ ArrowLeft: pan(1, 0), ArrowRight: pan(-1, 0), ArrowUp: pan(0, 1), ArrowDown: pan(0, -1) },
  };
  const onKey = (event: KeyboardEvent, action = keys[event.key]): void => {
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  const activate = (box: Box): void => {
    isActivated.current = box.isFolded;
    onActivate(box);
  };
  return (
    <div class="diagram">
      <div class="controls">
        <button onClick={keys['+']} aria-label="Zoom in">
          +
        </button>
        <button onClick={keys['-']} aria-label="Zoom out">
          −
        </button>
        <button onClick={keys['0']}>Fit</button>
        {children}
      </div>
      <svg
        ref={svg}
        tabindex={0}
        role="group"
        aria-label="What it rests on. The arrow keys pan, + and - zoom, and 0 fits."
        onKeyDown={(event) => onKey(event)}
      >
        <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto">
          <path d="M0 0 8 4 0 8z" />
        </marker>
        <g ref={scene}>
          {lines.map((points) => (
            <polyline points={points.map(({ x, y }) => `${x},${y}`).join(' ')} marker-end="url(#arrow)" />
          ))}
          {graph.boxes.map((box) => {
            const { x = 0, y = 0, width: own = 0 } = places.get(box.id) ?? {};
            return (
              <g
                key={box.id}
                class={['box', box.status, box.isFolded ? 'folded' : '', box.id === current ? 'current' : ''].join(' ')}
                transform={`translate(${x} ${y})`}
                tabindex={0}
                role="button"
                aria-label={`${box.label}, ${LABELS[box.status]}${box.isFolded ? ', folded' : ''}`}
                onClick={() => activate(box)}
                onFocus={() => bringIntoView(box.id)}
                onKeyDown={(event) => /^(?:Enter| )$/.test(event.key) && onKey(event, () => activate(box))}
              >
                <rect x={-own / 2} y={-HEIGHT / 2} width={own} height={HEIGHT} rx={box.isFolded ? 2 : HEIGHT / 2} />
                <text>{textOf(box)}</text>
              </g>
            );
          })}
        </g>
      </svg>
    </div>
  );
}
