import type { Item } from "vega";

const REACH = 24;

/** The mark that a tap meant: a finger is wider than a thin bar, and a bar of zero has no area at all. */
export function tapped(element: HTMLElement, event: MouseEvent, bars?: "x" | "y"): Item | undefined {
  const itemOf = (node: unknown) => (node as { __data__?: Item & { tooltip?: unknown } }).__data__;
  if (itemOf(event.target)?.tooltip) return itemOf(event.target);
  let nearest: Item | undefined;
  let least = REACH;
  for (const node of element.querySelectorAll(".role-mark:not(.mark-arc) > *")) {
    if (!itemOf(node)?.tooltip) continue;
    const { left, right, top, bottom } = node.getBoundingClientRect();
    const dx = Math.max(left - event.clientX, event.clientX - right, 0);
    const dy = Math.max(top - event.clientY, event.clientY - bottom, 0);
    // Anywhere in line with a bar counts for it.
    const distance = Math.hypot(bars === "y" ? dx / 1000 : dx, bars === "x" ? dy / 1000 : dy);
    if (distance < least) [nearest, least] = [itemOf(node), distance];
  }
  return nearest;
}
