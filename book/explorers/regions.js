// k-NN decision regions of points that can be moved. Tied votes are hatched.
Explorer.mount("regions", (root, data) => {
  const { html, svg, slider } = Explorer;
  // Coordinates are whole tenths from 0 to 100, so that squared distances are exact.
  const SIDE = 100;
  const CLASSES = [0, 1, 2];
  const SHAPES = [
    "M-2.3,0a2.3,2.3 0 1,0 4.6,0a2.3,2.3 0 1,0 -4.6,0",
    "M-2.1,-2.1h4.2v4.2h-4.2z",
    "M0,-3.1L2.9,2.1h-5.8z",
  ];
  const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

  const points = data.labels.map((label) => ({ label }));
  const probe = {};
  let k = 3;

  function reset() {
    points.forEach((point, i) => ([point.x, point.y] = data.points[i].map((v) => Math.round(10 * v))));
    probe.x = probe.y = SIDE / 2;
  }

  // Of equally distant points, the earlier one votes.
  function vote(x, y) {
    const neighbours = points
      .map((point) => ({ point, distance: (point.x - x) ** 2 + (point.y - y) ** 2 }))
      .sort((a, b) => a.distance - b.distance)
      .slice(0, k)
      .map(({ point }) => point);
    const counts = CLASSES.map((c) => neighbours.filter(({ label }) => label === c).length);
    const leaders = CLASSES.filter((c) => counts[c] === Math.max(...counts));
    return { neighbours, counts, leaders, winner: leaders[0], tied: leaders.length > 1 };
  }

  function place(item, x, y) {
    [item.x, item.y] = [x, y].map((v) => Math.max(0, Math.min(SIDE, Math.round(v))));
    if (item !== probe) drawRegions();
    drawPoints();
  }

  function follow(item, event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      map.getScreenCTM().inverse(),
    );
    place(item, x, SIDE - y);
  }

  function handle(item, kind, ...shapes) {
    const element = svg(
      "g",
      {
        class: `handle ${kind}`,
        tabindex: 0,
        role: "application",
        onpointerdown: (event) => element.setPointerCapture(event.pointerId),
        onpointermove: (event) => element.hasPointerCapture(event.pointerId) && follow(item, event),
        onclick: (event) => event.stopPropagation(),
        onkeydown: (event) => {
          if (!(event.key in STEPS)) return;
          event.preventDefault();
          const [right, up] = STEPS[event.key].map((step) => step * (event.shiftKey ? 10 : 1));
          place(item, item.x + right, item.y + up);
        },
      },
      svg("circle", { class: "grip", r: 4 }),
      ...shapes,
    );
    // Browsers differ on `touch-action` inside an SVG, so stop the page from scrolling here.
    element.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    item.element = element;
    return element;
  }

  const regions = CLASSES.map((c) => svg("path", { class: `region c${c}` }));
  const ties = svg("path", { class: "ties", fill: "url(#regions-hatch)" });
  const borders = svg("path", { class: "borders" });
  const spokes = svg("path", { class: "spokes" });
  const map = svg(
    "svg",
    {
      viewBox: `-0.5 -0.5 ${SIDE + 1} ${SIDE + 1}`,
      role: "group",
      "aria-label": "Decision regions. Move a point with the arrow keys, faster with Shift.",
      onclick: (event) => follow(probe, event),
    },
    svg(
      "pattern",
      { id: "regions-hatch", width: 1.6, height: 1.6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
      svg("rect", { width: 0.4, height: 1.6 }),
    ),
    ...regions,
    ties,
    borders,
    spokes,
    ...points.map((point) =>
      handle(point, `c${point.label}`, svg("path", { d: SHAPES[point.label] }), svg("text", { y: 1.1 }, point.label)),
    ),
    handle(probe, "probe", svg("circle", { class: "ring", r: 2.4 }), svg("circle", { r: 0.8 })),
  );

  const bars = CLASSES.map((c) => html("span", { class: `bar c${c}` }));
  const tallies = CLASSES.map(() => html("td", { class: "votes" }));
  const position = html("caption");
  const verdict = html("p", { class: "verdict", "aria-live": "polite" });
  const tiedShare = html("b", { class: "tied-share" });
  const ownScore = html("b", { class: "own-score" });

  function drawRegions() {
    const across = [...Array(SIDE + 1).keys()];
    const grid = across.map((row) => across.map((x) => vote(x, SIDE - row)));
    const fills = CLASSES.map(() => "");
    let hatched = "";
    let lines = "";
    grid.forEach((cells, row) =>
      cells.forEach(({ winner, tied }, x) => {
        const corner = `M${x - 0.5},${row - 0.5}`;
        fills[winner] += `${corner}h1v1h-1z`;
        if (tied) hatched += `${corner}h1v1h-1z`;
        if (x > 0 && cells[x - 1].winner !== winner) lines += `${corner}v1`;
        if (row > 0 && grid[row - 1][x].winner !== winner) lines += `${corner}h1`;
      }),
    );
    regions.forEach((region, c) => region.setAttribute("d", fills[c]));
    ties.setAttribute("d", hatched);
    borders.setAttribute("d", lines);

    const cells = grid.flat();
    const right = points.filter(({ x, y, label }) => vote(x, y).winner === label);
    tiedShare.textContent = `${((100 * cells.filter(({ tied }) => tied).length) / cells.length).toFixed(1)}%`;
    ownScore.textContent = `${right.length} of ${points.length}`;
  }

  function drawPoints() {
    const where = ({ x, y }) => `(${(x / 10).toFixed(1)}, ${(y / 10).toFixed(1)})`;
    const onScreen = ({ x, y }) => `${x},${SIDE - y}`;
    for (const item of [probe, ...points]) {
      const name = item === probe ? "Test point" : `Training point of class ${item.label}`;
      item.element.setAttribute("transform", `translate(${onScreen(item)})`);
      item.element.setAttribute("aria-label", `${name} at ${where(item)}`);
    }

    const { neighbours, counts, leaders, winner, tied } = vote(probe.x, probe.y);
    spokes.setAttribute("d", neighbours.map((p) => `M${onScreen(probe)}L${onScreen(p)}`).join(""));
    position.textContent = `Votes at ${where(probe)}`;
    for (const c of CLASSES) {
      tallies[c].textContent = counts[c];
      bars[c].style.width = `${(100 * counts[c]) / k}%`;
    }
    verdict.textContent = tied
      ? `Classes ${new Intl.ListFormat("en-GB").format(leaders.map(String))} tie, so the smallest, class ${winner}, wins.`
      : `The most votes are for class ${winner}, so it wins.`;
  }

  function draw() {
    drawRegions();
    drawPoints();
  }

  const chooseK = slider("Neighbours, k", { name: "k", min: 1, max: points.length, value: k }, (value) => {
    k = value;
    draw();
  });
  const restart = () => {
    reset();
    draw();
  };
  const rows = CLASSES.map((c) =>
    html("tr", {}, html("th", { scope: "row" }, `class ${c}`), tallies[c], html("td", {}, bars[c])),
  );
  root.append(
    html("div", { class: "controls" }, chooseK.element, html("button", { onclick: restart }, "Reset the points")),
    html(
      "div",
      { class: "views" },
      map,
      html(
        "div",
        { class: "readout" },
        html("table", {}, position, ...rows),
        verdict,
        html("p", {}, "The vote is tied on ", tiedShare, " of the map (striped)."),
        html("p", {}, "Training points that get their own label: ", ownScore, "."),
      ),
    ),
  );
  restart();
});
