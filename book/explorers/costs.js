// The total cost at each threshold. data.outputs[name].misses[i] and .falseAlarms[i] are counted at
// data.thresholds[i], and each of data.costs names the threshold that the rule gives for it: `at`.
Explorer.mount("costs", (root, data) => {
  const { html, svg, slider } = Explorer;
  const { thresholds } = data;
  const OUTPUTS = { calibrated: "calibrated probabilities", votes: "raw votes" };
  const HEADROOM = 4; // the picture reaches this many times the lowest cost
  const [LEFT, RIGHT, TOP, FLOOR] = [52, 312, 24, 170];

  const number = (value) => value.toLocaleString("en-US");
  const logOdds = (p) => Math.log(p / (1 - p));
  const [first, last] = [thresholds[0], thresholds.at(-1)].map(logOdds);
  const x = (threshold) => LEFT + ((RIGHT - LEFT) * (logOdds(threshold) - first)) / (last - first);
  const label = (across, y, text, anchor = "middle") => svg("text", { x: across, y, "text-anchor": anchor }, text);

  function picture(totals, rows) {
    const wanted = Math.max(HEADROOM * totals[rows.lowest], 1.1 * totals[rows.rule]);
    const step = 10 ** Math.floor(Math.log10(wanted));
    const ceiling = step * Math.ceil(wanted / step);
    const y = (total) => FLOOR - ((FLOOR - TOP) * total) / ceiling;
    const place = (i) => [x(thresholds[i]), y(totals[i])];
    const [ruleX, ruleY] = place(rows.rule);
    const [lowestX, lowestY] = place(rows.lowest);
    const frame = { x: LEFT, y: TOP, width: RIGHT - LEFT, height: FLOOR - TOP };
    return [
      svg("clipPath", { id: "costs-frame" }, svg("rect", frame)),
      svg("rect", { class: "frame", ...frame }),
      svg("polyline", {
        class: "curve",
        "clip-path": "url(#costs-frame)",
        points: totals.map((_, i) => place(i)).join(" "),
      }),
      svg("path", { class: "cut", d: `M${ruleX},${TOP}V${FLOOR}` }),
      svg("circle", { class: "dot", cx: ruleX, cy: ruleY, r: 5 }),
      svg("path", { class: "lowest", d: `M${lowestX},${lowestY + 5}l5,9h-10Z` }),
      label(0, TOP - 12, "total cost", "start"),
      ...[0, ceiling / 2, ceiling].map((tick) => label(LEFT - 5, y(tick) + 6, number(tick), "end")),
      ...[0.01, 0.1, 0.5, 0.9].map((tick) => label(x(tick), FLOOR + 17, tick)),
      label(170, FLOOR + 35, "threshold (stretched near 0 and 1)"),
    ];
  }

  function draw() {
    const { miss, falseAlarm, at } = data.costs[chooseCosts.input.valueAsNumber];
    const { misses, falseAlarms } = data.outputs[chooseOutput.value];
    chooseCosts.output.textContent = `${miss} : ${falseAlarm}`;
    const prices = `A miss costs ${miss} and a false alarm costs ${falseAlarm}`;
    chooseCosts.input.setAttribute("aria-valuetext", prices);
    rule.textContent = `${prices}, so the rule’s threshold is ${falseAlarm}/${falseAlarm + miss}.`;

    const totals = thresholds.map((_, i) => miss * misses[i] + falseAlarm * falseAlarms[i]);
    const rows = { rule: at, usual: thresholds.indexOf(0.5), lowest: totals.indexOf(Math.min(...totals)) };
    chart.replaceChildren(...picture(totals, rows));

    const line = (name, show) =>
      html(
        "tr",
        { "data-name": name },
        html("th", { scope: "row" }, name),
        ...Object.values(rows).map((i) => html("td", {}, show(i))),
      );
    counts.replaceChildren(
      line("threshold", (i) => thresholds[i].toFixed(3)),
      line("misses", (i) => number(misses[i])),
      line("false alarms", (i) => number(falseAlarms[i])),
      line("total cost", (i) => number(totals[i])),
    );
  }

  const chooseCosts = slider(
    "Miss : false alarm",
    { name: "costs", min: 0, max: data.costs.length - 1, value: data.start },
    draw,
  );
  const chooseOutput = html(
    "select",
    { name: "output", oninput: draw },
    ...Object.entries(OUTPUTS).map(([value, text]) => html("option", { value }, text)),
  );
  const rule = html("p", { class: "rule" });
  const chart = svg("svg", {
    viewBox: "0 0 320 210",
    role: "img",
    "aria-label": "The total cost against the threshold, with the rule’s threshold and the lowest cost marked",
  });
  const counts = html("tbody", { "aria-live": "polite" });
  const headings = ["● rule", "usual", "▲ lowest"].map((text) => html("th", { scope: "col" }, text));
  const table = html("table", { class: "readout" }, html("thead", {}, html("tr", {}, html("td"), ...headings)), counts);
  root.append(
    html("div", { class: "controls" }, chooseCosts.element, html("label", {}, "Use ", chooseOutput)),
    rule,
    html("div", { class: "views" }, chart, table),
    html(
      "p",
      { class: "note" },
      `These are real counts on ${number(data.digits)} digits. “Lowest” is the best of ${thresholds.length} ` +
        "thresholds on these same digits, so part of its advantage is luck. A threshold between two of them " +
        "may be cheaper still. “Usual” is the threshold 0.5.",
    ),
  );
  draw();
});
