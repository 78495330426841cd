"""Pages that draw their whole interface, with a toolkit that is just large enough for it.

    drawn("button('Save', 20, 20); text('Not paid', 20, 80)")

The script runs at every paint. A button records its name unless it is given something else to do. `state` is kept
between paints, and holds each field's text under its name.
"""

SMALL = (520, 300)
"""A viewport whose screenshots cost little."""
_TOOLKIT = """
const state = {}, pen = c.getContext('2d'), [W, H] = [c.width, c.height];
let spots = [], focus = null, held = null, pointer = [-1, -1];
c.style.width = W + 'px'; c.style.height = H + 'px'; c.width *= devicePixelRatio; c.height *= devicePixelRatio;
pen.scale(devicePixelRatio, devicePixelRatio);
const isIn = ([x, y], s) => x >= s.x && x < s.x + s.w && y >= s.y && y < s.y + s.h;
const at = (event) => [event.offsetX, event.offsetY];
function text(words, x, y, {size = 15, colour = '#222', align = 'left'} = {}) {
  Object.assign(pen, {font: `${size}px sans-serif`, fillStyle: colour, textAlign: align, textBaseline: 'middle'});
  pen.fillText(words, x, y);
}
function box(x, y, w, h, fill = '#fff', line = '#999') {
  Object.assign(pen, {fillStyle: fill, strokeStyle: line});
  pen.fillRect(x, y, w, h); pen.strokeRect(x + .5, y + .5, w - 1, h - 1);
}
function button(name, x, y, click = () => record(name), w = 90) {
  const spot = {x, y, w, h: 28, click};
  box(x, y, w, 28, isIn(pointer, spot) ? '#1d4ed8' : '#2563eb', '#1e3a8a');
  text(name, x + w / 2, y + 14, {colour: '#fff', align: 'center'}); spots.push(spot);
}
function field(name, x, y, {most = 99, dots = false, hint = ''} = {}) {
  const value = state[name] ??= '', shown = dots ? '•'.repeat(value.length) : value;
  box(x, y, 190, 28, '#fff', focus?.name === name ? '#2563eb' : '#999');
  text(shown || hint, x + 8, y + 14, {colour: shown ? '#222' : '#999'});
  if (focus?.name === name) pen.fillRect(x + 9 + pen.measureText(shown).width, y + 5, 1, 19);
  spots.push({x, y, w: 190, h: 28, click: () => { focus = {name, most}; }});
}
function slider(x, y) {
  const place = x + 2 * (state.level ??= 20);
  box(x, y - 3, 200, 6, '#bbb', '#bbb');
  pen.fillStyle = '#d11'; pen.beginPath(); pen.arc(place, y, 10, 0, 7); pen.fill();
  spots.push({x: place - 10, y: y - 10, w: 20, h: 20, drop: ([to]) => record(`level ${state.level = Math.round((to - x) / 2)}`)});
}
function paint() { spots = []; pen.fillStyle = '#f3f3f3'; pen.fillRect(0, 0, W, H); draw(); }
const set = (changes) => { Object.assign(state, changes); paint(); };
c.onpointermove = (event) => { pointer = at(event); paint(); };
c.onpointerdown = (event) => { held = spots.findLast((spot) => isIn(at(event), spot)); };
c.onpointerup = (event) => { held?.drop ? held.drop(at(event)) : held && isIn(at(event), held) && held.click(); paint(); };
c.onkeydown = ({key}) => {
  if (focus && key === 'Backspace') state[focus.name] = state[focus.name].slice(0, -1);
  else if (focus && key.length === 1) state[focus.name] = (state[focus.name] + key).slice(0, focus.most);
  else if (key === 'Enter') record('enter');
  paint();
};
paint();
"""


def drawn(script, width=440, height=220, attributes=""):
    canvas = f"<canvas id=c width={width} height={height} tabindex=0 style='outline: none' {attributes}></canvas>"
    return f"{canvas}<script>function draw() {{ {script} }}{_TOOLKIT}</script>"
