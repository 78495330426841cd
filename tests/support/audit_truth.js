// What the truth of a generated case needs in its page. It shares no code with Surefoot.
() => {
  const frame = [...document.querySelectorAll("iframe")].find((one) => one.contentDocument?.querySelector("[data-t]"));
  window.t = (frame?.contentDocument ?? window.root ?? document).querySelector("[data-t]");
  window.boxOfTarget = () => {
    const { x, y, width, height } = t.getBoundingClientRect();
    if (!frame) return [x, y, width, height];
    const outer = frame.getBoundingClientRect();
    const scale = outer.width / frame.offsetWidth;
    const edge = frame.clientLeft + Number.parseFloat(getComputedStyle(frame).paddingLeft);
    return [outer.x + (edge + x) * scale, outer.y + (edge + y) * scale, width * scale, height * scale];
  };
  window.paintTarget = (isPainted) => t.style.setProperty("opacity", isPainted ? "" : "0");
  window.wasClicked = false;
  t.addEventListener("mousedown", (event) => {
    window.wasClicked = true;
    event.preventDefault();
  });
}
