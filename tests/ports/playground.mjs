// What a visitor does on the playground's page, for playground.test.
import { withPage } from './browser.mjs';

// Starts the page with `make playground`, and runs `steps`. It is an error if the page throws, or
// sends anything but a GET of its own files.
export function visit(steps) {
  const { PROJECT, BUILD } = process.env;
  return withPage(['make', '-C', PROJECT, `BUILD=${BUILD}`, 'playground', 'PORT=0'], async (page) => {
    const problems = [];
    const { origin } = new URL(page.url());
    page.on('pageerror', (error) => problems.push(error));
    page.context().on('request', (request) => {
      const url = new URL(request.url());
      if (url.origin !== origin || url.search || request.method() !== 'GET') problems.push(url);
    });
    await page.reload();

    async function settle(action) {
      await action;
      await page.locator('body[aria-busy="false"]').waitFor({ timeout: 120_000 });
    }

    await steps({
      page,
      open: (file) => settle(page.getByLabel('Open a SQLite file').setInputFiles(file)),
      table: (name) => settle(page.locator('#table').selectOption(name)),
      row: (key) => settle(page.getByLabel(`row ${key}`, { exact: true }).check()),
      click: (id) => settle(page.locator(`#${id}`).click()),
      type: (id, text) => settle(page.locator(`#${id}`).fill(text)),
      options: async () => JSON.parse(await page.locator('#options').inputValue()),
      async show(selector) {
        for (const text of await page.locator(selector).allTextContents()) console.log(text.trim());
      },
      async download() {
        const [file] = await Promise.all([page.waitForEvent('download'), page.click('#download')]);
        await file.saveAs(file.suggestedFilename());
      },
      async screenshot(name) {
        await page.locator('#picture').evaluate((picture) => picture.decode());
        await page.screenshot({ path: `${BUILD}/ports/${name}.png`, fullPage: true });
      },
    });
    if (problems.length) throw new Error(problems.join('\n'));
  });
}
