import { type RefObject, useEffect, useEffectEvent } from "react";

/** Calls back when the element comes near the visible part of its list, and again if `watched` changes there. */
export function useNearView(element: RefObject<Element | null>, onNear: () => void, watched?: unknown): void {
  const near = useEffectEvent(onNear);
  useEffect(() => {
    if (!element.current) return;
    const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && near(), {
      root: element.current.closest("[role=log], nav"),
      rootMargin: "50% 0px",
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [element, watched]);
}
