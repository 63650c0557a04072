// Keeps a judge's place in a long list of pairs. The page works without it.
"use strict";
{
  const pairs = [...document.querySelectorAll(".pair")];
  const open = (pair) => !pair.querySelector(":checked");
  const counter = document.querySelector("[data-answered]");
  const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;

  // At the start too, since choices that were not yet saved have just been put back.
  const count = () => (counter.textContent = pairs.length - pairs.filter(open).length);
  count();

  document.addEventListener("change", (event) => {
    count();
    const pair = event.target.closest(".pair");
    if (!pair) return;
    // After a tap or a click, the next pair comes into view if it still needs an answer.
    const next = pairs[pairs.indexOf(pair) + 1];
    if (next && open(next) && !event.target.matches(":focus-visible")) {
      next.scrollIntoView({ block: "nearest", behavior: calm ? "auto" : "smooth" });
    }
  });

  // The browser would show the focused button alone, without the glosses above it.
  document.addEventListener("focusin", (event) => {
    if (event.target.matches(".pair :focus-visible")) {
      event.target.closest(".pair").scrollIntoView({ block: "center" });
    }
  });

  // A half-done page opens where its judge stopped.
  const first = pairs.find(open);
  if (first && !pairs.every(open)) {
    history.scrollRestoration = "manual";
    first.querySelector("input").focus({ preventScroll: true });
    first.scrollIntoView({ block: "center" });
  }
}
