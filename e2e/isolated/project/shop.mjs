import { createHash } from 'node:crypto';
import { createServer } from 'node:http';

const page = (user) => `<!doctype html><html lang=en><title>Shop</title><h1>Hello, ${user}</h1>
<form method=post action=/sign-in><label>Name <input name=user></label><button>Sign in</button></form>
<form method=post action=/upload enctype=multipart/form-data>
  <label>Photo <input type=file name=photo></label><label>Album <input type=file name=album webkitdirectory></label><button>Send</button>
</form>
<a href=/invoice>Invoice</a> <a href=/ target=_blank>Help</a>
<button onclick="fetch('/stock').then((r) => r.text()).then((text) => stock.value = text, () => stock.value = 'offline')">Check</button>
<output id=stock></output>`;

createServer(async (request, response) => {
  const body = Buffer.concat(await request.toArray());
  const send = (type, text, headers) => response.writeHead(200, { 'content-type': type, ...headers }).end(text);
  switch (request.url) {
    case '/sign-in':
      return response.writeHead(303, { location: '/', 'set-cookie': `${body}; HttpOnly` }).end();
    case '/stock':
      return send('text/plain', 'four', { 'content-length': 4 });
    case '/invoice':
      return send('text/csv', 'total\n'.repeat(400_000), { 'content-disposition': 'attachment; filename=invoice.csv' });
    case '/upload': {
      const form = await new Response(body, { headers: request.headers }).formData();
      const sum = async (file) =>
        createHash('sha256')
          .update(await file.text())
          .digest('hex')
          .slice(0, 8);
      const files = [...form.values()].filter((file) => file.size);
      return send(
        'text/plain',
        (await Promise.all(files.map(async (file) => `${file.name} ${await sum(file)}`))).sort().join(),
      );
    }
    default:
      return send('text/html', page(request.headers.cookie?.match(/user=(\w+)/)?.[1] ?? 'guest'));
  }
}).listen(Number(process.env.PORT), '127.0.0.1');
