import type { ReactNode } from 'react';
import { useCall, useCommand } from '../bridge.ts';
import { Button, Callout, Card, Digest, KeyValues, Loaded, Segmented, Switch } from '../ui/index.ts';

const THEMES = [
  { value: 'system', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
] as const;

export function GeneralSettings(): ReactNode {
  const preferences = useCall('preferences.get');
  const info = useCall('app.info');
  const set = useCommand('preferences.set');
  const showLog = useCommand('app.show-log');
  const practice = info.data?.practice;
  return (
    <>
      <Card title="Preferences">
        <Loaded query={preferences}>
          {({ theme, notifications, start_at_login }) => (
            <>
              <div className="row">
                <span className="grow medium">Appearance</span>
                <Segmented
                  label="Appearance"
                  value={theme}
                  options={THEMES}
                  onChange={(value) => set.mutate({ theme: value })}
                />
              </div>
              <Switch
                label="Notify me of new requests"
                hint="A notification opens the request. It never approves one."
                checked={notifications}
                onChange={(value) => set.mutate({ notifications: value })}
              />
              {notifications && info.data?.notification_problem && (
                <Callout tone="warning" title="Notifications cannot show">
                  {info.data.notification_problem} The tray still counts the requests that wait.
                </Callout>
              )}
              <Switch
                label="Start at login"
                hint={
                  practice
                    ? 'A practice workspace cannot start at login.'
                    : 'Agents can ask only while Countersign is running.'
                }
                disabled={practice}
                checked={start_at_login}
                onChange={(value) => set.mutate({ start_at_login: value })}
              />
            </>
          )}
        </Loaded>
      </Card>
      <Card
        title="About"
        actions={
          <Button small onClick={() => showLog.mutate()}>
            Show the log file
          </Button>
        }
      >
        <Loaded query={info}>
          {({ version, electron, home }) => (
            <KeyValues
              rows={[
                ['Version', `${version}, on Electron ${electron}`],
                ['Workspace folder', <Digest key="home" value={home} name="the folder’s path" whole />],
              ]}
            />
          )}
        </Loaded>
      </Card>
    </>
  );
}
