// What the explorers share. Each one is in book/explorers/ and calls Explorer.mount.
const Explorer = (() => {
  function fill(element, attributes = {}, ...children) {
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else element.setAttribute(name, value);
    }
    element.append(...children);
    return element;
  }

  const html = (tag, ...rest) => fill(document.createElement(tag), ...rest);
  const svg = (tag, ...rest) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

  function slider(label, attributes, onInput) {
    const input = html("input", { type: "range", ...attributes });
    const output = html("output", {}, input.value);
    input.addEventListener("input", () => {
      output.textContent = input.value;
      onInput(input.valueAsNumber);
    });
    const element = html("label", { class: "slider" }, html("span", {}, label), input, output);
    return { element, input, output };
  }

  function mount(name, build) {
    const section = document.getElementById(`explorer-${name}`);
    const data = JSON.parse(section.querySelector("script[type='application/json']").textContent);
    build(section.querySelector(".explorer-body"), data);
    // Or after Back, the browser would put the controls where they were and tell no script about it.
    for (const control of section.querySelectorAll("input, select, textarea")) control.autocomplete = "off";
    section.classList.add("mounted");
  }

  return { html, svg, slider, mount };
})();
