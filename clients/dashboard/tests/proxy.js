// A reverse proxy that serves the server under a path, and can misbehave as networks do.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { server, token } from "./page.js";

const prefix = "/tools/crosstune";

function forward(incoming, outgoing) {
  const { method, headers, url } = incoming;
  const onward = request(server + url.slice(prefix.length), { method, headers }, (answer) => {
    answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
  });
  onward.on("error", () => outgoing.destroy());
  outgoing.on("close", () => onward.destroy());
  incoming.pipe(onward);
}

/** Set `down`, or `guarded` to refuse reads as the server does those from another machine. */
export async function withProxy(test) {
  const proxy = { down: false, guarded: false };
  const listener = createServer((incoming, outgoing) => {
    const refused =
      proxy.guarded &&
      incoming.url.includes("/v1/") &&
      incoming.headers.authorization !== `Bearer ${token}`;
    if (proxy.down || !incoming.url.startsWith(`${prefix}/`)) {
      outgoing.writeHead(502).end();
    } else if (refused) {
      outgoing
        .writeHead(401, { "Content-Type": "application/problem+json" })
        .end('{"detail":"no"}');
    } else {
      forward(incoming, outgoing);
    }
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  proxy.url = `http://127.0.0.1:${listener.address().port}${prefix}`;
  proxy.cut = () => listener.closeAllConnections();
  try {
    await test(proxy);
  } finally {
    listener.close();
    proxy.cut();
  }
}
