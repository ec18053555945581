import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';

test.beforeEach(({ page }) => page.goto('/'));

test('has the saved state', async ({ page }) => {
  await expect(page.getByRole('heading')).toHaveText('Hello, buyer');
  expect(await page.evaluate(() => localStorage.basket)).toBe('2');
});

test('a second user shares nothing', async ({ page, browser }) => {
  const other = await browser.newContext({ storageState: undefined });
  const seller = await other.newPage();
  await other.request.post('/sign-in', { form: { user: 'seller' } });
  await Promise.all([seller.goto('/'), page.reload()]);
  await expect(seller.getByRole('heading')).toHaveText('Hello, seller');
  await expect(page.getByRole('heading')).toHaveText('Hello, buyer');
  await other.close();
});

test('has a position', async ({ page, context }) => {
  await context.grantPermissions(['geolocation']);
  await context.setGeolocation({ latitude: 48, longitude: 11 });
  const locate = () =>
    new Promise((found) => navigator.geolocation.getCurrentPosition(({ coords }) => found(coords.latitude)));
  expect(await page.evaluate(locate)).toBe(48);
});

test('uploads a file and a folder', async ({ page }, info) => {
  mkdirSync(info.outputPath('album/more'), { recursive: true });
  for (const name of ['photo.txt', 'album/a.txt', 'album/more/b.txt']) writeFileSync(info.outputPath(name), name);
  await page.getByLabel('Photo').setInputFiles(info.outputPath('photo.txt'));
  await page.getByLabel('Album').setInputFiles(info.outputPath('album'));
  await page.getByRole('button', { name: 'Send' }).click();
  await expect(page.locator('body')).toHaveText('album/a.txt 029e474a,album/more/b.txt 29d01eee,photo.txt d9291069');
});

test('downloads', async ({ page }, info) => {
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Invoice').click()]);
  expect(download.suggestedFilename()).toBe('invoice.csv');
  await download.saveAs(info.outputPath('saved.csv'));
  expect(readFileSync(info.outputPath('saved.csv'), 'utf8') === 'total\n'.repeat(400_000)).toBe(true);
});

test('routes a popup from its first request', async ({ page, context }) => {
  await context.route('/', (route) => route.fulfill({ contentType: 'text/html', body: '<h1>Routed' }));
  const [popup] = await Promise.all([page.waitForEvent('popup'), page.getByText('Help').click()]);
  await expect(popup.getByRole('heading')).toHaveText('Routed');
});

test('measures a response, and goes offline', async ({ page, context }) => {
  const [request] = await Promise.all([
    page.waitForEvent('requestfinished', (each) => each.url().endsWith('stock')),
    page.getByText('Check').click(),
  ]);
  expect((await request.sizes()).responseBodySize).toBe(4);
  await context.setOffline(true);
  await page.getByText('Check').click();
  await expect(page.getByRole('status')).toHaveText('offline');
});

test('says that nothing listens', async ({ page }) => {
  await expect(page.goto('http://localhost:4')).rejects.toThrow('ERR_CONNECTION_REFUSED');
});

test('writes a trace', async ({ page, context }, info) => {
  await context.tracing.start({ screenshots: true, snapshots: true });
  await page.getByText('Check').click();
  await context.tracing.stop({ path: info.outputPath('trace.zip') });
  expect(statSync(info.outputPath('trace.zip')).size).toBeGreaterThan(1000);
});

test('ignores what another context stored', async ({ page, browser }) => {
  const other = await browser.newPage({ storageState: undefined });
  await other.goto('/');
  await other.evaluate(() => localStorage.setItem('basket', '9'));
  expect(await page.evaluate(() => localStorage.basket)).toBe('2');
  await other.close();
});
