// Each table and figure can be saved from the page alone. A table is saved as it is shown, with its
// filter and its order, and with all its rows and columns.
function save(name, type, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
}

function button(label, action) {
  const made = Object.assign(document.createElement("button"), { type: "button", textContent: label });
  made.addEventListener("click", action);
  return made;
}

function downloads(buttons) {
  const made = Object.assign(document.createElement("span"), { className: "downloads" });
  made.append("Save as", ...buttons);
  return made;
}

function offerCopy(block) {
  const text = block.textContent;
  const copy = async (event) => {
    await navigator.clipboard.writeText(text);
    event.target.textContent = "Copied";
  };
  block.append(button("Copy", copy));
}

function offerFigure(figure) {
  const source = figure.querySelector("img").getAttribute("src");
  const svg = () => decodeURIComponent(source.slice(source.indexOf(",") + 1));
  const saving = button("SVG", () => save(`${figure.dataset.name}.svg`, "image/svg+xml", svg()));
  figure.querySelector("figcaption").append(downloads([saving]));
}

function offerSheet(sheet) {
  const formats = [];
  if (sheet.dataset.kind !== "picture") {
    formats.push(["CSV", "csv", "text/csv", asCsv], ["LaTeX", "tex", "text/plain", asLatex]);
  }
  if (sheet.querySelector(".plot")) formats.push(["SVG", "svg", "image/svg+xml", asSvg]);
  const name = sheet.querySelector("caption").textContent.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
  const buttons = formats.map(([label, suffix, type, write]) =>
    button(label, () => save(`${name}.${suffix}`, type, write(sheet))),
  );
  sheet.querySelector(".tools").append(downloads(buttons));
}

const shownRows = (sheet) => all("tbody tr:not([hidden])", sheet);

function readCell(cell) {
  const part = (tag) => cell.querySelector(tag)?.textContent ?? "";
  const own = [...cell.childNodes].filter((node) => !["I", "EM"].includes(node.nodeName));
  const text = own.map((node) => node.textContent).join("").trim();
  return { text: part("em") ? `${text} (${part("em")})` : text, interval: part("i") };
}

function readColumns(sheet) {
  return all("th:not(.plot)", sheet).map((heading) => ({
    title: heading.firstChild.textContent,
    isText: heading.matches(".text, .verdict"),
    cells: shownRows(sheet).map((row) => readCell(row.cells[heading.cellIndex])),
  }));
}

const transposed = (columns) => columns[0].map((_, row) => columns.map((column) => column[row]));

function asCsv(sheet) {
  const columns = readColumns(sheet).flatMap(({ title, isText, cells }) => {
    const values = [title, ...cells.map(({ text }) => (isText ? text : text.replaceAll(",", "")))];
    const ends = ["low", "high"].map((end, n) => [
      `${title}, ${end}`,
      ...cells.map(({ interval }) => interval.split(" to ")[n] ?? ""),
    ]);
    return cells.some(({ interval }) => interval) ? [values, ...ends] : [values];
  });
  // A spreadsheet would run a cell that starts like a formula; an apostrophe stops it.
  const inert = (text) => (/^[=+\-@]/.test(text) && isNaN(text) ? `'${text}` : text);
  const quoted = (text) => `"${inert(text).replaceAll('"', '""')}"`;
  return `\ufeff${transposed(columns).map((row) => `${row.map(quoted).join(",")}\n`).join("")}`;
}

