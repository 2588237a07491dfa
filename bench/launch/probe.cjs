// Starts the app at BENCH_MAIN. Prints "painted" once BENCH_TEXT is painted, then its idle memory in KB.
const { setTimeout: sleep } = require('node:timers/promises');
const { app } = require('electron');

const { BENCH_MAIN, BENCH_TEXT, BENCH_IDLE_MS } = process.env;

const WAIT_FOR_PAINT_SCRIPT = `new Promise((resolve) => {
  const look = () => document.body.textContent.includes(${JSON.stringify(BENCH_TEXT)})
    ? setTimeout(resolve)
    : requestAnimationFrame(look);
  requestAnimationFrame(look);
})`;

async function reportMetrics(window) {
  await window.webContents.executeJavaScript(WAIT_FOR_PAINT_SCRIPT);
  while (!window.isVisible()) await sleep(1);
  console.log('painted');
  await sleep(Number(BENCH_IDLE_MS));
  console.log(app.getAppMetrics().reduce((sum, { memory }) => sum + memory.workingSetSize, 0));
  app.quit();
}

app.once('browser-window-created', (_event, window) => setImmediate(() => void reportMetrics(window)));
require(BENCH_MAIN);
