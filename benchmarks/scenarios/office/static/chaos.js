// The chaos that happens inside a page. It tells the server what really happened.
{
  const plan = JSON.parse(document.currentScript.dataset.plan);
  const tell = (what, fields) => navigator.sendBeacon(`/chaos/${what}`, new URLSearchParams(fields));

  /** Calls `act` some milliseconds after the page's load, or after the nth event of that type on a control. */
  const schedule = ({ after, nth = 1, ms }, act) => {
    if (after === "load") return setTimeout(act, ms);
    let seen = 0;
    document.addEventListener(after, (event) => {
      if (event.target.closest("main :is(a, button, input, select, [role])") && ++seen === nth) setTimeout(act, ms);
    });
  };

  const showDialog = () => {
    const dialog = document.querySelector("#notice").content.firstElementChild.cloneNode(true);
    dialog.addEventListener("click", ({ target }) => {
      if (target.name === "upgrade") tell("subscribe");
      if (target.matches("button")) dialog.close();
    });
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    // The focus goes to the button that costs money, as its makers would want.
    dialog.showModal();
    tell("dialog", { number: plan.dialog.number });
  };

  /** As when a framework mounts a component anew: the values stay, and the elements and the focus are gone. */
  const rerender = () => {
    const parts = document.querySelectorAll("main :is(form, section, table)");
    for (const part of parts) {
      const copy = part.cloneNode(true);
      const chosen = [...part.querySelectorAll("select")].map((select) => select.selectedIndex);
      for (const select of copy.querySelectorAll("select")) select.selectedIndex = chosen.shift();
      part.replaceWith(copy);
    }
    if (parts.length) tell("re-render");
  };

  for (const moment of plan.rerenders) schedule(moment, rerender);
  if (plan.dialog?.after === "push") {
    const stream = new EventSource(`/chaos/push?${plan.dialog.ms}`);
    stream.onmessage = ({ data }) => {
      if (data !== "dialog") return;
      stream.close();
      showDialog();
    };
  } else if (plan.dialog) schedule(plan.dialog, showDialog);
}
