import { createContext } from 'react';

/** Whether a diff reads its stored files with their secrets masked, as the payload beside them is. */
export const MaskBlobsContext = createContext(false);
