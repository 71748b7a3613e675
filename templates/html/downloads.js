// Each table and figure can be saved from the page alone. A table is saved as it is shown, with its
// filter and its order, and with all its rows and columns.
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function offerDownload(place, label, name, type, text) {
  const save = () => {
    const href = URL.createObjectURL(new Blob([text()], { type }));
    element("a", { href, download: name }).click();
  };
  const offer = element("span", { className: "downloads" });
  offer.append("Save as", element("button", { type: "button", textContent: label, onclick: save }));
  place.append(offer);
}

function offerCopy(block) {
  const text = block.textContent;
  const copy = async (event) => {
    await navigator.clipboard.writeText(text);
    event.target.textContent = "Copied";
  };
  block.append(element("button", { type: "button", textContent: "Copy", onclick: copy }));
}

function offerFigure(figure) {
  const source = figure.querySelector("img").getAttribute("src");
  const svg = () => decodeURIComponent(source.slice(source.indexOf(",") + 1));
  offerDownload(figure.querySelector("figcaption"), "SVG", `${figure.dataset.name}.svg`, "image/svg+xml", svg);
}

function offerSheet(sheet) {
  if (sheet.dataset.kind === "picture") return; // it has bars, and no numbers
  const name = sheet.querySelector("caption").textContent.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
  offerDownload(sheet.querySelector(".tools"), "CSV", `${name}.csv`, "text/csv", () => asCsv(sheet));
}

function readCell(cell) {
  const part = (tag) => cell.querySelector(tag)?.textContent ?? "";
  const own = [...cell.childNodes].filter((node) => !["I", "EM"].includes(node.nodeName));
  const text = own.map((node) => node.textContent).join("").trim();
  return { text: part("em") ? `${text} (${part("em")})` : text, interval: part("i") };
}

const transposed = (columns) => columns[0].map((_, row) => columns.map((column) => column[row]));

function asCsv(sheet) {
  const columns = all("th:not(.plot)", sheet).flatMap((heading) => {
    const [title, isText] = [heading.firstChild.textContent, heading.matches(".text, .verdict")];
    const cells = all("tbody tr:not([hidden])", sheet).map((row) => readCell(row.cells[heading.cellIndex]));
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
