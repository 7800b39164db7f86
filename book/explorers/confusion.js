// data.png has a row of data.perCell digits for each cell of data.counts, in reading order.
Explorer.mount("confusion", (root, data) => {
  const { html } = Explorer;
  const { counts, perCell } = data;
  const size = counts.length;
  const classes = counts.map((_, digit) => digit);

  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const rowTotals = counts.map(sum);
  const columnTotals = classes.map((column) => sum(counts.map((row) => row[column])));
  const ofRow = (row, column) => (100 * counts[row][column]) / rowTotals[row];
  const ofColumn = (row, column) => (100 * counts[row][column]) / columnTotals[column];
  const number = (value) => value.toLocaleString("en-US");

  const MODES = {
    "% of the row, mistakes only": { value: ofRow, decimals: 1, diagonal: false },
    "% of the column, mistakes only": { value: ofColumn, decimals: 1, diagonal: false },
    counts: { value: (row, column) => counts[row][column], decimals: 0, diagonal: true },
  };
  const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

  const cells = classes.map((row) =>
    classes.map((column) =>
      html("td", { role: "gridcell", "data-cell": `${row}${column}`, onclick: () => choose(row, column) }),
    ),
  );
  const everyCell = classes.flatMap((row) => classes.map((column) => [row, column]));
  const heading = (scope, digit) => html("th", { scope }, digit);
  const grid = html(
    "table",
    { role: "grid", "aria-label": "True digits in rows, predicted digits in columns", onkeydown: move },
    html("tr", {}, html("th"), ...classes.map((column) => heading("col", column))),
    ...classes.map((row) => html("tr", {}, heading("row", row), ...cells[row])),
  );
  const mode = html("select", { onchange: paint }, ...Object.keys(MODES).map((name) => html("option", {}, name)));
  const readout = html("p", { class: "readout", "aria-live": "polite" });
  const digits = html("div", {
    class: "digits",
    role: "img",
    style: `--sheet: url(data:image/png;base64,${data.png}); --per-cell: ${perCell}`,
  });
  let chosen;

  function paint() {
    const { value, decimals, diagonal } = MODES[mode.value];
    const shown = (row, column) => diagonal || row !== column;
    const largest = Math.max(...everyCell.filter((at) => shown(...at)).map((at) => value(...at)));
    for (const [row, column] of everyCell) {
      const cell = cells[row][column];
      const brightness = shown(row, column) ? value(row, column) / largest : 0;
      cell.textContent = shown(row, column) ? value(row, column).toFixed(decimals) : "–";
      cell.style.setProperty("--brightness", `${100 * brightness}%`);
      cell.classList.toggle("bright", brightness > 0.42);
    }
  }

  function digit(cell, place) {
    const [x, y] = [place / (perCell - 1), cell / (size * size - 1)];
    return html("span", { style: `background-position: ${100 * x}% ${100 * y}%` });
  }

  function choose(row, column) {
    chosen = [row, column];
    for (const cell of cells.flat()) {
      const isChosen = cell === cells[row][column];
      cell.setAttribute("aria-selected", isChosen);
      cell.tabIndex = isChosen ? 0 : -1;
    }
    const count = counts[row][column];
    readout.replaceChildren(
      html("b", {}, `${row} called ${column}: ${number(count)} ${count === 1 ? "digit" : "digits"}.`),
      ` That is ${ofRow(row, column).toFixed(1)}% of the ${number(rowTotals[row])} real ${row}s,`,
      ` and ${ofColumn(row, column).toFixed(1)}% of the ${number(columnTotals[column])} called ${column}.`,
    );
    const length = Math.min(count, perCell);
    digits.setAttribute("aria-label", `The first ${length} of them`);
    digits.replaceChildren(...Array.from({ length }, (_, place) => digit(size * row + column, place)));
  }

  function move(event) {
    const step = MOVES[event.key];
    if (!step) return;
    event.preventDefault();
    const [row, column] = chosen.map((index, axis) => Math.max(0, Math.min(size - 1, index + step[axis])));
    choose(row, column);
    cells[row][column].focus();
  }

  root.append(
    html("div", { class: "controls" }, html("label", {}, "Show ", mode)),
    html(
      "div",
      { class: "views" },
      html("div", {}, html("small", {}, "rows: true digit; columns: predicted digit"), grid),
      html("div", {}, readout, digits),
    ),
  );
  paint();
  const mistakes = everyCell.filter(([row, column]) => row !== column);
  choose(...mistakes.reduce((worst, at) => (ofRow(...at) > ofRow(...worst) ? at : worst)));
});
