// The server draws the page, and each control carries its request in data-do or data-sends.
// This file sends the requests one at a time, and presses the controls from the keyboard.

const STAY_MILLISECONDS = 3000;
const PAUSE_MILLISECONDS = 1000; // after a refusal, while the hands go on as if there were none
const OFFERED_COMMENTS = 3;
const MOVES = ["Go", "Undo"]; // the requests that are not about the answer on the screen

const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const dialog = byId("dialog");
const page = crypto.randomUUID();

let shown = { place: {}, version: "" };
let names = false;
let chain = Promise.resolve(true);
let waiting = 0;
let refusals = 0;
let unreachable = false;
let drawing = false;
let queuesDrawn = "";

const answerShown = () => JSON.stringify([shown.place.part, shown.place.who, shown.place.alone]);

function tell(text, refused = false) {
  byId("notice").textContent = text;
  byId("notice").classList.toggle("refused", refused);
}

async function post(request, options = {}) {
  const body = JSON.stringify({ page, names, place: shown.place, version: shown.version, do: request });
  const response = await fetch("request", { method: "POST", body, ...options });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// `request` is a function, called in its turn, so that it builds on the reply before it.
// What was pressed before a refusal, or for an answer that has left the screen, is dropped.
function send(request) {
  const [refusalsThen, answerThen] = [refusals, answerShown()];
  waiting += 1;
  document.body.ariaBusy = "true";
  chain = chain.then(async () => {
    const asked = request();
    const typed = asked?.type === "Comment" && asked.text ? ` You had written: ${asked.text}` : "";
    try {
      if (refusals !== refusalsThen || !asked) {
        if (typed) tell(byId("notice").textContent + typed, true);
        return false;
      }
      if (!MOVES.includes(asked.type) && answerShown() !== answerThen) {
        refusals += 1;
        tell(`Not saved: you pressed that before this answer was shown.${typed}`, true);
        return false;
      }
      if (asked.type !== "Go") tell(asked.type === "Settle" ? "Grading…" : "Saving…");
      const reply = await post(asked);
      draw(reply);
      tell(reply.notice + (reply.refused ? typed : ""), reply.refused);
      if (reply.refused && !dialog.open) await new Promise((done) => setTimeout(done, PAUSE_MILLISECONDS));
      refusals += reply.refused;
      return !reply.refused;
    } catch (error) {
      refusals += 1;
      unreachable = true;
      const cause = error instanceof TypeError ? "The desk does not answer." : error.message;
      tell(`${cause} What you just did may not be saved.${typed}`, true);
      return false;
    } finally {
      waiting -= 1;
      document.body.ariaBusy = String(waiting > 0);
    }
  });
  return chain;
}

function draw(reply) {
  const [before, focused] = [answerShown(), document.activeElement];
  const folded = all("main details:not([open])").map((details) => details.id);
  const scrolled = byId("work")?.scrollTop ?? 0;
  shown = reply;
  drawing = true;
  byId("main").innerHTML = reply.main;
  drawing = false;
  drawQueues(reply.queues);
  history.replaceState(null, "", `#${encodeURIComponent(JSON.stringify(reply.place))}`);
  for (const id of folded) byId(id)?.removeAttribute("open");
  const isSame = answerShown() === before;
  if (isSame) byId("work").scrollTop = scrolled;
  if (dialog.open) return;
  const again = (isSame && focused.id && byId(focused.id)) || byId("work");
  again.focus({ preventScroll: true });
  if (again.dataset.sends) {
    again.value = focused.value; // the marker has begun to type meanwhile
    again.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
}

function drawQueues(html) {
  if (html === queuesDrawn) return;
  const focused = document.activeElement.id;
  byId("queues").innerHTML = queuesDrawn = html;
  if (focused.startsWith("queue-")) byId(focused)?.focus();
}

function press(control) {
  if (control.dataset.do) {
    const { id, dataset } = control;
    const isRedrawn = id && !id.startsWith("queue-");
    send(() => JSON.parse((isRedrawn ? byId(id)?.dataset.do : dataset.do) ?? "null"));
  } else if (control.dataset.sends) {
    control.focus();
    if (control.id === "score") control.select();
    else control.setSelectionRange(control.value.length, control.value.length);
  } else if (control.dataset.opens) {
    dialog.replaceChildren(byId(control.dataset.opens).content.cloneNode(true));
    dialog.showModal();
    if (control.dataset.focus) dialog.querySelector(control.dataset.focus).focus();
  } else if (control.id === "names") {
    names = !names;
    control.ariaPressed = String(names);
    send(() => ({ type: "Go" }));
  } else if (control.matches("summary")) {
    control.click();
  } else if ("closes" in control.dataset) {
    dialog.close();
  }
}

function save(box) {
  if (box.value === box.defaultValue) return;
  const request = { ...JSON.parse(box.dataset.sends), text: box.value };
  box.defaultValue = box.value;
  send(() => request);
}

function offerComments(text) {
  const fitting = all("#used button").filter((one) => one.textContent.toLowerCase().includes(text));
  for (const one of all("#used button")) {
    one.hidden = !fitting.slice(0, OFFERED_COMMENTS).includes(one);
    one.toggleAttribute("data-unfit", !fitting.includes(one));
  }
}

function keyInBox(event, box) {
  if (event.key === "Escape") {
    box.value = box.defaultValue;
    byId("work").focus();
  } else if (event.key === "Enter" && !event.shiftKey) {
    const goesOn = box.dataset.then && box.value.trim();
    save(box);
    byId("work").focus();
    if (goesOn) press(byId(box.dataset.then));
  } else if (event.key === "ArrowDown" && box.id === "comment") {
    const fitting = all("#used button:not([data-unfit])").map((one) => one.textContent);
    if (!fitting.length || box.selectionEnd < box.value.length) return;
    box.value = fitting[(fitting.indexOf(box.value) + 1) % fitting.length];
  } else {
    return;
  }
  event.preventDefault();
}

document.addEventListener("keydown", (event) => {
  if (dialog.open || event.isComposing) return;
  if (event.target.dataset.sends) return keyInBox(event, event.target);
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
  if (!isUndo && (event.ctrlKey || event.metaKey || event.altKey)) return;
  if (event.key === "Enter" && event.target.matches("button, summary")) return;
  const digit = /^Digit(\d)$/.exec(event.code)?.[1]; // a French keyboard's digits need Shift
  const letter = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
  const key = isUndo ? "u" : (digit ?? letter);
  const control = all("[data-key]").find((one) => one.dataset.key === key);
  if (control) {
    event.preventDefault();
    if (!event.repeat || key.startsWith("Arrow")) press(control);
  } else if (/^\d$/.test(key) && byId("rubric") && !document.querySelector(".item")) {
    event.preventDefault();
    byId("score").focus();
    byId("score").value = key;
  }
});

// A box that lost the focus now would be saved, and the page drawn again, before the click.
document.addEventListener("mousedown", (event) => {
  if (document.activeElement.dataset.sends && event.target.closest("button, .item")) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const control = event.target.closest("button:not(form .primary), input[data-do]");
  if (control?.matches("#used button")) {
    byId("comment").value = control.textContent;
    save(byId("comment"));
    byId("work").focus({ preventScroll: true });
  } else if (control) {
    event.preventDefault(); // an item is ticked only once that is saved
    if ((event.detail || document.activeElement.dataset.sends) && !dialog.open) byId("work")?.focus({ preventScroll: true });
    press(control);
  } else if (event.detail && event.target.closest("summary")) {
    byId("work").focus({ preventScroll: true }); // so that Enter still goes on
  }
});

document.addEventListener("focusout", ({ target }) => {
  const decides = target.dataset?.sends?.includes("Settle"); // that takes Enter
  if (target.dataset?.sends && !decides && !drawing && document.hasFocus()) save(target);
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "comment") offerComments(target.value.toLowerCase());
});

dialog.addEventListener("close", () => byId("work").focus({ preventScroll: true }));

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  const isEdited = (box) => box.checked || (box.type === "text" && box.value !== box.defaultValue);
  const rows = all("[data-id]", dialog).filter((row) => all("input", row).some(isEdited));
  const items = rows.map((row) => {
    const [points, text, removed] = all("input", row);
    const { id, wording } = row.dataset;
    return { id: Number(id), wording, points: points.value, text: text.value, removed: !!removed?.checked };
  });
  const [option] = dialog.querySelector("select").selectedOptions;
  const start = option.defaultSelected ? null : option.value;
  const focused = document.activeElement;
  event.target.inert = true; // a second Enter must not add the item twice
  const isDone = (!items.length && !start) || (await send(() => ({ type: "EditRubric", items, start })));
  event.target.inert = false;
  if (isDone) return dialog.close();
  Object.assign(dialog.querySelector("[role=alert]"), { hidden: false, textContent: byId("notice").textContent });
  focused.focus();
});

