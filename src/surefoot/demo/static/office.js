async function search(form) {
  const results = document.querySelector("#results");
  results.textContent = "Searching…";
  const answer = await fetch(`/search?${new URLSearchParams(new FormData(form))}`);
  // The login has run out.
  if (answer.redirected) location.assign(answer.url);
  // The server has escaped the text in it.
  else if (answer.ok) results.innerHTML = await answer.text();
  else results.textContent = "The search failed. Try again.";
}

document.addEventListener("submit", (event) => {
  event.target.closest("dialog")?.close();
  if (event.target.id !== "search") return;
  event.preventDefault();
  search(event.target);
});

document.addEventListener("click", (event) => {
  if (event.target.id === "export") document.querySelector("main dialog").showModal();
});
