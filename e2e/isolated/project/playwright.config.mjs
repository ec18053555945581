// An ordinary project. Nothing in this folder knows of tabwire.
import { defineConfig, devices } from '@playwright/test';

const port = process.env.PORT;

export default defineConfig({
  fullyParallel: true,
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  outputDir: process.env.RESULTS,
  use: {
    ...devices['Desktop Chrome'],
    baseURL: `http://localhost:${port}`,
    launchOptions: { executablePath: process.env.LOCAL_BROWSER },
  },
  webServer: { command: 'node shop.mjs', port: Number(port) },
  projects: [
    { name: 'sign in', testMatch: 'sign-in.setup.mjs' },
    { name: 'shop', dependencies: ['sign in'], use: { storageState: `${process.env.RESULTS}-state.json` } },
  ],
});