// The answer on the screen is never replaced unasked: a key meant for it would land on another.
async function stay() {
  const asked = shown;
  try {
    if (waiting) return;
    const reply = await post({ type: "Stay" });
    if (waiting || shown !== asked) return;
    drawQueues(reply.queues);
    if (unreachable) tell(byId("notice").textContent.replace(/^The desk does not answer\.\s*/, "The desk is back. "));
    unreachable = false;
    if (reply.version !== shown.version && !byId("notice").classList.contains("refused")) {
      tell("This answer or its mark has just been changed elsewhere.", true);
    }
  } catch {
    if (!unreachable) tell("The desk does not answer. All that was shown as saved is kept.", true);
    unreachable = true;
  } finally {
    setTimeout(stay, STAY_MILLISECONDS);
  }
}

addEventListener("pagehide", () => post({ type: "Stay", leaving: true }, { keepalive: true }));
addEventListener("beforeunload", (event) => {
  if (all("[data-sends]").some((box) => box.value !== box.defaultValue)) event.preventDefault();
});

function placeInAddress() {
  try {
    return JSON.parse(decodeURIComponent(location.hash.slice(1)));
  } catch {
    return null;
  }
}

const place = placeInAddress();
send(() => (place ? { type: "Go", place } : { type: "Go", to: "next" })).then(stay);
