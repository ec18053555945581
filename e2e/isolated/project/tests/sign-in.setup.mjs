import { expect, test } from '@playwright/test';

test('signs in', async ({ page, context }) => {
  await page.goto('/');
  await page.getByLabel('Name').fill('buyer');
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByRole('heading')).toHaveText('Hello, buyer');
  await page.evaluate(() => localStorage.setItem('basket', '2'));
  await context.storageState({ path: `${process.env.RESULTS}-state.json` });
});
