// The baseline: a minimal Electron app.
const { app, BrowserWindow, Menu } = require('electron');

app.setPath('userData', process.env.BENCH_DATA);
Menu.setApplicationMenu(null);
app.once(
  'ready',
  () => void new BrowserWindow({ width: 1240, height: 800 }).loadURL('data:text/html,<p>Empty'),
);
