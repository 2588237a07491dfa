import { ListFilter } from 'lucide-react';
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { useMissionTitles } from '../action/mission-titles.ts';
import { useCall } from '../bridge.ts';
import { useRoute } from '../navigation.ts';
import { getProjectName } from '../sessions/session-label.tsx';
import { formatPlural, IconButton, LinkButton, Select, TextField } from '../ui/index.ts';
import type { Choice } from '../ui/field.tsx';
import { MAX_DATE, NO_CRITERIA, RESULTS, type Criteria } from '../history-criteria.ts';
import { DECIDER_LABELS } from './decider.ts';

interface Props {
  readonly criteria: Criteria;
  readonly onChange: (criteria: Criteria) => void;
}

const DECIDERS = [
  { value: '', label: 'Anyone' },
  { value: 'click', label: DECIDER_LABELS.click },
  { value: 'policy', label: DECIDER_LABELS.policy },
  { value: 'mission', label: DECIDER_LABELS.mission },
] as const;

function prependAnyChoice(choices: readonly Choice<string>[] = []): Choice<string>[] {
  return [
    { value: '', label: 'Any' },
    ...choices.map(({ value, label }) => ({ value, label: markHiddenCharacters(label) })),
  ];
}

function FilterFields({ criteria, onChange }: Props): ReactNode {
  const agents = useCall('agents.list').data?.map(({ id, name }) => ({ value: id, label: name }));
  const classes = useCall('policies.list').data?.map(({ capability }) => ({
    value: capability.id,
    label: capability.label,
  }));
  const missions = [...useMissionTitles()].map(([value, label]) => ({ value, label })).reverse();
  const projects = useCall('history.projects').data?.map((root) => ({
    value: root,
    label: `${getProjectName(root)} (${root})`,
  }));
  function bindCriterion<Name extends keyof Criteria>(
    name: Name,
  ): { value: Criteria[Name]; onChange: (value: Criteria[Name]) => void } {
    return { value: criteria[name], onChange: (value) => onChange({ ...criteria, [name]: value }) };
  }
  return (
    <div className="history-filter-fields">
      <TextField type="date" label="From" max={MAX_DATE} {...bindCriterion('from')} />
      <TextField type="date" label="To" max={MAX_DATE} {...bindCriterion('to')} />
      <Select label="Agent" options={prependAnyChoice(agents)} {...bindCriterion('agent_id')} />
      <Select label="Mission" options={prependAnyChoice(missions)} {...bindCriterion('mission_id')} />
      <Select label="Project" options={prependAnyChoice(projects)} {...bindCriterion('project')} />
      <Select label="Kind" options={prependAnyChoice(classes)} {...bindCriterion('capability')} />
      <Select label="Status" options={prependAnyChoice(RESULTS)} {...bindCriterion('result')} />
      <Select label="Decided by" options={DECIDERS} {...bindCriterion('decided_by')} />
    </div>
  );
}

function focusResultList(event: KeyboardEvent): void {
  if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
  event.preventDefault();
  document.querySelector<HTMLElement>('.virtual-list')?.focus();
}

export function Filters({ criteria, onChange }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const search = useRef<HTMLInputElement>(null);
  const route = useRoute();
  useEffect(() => {
    if (route.id === 'search') search.current?.select();
  }, [route]);

  const { text, from, to, ...rest } = criteria;
  const inUse = [from || to, ...Object.values(rest)].filter(Boolean).length;
  return (
    <div className="history-filters stack-tight" role="search">
      <div className="row">
        <TextField
          ref={search}
          type="search"
          hideLabel
          label="Search"
          placeholder="Recipient, subject, path, id…"
          maxLength={500}
          value={text}
          onChange={(value) => onChange({ ...criteria, text: value })}
          onKeyDown={focusResultList}
        />
        <IconButton
          icon={ListFilter}
          label="Filters"
          variant="default"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        />
      </div>
      {open && <FilterFields criteria={criteria} onChange={onChange} />}
      {inUse > 0 && (
        <p className="small muted">
          {formatPlural(inUse, 'filter')} in use.{' '}
          <LinkButton onClick={() => onChange({ ...NO_CRITERIA, text })}>Clear filters</LinkButton>
        </p>
      )}
    </div>
  );
}
