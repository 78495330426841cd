// The search of the page that the sample flow runs on.

document.querySelector("button")?.addEventListener("click", () => {
  const wanted = document.querySelector("input")?.value.toLowerCase() ?? "";
  const rows = [...(document.querySelector("tbody")?.rows ?? [])];
  for (const row of rows) row.hidden = !row.cells[1].textContent.toLowerCase().includes(wanted);
  document.querySelector("[role=status]")?.replaceChildren(`${rows.filter((row) => !row.hidden).length} found`);
});
