// An HTTP/2 server for tests: node http2.cjs PEM_FILE. It prints its port; /count says how often /pay arrived.
const { readFileSync } = require("node:fs");
const { createSecureServer } = require("node:http2");
const { connect, createServer } = require("node:net");

const pem = readFileSync(process.argv[2]);
const wires = new Map();
let payments = 0;

const server = createSecureServer({ key: pem, cert: pem }, (request, response) => {
  const { pathname, searchParams } = new URL(request.url, "https://localhost");
  request.resume().on("end", () => {
    if (pathname !== "/pay") {
      response.setHeader("content-type", "text/html");
      response.end(String(payments));
      return;
    }
    payments += 1;
    const { outer, inner } = wires.get(request.socket.remotePort);
    const { session } = request.stream;
    const drops = {
      close: () => outer.destroy(),
      reset: () => outer.resetAndDestroy(),
      goaway: () => session.destroy(),
      silence: () => inner.unpipe(outer),
    };
    const drop = drops[searchParams.get("drop")] ?? (() => response.end("paid"));
    // The ping is there so that the request looks answered to anyone who only counts bytes.
    session.ping(() => setTimeout(drop, Number(searchParams.get("ms"))));
  });
});

// Node hides an HTTP/2 session's socket, so connections come through a relay that can cut them.
const relay = createServer((outer) => {
  const inner = connect(server.address().port, "127.0.0.1", () => wires.set(inner.localPort, { outer, inner }));
  outer.on("error", () => {}).pipe(inner);
  inner.on("error", () => {}).pipe(outer);
});

server.listen(0, "127.0.0.1", () => relay.listen(0, "127.0.0.1", () => console.log(relay.address().port)));
