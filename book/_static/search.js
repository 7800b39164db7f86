// Gives each of Sphinx's search hits an excerpt, and a link to the passage that matched.
document.addEventListener("DOMContentLoaded", () => {
  const root = document.documentElement.dataset.content_root;
  const WORD = /([\p{L}\p{N}_]+)/u; // split() then puts the words at the odd places
  const [PIECES_BEFORE, PIECES_SHOWN] = [20, 70];
  const stemmer = new Stemmer();
  const stems = new Map();
  let loading;

  function stem(word) {
    if (!stems.has(word)) stems.set(word, stemmer.stemWord(word.toLowerCase()));
    return stems.get(word);
  }

  function loadPassages() {
    loading ??= new Promise((onload) => {
      const script = Object.assign(document.createElement("script"), { src: `${root}search-passages.js`, onload });
      document.head.append(script);
    });
    return loading;
  }

  // As in Sphinx's index, a term also matches a longer word that contains it.
  const matches = (word, term) => stem(word) === term || (term.length > 2 && stem(word).includes(term));

  // The first passage with the most terms. Whole words beat parts, and the exact phrase beats both.
  function bestPassage(passages, terms, query) {
    const scores = passages.map(([, text]) => {
      const words = text.split(WORD);
      const found = terms.filter((term) => words.some((word) => matches(word, term)));
      const whole = found.filter((term) => words.some((word) => stem(word) === term));
      return 2 * found.length + whole.length + text.toLowerCase().includes(query);
    });
    return passages[scores.indexOf(Math.max(...scores))];
  }

  function excerpt(text, terms) {
    const pieces = text.split(WORD);
    const isMatch = (piece) => terms.some((term) => matches(piece, term));
    const start = Math.max(0, pieces.findIndex(isMatch) - PIECES_BEFORE);
    const end = start + PIECES_SHOWN;
    const mark = (textContent) => Object.assign(document.createElement("mark"), { textContent });
    const paragraph = Object.assign(document.createElement("p"), { className: "excerpt" });
    paragraph.append(
      start ? "… " : "",
      ...pieces.slice(start, end).map((piece) => (isMatch(piece) ? mark(piece) : piece)),
      end < pieces.length ? " …" : "",
    );
    return paragraph;
  }

  async function describe(hit, query, terms) {
    await loadPassages();
    const link = hit.querySelector("a");
    const [address, anchor] = link.getAttribute("href").split("#");
    const passages = PASSAGES[address.replace(/^(\.+\/)+|\.html$/g, "")];
    if (!passages?.length) return;
    if (anchor) {
      // A heading or a glossary term matched: show what follows it.
      const next = passages[passages.findIndex(([id]) => id === anchor) + 1];
      if (next) hit.append(excerpt(next[1], terms));
    } else {
      const [id, text] = bestPassage(passages, terms, query);
      link.setAttribute("href", `${address}#${id}`);
      hit.append(excerpt(text, terms));
    }
  }

  // Sphinx starts each search with a new list, and adds the hits to it one by one.
  const search = Search.query;
  Search.query = (query) => {
    const words = splitQuery(query.toLowerCase()).filter((word) => !stopwords.includes(word));
    new MutationObserver((changes) => {
      for (const { addedNodes } of changes) {
        addedNodes.forEach((hit) => describe(hit, query.trim().toLowerCase(), words.map(stem)));
      }
    }).observe(Search.output, { childList: true });
    search(query);
  };
});
