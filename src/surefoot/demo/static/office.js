const search = document.querySelector("#search");
const results = document.querySelector("#results");
const dialog = document.querySelector("dialog");

search?.addEventListener("submit", async (event) => {
  event.preventDefault();
  results.textContent = "Searching…";
  const answer = await fetch(`/search?${new URLSearchParams(new FormData(search))}`);
  // The server has escaped the text in it.
  results.innerHTML = await answer.text();
});

document.querySelector("#export")?.addEventListener("click", () => dialog.showModal());
dialog?.addEventListener("submit", () => dialog.close());
