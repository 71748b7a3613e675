"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

document.getElementById("choices").hidden = false;
document.getElementById("metric").addEventListener("change", (event) => {
  document.body.dataset.metric = event.target.value;
});
document.getElementById("model").addEventListener("change", (event) => {
  const chosen = event.target.value;
  for (const part of all("[data-model]")) part.hidden = chosen && part.dataset.model !== chosen;
});

function sortBy(heading) {
  const isText = heading.classList.contains("t");
  const was = heading.getAttribute("aria-sort");
  const ascending = was ? was === "descending" : isText;
  const body = heading.closest("table").tBodies[0];
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (row) => parseFloat(text(row).replace(/[,<]/g, ""));
  const order = isText
    ? (a, b) => text(a).localeCompare(text(b), "en", { numeric: true })
    : (a, b) => number(a) - number(b);
  // Empty cells go last in both directions.
  const rows = [...body.rows].sort(
    (a, b) => !text(a) - !text(b) || (ascending ? order(a, b) : order(b, a)) || 0,
  );
  body.append(...rows);
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

for (const heading of all("th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

function openTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}
addEventListener("hashchange", openTarget);
openTarget();

addEventListener("beforeprint", () => {
  const closed = all("details:not([open])");
  for (const part of closed) part.open = true;
  addEventListener("afterprint", () => closed.forEach((part) => (part.open = false)), { once: true });
});
