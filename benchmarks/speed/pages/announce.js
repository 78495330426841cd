// Tells the benchmark, if the address asks for it, that the page is drawn, and what a person could see on it.
if (["#loaded", "#inventory"].includes(location.hash)) {
  const CONTROLS = "a[href], button, input, select, textarea, summary";
  const wantsInventory = location.hash === "#inventory";

  /** @param {Element} element */
  const isSeen = (element) => {
    const box = element.getBoundingClientRect();
    const isDrawn = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return isDrawn && box.width > 1 && box.height > 1 && box.right > 0 && box.bottom > 0;
  };
  /** @param {Element} within */
  const controls = (within) => [...within.querySelectorAll(CONTROLS)].filter(isSeen);
  /** @param {any} control */
  const nameOf = (control) =>
    control.ariaLabel ||
    control.labels?.[0]?.firstChild.textContent ||
    (control.labels?.[0] ?? control).querySelector("img")?.alt ||
    control.innerText ||
    control.value ||
    control.title ||
    control.placeholder ||
    "";

  const inventory = () => {
    const rows = [...document.querySelectorAll("main tr, #result_list tr, .el-table tr")].filter(isSeen);
    return {
      rows: rows.map((row) => ({
        cells: [...row.cells].map((cell) => cell.innerText.trim()).filter(Boolean),
        controls: controls(row).length,
      })),
      others: controls(document.body)
        .filter((control) => !rows.includes(control.closest("tr")))
        .map(nameOf),
    };
  };
  const announce = () => {
    const body = wantsInventory ? JSON.stringify(inventory()) : "";
    fetch("$SITE/record?event=loaded", { method: "POST", mode: "no-cors", body });
  };
  addEventListener("load", () => requestAnimationFrame(() => requestAnimationFrame(announce)));
}
