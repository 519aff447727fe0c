// The pointer on the timeline: select, drag to a lane, drag an edge, scrub and zoom.

import { $, clamp } from "../shared/dom.js";
import { give, setEdge } from "./actions.js";
import { canvas, lanes, personInLane, repaint, ruler, scroller, timeAt, xOf } from "./lanes.js";
import { during, model } from "./model.js";
import { playSpan, seek } from "./player.js";
import {
  extent,
  owner,
  SHORTEST_TURN,
  selection,
  selectSpan,
  selectTurns,
  toggleTurn,
} from "./selection.js";
import { show, view, ZOOM_STEP, zoom } from "./view.js";

const [GRIP_PIXELS, DRAG_PIXELS] = [5, 4];
// A grip reaches no further into a turn than this share of it, so that its middle can be held.
const GRIP_SHARE = 0.2;

function pointOf({ clientX, clientY }) {
  const { x, y } = canvas.getBoundingClientRect();
  return { x: clientX - x, y: clientY - y };
}

const timeOf = (event) =>
  clamp(Math.round(timeAt(pointOf(event).x) * 100) / 100, view.start, view.start + view.seconds);

/** What is selected comes before the turn that it lies in. */
function under(event) {
  const { x, y } = pointOf(event);
  const person = personInLane(y);
  const [from, to] = [timeAt(x - GRIP_PIXELS), timeAt(x + GRIP_PIXELS)];
  const parts = selection.kind === "turns" ? [] : selection.spans;
  const part = parts.find(
    (span) => span.start < to && span.end > from && (!span.person || span.person === person),
  );
  const near = during(model.turns, from, to).filter((turn) => turn.person === person);
  const span =
    part ?? near.find((turn) => xOf(turn.start) <= x && x <= xOf(turn.end)) ?? near.at(0);
  if (!span) return {};
  const grip = Math.min(GRIP_PIXELS, GRIP_SHARE * (xOf(span.end) - xOf(span.start)));
  return {
    span,
    edge: x < xOf(span.start) + grip ? "start" : x > xOf(span.end) - grip ? "end" : null,
  };
}

/** Calls `onMove` once the pointer has really moved, and `onEnd` with whether to keep the result. */
function drag(down, onMove, onEnd = (_keep) => {}) {
  const dragging = new AbortController();
  const [{ signal }, element] = [dragging, down.currentTarget];
  let moved = false;
  const end = (event) => {
    dragging.abort();
    onEnd(moved && event.type === "pointerup");
    lanes.dragged = null;
    repaint();
  };
  element.setPointerCapture(down.pointerId);
  element.addEventListener(
    "pointermove",
    (event) => {
      moved ||= Math.hypot(event.x - down.x, event.y - down.y) >= DRAG_PIXELS;
      if (moved) onMove(event);
      repaint();
    },
    { signal },
  );
  element.addEventListener("pointerup", end, { signal });
  element.addEventListener("pointercancel", end, { signal });
}

/** Going to another lane gives the selection away, even if it was held by an edge. */
function dragSelection(down, span, edge) {
  const home = personInLane(pointOf(down).y);
  let person = home;
  /** @type {number | null} */
  let time = null;
  function onMove(event) {
    const { top, bottom } = scroller.getBoundingClientRect();
    scroller.scrollTop += event.y - clamp(event.y, top, bottom);
    const sideways = Math.abs(event.x - down.x) > Math.abs(event.y - down.y);
    if (edge && sideways && selection.spans.length === 1) {
      const [least, most] =
        edge === "start"
          ? [0, span.end - SHORTEST_TURN]
          : [span.start + SHORTEST_TURN, model.duration];
      time = clamp(timeOf(event), least, most);
      lanes.dragged = [{ ...span, [edge]: time }];
    } else {
      [person, time] = [personInLane(pointOf(event).y) ?? person, null];
      lanes.dragged = selection.spans.map((one) => (person === home ? one : { ...one, person }));
    }
  }
  drag(down, onMove, (keep) => {
    if (keep && time !== null) setEdge(edge, time);
    else if (keep && person && person !== home) give(person.name);
    else if (!keep) seek(timeOf(down));
  });
}

/** Dragging across an empty part of a lane selects a span, which a digit then makes a turn. */
function dragNewSpan(down) {
  selectTurns();
  seek(timeOf(down));
  const onMove = (event) => {
    const [start, end] = [timeOf(down), timeOf(event)].sort((a, b) => a - b);
    lanes.dragged = [{ start, end, person: null }];
  };
  drag(down, onMove, (keep) => {
    const span = lanes.dragged?.[0];
    if (keep && span && span.end - span.start >= SHORTEST_TURN) selectSpan(span);
  });
}

function press(down) {
  if (down.button) return;
  scroller.focus({ preventScroll: true, focusVisible: false }); // This saves a name or words that are being typed.
  const { span, edge } = under(down);
  if (!span) return dragNewSpan(down);
  const isTurn = model.turns.some((turn) => turn === span);
  if (isTurn && (down.shiftKey || down.ctrlKey || down.metaKey)) return toggleTurn(span);
  if (selection.follows || !selection.spans.includes(span)) selectTurns(span);
  dragSelection(down, span, edge);
}

function hover(event) {
  const { span, edge } = under(event);
  canvas.style.cursor = edge ? "ew-resize" : span ? "grab" : "crosshair";
}

function scrub(down) {
  if (down.button) return;
  seek(timeOf(down));
  drag(down, (event) => seek(timeOf(event)));
}

function wheel(event) {
  event.preventDefault();
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    show(timeAt(event.shiftKey ? event.deltaX + event.deltaY : event.deltaX));
  } else {
    // A pinch arrives as small steps with Ctrl held.
    zoom(Math.exp(-clamp(event.deltaY * (event.ctrlKey ? 4 : 1), -120, 120) / 400), timeOf(event));
  }
}

canvas.addEventListener("pointerdown", press);
canvas.addEventListener("pointermove", hover);
canvas.addEventListener("dblclick", () => owner() && playSpan(extent().start, extent().end));
ruler.addEventListener("pointerdown", scrub);
for (const element of [canvas, ruler]) element.addEventListener("wheel", wheel, { passive: false });
$("#zoom-in").onclick = () => zoom(ZOOM_STEP);
$("#zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
