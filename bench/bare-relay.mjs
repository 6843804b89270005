// The baseline: the least that any translating router must do. It parses and rewrites the request and each chunk of
// a text reply, and checks, prices and records nothing.
import http from 'node:http';

const [port, upstreamUrl] = process.argv.slice(2);
// It never retries, so it drops an idle connection before the gateway does.
const agent = new http.Agent({ keepAlive: true, noDelay: true, timeout: 1000 });

function translate(line) {
  if (line === 'data: [DONE]') return 'data: {"type":"message_stop"}\n\n';
  const text = line && JSON.parse(line.slice('data: '.length)).choices[0]?.delta.content;
  const event = { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } };
  return text ? `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n` : '';
}

http
  .createServer({ noDelay: true }, (request, response) => {
    const parts = [];
    request.on('data', (part) => parts.push(part));
    request.on('end', () => {
      const upstream = http.request(upstreamUrl, { method: 'POST', agent });
      upstream.end(JSON.stringify(JSON.parse(Buffer.concat(parts).toString())));
      upstream.on('response', (reply) => {
        let unfinished = '';
        reply.setEncoding('utf8').on('end', () => response.end());
        reply.on('data', (text) => {
          const lines = (unfinished + text).split('\n');
          unfinished = lines.pop();
          response.write(lines.map(translate).join(''));
        });
      });
    });
  })
  .listen(Number(port), '127.0.0.1');
