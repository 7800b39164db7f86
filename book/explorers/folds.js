// How tensor_split and chunk cut n rows, and what each round of cross-validation then holds out.
Explorer.mount("folds", (root, data) => {
  const { html, slider } = Explorer;
  const range = (length, entry) => Array.from({ length }, (_, i) => entry(i));

  const CUTS = {
    tensor_split: (rows, folds) =>
      range(folds, (i) => Math.floor(rows / folds) + (i < rows % folds ? 1 : 0)),
    chunk: (rows, folds) => {
      const size = Math.ceil(rows / folds);
      return range(Math.ceil(rows / size), (i) => Math.min(size, rows - i * size));
    },
  };

  function round(sizes, heldOut, rows) {
    const pieces = sizes.map((size, fold) =>
      html(
        "span",
        { class: fold === heldOut ? "piece held-out" : "piece", style: `flex-grow: ${size}` },
        ...range(size, () => html("i")),
      ),
    );
    const exists = heldOut < sizes.length;
    const words = exists ? `validate on ${sizes[heldOut]}, train on ${rows - sizes[heldOut]}` : "no such fold";
    return html(
      "div",
      { class: "round" },
      html("span", { class: "strip", "aria-hidden": true }, ...pieces),
      html("span", { class: exists ? "words" : "words missing" }, words),
    );
  }

  function draw() {
    const rows = chooseRows.input.valueAsNumber;
    // There cannot be more folds than rows.
    const folds = Math.min(chooseFolds.input.valueAsNumber, rows);
    chooseFolds.input.value = chooseFolds.output.textContent = folds;
    for (const [name, cut] of Object.entries(CUTS)) {
      const sizes = cut(rows, folds);
      const count = sizes.length < folds ? `only ${sizes.length} folds` : `${folds} folds`;
      const { summary, rounds } = views[name];
      summary.replaceChildren(html("code", {}, name), ` gives ${count}: `, html("b", {}, sizes.join(", ")));
      rounds.replaceChildren(...range(folds, (heldOut) => round(sizes, heldOut, rows)));
    }
  }

  const chooseRows = slider("Rows", { name: "rows", min: 2, max: 30, value: data.rows }, draw);
  const chooseFolds = slider("Folds", { name: "folds", min: 2, max: 10, value: data.folds }, draw);
  root.append(html("div", { class: "controls" }, chooseRows.element, chooseFolds.element));
  const views = {};
  for (const name of Object.keys(CUTS)) {
    views[name] = { summary: html("p", { "aria-live": "polite" }), rounds: html("div") };
    root.append(html("div", { class: `cut ${name}` }, views[name].summary, views[name].rounds));
  }
  root.append(html("p", { class: "key" }, "Each line is one round, and each box one row. Filled boxes are held out."));
  draw();
});
