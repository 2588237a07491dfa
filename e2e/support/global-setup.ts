import { prepareMachine } from './machine.ts';

/** Workers inherit the environment that this leaves. Playwright calls what it returns at the end. */
export default prepareMachine;
