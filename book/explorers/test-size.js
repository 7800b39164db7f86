// How often a test set of each size puts two classifiers in the wrong order. Each pair's table counts
// the population's images: the rows are the better classifier, wrong then right, and the columns the worse.
Explorer.mount("test-size", (root, data) => {
  const { html, svg, slider } = Explorer;
  const SETS = 1000;
  const SIGNIFICANT = 0.05;
  const NEGLIGIBLE = 1e-12;
  const REACH = 12; // of the picture, in percentage points on each side of zero

  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const number = (value) => value.toLocaleString("en-US");

  const logFactorials = [0];
  for (let n = 1; n <= Math.max(...data.sizes); n++) logFactorials.push(logFactorials[n - 1] + Math.log(n));
  const binomial = (k, n, p) =>
    Math.exp(
      logFactorials[n] - logFactorials[k] - logFactorials[n - k] + k * Math.log(p) + (n - k) * Math.log(1 - p),
    );

  // The fewest wins out of so many disagreements for which McNemar's p-value is significant.
  function winsNeeded(disagreements) {
    let [wins, tail] = [disagreements, 0];
    while (2 * (tail += binomial(wins, disagreements, 0.5)) < SIGNIFICANT) wins--;
    return wins + 1;
  }

  // Exact probabilities: first of the number of disagreements, then of how many the better one wins.
  function outcomes(table, size) {
    const [forWorse, forBetter] = [table[0][1], table[1][0]];
    const leads = new Float64Array(2 * size + 1); // leads[size + d] is for a lead of d images
    const chances = { worse: 0, tie: 0, unproven: 0, significant: 0 };
    for (let disagreements = 0; disagreements <= size; disagreements++) {
      const weight = binomial(disagreements, size, (forWorse + forBetter) / sum(table.flat()));
      if (weight < NEGLIGIBLE) continue;
      const needed = winsNeeded(disagreements);
      for (let wins = 0; wins <= disagreements; wins++) {
        const chance = weight * binomial(wins, disagreements, forBetter / (forWorse + forBetter));
        const lead = 2 * wins - disagreements;
        leads[size + lead] += chance;
        chances[lead < 0 ? "worse" : lead === 0 ? "tie" : wins < needed ? "unproven" : "significant"] += chance;
      }
    }
    return { leads, chances };
  }

  // Whole numbers that add up to SETS: round down, then give what is left to the largest remainders.
  function wholeSets(chances) {
    const names = Object.keys(chances);
    const counts = Object.fromEntries(names.map((name) => [name, Math.floor(SETS * chances[name])]));
    const remainder = (name) => SETS * chances[name] - counts[name];
    names.sort((a, b) => remainder(b) - remainder(a));
    for (const name of names.slice(0, SETS - sum(Object.values(counts)))) counts[name]++;
    return counts;
  }

  const [TOP, FLOOR] = [42, 150];
  const x = (points) => 160 + (148 * Math.max(-REACH, Math.min(REACH, points))) / REACH;
  const label = (across, y, text, anchor = "middle") => svg("text", { x: across, y, "text-anchor": anchor }, text);

  function picture(leads, size, trueLead) {
    const tallest = Math.max(...leads);
    const paths = { worse: "", tie: "", better: "" };
    leads.forEach((chance, index) => {
      const [lead, height] = [index - size, ((FLOOR - TOP) * chance) / tallest];
      if (height < 0.05) return;
      const [left, right] = [-0.5, 0.5].map((side) => x((100 * (lead + side)) / size));
      paths[lead < 0 ? "worse" : lead === 0 ? "tie" : "better"] += `M${left},${FLOOR}v${-height}H${right}V${FLOOR}Z`;
    });
    return [
      ...Object.entries(paths).map(([name, d]) => svg("path", { class: name, d })),
      svg("path", { class: "axis", d: `M${x(-REACH)},${FLOOR}H${x(REACH)}M${x(0)},2V${FLOOR + 4}` }),
      svg("path", { class: "truth", d: `M${x(trueLead)},22V${FLOOR}` }),
      label(x(0) - 6, 13, "← the worse one wins", "end"),
      label(x(0) + 6, 13, "the better one wins →", "start"),
      label(x(trueLead) + 5, 34, "true lead", "start"),
      ...[-10, -5, 0, 5, 10].map((tick) => label(x(tick), FLOOR + 17, String(tick).replace("-", "−"))),
      label(160, FLOOR + 35, "measured lead (percentage points)"),
    ];
  }

  function draw() {
    const size = data.sizes[chooseSize.input.valueAsNumber];
    const { better, worse, table } = data.pairs[choosePair.selectedIndex];
    chooseSize.output.textContent = number(size);
    chooseSize.input.setAttribute("aria-valuetext", `${number(size)} images`);

    const points = (images) => (100 * images) / sum(table.flat());
    const [high, low] = [table[1][0], table[0][1]].map((alone) => points(alone + table[1][1]));
    truth.textContent =
      `In the population, k = ${better} is right on ${high.toFixed(2)}% and k = ${worse} on ` +
      `${low.toFixed(2)}%. The true lead is ${(high - low).toFixed(2)} points.`;

    const { leads, chances } = outcomes(table, size);
    chart.replaceChildren(...picture(leads, size, high - low));
    const counts = wholeSets(chances);
    const words = {
      worse: `k = ${worse}, the worse one, wins`,
      tie: "they tie",
      unproven: `k = ${better} wins, but p ≥ ${SIGNIFICANT}`,
      significant: `k = ${better} wins with p < ${SIGNIFICANT}`,
    };
    readout.replaceChildren(
      html("p", {}, `In ${number(SETS)} test sets of ${number(size)} images, expect:`),
      ...Object.entries(words).map(([name, text]) =>
        html("div", {}, html("span", {}, text), html("b", { "data-name": name }, number(counts[name]))),
      ),
    );
  }

  const chooseSize = slider(
    "Test images",
    { name: "size", min: 0, max: data.sizes.length - 1, value: data.sizes.indexOf(data.size) },
    draw,
  );
  const choosePair = html(
    "select",
    { name: "pair", oninput: draw },
    ...data.pairs.map(({ better, worse }) => html("option", {}, `k = ${better} and k = ${worse}`)),
  );
  choosePair.selectedIndex = data.pair;
  const truth = html("p", { class: "population" });
  const chart = svg("svg", {
    viewBox: "0 0 320 190",
    role: "img",
    "aria-label": "How likely each measured lead is. The part to the left of zero is where the worse one wins.",
  });
  const readout = html("div", { class: "readout", "aria-live": "polite" });
  root.append(
    html("div", { class: "controls" }, chooseSize.element, html("label", {}, "Compare ", choosePair)),
    truth,
    html("div", { class: "views" }, chart, readout),
    html("p", { class: "note" }, "A taller bar is a more likely result. The counts are calculated, not simulated, and p is McNemar’s."),
  );
  draw();
});
