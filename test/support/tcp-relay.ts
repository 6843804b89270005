import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A network between a client and a port on loopback, which can be slow, silent or broken. */
export async function startRelay(target) {
  const sockets = new Set();
  const silent = { up: false, down: false };
  const relay = {
    port: 0,
    /** Added to each round trip, half on the way up and half on the way down. */
    delayMs: 0,
    /** How often a client spoke and was then answered. Set it to 0 to count anew. */
    roundTrips: 0,
    connections: 0,
    /** The same URL, through this relay. */
    through: (url) => url.replace(`:${target}/`, `:${relay.port}/`),
    /** Drops all bytes and closes nothing. With 'replies', the server still gets what is sent. */
    blackhole: (what = 'all') => Object.assign(silent, { up: what === 'all', down: true }),
    restore: () => Object.assign(silent, { up: false, down: false }),
    /** Resets the open connections. New ones are still taken. */
    cut: () => sockets.forEach((socket) => socket.resetAndDestroy()),
    async stop() {
      sockets.forEach((socket) => socket.destroy());
      await new Promise((resolve) => server.close(resolve));
    },
  };

  function carry(from, to, way, onBytes) {
    let queue = Promise.resolve();
    const later = (act) => {
      if (silent[way]) return;
      const due = relay.delayMs > 0 && new Promise((resolve) => setTimeout(resolve, relay.delayMs / 2));
      queue = queue.then(() => due).then(act);
    };
    sockets.add(from);
    from.on('error', () => undefined);
    from.on('data', (bytes) => later(() => (onBytes(), to.write(bytes))));
    from.on('end', () => later(() => to.end()));
    from.on('close', () => (sockets.delete(from), later(() => to.destroySoon())));
  }

  const options = { noDelay: true, allowHalfOpen: true };
  const server = createServer(options, (client) => {
    relay.connections++;
    const upstream = connect({ ...options, host: '127.0.0.1', port: target });
    let isAsking = false;
    carry(client, upstream, 'up', () => (isAsking = true));
    carry(upstream, client, 'down', () => {
      if (isAsking) relay.roundTrips++;
      isAsking = false;
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  relay.port = server.address().port;
  return relay;
}
