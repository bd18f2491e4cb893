// Dragging along an axis of the parallel coordinates.
import type { Picture } from "../parts/chart";

const reachPx = 24;
const leastDragPx = 5;

/** `choose` gets the axis' position, and the two heights between which it was dragged. */
export function addBrush(
  picture: Picture,
  axes: number,
  choose: (axis: number, low: number, high: number) => void,
): void {
  const [x, y] = [picture.scale("x"), picture.scale("y")];
  const band = document.createElementNS(picture.namespaceURI, "rect");
  band.setAttribute("class", "brush");
  picture.addEventListener("pointerdown", (press) => {
    const place = ({ clientX, clientY }: MouseEvent): [number, number] => {
      const { left, top } = picture.getBoundingClientRect();
      return [clientX - left, clientY - top];
    };
    const [across, start] = place(press as PointerEvent);
    const axis = Math.round(x?.invert?.(across) as number);
    const centre = x?.apply(axis) as number;
    if (axis < 0 || axis >= axes || Math.abs(across - centre) > reachPx) return;
    press.preventDefault();
    const drag = new AbortController();
    const follow = (move: PointerEvent): void => {
      const end = place(move)[1];
      const box = {
        x: centre - 7,
        width: 14,
        y: Math.min(start, end),
        height: Math.abs(end - start),
      };
      for (const [name, value] of Object.entries(box)) band.setAttribute(name, String(value));
      if (!band.isConnected) picture.append(band);
    };
    const finish = (release: PointerEvent): void => {
      drag.abort();
      band.remove();
      const end = place(release)[1];
      const heights = [start, end].map((pixels) => y?.invert?.(pixels) as number);
      if (release.type === "pointerup" && Math.abs(end - start) >= leastDragPx) {
        choose(axis, Math.min(...heights), Math.max(...heights));
      }
    };
    addEventListener("pointermove", follow, drag);
    addEventListener("pointerup", finish, drag);
    addEventListener("pointercancel", finish, drag);
  });
}