function asLatex(sheet) {
  const escaped = (text) =>
    [...text].map((sign) => LATEX_SIGNS[sign] ?? sign).join("").replace(/(?<![^ (])-(?=\d)/g, "$$-$$");
  const columns = readColumns(sheet);
  const [head, ...body] = transposed(
    columns.map(({ title, cells }) => [
      title,
      ...cells.map(({ text, interval }) => (interval ? `${text} (${interval})` : text)),
    ]),
  ).map((row) => `${row.map(escaped).join(" & ")} \\\\`);
  return [
    `% Needs booktabs and graphicx. ${sheet.querySelector("caption").textContent.replace(/\s+/g, " ")}`,
    LATEX_FIT,
    `\\noindent\\skewfit{\\begin{tabular}{${columns.map(({ isText }) => (isText ? "l" : "r")).join("")}}`,
    ...["\\toprule", head, "\\midrule", ...body, "\\bottomrule", "\\end{tabular}}\n"],
  ].join("\n");
}

function asSvg(sheet) {
  const [rows, plots, legend] = [shownRows(sheet), all("th.plot", sheet), all(".legend span:not([hidden])")];
  const bars = (cell) => all("span[style]:not([hidden])", cell);
  const series = Math.max(...rows.map((row) => bars(row.cells[plots[0].cellIndex]).length));
  const names = rows.map((row) => readCell(row.cells[0]).text);
  const left = 20 + 6.5 * Math.max(...names.map((name) => name.length));
  const [width, top, step] = [300, 64, Math.max(18, 8 * series + 6)];
  const bottom = top + step * rows.length;
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const add = (tag, attributes, text = "") => {
    const made = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.textContent = text;
  };
  const colours = {{ colours | tojson }};
  const colourOf = (part) => colours[part.dataset.model % colours.length];
  add("rect", { width: "100%", height: "100%", fill: "white" });
  add("text", { x: 8, y: 18, "font-weight": "bold" }, sheet.querySelector("caption").textContent);
  names.forEach((name, n) => add("text", { x: 8, y: top + step * (n + 0.5) + 4 }, name));
  plots.forEach((heading, column) => {
    const x = (place) => left + column * (width + 30) + (width * parseFloat(place)) / 100;
    add("text", { x: x(0), y: 40, "font-size": 10 }, heading.firstChild.textContent);
    for (const tick of all("small", heading)) {
      add("text", { x: x(tick.style.left), y: top - 6, "font-size": 10, "text-anchor": "middle" }, tick.textContent);
    }
    const line = sheet.querySelector("table").style.getPropertyValue(`--line${column + 1}`);
    if (line) add("path", { d: `M${x(line)} ${top}V${bottom}`, stroke: "#999" });
    rows.forEach((row, n) =>
      bars(row.cells[heading.cellIndex]).forEach((bar, position, each) => {
        const [low, middle, high] = ["--a", "--m", "--b"].map((name) => x(bar.style.getPropertyValue(name)));
        const y = top + step * (n + 0.5) + 8 * (position - (each.length - 1) / 2);
        const stroke = colourOf(bar) ?? (row.matches(".chosen") ? "#5d3a9b" : "#555");
        const arrows = [[".off-left", `M${low + 5} ${y - 3}l-5 3l5 3`], [".off-right", `M${high - 5} ${y - 3}l5 3l-5 3`]];
        const ends = arrows.map(([selector, arrow]) => (bar.matches(selector) ? arrow : "")).join("");
        add("path", { d: `M${low} ${y}H${high}${ends}`, stroke, fill: "none" });
        for (const inner of bar.children) {
          const [from, to] = ["--a", "--b"].map((name) => x(inner.style.getPropertyValue(name)));
          add("path", { d: `M${from} ${y}H${to}`, stroke, "stroke-width": 3 });
        }
        if (middle === x(0) || middle === x(100)) return;
        add("circle", { cx: middle, cy: y, r: 3, stroke, fill: bar.matches(".unclear, .equivalent") ? "white" : stroke });
      }),
    );
  });
  const keys = sheet.dataset.kind === "picture" ? legend : [];
  keys.forEach((key, n) => add("text", { x: 8, y: bottom + 16 * (n + 1), fill: colourOf(key) }, `● ${key.textContent}`));
  svg.setAttribute("viewBox", `0 0 ${left + plots.length * (width + 30)} ${bottom + 16 * keys.length + 10}`);
  svg.setAttribute("style", "font: 12px sans-serif");
  return new XMLSerializer().serializeToString(svg);
}
