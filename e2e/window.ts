/** Steps that the tests of the window's screens share. */
import type { App } from './support/app.ts';

export function getDecisionButtons(page) {
  const getButton = (name) => page.getByRole('button', { name, exact: true });
  return { approve: getButton('Approve'), reject: getButton('Reject') };
}

export async function openScreen(page, screen) {
  await page.getByRole('navigation').getByRole('button', { name: screen }).click();
}

/** Returns the execution id. */
export async function proposeEmail(app: App, subject, input = {}) {
  const email = { to: 'dana@client.example', subject, body: 'The quote is attached.', ...input };
  return (await app.api.proposeAction('email.send.external', email)).execution.execution_id;
}

export async function getActionStatus(app: App, id) {
  return (await app.api.sendRequest('GET', `/v1/actions/${id}`)).body.execution.status;
}

export function clickMenuItem(app: App, label) {
  return app.electron.evaluate(async ({ Menu }, label) => {
    const items = Menu.getApplicationMenu().items.flatMap(({ submenu }) => submenu?.items ?? []);
    items.find((item) => item.label === label).click();
  }, label);
}
