// Without JavaScript, a quiz simply shows its explanations.
document.addEventListener("DOMContentLoaded", () => {
  for (const quiz of document.querySelectorAll("form.quiz")) {
    const options = [...quiz.querySelectorAll(".quiz-option")];
    const isChosen = (option) => option.querySelector("input").checked;
    const verdict = quiz.querySelector("output");
    quiz.dataset.state = "asking";
    quiz.addEventListener("change", () => {
      quiz.dataset.state = "asking";
      verdict.textContent = "";
    });
    quiz.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!options.some(isChosen)) {
        verdict.textContent = "Choose an answer first.";
        return;
      }
      const right = options.every((o) => isChosen(o) === o.classList.contains("right"));
      verdict.textContent = right ? "You have it." : "Not quite. Read why under each option.";
      quiz.dataset.state = "answered";
    });
  }
});
