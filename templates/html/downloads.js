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

function downloads(saving) {
  const made = Object.assign(document.createElement("span"), { className: "downloads" });
  made.append("Save as", saving);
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
  figure.querySelector("figcaption").append(downloads(saving));
}

function offerSheet(sheet) {
  if (sheet.dataset.kind === "picture") return; // it has bars, and no numbers
  const name = sheet.querySelector("caption").textContent.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
  const saving = button("CSV", () => save(`${name}.csv`, "text/csv", asCsv(sheet)));
  sheet.querySelector(".tools").append(downloads(saving));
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
