// Serves the project in the working folder with Vite, beside an API that refuses every order. It ends with its input.
import { build, createServer, preview } from 'vite';

const [framework, port, mode] = process.argv.slice(2);
const plugins = {
  react: async () => (await import('@vitejs/plugin-react')).default(),
  vue: async () => (await import('@vitejs/plugin-vue')).default(),
  svelte: async () => (await import('@sveltejs/vite-plugin-svelte')).svelte({ configFile: false }),
};
const refuse = ({ middlewares }) => {
  middlewares.use('/api/orders', (_, response) => {
    response.writeHead(422, { 'content-type': 'application/json' }).end('{"error": "name is required"}');
  });
};
const address = { port: Number(port), strictPort: true, host: '127.0.0.1' };
const config = {
  configFile: false,
  logLevel: 'silent',
  plugins: [await plugins[framework](), { name: 'api', configureServer: refuse }],
  server: { ...address, hmr: { overlay: true }, watch: null },
  preview: address,
  build: { sourcemap: true },
};
if (mode === 'production') {
  await build(config);
  await preview(config);
} else {
  const server = await (await createServer(config)).listen();
  // A line of input says that a file was edited. A watcher would race the next page load.
  process.stdin.on('data', async (line) => {
    if (line.includes('edited')) server.environments.client.moduleGraph.invalidateAll();
    else
      await Promise.all(
        [...server.ws.clients].map(({ socket }) => new Promise((closed) => socket.once('close', closed).terminate())),
      );
    console.log('ready');
  });
}
process.stdin.on('end', () => process.exit()).resume();
console.log('ready');
